package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// history lists the actual start, actual end and status of the runs of 10 March.
func history(plan scheduler.Plan, now string, readings, samples values) string {
	day, blocks := span("00:00", "03-11 00:00"), meter.Split([]meter.Series{readings.series(meter.Actual, ""), samples.series(meter.Used, "")})
	var texts []string
	for _, run := range plan.History(meter.Measure(plan.Timeline, blocks, plan.HistoryContext(day, at(now))), day, at(now)) {
		texts = append(texts, fmt.Sprint(clock(run.ActualStart), " ", clock(run.ActualEnd), " ", run.Status))
	}
	return strings.Join(texts, "; ")
}

func TestActualStartAndEnd(t *testing.T) {
	const ok = " scale-in-succeeded"
	for _, c := range []struct {
		name, hold        string
		readings, samples values
		want              string
	}{
		{"nothing measured", "5m", nil, nil, "11:00 12:00" + ok},
		{"full beforehand", "5m", values{"10:58": 30, "11:01": 10, "11:58": 10}, nil, "11:00 12:00" + ok},
		{"the first full reading, even after a gap", "5m", values{"11:20:10": 30}, nil, "11:20:10 12:00" + ok},
		{"the readings stop while it fills", "5m", values{"11:00": 10, "11:07:30": 29}, nil, "11:12:30 12:00" + ok},
		{"a reading stands in the last second", "5m", values{"11:55": 29}, nil, "never never scale-out-timeout"},
		{"none stands in the last second", "5m", values{"11:54:59": 29}, nil, "11:59:59 12:00" + ok},
		{"full only at the plan end", "1h", values{"11:00": 10, "12:00": 30}, nil, "never never scale-out-timeout"},
		{"a reading releases it", "5m", values{"11:59": 30, "12:02:50": 10}, nil, "11:59 12:02:50" + ok},
		{"a high reading outweighs low use", "5m", values{"11:00": 30, "12:00:00": 11}, values{"12:02": 0}, "11:00 12:06" + ok},
		{"use falls to the subscription", "5m", nil, values{"12:00": 11, "12:03": 10}, "11:00 12:04" + ok},
		{"use goes missing", "5m", nil, values{"12:00": 11}, "11:00 12:05" + ok},
		{"an hour is in time", "1h", nil, values{"12:00": 11}, "11:00 13:00" + ok},
		{"more is a timeout", "1h", nil, values{"12:00": 11, "13:00": 0}, "11:00 13:01 scale-in-timeout"},
		{"a day at most", "24h", nil, values{"12:00": 11, "23:00": 11}, "11:00 03-11 12:00 scale-in-timeout"},
	} {
		same(t, c.name, history(planOf(t, "00:00", "hold: "+c.hold+", "+noon), "03-20 00:00", c.readings, c.samples), c.want)
	}
}

func TestWhatElseEndsAScaleIn(t *testing.T) {
	busy, held := values{"12:00": 25}, "hold: 3h, "
	same(t, "the next run", history(planOf(t, "00:00", held+group(once("s", "small", "11-12"), once("t", "big", "12:30-14:00"))),
		"23:00", values{"11:00": 30, "12:40": 50, "14:00": 10}, busy), "11:00 12:40 scale-in-succeeded; 12:40 14:00 scale-in-succeeded")
	same(t, "the end of the pool", history(planOf(t, "00:00", held+noon, "12:10:30", ""), "23:00", nil, busy), "11:00 12:10:30 scale-in-succeeded")
	grown := strings.Replace(held+noon, "cu: 10", "cu: 30", 1)
	same(t, "a reading under a larger subscription", history(planOf(t, "00:00", held+noon, "12:05", grown),
		"23:00", values{"11:00": 30, "12:20": 30}, busy), "11:00 12:20 scale-in-succeeded")
}

func TestStatusAsTimePasses(t *testing.T) {
	plan, readings := planOf(t, "00:00", noon), values{"11:00": 10, "11:03": 30, "11:59": 30, "12:02:50": 10}
	for now, want := range map[string]string{
		"10:29:59": "",
		"10:30":    "never never initializing",
		"11:00":    "never never scaling-out",
		"11:03":    "11:03 never scale-out-succeeded",
		"11:59:59": "11:03 never scale-out-succeeded",
		"12:00":    "11:03 never scaling-in",
		"12:02:50": "11:03 12:02:50 scale-in-succeeded",
	} {
		same(t, now, history(plan, now, readings, nil), want)
	}
	plan.Stops = []civil.Instant{at("11:01:10")}
	same(t, "stopped before it filled", history(plan, "23:00", readings, nil), "never never force-stopped")
}

func stateAt(plan scheduler.Plan, now string, series ...meter.Series) (*scheduler.State, []scheduler.UnbilledUse) {
	overview := scheduler.Overview{Now: at(now)}
	overview.Add(plan, meter.Measure(plan.Timeline, meter.Split(series), plan.StateContext(at(now), 0)), 0)
	return overview.Pools[0], overview.Unbilled
}

func TestScheduleStatusAndUnbilledUse(t *testing.T) {
	plan := planOf(t, "00:00", noon, "20:00", off, "21:00", noon)
	used := values{"10:58": 14, "11:59": 14, "12:10": 14}.series(meter.Used, "")
	for now, want := range map[string]string{
		"10:59:59": "pending [{p 4}]", "11:00": "in-effect [{p 0}]", "12:03": "in-effect [{p 0}]", "12:11": "pending [{p 4}]",
		"20:30": "disabled []", "03-11 00:00": "expired []",
	} {
		state, unbilled := stateAt(plan, now, used)
		same(t, now, fmt.Sprint(state.Schedules[0].Status, " ", unbilled), want)
	}
}

func TestStateAllocatesWhatThePoolHolds(t *testing.T) {
	plan := planOf(t, "00:00", sized("{name: a, max_cu: 56}, {name: b, max_cu: 56, priority: 9}"))
	state, _ := stateAt(plan, "09:01", values{"09:00": 32}.series(meter.Used, "a"), values{"09:00": 3}.series(meter.Used, "stray"),
		values{"09:00": 64}.series(meter.Actual, ""))
	same(t, "pool", fmt.Sprint(state.PlannedCU, state.Actual, state.Assumed, state.Used), "112 64 false 35")
	same(t, "queues", fmt.Sprint(state.Queues[0].Allocation.CU, state.Queues[1].Allocation.CU, state.Queues[2].Name, state.Queues[2].Allocation), "40 24 stray <nil>")
}

func TestSplitCUs(t *testing.T) {
	for _, c := range [][7]catalog.MilliCU{
		// actual, subscribed, used; then reserved in use and idle, elastic in use and idle
		{30, 10, 4, 4, 6, 0, 20}, {30, 10, 25, 10, 0, 15, 5}, {30, 10, 99, 10, 0, 20, 0}, {8, 10, 5, 5, 3, 0, 0},
	} {
		same(t, fmt.Sprint(c), scheduler.SplitCUs(c[0], c[1], c[2]), scheduler.Split{ReservedUsed: c[3], ReservedIdle: c[4], ElasticUsed: c[5], ElasticIdle: c[6]})
	}
}
