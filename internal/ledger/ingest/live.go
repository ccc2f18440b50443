package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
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
	if fetched.Kind != meter.Scans && len(current.History.Pools()) > ledger.PoolsPerPart {
		recorded, err := recordInParts(ctx, l, fetched, sources, current)
		if !errors.Is(err, errRevised) {
			return recorded, err
		}
	}
	return recordAtOnce(ctx, l, fetched, sources)
}

func recordAtOnce(ctx context.Context, l *ledger.Ledger, fetched Fetched, sources []*meter.Source) (Recorded, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (Recorded, error) {
		w, from, err := newLiveWriter(tx, string(fetched.Source.Name.Key), sources)
		if err != nil {
			return Recorded{}, err
		}
		batch := meter.Screen(fetched.Source, fetched.Kind, fetched.Span, fetched.Answer, tx.History)
		again, err := refetchOf(tx, fetched)
		if err != nil {
			return Recorded{}, err
		}
		if err := w.putBatch(batch, from, again); err != nil {
			return Recorded{}, err
		}
		if _, err := w.markChanged(); err != nil {
			return Recorded{}, err
		}
		if err := moveCursor(tx, batch, fetched.Move); err != nil || fetched.Move == nil {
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

func (w *writer) putBatch(batch *meter.Batch, from meter.Provenance, again refetch) error {
	if batch.Kind == meter.Scans {
		return w.putScans(batch.Scans, from)
	}
	checks, err := w.putPools(batch, poolsConcerned(w.History, batch), from, again)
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

// maxRecentSeconds bounds the memory of the facts that are kept for a pool's next live minute.
const maxRecentSeconds = 30 * civil.Minute

// spanToRead widens the span of a live answer to what rating and the next answer will need: from the start of its
// chunk, where the checkpoint is, to the end of the running hour.
func spanToRead(answered civil.Span, now civil.Instant) (span civil.Span, isLive bool) {
	if answered.From < now-maxRecentSeconds {
		return answered, false
	}
	end := max(answered.To, now+1).Ceil(civil.Hour)
	return civil.Span{From: answered.From.Floor(meter.ChunkSeconds), To: end}, true
}

// putPools stores a batch's facts of some pools, and returns the checks that those need afterwards.
func (w *writer) putPools(
	batch *meter.Batch, pools []*catalog.Timeline, from meter.Provenance, again refetch,
) (labelChecks, error) {
	lostLabels, err := lostQueueLabels(w.Tx, batch.Source)
	if err != nil {
		return nil, err
	}
	checks := labelChecks{}
	span, isLive := spanToRead(batch.Span, w.Now)
	facts := w.FactBatch(pools, func(*catalog.Timeline) civil.Span { return meter.WithMinuteBefore(span) })
	var room meter.Room
	for _, pool := range pools {
		room.Reset()
		if isLive {
			if err := w.keepRecent(facts, &room, pool, span); err != nil {
				return nil, err
			}
		}
		answer := batch.Of(pool, &room)
		answered := answer.Hours()
		reach := answer.Needs(span)
		stored, err := w.readToWrite(facts, &room, pool, reach, answered)
		if err != nil {
			return nil, err
		}
		checks.add(pool, batch.LabelCheck(pool, lostLabels[pool.Name.Key], meter.HasQueueUsage(stored.Blocks)))
		blocks := answer.Facts(stored.Blocks, from)
		if slices.ContainsFunc(blocks, stored.HasOnlyPartOf) {
			stored, err = w.readToWrite(w.Store, &room, pool, reach, answered)
			if err != nil {
				return nil, err
			}
		}
		for _, block := range blocks {
			if stored.IsDamaged(block.Times()) {
				continue // These only fill gaps, and must not pass for what was lost.
			}
			wholeHour := batch.Span.Clip(block.Bounds()) == block.Bounds()
			arriving := arrival{pool: pool, block: block, from: from, mode: meter.Correcting, wholeHour: wholeHour}
			arriving.isBackfill = again.isBackfill
			if err := w.merge(stored, again.restrain(arriving)); err != nil {
				return nil, err
			}
		}
	}
	return checks, nil
}

// keepRecent has the process keep what answers about a span will need, unless a long hold makes that too much.
func (w *writer) keepRecent(facts *store.FactBatch, room *meter.Room, pool *catalog.Timeline, span civil.Span) error {
	if meter.Reach(pool, span).From < w.Now-maxRecentSeconds {
		return nil
	}
	return facts.KeepRecent(room, pool.StoredAs, meter.Reach(pool, meter.WithMinuteBefore(span)), span.From)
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
