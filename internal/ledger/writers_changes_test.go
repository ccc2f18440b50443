package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

const (
	hiddenChanges    = "staged_ranges WHERE holds = 'changes'"
	publishedChanges = "staged_ranges WHERE holds = 'published changes'"
)

var changedDays = civil.Span{From: At("2026-03-01T00:00:00Z"), To: At("2026-03-13T00:00:00Z")}

// busyRows has enough hours to be changed in two steps, and enough minutes in each for the report to borrow them.
func busyRows(leastCU int64) []string {
	var rows []string
	for at := changedDays.From; at < changedDays.To; at += civil.Minute {
		if minute := int64(at) / civil.Minute % 60; minute < 12 {
			rows = append(rows, fmt.Sprintf("%s,etl,a,%d,", at, leastCU+minute%3))
		}
	}
	return rows
}

// largeChange is made to a ledger whose only import has busyRows.
type largeChange func(t *testing.T, f *Fixture) error

var largeChanges = map[string]largeChange{
	"correction": func(_ *testing.T, f *Fixture) error {
		_, err := f.TryImport(Header + strings.Join(busyRows(9), "\n"))
		return err
	},
	"retraction": func(t *testing.T, f *Fixture) error { return retractImport(t, f, 1) },
}

func eachLargeChange(t *testing.T, test func(t *testing.T, f, inTurn *Fixture, change largeChange)) {
	withBusyRows := func(t *testing.T, flavor testenv.Flavor) *Fixture {
		f := withMarchOver(t, flavor)
		f.MustImport(busyRows(2)...)
		f.MustRate()
		return f
	}
	for name, change := range largeChanges {
		t.Run(name, func(t *testing.T) {
			testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
				test(t, withBusyRows(t, flavor), withBusyRows(t, testenv.SQLite), change)
			})
		})
	}
}

// historyOf describes the values of the pool etl, and those that they replaced.
func historyOf(t *testing.T, f *Fixture) []string {
	var history []string
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		history = append(history, fmt.Sprint("first hour ", testenv.Must(tx.Store.FirstFactHour("etl"))))
		for _, block := range testenv.Must(tx.Store.Facts("etl", changedDays)).Blocks {
			for _, series := range block.Series {
				history = append(history, fmt.Sprint(block.Hour, series.Queue, len(series.Points), series.Points[0].CU))
			}
		}
		return nil
	}))
	pool := testenv.Must(f.Catalog(t.Context())).Pool("etl")
	for _, c := range testenv.Must(ingest.Corrections(t.Context(), f.Ledger, pool, changedDays)) {
		history = append(history, fmt.Sprint(c.At, c.Queue, c.Old.CU, c.New.CU))
	}
	return history
}

func sameAsInTurn(t *testing.T, f, inTurn *Fixture) {
	t.Helper()
	testenv.Equal(t, "history", historyOf(t, f), historyOf(t, inTurn))
	testenv.Equal(t, "invoice", f.JSON("2026-03"), inTurn.JSON("2026-03"))
	f.MustRate()
	f.MustVerify()
}

func nothingIsStaged(t *testing.T, f *Fixture) {
	t.Helper()
	for _, table := range []string{"staged_ranges", "next_blocks", "next_replaced_blocks"} {
		testenv.Equal(t, "rows in "+table, rowsIn(t, f, table), "0")
	}
}

func TestALargeChangeShowsAllAtOnceWhileItIsRated(t *testing.T) {
	eachLargeChange(t, func(t *testing.T, f, inTurn *Fixture, change largeChange) {
		before := historyOf(t, inTurn)
		testenv.Check(t, change(t, inTurn))
		after := historyOf(t, inTurn)
		var seen []string
		testenv.Check(t, change(t, interrupted(t, f, func(int) {
			switch {
			case rowsIn(t, f, hiddenChanges) != "0":
				seen = append(seen, "hidden")
				testenv.Equal(t, "history while changes are hidden", historyOf(t, f), before)
			case rowsIn(t, f, publishedChanges) != "0":
				seen = append(seen, "published")
				testenv.Equal(t, "history while changes are moved", historyOf(t, f), after)
				f.MustRate()
			}
		})))
		testenv.Equal(t, "what was seen", slices.Compact(seen), []string{"hidden", "published"})
		nothingIsStaged(t, f)
		sameAsInTurn(t, f, inTurn)
	})
}

func TestALargeChangeGivesWayToAPush(t *testing.T) {
	const push = "2026-03-02T10:00:00Z,etl,a,5,"
	eachLargeChange(t, func(t *testing.T, f, inTurn *Fixture, change largeChange) {
		pushed := false
		testenv.Check(t, change(t, interrupted(t, f, func(int) {
			if !pushed && rowsIn(t, f, hiddenChanges) != "0" {
				pushed = true
				f.MustImport(push)
			}
		})))
		inTurn.MustImport(push)
		testenv.Check(t, change(t, inTurn))
		nothingIsStaged(t, f)
		sameAsInTurn(t, f, inTurn)
	})
}

