package revisions

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/rating/impact"
	"poolmeter/scheduler"
)

// setupSeconds is how long the edits that follow a new pool count as a part of setting it up.
const setupSeconds = civil.Day

// Beginning is when a pool began, and what is known of the time around that.
type Beginning struct {
	At civil.Instant
	// InSetup is true for a pool that was stored without queues or plans, was last edited within a day, and has had
	// no edit that counts from a later time than its beginning. Further edits most likely count from there too.
	// A run since its last edit ends that, or the next edit would rewrite what has really taken place.
	InSetup bool
	// AwaitsQueues is true for a pool that its queues size, and that has never had one.
	AwaitsQueues bool
	// FirstFact is the hour of its first sample, reading or job. It is At if none is earlier.
	FirstFact civil.Instant
}

// HasEarlierUsage reports whether facts are on record from before the pool began.
func (b Beginning) HasEarlierUsage() bool { return b.FirstFact < b.At }

// BeginningOf returns the beginning of a pool that a user named.
func BeginningOf(ctx context.Context, l *ledger.Ledger, name string) (Beginning, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (Beginning, error) {
		pool, err := tx.History.FindPool(name)
		if err != nil {
			return Beginning{}, err
		}
		versions := versionsOf(tx.History, pool)
		beginning, err := beginningAt(tx, pool, versions[0].at)
		if err != nil {
			return Beginning{}, err
		}
		invoiced, err := isInvoiced(tx, pool)
		hasEndedBefore := len(pool.Life) > 1
		if err != nil || invoiced || hasEndedBefore {
			return beginning, err
		}
		beginning.AwaitsQueues = !slices.ContainsFunc(versions, func(v poolVersion) bool { return !lacksQueues(v.pool) })
		beginning.InSetup = len(versions) == 1 && isBeingSetUp(tx, pool)
		return beginning, nil
	})
}

// EarlierUsage returns the hour of a pool's first fact if that is from before the pool began, or else nil.
func EarlierUsage(ctx context.Context, l *ledger.Ledger, name string) (*civil.Instant, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*civil.Instant, error) {
		pool, err := tx.History.FindPool(name)
		if err != nil {
			return nil, err
		}
		beginning, err := beginningAt(tx, pool, versionsOf(tx.History, pool)[0].at)
		if err != nil || !beginning.HasEarlierUsage() {
			return nil, err
		}
		return &beginning.FirstFact, nil
	})
}

// beginningAt fills in At and FirstFact.
func beginningAt(tx *ledger.Tx, pool *catalog.Timeline, at civil.Instant) (Beginning, error) {
	beginning := Beginning{At: at, FirstFact: at}
	first, err := tx.FirstInstant(pool)
	if first < at.Floor(civil.Hour) {
		beginning.FirstFact = first
	}
	return beginning, err
}

// poolVersion is a pool as a revision changed it.
type poolVersion struct {
	at   civil.Instant
	pool *catalog.Pool
}

// versionsOf returns the revisions that add or change a pool, up to its first removal.
func versionsOf(history *catalog.History, timeline *catalog.Timeline) []poolVersion {
	var versions []poolVersion
	for revision := history.After(civil.Dawn); revision != nil; revision = history.After(revision.At) {
		pool := poolIn(revision.Catalog, timeline)
		switch {
		case pool == nil && len(versions) > 0:
			return versions
		case pool != nil && (len(versions) == 0 || !pool.Equal(versions[len(versions)-1].pool)):
			versions = append(versions, poolVersion{at: revision.At, pool: pool})
		}
	}
	return versions
}

// poolIn returns a pool as one catalog has it, or nil.
func poolIn(c *catalog.Catalog, timeline *catalog.Timeline) *catalog.Pool {
	i := slices.IndexFunc(c.Pools, func(pool *catalog.Pool) bool { return timeline.KnownAs(pool.Name.Key) })
	if i < 0 {
		return nil
	}
	return c.Pools[i]
}

func lacksQueues(pool *catalog.Pool) bool {
	return pool.Sizing == catalog.ByQueues && len(pool.Queues) == 0
}

// isBeingSetUp goes through the revisions in the order made, with those that were replaced.
func isBeingSetUp(tx *ledger.Tx, timeline *catalog.Timeline) bool {
	var last *catalog.Pool
	var edited civil.Instant
	for i, revision := range tx.Revisions {
		pool := poolIn(revision.Catalog, timeline)
		if pool == nil || last != nil && pool.Equal(last) {
			continue
		}
		if last == nil && len(pool.Queues)+len(pool.Plans) > 0 {
			return false
		}
		last = pool
		edited = tx.Log[i].AppliedAt
	}
	return tx.Now < edited+setupSeconds && !tx.Plan(timeline).HasBegunRun(edited, tx.Now)
}

