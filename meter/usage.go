package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Usage is a series' use in the minutes for which it has a valid sample, in order.
// It takes a little room for each sample, however far apart they are and however long they are held.
type Usage []Stretch

// Stretch is consecutive whole minutes with a valid sample.
type Stretch struct {
	civil.Span
	// CUs has a value for each minute, or one for them all.
	CUs []catalog.MilliCU
}

// inMinute counts minutes from the stretch's start.
func (s *Stretch) inMinute(index int) catalog.MilliCU { return s.CUs[min(index, len(s.CUs)-1)] }

// index returns which of the stretch's minutes contains t.
func (s *Stretch) index(t civil.Instant) int { return int((t - s.From) / civil.Minute) }

// At returns the use in the minute that contains t, or Missing.
func (u Usage) At(t civil.Instant) catalog.MilliCU {
	stretch := civil.Find(u, t)
	if stretch == nil {
		return Missing
	}
	return stretch.inMinute(stretch.index(t))
}

// Hull returns the span from the first minute with a sample to the last.
func (u Usage) Hull() civil.Span {
	if len(u) == 0 {
		return civil.Span{}
	}
	return civil.Span{From: u[0].From, To: u[len(u)-1].To}
}

// within returns the stretches that overlap a span. It needs no search for a queue that came and went at another time.
func (u Usage) within(span civil.Span) Usage {
	if !u.Hull().Overlaps(span) {
		return nil
	}
	return civil.Within(u, span)
}

// Overlaps reports whether a sample is valid at some time in a span.
func (u Usage) Overlaps(span civil.Span) bool { return len(u.within(span)) > 0 }

// ByMinute returns the use, or Missing, in each minute of a span of whole minutes.
func (u Usage) ByMinute(span civil.Span) []catalog.MilliCU { return u.AppendMinutes(nil, span) }

// AppendMinutes appends what ByMinute returns.
func (u Usage) AppendMinutes(minutes []catalog.MilliCU, span civil.Span) []catalog.MilliCU {
	minutes = slices.Grow(minutes, int(span.Seconds()/civil.Minute))
	next := span.From
	for _, stretch := range u.within(span) {
		part := stretch.Clip(span)
		minutes = appendMissing(minutes, civil.Span{From: next, To: part.From})
		for index, end := stretch.index(part.From), stretch.index(part.To); index < end; index++ {
			minutes = append(minutes, stretch.inMinute(index))
		}
		next = part.To
	}
	return appendMissing(minutes, civil.Span{From: next, To: span.To})
}

func appendMissing(minutes []catalog.MilliCU, span civil.Span) []catalog.MilliCU {
	for range span.Seconds() / civil.Minute {
		minutes = append(minutes, Missing)
	}
	return minutes
}

// MilliCUSecondsIn adds up the use over some seconds.
func (u Usage) MilliCUSecondsIn(seconds civil.Set) int64 {
	var sum int64
	for _, span := range seconds {
		for _, stretch := range u.within(span) {
			sum += stretch.milliCUSecondsIn(stretch.Clip(span))
		}
	}
	return sum
}

func (s *Stretch) milliCUSecondsIn(part civil.Span) int64 {
	if len(s.CUs) == 1 {
		return int64(s.CUs[0]) * part.Seconds()
	}
	minutes := s.CUs[s.index(part.From) : s.index(part.To-1)+1]
	var sum catalog.MilliCU
	for _, cu := range minutes {
		sum += cu
	}
	// The first and the last minute can reach beyond the part.
	whole := part.Widen(civil.Minute)
	before := int64(minutes[0]) * int64(part.From-whole.From)
	after := int64(minutes[len(minutes)-1]) * int64(whole.To-part.To)
	return int64(sum)*civil.Minute - before - after
}

// maxRepeatedMinutes is for how long a held value is repeated for each minute. That keeps a series with a sample
// every few minutes in one stretch, which is faster to read than many.
const maxRepeatedMinutes = 15

// spareMinutes is room for the last sample to be held until now.
const spareMinutes = 2

// fromLastValueAt leaves out the samples that a later value has ended by an instant.
func fromLastValueAt(samples []Point, t civil.Instant) []Point {
	for i := (Series{Points: samples}).countBefore(t+1) - 1; i > 0; i-- {
		if samples[i].isValue() {
			return samples[i:]
		}
	}
	return samples
}

// usageRoom lets the usages of a pool's queues share two arrays. The zero value is ready for use.
type usageRoom struct {
	stretches []Stretch
	values    []catalog.MilliCU
}

// newUsageRoom has enough for series with a sample in every minute of a span.
func newUsageRoom(room *Room, all []Series, span civil.Span) usageRoom {
	valueCount := 0
	for i := range all {
		valueCount += min(len(all[i].Points)+spareMinutes, int(span.Seconds()/civil.Minute))
	}
	room = room.orNew()
	return usageRoom{stretches: take(&room.stretches, len(all)), values: take(&room.values, valueCount)}
}

// usageIn applies the holds to a series' samples, within a span of whole minutes.
func (room *usageRoom) usageIn(pool *catalog.Timeline, samples []Point, span civil.Span) Usage {
	samples = fromLastValueAt(samples, span.From)
	usage := Usage(room.stretches)
	// open is the stretch that can still grow. Those after it use the rest of its room.
	open := Stretch{CUs: room.values}
	for i := range samples {
		sample := &samples[i]
		if sample.At >= span.To {
			break
		}
		valid := civil.Span{From: sample.At, To: sample.At + civil.Minute}
		// Nearly every sample has another in the next minute, and needs no look at its hold.
		if i+1 == len(samples) || samples[i+1].At != valid.To || !samples[i+1].isValue() {
			valid.To = validSpan(pool, *sample, samples[i+1:]).To.Floor(civil.Minute)
		}
		valid = valid.Clip(span)
		if valid.Empty() || !sample.isValue() {
			continue
		}
		standsAlone := len(samples) == 1 || valid.Seconds() > maxRepeatedMinutes*civil.Minute
		if standsAlone || open.To != valid.From {
			usage = usage.with(open)
			open = Stretch{Span: civil.Span{From: valid.From, To: valid.From}, CUs: open.CUs[len(open.CUs):]}
		}
		if standsAlone {
			usage = append(usage, Stretch{Span: valid, CUs: []catalog.MilliCU{sample.CU}})
			continue
		}
		for ; open.To < valid.To; open.To += civil.Minute {
			open.CUs = append(open.CUs, sample.CU)
		}
	}
	usage = usage.with(open)
	room.stretches = usage[len(usage):]
	room.values = open.CUs[len(open.CUs):]
	if len(usage) == 0 {
		return nil
	}
	return slices.Clip(usage)
}

// with appends a stretch, unless it is empty.
func (u Usage) with(stretch Stretch) Usage {
	if stretch.Empty() {
		return u
	}
	stretch.CUs = slices.Clip(stretch.CUs)
	return append(u, stretch)
}
