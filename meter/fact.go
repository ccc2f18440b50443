// Package meter holds usage samples and capacity readings, and says which of them stand at each moment.
package meter

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Kind tells usage samples from capacity readings. Its values are stored.
type Kind uint8

// The kinds of fact.
const (
	Used   Kind = 0 // a sample, which names a minute
	Actual Kind = 1 // a reading, which counts from a second on
	// Scans is the kind of a source's feed of jobs. No series has it.
	Scans Kind = 2
)

func (k Kind) String() string { return [...]string{"used", "actual", "scans"}[k] }

// What a live source can say of a series instead of a value. These are stored in place of CUs.
const (
	// Ended cuts short the hold of the value before it, if that has the same origin.
	Ended catalog.MilliCU = -2
	// Absent says that a pool was idle, unless its queues have samples.
	Absent catalog.MilliCU = -1
)

// OriginID names the file, push or live source that a fact came from.
type OriginID int32

// Provenance says where a fact came from, and when.
type Provenance struct {
	Origin OriginID
	// Rank is the origin's Precedence at that time.
	Rank     int32
	Recorded civil.Instant
}

// Point is one fact.
type Point struct {
	At civil.Instant
	CU catalog.MilliCU
	Provenance
}

// Series is the facts of one kind about a queue, or about the whole pool if Queue is the zero Name.
type Series struct {
	Kind   Kind
	Queue  catalog.Name
	Points []Point // in order, at most one for each time
}

// QueueCount counts the queues in a map whose empty key stands for the whole pool.
func QueueCount[T any](byQueue map[catalog.Key]T) int {
	if _, hasOwn := byQueue[""]; hasOwn {
		return len(byQueue) - 1
	}
	return len(byQueue)
}

// CompareSeries is the order of a Block's series.
func CompareSeries(a, b Series) int {
	if a.Kind != b.Kind {
		return int(a.Kind) - int(b.Kind)
	}
	return a.Queue.Compare(b.Queue)
}

// Block is one pool's facts in one hour of UTC. It is the unit of storage.
type Block struct {
	Hour   civil.Instant
	Series []Series
	// Sealed is true for an hour that is stored in one piece. Until then it is stored, and can be read, by the slice.
	Sealed bool
}

// SliceSeconds is the length of a slice.
const SliceSeconds = 10 * civil.Minute

// Bounds returns the block's hour.
func (b Block) Bounds() civil.Span { return civil.Span{From: b.Hour, To: b.Hour + civil.Hour} }

// Within returns the block's facts whose times lie in span.
func (b Block) Within(span civil.Span) Block {
	part := Block{Hour: b.Hour, Series: make([]Series, 0, len(b.Series))}
	for _, series := range b.Series {
		if series.Points = series.Points[series.countBefore(span.From):series.countBefore(span.To)]; len(series.Points) > 0 {
			part.Series = append(part.Series, series)
		}
	}
	return part
}

func (s Series) countBefore(t civil.Instant) int {
	count, _ := slices.BinarySearchFunc(s.Points, t, func(p Point, t civil.Instant) int { return cmp.Compare(p.At, t) })
	return count
}

// Times returns the span from the block's first fact to its last.
func (b Block) Times() civil.Span {
	span := civil.Span{From: civil.Never, To: civil.Dawn}
	for _, series := range b.Series {
		span = span.Hull(civil.Span{From: series.Points[0].At, To: series.Points[len(series.Points)-1].At + 1})
	}
	return span
}

// Join strings the series of consecutive blocks together.
func Join(blocks []Block) []Series {
	if len(blocks) == 1 {
		return blocks[0].Series
	}
	joined := make([]Series, 0, 16)
	rests := make([][]Series, len(blocks))
	for i, block := range blocks {
		rests[i] = block.Series
	}
	// Each block's series are in order, so the next one is at the front of some.
	for parts := [][]Point(nil); ; parts = parts[:0] {
		var next *Series
		for _, rest := range rests {
			if len(rest) > 0 && (next == nil || CompareSeries(rest[0], *next) < 0) {
				next = &rest[0]
			}
		}
		if next == nil {
			return joined
		}
		series := *next
		for i, rest := range rests {
			if len(rest) > 0 && rest[0].Kind == series.Kind && rest[0].Queue.Key == series.Queue.Key {
				series.Queue, parts, rests[i] = series.Queue.Respell(rest[0].Queue), append(parts, rest[0].Points), rest[1:]
			}
		}
		if len(parts) > 1 {
			series.Points = slices.Concat(parts...)
		}
		joined = append(joined, series)
	}
}

// Split is the reverse of Join.
func Split(series []Series) []Block {
	var blocks []Block
	for _, whole := range series {
		for rest := whole.Points; len(rest) > 0; {
			hour, count := rest[0].At.Floor(civil.Hour), 1
			for count < len(rest) && rest[count].At < hour+civil.Hour {
				count++
			}
			i, found := slices.BinarySearchFunc(blocks, hour, func(b Block, hour civil.Instant) int { return cmp.Compare(b.Hour, hour) })
			if !found {
				blocks = slices.Insert(blocks, i, Block{Hour: hour, Series: make([]Series, 0, min(len(series), 64))})
			}
			blocks[i].Series, rest = append(blocks[i].Series, Series{whole.Kind, whole.Queue, rest[:count:count]}), rest[count:]
		}
	}
	for _, block := range blocks {
		slices.SortFunc(block.Series, CompareSeries)
	}
	return blocks
}
