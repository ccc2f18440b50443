package meter

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Concerns reports whether the batch says anything of a pool, if only by leaving it out.
func (b *Batch) Concerns(pool *catalog.Timeline) bool {
	if b.pools[pool.Name.Key] != nil {
		return true
	}
	absenceCounts := b.lookbackSeconds > 0 || b.zeroWhenAbsent()
	return absenceCounts && b.Source.CoversPool(pool) && pool.Life.Overlaps(b.Span)
}

func (b *Batch) zeroWhenAbsent() bool { return b.Source.AbsentIsZero && b.Kind == Used }

// PoolAnswer is what a batch says of one pool.
type PoolAnswer struct {
	batch *Batch
	pool  *catalog.Timeline
	room  *Room
	// series have the values for the batch's span, which can be Unusable.
	series     seriesByQueue
	valueCount int
}

// Of returns what the batch says of a pool. That, and its facts, take the memory of a room, which may be nil.
func (b *Batch) Of(pool *catalog.Timeline, room *Room) PoolAnswer {
	room = room.orNew()
	answered := b.pools[pool.Name.Key]
	answer := PoolAnswer{batch: b, pool: pool, room: room, series: take(&room.answered, len(answered)+1)}
	if b.zeroWhenAbsent() && !answered.has("") {
		answer.series = append(answer.series, answeredSeries{})
	}
	rawCount := 0
	for _, series := range answered {
		rawCount += len(series.raw)
	}
	unfilled := take(&room.rawPoints, rawCount/max(1, b.pointsPerMinute))
	for _, series := range answered {
		series.raw = b.appendPoints(unfilled, series.raw)
		unfilled = series.raw[len(series.raw):]
		answer.series = append(answer.series, series)
		answer.valueCount += len(series.raw)
	}
	return answer
}

// Hours spans the whole hours from the pool's first value in the answer to its last. It is empty without any.
func (a PoolAnswer) Hours() civil.Span {
	var times civil.Span
	for _, series := range a.series {
		if count := len(series.raw); count > 0 {
			own := civil.Span{From: series.raw[0].At, To: series.raw[count-1].At + 1}
			times = own.Hull(cmp.Or(times, own))
		}
	}
	return times.Widen(civil.Hour)
}

// WithMinuteBefore widens the span of an answer. What a series' last value means can depend on the one before it.
func WithMinuteBefore(answered civil.Span) civil.Span {
	return civil.Span{From: answered.From - civil.Minute, To: answered.To}
}

// Needs returns the time whose stored facts are to be read for the answer. atHand covers the batch's span
// WithMinuteBefore, and costs little more. A series without a queue needs it, as earlier queues may show a lost label.
func (a PoolAnswer) Needs(atHand civil.Span) civil.Span {
	if a.series.has("") {
		return Reach(a.pool, atHand)
	}
	return Reach(a.pool, WithMinuteBefore(a.batch.Span))
}

// Facts returns what the answer adds to the pool: its values, and the ends of the series that left it.
// The stored blocks must cover what it Needs. It can be called once.
func (a PoolAnswer) Facts(stored []Block, from Provenance) []Block {
	filler := gapFiller{batch: a.batch, pool: a.pool, from: from, poolAnswered: a.answeredMinutes()}
	filler.points = a.room.Points(a.valueCount)
	all := a.withStoredSeries(stored)
	facts := a.room.Series(len(all))[:len(all)]
	for i, answered := range all {
		facts[i] = Series{Kind: a.batch.Kind, Queue: answered.Queue}
		filler.start(stored, facts[i], answered.raw)
		facts[i].Points = filler.fill(answered)
	}
	return Split(facts)
}

// answeredMinutes says for each minute of the batch whether any series of the pool has a point in it.
func (a PoolAnswer) answeredMinutes() []bool {
	span := a.batch.Span
	answered := make([]bool, span.Seconds()/civil.Minute)
	for _, series := range a.series {
		for _, point := range series.raw {
			answered[(point.At-span.From)/civil.Minute] = true
		}
	}
	return answered
}

// withStoredSeries returns the series in the answer and, without points, the stored ones that it lacks.
func (a PoolAnswer) withStoredSeries(stored []Block) seriesByQueue {
	all := a.series
	for _, block := range stored {
		// Both lists are in order, so one walk pairs them.
		next := 0
		for _, series := range block.Series {
			if series.Kind != a.batch.Kind {
				continue
			}
			for next < len(all) && all[next].Queue.Key < series.Queue.Key {
				next++
			}
			if next == len(all) || all[next].Queue.Key != series.Queue.Key {
				all = slices.Insert(all, next, answeredSeries{Queue: series.Queue})
			}
			next++
		}
	}
	return all
}

