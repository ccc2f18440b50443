package metrics_test

import (
	"strings"
	"testing"

	"github.com/prometheus/common/model"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
)

// April has 720 hours, so the subscription costs 16 x 72 / 720 = 1.60 an hour.
const smallCatalog = `
currency: USD
timezone: UTC
accounts: [{name: Data, budget: 900, scan_price: 2}]
pools:
  - name: etl
    account: data
    sizing: queues
    max_cu: 64
    hold: 24h
    idle: keep
    on_demand_price: 0.5
    subscription: {cu: 16, price: 72, until: 2026-12-31}
    queues: [{name: Loads, team: bi, min_cu: 16, max_cu: 32}]
`

// smallLedger is two and a half hours into April. The pool holds 32 CUs, which cost 1.60 + 16 x 0.5 = 9.60 an hour.
// Its queue uses half of them, a quarter is used outside any queue, and a quarter is idle.
// Team bi scanned 1 GiB in the first hour, and a job without a team 3.5 GiB in the running one.
func smallLedger(t *testing.T) *ledgertest.Fixture {
	t.Helper()
	f := ledgertest.New(t, testenv.SQLite, "2026-04-01T02:30:00Z")
	f.MustApply(smallCatalog, "2026-04-01T00:00:00Z")
	f.MustImport("2026-04-01T00:00:00Z,etl,,24,32", "2026-04-01T00:00:00Z,etl,LOADS,16,")
	testenv.Must(f.TryImport(`time,job_id,bytes,status,account,team
2026-04-01T00:10:00Z,j1,1073741824,succeeded,data,bi
2026-04-01T02:10:00Z,j2,3758096384,succeeded,data,`))
	return f
}

// scrapeAfterAPass does what the leader does in a pass, and then reads its series.
func scrapeAfterAPass(t *testing.T, f *ledgertest.Fixture) model.Vector {
	t.Helper()
	lease := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
	testenv.Must(control.TakeLease(t.Context(), f.Ledger, lease, leader))
	f.MustRate()
	testenv.Check(t, control.NotePass(t.Context(), f.Ledger))
	current := testenv.Must(status.NewMonitor(f.Ledger).StatusWithCosts(t.Context()))
	return scrape(t, pageOf(leader, current))
}

func TestThePoolsAndTheQueuesSeries(t *testing.T) {
	samples := scrapeAfterAPass(t, smallLedger(t))
	wantSeries(t, samples, "pool_",
		`pool_info{account="Data", pool="etl", sizing="queues"} 1`,
		`pool_actual_cu{pool="etl"} 32`, `pool_actual_assumed{pool="etl"} 0`, `pool_planned_cu{pool="etl"} 32`,
		`pool_subscribed_cu{pool="etl"} 16`, `pool_min_cu{pool="etl"} 16`, `pool_max_cu{pool="etl"} 64`,
		`pool_used_cu{pool="etl"} 24`, `pool_unbilled_cu{pool="etl"} 0`, `pool_unit_info{pool="etl", unit="CU"} 1`,
		`pool_split_cu{capacity="reserved", pool="etl", state="used"} 16`,
		`pool_split_cu{capacity="reserved", pool="etl", state="idle"} 0`,
		`pool_split_cu{capacity="elastic", pool="etl", state="used"} 8`,
		`pool_split_cu{capacity="elastic", pool="etl", state="idle"} 8`,
		// This is the first second of 2027.
		`pool_subscription_expiry_timestamp_seconds{pool="etl"} 1798761600`,
		`pool_month_missing_seconds{account="Data", pool="etl"} 0`,
		`pool_month_assumed_seconds{account="Data", pool="etl"} 0`,
		`pool_month_unbilled_cu_seconds{account="Data", pool="etl"} 0`,
	)
	wantSeries(t, samples, "queue_used", `queue_used_cu{pool="etl", queue="Loads"} 16`)
	wantSeries(t, samples, "queue_allocated", `queue_allocated_cu{pool="etl", queue="Loads"} 32`)
	wantSeries(t, samples, "queue_min", `queue_min_cu{pool="etl", queue="Loads"} 16`)
	wantSeries(t, samples, "queue_max", `queue_max_cu{pool="etl", queue="Loads"} 32`)
}

