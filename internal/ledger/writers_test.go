package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/invalidate"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
	"poolmeter/rating/impact"
)

// These tests put one process's writes between another's transactions, or inside one, and need no timing.

// interrupted returns a second process, before each of whose transactions a function is called with its number.
func interrupted(t *testing.T, f *Fixture, between func(transaction int)) *Fixture {
	count := 0
	return Open(t, f.Location, f.Clock, store.Options{BeforeTransaction: func(context.Context) {
		count++
		between(count)
	}})
}

// withMarchOver has the pools etl and other.
func withMarchOver(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-04-05T00:00:00Z")
	f.MustApply(onePool+otherPool, "2026-03-01T00:00:00Z")
	return f
}

// hourlyRows is too large to be imported in one transaction.
func hourlyRows(queue string, cu int) []string {
	var rows []string
	for at := At("2026-03-01T00:00:00Z"); at < At("2026-03-11T00:00:00Z"); at += civil.Hour {
		rows = append(rows, fmt.Sprintf("%s,etl,%s,%d,", at, queue, cu))
	}
	return rows
}

// watchedFiles calls a function each time that half of the hours have been merged.
type watchedFiles struct {
	*usagefile.Import
	halfway func()
}

func (w watchedFiles) Blocks(visit func(meter.Delivery) error) error {
	var visited int64
	return w.Import.Blocks(func(delivery meter.Delivery) error {
		visited++
		if visited == w.Size().Blocks/2 {
			w.halfway()
		}
		return visit(delivery)
	})
}

func requestOf(t *testing.T, f *Fixture, rows []string, halfway func()) ingest.ImportRequest {
	files := usagefile.New(testenv.Must(f.Catalog(t.Context())), f.Now(), usagefile.Options{})
	t.Cleanup(func() { files.Close() })
	testenv.Check(t, files.Read("large.csv", strings.NewReader(Header+strings.Join(rows, "\n"))))
	return ingest.ImportRequest{Files: watchedFiles{Import: files, halfway: halfway}, Author: "test"}
}

// storedValues counts the samples and readings of the pool etl.
func storedValues(t *testing.T, f *Fixture) (count int64) {
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		facts, err := tx.Store.Facts("etl", civil.Span{From: At("2026-03-01T00:00:00Z"), To: tx.Now})
		for _, block := range facts.Blocks {
			count += block.PointCount()
		}
		return err
	}))
	return count
}

func TestPushesGoThroughDuringALargeImportAndNoneIsLost(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rows := hourlyRows("a", 8)
		var pushes []string
		request := requestOf(t, f, rows, func() {
			testenv.Equal(t, "values that readers see", storedValues(t, f), int64(len(pushes)))
			pushes = append(pushes, fmt.Sprintf("2026-03-02T10:%02d:00Z,etl,b,4,", len(pushes)))
			f.MustImport(pushes[len(pushes)-1])
			f.MustRate()
		})
		imported, _, err := ingest.Import(t.Context(), f.Ledger, request)
		testenv.Check(t, err)
		testenv.Equal(t, "tries, the second of which holds back the contested hour", len(pushes), 2)
		testenv.Equal(t, "counts", imported.Counts, meter.Counts{New: int64(len(rows))})
		testenv.Equal(t, "its number", imported.Imports[0].Number, 3)
		testenv.Equal(t, "stored values", storedValues(t, f), int64(len(rows)+len(pushes)))
		f.MustVerify()

		inTurn := withMarchOver(t, testenv.SQLite)
		inTurn.MustImport(append(pushes, rows...)...)
		testenv.Equal(t, "invoice", f.JSON("2026-03"), inTurn.JSON("2026-03"))
	})
}

func TestAnImportThatIsAlwaysSpoiltEndsAllTheSame(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rows := hourlyRows("a", 8)
		pushes := 0
		busy := interrupted(t, f, func(transaction int) {
			pushes++
			f.MustImport(fmt.Sprintf("2026-03-02T%02d:00:00Z,etl,b,4,", transaction))
		})
		busy.MustImport(rows...)
		testenv.Equal(t, "stored values", storedValues(t, f), int64(len(rows)+pushes))
		f.MustVerify()
	})
}

