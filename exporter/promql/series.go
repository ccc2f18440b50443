package promql

import (
	"math"
	"sort"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/util/annotations"

	"poolmeter/catalog/civil"
)

const minuteMillis = 60_000

// series has a sample at every minute of its stretches, and a staleness marker after each that a gap follows.
type series struct {
	labels    labels.Labels
	stretches []stretch // in order
	// openEnd is the time from which a last stretch may just not have been continued yet, and gets no marker.
	openEnd civil.Instant
}

// stretch is consecutive minutes. It has a value for each, or else rises evenly from start.
type stretch struct {
	civil.Span
	values       []float64
	start, slope float64
}

func (s *series) add(next stretch) {
	last := len(s.stretches) - 1
	if last >= 0 {
		if before := &s.stretches[last]; before.To == next.From && before.values == nil && next.values == nil &&
			before.slope == 0 && next.slope == 0 && before.start == next.start {
			before.To = next.To
			return
		} else if before.To > next.From {
			return // A pool that changes accounts twice in an hour has two tallies for it.
		}
	}
	s.stretches = append(s.stretches, next)
}

func (s *series) Labels() labels.Labels { return s.labels }

func (s *series) Iterator(chunkenc.Iterator) chunkenc.Iterator {
	return &iterator{series: s, at: civil.Dawn}
}

// iterator stands at a minute of a stretch, or at its end for the marker.
type iterator struct {
	*series
	index int
	at    civil.Instant
}

func (it *iterator) Next() chunkenc.ValueType { return it.advance(it.at + civil.Minute) }

// unixMillis also keeps go vet from taking Seek for io.Seeker's.
type unixMillis = int64

func (it *iterator) Seek(millis unixMillis) chunkenc.ValueType {
	return it.advance(max(it.at, ceilMinute(millis)))
}

func (it *iterator) advance(t civil.Instant) chunkenc.ValueType {
	if it.index < len(it.stretches) && t >= it.stretches[it.index].To {
		rest := it.stretches[it.index:]
		it.index += sort.Search(len(rest), func(i int) bool { return rest[i].To >= t })
		if it.index < len(it.stretches) && it.stretches[it.index].To == t && !it.marked() {
			it.index++
		}
	}
	if it.index == len(it.stretches) {
		return chunkenc.ValNone
	}
	it.at = max(t, it.stretches[it.index].From)
	return chunkenc.ValFloat
}

func (it *iterator) marked() bool {
	end := it.stretches[it.index].To
	if it.index+1 < len(it.stretches) {
		return it.stretches[it.index+1].From > end
	}
	return end < it.openEnd
}

func (it *iterator) At() (int64, float64) {
	s := &it.stretches[it.index]
	switch minute := (it.at - s.From) / civil.Minute; {
	case it.at == s.To:
		return it.AtT(), math.Float64frombits(value.StaleNaN)
	case s.values != nil:
		return it.AtT(), s.values[minute]
	default:
		return it.AtT(), s.start + s.slope*float64(minute)
	}
}

func (it *iterator) AtT() int64 { return int64(it.at) * 1000 }
func (*iterator) AtST() int64   { return 0 }
func (*iterator) Err() error    { return nil }

func (*iterator) AtHistogram(*histogram.Histogram) (int64, *histogram.Histogram) { return 0, nil }

func (*iterator) AtFloatHistogram(*histogram.FloatHistogram) (int64, *histogram.FloatHistogram) {
	return 0, nil
}

// ceilMinute returns the first full minute at or after a time in milliseconds, within the times that a ledger has.
func ceilMinute(millis int64) civil.Instant {
	millis = min(max(millis, int64(civil.Earliest)*1000), int64(civil.Never)*1000)
	return civil.Instant((millis + minuteMillis - 1) / minuteMillis * civil.Minute)
}

type seriesSet struct {
	rest    []*series
	current *series
}

func (s *seriesSet) Next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.current, s.rest = s.rest[0], s.rest[1:]
	return true
}

func (s *seriesSet) At() storage.Series              { return s.current }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }
