// Package ingest stores samples, readings, scans and jobs, from files, pushes and live sources.
package ingest

import (
	"cmp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// writer merges arriving facts into the store, and remembers what they change.
type writer struct {
	*ledger.Tx
	marker *invalidate.Marker
	ranks  meter.Precedence
	counts meter.Counts
	queues *queueLimit
	// room is memory that an answerWriter reuses from pool to pool. Other writers have none.
	room    *meter.Room
	changed map[*catalog.Timeline][]changedFacts
	// changedScans has their times, by account.
	changedScans map[catalog.Key][]changedFacts
	// jobsWritten has the starts of the jobs that it has written, by the name that they are stored under.
	jobsWritten map[catalog.Key]civil.Set
	// disturbedScans has the jobs that this write or another may have written since they were staged.
	disturbedScans map[scanID]bool
	// originNames has what an adjustment calls the origins that write.
	originNames map[meter.OriginID]string

	knownDamage []store.KnownDamage
	// discarded has the damaged facts that gave way.
	discarded []meter.Discarded
}

// changedFacts spans the times of facts that now differ.
type changedFacts struct {
	kind   meter.Kind
	span   civil.Span
	values int64
	origin meter.OriginID
}

// add counts a job or a scan whose cost changes in a span.
func (c *changedFacts) add(span civil.Span) {
	if span.Empty() {
		return
	}
	if c.values > 0 {
		span = span.Hull(c.span)
	}
	c.span = span
	c.values++
}

// newWriter ranks the live sources in the order given, and those that are no longer listed after them.
func newWriter(tx *ledger.Tx, sources []*meter.Source) (*writer, error) {
	origins, err := tx.Store.LiveOrigins()
	if err != nil {
		return nil, err
	}
	ranks := meter.Precedence{}
	for _, origin := range origins {
		ranks[origin.ID] = len(sources) + 1
		for i, source := range sources {
			if string(source.Name.Key) == origin.Name {
				ranks[origin.ID] = i + 1
			}
		}
	}
	knownDamage, err := tx.Store.KnownDamage()
	if err != nil {
		return nil, err
	}
	return &writer{
		Tx: tx, marker: invalidate.In(tx), ranks: ranks, queues: newQueueLimit(tx.Store),
		changed: map[*catalog.Timeline][]changedFacts{}, changedScans: map[catalog.Key][]changedFacts{},
		jobsWritten: map[catalog.Key]civil.Set{}, originNames: map[meter.OriginID]string{},
		disturbedScans: map[scanID]bool{}, knownDamage: knownDamage,
	}, nil
}

// publish makes the writes that were drafted on a snapshot, and lets the writer go on in the transaction that does.
func (w *writer) publish(tx *ledger.Tx, draft *store.Draft) error {
	if draft == nil {
		return nil // It has been in that transaction all along.
	}
	// A source may have sent its first values since the snapshot, and without a rank they would pass for an import's.
	current, err := newWriter(tx, nil)
	if err != nil {
		return err
	}
	w.Tx = tx
	w.marker = current.marker
	w.ranks = current.ranks
	w.knownDamage = current.knownDamage
	if err := w.queues.moveTo(tx.Store); err != nil {
		return err
	}
	return tx.Store.Publish(draft)
}

// newLiveWriter is newWriter for what a live origin says now.
func newLiveWriter(tx *ledger.Tx, origin string, sources []*meter.Source) (*writer, meter.Provenance, error) {
	id, err := tx.Store.LiveOrigin(origin)
	if err != nil {
		return nil, meter.Provenance{}, err
	}
	w, err := newWriter(tx, sources)
	if err != nil {
		return nil, meter.Provenance{}, err
	}
	w.originNames[id] = "source " + catalog.Quote(origin)
	return w, meter.Provenance{Origin: id, Rank: int32(w.ranks[id]), Recorded: tx.Now}, nil
}

// arrival is an hour's facts on their way into the store.
type arrival struct {
	pool  *catalog.Timeline
	block meter.Block
	from  meter.Provenance
	mode  meter.Mode
	// wholeHour is true if all of the stored hour has been read, and is to be stored in one piece.
	wholeHour bool
	// backfill is nil unless the block may bring stored use under other names.
	backfill *meter.Backfill
}

// putBlocks reads what is stored of each block's hour, and merges the block into it.
func (w *writer) putBlocks(pool *catalog.Timeline, blocks []meter.Block, from meter.Provenance, mode meter.Mode) error {
	for _, block := range blocks {
		hourIsOver := block.Bounds().To+meter.ChunkSeconds <= w.Now
		span := block.Times().Widen(meter.ChunkSeconds)
		wholeHour := hourIsOver || w.Store.IsDrafting()
		if wholeHour {
			span = block.Bounds()
		}
		stored, err := w.readToWrite(w.Store, nil, pool, span, span)
		if err != nil {
			return err
		}
		err = w.merge(stored, arrival{pool: pool, block: block, from: from, mode: mode, wholeHour: wholeHour})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) merge(stored store.Facts, arriving arrival) error {
	storedHour := stored.Hour(arriving.block.Hour)
	admitted, err := w.queues.admit(storedHour, arriving)
	if err != nil {
		return err
	}
	merging := meter.Merging{Mode: arriving.mode, Ranks: w.ranks, Queues: arriving.pool.QueueAliases, Room: w.room}
	merged := merging.Merge(storedHour, admitted)
	if arriving.backfill != nil {
		arriving.backfill.EndVanished(storedHour, admitted, &merged)
	}
	w.counts.Add(merged.Counts)
	if len(merged.Repeated.Series) > 0 {
		if err := w.Store.AddRepeatedBlock(stored.Pool(), merged.Repeated, arriving.from); err != nil {
			return err
		}
	}
	if len(merged.Displaced.Series) > 0 {
		if err := w.Store.AddDisplacedBlock(stored.Pool(), merged.Displaced); err != nil {
			return err
		}
	}
	return w.store(stored, merged, arriving)
}

// store writes an hour if it has changed, and keeps the values that it no longer has on record.
func (w *writer) store(stored store.Facts, merged meter.Merged, arriving arrival) error {
	if !merged.Rewritten {
		return nil
	}
	var allChanged civil.Span
	for kind, span := range merged.Changed {
		if span.Empty() {
			continue
		}
		change := changedFacts{
			kind: meter.Kind(kind), span: span.Widen(civil.Minute),
			values: merged.ChangedValues[kind], origin: arriving.from.Origin,
		}
		w.changed[arriving.pool] = append(w.changed[arriving.pool], change)
		allChanged = span.Hull(cmp.Or(allChanged, span))
	}
	if len(merged.Replaced.Series) > 0 {
		replaced := store.ReplacedBlock{Block: merged.Replaced, By: arriving.from}
		if err := w.Store.AddReplacedBlock(stored.Pool(), replaced); err != nil {
			return err
		}
	}
	if arriving.wholeHour {
		return w.Store.PutHour(stored, merged.Block)
	}
	return w.Store.PutMinutes(stored, merged.Block, allChanged)
}
