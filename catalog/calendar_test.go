package catalog_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/testenv"
)

// withCalendars returns a pool of 16 to 64 CUs. Each queue has a line of its own, from line 6 on.
func withCalendars(holidays string, queues ...string) string {
	pool := queuesPool("min_cu: 16, max_cu: 64, queues: [", joinLines(queues)+"]")
	return pool + "calendars: [{name: Holidays, dates: [" + holidays + "]}]\n"
}

func TestRulesOnPoliciesHoldForEachDate(t *testing.T) {
	const monday = "2026-03-09"
	withPolicies := func(policies string) string {
		return withCalendars(monday, "{name: a, max_cu: 16, policies: ["+policies+"]}")
	}
	runRules(t,
		rule("one period on different days", withPolicies("{period: 08-18, days: [mon]}, {period: 08-18, days: [tue]}")),
		rule("a wrap into the next day", withPolicies("{period: 22-06, days: [sun]}, {period: 05-08, days: [mon]}"),
			`6: pool "etl", queue "a", policy 05:00-08:00 on mon: it overlaps policy 22:00-06:00 on sun in 05:00-06:00 on Mon`),
		rule("no wrap into its own day", withPolicies("{period: 22-06, days: [mon]}, {period: 05-08, days: [mon]}")),
		rule("a misspelt calendar", withPolicies("{period: 08-18, except: [holiday]}"),
			`6: pool "etl", queue "a", policy 1: except: "holiday" is not a date such as 2026-03-01, and is not listed`),
		rule("minimums that take turns", withCalendars(monday,
			"{name: a, max_cu: 16, policies: [{period: 08-18, days: [mon], min_cu: 16}]},",
			"{name: b, max_cu: 16, policies: [{period: 08-18, days: [tue], min_cu: 16}]}")),
		rule("minimums that meet after a holiday", withCalendars(monday,
			"{name: a, min_cu: 16, max_cu: 16, policies: [{period: 22-06, min_cu: 0, except: [holidays]}]},",
			"{name: b, max_cu: 16, policies: [{period: 01-02, min_cu: 16}]}"),
			`5: pool "etl": in 01:00-02:00 on 2026-03-10 the queues' minimums add up to 32`),
		rule("a calendar named like a date", noPools+"calendars: [{name: 2026-01-01}]",
			`3: calendar "2026-01-01": name "2026-01-01" is a date`),
	)
}

func TestDaysAndExceptionsSpeakOfThePeriodsStart(t *testing.T) {
	text := withCalendars("2026-03-09",
		"{name: a, max_cu: 16, policies: [{period: 22-06, max_cu: 64, days: [mon], except: [HOLIDAYS, 2026-03-23]}]}")
	queue := testenv.Must(check(text)).Pools[0].Queues[0]
	for when, want := range map[string]catalog.CU{
		"03-02 05:00": 16, "03-02 22:00": 64, "03-03 05:00": 64, "03-03 22:00": 16,
		"03-09 22:00": 16, "03-10 05:00": 16, "03-17 05:00": 64, "03-24 05:00": 16,
	} {
		hour := testenv.Must(check(noPools)).Zone.WallHour(at(when))
		testenv.Equal(t, when, queue.PolicyAt(hour).MaxCU, want)
	}
}

func TestAnEditOfACalendarActsAtTheFullHour(t *testing.T) {
	const queue = "{name: a, max_cu: 16, policies: [{period: 00-24, max_cu: 64, except: [holidays]}]}"
	before := catalog.NewHistory(revision("03-01 00:00", withCalendars("2026-03-20", queue)))
	edit := revision("03-09 10:20", withCalendars("2026-03-09", queue))
	after := before.With(edit)
	for when, want := range map[string]catalog.CU{"03-09 10:59": 64, "03-09 11:00": 16} {
		pool := after.Pool("etl").Near(at(when))
		testenv.Equal(t, when, pool.Queues[0].PolicyAt(pool.Zone.WallHour(at(when))).MaxCU, want)
	}
	var changes []string
	for _, change := range catalog.Changes(before, after, edit) {
		changes = append(changes, change.Subject+" "+change.What)
	}
	testenv.Equal(t, "the changes", changes,
		[]string{`calendar "Holidays" gains 2026-03-09`, `calendar "Holidays" loses 2026-03-20`})
	testenv.Equal(t, "equal", edit.Catalog.Equal(before.At(edit.At).Catalog), false)
}
