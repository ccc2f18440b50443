package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/rating/costs"
	"poolmeter/scheduler"
)

// named is a pool of 64 CUs at 1 a CU-hour, whose samples hold for an hour. Each argument follows a "name:".
func named(pool, queue string) string {
	return fmt.Sprintf(`
currency: USD
timezone: UTC
pools:
  - {name: %s, sizing: queues, min_cu: 64, max_cu: 64, on_demand_price: 1, hold: 1h,
     queues: [{name: %s, team: bi, max_cu: 32}, {name: b, team: ml, max_cu: 32}]}
`, pool, queue)
}

var (
	beforeRename = named("etl", "a")
	afterRename  = named("warehouse, formerly: [etl]", "reports, formerly: [a]")
)

// marchByQueue lists what the real queues cost in March.
func marchByQueue(t *testing.T, f *Fixture, where ...string) []string {
	t.Helper()
	request := costs.Request{Month: "2026-03", By: []string{"pool", "queue", "team"}, Where: where}
	result, err := billing.Costs(t.Context(), f.Ledger, request)
	testenv.Check(t, err)
	var rows []string
	for _, row := range result.Rows {
		if !strings.HasPrefix(row.Values[1], "(") {
			rows = append(rows, strings.Join(row.Values, " ")+" "+row.Amount.String())
		}
	}
	return rows
}

func TestARenamedPoolAndQueueKeepTheirFacts(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-05T10:20:00Z")
		f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,a,10,", "2026-03-03T00:00:00Z,etl,a,10,")
		f.MustImport("2026-03-04T00:00:00Z,etl,reports,1,")
		f.MustRate()
		f.MustApply(afterRename, "2026-03-05T10:20:00Z")
		testenv.Equal(t, "at once", marchByQueue(t, f), []string{"warehouse reports bi 21.00"})

		f.Clock.Set(At("2026-03-05T10:21:00Z"))
		f.MustImport(
			"2026-03-02T00:00:00Z,warehouse,reports,4,", // corrects the 10
			"2026-03-03T00:30:00Z,etl,reports,2,",       // cuts the hold of the other 10
			"2026-03-03T00:00:00Z,etl,b,3,",
		)
		want := []string{"warehouse b ml 3.00", "warehouse reports bi 12.00"}
		testenv.Equal(t, "with facts under all names", marchByQueue(t, f), want)
		testenv.Equal(t, "by former names", marchByQueue(t, f, "pool=etl", "queue=a"), want[1:])
		f.MustRate()
		testenv.Equal(t, "once rated", marchByQueue(t, f), want)
		f.MustVerify()
		if strings.Contains(f.Location, "://") {
			var got string
			row := f.DB().QueryRowContext(t.Context(), `
				SELECT string_agg(line, '; ' ORDER BY line) FROM (
				  SELECT concat_ws(' ', pool, queue, team, round(sum(cost), 2)) AS line FROM report.queue_cost_by_hour
				  WHERE queue NOT LIKE '(%' GROUP BY pool, queue, team) AS lines`)
			testenv.Check(t, row.Scan(&got))
			testenv.Equal(t, "the SQL view", got, strings.Join(want, "; "))
			testenv.Equal(t, "the list of pools", lines(t, f.DB(), "SELECT pool FROM report.pools"), []string{"warehouse"})
		}

		f.MustApply(named("depot, formerly: [warehouse]", "reports"), "2026-03-05T10:20:30Z")
		testenv.Equal(t, "a chain", marchByQueue(t, f), []string{"depot b ml 3.00", "depot reports bi 12.00"})
		f.MustRate()
		f.MustApply(beforeRename, "2026-03-05T10:21:00Z")
		testenv.Equal(t, "renamed back", marchByQueue(t, f), []string{"etl a bi 12.00", "etl b ml 3.00"})
		f.MustRate()
		f.MustVerify()
	})
}

func TestARenameLeavesClosedInvoicesAndGivesNoAdjustment(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-04-02T00:00:00Z")
		f.MustApply(beforeRename, "2026-03-31T00:00:00Z")
		f.MustImport("2026-03-31T00:00:00Z,etl,a,10,")
		f.MustClose("2026-03")
		march := f.JSON("2026-03")
		f.MustApply(afterRename, "2026-04-02T00:00:00Z")
		testenv.Equal(t, "March", f.JSON("2026-03"), march)
		testenv.Equal(t, "April", summary(f.Show("2026-04")[0]), []string{"warehouse on-demand 1536.00", "tax 0.00"})
		f.MustVerify()

		f.MustApply(strings.Replace(beforeRename, "price: 1", "price: 2", 1), "2026-03-31T00:00:00Z")
		adjustment := f.Show("2026-04")[0].Lines[1]
		testenv.Equal(t, "a real adjustment", adjustment.Pool+" "+adjustment.Amount, "warehouse 1536.00")
		testenv.Equal(t, "its effects", len(adjustment.Effects), 3)
		testenv.Equal(t, "on the queue", adjustment.Effects[0].Queue+" "+adjustment.Effects[0].Amount, "reports 10.00")
	})
}

