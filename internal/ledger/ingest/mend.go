package ingest

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// A row that fails its checksum cannot be read in part. So it gives way, whole, to the next write that brings values
// for its time, or that retracts all of that time.

// factSource is a transaction's store, or a batch of it.
type factSource interface {
	FactsIn(room *meter.Room, pool catalog.Key, span civil.Span) (store.Facts, error)
}

// readToWrite reads a pool's facts in a span, for a write that brings values for the time arriving.
// It discards what is damaged of that time, and leaves out what is damaged of the rest.
func (w *writer) readToWrite(
	source factSource, room *meter.Room, pool *catalog.Timeline, span, arriving civil.Span,
) (store.Facts, error) {
	if err := w.discardKnown(pool, arriving); err != nil {
		return store.Facts{}, err
	}
	stored, err := source.FactsIn(room, pool.StoredAs, span)
	if store.IsDamage(err) && !arriving.Empty() {
		if err := w.discardDamagedFacts(pool.StoredAs, arriving); err != nil {
			return store.Facts{}, err
		}
		stored, err = w.Store.Facts(pool.StoredAs, span)
	}
	if store.IsDamage(err) {
		return stored, nil
	}
	return stored, err
}

func (w *writer) discardDamagedFacts(pool catalog.Key, span civil.Span) error {
	discarded, err := w.Store.DiscardDamagedFacts(pool, span)
	timeline := w.History.Pool(pool)
	name := catalog.NameOf(string(pool))
	if timeline != nil {
		name = timeline.Name
	}
	for _, lost := range discarded {
		w.noteAllChanged(timeline, lost)
		w.discarded = append(w.discarded, meter.Discarded{Pool: name, Span: lost})
	}
	return err
}

// refetchDiscarded has the feeds fetch again the damaged facts that gave way to a few live values.
func (w *writer) refetchDiscarded() error {
	if len(w.discarded) == 0 {
		return nil
	}
	first := civil.Never
	for _, lost := range w.discarded {
		first = min(first, lost.From)
	}
	return FetchAgainFrom(w.Tx, first)
}

// discardKnown goes by the record of damage, for the rows that a write does not read: the kept values, and the facts
// under a pool's former names.
func (w *writer) discardKnown(pool *catalog.Timeline, span civil.Span) error {
	for _, known := range w.knownDamage {
		if span.Empty() || !known.Span().Overlaps(span) || w.History.Pool(known.Pool) != pool {
			continue
		}
		if err := w.discard(known.Damage, span); err != nil {
			return err
		}
	}
	return nil
}

// discardKnownKept is discardKnown for arriving jobs, which take the place of no sample.
func (w *writer) discardKnownKept(pool *catalog.Timeline, span civil.Span) error {
	for _, known := range w.knownDamage {
		if known.Part != store.DamagedKept || !known.Span().Overlaps(span) || w.History.Pool(known.Pool) != pool {
			continue
		}
		if err := w.discard(known.Damage, span); err != nil {
			return err
		}
	}
	return nil
}

// discard deletes the damaged rows of an hour, as far as span reaches them.
func (w *writer) discard(damage store.Damage, span civil.Span) error {
	switch damage.Part {
	case store.DamagedSamples:
		return w.discardDamagedFacts(damage.Pool, span.Clip(damage.Span()))
	case store.DamagedKept:
		return w.Store.DiscardDamagedKept(damage.Pool, damage.Span())
	default:
		return nil
	}
}

// noteAllChanged notes that any sample or reading in a span may have been discarded.
func (w *writer) noteAllChanged(pool *catalog.Timeline, span civil.Span) {
	const noOrigin = meter.OriginID(0)
	w.originNames[noOrigin] = "discarding unusable data"
	for _, kind := range []meter.Kind{meter.Used, meter.Actual} {
		w.changed[pool] = append(w.changed[pool], changedFacts{kind: kind, span: span, origin: noOrigin})
	}
}

// discardRetracted discards what is damaged under one of a pool's names, for a retraction of the pool's time.
// It refuses a retraction that takes only a part of a damaged hour.
func (r *retractor) discardRetracted(pool catalog.Key) error {
	span := r.result.Span
	found, _, err := r.Store.FindDamage(pool, span.Widen(civil.Hour))
	if err != nil {
		return err
	}
	narrowed := r.result.Queue.Key != "" || r.result.Source != ""
	for _, damage := range found {
		if damage.Part == store.DamagedCosts {
			continue
		}
		hour := damage.Span()
		if narrowed || hour.Clip(span) != hour {
			return refusal.Invalid.Errorf(
				"the %s from %s to %s are damaged, so that hour can only be retracted whole, with all queues and sources",
				damage.Part, hour.From, hour.To)
		}
		if err := r.discard(damage, hour); err != nil {
			return err
		}
		r.noteAllChanged(r.History.Pool(pool), hour)
	}
	return nil
}
