package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// AskedAgain describes a fetch of a time that the source may have answered for before.
type AskedAgain struct {
	// FillsUntil is the time before which the answer may only fill minutes that are missing. A backfill has civil.Dawn.
	FillsUntil civil.Instant
}

// earlierAnswers has the samples that a source gave of a pool before it was asked again. A nil one has none.
type earlierAnswers struct {
	pool   *catalog.Timeline
	origin OriginID
	blocks []Block // under the queues' current names
	// settled has the minutes in which the earlier samples stand, and the new answer adds nothing.
	settled map[civil.Instant]bool
}

func (a PoolAnswer) earlierAnswers(stored []Block, origin OriginID) *earlierAnswers {
	earlier := &earlierAnswers{pool: a.pool, origin: origin, blocks: slices.Clone(stored)}
	for i, block := range stored {
		earlier.blocks[i].Series = underCurrentNames(a.pool, block.Series)
	}
	hasNewValue := a.minutesWith(isUsable)
	earlier.settle(a.batch.Span, hasNewValue, a.again.FillsUntil)
	if a.again.FillsUntil > a.batch.Span.From {
		earlier.settleUnusable(a.batch.Span, a.minutesWith(isAnyPoint), hasNewValue, a.again.FillsUntil)
	}
	return earlier
}

// settle finds the minutes with earlier samples that the new answer may not change, or that the source has lost since.
// hasNewValue is for each minute of the span.
func (e *earlierAnswers) settle(span civil.Span, hasNewValue []bool, fillsUntil civil.Instant) {
	// What follows the span was not asked about, so it stands even if it looks like a bridge.
	e.settled = map[civil.Instant]bool{span.To: e.anyQueue(e.hasValue, span.To)}
	nextIsLost := false
	for i := range slices.Backward(hasNewValue) {
		minute := span.From.Add(int64(i) * civil.Minute)
		// An outage that was there the first time has left a bridge at most, and nothing in the minute after that.
		isLost := !hasNewValue[i] && (e.anyQueue(e.measured, minute) || nextIsLost && e.anyQueue(e.hasValue, minute))
		if isLost || minute < fillsUntil && e.anyQueue(e.hasValue, minute) {
			e.settled[minute] = true
		}
		nextIsLost = isLost
	}
}

// settleUnusable adds the minutes after a settled one in which the new answer has only unusable values.
// Those fill nothing, so they must not end what is held.
func (e *earlierAnswers) settleUnusable(span civil.Span, hasNewPoint, hasNewValue []bool, fillsUntil civil.Instant) {
	for i, hasPoint := range hasNewPoint {
		minute := span.From.Add(int64(i) * civil.Minute)
		if hasPoint && !hasNewValue[i] && minute < fillsUntil && e.settled[minute-civil.Minute] {
			e.settled[minute] = true
		}
	}
}

func (e *earlierAnswers) settles(minute civil.Instant) bool { return e != nil && e.settled[minute] }

func (e *earlierAnswers) seriesOf(queue catalog.Name) Series {
	return Series{Kind: Used, Queue: e.pool.QueueAliases.Current(queue)}
}

// holds reports whether one of the queue's values is valid in a minute. Another source cannot end it.
func (e *earlierAnswers) holds(queue catalog.Name, minute civil.Instant) bool {
	last := lastPointBefore(e.blocks, e.seriesOf(queue), minute+1)
	for last != nil && last.isForeignEnd(e.origin) {
		last = lastPointBefore(e.blocks, e.seriesOf(queue), last.At)
	}
	return last != nil && last.isValue() && last.Origin == e.origin && minute < heldUntil(e.pool, last.At)
}

func (e *earlierAnswers) value(queue catalog.Name, minute civil.Instant) (cu catalog.MilliCU, found bool) {
	if e == nil {
		return 0, false
	}
	block := civil.Find(e.blocks, minute)
	if block == nil {
		return 0, false
	}
	point, found := block.Find(e.seriesOf(queue), minute)
	return point.CU, found && point.isValue() && point.Origin == e.origin
}

func (e *earlierAnswers) hasValue(queue catalog.Name, minute civil.Instant) bool {
	_, found := e.value(queue, minute)
	return found
}

// isBridge knows what bridgeOutage has added by its shape: it repeats the value before a lower one.
// A measured sample can look the same. That matters only where the source has since lost it.
// In a settled minute it counts as measured. While settle judges a minute, the shape alone decides.
func (e *earlierAnswers) isBridge(queue catalog.Name, minute civil.Instant) bool {
	cu, found := e.value(queue, minute)
	last, hasLast := e.value(queue, minute-civil.Minute)
	beforeLast, hasBeforeLast := e.value(queue, minute-2*civil.Minute)
	return found && hasLast && hasBeforeLast && cu == beforeLast && cu > last && !e.settles(minute)
}

func (e *earlierAnswers) measured(queue catalog.Name, minute civil.Instant) bool {
	return e.hasValue(queue, minute) && !e.isBridge(queue, minute)
}

func (e *earlierAnswers) anyQueue(isWanted func(catalog.Name, civil.Instant) bool, minute civil.Instant) bool {
	block := civil.Find(e.blocks, minute)
	return block != nil && slices.ContainsFunc(block.Series, func(series Series) bool {
		return isWanted(series.Queue, minute)
	})
}
