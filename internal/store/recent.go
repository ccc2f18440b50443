package store

import (
	"maps"
	"slices"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Storing a live minute, rating it and assessing the fleet all need each pool's last minutes. So the process that
// stores them keeps their rows. They serve only a transaction that sees the very version which they were kept at,
// so another writer, a failed commit or a server that has lost its last commits can only cause a read.

// recentFacts is safe for concurrent use. Nothing that it holds is ever changed.
type recentFacts [poolSubjects]atomic.Pointer[keptFacts]

// keptFacts has some of a subject's pools, as they are at one of its versions.
type keptFacts struct {
	version int64
	byPool  map[catalog.Key]keptRows
}

// keptRows are all of a pool's rows that overlap a span of whole chunks, in order.
type keptRows struct {
	span civil.Span
	rows []factRow
	// packedHours are stored in one piece, though rows may still have some of their chunks.
	packedHours []civil.Instant
	// lean is nil if it is out of date.
	lean *leanStart
}

// leanStart spares those who measure from the start of a chunk on most of the rows before it.
type leanStart struct {
	at civil.Instant
	// earlier has only what is still valid then.
	earlier []factRow
}

// newLeanStart returns nil if the instant lies inside a row.
func newLeanStart(read Facts, at civil.Instant) *leanStart {
	if row := civil.Find(read.rows, at); row != nil && row.From < at {
		return nil
	}
	lean := &leanStart{at: at}
	for _, block := range meter.StillValidAt(read.Blocks, at) {
		lean.earlier = append(lean.earlier, factRow{Span: block.Bounds().Clip(civil.Until(at)), packed: packBlock(block)})
	}
	return lean
}

// KeepRecent has the process keep a pool's facts in a span of whole chunks, with what PutMinutes adds to them, once
// this write has been committed. It needs the pool's lock, or a draft. It keeps nothing of a span with damage.
// measuredFrom is the start of the chunk from which rating is expected to go on.
func (b *FactBatch) KeepRecent(room *meter.Room, pool catalog.Key, span civil.Span, measuredFrom civil.Instant) error {
	t := b.tx
	subject := NameSubject(pool)
	canWrite := t.IsDrafting() || t.hasLocked(subject)
	if t.recent == nil || !canWrite {
		return nil
	}
	toKeep, err := t.toKeepOf(subject, span.From)
	if err != nil {
		return err
	}
	if kept := toKeep[pool]; kept.span == span && kept.lean != nil && kept.lean.at == measuredFrom {
		return nil
	}
	read, err := b.FactsIn(room, pool, span)
	if IsDamage(err) {
		return nil
	}
	if err != nil {
		return err
	}
	toKeep[pool] = keptRows{
		span: span, rows: slices.Clone(read.rows), packedHours: read.packedHours, lean: newLeanStart(read, measuredFrom),
	}
	return nil
}

// keepDrafted follows the publishing of a draft. It takes over what the draft would keep, where nothing has changed
// since its snapshot.
func (t *Tx) keepDrafted(draft *Draft) error {
	isFirstWrite := len(t.writtenFacts) == 0
	t.forgetRecent()
	for pool, span := range draft.written {
		t.noteWrittenTime(pool, span)
	}
	if len(draft.toKeep) == 0 || !isFirstWrite {
		return nil
	}
	versions, err := t.versionsOf(t.lockedRange())
	if err != nil {
		return err
	}
	t.versions = versions
	t.toKeep = draft.toKeep
	maps.DeleteFunc(t.toKeep, func(subject Subject, _ map[catalog.Key]keptRows) bool {
		return !t.hasLocked(subject) || versions[subject] != draft.seen[subject]
	})
	return nil
}

// keepAcrossPacking packs an hour, which changes no fact. So what is kept of its pool stays good.
func (t *Tx) keepAcrossPacking(pool catalog.Key, hour civil.Instant, pack func() error) error {
	toKeep, err := t.toKeepOf(NameSubject(pool), hour)
	if err != nil {
		return err
	}
	kept, isKept := toKeep[pool]
	if err := pack(); err != nil || !isKept {
		return err
	}
	kept.packedHours = append(slices.Clip(kept.packedHours), hour)
	toKeep[pool] = kept
	return nil
}

// toKeepOf begins with what is kept of a subject already and reaches past an instant, since another source may cover
// those pools.
func (t *Tx) toKeepOf(subject Subject, after civil.Instant) (map[catalog.Key]keptRows, error) {
	if toKeep := t.toKeep[subject]; toKeep != nil {
		return toKeep, nil
	}
	kept, err := t.keptOf(subject)
	if err != nil {
		return nil, err
	}
	if t.toKeep == nil {
		t.toKeep = map[Subject]map[catalog.Key]keptRows{}
	}
	toKeep := make(map[catalog.Key]keptRows, len(kept))
	t.toKeep[subject] = toKeep
	for pool, rows := range kept {
		if _, written := t.writtenFacts[pool]; !written && rows.span.To > after {
			toKeep[pool] = rows
		}
	}
	return toKeep, nil
}

// keptOf returns nothing unless the transaction sees the version that was kept.
func (t *Tx) keptOf(subject Subject) (map[catalog.Key]keptRows, error) {
	if t.recent == nil {
		return nil, nil
	}
	if t.versions == nil {
		versions, err := t.versionsOf(t.lockedRange())
		if err != nil {
			return nil, err
		}
		t.versions = versions
	}
	kept := t.recent[subject].Load()
	version, isKnown := t.versions[subject]
	if kept == nil || !isKnown || kept.version != version {
		return nil, nil
	}
	return kept.byPool, nil
}

// recall returns all that is kept of a pool, if that covers a span.
func (t *Tx) recall(pool catalog.Key, span civil.Span) (rows keptRows, found bool, err error) {
	subject := NameSubject(pool)
	if t.recent == nil || t.recent[subject].Load() == nil || t.writtenFacts[pool].Overlaps(span) {
		return keptRows{}, false, nil
	}
	kept, err := t.keptOf(subject)
	rows, found = kept[pool]
	return rows, found && span.Clip(rows.span) == span, err
}

// keepCommitted follows the transaction's commit.
func (t *Tx) keepCommitted() {
	if t.mode == reading {
		return // Its draft was not taken.
	}
	for subject, byPool := range t.toKeep {
		t.recent[subject].Store(&keptFacts{version: t.versions[subject], byPool: byPool})
	}
}

// unpack returns the facts of a part of their span.
func (k keptRows) unpack(room *meter.Room, pool catalog.Key, span civil.Span) (Facts, error) {
	facts, err := unpackRows(room, pool, civil.Within(k.rows, span))
	facts.only = span.Widen(meter.ChunkSeconds)
	facts.packedHours = slices.DeleteFunc(slices.Clone(k.packedHours), func(hour civil.Instant) bool {
		return !span.Overlaps(meter.Block{Hour: hour}.Bounds())
	})
	return facts, err
}

// validFrom returns at least the facts in a part of their span that are not over by an instant.
func (k keptRows) validFrom(span civil.Span, t civil.Instant) []factRow {
	if k.lean == nil || t < k.lean.at {
		return civil.Within(k.rows, span)
	}
	later := civil.Within(k.rows, span.Clip(civil.Since(k.lean.at)))
	if len(k.lean.earlier) == 0 {
		return later
	}
	return slices.Concat(k.lean.earlier, later)
}

// with returns the rows once a chunk has been written, with changes from an instant on.
func (k keptRows) with(chunk factRow, changedFrom civil.Instant) keptRows {
	if k.lean != nil && changedFrom <= k.lean.at {
		k.lean = nil
	}
	if k.span.Overlaps(chunk.Span) {
		before := civil.Within(k.rows, civil.Until(chunk.From))
		after := civil.Within(k.rows, civil.Since(chunk.To))
		k.rows = slices.Concat(before, []factRow{chunk}, after)
	}
	return k
}

func (t *Tx) forgetRecent() {
	t.versions = nil
	t.toKeep = nil
}
