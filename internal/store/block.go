package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// A packed block is a format byte, then varints, then a CRC-32C of both:
//
//	series count, point count
//	for each series: kind, name length, name, point count
//	  for each point: 2 x (change in CUs) + (1 if a stride follows), [stride]
//
// A stride is the change in time, origin, rank and recording time from the point before. It is written only where it
// differs from the last one, so that a steady series takes one to three bytes a point. In format 2 a stride ends with
// the point's 2 x (step in seconds) + (1 if that is inherited). A block in which no value has a step is in format 1.
// The report schema borrows the bytes of steady series: see borrow.go.
const (
	formatWithoutSteps = 1
	formatWithSteps    = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type stride struct{ at, origin, rank, recorded, step int64 }

func strideBetween(before, point *meter.Point) stride {
	step := 2 * int64(point.StepSeconds)
	if point.StepInherited {
		step++
	}
	return stride{
		step:     step,
		at:       int64(point.At - before.At),
		origin:   int64(point.Origin - before.Origin),
		rank:     int64(point.Rank - before.Rank),
		recorded: int64(point.Recorded - before.Recorded),
	}
}

// pointBeforeFirst is what a series' first point is written as a change from.
func pointBeforeFirst(hour civil.Instant) meter.Point {
	return meter.Point{At: hour, Provenance: meter.Provenance{Recorded: hour}}
}

func packBlock(block meter.Block) []byte {
	pointCount := block.PointCount()
	packed := make([]byte, 0, 3*int(pointCount)+32*len(block.Series)+16)
	format := byte(formatWithoutSteps)
	if (meter.LongSteps{}).Including(block).LongestSeconds > 0 {
		format = formatWithSteps
	}
	packed = append(packed, format)
	packed = appendVarints(packed, int64(len(block.Series)), pointCount)
	for _, series := range block.Series {
		packed = appendVarints(packed, int64(series.Kind), int64(len(series.Queue.Text)))
		packed = append(packed, series.Queue.Text...)
		packed = appendPoints(packed, format, block.Hour, series.Points)
	}
	return binary.LittleEndian.AppendUint32(packed, crc32.Checksum(packed, castagnoli))
}

func appendPoints(packed []byte, format byte, hour civil.Instant, points []meter.Point) []byte {
	packed = binary.AppendVarint(packed, int64(len(points)))
	before := new(pointBeforeFirst(hour))
	var lastStride stride
	for i := range points {
		point := &points[i]
		change := 2 * int64(point.CU-before.CU)
		next := strideBetween(before, point)
		if next == lastStride {
			packed = binary.AppendVarint(packed, change)
		} else {
			packed = appendVarints(packed, change+1, next.at, next.origin, next.rank, next.recorded)
			if format == formatWithSteps {
				packed = binary.AppendVarint(packed, next.step)
			}
		}
		before = point
		lastStride = next
	}
	return packed
}

func unpackBlock(hour civil.Instant, packed []byte) (meter.Block, error) {
	return unpackBlockIn(nil, hour, packed)
}

func unpackBlockIn(room *meter.Room, hour civil.Instant, packed []byte) (meter.Block, error) {
	const usualNameBytes = 12
	in := varintReader{packed: checkedContent(packed)}
	seriesCount, pointCount := in.count(), in.count()
	block := meter.Block{Hour: hour, Series: room.Series(seriesCount)[:seriesCount]}
	spare := room.SparePoints()
	unfilled := room.Points(pointCount + spare*seriesCount)
	var names strings.Builder // One allocation for them all.
	names.Grow(usualNameBytes * seriesCount)
	for i := range block.Series {
		series := &block.Series[i]
		series.Kind = meter.Kind(in.next())
		nameStart := names.Len()
		names.Write(in.bytes())
		series.Queue = catalog.NameOf(names.String()[nameStart:])
		count := in.count()
		if count+spare > cap(unfilled) {
			in.fail()
			break
		}
		series.Points = unfilled[: count : count+spare]
		unfilled = unfilled[count+spare : count+spare]
		readPoints(&in, packed[0], hour, series.Points)
	}
	if err := in.finish(); err != nil {
		return meter.Block{}, fmt.Errorf("the samples of %s: %w", hour, err)
	}
	return block, nil
}

// checkBlock fails unless a packed block fits its checksum.
func checkBlock(packed []byte) error {
	if checkedContent(packed) == nil {
		return errDamaged
	}
	return nil
}

// checkedContent returns what lies between the format and the checksum, or nothing if either is wrong.
func checkedContent(packed []byte) []byte {
	end := len(packed) - crc32.Size
	if end < 1 || packed[0] != formatWithoutSteps && packed[0] != formatWithSteps {
		return nil
	}
	if crc32.Checksum(packed[:end], castagnoli) != binary.LittleEndian.Uint32(packed[end:]) {
		return nil
	}
	return packed[1:end]
}

// readPoints keeps the running values in variables, which is several times as fast as copying a point.
func readPoints(in *varintReader, format byte, hour civil.Instant, into []meter.Point) {
	var last stride
	var cu, origin, rank int64
	at, recorded := int64(hour), int64(hour) // As in pointBeforeFirst.
	for i := range into {
		change := in.next()
		if change&1 == 1 {
			last.read(in, format)
		}
		cu += change >> 1
		at += last.at
		origin += last.origin
		rank += last.rank
		recorded += last.recorded

		point := &into[i]
		point.At = civil.Instant(at)
		point.CU = catalog.MilliCU(cu)
		point.StepSeconds = int32(last.step >> 1)
		point.StepInherited = last.step&1 == 1
		point.Origin = meter.OriginID(origin)
		point.Rank = int32(rank)
		point.Recorded = civil.Instant(recorded)
	}
}

func (s *stride) read(in *varintReader, format byte) {
	s.at = in.next()
	s.origin = in.next()
	s.rank = in.next()
	s.recorded = in.next()
	if format == formatWithSteps {
		s.step = in.next()
	}
}