func TestALargeChangeThatCrashesBeforeItIsPublishedNeverCounts(t *testing.T) {
	eachLargeChange(t, func(t *testing.T, f, inTurn *Fixture, change largeChange) {
		refused(t, change(t, crashingAt(t, f, hiddenChanges)), "crashed")
		sameAsInTurn(t, f, inTurn)
		sameAsInTurn(t, restoredCopy(t, f), inTurn)

		testenv.Check(t, upkeep.Rebuild(t.Context(), f.Ledger))
		nothingIsStaged(t, f)
		sameAsInTurn(t, f, inTurn)
	})
}

func TestALargeChangeThatCrashesOnceItIsPublishedCountsInFull(t *testing.T) {
	const push = "2026-03-02T10:00:00Z,etl,a,5,"
	eachLargeChange(t, func(t *testing.T, f, inTurn *Fixture, change largeChange) {
		testenv.Check(t, change(t, crashingAt(t, f, publishedChanges)))
		testenv.Check(t, change(t, inTurn))
		testenv.Equal(t, "ranges that it left", rowsIn(t, f, publishedChanges), "2")
		sameAsInTurn(t, f, inTurn)
		sameAsInTurn(t, restoredCopy(t, f), inTurn)

		f.MustImport(push)
		inTurn.MustImport(push)
		testenv.Equal(t, "ranges after a push to one", rowsIn(t, f, publishedChanges), "1")
		sameAsInTurn(t, f, inTurn)

		testenv.Check(t, upkeep.Rebuild(t.Context(), f.Ledger))
		nothingIsStaged(t, f)
		sameAsInTurn(t, f, inTurn)
	})
}

func TestDamageIsLookedForInTheRowsThatCount(t *testing.T) {
	for table, want := range map[string][]store.Damage{
		"blocks":               nil,
		"next_blocks":          {{Pool: "etl", Hour: changedDays.From, Part: store.DamagedSamples}},
		"next_replaced_blocks": {{Pool: "etl", Hour: changedDays.From, Part: store.DamagedKept}},
	} {
		f := withMarchOver(t, testenv.SQLite)
		f.MustImport(busyRows(2)...)
		testenv.Check(t, largeChanges["correction"](t, crashingAt(t, f, publishedChanges)))
		damaging := "UPDATE " + table + " SET packed = X'0102030405' WHERE hour = ?"
		testenv.Must(f.DB().ExecContext(t.Context(), damaging, int64(changedDays.From)))
		testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
			found, _, err := tx.Store.FindDamage("etl", changedDays)
			testenv.Equal(t, "damage with a bad row in "+table, found, want)
			return err
		}))
	}
}

func TestALargeWriteFirstMovesWhatACrashHasLeft(t *testing.T) {
	f := withMarchOver(t, testenv.SQLite)
	f.MustImport(busyRows(2)...)
	testenv.Check(t, retractImport(t, crashingAt(t, f, publishedChanges), 1))
	rows, ofEachPool := stagedRows()
	interrupted(t, f, func(int) {
		if rowsIn(t, f, "staged_ranges WHERE holds = 'blocks'") != "0" {
			testenv.Equal(t, "ranges to move once it stages", rowsIn(t, f, publishedChanges), "0")
		}
	}).MustImport(rows...)
	testenv.Equal(t, "values", storedValues(t, f), ofEachPool)
	nothingIsStaged(t, f)
}

func TestADraftThatComesBackToAnHourStoresItsLastValues(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		ctx := t.Context()
		var draft *store.Draft
		// It adds the odd hours and then the even ones, so that its ranges overlap. Then it changes them all, twice.
		const hours = 3000
		start := At("2025-01-01T00:00:00Z")
		all := civil.Span{From: start, To: start + hours*civil.Hour}
		testenv.Check(t, f.Store.Prepare(ctx, func(tx *store.Tx) error {
			put := func(from civil.Instant, stepSeconds int64, cu catalog.MilliCU) {
				for hour := from; hour < all.To; hour = hour.Add(stepSeconds) {
					block := meter.Block{Hour: hour, Series: []meter.Series{{Points: []meter.Point{{At: hour, CU: cu}}}}}
					testenv.Check(t, tx.PutHour(testenv.Must(tx.Facts("etl", block.Bounds())), block))
				}
			}
			put(start+civil.Hour, 2*civil.Hour, 1000)
			put(start, 2*civil.Hour, 1000)
			put(start, civil.Hour, 2000)
			put(start, civil.Hour, 3000)
			draft = tx.TakeDraft()
			return nil
		}))
		for step, err := range draft.StagingSteps() {
			testenv.Check(t, err)
			testenv.Check(t, f.Store.Write(ctx, func(tx *store.Tx) error { return tx.Stage(step, 99) }))
		}
		testenv.Check(t, f.Store.Write(ctx, func(tx *store.Tx) error { return tx.Publish(draft) }))
		testenv.Check(t, ingest.ClearAllStaged(ctx, f.Ledger))

		readAll := func(tx *store.Tx) (store.Facts, error) { return tx.Facts("etl", all) }
		counts := map[catalog.MilliCU]int{}
		for _, block := range testenv.Must(ledger.ReadStore(ctx, f.Ledger, readAll)).Blocks {
			counts[block.Series[0].Points[0].CU]++
		}
		testenv.Equal(t, "hours by their value", counts, map[catalog.MilliCU]int{3000: hours})
	})
}
