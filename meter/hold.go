package meter

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A value is valid until the next one of its series, but for no longer than its step or, without one, its pool's hold.

// Reach returns the chunks whose facts can be valid in span by the pool's hold.
func Reach(pool *catalog.Timeline, span civil.Span) civil.Span {
	return civil.Span{From: span.From.Add(-pool.LongestHold(span)), To: span.To}.Widen(ChunkSeconds)
}

// StillValidAt returns the facts from before an instant that can count at it or later. That is all of them, but for
// the samples of a series that has a new value just then.
func StillValidAt(blocks []Block, t civil.Instant) []Block {
	var current Block
	if found := civil.Find(blocks, t); found != nil {
		current = *found
	}
	var earlier []Block
	for _, block := range civil.Within(blocks, civil.Until(t)) {
		valid := Block{Hour: block.Hour}
		for _, series := range block.Series {
			count := series.countBefore(t)
			if count > 0 && !current.startsAnew(series, t) {
				series.Points = series.Points[:count:count]
				valid.Series = append(valid.Series, series)
			}
		}
		if len(valid.Series) > 0 {
			earlier = append(earlier, valid)
		}
	}
	return earlier
}

// startsAnew reports whether the block has a series of samples, spelt the same, with a value at an instant.
func (b Block) startsAnew(like Series, t civil.Instant) bool {
	i, found := b.findSeries(like)
	if !found || like.Kind != Used || b.Series[i].Queue != like.Queue {
		return false
	}
	point, found := b.Series[i].pointAt(t)
	return found && point.isValue()
}

// LongSteps bounds how far a pool's values with a step of their own can stand. The zero value says that it has none.
type LongSteps struct {
	LongestSeconds int64
	// Until is when the last of them runs out.
	Until civil.Instant
}

// Including widens the bounds to a block's values.
func (s LongSteps) Including(block Block) LongSteps {
	for _, series := range block.Series {
		for i := range series.Points {
			if point := &series.Points[i]; point.StepSeconds != 0 {
				s.LongestSeconds = max(s.LongestSeconds, int64(point.StepSeconds))
				s.Until = max(s.Until, point.At.Add(int64(point.StepSeconds)))
			}
		}
	}
	return s
}

// Reach adds to a span the earlier chunks whose values can stand in it by their step.
func (s LongSteps) Reach(span civil.Span) civil.Span {
	if s.LongestSeconds > 0 && span.From < s.Until {
		span.From = span.From.Add(-s.LongestSeconds).Floor(ChunkSeconds)
	}
	return span
}

// Following adds to the span of some changed values the time after it in which they, or one that they cut short,
// can have stood by their step.
func (s LongSteps) Following(span civil.Span) civil.Span {
	if s.LongestSeconds > 0 && span.From < s.Until {
		span.To = span.To.Add(s.LongestSeconds)
	}
	return span
}

// heldUntil returns when the hold of a value from time t runs out.
func heldUntil(pool *catalog.Timeline, t civil.Instant) civil.Instant {
	return t.Add(pool.Near(t).HoldSeconds)
}

// validSpan returns the time for which a point is valid, given the later ones. It is empty for the end of a series.
func validSpan(pool *catalog.Timeline, point Point, later []Point) civil.Span {
	if point.CU == Ended {
		return civil.Span{}
	}
	span := civil.Span{From: point.At, To: cutShortAt(point, later)}
	switch {
	case point.StepSeconds != 0:
		span.To = min(span.To, point.At.Add(int64(point.StepSeconds)))
	case span.Seconds() > civil.Minute: // No hold is shorter, so dense series need no look-up.
		span.To = min(span.To, heldUntil(pool, point.At))
	}
	return span
}

// cutShortAt returns the time of the first later point that ends a value.
func cutShortAt(value Point, later []Point) civil.Instant {
	for _, next := range later {
		if !next.isForeignEnd(value.Origin) {
			return next.At
		}
	}
	return civil.Never
}

// isForeignEnd reports whether p is an Ended mark from another origin. Such a mark ends nothing: whether a source
// writes one after another origin's value depends on which of the two arrived first.
func (p Point) isForeignEnd(origin OriginID) bool { return p.CU == Ended && p.Origin != origin }
