package store

import (
	"cmp"
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// An hour of a pool's facts is stored either as one row of the table blocks, or as open chunks of ten minutes in the
// table heads. Live minutes go to chunks, so that each rewrites a few points and not the hour. Once the sources are
// done with an hour, its chunks are packed into one row.

// factRow is a row of either table.
type factRow struct {
	civil.Span
	packed []byte
	// isUnmoved is true for a published change that is not in the table blocks yet.
	isUnmoved bool
}

func (r factRow) isWholeHour() bool { return r.Seconds() == civil.Hour }

// Facts is what was read of a pool's samples and readings.
type Facts struct {
	pool catalog.Key
	// Blocks are by the hour, and in order. They have at least the chunks that overlap the span that was asked for.
	Blocks      []meter.Block
	rows        []factRow
	packedHours []civil.Instant
	// damaged has the times of the rows that are left out.
	damaged civil.Set
	// only is empty, unless they are cut to that time. A packed hour may then be incomplete.
	only civil.Span
}

var errCutHour = errors.New("a write would replace an hour of which it had read only a part")

// HasOnlyPartOf reports whether an hour is packed, and must be read again before it can be written.
func (f Facts) HasOnlyPartOf(block meter.Block) bool {
	isCut := !f.only.Empty() && f.only.Clip(block.Bounds()) != block.Bounds()
	return isCut && slices.Contains(f.packedHours, block.Hour)
}

// Pool returns the name that the facts are stored under.
func (f Facts) Pool() catalog.Key { return f.pool }

// IsDamaged reports whether a row is left out that belongs to an hour which span reaches.
func (f Facts) IsDamaged(span civil.Span) bool { return f.damaged.Overlaps(span.Widen(civil.Hour)) }

// Hour returns the facts of the hour that starts at an instant, which may be none.
func (f Facts) Hour(start civil.Instant) meter.Block {
	if found := civil.Find(f.Blocks, start); found != nil {
		return *found
	}
	return meter.Block{Hour: start}
}

// unpackRows fails with the first Damage, if there is any. It returns the facts of the other rows even then.
func unpackRows(room *meter.Room, pool catalog.Key, rows []factRow) (Facts, error) {
	facts := Facts{pool: pool, rows: rows}
	for len(rows) > 0 {
		hour := rows[0].From.Floor(civil.Hour)
		if rows[0].isWholeHour() {
			facts.packedHours = append(facts.packedHours, hour)
		}
		parts := make([]meter.Block, 0, civil.Hour/meter.ChunkSeconds)
		for len(rows) > 0 && rows[0].From < hour+civil.Hour {
			part, err := unpackBlockIn(room, hour, rows[0].packed)
			if err != nil {
				facts.damaged = facts.damaged.With(rows[0].Span)
			}
			parts = append(parts, part)
			rows = rows[1:]
		}
		facts.Blocks = append(facts.Blocks, meter.Block{Hour: hour, Series: meter.Join(room, parts)})
	}
	if len(facts.damaged) > 0 {
		damage := Damage{Pool: pool, Hour: facts.damaged[0].From.Floor(civil.Hour), Part: DamagedSamples}
		return facts, failed("reading samples", damage)
	}
	return facts, nil
}

// FirstFactHour returns the start of the first hour in which a pool has facts, or civil.Never.
func (t *Tx) FirstFactHour(pool catalog.Key) (civil.Instant, error) {
	first, _, err := value[civil.Instant](t, "FirstBlock", pool)
	return first.Floor(civil.Hour), err
}

// FactHours returns the starts of the hours that overlap span and in which a pool has facts, in order.
// It may add hours that have only staged rows, or whose deletion is staged.
func (t *Tx) FactHours(pool catalog.Key, span civil.Span) ([]civil.Instant, error) {
	hours := span.Widen(civil.Hour)
	starts, err := query(t, "FactRowStarts", func(scan scanner, start *civil.Instant) error {
		err := scan(start)
		*start = start.Floor(civil.Hour)
		return err
	}, pool, hours.From, hours.To)
	return slices.Compact(starts), err
}

// PutHour stores all facts of an hour in one piece. The whole hour must have been read.
func (t *Tx) PutHour(read Facts, block meter.Block) error {
	if read.HasOnlyPartOf(block) {
		return errCutHour
	}
	if err := t.clearStagedHours(read.pool, block.Bounds()); err != nil {
		return err
	}
	t.noteWritten(read.pool, block.Bounds())
	if slices.Contains(read.packedHours, block.Hour) {
		if len(block.Series) == 0 {
			return t.exec("DeleteBlock", read.pool, block.Hour)
		}
		return t.exec("ReplaceBlock", read.pool, block.Hour, packBlock(block))
	}
	if len(read.Hour(block.Hour).Series) > 0 {
		if err := t.exec("DeleteChunks", read.pool, block.Hour, block.Hour+civil.Hour); err != nil {
			return err
		}
	}
	if len(block.Series) == 0 {
		return nil
	}
	return t.exec("AddBlock", read.pool, block.Hour, packBlock(block))
}

// PutMinutes stores the changed part of an hour that is still filling. The chunks of that part must have been read.
func (t *Tx) PutMinutes(read Facts, block meter.Block, changed civil.Span) error {
	if slices.Contains(read.packedHours, block.Hour) {
		return t.PutHour(read, block)
	}
	if err := t.clearStagedHours(read.pool, block.Bounds()); err != nil {
		return err
	}
	toKeep := t.toKeep[NameSubject(read.pool)]
	kept, isKept := toKeep[read.pool]
	t.noteWritten(read.pool, block.Bounds())
	for from := changed.From.Floor(meter.ChunkSeconds); from < changed.To; from += meter.ChunkSeconds {
		row := factRow{Span: civil.Span{From: from, To: from + meter.ChunkSeconds}}
		chunk := block.Within(row.Span)
		if len(chunk.Series) == 0 {
			continue
		}
		row.packed = packBlock(chunk)
		if err := t.exec("PutChunk", read.pool, from, row.packed); err != nil {
			return err
		}
		kept = kept.with(row, changed.From)
	}
	if isKept {
		toKeep[read.pool] = kept
	}
	return nil
}

func (t *Tx) noteWritten(pool catalog.Key, hour civil.Span) {
	t.NotePoolChange(pool, hour)
	delete(t.toKeep[NameSubject(pool)], pool)
	t.noteWrittenTime(pool, hour)
}

func (t *Tx) noteWrittenTime(pool catalog.Key, hours civil.Span) {
	if t.writtenFacts == nil {
		t.writtenFacts = map[catalog.Key]civil.Span{}
	}
	t.writtenFacts[pool] = hours.Hull(cmp.Or(t.writtenFacts[pool], hours))
}

// OldestOpenHours has, for each pool with open chunks before a full hour, the first hour that has any.
func (t *Tx) OldestOpenHours(before civil.Instant) (map[catalog.Key]civil.Span, error) {
	hours := map[catalog.Key]civil.Span{}
	err := t.each("OldestChunks", func(scan scanner) error {
		var pool catalog.Key
		var start civil.Instant
		err := scan(&pool, &start)
		hours[pool] = meter.Block{Hour: start.Floor(civil.Hour)}.Bounds()
		return err
	}, before)
	return hours, err
}

// PackChunks stores one hour each of some pools in one piece, and returns how many it could.
func (t *Tx) PackChunks(hours []Need) (packed int, err error) {
	batch := t.FactBatch(hours)
	var room meter.Room
	for _, hour := range hours {
		room.Reset()
		facts, err := batch.FactsIn(&room, hour.Pool, hour.Span)
		if IsDamage(err) || slices.Contains(facts.packedHours, hour.From) {
			continue // Rating and verify report damage.
		}
		if err != nil {
			return 0, err
		}
		if len(facts.Blocks) == 0 {
			continue // It has been retracted meanwhile.
		}
		pack := func() error { return t.PutHour(facts, facts.Hour(hour.From)) }
		if err := t.keepAcrossPacking(hour.Pool, hour.From, pack); err != nil {
			return 0, err
		}
		packed++
	}
	return packed, nil
}