// isInvoiced reports whether a closed invoice covers some of a pool's life.
func isInvoiced(tx *ledger.Tx, pool *catalog.Timeline) (bool, error) {
	closed, err := tx.Store.InvoiceSummaries()
	for _, summary := range closed {
		for account := range pool.BilledTo(civil.NewSet(summary.Account.Zone.Month(summary.Month))) {
			if account == summary.Account.Name.Key {
				return true, nil
			}
		}
	}
	return false, err
}

// setUpAt returns the time of the last revision that belongs to setting a pool up: those within a day of its
// beginning or, if it had to wait for its first queues, within a day of those.
func setUpAt(versions []poolVersion) civil.Instant {
	usable := max(0, slices.IndexFunc(versions, func(v poolVersion) bool { return !lacksQueues(v.pool) }))
	last := versions[usable].at
	for _, version := range versions[usable:] {
		if version.at < versions[usable].at+setupSeconds {
			last = version.at
		}
	}
	return last
}

// beginEarlier returns the revisions that make a pool begin at an earlier time. A pool that the newest catalog lacks
// is taken from the file. Any other counts as it stood once it was set up, and its later changes keep their times.
func beginEarlier(tx *ledger.Tx, request ApplyRequest, from civil.Instant) ([]draft, error) {
	if request.Document != nil {
		return addFrom(tx, request.Document, catalog.NameOf(request.BeginPool), from)
	}
	pool, err := tx.History.FindPool(request.BeginPool)
	if err != nil {
		return nil, err
	}
	versions := versionsOf(tx.History, pool)
	if began := versions[0]; from >= began.at {
		zone := began.pool.Zone
		return nil, refusal.Invalid.Errorf("pool %s began at %s (%s), and %s is no earlier",
			catalog.Quote(pool.Name.Text), zone.Format(began.at), zone, zone.Format(from))
	}
	setUp := setUpAt(versions)
	source, err := storedFile(tx, setUp)
	if err != nil {
		return nil, err
	}
	return adoptDuring(tx, source, pool.Names, civil.Span{From: from, To: setUp})
}

// addFrom gives a file's new pool to the revisions since a time. The file takes the place of the newest.
func addFrom(tx *ledger.Tx, file *yamlfile.Document, pool catalog.Name, from civil.Instant) ([]draft, error) {
	lastAt := from
	if newest := tx.History.At(civil.Never); newest != nil {
		lastAt = max(from, newest.At)
	}
	last, err := check(tx, file, lastAt)
	if err != nil {
		return nil, err
	}
	drafts, err := adoptDuring(tx, file, []catalog.Name{pool}, civil.Span{From: from, To: lastAt})
	return append(drafts, last), err
}

// adoptDuring gives a file's pool to each revision that counts in a span.
func adoptDuring(tx *ledger.Tx, source *yamlfile.Document, names []catalog.Name, span civil.Span) ([]draft, error) {
	return rewriteDuring(tx, span, func(target *yamlfile.Document) (*yamlfile.Document, error) {
		return target.Adopt(source, names)
	})
}

// rewriteDuring rewrites the file of each revision that counts in a span. A revision must follow the span.
func rewriteDuring(
	tx *ledger.Tx, span civil.Span, rewrite func(*yamlfile.Document) (*yamlfile.Document, error),
) ([]draft, error) {
	var drafts []draft
	for at := span.From; at < span.To; at = tx.History.After(at).At {
		target, err := fileOrBlank(tx, at)
		if err != nil {
			return nil, err
		}
		rewritten, err := rewrite(target)
		if err != nil {
			return nil, notCarried(tx, at, err)
		}
		checked, err := check(tx, rewritten, at)
		if err != nil {
			return nil, notCarried(tx, at, err)
		}
		drafts = append(drafts, checked)
	}
	return drafts, nil
}

// fileOrBlank is storedFile for any time. Before the first revision, it has only that one's currency and zone.
func fileOrBlank(tx *ledger.Tx, at civil.Instant) (*yamlfile.Document, error) {
	if tx.History.At(at) != nil {
		return storedFile(tx, at)
	}
	first, err := storedFile(tx, tx.History.After(at).At)
	if err != nil {
		return nil, err
	}
	return first.Blank()
}

// describeEarlierBeginning names the queues that a pool takes along. Its platform has nothing to follow.
func (p *proposal) describeEarlierBeginning(result *impact.Impact) {
	result.Undriven = nil
	pool := p.after.Pool(catalog.NameOf(p.request.BeginPool).Key)
	var queues []string
	for _, queue := range pool.Near(result.At).Queues {
		queues = append(queues, queue.Name.Text)
	}
	subject := "pool " + catalog.Quote(pool.Name.Text)
	i := slices.IndexFunc(result.Changes, func(change catalog.Change) bool { return change.Subject == subject })
	if i >= 0 && len(queues) > 0 {
		result.Changes[i].Note = "with its queues " + scheduler.Brief(queues)
	}
}