func TestALargeImportThatFailsStoresNothing(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rows := hourlyRows("a", 8)
		_, err := f.TryImport(Header + strings.Join(append(rows, "2026-03-10T23:00:00Z,etl,a,9,"), "\n"))
		refused(t, err, "rows 241 and 242")
		for _, failAt := range []int{1, 3, 100, len(rows)} {
			statements := 0
			crashing := Open(t, f.Location, f.Clock, store.Options{Fault: func() error {
				statements++
				if statements >= failAt {
					return errors.New("crashed")
				}
				return nil
			}})
			_, err := crashing.TryImport(Header + strings.Join(rows, "\n"))
			refused(t, err, "crashed")
			testenv.Equal(t, "stored values", storedValues(t, f), 0)
		}
		imported := f.MustImport(rows...)
		testenv.Equal(t, "counts", imported.Counts, meter.Counts{New: int64(len(rows))})
		testenv.Equal(t, "its number", imported.Imports[0].Number, 1)
		testenv.Equal(t, "origins", lines(t, f.DB(), "SELECT count(*) FROM origins"), []string{"1"})
	})
}

func TestADryRunHoldsUpNobodyAndSaysWhatTheImportDoes(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		f.MustImport(hourlyRows("", 8)...)
		f.MustRate()
		var rows []string
		for _, row := range hourlyRows("", 9) {
			rows = append(rows, row+"64")
		}
		before := f.Show("2026-03")[0].Total
		request := requestOf(t, f, rows, func() { f.MustImport("2026-04-04T10:00:00Z,etl,b,4,") })
		request.DryRun = true
		_, preview, err := ingest.Import(t.Context(), f.Ledger, request)
		testenv.Check(t, err)
		testenv.Equal(t, "the total after the dry run", f.Show("2026-03")[0].Total, before)

		f.MustImport(rows...)
		after := f.Show("2026-03")[0].Total
		march := preview.Invoices[0]
		testenv.Equal(t, "the preview's total before", march.Before.Total.String(), before)
		testenv.Equal(t, "the preview's total after", march.After.Total.String(), after)
		testenv.Equal(t, "the import changes the total", before != after, true)
	})
}

func TestNoRatingIsTakenAsGoodAfterItsFactsHaveChanged(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		f.MustRate()
		pushReading := func(cu int) { f.MustImport(fmt.Sprintf("2026-03-02T10:00:00Z,etl,,,%d", cu)) }
		wanted := ratecache.Wanted{"etl": {civil.Always}}
		rivals := map[string]func(transaction int){
			"pushes": func(transaction int) { pushReading(20 + transaction) },
			"pushes that are rated at once": func(transaction int) {
				pushReading(30 + transaction)
				f.MustRate()
			},
			"revisions": func(transaction int) {
				price := fmt.Sprint("on_demand_price: ", 2+transaction)
				f.MustApply(replaced(onePool, "on_demand_price: 0.5", price)+otherPool, "2026-03-01T00:00:00Z")
			},
		}
		for name, rival := range rivals {
			pushReading(64)
			testenv.Check(t, ratecache.Rate(t.Context(), interrupted(t, f, rival).Ledger, wanted))
			f.MustVerify()
			stale := testenv.Must(ledger.Read(t.Context(), f.Ledger, (*ledger.Tx).AllStale))
			stillStale := stale["etl"].Overlaps(civil.Span{From: At("2026-03-02T10:00:00Z"), To: At("2026-03-02T11:00:00Z")})
			testenv.Equal(t, "the busy hour is left unrated, beside "+name, stillStale, false)
		}
	})
}

