package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating/impact"
)

// RetractRequest names what to take back: an import, or else a pool's samples, readings and jobs in a span.
type RetractRequest struct {
	Import int64

	Pool string
	Span civil.Span
	// Queue and Source narrow that, unless they are empty.
	Queue, Source string

	Author string
	DryRun bool
}

// Retract takes facts back. What they had replaced or kept out stands again.
// A dry run stores nothing, and only it has a preview.
func Retract(
	ctx context.Context, l *ledger.Ledger, request RetractRequest,
) (retracted *meter.Retracted, preview *impact.Preview, err error) {
	if request.DryRun {
		preview, err = billing.Preview(ctx, l, func(tx *ledger.Tx) (meter.Touched, error) {
			r, err := retract(tx, request, trialOrigins(1)[0])
			if err != nil {
				return meter.Touched{}, err
			}
			retracted = r.result
			err = r.complete()
			return retracted.Touched, err
		})
		return retracted, preview, err
	}
	retracted, err = storeRetraction(ctx, l, request)
	return retracted, nil, err
}

func storeRetraction(ctx context.Context, l *ledger.Ledger, request RetractRequest) (*meter.Retracted, error) {
	var write stagedWrite
	if err := write.startStaging(ctx, l, 1); err != nil {
		return nil, err
	}
	defer write.endStaging(ctx, l)
	var retracted *meter.Retracted
	prepare := func(tx *ledger.Tx) (ledger.Publish, error) {
		r, err := retract(tx, request, write.origins[0])
		if err != nil {
			return nil, err
		}
		retracted = r.result
		write.takeDraft(tx)
		r.draft = write.draft
		return r.publish, nil
	}
	// It locks the whole ledger, since retractions are numbered without a gap.
	err := l.UpdateStaged(ctx, nil, prepare, func() error { return write.stageDraft(ctx, l) })
	return retracted, err
}

// retractor carries out one retraction.
type retractor struct {
	*writer
	result  *meter.Retracted
	earlier []meter.Retraction
	origins meter.Origins

	// hoursRead are by the name that they are stored under.
	hoursRead map[catalog.Key][]civil.Span
	draft     *store.Draft
}

func retract(tx *ledger.Tx, request RetractRequest, origin meter.OriginID) (*retractor, error) {
	r, err := newRetractor(tx, request.Author, origin)
	if err != nil {
		return nil, err
	}
	if request.Pool == "" && request.Span == (civil.Span{}) {
		err = r.retractImport(request.Import)
	} else {
		err = r.retractTime(request)
	}
	return r, err
}

func (r *retractor) publish(tx *ledger.Tx, meanwhile store.Changes) error {
	earlier, err := tx.Store.Retractions()
	if err != nil {
		return err
	}
	if len(earlier) != len(r.earlier) {
		return ledger.ErrOutdated
	}
	for name, hours := range r.hoursRead {
		if slices.ContainsFunc(hours, meanwhile.Under(name).Overlaps) {
			return ledger.ErrOutdated
		}
	}
	if err := r.writer.publish(tx, r.draft); err != nil {
		return err
	}
	return r.complete()
}

// complete puts the retraction on record, and marks what it makes out of date.
func (r *retractor) complete() (err error) {
	if err := r.Store.AddRetraction(r.result.Retraction); err != nil {
		return err
	}
	r.result.Touched, err = r.finish()
	return err
}

func newRetractor(tx *ledger.Tx, author string, origin meter.OriginID) (*retractor, error) {
	w, err := newWriter(tx, nil)
	if err != nil {
		return nil, err
	}
	earlier, err := tx.Store.Retractions()
	if err != nil {
		return nil, err
	}
	retraction := meter.Retraction{Number: int64(len(earlier) + 1), Author: author}
	retraction.By = meter.Provenance{Origin: origin, Recorded: tx.Now}
	if err := tx.Store.AddOrigin(origin, fmt.Sprintf("retraction %d, by %s", retraction.Number, author)); err != nil {
		return nil, err
	}
	w.originNames[retraction.By.Origin] = fmt.Sprintf("retraction %d (by %.200s)", retraction.Number, author)
	retraction.LastImport, err = tx.Store.LastImport()
	if err != nil {
		return nil, err
	}
	live, err := tx.Store.LiveOrigins()
	if err != nil {
		return nil, err
	}
	origins := meter.Origins{Imports: map[meter.Provenance]int64{}, Sources: map[meter.OriginID]catalog.Key{}}
	for _, origin := range live {
		origins.Sources[origin.ID] = catalog.Key(origin.Name)
	}
	return &retractor{
		writer: w, result: &meter.Retracted{Retraction: retraction}, earlier: earlier, origins: origins,
		hoursRead: map[catalog.Key][]civil.Span{},
	}, nil
}

func (r *retractor) retractImport(number int64) error {
	im, err := findImport(r.Store, number)
	if err != nil {
		return err
	}
	if done := im.Retraction; done != nil {
		return refusal.Conflict.Errorf("import %d was retracted already, by %s at %s; to have it count, import it again",
			number, done.Author, done.By.Recorded)
	}
	r.result.Import = number
	for _, key := range slices.Sorted(maps.Keys(im.Extent.Pools)) {
		for _, hours := range im.Extent.Pools[key] {
			if err := r.retractHours(key, hours); err != nil {
				return err
			}
		}
	}
	for account, times := range im.Extent.Accounts {
		if err := r.retractScans(account, times, im.From); err != nil {
			return err
		}
	}
	return r.retractJobsOfImport(im.Extent)
}

func (r *retractor) retractTime(request RetractRequest) error {
	pool, err := r.History.FindPool(request.Pool)
	if err != nil {
		return err
	}
	if request.Span.Empty() {
		return refusal.Invalid.Errorf("the end, %s, must be later than the start, %s", request.Span.To, request.Span.From)
	}
	r.result.Pool = pool.Name.Key
	r.result.Span = request.Span
	r.result.Queue = catalog.NameOf(request.Queue)
	r.result.Source = catalog.NameOf(request.Source).Key
	if err := r.checkSource(); err != nil {
		return err
	}
	for _, name := range pool.Names {
		if err := r.discardRetracted(name.Key); err != nil {
			return err
		}
		if err := r.retractHours(name.Key, request.Span); err != nil {
			return err
		}
		if err := r.retractJobsOfTime(name.Key); err != nil {
			return err
		}
	}
	if len(r.changed) == 0 && r.result.Values == 0 {
		return refusal.NotFound.Errorf("pool %s has no such value from %s to %s, so there is nothing to retract",
			catalog.Quote(pool.Name.Text), request.Span.From, request.Span.To)
	}
	return nil
}

func (r *retractor) checkSource() error {
	var names []string
	for _, source := range r.origins.Sources {
		names = append(names, string(source))
	}
	wanted := string(r.result.Source)
	if wanted == "" || slices.Contains(names, wanted) {
		return nil
	}
	known := "no live source has brought any"
	if len(names) > 0 {
		slices.Sort(names)
		known = "the live sources are " + strings.Join(names, ", ")
	}
	return refusal.NotFound.Errorf("no value came from the source %s: %s. A file is retracted by its import's number",
		catalog.Quote(wanted), known)
}
