package store

import (
	"encoding/binary"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// ReportMinutes gives the report schema the minutes of rated hours.
func (t *Tx) ReportMinutes(pool catalog.Key, rated *rating.RatedDay) error {
	for _, hour := range rated.Hours {
		if err := t.addMinutes(pool, rated, minuteRowSpans(hour)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) addMinutes(pool catalog.Key, rated *rating.RatedDay, rowSpans []civil.Span) error {
	for _, span := range rowSpans {
		row := t.newMinutesRow(rated, span)
		own, borrowed := row.packQueues(t.blockAtHand(pool, span))
		if err := t.exec("AddMinutes", row.arguments(pool, own, borrowed)...); err != nil {
			return err
		}
	}
	return nil
}

// minuteRowSpans returns the minutes that start in an hour, cut where a block ends. Those of a running hour are cut
// into chunks, so that a live minute need not rewrite the earlier ones.
func minuteRowSpans(hour rating.Hour) []civil.Span {
	minutes := civil.Span{From: hour.From.Ceil(civil.Minute), To: hour.RatedUntil.Ceil(civil.Minute)}
	if hour.RatedUntil < hour.To {
		return cutInto(minutes, meter.ChunkSeconds)
	}
	return cutInto(minutes, civil.Hour)
}

// cutInto cuts a span at each multiple of some seconds.
func cutInto(rest civil.Span, rowSeconds int64) []civil.Span {
	var spans []civil.Span
	for !rest.Empty() {
		span := rest.Clip(civil.Until(rest.From.Floor(rowSeconds).Add(rowSeconds)))
		spans = append(spans, span)
		rest.From = span.To
	}
	return spans
}

// HasReportedMinutes reports whether the report schema has exactly the minutes of a rated hour.
func (t *Tx) HasReportedMinutes(pool catalog.Key, rated *rating.RatedDay, hour rating.Hour) (bool, error) {
	for _, span := range minuteRowSpans(hour) {
		row := t.newMinutesRow(rated, span)
		arguments := row.arguments(pool, packNumbers(row.queueUsed), span.From.Floor(civil.Hour))
		same, _, err := value[bool](t, "SameMinutes", arguments...)
		if !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

// minutesRow is a row of the table minutes, which its migration describes.
type minutesRow struct {
	civil.Span
	account  catalog.Key
	capacity []int64
	used     []catalog.MilliCU
	// queues are those that have usage, and queueUsed has all minutes of each in turn.
	queues    []string
	queueUsed []catalog.MilliCU
}

// newMinutesRow takes a span of whole minutes. The row is good until the next call.
func (t *Tx) newMinutesRow(rated *rating.RatedDay, span civil.Span) minutesRow {
	measured := rated.Measured
	row := minutesRow{Span: span, account: rated.Day.Account, capacity: capacityStretches(rated, span)}
	row.used = make([]catalog.MilliCU, 0, row.count())
	for minute := span.From; minute < span.To; minute += civil.Minute {
		row.used = append(row.used, measured.UsedAt(minute))
	}
	row.queues = make([]string, 0, len(measured.Queues))
	row.queueUsed = t.minutesRoom[:0]
	for i := range measured.Queues {
		if queue := &measured.Queues[i]; queue.Used.Overlaps(span) {
			row.queues = append(row.queues, queue.Name.Text)
			row.queueUsed = queue.Used.AppendMinutes(row.queueUsed, span)
		}
	}
	t.minutesRoom = row.queueUsed
	return row
}

func (r minutesRow) count() int { return int(r.Seconds() / civil.Minute) }

// arguments takes the last two of them, in which its statements differ.
func (r minutesRow) arguments(pool catalog.Key, queueUsed []byte, last any) []any {
	return []any{
		string(pool), r.From, string(r.account), int16(r.count()),
		packNumbers(r.capacity), packNumbers(r.used), strings.Join(r.queues, "\n"), queueUsed, last,
	}
}

// capacityStretches has eight numbers for each stretch of minutes that start with the same capacity.
func capacityStretches(rated *rating.RatedDay, span civil.Span) []int64 {
	steps := civil.Within(rated.Steps, span)
	readings := civil.Within(rated.Measured.Readings, span)
	numbers := make([]int64, 0, 8)
	for from := span.From; from < span.To; {
		c := scheduler.CapacityAt(steps, readings, from)
		to := from
		for to < span.To && scheduler.CapacityAt(steps, readings, to) == c {
			to = min(civil.NextBound(steps, to), civil.NextBound(readings, to), span.To).Ceil(civil.Minute)
		}
		var assumed int64
		if c.Assumed {
			assumed = 1
		}
		numbers = append(numbers, int64((from-span.From)/civil.Minute), int64((to-span.From)/civil.Minute)-1, assumed,
			int64(c.Subscribed), int64(c.Min), int64(c.Max), int64(c.Planned), int64(c.Actual))
		from = to
	}
	return numbers
}

// packNumbers writes what the SQL function numbers_in reads.
func packNumbers[T ~int | ~int64](numbers []T) []byte {
	return appendNumbers(make([]byte, 0, 3*len(numbers)), numbers, 0, len(numbers))
}

// appendNumbers appends what packNumbers writes for numbers[from:to].
func appendNumbers[T ~int | ~int64](packed []byte, numbers []T, from, to int) []byte {
	var before T
	if from > 0 {
		before = numbers[from-1]
	}
	for _, number := range numbers[from:to] {
		packed = binary.AppendVarint(packed, 2*int64(number-before))
		before = number
	}
	return packed
}
