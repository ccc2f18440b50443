package meter

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/testenv"
)

func TestAQueuesUsageAgreesInEveryForm(t *testing.T) {
	// The span starts at the second sample, and the hold is 3 minutes.
	span := minutes(1, 11)
	m := Measure(nil, etl, Split([]Series{used("a", "9 1 2 3 . . . 4 end 5 6 7", file)}), span)
	usage := m.Queues[0].Used
	testenv.Equal(t, "by minute", row(usage.ByMinute(span)), "1 2 3 3 3 - 4 - 5 6")
	testenv.Equal(t, "the pool's", row(m.Used), "1 2 3 3 3 - 4 - 5 6")
	testenv.Equal(t, "beyond the span", row(usage.ByMinute(minutes(9, 13))), "5 6 - -")
	testenv.Equal(t, "at a second", usage.At(minute(2)+59), 2000)
	testenv.Equal(t, "in a gap", usage.Overlaps(minutes(6, 7)), false)

	seconds := civil.NewSet(
		civil.Span{From: minute(1) + 50, To: minute(2) + 20},
		civil.Span{From: minute(5), To: minute(7) + 1})
	testenv.Equal(t, "a sum", usage.MilliCUSecondsIn(seconds), 1000*(1*10+2*20+3*60+4*1))
}

func TestOneSampleTakesOneValueHoweverLongItStands(t *testing.T) {
	pool := catalog.NewHistory(holding(civil.Dawn, "3h")).Pool("etl")
	m := Measure(nil, pool, Split([]Series{used("a", "4", file)}), minutes(-600, 600))
	testenv.Equal(t, "usage", m.Queues[0].Used, Usage{{Span: minutes(0, 180), CUs: []catalog.MilliCU{4000}}})
}

func TestQueuesWithOnlyReadingsAreSortedIn(t *testing.T) {
	reading := Series{Kind: Actual, Queue: catalog.NameOf("a"), Points: []Point{{At: noon, CU: 8000}}}
	m := Measure(nil, etl, Split([]Series{used("b", "4", file), reading}), minutes(0, 2))
	testenv.Equal(t, "the reading", m.Queue(catalog.NameOf("a")).Readings.At(noon).CU, 8000)
	testenv.Equal(t, "the sample", m.Queue(catalog.NameOf("b")).Used.At(noon), 4000)
}
