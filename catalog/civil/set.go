package civil

import (
	"cmp"
	"slices"
)

// Set is a set of seconds, as spans in order that neither overlap nor touch.
type Set []Span

// NewSet returns the union of spans.
func NewSet(spans ...Span) Set { return unite(slices.Clone(spans)) }

// unite makes a set in the room of some spans.
func unite(spans []Span) Set {
	spans = slices.DeleteFunc(spans, Span.Empty)
	if len(spans) == 0 {
		return nil
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	set := spans[:1]
	for _, span := range spans[1:] {
		last := len(set) - 1
		if span.From <= set[last].To {
			set[last] = set[last].Hull(span)
		} else {
			set = append(set, span)
		}
	}
	return set
}

// With returns the set with spans added.
func (s Set) With(spans ...Span) Set { return unite(slices.Concat(s, spans)) }

// Without returns the set with span taken out.
func (s Set) Without(span Span) Set {
	before := s.Clip(Until(span.From))
	after := s.Clip(Since(span.To))
	return before.With(after...)
}

// Clip returns the part of the set that lies in span.
func (s Set) Clip(span Span) Set {
	var clipped Set
	for _, part := range Within(s, span) {
		clipped = append(clipped, part.Clip(span))
	}
	return clipped
}

// Overlaps reports whether the set holds a second of span.
func (s Set) Overlaps(span Span) bool { return len(Within(s, span)) > 0 }

// SecondsIn counts the seconds of span that the set holds.
func (s Set) SecondsIn(span Span) int64 {
	var seconds int64
	for _, part := range Within(s, span) {
		seconds += part.Clip(span).Seconds()
	}
	return seconds
}

// Intersect returns the seconds that both sets hold.
func (s Set) Intersect(o Set) Set {
	var both Set
	for _, span := range s {
		for _, part := range Within(o, span) {
			both = append(both, part.Clip(span))
		}
	}
	return both
}

// Gaps returns the seconds of span that the set does not hold.
func (s Set) Gaps(span Span) Set {
	var gaps Set
	gapStart := span.From
	for _, part := range Within(s, span) {
		if gapStart < part.From {
			gaps = append(gaps, Span{gapStart, part.From})
		}
		gapStart = part.To
	}
	if gapStart < span.To {
		gaps = append(gaps, Span{gapStart, span.To})
	}
	return gaps
}
