package store

import (
	"slices"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Storing a live minute, rating it and assessing the fleet all need each pool's last minutes. So the process that
// stores them keeps them unpacked. They serve only a transaction that sees the very version which they were kept at,
// so another writer, a failed commit or a server that has lost its last commits can only cause a read.

// recentFacts is safe for concurrent use. No point that it holds is ever changed. Merging appends to its series in
// place, so only the holder of a pool's lock may do that.
type recentFacts [poolSubjects]atomic.Pointer[keptFacts]

// keptFacts has some of a subject's pools, as they are at one of its versions.
type keptFacts struct {
	version int64
	byPool  map[catalog.Key]Facts
}

// KeepRecent has the process keep a pool's facts in a span, with what PutMinutes adds to them, once this write has
// been committed. All of that span must have just been read, under the pool's lock. next is the time that will be
// added before the span moves on. It returns the facts to write with.
func (t *Tx) KeepRecent(read Facts, span, next civil.Span) (Facts, error) {
	subject := poolSubject(read.pool)
	if len(read.damaged) > 0 || t.recent == nil || t.mode == reading || !t.hasLocked(subject) {
		return read, nil
	}
	toKeep, err := t.toKeepOf(subject, span.From)
	if err != nil {
		return Facts{}, err
	}
	kept := read.cutTo(span)
	if kept.only != read.only {
		kept.makeRoom(next)
	}
	toKeep[read.pool] = kept
	return kept, nil
}

// keepAcrossPacking packs an hour, which changes no fact. So what is kept of its pool stays good.
func (t *Tx) keepAcrossPacking(pool catalog.Key, hour civil.Instant, pack func() error) error {
	toKeep, err := t.toKeepOf(poolSubject(pool), hour)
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
func (t *Tx) toKeepOf(subject Subject, after civil.Instant) (map[catalog.Key]Facts, error) {
	if toKeep := t.toKeep[subject]; toKeep != nil {
		return toKeep, nil
	}
	kept, err := t.keptOf(subject)
	if err != nil {
		return nil, err
	}
	if t.toKeep == nil {
		t.toKeep = map[Subject]map[catalog.Key]Facts{}
	}
	toKeep := make(map[catalog.Key]Facts, len(kept))
	t.toKeep[subject] = toKeep
	for pool, facts := range kept {
		if _, written := t.writtenFacts[pool]; !written && facts.only.To > after {
			toKeep[pool] = facts
		}
	}
	return toKeep, nil
}

// keptOf returns nothing unless the transaction sees the version that was kept.
func (t *Tx) keptOf(subject Subject) (map[catalog.Key]Facts, error) {
	if t.recent == nil {
		return nil, nil
	}
	if t.versions == nil {
		versions, err := t.Versions()
		if err != nil {
			return nil, err
		}
		t.versions = versions
	}
	kept := t.recent[subject].Load()
	if kept == nil || kept.version != t.versions[subject] {
		return nil, nil
	}
	return kept.byPool, nil
}

// recall returns all that is kept of a pool, if that covers a span.
func (t *Tx) recall(pool catalog.Key, span civil.Span) (facts Facts, found bool, err error) {
	subject := poolSubject(pool)
	if t.recent == nil || t.recent[subject].Load() == nil || t.writtenFacts[pool].Overlaps(span) {
		return Facts{}, false, nil
	}
	kept, err := t.keptOf(subject)
	facts, found = kept[pool]
	return facts, found && span.Clip(facts.only) == span, err
}

// keepCommitted follows the transaction's commit.
func (t *Tx) keepCommitted() {
	for subject, byPool := range t.toKeep {
		t.recent[subject].Store(&keptFacts{version: t.versions[subject], byPool: byPool})
	}
}

// cutTo leaves out the chunks that a span does not reach, even those of a packed hour.
func (f Facts) cutTo(span civil.Span) Facts {
	span = span.Widen(meter.ChunkSeconds)
	if span == f.only {
		return f
	}
	cut := Facts{pool: f.pool, packedHours: f.packedHours, only: span}
	for _, block := range civil.Within(f.Blocks, span) {
		if part := block.Within(span); len(part.Series) > 0 {
			cut.Blocks = append(cut.Blocks, part)
		}
	}
	return cut
}

// makeRoom moves the points of facts that were just cut to where there is just enough room for a time's minutes.
// Left to append, they would take twice the memory, and keep all that was cut off in it too.
func (f Facts) makeRoom(next civil.Span) {
	for _, block := range f.Blocks {
		rest := next.Clip(block.Bounds())
		for i := range block.Series {
			points := block.Series[i].Points
			lacking := rest.Clip(civil.Since(points[len(points)-1].At + civil.Minute))
			roomy := make([]meter.Point, 0, len(points)+int(max(0, lacking.Seconds())/civil.Minute))
			block.Series[i].Points = append(roomy, points...)
		}
	}
}

// with returns the facts once an hour of them has been replaced.
func (f Facts) with(block meter.Block) Facts {
	before := civil.Within(f.Blocks, civil.Until(block.Hour))
	after := civil.Within(f.Blocks, civil.Since(block.Hour+civil.Hour))
	f.Blocks = slices.Concat(before, []meter.Block{block}, after)
	return f
}

func (t *Tx) forgetRecent() {
	t.versions = nil
	t.toKeep = nil
}
