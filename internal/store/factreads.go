package store

import (
	"cmp"
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// A query for each pool or hour would be too slow. So the store reads ahead: in time, for a caller that walks through
// one pool's facts, and across pools, for one that has said what it will need. Neither changes what a caller gets.
const (
	readAheadFactor = 8
	maxSecondsAhead = 16 * civil.Day
	maxBytesAhead   = 16 << 20

	// After a read that found few rows, the next may reach further.
	maxSparseRows         = 100
	maxSparseSecondsAhead = 366 * civil.Day

	poolsPerQuery = 500
	// maxBatchedSeconds is the longest need that shares a query with other pools'.
	maxBatchedSeconds = 2 * civil.Hour
)

// loadedRows are all of a pool's rows that overlap a span, in order.
type loadedRows struct {
	pool catalog.Key
	span civil.Span
	rows []factRow
}

// serves reports whether the rows are all that a span needs, and are not out of date.
func (t *Tx) serves(loaded *loadedRows, pool catalog.Key, span civil.Span) bool {
	covers := loaded != nil && loaded.pool == pool && span.Clip(loaded.span) == span
	return covers && !t.writtenFacts[pool].Overlaps(span)
}

// secondsThatFill estimates how much time of such rows takes so many bytes.
func (l *loadedRows) secondsThatFill(bytes int64) int64 {
	var ownBytes int64
	for _, row := range l.rows {
		ownBytes += int64(len(row.packed))
	}
	if ownBytes == 0 {
		return math.MaxInt64
	}
	covered := l.rows[0].Hull(l.rows[len(l.rows)-1].Span)
	return bytes * covered.Seconds() / ownBytes
}

func (l *loadedRows) sort() {
	slices.SortFunc(l.rows, func(a, b factRow) int { return cmp.Compare(a.From, b.From) })
}

func scanFactRow(scan scanner) (catalog.Key, factRow, error) {
	var pool string
	var row factRow
	var seconds int64
	err := scan(&pool, &row.From, &seconds, &row.packed)
	row.To = row.From.Add(seconds)
	return catalog.Key(pool), row, err
}

// Facts returns a pool's facts in span. With an error that is Damage, it returns those that can be read.
func (t *Tx) Facts(pool catalog.Key, span civil.Span) (Facts, error) {
	return t.FactsIn(nil, pool, span)
}

// FactsIn is Facts with the memory of a room, which may be nil.
func (t *Tx) FactsIn(room *meter.Room, pool catalog.Key, span civil.Span) (Facts, error) {
	if !t.serves(t.readAhead, pool, span) {
		loaded, err := t.loadRows(pool, span, t.secondsAhead(pool, span))
		if err != nil {
			return Facts{}, err
		}
		if t.writtenFacts[pool].Overlaps(span) {
			return unpackRows(room, pool, loaded.rows)
		}
		t.readAhead = loaded
	}
	return unpackRows(room, pool, civil.Within(t.readAhead.rows, span))
}

// secondsAhead grows for as long as each read goes on from the one before.
func (t *Tx) secondsAhead(pool catalog.Key, span civil.Span) int64 {
	last := t.readAhead
	if last == nil || last.pool != pool || t.writtenFacts[pool].Overlaps(span) {
		return 0
	}
	if span.From < last.span.From || span.From > last.span.To+maxSecondsAhead {
		return 0
	}
	further := min(readAheadFactor*int64(span.To-last.span.From), last.secondsThatFill(maxBytesAhead/2))
	if len(last.rows) <= maxSparseRows {
		return min(further, maxSparseSecondsAhead)
	}
	return min(further, maxSecondsAhead)
}

// loadRows reads a span and some time after it. It drops that time's rows if they are too large.
func (t *Tx) loadRows(pool catalog.Key, span civil.Span, secondsAhead int64) (*loadedRows, error) {
	loaded := &loadedRows{pool: pool, span: civil.Span{From: span.From, To: span.To.Add(secondsAhead)}}
	bytesAhead := 0
	err := t.each("Blocks", func(scan scanner) error {
		_, row, err := scanFactRow(scan)
		if row.From >= span.To {
			bytesAhead += len(row.packed)
		}
		if row.From < span.To || bytesAhead <= maxBytesAhead {
			loaded.rows = append(loaded.rows, row)
		}
		return err
	}, pool, span.From.Floor(civil.Hour), loaded.span.To, span.From.Floor(meter.ChunkSeconds))
	if bytesAhead > maxBytesAhead {
		loaded.span = span
	}
	if err == nil {
		err = t.showPublished(loaded)
	}
	if err == nil {
		err = t.showDraft(loaded)
	}
	loaded.sort()
	return loaded, err
}

// Need is a span of a pool's facts that a caller will ask for.
type Need struct {
	Pool catalog.Key
	civil.Span
}

// FactBatch serves the facts of many pools in few queries.
type FactBatch struct {
	tx        *Tx
	needs     []Need
	positions map[catalog.Key]int
	// loaded has the pools from the one that was last asked for on.
	loaded map[catalog.Key]*loadedRows
}

// FactBatch takes at most one need for each pool, in the order in which they will be asked for.
func (t *Tx) FactBatch(needs []Need) *FactBatch {
	batch := &FactBatch{tx: t, needs: make([]Need, 0, len(needs)), positions: make(map[catalog.Key]int, len(needs))}
	for _, need := range needs {
		if !need.Empty() && need.Seconds() <= maxBatchedSeconds {
			batch.positions[need.Pool] = len(batch.needs)
			batch.needs = append(batch.needs, need)
		}
	}
	return batch
}

// FactsIn is Tx.FactsIn. It is right for any pool and span, and fast for the needs.
func (b *FactBatch) FactsIn(room *meter.Room, pool catalog.Key, span civil.Span) (Facts, error) {
	kept, isKept, err := b.tx.recall(pool, span)
	if err != nil {
		return Facts{}, err
	}
	if isKept {
		return kept.unpack(room, pool, span)
	}
	position, needed := b.positions[pool]
	if needed && b.loaded[pool] == nil && span.Clip(b.needs[position].Span) == span {
		if err := b.load(b.needs[position:min(position+poolsPerQuery, len(b.needs))]); err != nil {
			return Facts{}, err
		}
	}
	if loaded := b.loaded[pool]; b.tx.serves(loaded, pool, span) {
		return unpackRows(room, pool, civil.Within(loaded.rows, span))
	}
	return b.tx.FactsIn(room, pool, span)
}

// BlocksValidFrom is FactsIn for a reader that may do without those that are over by an instant.
func (b *FactBatch) BlocksValidFrom(
	room *meter.Room, pool catalog.Key, span civil.Span, t civil.Instant,
) ([]meter.Block, error) {
	kept, isKept, err := b.tx.recall(pool, span)
	if err != nil {
		return nil, err
	}
	if !isKept {
		facts, err := b.FactsIn(room, pool, span)
		return facts.Blocks, err
	}
	facts, err := unpackRows(room, pool, kept.validFrom(span, t))
	return facts.Blocks, err
}

func (b *FactBatch) load(needs []Need) error {
	loaded := make(map[catalog.Key]*loadedRows, len(needs))
	bySpan := map[civil.Span][]catalog.Key{}
	for _, need := range needs {
		_, isRecent, err := b.tx.recall(need.Pool, need.Span)
		if err != nil {
			return err
		}
		if isRecent {
			continue
		}
		bySpan[need.Span] = append(bySpan[need.Span], need.Pool)
		loaded[need.Pool] = &loadedRows{pool: need.Pool, span: need.Span}
	}
	for span, pools := range bySpan {
		err := b.tx.each("BlocksOfPools", func(scan scanner) error {
			pool, row, err := scanFactRow(scan)
			if err != nil {
				return err
			}
			loaded[pool].rows = append(loaded[pool].rows, row)
			return nil
		}, pools, span.From.Floor(civil.Hour), span.To, span.From.Floor(meter.ChunkSeconds))
		if err != nil {
			return err
		}
	}
	for _, rows := range loaded {
		if err := b.tx.showPublished(rows); err != nil {
			return err
		}
		rows.sort()
	}
	b.loaded = loaded
	return nil
}