// lastPointBefore returns the last stored point of a series before t, or nil.
func lastPointBefore(stored []Block, series Series, t civil.Instant) *Point {
	for _, block := range slices.Backward(stored) {
		i, found := block.findSeries(series)
		if !found {
			continue
		}
		if count := block.Series[i].countBefore(t); count > 0 {
			return &block.Series[i].Points[count-1]
		}
	}
	return nil
}

// gapFiller says what it means that one of a pool's series lacks a minute of a batch.
type gapFiller struct {
	batch        *Batch
	pool         *catalog.Timeline
	from         Provenance
	poolAnswered []bool // for each minute of the batch

	// These are about the series in hand.
	points     []Point         // with room for the next series
	last       Point           // its latest value from this source
	beforeLast catalog.MilliCU // its value in the minute before that, or zero
	validUntil civil.Instant   // when the hold of last runs out, or civil.Dawn if the series has ended
}

// start takes up a series where the stored facts leave it.
func (f *gapFiller) start(stored []Block, series Series, answered []RawPoint) {
	f.points = f.points[len(f.points):]
	f.last = Point{}
	f.validUntil = civil.Dawn
	last := lastPointBefore(stored, series, f.batch.Span.From)
	if last == nil || last.Origin != f.from.Origin || last.CU == Ended {
		return
	}
	startsWithGap := len(answered) == 0 || answered[0].At > last.At+civil.Minute
	if startsWithGap {
		if earlier := lastPointBefore(stored, series, last.At); earlier != nil && earlier.Origin == f.from.Origin {
			f.last = *earlier
		}
	}
	f.advance(*last)
}

// advance makes a point the series' latest value.
func (f *gapFiller) advance(point Point) {
	f.beforeLast = 0
	if f.last.At == point.At-civil.Minute {
		f.beforeLast = f.last.CU
	}
	f.last = point
	f.validUntil = heldUntil(f.pool, point.At)
}

// fill returns the usable points of a series, with Ended and Absent marks in its gaps.
func (f *gapFiller) fill(series answeredSeries) []Point {
	remaining := series.raw
	for i, poolAnswered := range f.poolAnswered {
		minute := f.batch.Span.From.Add(int64(i) * civil.Minute)
		answered := false
		// A reading can be at any second of its minute.
		for len(remaining) > 0 && remaining[0].At < minute+civil.Minute {
			// A series with an unusable value has not left, so its last good one stays valid.
			answered = true
			if remaining[0].CU != Unusable {
				f.bridgeOutage(minute)
				f.add(remaining[0].At, remaining[0].CU)
			}
			remaining = remaining[1:]
		}
		if answered {
			continue
		}
		poolIdle := !poolAnswered && f.batch.zeroWhenAbsent() && f.pool.At(minute) != nil
		switch {
		case poolIdle && series.Queue.Key == "":
			f.add(minute, Absent)
		case (poolAnswered || poolIdle) && minute < f.validUntil:
			f.add(minute, Ended)
		case minute == f.validUntil && f.batch.lookbackSeconds > 0:
			f.takeLookbackOffHold()
		}
	}
	return slices.Clip(f.points)
}

func (f *gapFiller) add(at civil.Instant, cu catalog.MilliCU) {
	point := Point{At: at, CU: cu, Provenance: f.from}
	f.points = append(f.points, point)
	if cu == Ended {
		f.validUntil = civil.Dawn
	} else {
		f.advance(point)
	}
}

// bridgeOutage is for a series that is back at a minute, within its hold. The minute in which it left has a mean that
// is too low to be held, so the one before that is held instead.
func (f *gapFiller) bridgeOutage(minute civil.Instant) {
	firstOfGap := f.last.At + civil.Minute
	hadGap := firstOfGap < minute && minute <= f.validUntil
	if hadGap && f.batch.pointsPerMinute > 0 && f.last.isValue() && f.beforeLast > f.last.CU {
		f.add(firstOfGap, f.beforeLast)
	}
}

// takeLookbackOffHold ends a series that has not come back within its hold. The source may have repeated it before it
// left, and the hold must not come on top of that.
func (f *gapFiller) takeLookbackOffHold() {
	repeatedSeconds := max(0, f.batch.lookbackSeconds-civil.Minute)
	end := max(f.last.At+civil.Minute, f.validUntil.Add(-repeatedSeconds).Floor(civil.Minute))
	if end < f.validUntil {
		f.add(end, Ended)
	}
}