func TestARenameMovesNoOddCentBetweenEqualQueues(t *testing.T) {
	const text = `{currency: USD, timezone: UTC, pools: [{name: etl, sizing: queues, max_cu: 32, on_demand_price: 1,
  subscription: {cu: 32, price: 0.9690625}, hold: 24h,
  queues: [{name: %s, team: bi, max_cu: 16}, {name: b, team: ml, max_cu: 16}]}]}`
	f := New(t, testenv.SQLite, "2026-04-02T00:00:00Z")
	f.MustApply(fmt.Sprintf(text, "a"), "2026-03-01T00:00:00Z")
	f.MustImport(daily("a", 16, "2026-03-01", "2026-04-01")...)
	f.MustImport(daily("b", 16, "2026-03-01", "2026-04-01")...)
	testenv.Equal(t, "March", marchByQueue(t, f), []string{"etl a bi 15.51", "etl b ml 15.50"})
	f.MustClose("2026-03")

	f.MustApply(fmt.Sprintf(text, "z, formerly: [a]"), "2026-04-02T00:00:00Z")
	testenv.Equal(t, "April", summary(f.Show("2026-04")[0]), []string{"etl subscription 1.03", "tax 0.00"})
	f.MustVerify()
}

func TestTheLastImportCountsUnderWhicheverNameOfAQueue(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-05T00:00:00Z")
	f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
	const right = "2026-03-02T00:00:00Z,etl,a,10,"
	f.MustImport(right)
	f.MustApply(afterRename, "2026-03-05T00:00:00Z")
	f.MustImport("2026-03-02T00:00:00Z,warehouse,reports,20,")
	f.MustRate()

	testenv.Equal(t, "counts", f.MustImport(right).Counts, meter.Counts{Corrected: 1})
	testenv.Equal(t, "with the first file sent again", marchByQueue(t, f), []string{"warehouse reports bi 10.00"})
	for _, step := range []struct {
		retracted int64
		want      string
	}{
		{retracted: 3, want: "warehouse reports bi 20.00"},
		{retracted: 2, want: "warehouse reports bi 10.00"},
	} {
		_, _, err := ingest.Retract(t.Context(), f.Ledger, ingest.RetractRequest{Import: step.retracted})
		testenv.Check(t, err)
		testenv.Equal(t, fmt.Sprint("without import ", step.retracted), marchByQueue(t, f), []string{step.want})
	}
}

func TestRatingEndsIfAPoolIsRenamedMeanwhile(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-05T00:00:00Z")
	f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
	wanted := ratecache.Wanted{"etl": {civil.Always}}
	f.MustApply(afterRename, "2026-03-05T00:00:00Z")

	// The deadline only keeps an endless loop from hanging the test.
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	testenv.Check(t, ratecache.Rate(ctx, f.Ledger, wanted))
}

func TestFormerlyMendsARenameThatLackedIt(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-05T00:00:00Z")
		f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
		f.MustApply(named("warehouse", "reports"), "2026-03-03T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,a,1,", "2026-03-04T00:00:00Z,etl,a,2,",
			"2026-03-04T05:00:00Z,warehouse,reports,4,")
		f.MustRate()
		apart := []string{"etl a bi 1.00", "warehouse reports bi 4.00"}
		testenv.Equal(t, "apart", marchByQueue(t, f), apart)
		f.MustApply(afterRename, "2026-03-05T00:00:00Z")
		f.MustRate()
		testenv.Equal(t, "joined", marchByQueue(t, f), []string{"warehouse reports bi 7.00"})
		f.MustVerify()
		f.MustApply(named("warehouse", "reports"), "2026-03-05T00:00:00Z")
		f.MustRate()
		testenv.Equal(t, "taken back", marchByQueue(t, f), apart)
		f.MustVerify()
	})
}

func TestASourceMayGoOnWithFormerNames(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-05T00:00:00Z")
		f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,a,10,")
		f.MustApply(afterRename, "2026-03-05T00:00:00Z")
		f.Clock.Set(At("2026-03-05T00:01:00Z"))
		record := func(configured catalog.Key, pool, queue, when string) {
			source := &meter.Source{Name: catalog.NameOf("live"), Pools: map[catalog.Key]bool{configured: true}}
			series := meter.RawSeries{Pool: pool, Queue: queue, Points: []meter.RawPoint{{At: At(when), CU: 1000}}}
			fetched := ingest.Fetched{
				Source: source,
				Kind:   meter.Used,
				Span:   civil.Span{From: At(when), To: At(when) + civil.Minute},
				Answer: meter.Answer{Series: []meter.RawSeries{series}},
			}
			_, err := ingest.Record(t.Context(), f.Ledger, fetched, []*meter.Source{source})
			testenv.Check(t, err)
		}
		record("etl", "warehouse", "reports", "2026-03-02T00:00:00Z") // The file's value stays.
		record("etl", "warehouse", "a", "2026-03-03T00:00:00Z")
		record("warehouse", "etl", "a", "2026-03-04T00:00:00Z")
		testenv.Equal(t, "costs", marchByQueue(t, f), []string{"warehouse reports bi 12.00"})
	})
}

