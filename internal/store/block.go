package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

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
// A stride is the change in time, origin, rank and recording time from the point before. It is written only where it differs
// from the last one, so that a steady series takes one to three bytes a point.
const blockFormat = 1

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type stride struct{ at, origin, rank, recorded int64 }

func packBlock(block meter.Block) []byte {
	total := 0
	for _, series := range block.Series {
		total += len(series.Points)
	}
	packed := append(make([]byte, 0, 3*total+32*len(block.Series)+16), blockFormat)
	put := func(numbers ...int64) {
		for _, n := range numbers {
			packed = binary.AppendVarint(packed, n)
		}
	}
	put(int64(len(block.Series)), int64(total))
	for _, series := range block.Series {
		put(int64(series.Kind), int64(len(series.Queue.Text)))
		packed = append(packed, series.Queue.Text...)
		put(int64(len(series.Points)))
		last, lastStride := firstBase(block.Hour), stride{}
		for _, p := range series.Points {
			next := stride{int64(p.At - last.At), int64(p.Origin - last.Origin), int64(p.Rank - last.Rank), int64(p.Recorded - last.Recorded)}
			if change := 2 * int64(p.CU-last.CU); next == lastStride {
				put(change)
			} else {
				put(change+1, next.at, next.origin, next.rank, next.recorded)
			}
			last, lastStride = p, next
		}
	}
	return binary.LittleEndian.AppendUint32(packed, crc32.Checksum(packed, castagnoli))
}

// firstBase is what a series' first point is written as a change from.
func firstBase(hour civil.Instant) meter.Point {
	return meter.Point{At: hour, Provenance: meter.Provenance{Recorded: hour}}
}

func unpackBlock(hour civil.Instant, packed []byte) (meter.Block, error) {
	end := len(packed) - crc32.Size
	sound := end >= 1 && packed[0] == blockFormat && crc32.Checksum(packed[:end], castagnoli) == binary.LittleEndian.Uint32(packed[end:])
	var rest []byte
	if sound {
		rest = packed[1:end]
	}
	get := func() int64 {
		var u uint64
		var size int
		// Most numbers take one byte or two.
		if len(rest) > 0 && rest[0] < 0x80 {
			u, size = uint64(rest[0]), 1
		} else if len(rest) > 1 && rest[1] < 0x80 {
			u, size = uint64(rest[0]&0x7f)|uint64(rest[1])<<7, 2
		} else if u, size = binary.Uvarint(rest); size <= 0 {
			sound, size = false, 0
		}
		rest = rest[size:]
		return int64(u>>1) ^ -int64(u&1)
	}
	// A restored file can hold anything, so a count is not trusted just because the checksum fits.
	within := func(n int64, most int) int64 {
		if n < 0 || n > int64(most) {
			sound = false
			return 0
		}
		return n
	}
	seriesCount, pointCount := get(), get()
	block := meter.Block{Hour: hour, Series: make([]meter.Series, within(seriesCount, len(rest)))}
	points := make([]meter.Point, within(pointCount, len(rest)))
	for i := range block.Series {
		series := &block.Series[i]
		series.Kind = meter.Kind(get())
		length := get()
		length = within(length, len(rest))
		series.Queue, rest = catalog.NameOf(string(rest[:length])), rest[length:]
		count := within(get(), len(points))
		series.Points, points = points[:count:count], points[count:]
		p, step := firstBase(hour), stride{}
		for j := range series.Points {
			change := get()
			if change&1 == 1 {
				step = stride{get(), get(), get(), get()}
			}
			p.At, p.Rank, p.Recorded = p.At.Add(step.at), p.Rank+int32(step.rank), p.Recorded.Add(step.recorded)
			p.Origin, p.CU = p.Origin+meter.OriginID(step.origin), p.CU+catalog.MilliCU(change>>1)
			series.Points[j] = p
		}
	}
	if !sound || len(rest) > 0 {
		return meter.Block{}, fmt.Errorf("the samples of %s: %w", hour, errDamaged)
	}
	return block, nil
}
