package promql_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// valuesOf returns a query's samples in 2026 as "10:00=20 10:01=21". The times are like "03-02T10:00", in UTC.
func valuesOf(t *testing.T, api v1.API, query, from, to string, step time.Duration) string {
	t.Helper()
	steps := v1.Range{
		Start: ledgertest.At("2026-" + from + ":00Z").Time(),
		End:   ledgertest.At("2026-" + to + ":00Z").Time(),
		Step:  step,
	}
	result, _, _, err := api.QueryRange(t.Context(), query, steps)
	testenv.Check(t, err)
	var values []string
	for _, series := range result.(model.Matrix) {
		for _, point := range series.Values {
			values = append(values, fmt.Sprintf("%s=%.9g", point.Timestamp.Time().UTC().Format("15:04"), point.Value))
		}
	}
	return strings.Join(values, " ")
}

func TestHistoryHasGapsAndCorrections(t *testing.T) {
	f := ledgerWithCosts(t)
	api := client(serve(t, f))
	const used = `poolmeter_queue_used_cu{queue="Loads"}`
	got := valuesOf(t, api, used, "03-02T10:00", "03-02T10:07", time.Minute)
	testenv.Equal(t, "a gap is absent", got, "10:00=20 10:01=20 10:04=8 10:05=8")

	f.MustImport("2026-03-02T10:00:00Z,etl,loads,21,")
	got = valuesOf(t, api, used, "03-02T10:00", "03-02T10:00", time.Minute)
	testenv.Equal(t, "a correction", got, "10:00=21")

	const elasticInUse = `poolmeter_pool_split_cu{capacity="elastic",state="used"}`
	got = valuesOf(t, api, elasticInUse, "03-02T10:01", "03-02T10:04", time.Minute)
	testenv.Equal(t, "elastic CUs in use", got, "10:01=5 10:04=0")
}

func TestAScheduleHasOneStatusAtATime(t *testing.T) {
	api := client(serve(t, ledgerWithCosts(t)))
	got := valuesOf(t, api, `poolmeter_run_status{status="scaling-out"}`, "03-02T10:58", "03-02T11:05", time.Minute)
	testenv.Equal(t, "scaling out", got, "11:00=1 11:01=1 11:02=1")
	got = valuesOf(t, api, `count(poolmeter_run_status)`, "03-03T10:00", "03-03T12:30", 30*time.Minute)
	testenv.Equal(t, "statuses", got, "10:00=1 10:30=1 11:00=1 11:30=1 12:00=1 12:30=1")
}

func TestPastCostsAreTheInvoicesApartFromItsRounding(t *testing.T) {
	f := ledgerWithCosts(t)
	api := client(serve(t, f))
	subtotal := f.Show("2026-03")[0].Subtotal
	endOfMarch := ledgertest.At("2026-03-31T18:30:00Z").Time()
	lastSecond := endOfMarch.Add(-time.Second)
	for query, at := range map[string]time.Time{
		"sum(poolmeter_month_cost)":                                 lastSecond,
		"sum(poolmeter_queue_month_cost)":                           lastSecond,
		"sum(sum_over_time(poolmeter_hourly_cost[31d:1h]))":         lastSecond,
		"sum(sum_over_time(poolmeter_queue_hourly_cost[31d])) / 60": lastSecond,
		// This is the manual's recipe.
		"sum(sum_over_time(poolmeter_hourly_cost[31d:1h] offset 1m))": endOfMarch,
	} {
		result, _, _, err := api.Query(t.Context(), fmt.Sprintf("abs(%s - %s) < 0.02", query, subtotal), at)
		testenv.Check(t, err)
		testenv.Equal(t, "series of "+query+" near the subtotal", len(result.(model.Vector)), 1)
	}
	got := valuesOf(t, api, `poolmeter_month_cost{kind="scan"}`, "03-31T18:29", "03-31T18:30", time.Minute)
	testenv.Equal(t, "the month starts again", got, "18:29=2")
}

