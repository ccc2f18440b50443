package store

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// ReportMinutes gives the report schema the minutes of rated hours.
func (t *Tx) ReportMinutes(pool catalog.Key, rated *rating.RatedDay) error {
	for _, hour := range rated.Hours {
		for _, span := range minuteRowSpans(rated, hour) {
			if err := t.exec("AddMinutes", minutesRow(pool, rated, span)...); err != nil {
				return err
			}
		}
	}
	return nil
}

// minuteRowSpans returns the minutes that start in an hour. Those of a running hour are cut into chunks, so that a
// live minute rewrites only the last.
func minuteRowSpans(rated *rating.RatedDay, hour rating.Hour) []civil.Span {
	rest := civil.Span{From: max(hour.From, rated.FirstMeasured()), To: hour.RatedUntil}
	rest = civil.Span{From: rest.From.Ceil(civil.Minute), To: rest.To.Ceil(civil.Minute)}
	var spans []civil.Span
	for !rest.Empty() {
		span := rest
		if hour.RatedUntil < hour.To {
			span.To = min(rest.To, rest.From.Floor(meter.ChunkSeconds)+meter.ChunkSeconds)
		}
		spans = append(spans, span)
		rest.From = span.To
	}
	return spans
}

// HasReportedMinutes reports whether the report schema has exactly the minutes of a rated hour.
func (t *Tx) HasReportedMinutes(pool catalog.Key, rated *rating.RatedDay, hour rating.Hour) (bool, error) {
	for _, span := range minuteRowSpans(rated, hour) {
		same, _, err := value[bool](t, "SameMinutes", minutesRow(pool, rated, span)...)
		if !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

// minutesRow returns a row of the table minutes, which its migration describes, for a span of whole minutes.
func minutesRow(pool catalog.Key, rated *rating.RatedDay, span civil.Span) []any {
	measured := rated.Measured
	count := span.Seconds() / civil.Minute
	var (
		subscribed = make([]int64, count)
		minimum    = make([]int64, count)
		maximum    = make([]int64, count)
		planned    = make([]int64, count)
		actual     = make([]int64, count)
		assumed    = make([]bool, count)
		used       = make([]int64, count)
	)
	for i := range count {
		minute := span.From.Add(i * civil.Minute)
		capacity := scheduler.CapacityAt(rated.Steps, measured.Readings, minute)
		subscribed[i] = int64(capacity.Subscribed)
		minimum[i] = int64(capacity.Min)
		maximum[i] = int64(capacity.Max)
		planned[i] = int64(capacity.Planned)
		actual[i] = int64(capacity.Actual)
		assumed[i] = capacity.Assumed
		used[i] = int64(measured.UsedAt(minute))
	}
	queues, queueMinutes := usedByQueue(measured, span)
	unit, width, packed := packNarrowly(queueMinutes)
	return []any{
		pool, span.From, rated.Day.Account, count,
		oneIfAllEqual(subscribed), oneIfAllEqual(minimum), oneIfAllEqual(maximum), oneIfAllEqual(planned),
		oneIfAllEqual(actual), oneIfAllEqual(assumed), oneIfAllEqual(used),
		queues, unit, width, packed,
	}
}

// usedByQueue returns the queues that have usage in a span, and all minutes of each in turn.
func usedByQueue(measured *meter.Measured, span civil.Span) (queues []string, minutes []catalog.MilliCU) {
	var inUse []meter.Usage
	for _, queue := range measured.Queues {
		if queue.Used.Overlaps(span) {
			queues = append(queues, queue.Name.Text)
			inUse = append(inUse, queue.Used)
		}
	}
	minutes = make([]catalog.MilliCU, 0, len(inUse)*int(span.Seconds()/civil.Minute))
	for _, usage := range inUse {
		minutes = usage.AppendMinutes(minutes, span)
	}
	return queues, minutes
}

// packNarrowly counts values in the largest power of ten that divides them all, in as few whole bytes as they need.
func packNarrowly(values []catalog.MilliCU) (unit, width int64, packed []byte) {
	step := uint32(1000)
	var largest uint32
	for _, cu := range values {
		for cu > 0 && uint32(cu)%step != 0 {
			step /= 10
		}
		largest = max(largest, uint32(max(cu, 0)))
	}
	size := (bits.Len32(largest/step+1) + 7) / 8
	// Each value is written as four bytes, of which the next value overwrites those beyond the size.
	packed = make([]byte, size*len(values)+4)
	for i, cu := range values {
		var code uint32
		if cu != meter.Missing {
			code = uint32(cu)/step + 1
		}
		binary.LittleEndian.PutUint32(packed[i*size:], code)
	}
	return int64(step), int64(size), packed[:size*len(values)]
}

func oneIfAllEqual[T comparable](values []T) []T {
	if slices.ContainsFunc(values, func(value T) bool { return value != values[0] }) {
		return values
	}
	return values[:1]
}
