package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
)

const stagedScans = "staged_ranges WHERE holds = 'scans'"

// manyScans has the jobs j0, j1 and so on, twenty minutes apart. The first 432 are in March, and the rest in April.
func manyScans(count int) []string {
	rows := make([]string, count)
	for i := range rows {
		at := At("2026-03-26T00:00:00Z").Add(int64(i) * 20 * civil.Minute)
		rows[i] = fmt.Sprintf("%s,j%d,%d,succeeded,bi", at, i, (20+i)<<20)
	}
	return rows
}

// withSomeScans has closed March, and has in its one import 100 of manyScans and another version of j500.
func withSomeScans(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-04-25T00:00:00Z")
	f.MustApply(scansAt(1024), "2026-03-01T00:00:00Z")
	testenv.Check(t, importScans(f, append(manyScans(100), "2026-03-05,j500,1,succeeded,ml")...))
	f.MustClose("2026-03")
	return f
}

func countsOfScans(t *testing.T, f *Fixture, rows []string) meter.Counts {
	imported, err := f.TryImport("time,job_id,bytes,status,team\n" + strings.Join(rows, "\n"))
	testenv.Check(t, err)
	return imported.Counts
}

// countsInSmallImports brings the same scans without staging any.
func countsInSmallImports(t *testing.T, f *Fixture, rows []string) (counts meter.Counts) {
	for some := range slices.Chunk(rows, store.ScansPerWrite) {
		counts.Add(countsOfScans(t, f, some))
	}
	return counts
}

// scansAndCosts describes every scan, and April's invoice with its adjustment for March.
func scansAndCosts(t *testing.T, f *Fixture) (described []string) {
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		return tx.Store.Scans("default", civil.Always, func(scan meter.Scan) error {
			described = append(described, fmt.Sprint(scan))
			return nil
		})
	}))
	slices.Sort(described)
	for _, april := range f.Show("2026-04") {
		described = append(described, summary(april)...)
	}
	return described
}

func scansInViews(t *testing.T, f *Fixture) []string {
	return lines(t, f.DB(), `SELECT (SELECT count(*) FROM report.scans), (SELECT count(*) FROM report.billed_scans),
		(SELECT sum(cost) FROM report.costs), (SELECT sum(cost) FROM report.chargeback)`)
}

func TestStagedScansShowAllAtOnceWhateverIsWrittenMeanwhile(t *testing.T) {
	rows := manyScans(store.ScansPerWrite + 100)
	mustImport := func(rows ...string) func(*testing.T, *Fixture) {
		return func(t *testing.T, f *Fixture) { countsOfScans(t, f, rows) }
	}
	for name, meanwhile := range map[string]func(*testing.T, *Fixture){
		"another job":                  mustImport("2026-04-24,other,1,succeeded,"),
		"a staged job at another time": mustImport("2026-04-24,j200,1,succeeded,"),
		"a repeated job corrected":     mustImport("2026-04-24,j50,1,succeeded,"),
		"the same large import":        mustImport(rows...),
		"the repeated jobs retracted":  func(t *testing.T, f *Fixture) { testenv.Check(t, retractImport(t, f, 1)) },
		"a staged job that came and went": func(t *testing.T, f *Fixture) {
			countsOfScans(t, f, []string{"2026-04-24,j200,1,succeeded,"})
			testenv.Check(t, retractImport(t, f, 2))
		},
		"a new price": func(_ *testing.T, f *Fixture) { f.MustApply(scansAt(2048), "2026-03-28T00:00:00Z") },
	} {
		t.Run(name, func(t *testing.T) {
			testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
				f, inTurn := withSomeScans(t, flavor), withSomeScans(t, testenv.SQLite)
				isDisturbed := false
				counts := countsOfScans(t, interrupted(t, f, func(int) {
					if !isDisturbed && rowsIn(t, f, stagedScans) != "0" {
						isDisturbed = true
						testenv.Equal(t, "while some are staged", scansAndCosts(t, f), scansAndCosts(t, inTurn))
						meanwhile(t, f)
					}
				}), rows)
				testenv.Equal(t, "whether it staged any", isDisturbed, true)
				meanwhile(t, inTurn)
				testenv.Equal(t, "counts", counts, countsInSmallImports(t, inTurn, rows))
				testenv.Equal(t, "scans and costs", scansAndCosts(t, f), scansAndCosts(t, inTurn))
				nothingIsStaged(t, f)
				f.MustVerify()
			})
		})
	}
}

func TestStagedScansOutlastEveryTry(t *testing.T) {
	f, inTurn := withSomeScans(t, testenv.SQLite), withSomeScans(t, testenv.SQLite)
	rows := manyScans(store.ScansPerWrite + 100)
	price := 1024
	counts := countsOfScans(t, interrupted(t, f, func(int) {
		if rowsIn(t, f, stagedScans) != "0" {
			price++
			f.MustApply(scansAt(price), "2026-04-01T00:00:00Z")
		}
	}), rows)
	inTurn.MustApply(scansAt(price), "2026-04-01T00:00:00Z")
	testenv.Equal(t, "counts", counts, countsInSmallImports(t, inTurn, rows))
	testenv.Equal(t, "scans and costs", scansAndCosts(t, f), scansAndCosts(t, inTurn))
	nothingIsStaged(t, f)
}

