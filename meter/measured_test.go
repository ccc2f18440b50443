package meter

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

func TestWhatStands(t *testing.T) {
	for _, c := range []struct{ name, own, a, b, used, unassigned string }{
		{"hold, then missing", "", "4", "", "4 4 4 - - -", "0 0 0 0 0 0"},
		{"the next sample", "", ". 4 0", "", "- 4 0 0 0 -", "0 0 0 0 0 0"},
		{"a series ends", "", "4 end . 5", "", "4 - - 5 5 5", "0 0 0 0 0 0"},
		{"queues add up", "", "4", ". . 0.5", "4 4 4.5 0.5 0.5 -", "0 0 0 0 0 0"},
		{"the pool's own comes first", "10 3", "4 4 4", "", "10 3 3 3 4 -", "6 0 0 0 0 0"},
		{"absent yields to queues", "absent", ". 4", "", "0 4 4 4 - -", "0 0 0 0 0 0"},
	} {
		m := Measure(etl, Split([]Series{used("", c.own, file), used("a", c.a, file), used("b", c.b, file)}), minutes(0, 6))
		if row(m.Used) != c.used || row(m.Unassigned) != c.unassigned {
			t.Errorf("%s: used %s and unassigned %s, want %s and %s", c.name, row(m.Used), row(m.Unassigned), c.used, c.unassigned)
		}
	}
}

func TestASampleKeepsTheHoldOfItsTime(t *testing.T) {
	pool := catalog.NewHistory(holding(civil.Dawn, "3h"), holding(minute(-60), "1m")).Pool("etl")
	series := Series{Points: []Point{{At: minute(-178), CU: 7000}, {At: minute(3), CU: 1000}}}
	if got, want := row(Measure(pool, Split([]Series{series}), minutes(0, 5)).Used), "7 7 - 1 -"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadingsStandFromTheirSecond(t *testing.T) {
	m := Measure(etl, Split([]Series{
		{Kind: Actual, Points: []Point{{At: noon - 10, CU: 16_000}, {At: noon + 75, CU: 32_000}}},
		{Kind: Actual, Queue: catalog.NameOf("a"), Points: []Point{{At: noon + 300, CU: 99_000}}},
	}), minutes(0, 10))
	want := Readings{{civil.Span{From: noon - 10, To: noon + 75}, 16_000}, {civil.Span{From: noon + 75, To: noon + 255}, 32_000}}
	if diff := cmp.Diff(want, m.Readings) + cmp.Diff(want[1:], m.Readings.TakenIn(m.Span)); diff != "" {
		t.Error(diff)
	}
}

func TestValuesOutsideThePoolsLifeAreCounted(t *testing.T) {
	pool := catalog.NewHistory(holding(minute(2)+30, "5m")).Pool("etl")
	var imported Imported
	imported.Note(pool, Delivery{Block: Split([]Series{used("a", "1 1 1 1", file)})[0]})
	if diff := cmp.Diff([]OutsideLife{{pool.Name, 2, minute(0), minute(1)}}, imported.OutsideLife); diff != "" {
		t.Error(diff)
	}
}
