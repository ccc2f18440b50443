package ingest

import (
	"cmp"
	"context"
	"errors"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

// Fetched is a source's answer about the facts in a span of whole minutes.
type Fetched struct {
	Source *meter.Source
	Kind   meter.Kind
	Span   civil.Span
	Answer meter.Answer
	// Move is nil for a backfill, which leaves the feed alone.
	Move *CursorMove
}

func (f Fetched) isBackfill() bool { return f.Move == nil }

// Recorded is what became of an answer.
type Recorded struct {
	meter.Counts
	Dropped, Doubled int64
	Warning          string
}

// Add adds the counts of another answer.
func (r *Recorded) Add(other Recorded) {
	r.Counts.Add(other.Counts)
	r.Dropped += other.Dropped
	r.Doubled += other.Doubled
	r.Warning = cmp.Or(r.Warning, other.Warning)
}

// Record stores the good series of an answer, and moves the cursor once they all are stored.
// sources are all of them, in order of precedence.
func Record(ctx context.Context, l *ledger.Ledger, fetched Fetched, sources []*meter.Source) (Recorded, error) {
	current, err := ledger.Read(ctx, l, func(tx *ledger.Tx) (*ledger.CatalogSnapshot, error) {
		return tx.CatalogSnapshot, nil
	})
	if err != nil {
		return Recorded{}, err
	}
	if fetched.Kind != meter.Scans && len(current.History.Pools()) > ledger.MostPoolsUndivided {
		recorded, err := recordInParts(ctx, l, fetched, sources, current)
		if !errors.Is(err, errRevised) {
			return recorded, err
		}
	}
	return recordAtOnce(ctx, l, fetched, sources)
}

func recordAtOnce(ctx context.Context, l *ledger.Ledger, fetched Fetched, sources []*meter.Source) (Recorded, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (Recorded, error) {
		w, err := newAnswerWriter(tx, fetched, sources)
		if err != nil {
			return Recorded{}, err
		}
		batch := meter.Screen(fetched.Source, fetched.Kind, fetched.Span, fetched.Answer, tx.History)
		if err := w.putBatch(batch); err != nil {
			return Recorded{}, err
		}
		if _, err := w.markChanged(); err != nil {
			return Recorded{}, err
		}
		if err := moveCursor(tx, batch, fetched.Move); err != nil || fetched.isBackfill() {
			return recordedOf(batch, w.counts), err
		}
		return recordedOf(batch, w.counts), w.refetchDiscarded()
	})
}

func recordedOf(batch *meter.Batch, counts meter.Counts) Recorded {
	return Recorded{Counts: counts, Dropped: batch.Dropped, Doubled: batch.Doubled, Warning: batch.Warning}
}

// moveCursor does nothing without a move.
func moveCursor(tx *ledger.Tx, batch *meter.Batch, move *CursorMove) error {
	if move == nil {
		return nil
	}
	return tx.Store.FeedSucceeded(batch, *move, tx.Now)
}

func (w *answerWriter) putBatch(batch *meter.Batch) error {
	if batch.Kind == meter.Scans {
		return w.putScans(batch.Scans, w.from)
	}
	checks, err := w.putPools(batch, poolsConcerned(w.History, batch))
	if err != nil {
		return err
	}
	w.queues.report(batch)
	return checkBatch(w.Tx, batch, checks)
}

func poolsConcerned(history *catalog.History, batch *meter.Batch) []*catalog.Timeline {
	var pools []*catalog.Timeline
	for _, pool := range history.Pools() {
		if batch.Concerns(pool) {
			pools = append(pools, pool)
		}
	}
	return pools
}

// DriverReadings is what a driver read of a pool's capacity.
type DriverReadings struct {
	Driver catalog.Key
	Pool   *catalog.Timeline
	CU     catalog.MilliCU
	Times  []civil.Instant
}

// StoreDriverReadings stores them below every source. sources are all of them, in order of precedence.
func StoreDriverReadings(tx *ledger.Tx, readings DriverReadings, sources []*meter.Source) error {
	w, from, err := newLiveWriter(tx, "driver "+string(readings.Driver), sources)
	if err != nil {
		return err
	}
	series := meter.Series{Kind: meter.Actual}
	for _, at := range readings.Times {
		series.Points = append(series.Points, meter.Point{At: at, CU: readings.CU, Provenance: from})
	}
	if err := w.putBlocks(readings.Pool, meter.Split([]meter.Series{series}), from, meter.Correcting); err != nil {
		return err
	}
	if _, err := w.markChanged(); err != nil {
		return err
	}
	return w.refetchDiscarded()
}
