package ledger_test

import (
	"database/sql"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"poolmeter/exporter/report"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/testenv"
)

func eachServer(t *testing.T, test func(t *testing.T, flavor testenv.Flavor)) {
	for _, flavor := range []testenv.Flavor{testenv.PostgreSQL, testenv.Timescale} {
		t.Run(string(flavor), func(t *testing.T) { test(t, flavor) })
	}
}

func TestTheReportSchemaShowsMinutesAndRunsToAReaderAndNoTokens(t *testing.T) {
	const withOneRun = `
currency: USD
timezone: Asia/Kolkata
pools:
  - name: Nightly
    sizing: plans
    on_demand_price: 0.1
    subscription: {cu: 10, price: 31}
    hold: 2m
    queues: [{name: a, team: bi}]
    plans: [{name: peak, elastic_cu: 20}]
    schedules: [{name: noon, plan: peak, from: 2026-03-02, until: 2026-03-02, period: "16:30-17:30"}]
`
	queries := []struct {
		query string
		want  []string
	}{
		{
			query: `SELECT to_char(minute AT TIME ZONE 'UTC', 'HH24:MI'), pool, planned_cu, actual_cu, actual_assumed, used_cu
				FROM report.pool_by_minute('2026-03-02 10:59Z', '2026-03-02 11:03Z') ORDER BY 1`,
			want: []string{
				"10:59|Nightly|10.000|10.000|true|1.500",
				"11:00|Nightly|30.000|10.000|false|3.500",
				"11:01|Nightly|30.000|10.000|false|2.000",
				"11:02|Nightly|30.000|30.000|false|",
			},
		},
		{
			query: `SELECT to_char(minute AT TIME ZONE 'UTC', 'HH24:MI'), queue, used_cu
				FROM report.queue_by_minute('2026-03-02 10:59Z', '2026-03-02 11:03Z') ORDER BY 1, 2`,
			want: []string{"10:59|a|1.500", "11:00|a|1.500", "11:00|b|2.000", "11:01|b|2.000"},
		},
		{
			query: `SELECT schedule, (actual_start - plan_start)::text, (actual_end - plan_end)::text, status FROM report.runs`,
			want:  []string{"noon|00:01:30|00:00:00|scale-in-succeeded"},
		},
		{
			query: `SELECT kind, round(cu_hours, 4), round(cost, 4)
				FROM report.pool_cost_by_day('2026-03-02 00:00+05:30', '2026-03-03 00:00+05:30') ORDER BY 1`,
			want: []string{"elastic|19.5000|1.9500", "subscription|240.0000|10.0000"},
		},
	}
	forbidden := []string{
		"SELECT * FROM poolmeter.tokens",
		"SELECT * FROM poolmeter.revisions",
		"DELETE FROM report.accounts",
	}
	eachServer(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-04T00:00:00Z")
		f.MustApply(withOneRun, "2026-03-01T00:00:00Z")
		f.MustImport(
			"2026-03-02T10:59:00Z,nightly,a,1.5,",
			"2026-03-02T11:00:00Z,nightly,b,2,",
			"2026-03-02T11:00:00Z,nightly,,,10",
			"2026-03-02T11:01:30Z,nightly,,,30",
		)
		f.MustRate()
		db := f.Reader(flavor)
		for _, c := range queries {
			testenv.Equal(t, c.query, lines(t, db, c.query), c.want)
		}
		for _, statement := range forbidden {
			_, err := db.ExecContext(t.Context(), statement)
			refused(t, err, "permission denied")
		}
	})
}

// addsUpTo checks the cost of an invoice's account in a view, apart from the invoice's rounding.
func addsUpTo(t *testing.T, db *sql.DB, inv report.Invoice, view, condition string) {
	t.Helper()
	query := fmt.Sprintf("SELECT sum(cost) FROM report.%s WHERE account = '%s' AND %s", view, inv.Account, condition)
	sum := decimal(lines(t, db, query)[0])
	difference := new(big.Rat).Sub(sum, decimal(inv.Subtotal))
	halfACentALine := big.NewRat(int64(len(inv.Lines)), 200)
	if new(big.Rat).Abs(difference).Cmp(halfACentALine) > 0 {
		t.Errorf("%s is off by %s", view, difference.FloatString(4))
	}
}

func TestEveryCostViewAddsUpToTheInvoice(t *testing.T) {
	eachServer(t, func(t *testing.T, flavor testenv.Flavor) {
		f := newPricedWorld(rand.New(rand.NewPCG(5, 5))).newLedger(t, flavor)
		f.MustRate()
		db := f.Reader(flavor)
		inv := f.Show("2026-11")[0]
		inMonth := func(column string) string {
			return fmt.Sprintf("%[1]s >= '%[2]s' AND %[1]s < '%[3]s'", column, inv.From.At, inv.To.At)
		}
		for _, by := range []string{"pool", "queue", "team", "account"} {
			addsUpTo(t, db, inv, by+"_cost_by_hour", inMonth("hour"))
			addsUpTo(t, db, inv, fmt.Sprintf("%s_cost_by_day('%s', '%s')", by, inv.From.At, inv.To.At), "true")
		}
		addsUpTo(t, db, inv, "costs", inMonth("incurred_at"))
		addsUpTo(t, db, inv, "chargeback", inMonth("incurred_at"))
	})
}

