package ledger_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/auth"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/testenv"
)

func TestVerifyCountsNoHourBeforeAPoolBegan(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-01T12:00:00Z")
	f.MustApply(onePool, "2026-03-01T09:00:00Z")
	f.MustRate()
	testenv.Equal(t, "hours", testenv.Must(upkeep.Verify(t.Context(), f.Ledger)).Hours, 3)
}

func TestVerifyFindsWhatDiffersAndRepairMendsIt(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withOnePool(t, flavor)
		f.MustImport("2026-03-01T10:00:00Z,etl,a,8,")
		f.MustRate()
		differences := func() []string { return testenv.Must(upkeep.Verify(t.Context(), f.Ledger)).Differences }

		// These rows fit their checksums, but are of other facts.
		for _, table := range []string{"rated_hours", "day_sums"} {
			testenv.Check(t, f.SQL("CREATE TABLE earlier_"+table+" AS SELECT * FROM "+table))
		}
		f.MustImport("2026-03-01T10:00:00Z,etl,a,9,")
		f.MustRate()
		want := f.JSON("2026-03")
		for _, table := range []string{"rated_hours", "day_sums"} {
			testenv.Check(t, f.SQL("DELETE FROM "+table))
			testenv.Check(t, f.SQL("INSERT INTO "+table+" SELECT * FROM earlier_"+table))
		}
		testenv.Equal(t, "differences", differences(), []string{
			`pool "etl": the rated hour of 2026-03-01 10:00 is not what the facts give`,
			`pool "etl": the rated day of 2026-03-01 00:00 is not what the facts give`,
		})
		testenv.Check(t, upkeep.Rebuild(t.Context(), f.Ledger))
		testenv.Equal(t, "differences after the repair", differences(), nil)
		testenv.Equal(t, "invoice", f.JSON("2026-03"), want)
	})
}

func TestABrokenPoolDoesNotHoldUpTheOthers(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-02T00:00:00Z")
		f.MustApply(onePool+otherPool, "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-01T23:59:00Z,etl,a,8,")
		testenv.Check(t, f.SQL("UPDATE heads SET packed = substr(packed, 1, 12)"))
		refused(t, ratecache.RateAll(t.Context(), f.Ledger), `rating pool "etl"`)

		verified := testenv.Must(upkeep.Verify(t.Context(), f.Ledger))
		testenv.Equal(t, "hours of the other pool that are rated", verified.Hours, 24)
		current := testenv.Must(status.WithNextChanges(t.Context(), f.Ledger))
		if len(current.Pools) != 1 || current.Broken == nil {
			t.Errorf("status has %d pools, and broken is %v", len(current.Pools), current.Broken)
		}
	})
}

func TestABackupMovesTheLedgerToAnyDatabase(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		source := newWorld(rand.New(rand.NewPCG(3, 3))).newLedger(t, testenv.SQLite)
		source.MustImport("2026-10-31T00:00:00Z,q,a,1,")
		source.MustImport("2026-10-31T00:00:00Z,q,a,2,")
		source.MustClose("2026-10")
		source.MustImport("2026-10-31T00:00:00Z,q,,,128")
		secret := testenv.Must(auth.CreateToken(ctx, source.Ledger, catalog.NameOf("ci"), auth.Admin, "test"))
		var backup, again bytes.Buffer
		testenv.Must(upkeep.Backup(ctx, source.Ledger, &backup))

		target := New(t, flavor, worldOver)
		withoutItsEnd := backup.Bytes()[:backup.Len()-9]
		_, err := upkeep.Restore(ctx, target.Ledger, bytes.NewReader(withoutItsEnd))
		refused(t, err, "cut short")

		testenv.Must(upkeep.Restore(ctx, target.Ledger, bytes.NewReader(backup.Bytes())))
		target.MustRate()
		target.MustVerify()
		testenv.Equal(t, "invoices", target.JSON(worldMonths...), source.JSON(worldMonths...))
		testenv.Equal(t, "token", testenv.Must(auth.Authenticate(ctx, target.Ledger, secret)).Name, "ci")
		testenv.Must(upkeep.Backup(ctx, target.Ledger, &again))
		testenv.Equal(t, "a backup of the restored ledger is the same", bytes.Equal(again.Bytes(), backup.Bytes()), true)

		_, err = upkeep.Restore(ctx, target.Ledger, &backup)
		refused(t, err, "not empty")
	})
}
