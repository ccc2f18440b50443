package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

func kindsOf(conditions []fleet.Condition) string {
	var kinds []string
	for _, condition := range conditions {
		kinds = append(kinds, string(condition.Kind))
	}
	return strings.Join(kinds, " ")
}

// everyDay returns a row of pool etl for each midnight from one date to another. values has the last three columns.
func everyDay(first, last, values string) []string {
	var rows []string
	for t := At(first + "T00:00:00Z"); t <= At(last+"T00:00:00Z"); t += civil.Day {
		rows = append(rows, fmt.Sprintf("%s,etl,%s", t, values))
	}
	return rows
}

// catalogOfETL has one pool, whose facts hold for a day.
func catalogOfETL(settings string) string {
	return "{currency: USD, timezone: UTC, pools: [{name: etl, on_demand_price: 1, hold: 24h, " + settings + "}]}"
}

const (
	etlByQueues = "sizing: queues, max_cu: 64, queues: [{name: a, max_cu: 64}]"
	etlByPlans  = `sizing: plans, plans: [{name: peak, elastic_cu: 20}], ` +
		`schedules: [{name: noon, plan: peak, from: 2026-01-01, period: "12:00-13:00"}], subscription: {cu: 10, price: 1`
)

// April has 43,200 minutes, so 2% of it is 14 hours and 24 minutes.
func TestTheDoubtsAboutAMonthBeginJustPastTheirLimits(t *testing.T) {
	usage := everyDay("2026-04-01", "2026-04-30", "a,32,")
	readings := everyDay("2026-04-01", "2026-04-30", ",,64")
	cases := []struct {
		name string
		// lastDay has the rows for April's last day, in place of the usual ones.
		lastDay []string
		want    string
	}{
		{name: "all is there", lastDay: []string{usage[29], readings[29]}},
		{name: "2% lack usage", lastDay: []string{"2026-04-30T14:24:00Z,etl,a,32,", readings[29]}},
		{name: "more lack usage", lastDay: []string{"2026-04-30T14:25:00Z,etl,a,32,", readings[29]}, want: "usage-missing"},
		{name: "2% lack a reading", lastDay: []string{usage[29], "2026-04-30T14:24:00Z,etl,,,64"}},
		{
			name:    "more lack a reading",
			lastDay: []string{usage[29], "2026-04-30T14:25:00Z,etl,,,64"},
			want:    "readings-missing",
		},
		{name: "an hour above the range", lastDay: []string{usage[29], readings[29], "2026-04-30T23:00:00Z,etl,,,65"}},
		{
			name: "longer above the range", want: "pool-above-range",
			lastDay: []string{usage[29], readings[29], "2026-04-30T22:59:00Z,etl,,,65"},
		},
		// 19.2 CUs for a day are 2% of 32 for 30 days.
		{name: "2% of use above what is held", lastDay: []string{usage[29], "2026-04-30T00:00:00Z,etl,,,12.8"}},
		{
			name: "more above what is held", want: "unbilled-use",
			lastDay: []string{usage[29], "2026-04-30T00:00:00Z,etl,,,12.799"},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := New(t, testenv.SQLite, "2026-05-02T00:00:00Z")
			f.MustApply(catalogOfETL(etlByQueues), "2026-04-01T00:00:00Z")
			// One row an import, so that no file has a step of its own.
			for _, row := range c.lastDay {
				f.MustImport(row)
			}
			f.MustImport(usage[:29]...)
			f.MustImport(readings[:29]...)
			wantDoubts(t, f, "2026-04", c.want)
		})
	}
}

// wantDoubts checks them as the facts give them, and again as the stored hours do.
func wantDoubts(t *testing.T, f *Fixture, month, want string) {
	t.Helper()
	for _, from := range []string{"facts", "stored hours"} {
		doubts := testenv.Must(billing.Doubts(t.Context(), f.Ledger, Month(month), ""))
		testenv.Equal(t, "the doubts from the "+from, kindsOf(doubts), want)
		f.MustRate()
	}
}

func TestReadingsAreMissedOnlyOnceAPoolHasHadOne(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-05-02T00:00:00Z")
		f.MustApply(catalogOfETL(etlByQueues), "2026-03-25T00:00:00Z")
		f.MustImport(everyDay("2026-04-01", "2026-04-30", "a,32,")...)
		wantDoubts(t, f, "2026-04", "")
		f.MustImport("2026-03-26T00:00:00Z,etl,,,80")
		wantDoubts(t, f, "2026-04", "readings-missing")
		wantDoubts(t, f, "2026-03", "pool-above-range readings-missing usage-missing")
		f.MustVerify()
		f.MustClose("2026-03")
		wantDoubts(t, f, "2026-03", "")
	})
}

