package dashboards_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// zonedAccounts has an account's zone by its currency. Each account has one pool, which costs 8 an hour.
var zonedAccounts = map[string]string{
	"USD": "UTC", "AUD": "Pacific/Kiritimati", "CAD": "America/St_Johns", "EUR": "Etc/GMT+12",
}

const costPerHour = 8

var browserZones = []string{"America/New_York", "Asia/Shanghai", "Etc/GMT+12", "Pacific/Kiritimati", "Asia/Kathmandu"}

// browsersFor returns those that are hardest for an account: on both sides of UTC, 26 hours ahead or behind, and off
// the full hour. ALL_ZONES=1 tries every browser on every account.
func browsersFor(currency string) []string {
	if os.Getenv("ALL_ZONES") != "" {
		return browserZones
	}
	return map[string][]string{
		"USD": {"America/New_York", "Asia/Shanghai"},
		"AUD": {"Etc/GMT+12"},
		"EUR": {"Pacific/Kiritimati"},
		"CAD": {"Asia/Kathmandu"},
	}[currency]
}

func zonedLedger(t *testing.T, now string) *Fixture {
	accounts := "currency: EUR\ntimezone: UTC\naccounts:\n" // The default account has no costs, and must not count.
	pools := "pools:\n"
	for currency, zone := range zonedAccounts {
		accounts += fmt.Sprintf("  - {name: %s, currency: %[1]s, timezone: %q}\n", currency, zone)
		pools += fmt.Sprintf("  - {name: %s, account: %[1]s, sizing: queues, min_cu: 16, max_cu: 16, "+
			"on_demand_price: 0.5}\n", currency)
	}
	f := New(t, testenv.Timescale, now)
	f.MustApply(accounts+pools, "2026-10-28T00:00:00Z")
	lease := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
	testenv.Must(control.TakeLease(t.Context(), f.Ledger, lease, "leader"))
	return f
}

func monthStart(month time.Month, zone string) time.Time {
	return time.Date(2026, month, 1, 0, 0, 0, 0, testenv.Must(time.LoadLocation(zone)))
}

// costOfMonth is what an account's month has cost at a time.
func costOfMonth(month time.Month, currency string, now time.Time) float64 {
	start := monthStart(month, zonedAccounts[currency])
	end := slices.MinFunc([]time.Time{start.AddDate(0, 1, 0), now.Truncate(time.Minute)}, time.Time.Compare)
	return costPerHour * max(0, end.Sub(start).Hours())
}

// quickRange is one of Grafana's, with the month that it stands for.
type quickRange struct {
	name     string
	from, to time.Time
	month    time.Month
}

// quickRanges returns them for a browser whose clock shows now.
func quickRanges(now time.Time, accountZone string) []quickRange {
	start := monthStart(now.Month(), now.Location().String())
	accountsMonth := now.In(testenv.Must(time.LoadLocation(accountZone))).Month()
	return []quickRange{
		{name: "Previous month", from: start.AddDate(0, -1, 0), to: start.Add(-time.Millisecond), month: now.Month() - 1},
		{name: "This month", from: start, to: start.AddDate(0, 1, 0).Add(-time.Millisecond), month: now.Month()},
		{name: "This month so far", from: start, to: now, month: now.Month()},
		{name: "Last 7 days", from: now.AddDate(0, 0, -7), to: now, month: accountsMonth},
	}
}

func TestTheMonthIsRightInAnyBrowser(t *testing.T) {
	f := zonedLedger(t, "2026-12-01T03:00:20Z")
	sources := []source{directSource(t, f), {name: "SQL", folder: sqlFolder, db: f.Reader(testenv.Timescale)}}
	// At the first time, it is December on some of the clocks.
	for _, now := range []string{"2026-12-01T03:00:20Z", "2026-12-03T15:00:20Z"} {
		f.Clock.Set(At(now))
		f.MustRate()
		for _, src := range sources {
			for currency := range zonedAccounts {
				v := view{source: src, board: loadBoards(t, src.folder)["cost"]}
				v.chosen = map[string][]string{"currency": {currency}}
				t.Run(now+"/"+src.name+"/"+currency, func(t *testing.T) { checkInEveryBrowser(t, v, currency, f.Now()) })
			}
		}
	}
}

func checkInEveryBrowser(t *testing.T, v view, currency string, at civil.Instant) {
	for _, browser := range browsersFor(currency) {
		now := at.Time().In(testenv.Must(time.LoadLocation(browser)))
		for _, quick := range quickRanges(now, zonedAccounts[currency]) {
			if quick.month < time.November {
				continue // The ledger has only the end of October.
			}
			shown := v.between(quick.from, quick.to).withHiddenVariables(t)
			what := quick.name + " in " + browser
			want := costOfMonth(quick.month, currency, now)
			testenv.Equal(t, what, shown.month(t), fmt.Sprintf("2026-%02d", quick.month))
			checkNear(t, what, shown.showTitled(t, "Month to date").total(), want, floatTolerance)
			// A graph is the dearest query, so only one range that has ended and one that is running draw it.
			if want > 0 && (quick.name == "Previous month" || quick.name == "This month so far") {
				checkLastPoint(t, what, shown, currency, want)
			}
			if quick.name == "Previous month" && want == costOfMonth(quick.month, currency, now.AddDate(1, 0, 0)) {
				checkDaysOfNovember(t, what, shown, currency)
			}
		}
	}
}

func checkLastPoint(t *testing.T, what string, v view, currency string, want float64) {
	for _, v.leastStep = range []time.Duration{time.Hour, 12 * time.Hour} {
		points := v.showTitled(t, "Month so far, and budget")[currency]
		if len(points) == 0 {
			t.Fatalf("%s has no points", what)
		}
		checkNear(t, what+": the last point", points[len(points)-1], want, floatTolerance)
	}
}

func checkDaysOfNovember(t *testing.T, what string, v view, currency string) {
	v.leastStep = 7 * 24 * time.Hour
	days := v.showTitled(t, "Days by pool")[currency]
	testenv.Equal(t, what+": days", len(days), 30)
	first := monthStart(time.November, zonedAccounts[currency])
	for i, cost := range days {
		hours := first.AddDate(0, 0, i+1).Sub(first.AddDate(0, 0, i)).Hours() // St John's has a day of 25.
		checkNear(t, fmt.Sprintf("%s: day %d", what, i+1), cost, costPerHour*hours, floatTolerance)
	}
}

func TestAPrometheusHasTheMonthUpToItsLastScrape(t *testing.T) {
	f := zonedLedger(t, "2026-11-30T15:59:30Z")
	var samples []string
	for _, now := range []string{"2026-11-30T15:59:30Z", "2026-11-30T23:59:30Z", "2026-12-01T04:59:30Z"} {
		f.Clock.Set(At(now))
		f.MustRate()
		review(t, f)
		for line := range strings.Lines(metricsPage(f, "leader")) {
			if strings.HasPrefix(line, "poolmeter_") {
				samples = append(samples, asScraped(line, "leader", f.Now()))
			}
		}
	}
	v := view{source: prometheusWith(t, samples), board: loadBoards(t, promQLFolder)["cost"]}
	v.chosen = map[string][]string{"currency": {"USD"}}
	want := costOfMonth(time.November, "USD", At("2026-11-30T23:59:30Z").Time())
	for _, browser := range browserZones {
		start := monthStart(time.November, browser)
		shown := v.between(start, start.AddDate(0, 1, 0).Add(-time.Millisecond))
		testenv.Equal(t, browser, shown.month(t), "2026-11")
		checkNear(t, browser, shown.showTitled(t, "Month to date").total(), want, floatTolerance)
	}
}