func TestARenamedPoolKeepsItsStopsItsFaultsAndItsPausedDriver(t *testing.T) {
	const text = `
currency: USD
timezone: UTC
pools:
  - {name: %s, sizing: plans, on_demand_price: 1, subscription: {cu: 10, price: 0}, driver: hook,
     plans: [{name: peak, elastic_cu: 20}], schedules: [{name: s, plan: peak, from: 2026-03-02, period: 10-12}]}`
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-03T00:00:00Z")
		f.MustApply(fmt.Sprintf(text, "grp"), "2026-03-01T00:00:00Z")
		testenv.Must(control.Stop(t.Context(), f.Ledger, "grp", new(At("2026-03-02T10:30:00Z")), "test"))
		testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error {
			fault := meter.Fault{Pool: catalog.NameOf("grp"), Kind: meter.QueueLabelLost}
			testenv.Check(t, ingest.RecordFaults(tx, catalog.NameOf("live"), fault))
			_, err := tx.Store.PutDriven("grp", store.Driven{State: scheduler.Driven{Paused: "changed by hand"}})
			return err
		}))
		before := f.JSON("2026-03")
		f.MustApply(fmt.Sprintf(text, "team, formerly: [grp]"), "2026-03-03T00:00:00Z")
		testenv.Equal(t, "the draft", f.JSON("2026-03"), strings.ReplaceAll(before, `"grp"`, `"team"`))
		faults := testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, (*store.Tx).SourceFaults))
		testenv.Equal(t, "the fault's pool", faults[0].Pool.Text, "team")
		testenv.Equal(t, "the pause", testenv.Must(control.ResumeDriver(t.Context(), f.Ledger, "grp")), "changed by hand")
	})
}

func TestARenamedPoolsNewFactsMeetItsOldOnes(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-05T00:00:00Z")
		f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,b,1,", "2026-03-03T00:00:00Z,etl,b,2,")
		f.MustApply(afterRename, "2026-03-05T00:00:00Z")
		again := f.MustImport("2026-03-02T00:00:00Z,warehouse,b,1,", "2026-03-03T00:00:00Z,warehouse,b,4,")
		testenv.Equal(t, "counts", again.Counts, meter.Counts{Repeated: 1, Corrected: 1})
		f.MustApply(beforeRename, "2026-03-05T00:00:00Z")
		testenv.Equal(t, "with the rename replaced", marchByQueue(t, f), []string{"etl b ml 5.00"})
	})
}

func TestARetractionReachesFactsUnderEveryName(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-05T00:00:00Z")
		retract := func(request ingest.RetractRequest, want ...string) {
			t.Helper()
			f.MustRate()
			_, _, err := ingest.Retract(t.Context(), f.Ledger, request)
			testenv.Check(t, err)
			testenv.Equal(t, "costs", marchByQueue(t, f), want)
		}
		f.MustApply(beforeRename, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,a,1,")
		f.MustImport("2026-03-03T00:00:00Z,etl,a,2,")
		f.MustApply(afterRename, "2026-03-05T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,warehouse,reports,4,")
		f.MustImport("2026-03-02T05:00:00Z,warehouse,reports,8,")
		f.MustImport("2026-03-02T05:00:00Z,warehouse,b,16,")
		listed := testenv.Must(ingest.Imports(t.Context(), f.Ledger, ingest.ImportsQuery{Pool: "warehouse", Limit: 9}))
		testenv.Equal(t, "the pool's imports", len(listed), 5)

		const b = "warehouse b ml 16.00"
		retract(ingest.RetractRequest{Import: 2}, b, "warehouse reports bi 12.00")
		retract(ingest.RetractRequest{Import: 3}, b, "warehouse reports bi 9.00")
		day := civil.Span{From: At("2026-03-02T00:00:00Z"), To: At("2026-03-03T00:00:00Z")}
		retract(ingest.RetractRequest{Pool: "etl", Queue: "a", Span: day}, b)
		f.MustVerify()

		// Once both revisions are replaced, none has the pool of this import.
		f.MustApply(named("other", "a"), "2026-03-05T00:00:00Z")
		f.MustApply(named("other", "a"), "2026-03-01T00:00:00Z")
		retract(ingest.RetractRequest{Import: 5})
	})
}

func TestClosedInvoicesFollowTheirAccountsNameInSQL(t *testing.T) {
	f := New(t, testenv.PostgreSQL, "2026-04-10T00:00:00Z")
	f.MustApply(named("etl", "a"), "2026-03-31T00:00:00Z")
	f.MustClose("2026-03")
	f.MustApply("accounts: [{name: Acme, formerly: [default]}]"+named("etl", "a"), f.Now().String())
	inViews := lines(t, f.Reader(testenv.PostgreSQL), `SELECT DISTINCT number, account
		FROM report.invoices JOIN report.invoice_lines USING (number, account) JOIN report.accounts USING (account)`)
	testenv.Equal(t, "the invoices", inViews, []string{"1|Acme"})
}