func TestAnHourHasAllItsPartsWhenAPoolLeavesAnAccountAndReturns(t *testing.T) {
	// March has 744 hours, so the pool costs 48 an hour.
	const inAccount = `{currency: USD, timezone: UTC, accounts: [{name: one}, {name: two}], pools: [
  {name: etl, account: %s, sizing: plans, subscription: {cu: 48, price: 744}, on_demand_price: 1}]}`
	f := ledgertest.New(t, testenv.SQLite, "2026-03-02T00:00:00Z")
	f.MustApply(fmt.Sprintf(inAccount, "one"), "2026-03-01T00:00:00Z")
	f.MustApply(fmt.Sprintf(inAccount, "two"), "2026-03-01T10:10:00Z")
	f.MustApply(fmt.Sprintf(inAccount, "one"), "2026-03-01T10:30:00Z")
	api := client(serve(t, f))
	for query, want := range map[string]string{
		`poolmeter_hourly_cost{account="one"}`:       "09:00=48 10:00=32 11:00=48",
		`poolmeter_queue_hourly_cost{account="one"}`: "09:00=48 10:00=32 11:00=48",
		`poolmeter_hourly_cost{account="two"}`:       "10:00=16",
	} {
		testenv.Equal(t, query, valuesOf(t, api, query, "03-01T09:00", "03-01T11:00", time.Hour), want)
	}
}

func becomeLeader(t *testing.T, f *ledgertest.Fixture) {
	lease := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
	testenv.Must(control.TakeLease(t.Context(), f.Ledger, lease, daemonName))
}

func TestAScrapeRatesNothing(t *testing.T) {
	f := ledgerWithCosts(t)
	becomeLeader(t, f)
	testenv.Check(t, control.NotePass(t.Context(), f.Ledger))
	_, page := get(serve(t, f) + "/metrics")
	testenv.Equal(t, "it has the pool", strings.Contains(page, `pool="etl"`), true)
	testenv.Equal(t, "it has a cost that was never rated", strings.Contains(page, `kind="on-demand"`), false)
}

func TestAScrapeIsCleanAndAgreesWithTheQueryAPI(t *testing.T) {
	f := ledgerWithCosts(t)
	becomeLeader(t, f)
	f.MustRate()
	testenv.Check(t, control.NotePass(t.Context(), f.Ledger))
	address := serve(t, f)
	_, page := get(address + "/metrics")
	scraped := seriesOnPage(page)
	testenv.Equal(t, "series", seriesAt(t, client(address), f.Now().Time()), scraped)
	const runningHour = `poolmeter_hourly_cost{account="Analytics",currency="USD",kind="on-demand",pool="etl"} 8.000000`
	testenv.Equal(t, "it has the running hour's cost", slices.Contains(scraped, runningHour), true)

	check := exec.Command(testenv.Program(t, "promtool"), "check", "metrics")
	check.Stdin = strings.NewReader(page)
	complaints, err := check.CombinedOutput()
	if err != nil {
		t.Errorf("promtool: %v\n%s", err, complaints)
	}
}

func seriesOnPage(page string) []string {
	var lines []string
	for line := range strings.Lines(page) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(series, "poolmeter_") {
			lines = append(lines, fmt.Sprintf("%s %.6f", series, testenv.Must(strconv.ParseFloat(value, 64))))
		}
	}
	slices.Sort(lines)
	return lines
}

// seriesAt asks the query API for all series, and prints them as seriesOnPage does.
// It leaves out the counter, which has another start on the page.
func seriesAt(t *testing.T, api v1.API, at time.Time) []string {
	result, _, _, err := api.Query(t.Context(), `{__name__=~"poolmeter_.*", __name__!="poolmeter_cost_total"}`, at)
	testenv.Check(t, err)
	var lines []string
	for _, sample := range result.(model.Vector) {
		series := strings.ReplaceAll(sample.Metric.String(), ", ", ",")
		lines = append(lines, fmt.Sprintf("%s %.6f", series, sample.Value))
	}
	slices.Sort(lines)
	return lines
}
