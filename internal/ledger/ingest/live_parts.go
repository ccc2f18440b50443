package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// valuesPerPart is about as many as one short write can store.
const valuesPerPart = 35_000

// errRevised says that the pools which an answer was screened for may have other names by now.
var errRevised = errors.New("the catalog was revised while an answer was being stored")

// partedAnswer is an answer for a large fleet. Its pools are stored in short writes, which hold up nobody for long, and
// the cursor moves last. So after a failure the answer is fetched again, and what was stored of it counts as repeated.
type partedAnswer struct {
	fetched  Fetched
	sources  []*meter.Source
	revision int64

	// lock covers the rest, and the batch's counts.
	lock   sync.Mutex
	batch  *meter.Batch
	counts meter.Counts
	checks labelChecks
}

func recordInParts(
	ctx context.Context, l *ledger.Ledger, fetched Fetched, sources []*meter.Source, screenedBy *ledger.CatalogSnapshot,
) (Recorded, error) {
	batch := meter.Screen(fetched.Source, fetched.Kind, fetched.Span, fetched.Answer, screenedBy.History)
	answer := &partedAnswer{
		fetched: fetched, sources: sources, revision: screenedBy.Version.LastRevision,
		batch: batch, checks: labelChecks{},
	}
	var keys []catalog.Key
	for _, pool := range poolsConcerned(screenedBy.History, batch) {
		keys = append(keys, pool.Name.Key)
	}
	update := l.UpdateAtOnce
	if _, isLive := spanToRead(fetched.Span, l.Now()); isLive && l.Store().HasOneWriter() {
		update = l.UpdateLong // So one part is merged while another is written.
	}
	valueCount := max(len(fetched.Answer.Series), len(keys)) * int(fetched.Span.Seconds()/civil.Minute)
	err := ledger.InParts(keys, 1+valueCount/valuesPerPart, func(part []catalog.Key) error {
		locks := func(tx *ledger.Tx) []store.Subject { return store.PoolSubjects(tx.PoolsNamed(part)...) }
		return update(ctx, locks, func(tx *ledger.Tx) (ledger.Publish, error) { return answer.preparePart(tx, part) })
	})
	if err != nil {
		return Recorded{}, err
	}
	return ledger.Write(ctx, l, answer.finish)
}

func (a *partedAnswer) preparePart(tx *ledger.Tx, part []catalog.Key) (ledger.Publish, error) {
	if tx.Version.LastRevision != a.revision {
		return nil, errRevised
	}
	w, err := newAnswerWriter(tx, a.fetched, a.sources)
	if err != nil {
		return nil, err
	}
	pools := tx.PoolsNamed(part)
	checks, err := w.putPools(a.batch, pools)
	if err != nil {
		return nil, err
	}
	draft := tx.Store.TakeDraft()
	return func(tx *ledger.Tx, meanwhile store.Changes) error {
		defer draft.Discard()
		if slices.ContainsFunc(pools, func(pool *catalog.Timeline) bool { return len(meanwhile.OfPool(pool)) > 0 }) {
			return ledger.ErrOutdated
		}
		if err := w.publish(tx, draft); err != nil {
			return err
		}
		return a.finishPart(w, checks)
	}, nil
}

func (a *partedAnswer) finishPart(w *answerWriter, checks labelChecks) error {
	if _, err := w.markChanged(); err != nil {
		return err
	}
	if !a.fetched.isBackfill() {
		if err := w.refetchDiscarded(); err != nil {
			return err
		}
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.counts.Add(w.counts)
	maps.Copy(a.checks, checks)
	w.queues.report(a.batch)
	return nil
}

func (a *partedAnswer) finish(tx *ledger.Tx) (Recorded, error) {
	if tx.Version.LastRevision != a.revision {
		return Recorded{}, errRevised
	}
	if err := checkBatch(tx, a.batch, a.checks); err != nil {
		return Recorded{}, err
	}
	return recordedOf(a.batch, a.counts), moveCursor(tx, a.batch, a.fetched.Move)
}
