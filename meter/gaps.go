package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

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
	// earlier is nil unless the source was asked again.
	earlier *earlierAnswers

	// These are about the series in hand.
	queue      catalog.Name
	points     []Point         // with room for the next series
	last       Point           // its latest value from this source
	beforeLast catalog.MilliCU // its value in the minute before that, or zero
	validUntil civil.Instant   // when the hold of last runs out, or civil.Dawn if the series has ended
}

// start takes up a series where the stored facts leave it.
func (f *gapFiller) start(stored []Block, series Series, answered []RawPoint) {
	f.queue = series.Queue
	f.points = f.points[len(f.points):]
	f.last = Point{}
	f.validUntil = civil.Dawn
	last := lastPointBefore(stored, series, f.batch.Span.From)
	if last == nil || last.Origin != f.from.Origin || last.CU == Ended {
		return
	}
	startsWithGap := len(answered) == 0 || answered[0].At > last.At+civil.Minute || !isUsable(answered[0])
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
		isSettled := f.earlier.settles(minute)
		answered := false
		// A reading can be at any second of its minute.
		for len(remaining) > 0 && remaining[0].At < minute+civil.Minute {
			// A series with an unusable value has not left, so its last good one stays valid.
			answered = true
			switch {
			case !isUsable(remaining[0]):
				isSettled = isSettled || f.earlier.measured(f.queue, minute)
			case !isSettled:
				f.bridgeOutage(minute)
				f.add(remaining[0].At, remaining[0].CU)
			}
			remaining = remaining[1:]
		}
		if isSettled {
			f.giveWayToEarlier(minute, poolAnswered && !answered)
		}
		if answered || isSettled {
			continue
		}
		poolIdle := !poolAnswered && f.batch.zeroWhenAbsent() && f.pool.At(minute) != nil
		switch {
		case poolIdle && series.Queue.Key == "":
			f.add(minute, Absent)
		case (poolAnswered || poolIdle) && minute < f.validUntil:
			f.add(minute, Ended)
		case minute == f.validUntil:
			f.takeLookbackOffHold()
		}
	}
	// No mark is put more than a minute past the batch: a later answer can replace a mark only with a value.
	if f.earlier.settles(f.batch.Span.To) {
		f.giveWayToEarlier(f.batch.Span.To, false)
	}
	return slices.Clip(f.points)
}

// giveWayToEarlier is for a minute in which an earlier answer stands. The series goes on as it did in that answer.
// One that the answer lacked is ended, or it would be held on top of the same use under another name.
// hasLeft says that the new answer has the pool in that minute, but not the series.
func (f *gapFiller) giveWayToEarlier(minute civil.Instant, hasLeft bool) {
	if cu, found := f.earlier.value(f.queue, minute); found {
		f.bridgeOutage(minute)
		f.advance(Point{At: minute, CU: cu, Provenance: f.from})
		return
	}
	if hasLeft && minute == f.validUntil {
		f.takeLookbackOffHold()
	}
	if minute >= f.validUntil || !f.last.isValue() {
		return
	}
	// What the batch before this one has stored looks like an earlier answer, so being held is no proof by itself.
	fillsAGap := !f.earlier.anyQueue(f.earlier.hasValue, f.last.At)
	leftSinceLastBatch := hasLeft && f.last.At < f.batch.Span.From
	if fillsAGap || leftSinceLastBatch || !f.earlier.holds(f.queue, minute) {
		f.add(minute, Ended)
	}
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
// is too low to be held, so the one before that is held instead. That repeated value is called a bridge.
func (f *gapFiller) bridgeOutage(minute civil.Instant) {
	firstOfGap := f.last.At + civil.Minute
	hadGap := firstOfGap < minute && minute <= f.validUntil
	if !hadGap || f.batch.pointsPerMinute == 0 || !f.last.isValue() {
		return
	}
	// An earlier bridge has to follow the values that it was made from.
	if f.beforeLast > f.last.CU || f.earlier.isBridge(f.queue, firstOfGap) {
		f.add(firstOfGap, max(f.beforeLast, f.last.CU))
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
