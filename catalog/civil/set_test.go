package civil

import (
	"math/rand/v2"
	"testing"
)

// bitsOf has a bit for each second of the spans, which must lie in the first minute of 1970.
func bitsOf(spans ...Span) (bits uint64) {
	for _, span := range spans {
		for second := span.From; second < span.To; second++ {
			bits |= 1 << second
		}
	}
	return bits
}

func TestSetsAgreeWithBitMasks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anySpan := func() Span { return Span{Instant(random.IntN(60)), Instant(random.IntN(60))} }
	for range 2000 {
		set := NewSet(anySpan(), anySpan(), anySpan())
		other := NewSet(anySpan(), anySpan())
		span := anySpan()
		check := func(operation string, got Set, want uint64) {
			if bitsOf(got...) != want {
				t.Fatalf("%s of %v, with the set %v or the span %v, gives %v", operation, set, other, span, got)
			}
		}
		check("With", set.With(other...), bitsOf(set...)|bitsOf(other...))
		check("Intersect", set.Intersect(other), bitsOf(set...)&bitsOf(other...))
		check("Without", set.Without(span), bitsOf(set...)&^bitsOf(span))
		check("Clip", set.Clip(span), bitsOf(set...)&bitsOf(span))
		check("Gaps", set.Gaps(span), bitsOf(span)&^bitsOf(set...))

		want := Never
		for _, item := range set {
			for _, bound := range []Instant{item.From, item.To} {
				if bound > span.From {
					want = min(want, bound)
				}
			}
		}
		if got := NextBound(set, span.From); got != want {
			t.Fatalf("the bound of %v after %d is %d, want %d", set, span.From, got, want)
		}
	}
}
