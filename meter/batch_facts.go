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
	// again is nil unless the source may have answered for the same time before.
	again *AskedAgain
}

// Of returns what the batch says of a pool. That, and its facts, take the memory of a room, which may be nil.
// again is nil for a time that is fetched for the first time.
func (b *Batch) Of(pool *catalog.Timeline, room *Room, again *AskedAgain) PoolAnswer {
	room = room.orNew()
	answered := b.pools[pool.Name.Key]
	answer := PoolAnswer{batch: b, pool: pool, room: room, again: again, series: take(&room.answered, len(answered)+1)}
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

// Around widens a span that covers the batch's. What a series' last value means can depend on the one before it.
// An answer that was asked for again also has to join on to the minute after it.
func (b *Batch) Around(span civil.Span, again *AskedAgain) civil.Span {
	span.From -= civil.Minute
	if again != nil {
		span.To = max(span.To, b.Span.To+civil.Minute)
	}
	return span
}

// Needs returns the time whose stored facts are to be read for the answer. atHand covers what is Around the batch,
// and costs little more. A series without a queue needs it, as earlier queues may show a lost label.
func (a PoolAnswer) Needs(atHand civil.Span) civil.Span {
	if a.series.has("") {
		return Reach(a.pool, atHand)
	}
	return Reach(a.pool, a.batch.Around(a.batch.Span, a.again))
}

// Facts returns what the answer adds to the pool: its values, and the ends of the series that left it.
// The stored blocks must cover what it Needs. It can be called once.
func (a PoolAnswer) Facts(stored []Block, from Provenance) []Block {
	filler := gapFiller{batch: a.batch, pool: a.pool, from: from, poolAnswered: a.minutesWith(isAnyPoint)}
	if a.again != nil && a.batch.Kind == Used {
		filler.earlier = a.earlierAnswers(stored, from.Origin)
	}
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

func isAnyPoint(RawPoint) bool { return true }

func isUsable(point RawPoint) bool { return point.CU != Unusable }

// minutesWith says for each minute of the batch whether any series of the pool has a wanted point in it.
func (a PoolAnswer) minutesWith(isWanted func(RawPoint) bool) []bool {
	span := a.batch.Span
	answered := make([]bool, span.Seconds()/civil.Minute)
	for _, series := range a.series {
		for _, point := range series.raw {
			if isWanted(point) {
				answered[(point.At-span.From)/civil.Minute] = true
			}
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
