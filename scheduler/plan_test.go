package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

func sized(queues string) string {
	return "sizing: queues, min_cu: 64, max_cu: 112, queues: [" + queues + "]"
}

func describe(r scheduler.Range) string {
	return strings.TrimSpace(fmt.Sprint(clock(r.From), " ", r.PlannedCU, " ", shares(r.Allocations)))
}

func TestPreview(t *testing.T) {
	const a, b, night = "{name: a, min_cu: 16, max_cu: 32}", "{name: b, min_cu: 16, max_cu: 56}", "{name: n, max_cu: 8, policies: [{period: 22-06, max_cu: 99}]}"
	for _, c := range []struct {
		name            string
		revisions, want []string
	}{
		{"DLI: 32 and 56 make 96", []string{"00:00", sized(a + "," + b)}, []string{"00:00 96 a=32 b=56"}},
		{"DLI: no queue leaves the minimum", []string{"00:00", sized("")}, []string{"00:00 64"}},
		{"the pool's maximum caps it", []string{"00:00", sized("{name: a, max_cu: 100}, {name: b, max_cu: 100}")}, []string{"00:00 112 a=56 b=56"}},
		{"a policy wraps midnight", []string{"00:00", sized(night)}, []string{"00:00 112 n=99", "06:00 64 n=8", "22:00 112 n=99"}},
		{"policies follow the pool's clock", []string{"00:00", "timezone: Asia/Kathmandu, " + sized(night)},
			[]string{"00:00 112 n=99", "00:15 64 n=8", "16:15 112 n=99"}},
		{"a new queue acts at once, an edit on the hour", []string{"08:00", sized(a), "09:20", sized("{name: a, max_cu: 48}," + b)},
			[]string{"08:00 64 a=32", "09:20 96 a=32 b=56", "10:00 112 a=48 b=56"}},
		{"a run, and a subscription that grows during it", []string{"00:00", group(once("s", "small", "11-12")),
			"11:30", strings.Replace(group(once("s", "small", "11-12")), "cu: 10", "cu: 15", 1)}, []string{"00:00 10", "11:00 30", "11:30 35", "12:00 15"}},
	} {
		var got []string
		for _, r := range planOf(t, c.revisions...).Preview(span("00:00", "03-11 00:00")) {
			got = append(got, describe(r))
		}
		same(t, c.name, got, c.want)
	}
}

func TestBoundaryInstants(t *testing.T) {
	plan := planOf(t, "03-01 00:00", group("{name: s, plan: small, from: 2026-03-01, period: 23-01, days: [mon, tue, wed, thu, fri]}"))
	for when, want := range map[string]int{
		"22:59:59": 10, "23:00": 30, "03-11 00:59:59": 30, "03-11 01:00": 10,
		"03-14 00:30": 30, // Friday's run, on Saturday
		"03-14 23:00": 10, "03-15 23:00": 10, "03-16 00:30": 10, "03-16 23:00": 30,
	} {
		same(t, "planned CUs at "+when, int(plan.StepAt(at(when)).PlannedCU), want)
		same(t, "a run at "+when, plan.RunAt(at(when)) != nil, want == 30)
	}
	same(t, "no step before the pool", plan.StepAt(at("03-01 00:00")-1) == nil, true)
}

func TestNextChange(t *testing.T) {
	plan := planOf(t, "03-01 00:00", group(once("s", "small", "11-12")), "06-01 00:00", "")
	for when, want := range map[string]string{"03-01 00:00": "11:00 30", "10:59:59": "11:00 30", "11:00": "12:00 10", "12:00": "06-01 00:00 0"} {
		same(t, when, describe(*plan.NextChange(at(when))), want)
	}
	same(t, "a steady pool has none", planOf(t, "00:00", sized("")).NextChange(at("00:00")+civil.Hour) == nil, true)
}