func TestTheViewsWithScansGiveTheInvoicesKindsAndTeams(t *testing.T) {
	eachServer(t, func(t *testing.T, flavor testenv.Flavor) {
		f := newCostLedger(t, flavor)
		f.MustRate()
		db := f.Reader(flavor)
		const inMarch = " WHERE incurred_at < '2026-04-01 00:00Z' GROUP BY 1 ORDER BY 1"
		byKind := func() []string { return lines(t, db, "SELECT kind, round(sum(cost), 2) FROM report.costs"+inMarch) }
		testenv.Equal(t, "by kind", byKind(), []string{"on-demand|1190.40", "scan|15.05", "subscription|992.00"})
		testenv.Equal(t, "by team",
			lines(t, db, `SELECT coalesce(team, '') COLLATE "C", round(sum(cost), 2) FROM report.chargeback`+inMarch),
			[]string{"|5.05", "(idle)|1073.60", "bi|555.60", "ml|563.20"})
		testenv.Equal(t, "a scan without a team",
			lines(t, db, "SELECT DISTINCT queue FROM report.chargeback WHERE team IS NULL"), []string{"(unassigned)"})

		f.MustApply(strings.Replace(costCatalog, "scan_price: 5", "scan_price: 10", 1), "2026-03-01T00:00:00Z")
		testenv.Equal(t, "after a backdated price", byKind()[1], "scan|30.10")
	})
}

func TestATimeFilterReadsOnlyItsChunks(t *testing.T) {
	// Weekly chunks begin when the ledger is created, by the server's clock.
	f := New(t, testenv.Timescale, "2066-05-01T00:00:00Z")
	f.MustApply(onePool, "2066-03-01T00:00:00Z")
	f.MustImport("2066-03-01T10:00:00Z,etl,a,8,")
	f.MustRate()
	hypertables := lines(t, f.DB(), "SELECT hypertable_name FROM timescaledb_information.hypertables ORDER BY 1")
	testenv.Equal(t, "hypertables", hypertables, []string{"blocks", "minutes", "rated_hours"})
	testenv.Equal(t, "edition", lines(t, f.DB(), "SHOW timescaledb.license"), []string{"apache"})

	const (
		ofOneDay = "('2066-04-05 00:00Z', '2066-04-06 00:00Z')"
		inOneDay = " WHERE hour BETWEEN '2066-04-05 00:00Z' AND '2066-04-06 00:00Z'"
	)
	sources := []string{"pool_by_minute" + ofOneDay, "queue_by_minute" + ofOneDay}
	for _, by := range []string{"pool", "queue", "team", "account"} {
		sources = append(sources, by+"_cost_by_day"+ofOneDay, by+"_cost_by_hour"+inOneDay)
	}
	db := f.Reader(testenv.Timescale)
	chunkScan := regexp.MustCompile(`on (_hyper_\d+_\d+_chunk) `)
	for _, source := range sources {
		plan := strings.Join(lines(t, db, "EXPLAIN (ANALYZE, COSTS OFF) SELECT * FROM report."+source), "\n")
		chunksRead := chunkScan.FindAllString(plan, -1)
		if len(chunksRead) != 1 {
			t.Errorf("%s reads %d of 9 chunks:\n%s", source, len(chunksRead), plan)
		}
	}
}

func TestAPoolWhoseWritesFailIsTheOneNamed(t *testing.T) {
	f := New(t, testenv.PostgreSQL, "2026-03-02T00:00:00Z")
	f.MustApply(onePool+otherPool, "2026-03-01T00:00:00Z")
	testenv.Check(t, f.SQL("ALTER TABLE rated_hours ADD CHECK (pool <> 'etl')"))
	refused(t, ratecache.RateAll(t.Context(), f.Ledger), `rating pool "etl"`)
	testenv.Equal(t, "rated pools", lines(t, f.DB(), "SELECT DISTINCT pool FROM rated_hours"), []string{"other"})
}

func TestACorrectionLeavesTheNextDaysRunComplete(t *testing.T) {
	f := New(t, testenv.PostgreSQL, "2026-03-10T00:00:00Z")
	const withTwoRuns = `{currency: USD, timezone: UTC, pools: [{name: p, sizing: plans, on_demand_price: 1, hold: 6h,
  subscription: {cu: 10, price: 31}, plans: [{name: peak, elastic_cu: 20}],
  schedules: [{name: noon, plan: peak, from: 2026-03-02, until: 2026-03-03, period: "11:00-12:00"}]}]}`
	f.MustApply(withTwoRuns, "2026-03-01T00:00:00Z")
	f.MustImport("2026-03-03T11:30:00Z,p,,25,", "2026-03-03T14:29:00Z,p,,5,")
	f.MustRate()
	// This reaches as far as the first run could, which is the planned end of the second.
	f.MustImport("2026-03-02T05:30:00Z,p,,1,")
	f.MustRate()
	ends := lines(t, f.DB(), `
		SELECT to_char(actual_end AT TIME ZONE 'UTC', 'HH24:MI') FROM report.runs WHERE plan_start > '2026-03-03'`)
	testenv.Equal(t, "the second run's end", ends, []string{"14:30"})
	f.MustVerify()
}

func TestAShareOfMoreThan64BitsIsKeptExactly(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-03T00:00:00Z")
		const inRupiah = `{currency: IDR, timezone: UTC, pools: [
  {name: p, sizing: queues, min_cu: 64000, max_cu: 64000, on_demand_price: 900000.25}]}`
		f.MustApply(inRupiah, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-01T10:00:00Z,p,a,0.001,")
		want := f.JSON("2026-03")
		f.MustRate()
		testenv.Equal(t, "the invoice", f.JSON("2026-03"), want)
		f.MustVerify()
		if flavor != testenv.SQLite {
			firstHour := lines(t, f.DB(), "SELECT cost FROM report.queue_cost_by_hour WHERE hour = '2026-03-01 00:00Z'")
			testenv.Equal(t, "an hour in the view", firstHour, []string{"57600016000"})
		}
	})
}