func TestACloseBillsAllThatCameBeforeItsLastStep(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		var lastDraft string
		busy := interrupted(t, f, func(transaction int) {
			f.MustImport(fmt.Sprintf("2026-03-02T%02d:00:00Z,etl,,,64", transaction))
			lastDraft = f.Show("2026-03")[0].Total
		})
		issued := busy.MustClose("2026-03")
		testenv.Equal(t, "total", issued[0].Total.String(), lastDraft)
		testenv.Equal(t, "number", issued[0].Number, 1)
		f.MustVerify()
	})
}

func TestLiveMinutesDoNotSpoilAClose(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		f.MustImport(hourlyRows("a", 8)...)
		transactions := 0
		live := interrupted(t, f, func(transaction int) {
			transactions = transaction
			f.MustImport(fmt.Sprintf("2026-04-04T23:%02d:00Z,etl,a,8,", transaction))
		})
		live.MustClose("2026-03")
		testenv.Equal(t, "transactions: one to prepare, and one to publish", transactions, 2)
		f.MustVerify()
	})
}

func TestACloseThatLosesItsNumberTakesTheNext(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-06-10T00:00:00Z")
		f.MustApply(subscribedAt(100, 0), "2026-01-01T00:00:00Z")
		overtakenBy := func(month string) *Fixture {
			return interrupted(t, f, func(transaction int) {
				if transaction == 2 {
					f.MustClose(month)
				}
			})
		}
		testenv.Equal(t, "February's number", overtakenBy("2026-01").MustClose("2026-02")[0].Number, 2)
		testenv.Equal(t, "second invoices for March", len(overtakenBy("2026-03").MustClose("2026-03")), 0)
		f.MustVerify()
	})
}

func TestARetractionSparesAPushThatOvertakesIt(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		f.MustImport(hourlyRows("a", 8)...)
		pushes := 0
		busy := interrupted(t, f, func(transaction int) {
			pushes++
			f.MustImport(fmt.Sprintf("2026-03-02T10:%02d:00Z,etl,b,4,", transaction))
		})
		_, _, err := ingest.Retract(t.Context(), busy.Ledger, ingest.RetractRequest{Import: 1, Author: "test"})
		testenv.Check(t, err)
		testenv.Equal(t, "stored values", storedValues(t, f), int64(pushes))
		f.MustVerify()
	})
}

func TestALeaderThatIsDeposedWhileItPreparesPublishesNothing(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		f := withMarchOver(t, flavor)
		takeLease := func(holder string) control.Lease {
			return *testenv.Must(control.TakeLease(ctx, f.Ledger, testenv.Must(control.CurrentLease(ctx, f.Ledger)), holder))
		}
		for name, work := range map[string]func(*ledger.Ledger) error{
			"rating": func(l *ledger.Ledger) error { return ratecache.Rate(ctx, l, ratecache.Wanted{"etl": {civil.Always}}) },
			"closing": func(l *ledger.Ledger) error {
				_, _, err := billing.Close(ctx, l, billing.CloseRequest{Month: Month("2026-03")})
				return err
			},
		} {
			leader := interrupted(t, f, func(transaction int) {
				if transaction == 2 {
					takeLease("second")
				}
			})
			testenv.Equal(t, name+" is fenced", errors.Is(work(leader.Under(takeLease("first"))), ledger.ErrFenced), true)
		}
		const written = "SELECT (SELECT count(*) FROM rated_hours) + (SELECT count(*) FROM invoices)"
		testenv.Equal(t, "rows written", lines(t, f.DB(), written), []string{"0"})
	})
}

func lockETL(tx *ledger.Tx) []store.Subject { return store.PoolSubjects(tx.History.Pool("etl")) }

func TestOnPostgreSQLAWriterHoldsUpOnlyItsOwnPool(t *testing.T) {
	f := withMarchOver(t, testenv.PostgreSQL)
	testenv.Check(t, f.UpdatePart(t.Context(), lockETL, func(*ledger.Tx) error {
		f.MustImport("2026-04-04T10:00:00Z,other,,4,")

		// This can only time out, however slow the machine is.
		soon, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		err := f.UpdatePart(soon, lockETL, func(*ledger.Tx) error { return nil })
		testenv.Equal(t, "a second writer to the pool waits", ledger.Unavailable(err), true)
		return nil
	}))
}

