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
	Origin   OriginID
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
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Queue.Compare(b.Queue))
}

// Block is one pool's facts in one hour of UTC. It is the unit of storage.
type Block struct {
	Hour   civil.Instant
	Series []Series
}

// Bounds returns the block's hour.
func (b Block) Bounds() civil.Span { return civil.Span{From: b.Hour, To: b.Hour + civil.Hour} }

type seriesKey struct {
	kind  Kind
	queue catalog.Key
}

// Join strings the series of consecutive blocks together.
func Join(blocks []Block) []Series {
	var joined []Series
	var parts [][][]Point
	index := map[seriesKey]int{}
	for _, block := range blocks {
		for _, series := range block.Series {
			i, seen := index[seriesKey{series.Kind, series.Queue.Key}]
			if !seen {
				i = len(joined)
				index[seriesKey{series.Kind, series.Queue.Key}] = i
				joined, parts = append(joined, series), append(parts, nil)
			}
			joined[i].Queue = joined[i].Queue.Respell(series.Queue)
			parts[i] = append(parts[i], series.Points)
		}
	}
	for i := range joined {
		if len(parts[i]) > 1 {
			joined[i].Points = slices.Concat(parts[i]...)
		}
	}
	slices.SortFunc(joined, CompareSeries)
	return joined
}

// Split is the reverse of Join.
func Split(series []Series) []Block {
	byHour := map[civil.Instant][]Series{}
	for _, whole := range series {
		for rest := whole.Points; len(rest) > 0; {
			hour, count := rest[0].At.Floor(civil.Hour), 1
			for count < len(rest) && rest[count].At < hour+civil.Hour {
				count++
			}
			byHour[hour] = append(byHour[hour], Series{whole.Kind, whole.Queue, rest[:count:count]})
			rest = rest[count:]
		}
	}
	blocks := make([]Block, 0, len(byHour))
	for hour, inHour := range byHour {
		slices.SortFunc(inHour, CompareSeries)
		blocks = append(blocks, Block{hour, inHour})
	}
	slices.SortFunc(blocks, func(a, b Block) int { return cmp.Compare(a.Hour, b.Hour) })
	return blocks
}
