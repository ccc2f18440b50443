package ledger_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// stagedRows has enough hours of two pools to be staged in two steps.
func stagedRows() (rows []string, ofEachPool int64) {
	for at := At("2026-03-01T00:00:00Z"); at < At("2026-04-01T00:00:00Z"); at += civil.Hour {
		rows = append(rows, fmt.Sprintf("%s,etl,a,8,", at), fmt.Sprintf("%s,other,a,8,", at))
	}
	return rows, int64(len(rows) / 2)
}

func rowsIn(t *testing.T, f *Fixture, table string) string {
	db := f.DB()
	defer db.Close()
	return lines(t, db, "SELECT count(*) FROM "+table)[0]
}

// crashingAt returns a writer that fails from the moment that a table has rows, and so leaves what it has staged.
func crashingAt(t *testing.T, f *Fixture, table string) *Fixture {
	crashed := false
	return Open(t, f.Location, f.Clock, store.Options{
		BeforeTransaction: func(context.Context) { crashed = crashed || rowsIn(t, f, table) != "0" },
		Fault: func() error {
			if crashed {
				return errors.New("crashed")
			}
			return nil
		},
	})
}

func restoredCopy(t *testing.T, f *Fixture) *Fixture {
	var backup bytes.Buffer
	testenv.Must(upkeep.Backup(t.Context(), f.Ledger, &backup))
	restored := New(t, testenv.SQLite, f.Now().String())
	testenv.Must(upkeep.Restore(t.Context(), restored.Ledger, &backup))
	return restored
}

func retractImport(t *testing.T, f *Fixture, number int64) error {
	_, _, err := ingest.Retract(t.Context(), f.Ledger, ingest.RetractRequest{Import: number, Author: "test"})
	return err
}

func importUntilItHasRows(t *testing.T, f *Fixture, rows []string, table string) {
	_, err := crashingAt(t, f, table).TryImport(Header + strings.Join(rows, "\n"))
	refused(t, err, "crashed")
}

func TestStagedHoursShowAllAtOnceAndGiveWayToAPush(t *testing.T) {
	const push = "2026-03-02T10:30:00Z,etl,b,4,"
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rows, ofEachPool := stagedRows()
		var pushed int64
		importing := interrupted(t, f, func(int) {
			if rowsIn(t, f, "staged_ranges") == "0" {
				return
			}
			testenv.Equal(t, "values while some are staged", storedValues(t, f), pushed)
			if pushed == 0 {
				f.MustImport(push)
				pushed++
			}
		})
		importing.MustImport(rows...)
		testenv.Equal(t, "pushes", pushed, 1)
		testenv.Equal(t, "values", storedValues(t, f), ofEachPool+1)
		testenv.Equal(t, "staged ranges", rowsIn(t, f, "staged_ranges"), "0")
		f.MustRate()
		f.MustVerify()

		inTurn := withMarchOver(t, testenv.SQLite)
		inTurn.MustImport(push)
		inTurn.MustImport(rows...)
		testenv.Equal(t, "invoice", f.JSON("2026-03"), inTurn.JSON("2026-03"))
	})
}

func TestTheHoursOfACrashedImportNeverCount(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		before := f.JSON("2026-03")
		rows, ofEachPool := stagedRows()
		importUntilItHasRows(t, f, rows, "blocks")
		testenv.Equal(t, "whether it left rows", rowsIn(t, f, "blocks") != "0", true)
		testenv.Equal(t, "invoice", f.JSON("2026-03"), before)
		firstHour := func(tx *store.Tx) (civil.Instant, error) { return tx.FirstFactHour("etl") }
		first := testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, firstHour))
		testenv.Equal(t, "there is a first fact", first < f.Now(), false)
		f.MustRate()
		f.MustVerify()

		testenv.Equal(t, "rows in a backup", rowsIn(t, restoredCopy(t, f), "blocks"), "0")

		testenv.Check(t, upkeep.Rebuild(t.Context(), f.Ledger))
		testenv.Equal(t, "rows after a repair", rowsIn(t, f, "blocks"), "0")

		importUntilItHasRows(t, f, rows, "blocks")
		testenv.Equal(t, "new values of the next import", f.MustImport(rows...).New, 2*ofEachPool)
		testenv.Equal(t, "values", storedValues(t, f), ofEachPool)
	})
}

func TestStagedRepeatsCountOnlyOnceTheirImportDoes(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		rows, ofEachPool := stagedRows()
		first := f.MustImport(rows...).Imports[0].Number
		importUntilItHasRows(t, f, rows, "spare_blocks")
		again := f.MustImport(rows...).Imports[0].Number

		testenv.Check(t, retractImport(t, f, first))
		testenv.Equal(t, "values that the repeat brought too", storedValues(t, f), ofEachPool)
		testenv.Check(t, retractImport(t, f, again))
		testenv.Equal(t, "values that only the crashed import brought", storedValues(t, f), 0)
	})
}
