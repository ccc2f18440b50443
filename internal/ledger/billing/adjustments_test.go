package billing_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

// catalogWith has a pool that is planned at 64 CUs, and holds each value for an hour.
func catalogWith(price, team string) string {
	return fmt.Sprintf(`
currency: USD
timezone: UTC
accounts: [{name: default, scan_price: 2}]
pools:
  - {name: etl, sizing: queues, min_cu: 64, max_cu: 128, on_demand_price: %s, hold: 1h, idle: keep,
     queues: [{name: a, team: %s, max_cu: 32}]}`, price, team)
}

func withMarchClosed(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-06-10T00:00:00Z")
	f.MustApply(catalogWith("1", "bi"), "2026-03-01T00:00:00Z")
	f.MustClose("2026-03")
	return f
}

func lastLine(f *Fixture, month string) report.Line {
	lines := f.Show(month)[0].Lines
	return lines[len(lines)-1]
}

func TestLateUsageReachesItsTeamByAnAdjustmentOfZero(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchClosed(t, flavor)
		f.MustImport("2026-03-02T09:00:00Z,etl,a,16,", "2026-03-02T10:00:00Z,etl,a,16,")
		f.MustClose("2026-04")

		line := lastLine(f, "2026-04")
		testenv.Equal(t, "the amount", line.Amount, "0.00")
		testenv.Equal(t, "the effects", line.Effects, []report.QueueCharge{
			{Pool: "etl", Queue: "a", Team: "bi", Amount: "32.00"},
			{Pool: "etl", Queue: "(idle)", Amount: "96.00"},
			{Pool: "etl", Queue: "(unmetered)", Amount: "-128.00"},
		})
		testenv.Equal(t, "the reason", line.Reason, "Corrects invoice 1. Since it was last billed, "+
			"import 1 (usage.csv, from test) changed 2 usage samples from 2026-03-02 09:00 to 2026-03-02 10:01. "+
			"That makes +32 CU-hours used.")
		testenv.Equal(t, "May's lines", len(f.Show("2026-05")[0].Lines), 1)
		f.MustVerify()
	})
}

func TestEachAdjustmentSaysWhatChangedSinceTheLast(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchClosed(t, flavor)
		f.MustImport("2026-03-02T09:00:00Z,etl,,,96")
		testenv.Equal(t, "a late reading", lastLine(f, "2026-04").Reason, "Corrects invoice 1. Since it was last billed, "+
			"import 1 (usage.csv, from test) changed 1 capacity reading from 2026-03-02 09:00 to 2026-03-02 09:01. "+
			"That makes +32 CU-hours billed as on-demand at 1.")
		f.MustClose("2026-04")

		_, _, err := ingest.Retract(t.Context(), f.Ledger, ingest.RetractRequest{Import: 1, Author: "ops"})
		testenv.Check(t, err)
		f.MustApply(catalogWith("2", "bi"), "2026-03-31T00:00:00Z")
		march := f.Show("2026-05")[0].Lines[1]
		testenv.Equal(t, "the amount", march.Amount, "1504.00")
		testenv.Equal(t, "a retraction and a price", march.Reason, "Corrects invoice 1. Since it was last billed, "+
			"retraction 1 (by ops) changed 1 capacity reading from 2026-03-02 09:00 to 2026-03-02 09:01; "+
			"revision 2 (by test) changed the catalog from 2026-03-31 00:00 to 2026-04-01 00:00. "+
			"That makes -1568 CU-hours billed as on-demand at 1, +1536 CU-hours billed as on-demand at 2.")
	})
}

func TestABackdatedTeamIsChargedBack(t *testing.T) {
	f := withMarchClosed(t, testenv.SQLite)
	f.MustImport("2026-03-02T09:00:00Z,etl,a,16,")
	f.MustClose("2026-04")
	f.MustApply(catalogWith("1", "science"), "2026-03-01T00:00:00Z")

	line := lastLine(f, "2026-05")
	testenv.Equal(t, "the effects", line.Effects, []report.QueueCharge{
		{Pool: "etl", Queue: "a", Team: "bi", Amount: "-16.00"}, {Pool: "etl", Queue: "a", Team: "science", Amount: "16.00"},
	})
	if !strings.HasSuffix(line.Reason, "The quantities are the same, but others bear them.") {
		t.Errorf("the reason is %q", line.Reason)
	}
}

func TestALateScanNamesItsFile(t *testing.T) {
	f := withMarchClosed(t, testenv.SQLite)
	testenv.Must(f.TryImport("time,job_id,bytes,status\n2026-03-02T09:00:00Z,q,1073741824,succeeded\n"))
	testenv.Equal(t, "the reason", lastLine(f, "2026-04").Reason, "Corrects invoice 1. Since it was last billed, "+
		"import 1 (usage.csv, from test) changed 1 scan from 2026-03-02 09:00 to 2026-03-02 09:00:01. "+
		"That makes +1 GiB billed as scan at 2.")
}

func TestAnAdjustmentNamesNoFileThatAlsoHasOtherAccounts(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-06-10T00:00:00Z")
	f.MustApply(`{currency: USD, timezone: UTC, accounts: [{name: east}, {name: west}],
	  pools: [{name: e, account: east, sizing: usage, on_demand_price: 1},
	          {name: w, account: west, sizing: usage, on_demand_price: 1}]}`, "2026-03-01T00:00:00Z")
	f.MustImport("2026-03-01T09:00:00Z,e,a,60,", "2026-03-01T09:00:00Z,w,a,60,")
	f.MustClose("2026-03")
	f.MustImport("2026-03-02T09:00:00Z,e,a,60,", "2026-03-02T09:00:00Z,w,a,60,")
	f.MustImport("2026-03-03T09:00:00Z,e,a,60,")
	testenv.Contains(t, lastLine(f, "2026-04").Reason, "import 2 changed 1 usage sample")
	testenv.Contains(t, lastLine(f, "2026-04").Reason, "import 3 (usage.csv, from test) changed 1 usage sample")
}
