package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"poolmeter/exporter/report"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func scansAt(price int) string {
	return fmt.Sprintf("{currency: USD, timezone: UTC, accounts: [{name: default, scan_price: %d}]}", price)
}

func importScans(f *Fixture, rows ...string) error {
	_, err := f.TryImport("time,job_id,bytes,status,team\n" + strings.Join(rows, "\n"))
	return err
}

func TestScans(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-04-10T00:00:00Z")
		f.MustApply(scansAt(1024), "2026-03-01T00:00:00Z")
		f.MustApply(scansAt(2048), "2026-03-20T00:00:00Z")
		refused(t, importScans(f, "2026-02-28,j0,1,succeeded,"), `row 2: account "default" had no scan_price`)
		refused(t, importScans(f, "2026-03-02,j1,1,succeeded,", "2026-03-02,j1,2,succeeded,"),
			`row 3: job "j1" has other values in row 2`)
		refused(t, importScans(f, "2026-03-02,j1,1.07E+09,succeeded,"), "looks rounded by a spreadsheet")

		testenv.Check(t, importScans(f,
			"2026-03-02,j1,1,succeeded,bi",
			`2026-03-02,j2,"20,971,520",Canceled,`,
			"2026-03-03,j3,99999999,failed,bi",
			"2026-03-04,j4,,DDL,bi",
			"2026-03-20,j5,0,succeeded,BI",
		))
		march := f.Show("2026-03")[0]
		testenv.Equal(t, "March", summary(march), []string{"scan 30.00", "scan 20.00", "tax 0.00"})
		testenv.Equal(t, "chargeback", march.Chargeback, []report.QueueCharge{
			{Queue: "(unassigned)", Amount: "20.00"},
			{Queue: "bi", Team: "bi", Amount: "30.00"},
		})
		if flavor != testenv.SQLite {
			testenv.Equal(t, "the view", lines(t, f.Reader(flavor), "SELECT sum(cost) FROM report.scans"), []string{"50"})
		}

		f.MustClose("2026-03")
		testenv.Check(t, importScans(f, "2026-04-02,j1,1,succeeded,bi"))
		testenv.Equal(t, "April, after a job moved there", summary(f.Show("2026-04")[0]),
			[]string{"scan 20.00", "adjustment for 2026-03 -10.00", "tax 0.00"})
		const reason = "changed 1 scan from 2026-03-02 00:00"
		testenv.Equal(t, "whether its reason counts the job", strings.Contains(f.JSON("2026-04"), reason), true)

		f.MustApply("{currency: USD, timezone: UTC}", "2026-03-20T00:00:00Z")
		april := f.Show("2026-04")[0]
		testenv.Equal(t, "April, after the price was withdrawn", summary(april),
			[]string{"adjustment for 2026-03 -30.00", "tax 0.00"})
		testenv.Equal(t, "its scans without a price", april.UnpricedScans, 1)
	})
}
