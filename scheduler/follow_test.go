package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// history lists the actual start, actual end and status of the runs of 10 March.
func history(plan scheduler.Plan, now string, readings, samples values) string {
	day := span("00:00", "03-11 00:00")
	blocks := meter.Split([]meter.Series{readings.series(meter.Actual, ""), samples.series(meter.Used, "")})
	measured := meter.Measure(nil, plan.Timeline, blocks, plan.HistoryContext(day, at(now)))
	var texts []string
	for _, run := range plan.History(measured, day, at(now)) {
		texts = append(texts, fmt.Sprint(clock(run.ActualStart), " ", clock(run.ActualEnd), " ", run.Status))
	}
	return strings.Join(texts, "; ")
}

func TestActualStartAndEnd(t *testing.T) {
	const ok, slow, never = " scale-in-succeeded", " scale-in-timeout", "never never scale-out-timeout"
	hold := "5m"
	check := func(name string, readings, samples values, want string) {
		t.Helper()
		plan := planOf(t, "00:00", "hold: "+hold+", "+noon)
		same(t, name, history(plan, "03-20 00:00", readings, samples), want)
	}
	check("nothing measured", nil, nil, "11:00 12:00"+ok)
	check("full beforehand", values{"10:58": 30, "11:01": 10, "11:58": 10}, nil, "11:00 12:00"+ok)
	check("the first full reading, even after a gap", values{"11:20:10": 30}, nil, "11:20:10 12:00"+ok)
	check("the readings stop while it fills", values{"11:00": 10, "11:07:30": 29}, nil, "11:12:30 12:00"+ok)
	check("a reading is valid in the last second", values{"11:55": 29}, nil, never)
	check("none is valid in the last second", values{"11:54:59": 29}, nil, "11:59:59 12:00"+ok)
	check("a reading releases it", values{"11:59": 30, "12:02:50": 10}, nil, "11:59 12:02:50"+ok)
	check("a high reading outweighs low use", values{"11:00": 30, "12:00": 11}, values{"12:02": 0}, "11:00 12:06"+ok)
	check("use falls to the subscription", nil, values{"12:00": 11, "12:03": 10}, "11:00 12:04"+ok)
	check("use goes missing", nil, values{"12:00": 11}, "11:00 12:05"+ok)

	hold = "1h"
	check("full only at the plan end", values{"11:00": 10, "12:00": 30}, nil, never)
	check("an hour is in time", nil, values{"12:00": 11}, "11:00 13:00"+ok)
	check("more is a timeout", nil, values{"12:00": 11, "13:00": 0}, "11:00 13:01"+slow)

	hold = "24h"
	check("a day at most", nil, values{"12:00": 11, "23:00": 11}, "11:00 03-11 12:00"+slow)
}

func TestWhatElseEndsAScaleIn(t *testing.T) {
	const longHold = "hold: 3h, "
	busy := values{"12:00": 25}

	plan := planOf(t, "00:00", longHold+group(once("s", "small", "11-12"), once("t", "big", "12:30-14:00")))
	got := history(plan, "23:00", values{"11:00": 30, "12:40": 50, "14:00": 10}, busy)
	same(t, "the next run", got, "11:00 12:40 scale-in-succeeded; 12:40 14:00 scale-in-succeeded")

	plan = planOf(t, "00:00", longHold+noon, "12:10:30", "")
	same(t, "the end of the pool", history(plan, "23:00", nil, busy), "11:00 12:10:30 scale-in-succeeded")

	grown := strings.Replace(longHold+noon, "cu: 10", "cu: 30", 1)
	plan = planOf(t, "00:00", longHold+noon, "12:05", grown)
	got = history(plan, "23:00", values{"11:00": 30, "12:20": 30}, busy)
	same(t, "a reading under a larger subscription", got, "11:00 12:20 scale-in-succeeded")
}

func TestStatusAsTimePasses(t *testing.T) {
	plan := planOf(t, "00:00", noon)
	readings := values{"11:00": 10, "11:03": 30, "11:59": 30, "12:02:50": 10}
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

func stateAt(plan scheduler.Plan, now string, series ...meter.Series) (*scheduler.State, []fleet.UnbilledUse) {
	overview := fleet.Status{Now: at(now)}
	overview.AddPool(plan, meter.Measure(nil, plan.Timeline, meter.Split(series), plan.StateContext(at(now), 0)), 0)
	return overview.Pools[0], overview.Unbilled
}

func TestScheduleStatusAndUnbilledUse(t *testing.T) {
	plan := planOf(t, "00:00", noon, "20:00", off, "21:00", noon)
	used := values{"10:58": 14, "11:59": 14, "12:10": 14}.series(meter.Used, "")
	for now, want := range map[string]string{
		"10:59:59":    "pending [{p CU 4}]",
		"11:00":       "in-effect [{p CU 0}]",
		"12:03":       "in-effect [{p CU 0}]",
		"12:11":       "pending [{p CU 4}]",
		"20:30":       "disabled []",
		"03-11 00:00": "expired []",
	} {
		state, unbilled := stateAt(plan, now, used)
		same(t, now, fmt.Sprint(state.Schedules[0].Status, " ", unbilled), want)
	}
}

func TestStateAllocatesWhatThePoolHolds(t *testing.T) {
	plan := planOf(t, "00:00", sized("{name: a, max_cu: 56}, {name: b, max_cu: 56, priority: 9}"))
	state, _ := stateAt(plan, "09:01",
		values{"09:00": 32}.series(meter.Used, "a"),
		values{"09:00": 3}.series(meter.Used, "stray"),
		values{"09:00": 64}.series(meter.Actual, ""))
	same(t, "pool", fmt.Sprint(state.PlannedCU, state.Actual, state.Assumed, state.Used), "112 64 false 35")
	a, b, stray := state.Queues[0], state.Queues[1], state.Queues[2]
	same(t, "queues", fmt.Sprint(a.Allocation.CU, b.Allocation.CU, stray.Name, stray.Allocation), "40 24 stray <nil>")
}

func TestSplitCUs(t *testing.T) {
	type split = scheduler.Split
	same(t, "light use", scheduler.SplitCUs(30, 10, 4), split{ReservedUsed: 4, ReservedIdle: 6, ElasticIdle: 20})
	same(t, "heavy use", scheduler.SplitCUs(30, 10, 25), split{ReservedUsed: 10, ElasticUsed: 15, ElasticIdle: 5})
	same(t, "use beyond the pool", scheduler.SplitCUs(30, 10, 99), split{ReservedUsed: 10, ElasticUsed: 20})
	same(t, "a pool below its subscription", scheduler.SplitCUs(8, 10, 5), split{ReservedUsed: 5, ReservedIdle: 3})
}
