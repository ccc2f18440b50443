package ledger_test

import (
	"context"
	"errors"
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
	"poolmeter/meter/usagefile"
)

func TestAnInterruptedImportDeletesItsStagedJobs(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		db := f.DB()
		rowsOfJobs := func() string { return lines(t, db, "SELECT count(*) FROM jobs")[0] }
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		importing := interrupted(t, f, func(int) {
			if rowsOfJobs() != "0" {
				interrupt()
			}
		})
		files := usagefile.New(testenv.Must(f.Catalog(ctx)), f.Now(), usagefile.Options{})
		defer files.Close()
		testenv.Check(t, files.Read("jobs.csv", strings.NewReader(manyJobs())))
		_, _, err := ingest.Import(ctx, importing.Ledger, ingest.ImportRequest{Files: files, Author: "test"})
		testenv.Equal(t, "it was interrupted", errors.Is(err, context.Canceled), true)
		testenv.Equal(t, "rows", rowsOfJobs(), "0")
	})
}

func TestTheJobsOfACrashedImportAreNoFirstFactAndARepairDeletesThem(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		f := withMarchOver(t, flavor)
		testenv.Must(f.TryImport("job_id,pool,start,end,cu\nkept,etl,2026-03-20T00:00:00Z,2026-03-20T01:00:00Z,2"))
		early := civil.Span{From: At("2026-02-01T00:00:00Z"), To: At("2026-02-01T01:00:00Z")}
		testenv.Check(t, f.Update(ctx, func(tx *ledger.Tx) error {
			_, err := tx.Store.StageJobs("etl", []meter.Job{{Span: early, ID: "left", CU: 1000, Owner: &meter.Owner{}}}, 99)
			return err
		}))
		firstStart := func(tx *store.Tx) (civil.Instant, error) { return tx.FirstJobStart("etl") }
		first := testenv.Must(ledger.ReadStore(ctx, f.Ledger, firstStart))
		testenv.Equal(t, "the first job's start", first, At("2026-03-20T00:00:00Z"))
		f.MustVerify()

		testenv.Check(t, upkeep.Rebuild(ctx, f.Ledger))
		testenv.Equal(t, "rows after a repair", lines(t, f.DB(), "SELECT job_id FROM jobs"), []string{"kept"})
		testenv.Equal(t, "staged ranges", lines(t, f.DB(), "SELECT count(*) FROM staged_ranges"), []string{"0"})
	})
}

func TestALargeImportOutranksASourceThatFirstSendsWhileItIsPrepared(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		at := At("2026-04-04T23:10:00Z")
		minute := civil.Span{From: at, To: at + civil.Minute}
		sources := []*meter.Source{{Name: catalog.NameOf("live")}}
		poll := func(cu catalog.MilliCU) {
			fetched := ingest.Fetched{Source: sources[0], Kind: meter.Actual, Span: minute}
			fetched.Answer.Series = []meter.RawSeries{{Pool: "etl", Points: []meter.RawPoint{{At: at, CU: cu}}}}
			testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, sources))
		}
		request := requestOf(t, f, append(hourlyRows("a", 8), "2026-04-04T23:10:00Z,etl,,,16"), func() { poll(16_000) })
		_, _, err := ingest.Import(t.Context(), f.Ledger, request)
		testenv.Check(t, err)
		poll(32_000)

		readMinute := func(tx *store.Tx) (store.Facts, error) { return tx.Facts("etl", minute) }
		facts := testenv.Must(ledger.ReadStore(t.Context(), f.Ledger, readMinute))
		testenv.Equal(t, "the reading", facts.Blocks[0].Series[0].Points[0].CU, 16_000)
	})
}
