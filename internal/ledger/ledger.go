// Package ledger holds poolmeter's use cases. Every write goes through it, as one transaction with no outside call.
package ledger

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Clock returns the current time.
type Clock func() civil.Instant

// Ledger is safe for concurrent use, and beside other processes on the same database.
type Ledger struct {
	store *store.Store
	clock Clock
	cache *termsCache
	// fence, if set, is the lease that must still stand for a write to go through.
	fence *Lease
}

type termsCache struct {
	sync.Mutex
	terms *terms
	spent atomic.Pointer[spent]
}

// New returns the ledger in a store.
func New(s *store.Store, clock Clock) *Ledger {
	return &Ledger{store: s, clock: clock, cache: &termsCache{}}
}

// Now reads the ledger's clock.
func (l *Ledger) Now() civil.Instant { return l.clock() }

// terms are the revisions and stops of one version, parsed. They are never changed.
type terms struct {
	version   store.CatalogVersion
	log       catalog.Log
	revisions []catalog.Revision
	parsed    map[[sha256.Size]byte]*catalog.Catalog // by file, since many revisions repeat another
	history   *catalog.History
	stops     map[catalog.Key][]civil.Instant
}

// session is one transaction, with the terms that it sees and one reading of the clock.
type session struct {
	*terms
	tx  *store.Tx
	now civil.Instant
	// closedUntil is the latest end of a closed month, or 0 until that is needed.
	closedUntil civil.Instant
	// storedOnly takes the stored tallies as they are, and rates nothing.
	storedOnly bool
	// ahead has the tallies that were read before they were asked for.
	ahead map[tallyQuery]map[catalog.Key][]rating.Tally
}

func (l *Ledger) in(fn func(*session) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		current, err := l.terms(tx)
		if err != nil {
			return err
		}
		return fn(&session{terms: current, tx: tx, now: l.clock()})
	}
}

// read returns what fn makes of a snapshot.
func read[T any](ctx context.Context, l *Ledger, fn func(*session) (T, error)) (result T, err error) {
	err = l.store.Read(ctx, l.in(func(s *session) (err error) {
		result, err = fn(s)
		return err
	}))
	return result, err
}

// change is write for an fn with a result.
func change[T any](ctx context.Context, l *Ledger, fn func(*session) (T, error)) (result T, err error) {
	err = l.write(ctx, func(s *session) (err error) {
		result, err = fn(s)
		return err
	})
	return result, err
}

func (l *Ledger) write(ctx context.Context, fn func(*session) error) error {
	return l.store.Write(ctx, func(tx *store.Tx) error {
		if err := l.checkFence(tx); err != nil {
			return err
		}
		return l.in(fn)(tx)
	})
}

func (l *Ledger) terms(tx *store.Tx) (*terms, error) {
	version, err := tx.CatalogVersion()
	if err != nil {
		return nil, err
	}
	l.cache.Lock()
	defer l.cache.Unlock()
	base := l.cache.terms
	if base != nil && base.version == version {
		return base, nil
	}
	// A snapshot can be older than the cache.
	if base == nil || base.version.LastRevision > version.LastRevision {
		base = &terms{history: catalog.NewHistory(), parsed: map[[sha256.Size]byte]*catalog.Catalog{}}
	}
	next := *base
	next.version = version
	if next.stops, err = tx.Stops(); err != nil {
		return nil, err
	}
	if version.LastRevision > base.version.LastRevision {
		if err := next.loadRevisions(tx, base.version.LastRevision); err != nil {
			return nil, err
		}
	}
	l.cache.terms = &next
	return &next, nil
}

func (t *terms) loadRevisions(tx *store.Tx, after int64) error {
	entries, err := tx.RevisionsAfter(after)
	if err != nil {
		return err
	}
	t.log, t.revisions, t.parsed = slices.Concat(t.log, entries), slices.Clone(t.revisions), maps.Clone(t.parsed)
	for _, entry := range entries {
		text, err := tx.RevisionYAML(entry.Number)
		if err != nil {
			return err
		}
		hash := sha256.Sum256([]byte(text))
		if t.parsed[hash] == nil {
			document, err := catalog.Read(fmt.Sprintf("stored revision %d", entry.Number), strings.NewReader(text))
			if err != nil {
				return err
			}
			if t.parsed[hash], err = document.Stored(); err != nil {
				return err
			}
			if last := len(t.revisions) - 1; last >= 0 {
				t.parsed[hash].Share(t.revisions[last].Catalog)
			}
		}
		t.revisions = append(t.revisions, catalog.Revision{At: entry.At, Catalog: t.parsed[hash]})
	}
	t.history = catalog.NewHistory(t.revisions...)
	return nil
}

func (t *terms) plan(pool *catalog.Timeline) scheduler.Plan {
	if pool == nil {
		return scheduler.Plan{}
	}
	return scheduler.Plan{Timeline: pool, Stops: t.stops[pool.Name.Key]}
}

// findPlan returns the plan of a pool that a user named.
func (t *terms) findPlan(name string) (scheduler.Plan, error) {
	pool, err := t.history.FindPool(name)
	return t.plan(pool), err
}

func (s *session) facts(pool *catalog.Timeline) rating.Facts {
	return func(span civil.Span) ([]meter.Block, error) { return s.tx.Blocks(pool.Name.Key, span) }
}

// poolsAtOnce is how many pools share one query for their facts, and maxPreloadSeconds how much time each may need from it.
const (
	poolsAtOnce       = 500
	maxPreloadSeconds = 2 * civil.Hour
)

// eachPreloaded visits pools, after reading for many at a time the facts that can stand in the span that each needs.
func (s *session) eachPreloaded(pools []*catalog.Timeline, needs func(*catalog.Timeline) civil.Span, visit func(*catalog.Timeline) error) error {
	for group := range slices.Chunk(pools, poolsAtOnce) {
		if err := s.preload(group, needs); err != nil {
			return err
		}
		for _, pool := range group {
			if err := visit(pool); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) preload(pools []*catalog.Timeline, needs func(*catalog.Timeline) civil.Span) error {
	wanted := make(map[catalog.Key]civil.Span, len(pools))
	for _, pool := range pools {
		if span := needs(pool); !span.Empty() {
			if span = meter.Reach(pool, span); span.Seconds() <= maxPreloadSeconds {
				wanted[pool.Name.Key] = span
			}
		}
	}
	return s.tx.Preload(wanted)
}

// Catalog returns the history of the catalog.
func (l *Ledger) Catalog(ctx context.Context) (*catalog.History, error) {
	return read(ctx, l, func(s *session) (*catalog.History, error) { return s.history, nil })
}

// Ping fails unless the database can be read.
func (l *Ledger) Ping(ctx context.Context) error {
	_, err := l.Catalog(ctx)
	return err
}

// pastOrNow returns the time of a change that may be backdated, which nil makes now.
func (s *session) pastOrNow(at *civil.Instant) (civil.Instant, error) {
	if at == nil {
		return s.now, nil
	}
	if *at > s.now {
		return 0, fmt.Errorf("%s is in the future, but a change can only be backdated; it is now %s", *at, s.now)
	}
	return *at, nil
}

// CatalogVersion returns a value that changes with every revision and stop.
func (l *Ledger) CatalogVersion(ctx context.Context) (version int64, err error) {
	err = l.store.Read(ctx, func(tx *store.Tx) error {
		v, err := tx.CatalogVersion()
		version = v.LastRevision + v.Stops
		return err
	})
	return version, err
}
