package meter

import (
	"cmp"
	"slices"

	"poolmeter/catalog/civil"
)

// Block is one pool's facts in one hour of UTC. It is the unit of storage.
type Block struct {
	Hour   civil.Instant
	Series []Series // in the order of CompareSeries, and none without points
}

// ChunkSeconds is the length of a chunk: the part of an hour that is written at a time while the hour still runs.
const ChunkSeconds = 10 * civil.Minute

// Bounds returns the block's hour.
func (b Block) Bounds() civil.Span { return civil.Span{From: b.Hour, To: b.Hour + civil.Hour} }

// Within returns the block's facts whose times lie in span. The result shares its memory.
func (b Block) Within(span civil.Span) Block {
	if times := b.Times(); span.Clip(times) == times {
		return b
	}
	part := Block{Hour: b.Hour, Series: make([]Series, 0, len(b.Series))}
	for _, series := range b.Series {
		first, end := series.countBefore(span.From), series.countBefore(span.To)
		if end < len(series.Points) {
			series.Points = series.Points[:end:end] // Merge must not append over the later ones.
		}
		series.Points = series.Points[first:]
		if len(series.Points) > 0 {
			part.Series = append(part.Series, series)
		}
	}
	return part
}

// Times returns the span from the block's first fact to its last.
func (b Block) Times() civil.Span {
	span := civil.Span{From: civil.Never, To: civil.Dawn}
	for _, series := range b.Series {
		first, last := series.Points[0], series.Points[len(series.Points)-1]
		span = span.Hull(civil.Span{From: first.At, To: last.At + 1})
	}
	return span
}

// append adds a point to the series of the same kind and queue. Points must come in the block's order.
func (b *Block) append(to Series, point Point) {
	last := len(b.Series) - 1
	if last < 0 || b.Series[last].Kind != to.Kind || b.Series[last].Queue.Key != to.Queue.Key {
		b.Series = append(b.Series, Series{Kind: to.Kind, Queue: to.Queue})
		last++
	}
	b.Series[last].Points = append(b.Series[last].Points, point)
}

// PointCount counts the block's facts.
func (b Block) PointCount() int64 {
	var count int64
	for _, series := range b.Series {
		count += int64(len(series.Points))
	}
	return count
}

// ImportedParts returns the block's facts from files and pushes, by the import that brought them.
func (b Block) ImportedParts() map[Provenance]Block {
	parts := map[Provenance]Block{}
	for _, series := range b.Series {
		for remaining := series.Points; len(remaining) > 0; {
			from := remaining[0].Provenance
			part := Block{Hour: b.Hour, Series: parts[from].Series}
			for len(remaining) > 0 && remaining[0].Provenance == from {
				part.append(series, remaining[0])
				remaining = remaining[1:]
			}
			if from.Imported() {
				parts[from] = part
			}
		}
	}
	return parts
}

// Find returns the block's fact for a time, in the series of the same kind and queue as another.
func (b Block) Find(like Series, at civil.Instant) (point Point, found bool) {
	i, found := b.findSeries(like)
	if !found {
		return Point{}, false
	}
	return b.Series[i].pointAt(at)
}

func (s Series) pointAt(at civil.Instant) (point Point, found bool) {
	later := s.Points[s.countBefore(at):]
	if len(later) == 0 || later[0].At != at {
		return Point{}, false
	}
	return later[0], true
}

// findSeries returns the place of the series with the same kind and queue as another.
func (b Block) findSeries(like Series) (at int, found bool) {
	return slices.BinarySearchFunc(b.Series, like, CompareSeries)
}

// Stamp gives every point of the block a provenance.
func (b Block) Stamp(from Provenance) {
	for _, series := range b.Series {
		for i := range series.Points {
			series.Points[i].Provenance = from
		}
	}
}

// Join concatenates the series of consecutive blocks, in a room that may be nil.
func Join(room *Room, blocks []Block) []Series {
	if len(blocks) == 1 {
		return blocks[0].Series
	}
	const usualBlockCount = 6 // These need no memory from the heap.
	remaining := make([][]Series, 0, usualBlockCount)
	parts := make([][]Point, 0, usualBlockCount)
	mostSeries := 0
	for _, block := range blocks {
		remaining = append(remaining, block.Series)
		mostSeries = max(mostSeries, len(block.Series))
	}
	joined := room.Series(mostSeries)
	for {
		next := firstInOrder(remaining)
		if next == nil {
			return joined
		}
		series := *next
		parts = parts[:0]
		for i, ofBlock := range remaining {
			if len(ofBlock) > 0 && ofBlock[0].Kind == series.Kind && ofBlock[0].Queue.Key == series.Queue.Key {
				series.Queue = series.Queue.Respell(ofBlock[0].Queue)
				parts = append(parts, ofBlock[0].Points)
				remaining[i] = ofBlock[1:]
			}
		}
		if len(parts) > 1 {
			series.Points = concatenateIn(room, parts)
		}
		joined = append(joined, series)
	}
}

func concatenateIn(room *Room, parts [][]Point) []Point {
	count := room.SparePoints()
	for _, part := range parts {
		count += len(part)
	}
	points := room.Points(count)
	for _, part := range parts {
		points = append(points, part...)
	}
	return points
}

// firstInOrder returns the series that sorts first in several sorted lists, or nil if all are empty.
func firstInOrder(lists [][]Series) *Series {
	var first *Series
	for _, list := range lists {
		if len(list) > 0 && (first == nil || CompareSeries(list[0], *first) < 0) {
			first = &list[0]
		}
	}
	return first
}

// Split cuts series into blocks. It is the reverse of Join.
func Split(all []Series) []Block {
	if whole := (Block{Series: all}); whole.isReady() {
		whole.Hour = all[0].Points[0].At.Floor(civil.Hour)
		return []Block{whole}
	}
	var blocks []Block
	for _, series := range all {
		remaining := series.Points
		for len(remaining) > 0 {
			hour := remaining[0].At.Floor(civil.Hour)
			count := 1
			for count < len(remaining) && remaining[count].At < hour+civil.Hour {
				count++
			}
			i, found := slices.BinarySearchFunc(blocks, hour, compareHour)
			if !found {
				blocks = slices.Insert(blocks, i, Block{Hour: hour, Series: make([]Series, 0, min(len(all), 64))})
			}
			part := Series{Kind: series.Kind, Queue: series.Queue, Points: remaining[:count:count]}
			blocks[i].Series = append(blocks[i].Series, part)
			remaining = remaining[count:]
		}
	}
	for _, block := range blocks {
		slices.SortFunc(block.Series, CompareSeries)
	}
	return blocks
}

// isReady reports whether the series make one block as they are, like those of a live minute.
func (b Block) isReady() bool {
	isEmpty := func(series Series) bool { return len(series.Points) == 0 }
	if len(b.Series) == 0 || slices.ContainsFunc(b.Series, isEmpty) || !slices.IsSortedFunc(b.Series, CompareSeries) {
		return false
	}
	return b.Times().Widen(civil.Hour).Seconds() == civil.Hour
}

func compareHour(b Block, hour civil.Instant) int { return cmp.Compare(b.Hour, hour) }
