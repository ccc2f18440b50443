package meter

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

func TestWhichSamplesAreValid(t *testing.T) {
	for name, c := range map[string]struct{ pool, a, b, used, unassigned string }{
		"hold, then missing":         {a: "4", used: "4 4 4 - - -"},
		"the next sample":            {a: ". 4 0", used: "- 4 0 0 0 -"},
		"a series ends":              {a: "4 end . 5", used: "4 - - 5 5 5"},
		"queues add up":              {a: "4", b: ". . 0.5", used: "4 4 4.5 0.5 0.5 -"},
		"the pool's own comes first": {pool: "10 3", a: "4 4 4", used: "10 3 3 3 4 -", unassigned: "6 0 0 0 0 0"},
		"absent yields to queues":    {pool: "absent", a: ". 4", used: "0 4 4 4 - -"},
	} {
		if c.unassigned == "" {
			c.unassigned = "0 0 0 0 0 0"
		}
		blocks := Split([]Series{used("", c.pool, file), used("a", c.a, file), used("b", c.b, file)})
		m := Measure(nil, etl, blocks, minutes(0, 6))
		if row(m.Used) != c.used || row(m.Unassigned) != c.unassigned {
			t.Errorf("%s: used %s and unassigned %s, want %s and %s",
				name, row(m.Used), row(m.Unassigned), c.used, c.unassigned)
		}
	}
}

func TestASampleKeepsTheHoldOfItsTime(t *testing.T) {
	pool := catalog.NewHistory(holding(civil.Dawn, "3h"), holding(minute(-60), "1m")).Pool("etl")
	series := Series{Points: []Point{{At: minute(-178), CU: 7000}, {At: minute(3), CU: 1000}}}
	if got, want := row(Measure(nil, pool, Split([]Series{series}), minutes(0, 5)).Used), "7 7 - 1 -"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadingsAreValidFromTheirSecond(t *testing.T) {
	m := Measure(nil, etl, Split([]Series{
		{Kind: Actual, Points: []Point{{At: noon - 10, CU: 16_000}, {At: noon + 75, CU: 32_000}}},
		{Kind: Actual, Queue: catalog.NameOf("a"), Points: []Point{{At: noon + 300, CU: 99_000}}},
	}), minutes(0, 10))
	want := Readings{
		{civil.Span{From: noon - 10, To: noon + 75}, 16_000},
		{civil.Span{From: noon + 75, To: noon + 255}, 32_000},
	}
	if diff := cmp.Diff(want, m.Readings) + cmp.Diff(want[1:], m.Readings.TakenIn(m.Span)); diff != "" {
		t.Error(diff)
	}
}

func TestValuesOutsideThePoolsLifeAreCounted(t *testing.T) {
	pool := catalog.NewHistory(holding(minute(2)+30, "5m")).Pool("etl")
	var imported Imported
	imported.Note(pool, Delivery{Block: Split([]Series{used("a", "1 1 1 1", file)})[0]})
	want := []OutsideLife{{Pool: pool.Name, Count: 2, First: minute(0), Last: minute(1)}}
	if diff := cmp.Diff(want, imported.OutsideLife); diff != "" {
		t.Error(diff)
	}
}