func TestAWriteThatBreaksTheLockingRuleFailsOnEveryDatabase(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		err := f.UpdatePart(t.Context(), lockETL, func(tx *ledger.Tx) error {
			return invalidate.In(tx).Pools(invalidate.PoolTime{Pool: tx.History.Pool("other"), Time: civil.Set{civil.Always}})
		})
		refused(t, err, "had not locked")

		account := func(*ledger.Tx) []store.Subject { return []store.Subject{store.AccountSubject("default")} }
		thenThePool := func(tx *ledger.Tx) error { return tx.Store.Lock(lockETL(tx)...) }
		err = f.UpdatePart(t.Context(), account, thenThePool)
		refused(t, err, "out of order")
	})
}

// manyJobs is a file with enough jobs to be staged, one every 20 seconds from the start of March.
func manyJobs() string {
	rows := []string{"job_id,pool,start,end,cu,queue"}
	for i := range int64(9000) {
		start := At("2026-03-01T00:00:00Z").Add(20 * i)
		rows = append(rows, fmt.Sprintf("j%d,etl,%s,%s,2,a", i, start, start+civil.Minute))
	}
	return strings.Join(rows, "\n")
}

// jobsByImport counts the jobs of the pool etl that readers see. A backup must have as many.
func jobsByImport(t *testing.T, f *Fixture) map[int32]int {
	counts := map[int32]int{}
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		jobs, err := tx.Jobs(tx.History.Pool("etl"), civil.Span{From: At("2026-03-01T00:00:00Z"), To: tx.Now}, true)
		for _, job := range jobs {
			counts[job.Import]++
		}
		return err
	}))
	var want []string
	for _, number := range slices.Sorted(maps.Keys(counts)) {
		want = append(want, fmt.Sprintf("%d|%d", number, counts[number]))
	}
	inBackup := lines(t, f.DB(), "SELECT import, count(*) FROM published_jobs GROUP BY 1 ORDER BY 1")
	testenv.Equal(t, "jobs for a backup", inBackup, want)
	return counts
}

func TestStagedJobsShowAllAtOnceAndGiveWayToAPush(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		const push = "job_id,pool,start,end,cu,queue\n" +
			"j0,etl,2026-03-01T00:00:00Z,2026-03-01T00:01:00Z,9,a\n" +
			"pushed,etl,2026-03-01T00:00:01Z,2026-03-01T00:01:00Z,9,a"
		visible := map[int32]int{}
		slow := interrupted(t, f, func(int) {
			if lines(t, f.DB(), "SELECT count(*) FROM staged_ranges")[0] == "0" {
				return
			}
			testenv.Equal(t, "jobs while some are staged", jobsByImport(t, f), visible)
			if len(visible) == 0 {
				testenv.Equal(t, "the push's counts", testenv.Must(f.TryImport(push)).Counts, meter.Counts{New: 2})
				visible[1] = 2
			}
			f.MustRate()
		})
		imported := testenv.Must(slow.TryImport(manyJobs()))
		testenv.Equal(t, "counts", imported.Counts, meter.Counts{New: 8999, Corrected: 1})
		testenv.Equal(t, "jobs", jobsByImport(t, f), map[int32]int{1: 1, 2: 9000})
		f.MustVerify()

		_, _, err := ingest.Retract(t.Context(), f.Ledger, ingest.RetractRequest{Import: 2, Author: "test"})
		testenv.Check(t, err)
		testenv.Equal(t, "jobs after the retraction", jobsByImport(t, f), map[int32]int{1: 2})
	})
}

