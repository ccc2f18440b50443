package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

func runs(plan scheduler.Plan) string {
	var texts []string
	for _, run := range plan.Runs(span("03-01 00:00", "12-01 00:00")) {
		text := fmt.Sprintln(run.Schedule, clock(run.PlanStart), clock(run.PlanEnd), run.ElasticCU, run.Dropped)
		texts = append(texts, strings.TrimSpace(text))
	}
	return strings.Join(texts, "; ")
}

var (
	noon       = group(once("s", "small", "11-12"))
	later      = group(once("s", "big", "14-15"))
	off        = group(once("s", "small", "11-12", "disabled: true"))
	excepted   = group(once("s", "small", "11-12", "except: [2026-03-10]"))
	backToBack = group(once("s", "small", "11-12"), once("t", "big", "12-13"))
	// handedOver moves s, and gives its former time to another schedule.
	handedOver = group(once("s", "small", "14-15"), once("t", "big", "11-13"))
)

func TestRunsUnderEdits(t *testing.T) {
	const asPlanned, early = "s 11:00 12:00 20", "03-01 00:00"
	for _, c := range []struct {
		name, want string
		revisions  []string
	}{
		{"5 minutes' notice is enough", asPlanned, []string{"10:55", noon}},
		{"a second less is not", asPlanned + " skipped", []string{"10:55:01", noon}},
		{"submitted after its start", asPlanned + " skipped", []string{"11:30", noon}},
		{"a skipped run is moved later", "s 14:00 15:00 40", []string{"10:58", noon, "11:30", later}},
		{"moved into the past", asPlanned + " skipped", []string{early, later, "12:30", noon}},
		{"edited just before it initializes", "s 14:00 15:00 40", []string{early, noon, "10:29:59", later}},
		{"edited as it initializes", asPlanned, []string{early, noon, "10:30", later}},
		{"no second run that date", asPlanned, []string{early, noon, "12:30", later}},
		{"an unrelated edit does not submit it again", asPlanned, []string{early, noon, "10:58", "hold: 1m, " + noon}},
		{"its date is excepted in time", "", []string{early, noon, "10:00", excepted}},
		{"its date is excepted too late", asPlanned, []string{early, noon, "10:40", excepted}},
		{"disabled before its start", asPlanned + " cancelled", []string{early, noon, "10:59:59", off}},
		{"disabled at its start", asPlanned, []string{early, noon, "11:00", off}},
		{"disabled days ahead", "", []string{early, noon, "03-05 00:00", off}},
		{"enabled again, with edits", "s 14:00 15:00 40", []string{early, noon, "10:40", off, "10:45", later}},
		{"enabled again too late", asPlanned + " skipped", []string{early, noon, "10:40", off, "10:57", noon}},
		{"enabled again after its start", asPlanned + " cancelled", []string{early, noon, "10:40", off, "11:30", noon}},
		{"enabled again after its end", asPlanned + " cancelled", []string{early, noon, "10:40", off, "13:00", noon}},
		{"the pool ends first", asPlanned + " cancelled", []string{early, noon, "11:00", ""}},
		{"it starts within another", asPlanned + "; t 11:00 13:00 40 skipped", []string{early, noon, "10:40", handedOver}},
		{"back to back", asPlanned + "; t 12:00 13:00 40", []string{early, backToBack}},
	} {
		same(t, c.name, runs(planOf(t, c.revisions...)), c.want)
	}
}

func TestStop(t *testing.T) {
	for stop, end := range map[string]string{
		"10:59:59": "12:00",
		"11:00":    "11:00",
		"11:29:01": "11:30",
		"11:30":    "11:30",
		"12:00":    "12:00",
	} {
		plan := planOf(t, "00:00", noon)
		plan.Stops = []civil.Instant{at(stop)}
		same(t, stop, runs(plan), "s 11:00 "+end+" 20")
	}
}

func TestOneStopEndsOneRun(t *testing.T) {
	plan := planOf(t, "00:00", noon, "10:40", handedOver)
	plan.Stops = []civil.Instant{at("11:00")}
	same(t, "runs", runs(plan), "s 11:00 11:00 20; t 11:00 13:00 40")
	same(t, "history", history(plan, "23:00", nil, nil), "11:00 11:00 force-stopped; 11:00 13:00 scale-in-succeeded")
}

