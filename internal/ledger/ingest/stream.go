package ingest

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

// Receive stores the good series that were sent to a source, durably or not at all.
// sources are all of them, in order of precedence.
func Receive(
	ctx context.Context, l *ledger.Ledger, source *meter.Source, sent []meter.Streamed, sources []*meter.Source,
) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		if err := checkSent(tx, source, sent); err != nil {
			return err
		}
		w, from, err := newLiveWriter(tx, string(source.Name.Key), sources)
		if err != nil {
			return err
		}
		byPool, batches := meter.ScreenStream(source, sent, tx.History, tx.Now)
		hadQueues := make(map[catalog.Key]bool, len(byPool))
		for key, series := range byPool {
			pool := tx.History.Pool(key)
			replicas, err := w.putStreamed(source, pool, series, from)
			if err != nil {
				return err
			}
			hadQueues[key] = replicas.HasQueueUsage()
		}
		for _, batch := range batches {
			w.queues.report(batch)
			if err := checkBatch(tx, batch, hadQueues); err != nil {
				return err
			}
			if err := tx.Store.FeedReceived(batch, tx.Now); err != nil {
				return err
			}
		}
		_, err = w.markChanged()
		return err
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
