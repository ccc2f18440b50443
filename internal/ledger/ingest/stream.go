package ingest

import (
	"context"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// Receive stores the good series that were sent to a source, durably or not at all.
// sources are all of them, in order of precedence.
func Receive(
	ctx context.Context, l *ledger.Ledger, source *meter.Source, sent []meter.Streamed, sources []*meter.Source,
) error {
	var byPool map[catalog.Key][]meter.Streamed
	var batches map[meter.Kind]*meter.Batch
	screen := func(tx *ledger.Tx) []store.Subject {
		byPool, batches = meter.ScreenStream(source, sent, tx.History, tx.Now)
		return store.PoolSubjects(poolsNamed(tx, slices.Collect(maps.Keys(byPool)))...)
	}
	return l.UpdatePart(ctx, screen, func(tx *ledger.Tx) error {
		if err := checkSent(tx, source, sent); err != nil {
			return err
		}
		w, from, err := newLiveWriter(tx, string(source.Name.Key), sources)
		if err != nil {
			return err
		}
		lostLabels, err := lostQueueLabels(tx, batches[meter.Used])
		if err != nil {
			return err
		}
		checks := labelChecks{}
		for key, series := range byPool {
			pool := tx.History.Pool(key)
			replicas, err := w.putStreamed(source, pool, series, from)
			if err != nil {
				return err
			}
			if used := batches[meter.Used]; used != nil {
				checks.add(pool, used.LabelCheck(pool, lostLabels[pool.Name.Key], replicas.HasQueueUsage()))
			}
		}
		if _, err := w.markChanged(); err != nil {
			return err
		}
		// All senders share the feeds' rows, so those come last, and in one order.
		for _, kind := range slices.Sorted(maps.Keys(batches)) {
			batch := batches[kind]
			w.queues.report(batch)
			if err := checkBatch(tx, batch, checks); err != nil {
				return err
			}
			if err := tx.Store.FeedReceived(batch, tx.Now); err != nil {
				return err
			}
		}
		return nil
	})
}

// putStreamed stores one pool's series, and returns the pool's replicas as they then are.
func (w *writer) putStreamed(
	source *meter.Source, pool *catalog.Timeline, series []meter.Streamed, from meter.Provenance,
) (meter.ActiveReplicas, error) {
	replicas, err := w.Store.ActiveReplicas(source.Name.Key, pool.StoredAs)
	if err != nil {
		return nil, err
	}
	latest, spare := replicas.Deduplicate(source, series, from)
	if err := w.putBlocks(pool, latest, from, meter.Superseding); err != nil {
		return nil, err
	}
	if err := w.putBlocks(pool, spare, from, meter.Filling); err != nil {
		return nil, err
	}
	return replicas, w.Store.PutActiveReplicas(source.Name.Key, pool.StoredAs, replicas)
}