func TestClockChanges(t *testing.T) {
	check := func(zone, date, period, want string) {
		t.Helper()
		schedule := fmt.Sprintf("{name: s, plan: small, from: 2026-%s, until: 2026-%[1]s, period: '%s'}", date, period)
		plan := planOf(t, "03-01 00:00", "timezone: "+zone+", "+group(schedule))
		same(t, zone+" "+date+" "+period, runs(plan), want)
	}
	check("America/New_York", "03-08", "02:30-04:00", "s 03-08 07:00 03-08 08:00 20")
	check("America/New_York", "03-08", "02:00-03:00", "s 03-08 07:00 03-08 07:00 20 skipped")
	check("America/New_York", "11-01", "01:30-03:00", "s 11-01 05:30 11-01 08:00 20")
	check("America/New_York", "11-01", "00:00-24:00", "s 11-01 04:00 11-02 05:00 20")
	check("Australia/Lord_Howe", "10-04", "02:00-03:00", "s 10-03 15:30 10-03 16:00 20")
	check("America/Santiago", "09-06", "00:00-02:00", "s 09-06 04:00 09-06 05:00 20")
}

func TestWarnings(t *testing.T) {
	// An empty want means no warning, and any other is a part of the only one.
	check := func(before, when, after, want string) {
		t.Helper()
		planBefore := planOf(t, "03-01 00:00", before)
		planAfter := planOf(t, "03-01 00:00", before, when, after)
		got := scheduler.Warnings(planBefore, planAfter, at(when))
		if len(got) != min(1, len(want)) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("at %s: got %q, want %q", when, got, want)
		}
	}
	followedAt := func(period string) string { return group(once("s", "small", "11-12"), once("t", "big", period)) }
	check(group(), "08:00", noon, "")
	check(group(), "08:00:01", noon, `schedule "s": the run of 2026-03-10 11:00 starts in less than 3 hours`)
	check(group(), "10:58", noon, "is skipped: it was submitted less than 5 minutes before its start")
	check(group(), "11:10", noon, "is skipped: it was submitted after its start")
	check(noon, "10:00", "hold: 1m, "+noon, "")
	check(noon, "10:45", later, "keeps its times and its 20 elastic CUs")
	check(noon, "10:45", off, "is cancelled: the schedule was disabled")
	check(noon, "01:00", followedAt("12-13"), `follows the run of "s" by less than 10 minutes`)
	check(noon, "01:00", followedAt("12:10-14:00"), "")
	check(noon, "10:45", excepted, "to cancel it, disable the schedule")
	check(noon, "11:15", later, "only a forced stop ends a run early")
	check(noon, "12:30", later, "a schedule runs only once a date")
	check(noon, "15:30", later, "")

	onMondays := group(once("s", "small", "11-12", "days: [mon]"))
	check(group(), "01:00", onMondays, "it will never run, since each date")
	check(noon, "01:00", excepted, "it will never run, since each date")
	check(group(), "03-20 00:00", noon, "it will never run, since its last date has passed")
	check(onMondays, "01:00", "hold: 1m, "+onMondays, "")
	endsFirst := strings.Replace(noon, "price: 1}", "price: 1, until: 2026-03-08}", 1)
	check(noon, "03-05 00:00", endsFirst, "the pool ends with its subscription on 2026-03-08")
	daily := strings.Replace(noon, "from: 2026-03-10, until: 2026-03-10", "from: 2026-03-02", 1)
	check(daily, "03-20 00:00", noon, "")
	check(daily, "03-05 13:00", excepted, "it will never run")
}

func TestWarningsOfASecondEdit(t *testing.T) {
	check := func(first, when, second, want string) {
		t.Helper()
		before := planOf(t, "03-01 00:00", noon, "10:40", first)
		after := planOf(t, "03-01 00:00", noon, "10:40", first, when, second)
		got := scheduler.Warnings(before, after, at(when))
		if len(got) != min(1, len(want)) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("at %s: got %q, want %q", when, got, want)
		}
	}
	check(later, "10:45", excepted, "so it goes ahead")
	check(excepted, "10:45", later, "so it goes ahead")
	check(later, "10:45", noon, "")
	check(later, "10:45", "hold: 1m, "+later, "")
	check(later, "11:10", excepted, "is already under way")
	check(off, "11:10", noon, "stays cancelled")
	check(off, "12:10", noon, "")
}
