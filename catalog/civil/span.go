package civil

import "sort"

// Span is the time from From up to, but not including, To.
type Span struct{ From, To Instant }

// Always covers all time.
var Always = Span{Dawn, Never}

// Since is the span from t on.
func Since(t Instant) Span { return Span{t, Never} }

// Until is the span before t.
func Until(t Instant) Span { return Span{Dawn, t} }

// Bounds lets generic code reach the Span that a type embeds.
func (s Span) Bounds() Span { return s }

// Empty reports whether the span holds no second.
func (s Span) Empty() bool { return s.To <= s.From }

// Seconds is the span's length, never below zero.
func (s Span) Seconds() int64 { return max(0, int64(s.To-s.From)) }

// Contains reports whether t lies in the span.
func (s Span) Contains(t Instant) bool { return s.From <= t && t < s.To }

// Clip returns the part of s that lies in o, which may be empty.
func (s Span) Clip(o Span) Span { return Span{max(s.From, o.From), min(s.To, o.To)} }

// Overlaps reports whether the spans share a second.
func (s Span) Overlaps(o Span) bool { return !s.Clip(o).Empty() }

// Hull returns the shortest span that covers both.
func (s Span) Hull(o Span) Span { return Span{min(s.From, o.From), max(s.To, o.To)} }

// Widen moves both ends outward to multiples of seconds, counted in UTC.
func (s Span) Widen(seconds int64) Span { return Span{s.From.Floor(seconds), s.To.Ceil(seconds)} }

// Spanned is any type that embeds a Span.
type Spanned interface{ Bounds() Span }

// Within returns the items that overlap span. The items must be in order and not overlap each other.
func Within[S ~[]T, T Spanned](items S, span Span) S {
	if span.Empty() {
		return nil
	}
	first := sort.Search(len(items), func(i int) bool { return items[i].Bounds().To > span.From })
	end := sort.Search(len(items), func(i int) bool { return items[i].Bounds().From >= span.To })
	return items[first:max(first, end)]
}

// NextBound returns the first start or end of an item after t, or Never. The items must be as for Within.
func NextBound[S ~[]T, T Spanned](items S, t Instant) Instant {
	later := Within(items, Since(t))
	switch {
	case len(later) == 0:
		return Never
	case later[0].Bounds().From > t:
		return later[0].Bounds().From
	}
	return later[0].Bounds().To
}

// Find returns the item that contains t, or nil. The items must be as for Within.
func Find[S ~[]T, T Spanned](items S, t Instant) *T {
	first := sort.Search(len(items), func(i int) bool { return items[i].Bounds().To > t })
	if first == len(items) || items[first].Bounds().From > t {
		return nil
	}
	return &items[first]
}