func TestStagedJobsOfAFailedImportNeverCount(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rowsOfJobs := func() string { return lines(t, f.DB(), "SELECT count(*) FROM jobs")[0] }
		clash := []string{"2026-03-01T09:00:00Z,etl,a,1,", "2026-03-01T09:00:00Z,etl,a,2,"}
		request := requestOf(t, f, clash, func() {})
		testenv.Check(t, request.Files.(watchedFiles).Read("jobs.csv", strings.NewReader(manyJobs())))
		_, _, err := ingest.Import(t.Context(), f.Ledger, request)
		refused(t, err, "rows 2 and 3")
		testenv.Equal(t, "rows after a refusal", rowsOfJobs(), "0")

		statements := 0
		crashing := Open(t, f.Location, f.Clock, store.Options{Fault: func() error {
			statements++
			if statements > 6000 {
				return errors.New("crashed")
			}
			return nil
		}})
		_, err = crashing.TryImport(manyJobs())
		refused(t, err, "crashed")
		testenv.Equal(t, "rows after a crash", rowsOfJobs(), "4320")
		testenv.Equal(t, "jobs after a crash", jobsByImport(t, f), map[int32]int{})

		testenv.Equal(t, "counts of the next try", testenv.Must(f.TryImport(manyJobs())).Counts, meter.Counts{New: 9000})
		testenv.Equal(t, "jobs", jobsByImport(t, f), map[int32]int{1: 9000})
	})
}

func TestADryRunOfJobsAndScansNeedsNoWriteAndSaysWhatTheRealOneDoes(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		f := New(t, flavor, "2026-04-05T00:00:00Z")
		f.MustApply(`{currency: USD, timezone: UTC, accounts: [{name: default, scan_price: 2}],
  pools: [{name: hpc, sizing: usage, on_demand_price: 1}]}`, "2026-03-01T00:00:00Z")
		readOnly := Open(t, f.Location, f.Clock, store.Options{Fault: func() error { return errors.New("a write") }})
		// check makes a dry run on the ledger that takes no write, and the real one on the other.
		check := func(what string, change func(l *ledger.Ledger, dryRun bool) (*impact.Preview, error)) {
			f.MustRate()
			march := testenv.Must(change(readOnly.Ledger, true)).Invoices[0]
			testenv.Must(change(f.Ledger, false))
			testenv.Equal(t, "the total after "+what, march.After.Total.String(), f.Show("2026-03")[0].Total)
			testenv.Equal(t, what+" changes it", march.After.Total.String() != march.Before.Total.String(), true)
		}
		const jobs, scans = "job_id,pool,start,end,cu\n", "time,job_id,bytes,status\n"
		for i, file := range []string{
			jobs + "a,hpc,2026-03-02T00:00:00Z,2026-03-05T00:00:00Z,2\nb,hpc,2026-03-02T01:00:00Z,2026-03-02T02:00:00Z,3",
			jobs + "a,hpc,2026-03-02T00:00:00Z,2026-03-04T00:00:00Z,5\nc,hpc,2026-03-09T01:00:00Z,2026-03-09T02:00:00Z,7",
			scans + "2026-03-02T00:00:00Z,a,5000000000000,succeeded\n2026-03-03T00:00:00Z,b,7000000000000,succeeded",
			scans + "2026-03-04T00:00:00Z,a,9000000000000,succeeded\n2026-03-05T00:00:00Z,c,1000000000000,succeeded",
		} {
			check(fmt.Sprint("import ", i+1), func(l *ledger.Ledger, dryRun bool) (*impact.Preview, error) {
				files := usagefile.New(testenv.Must(f.Catalog(ctx)), f.Now(), usagefile.Options{})
				defer files.Close()
				testenv.Check(t, files.Read("file.csv", strings.NewReader(file)))
				_, preview, err := ingest.Import(ctx, l, ingest.ImportRequest{Files: files, DryRun: dryRun})
				return preview, err
			})
		}
		for _, number := range []int64{4, 2} {
			check(fmt.Sprint("retracting ", number), func(l *ledger.Ledger, dryRun bool) (*impact.Preview, error) {
				_, preview, err := ingest.Retract(ctx, l, ingest.RetractRequest{Import: number, DryRun: dryRun})
				return preview, err
			})
		}
	})
}
