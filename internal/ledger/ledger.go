// Package ledger is the transaction that all use cases share. Each subpackage holds the use cases of one subject.
// A use case writes in one transaction, and calls nothing outside the database.
package ledger

import (
	"context"
	"errors"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Clock returns the current time.
type Clock func() civil.Instant

// Ledger is safe for concurrent use, and beside other processes on the same database.
type Ledger struct {
	store    *store.Store
	clock    Clock
	steady   *SteadyClock // nil unless clock is this one
	catalogs *catalogCache
	// lease, if set, must still stand for a write to go through.
	lease *store.Lease
	// turn, if set, must be closed before a write of a part begins.
	turn <-chan struct{}
}

// New returns the ledger in a store.
func New(s *store.Store, clock Clock) *Ledger {
	return &Ledger{store: s, clock: clock, catalogs: &catalogCache{}}
}

// Now reads the ledger's clock.
func (l *Ledger) Now() civil.Instant { return l.clock() }

// Store is for the use cases that must work even if the catalog cannot be read. It checks no lease.
func (l *Ledger) Store() *store.Store { return l.store }

// Tx is one transaction, with the catalog that it sees and one reading of the clock.
type Tx struct {
	*CatalogSnapshot
	Store *store.Tx
	Now   civil.Instant
	// Scope is the caller's. The history finds no account or pool outside it.
	Scope access.Scope
	// Known is nil, unless the leader has lent what it remembers of the pools' runs.
	Known func(pool catalog.Key) *scheduler.Known
}

// Plan returns all that decides a pool's planned size. It is the zero Plan for nil.
func (tx *Tx) Plan(pool *catalog.Timeline) scheduler.Plan {
	plan := tx.CatalogSnapshot.Plan(pool)
	if tx.Known != nil && pool != nil && pool.Near(tx.Now).Sizing == catalog.ByPlans {
		plan.Known = tx.Known(pool.Name.Key)
	}
	return plan
}

func (l *Ledger) begin(ctx context.Context, stored *store.Tx) (*Tx, error) {
	snapshot, err := l.catalogs.snapshot(stored)
	if err != nil {
		return nil, err
	}
	scope := access.ScopeOf(ctx)
	return &Tx{CatalogSnapshot: snapshot.limitedTo(scope), Store: stored, Now: l.clock(), Scope: scope}, nil
}

// View runs fn on a consistent snapshot.
func (l *Ledger) View(ctx context.Context, fn func(*Tx) error) error {
	return l.store.Read(ctx, func(stored *store.Tx) error {
		tx, err := l.begin(ctx, stored)
		if err != nil {
			return err
		}
		return fn(tx)
	})
}

// Update runs fn as the only writer, and makes its work durable unless it fails. All other writers wait for it,
// so work that can take long belongs in UpdateLong.
func (l *Ledger) Update(ctx context.Context, fn func(*Tx) error) error {
	return l.store.Write(ctx, func(stored *store.Tx) error {
		tx, err := l.beginWrite(ctx, stored)
		if err != nil {
			return err
		}
		return fn(tx)
	})
}

// beginWrite checks the lease. Taking that over locks the whole ledger, so it stands until this write has ended.
func (l *Ledger) beginWrite(ctx context.Context, stored *store.Tx) (*Tx, error) {
	if err := l.checkLease(stored); err != nil {
		return nil, err
	}
	return l.begin(ctx, stored)
}

// Read is View for an fn with a result.
func Read[T any](ctx context.Context, l *Ledger, fn func(*Tx) (T, error)) (result T, err error) {
	err = l.View(ctx, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// Write is Update for an fn with a result.
func Write[T any](ctx context.Context, l *Ledger, fn func(*Tx) (T, error)) (result T, err error) {
	err = l.Update(ctx, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// ReadStore is Read without the catalog.
func ReadStore[T any](ctx context.Context, l *Ledger, fn func(*store.Tx) (T, error)) (result T, err error) {
	err = l.store.Read(ctx, func(tx *store.Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// ErrFenced is what a daemon gets for a write after its lease has passed to another.
var ErrFenced = errors.New("another daemon has taken over the lease")

// Under returns a ledger whose writes go through only while a lease stands.
func (l *Ledger) Under(lease store.Lease) *Ledger {
	fenced := *l
	fenced.lease = &lease
	return &fenced
}

func (l *Ledger) checkLease(tx *store.Tx) error {
	if l.lease == nil {
		return nil
	}
	standing, err := tx.Lease()
	if err != nil {
		return err
	}
	if standing.Term != l.lease.Term || standing.Holder != l.lease.Holder {
		return ErrFenced
	}
	return nil
}

// Unavailable reports whether an error is the database's, so that the same call may succeed later.
func Unavailable(err error) bool {
	_, ok := errors.AsType[store.Failure](err)
	return ok
}

// Catalog returns the history of the catalog.
func (l *Ledger) Catalog(ctx context.Context) (*catalog.History, error) {
	return Read(ctx, l, func(tx *Tx) (*catalog.History, error) { return tx.History, nil })
}

// Plan returns the plan of a pool that a user named.
func (l *Ledger) Plan(ctx context.Context, pool string) (scheduler.Plan, error) {
	return Read(ctx, l, func(tx *Tx) (scheduler.Plan, error) { return tx.FindPlan(pool) })
}

// AllStale returns the stale time of every pool.
func (tx *Tx) AllStale() (store.StaleTimes, error) {
	pools := tx.History.Pools()
	keys := make([]catalog.Key, len(pools))
	for i, pool := range pools {
		keys[i] = pool.Name.Key
	}
	return tx.Store.Stale(keys...)
}

// LongSteps returns how far a pool's values with a step of their own can stand, under any of its names.
func (tx *Tx) LongSteps(pool *catalog.Timeline) (meter.LongSteps, error) {
	var widest meter.LongSteps
	for _, name := range pool.Names {
		steps, err := tx.Store.LongSteps(name.Key)
		if err != nil {
			return meter.LongSteps{}, err
		}
		widest.LongestSeconds = max(widest.LongestSeconds, steps.LongestSeconds)
		widest.Until = max(widest.Until, steps.Until)
	}
	return widest, nil
}

// Facts serves a pool's facts to rating.
func (tx *Tx) Facts(pool *catalog.Timeline) rating.Facts {
	load := func(room *meter.Room, name catalog.Key, span civil.Span, _ civil.Instant) ([]meter.Block, error) {
		facts, err := tx.Store.FactsIn(room, name, span)
		return facts.Blocks, err
	}
	return tx.factsOf(pool, load)
}

// FactsFrom is Facts for one of a batch's pools.
func (tx *Tx) FactsFrom(batch *store.FactBatch, pool *catalog.Timeline) rating.Facts {
	return tx.factsOf(pool, batch.BlocksValidFrom)
}

// blockLoader is like FactBatch.BlocksValidFrom.
type blockLoader func(
	room *meter.Room, name catalog.Key, span civil.Span, validFrom civil.Instant,
) ([]meter.Block, error)

// factsOf finds a pool's facts under whichever of its names they were stored.
func (tx *Tx) factsOf(pool *catalog.Timeline, load blockLoader) rating.Facts {
	loadBlocks := func(room *meter.Room, span civil.Span, validFrom civil.Instant) ([]meter.Block, error) {
		steps, err := tx.LongSteps(pool)
		if err != nil {
			return nil, err
		}
		if len(pool.Names) > 1 || len(pool.QueueAliases) > 0 {
			validFrom = civil.Dawn // What ends a value shows only once the names are united.
		}
		var blocks []meter.Block
		for _, name := range pool.Names {
			ofName, err := load(room, name.Key, steps.Reach(span), validFrom)
			if err != nil {
				return nil, err
			}
			blocks = meter.UniteBlocks(ofName, blocks)
		}
		return blocks, nil
	}
	loadJobs := func(span civil.Span) (meter.JobLog, error) { return tx.jobLog(pool, span) }
	facts := rating.Facts{Blocks: loadBlocks, Jobs: loadJobs}
	if pool != nil && pool.Only != nil {
		return factsWithin(facts, pool.Only)
	}
	return facts
}

// Inputs implements rating.Inputs.
func (tx *Tx) Inputs(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
	return tx.Plan(pool), tx.Facts(pool)
}

// FactBatch prepares to read, pool after pool, the facts that can be valid in the span that each needs.
func (tx *Tx) FactBatch(pools []*catalog.Timeline, needed func(*catalog.Timeline) civil.Span) *store.FactBatch {
	needs := make([]store.Need, len(pools))
	for i, pool := range pools {
		needs[i] = FactsNeeded(pool, needed(pool))
	}
	return tx.Store.FactBatch(needs)
}

// FactsNeeded returns those of a pool that can be valid in a span, which may be empty.
func FactsNeeded(pool *catalog.Timeline, span civil.Span) store.Need {
	if span.Empty() {
		return store.Need{}
	}
	return store.Need{Pool: pool.StoredAs, Span: meter.Reach(pool, span)}
}

// FirstInstant returns the start of a pool's life or its first fact, whichever is earlier, and now at the latest.
func (tx *Tx) FirstInstant(pool *catalog.Timeline) (civil.Instant, error) {
	first := tx.Now
	for _, name := range pool.Names {
		hour, err := tx.Store.FirstFactHour(name.Key)
		if err != nil {
			return 0, err
		}
		start, err := tx.Store.FirstJobStart(name.Key)
		if err != nil {
			return 0, err
		}
		first = min(first, hour, start)
	}
	if len(pool.Life) > 0 {
		first = min(first, pool.Life[0].From)
	}
	return first, nil
}

// PastOrNow returns the time of a change that may be backdated, which nil makes now.
// A refusal gives its times in the zone.
func (tx *Tx) PastOrNow(at *civil.Instant, zone *civil.Zone) (civil.Instant, error) {
	if err := tx.CheckClock(); err != nil {
		return 0, err
	}
	if at == nil {
		return tx.Now, nil
	}
	if *at > tx.Now {
		return 0, refusal.Invalid.Errorf(
			"%s is in the future, but a change can only be backdated; it is now %s in %s",
			zone.Format(*at), zone.Format(tx.Now), zone)
	}
	return *at, nil
}