func TestWhatNeedsAttentionWithoutADaemon(t *testing.T) {
	const now = "2026-04-20T14:30:00Z"
	withBudget := func(budget string) string {
		accounts := "accounts: [{name: default, budget: " + budget + "}], "
		return strings.Replace(catalogOfETL(etlByQueues), "pools:", accounts+"pools:", 1)
	}
	busyWeeks := everyDay("2026-03-15", "2026-04-18", ",8,16")
	cases := []struct {
		catalog string
		rows    []string
		want    string
	}{
		{want: "no-catalog"},
		{catalog: catalogOfETL(etlByQueues)},
		{catalog: catalogOfETL(etlByQueues + ", subscription: {cu: 16, price: 1, until: 2026-05-04}")},
		{
			catalog: catalogOfETL(etlByQueues + ", subscription: {cu: 16, price: 1, until: 2026-05-03}"),
			want:    "subscription-expiring",
		},
		{
			catalog: catalogOfETL(etlByQueues + ", subscription: {cu: 16, price: 1, until: 2026-03-19}"),
			want:    "subscription-lapsed",
		},
		{catalog: catalogOfETL(etlByPlans + ", until: 2026-04-22}"), want: "pool-ending subscription-expiring"},
		{catalog: catalogOfETL(etlByPlans + ", until: 2026-04-19}"), want: "subscription-lapsed"},
		{catalog: catalogOfETL(etlByPlans + ", until: 2026-03-19}")},
		{
			catalog: catalogOfETL(etlByPlans + "}"),
			rows:    []string{"2026-04-20T11:00:00Z,etl,,,10", "2026-04-20T12:30:00Z,etl,,,10"},
			want:    "scale-out-timeout",
		},
		{
			catalog: catalogOfETL(etlByPlans + "}"),
			rows:    []string{"2026-04-20T12:00:00Z,etl,,25,30"},
			want:    "actual-differs-from-planned scale-in-timeout",
		},
		{catalog: catalogOfETL(etlByQueues), rows: []string{now + ",etl,a,61,"}, want: "queue-saturated"},
		{catalog: catalogOfETL(etlByQueues), rows: []string{now + ",etl,,65,"}, want: "unbilled-use"},
		{
			catalog: catalogOfETL(etlByQueues),
			rows:    []string{now + ",etl,,,80"},
			want:    "actual-differs-from-planned pool-above-range",
		},
		{catalog: catalogOfETL(etlByQueues), rows: []string{now + ",etl,new,1,"}, want: "queues-unlisted"},
		{catalog: catalogOfETL(etlByQueues), rows: []string{"2026-04-02T00:00:00Z,etl,new,1,"}, want: "queues-unlisted"},
		{catalog: catalogOfETL(etlByQueues), rows: append(everyDay("2026-04-19", "2026-04-19", ",8,32"), busyWeeks...)},
		{
			catalog: catalogOfETL(etlByQueues),
			rows:    append(everyDay("2026-04-19", "2026-04-19", ",8,33"), busyWeeks...),
			want:    "cost-spike",
		},
		{catalog: catalogOfETL(etlByQueues), rows: everyDay("2026-04-14", "2026-04-19", "a,3,")},
		{catalog: catalogOfETL(etlByQueues), rows: everyDay("2026-04-13", "2026-04-19", "a,3,"), want: "pool-idle"},
		{
			catalog: catalogOfETL(etlByQueues + ", subscription: {cu: 16, price: 1}"),
			rows:    everyDay("2026-04-19", "2026-04-19", "a,30,"),
			want:    "sustained-on-demand-spend",
		},
		{catalog: withBudget("46080")},
		{
			catalog: withBudget("46079"),
			want:    "budget-forecast-exceeded",
		},
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(i, " ", c.want), func(t *testing.T) {
			f := New(t, testenv.SQLite, now)
			if c.catalog != "" {
				f.MustApply(c.catalog, "2026-03-01T00:00:00Z")
			}
			if c.rows != nil {
				f.MustImport(c.rows...)
			}
			current := testenv.Must(status.Current(t.Context(), f.Ledger))
			testenv.Equal(t, "conditions", kindsOf(current.Conditions), c.want)
		})
	}
}

func TestTheNamesThatAWrongLabelGivesAreNotToBeAdded(t *testing.T) {
	f := withLivePools(t, testenv.SQLite)
	testenv.Check(t, ingest.SetSources(t.Context(), f.Ledger, silentSources))
	f.MustImport("2026-03-02T09:30:00Z,two,target,1,")
	kinds := func() string { return kindsOf(testenv.Must(status.Current(t.Context(), f.Ledger)).Conditions) }
	testenv.Contains(t, kinds(), "queues-unlisted")

	fault := meter.Fault{Kind: meter.QueueLabelLost, Pool: catalog.NameOf("two"), Since: f.Now()}
	testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error {
		return ingest.RecordFaults(tx, silentSources[0].Name, fault)
	}))
	testenv.Equal(t, "conditions", kinds(), "no-leader queue-label-lost")
}