func TestWhatWasNotMeasuredIsAbsentAndCounted(t *testing.T) {
	f := ledgertest.New(t, testenv.SQLite, "2026-04-01T02:30:00Z")
	f.MustApply(smallCatalog, "2026-04-01T00:00:00Z")
	samples := scrapeAfterAPass(t, f)
	for _, absent := range []string{"pool_used", "pool_split", "pool_unbilled", "queue_used", "queue_actual"} {
		wantSeries(t, samples, absent)
	}
	wantSeries(t, samples, "pool_actual", `pool_actual_cu{pool="etl"} 32`, `pool_actual_assumed{pool="etl"} 1`)
	wantSeries(t, samples, "pool_month_missing", `pool_month_missing_seconds{account="Data", pool="etl"} 9000`)
	wantSeries(t, samples, "pool_month_assumed", `pool_month_assumed_seconds{account="Data", pool="etl"} 9000`)
}

func TestTheCostsOfTheMonth(t *testing.T) {
	samples := scrapeAfterAPass(t, smallLedger(t))
	wantSeries(t, samples, "month_cost",
		`month_cost{account="Data", currency="USD", kind="subscription", pool="etl"} 4`,
		`month_cost{account="Data", currency="USD", kind="on-demand", pool="etl"} 20`,
		`month_cost{account="Data", currency="USD", kind="scan"} 9`,
	)
	wantSeries(t, samples, "queue_month_cost",
		`queue_month_cost{account="Data", currency="USD", pool="etl", queue="Loads", team="bi"} 12`,
		`queue_month_cost{account="Data", currency="USD", pool="etl", queue="(idle)", team="(idle)"} 6`,
		`queue_month_cost{account="Data", currency="USD", pool="etl", queue="(unassigned)", team="(unassigned)"} 6`,
		`queue_month_cost{account="Data", currency="USD", queue="bi", team="bi"} 2`,
		`queue_month_cost{account="Data", currency="USD", queue="(unassigned)"} 7`,
	)
	// The forecast is 720 x 9.60, and the scans so far.
	wantSeries(t, samples, "account_forecast", `account_forecast_cost{account="Data", currency="USD"} 6921`)
	wantSeries(t, samples, "account_budget", `account_budget{account="Data", currency="USD"} 900`)
	wantSeries(t, samples, `account_date{account="Data"`, `account_date{account="Data", currency="USD"} 20260401`)
}

func TestTheRunningHourIsScaledUpForAPoolButNotForScans(t *testing.T) {
	samples := scrapeAfterAPass(t, smallLedger(t))
	wantSeries(t, samples, "hourly_cost",
		`hourly_cost{account="Data", currency="USD", kind="subscription", pool="etl"} 1.6`,
		`hourly_cost{account="Data", currency="USD", kind="on-demand", pool="etl"} 8`,
		`hourly_cost{account="Data", currency="USD", kind="scan"} 7`,
	)
	wantSeries(t, samples, "queue_hourly_cost",
		`queue_hourly_cost{account="Data", currency="USD", pool="etl", queue="Loads", team="bi"} 4.8`,
		`queue_hourly_cost{account="Data", currency="USD", pool="etl", queue="(idle)", team="(idle)"} 2.4`,
		`queue_hourly_cost{account="Data", currency="USD", pool="etl", queue="(unassigned)", team="(unassigned)"} 2.4`,
		`queue_hourly_cost{account="Data", currency="USD", queue="(unassigned)"} 7`,
	)
}

func TestAKindWithTwoPricesIsOneSeries(t *testing.T) {
	f := smallLedger(t)
	f.MustApply(strings.Replace(smallCatalog, "on_demand_price: 0.5", "on_demand_price: 1", 1), "2026-04-01T01:00:00Z")
	// 16 CUs for an hour at 0.5, and then for an hour and a half at 1.
	wantSeries(t, scrapeAfterAPass(t, f), `month_cost{account="Data", currency="USD", kind="on-demand"`,
		`month_cost{account="Data", currency="USD", kind="on-demand", pool="etl"} 32`)
}
