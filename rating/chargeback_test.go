package rating_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/meter"
)

func TestChargeback(t *testing.T) {
	type use struct {
		queue   string
		minutes int64
		cu      catalog.CU
	}
	// The pool lives for one hour, in which its 16 CUs cost 100.00.
	const queues = "queues: [{name: a, team: x, max_cu: 2}, {name: B, team: y, max_cu: 6}, {name: c, team: z, max_cu: 8}]"
	for _, c := range []struct {
		name, idle    string
		uses          []use
		queues, teams string
	}{
		{"100.00 over three teams, the odd cent by name", "keep", []use{{"c", 60, 9}, {"b", 60, 9}, {"a", 60, 9}},
			"a 33.34, B 33.33, c 33.33", "x 33.34, y 33.33, z 33.33"},
		{"the odd cent goes to the largest remainder", "keep", []use{{"a", 60, 10}, {"c", 60, 20}}, "a 33.33, c 66.67", "x 33.33, z 66.67"},
		{"idle is kept", "keep", []use{{"a", 60, 4}}, "a 25.00, (idle) 75.00", "x 25.00, (idle) 75.00"},
		{"zero is idle, and missing is unmetered", "keep", []use{{"a", 15, 0}}, "(idle) 25.00, (unmetered) 75.00", "(idle) 25.00, (unmetered) 75.00"},
		{"use takes from unmetered when nothing is idle", "keep", []use{{"a", 30, 24}}, "a 75.00, (unmetered) 25.00", "x 75.00, (unmetered) 25.00"},
		{"use beyond the queues", "keep", []use{{"", 60, 16}, {"a", 30, 8}}, "a 25.00, (unassigned) 75.00", "x 25.00, (unassigned) 75.00"},
		{"a queue outside the catalog has no team", "keep", []use{{"a", 60, 8}, {"new", 60, 8}}, "a 50.00, new 50.00", "x 50.00,  50.00"},
		{"idle by usage", "by-usage", []use{{"a", 60, 1}, {"b", 60, 3}}, "a 25.00, B 75.00", "x 25.00, y 75.00"},
		{"idle by usage, with no queue in use", "by-usage", []use{{"", 60, 4}}, "(idle) 75.00, (unassigned) 25.00", "(idle) 75.00, (unassigned) 25.00"},
		{"idle by maximums", "by-max", []use{{"a", 60, 8}}, "a 56.25, B 18.75, c 25.00", "x 56.25, y 18.75, z 25.00"},
	} {
		b := open(t, "03-31 23:00", steady("6.25", "hold: 1m, idle: "+c.idle+", "+queues))
		for _, u := range c.uses {
			b.record(meter.Used, u.queue, "03-31 23:00", u.minutes, u.cu)
		}
		inv := b.draft("default", "2026-03")
		same(t, c.name, []string{byQueue(inv), byTeam(inv)}, []string{c.queues, c.teams})
	}
}

func TestQueueThatChangesTeams(t *testing.T) {
	inTeam := func(team string) string { return steady("1", "queues: [{name: a, max_cu: 16, team: "+team+"}]") }
	b := open(t, "03-31 20:00", inTeam("old"), "03-31 20:30", inTeam("new"))
	inv := b.record(meter.Used, "a", "03-31 20:00", 240, 16).draft("default", "2026-03")
	same(t, "by queue", byQueue(inv), "a 64.00")
	same(t, "by team", byTeam(inv), "new 48.00, old 16.00")
	same(t, "its teams", inv.Chargeback[0].TeamNames(), "new, old")
}