func TestTheScansOfACrashedImportNeverCount(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withSomeScans(t, flavor)
		rows := manyScans(store.ScansPerWrite + 100)
		before := scansAndCosts(t, f)
		var viewsBefore []string
		if flavor != testenv.SQLite {
			viewsBefore = scansInViews(t, f)
		}
		refused(t, importScans(crashingAt(t, f, stagedScans), rows...), "crashed")
		testenv.Equal(t, "rows, with those that it left", rowsIn(t, f, "scans"), "433")
		testenv.Equal(t, "scans and costs", scansAndCosts(t, f), before)
		if flavor != testenv.SQLite {
			testenv.Equal(t, "the views", scansInViews(t, f), viewsBefore)
		}
		restored := restoredCopy(t, f)
		testenv.Equal(t, "scans and costs in a backup", scansAndCosts(t, restored), before)
		testenv.Equal(t, "repeated scans in a backup", rowsIn(t, restored, "spare_scans"), "0")

		testenv.Check(t, retractImport(t, f, 1))
		testenv.Equal(t, "scans that only the crashed import has", rowsIn(t, f, "published_scans"), "0")
		testenv.Check(t, upkeep.Rebuild(t.Context(), f.Ledger))
		testenv.Equal(t, "rows after a repair", rowsIn(t, f, "scans"), "0")
		if flavor != testenv.SQLite {
			testenv.Equal(t, "costs after a repair", rowsIn(t, f, "scan_costs"), "0")
		}

		refused(t, importScans(crashingAt(t, f, stagedScans), rows...), "crashed")
		testenv.Equal(t, "counts of the next import", countsOfScans(t, f, rows), meter.Counts{New: int64(len(rows))})
		nothingIsStaged(t, f)
	})
}

func TestStagedRepeatsOfScansStandOnceTheFirstImportIsRetracted(t *testing.T) {
	f, inTurn := withSomeScans(t, testenv.SQLite), withSomeScans(t, testenv.SQLite)
	rows := manyScans(store.ScansPerWrite + 100)
	countsOfScans(t, f, rows)
	countsInSmallImports(t, inTurn, rows)
	testenv.Check(t, retractImport(t, f, 1))
	testenv.Equal(t, "scans and costs", scansAndCosts(t, f), scansAndCosts(t, inTurn))
}

func TestStagedScansOfAnHourThatTheClockRepeatsInTheMonthBefore(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-04-25T00:00:00Z")
	f.MustApply(strings.Replace(scansAt(1024), "UTC", "America/St_Johns", 1), "2009-10-01T00:00:00Z")
	rows := manyScans(store.ScansPerWrite)
	for i := range 5 {
		rows = append(rows, fmt.Sprintf("2009-11-01T03:00:00Z,old%d,1,succeeded,", i))
	}
	testenv.Equal(t, "counts", countsOfScans(t, f, rows), meter.Counts{New: store.ScansPerWrite + 5})
	testenv.Equal(t, "stored scans", rowsIn(t, f, "published_scans"), fmt.Sprint(len(rows)))
}

func TestAnImportStartsAgainIfManyScansMayHaveChanged(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-07-01T00:00:00Z")
	f.MustApply(scansAt(1024), "2026-03-01T00:00:00Z")
	rows := manyScans(5 * store.ScansPerWrite)
	countsOfScans(t, f, rows)
	var isStaging []bool
	counts := countsOfScans(t, interrupted(t, f, func(int) {
		if rowsIn(t, f, stagedScans) == "0" {
			isStaging = append(isStaging, false)
			return
		}
		if !slices.Contains(isStaging, true) {
			countsOfScans(t, f, []string{"2026-03-01,first,1,succeeded,", "2026-06-30,last,1,succeeded,"})
		}
		isStaging = append(isStaging, true)
	}), rows)
	testenv.Equal(t, "whether it was staging", slices.Compact(isStaging), []bool{false, true, false, true, false})
	testenv.Equal(t, "counts", counts, meter.Counts{Repeated: int64(len(rows))})
}

func TestStagedScansOfSeveralAccountsAndFilesCountInTheirOrder(t *testing.T) {
	const accounts = "{currency: USD, timezone: UTC, accounts: [{name: default, scan_price: 5}, {name: b, scan_price: 7}]}"
	const header = "account,time,job_id,bytes,status,team\n"
	var earlier strings.Builder
	for _, row := range manyScans(store.ScansPerWrite * 3 / 4) {
		earlier.WriteString("default," + row + "\nb," + row + "\n")
	}
	later := "default,2026-04-24,j3,1,succeeded,ml\n" + "b,2026-03-26T01:00:00Z,j3,1,succeeded,ml\n"
	importFiles := func(t *testing.T, f *Fixture, names []string, texts ...string) meter.Counts {
		files := usagefile.New(testenv.Must(f.Catalog(t.Context())), f.Now(), usagefile.Options{})
		defer files.Close()
		for i, text := range texts {
			testenv.Check(t, files.Read(names[i], strings.NewReader(header+text)))
		}
		imported, _, err := ingest.Import(t.Context(), f.Ledger, ingest.ImportRequest{Files: files, Author: "test"})
		testenv.Check(t, err)
		return imported.Counts
	}
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		// Two of one name share an origin, as a workbook's sheets do.
		for _, names := range [][]string{{"a.csv", "b.csv"}, {"a.csv", "a.csv"}} {
			f, inTurn := New(t, flavor, "2026-04-25T00:00:00Z"), New(t, testenv.SQLite, "2026-04-25T00:00:00Z")
			f.MustApply(accounts, "2026-03-01T00:00:00Z")
			inTurn.MustApply(accounts, "2026-03-01T00:00:00Z")
			want := importFiles(t, inTurn, names, earlier.String())
			want.Add(importFiles(t, inTurn, names, later))
			testenv.Equal(t, "corrections", want.Corrected, 2)
			testenv.Equal(t, "counts", importFiles(t, f, names, earlier.String(), later), want)
			testenv.Equal(t, "invoices", f.JSON("2026-03", "2026-04"), inTurn.JSON("2026-03", "2026-04"))
			nothingIsStaged(t, f)
		}
	})
}
