package ledger_test

import (
	"fmt"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// counting returns a ledger, and a function that counts the statements which a job writes to it.
func counting(t *testing.T, now string) (*Fixture, func(job func()) int) {
	writes := 0
	count := func() error {
		writes++
		return nil
	}
	f := Open(t, testenv.NewDatabase(t, testenv.SQLite), NewClock(At(now)), store.Options{Fault: count})
	return f, func(job func()) int {
		writes = 0
		job()
		return writes
	}
}

func TestSparseSamplesAreRatedByTheDay(t *testing.T) {
	f, writesOf := counting(t, "2026-03-21T00:00:00Z")
	f.MustApply(onePool, "2026-03-01T00:00:00Z")
	forAllDays := writesOf(f.MustRate)
	var rows []string
	for at := At("2026-03-01T00:00:00Z"); at < f.Now(); at += 15 * civil.Minute {
		rows = append(rows, fmt.Sprintf("%s,etl,a,3,", at))
	}
	f.MustImport(rows...)
	forSamples := writesOf(f.MustRate)
	if forSamples > forAllDays {
		t.Errorf("%d writes, where rating it all took %d", forSamples, forAllDays)
	}
	f.MustVerify()
}

func TestAPoolTooLargeToReadAheadIsRatedAllTheSame(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-04T00:00:00Z")
	f.MustApply(onePool, "2026-03-01T00:00:00Z")
	// Long names make 48 hours more than the 16 MiB that are read ahead.
	var rows []string
	for at := At("2026-03-01T00:00:00Z"); at < At("2026-03-03T00:00:00Z"); at += civil.Hour {
		for queue := range 3000 {
			rows = append(rows, fmt.Sprintf("%s,etl,%0120d,0.001,", at, queue))
		}
	}
	f.MustImport(rows...)
	f.MustRate()
	testenv.Equal(t, "counts", f.MustImport(rows...).Counts, meter.Counts{Repeated: int64(len(rows))})
	f.MustVerify()
}

func TestADamagedChunkCostsNoPoolItsNewSamples(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-02T00:05:00Z")
		f.MustApply(onePool+otherPool, "2026-03-02T00:00:00Z")
		f.MustImport("2026-03-02T00:00:00Z,etl,a,8,")
		testenv.Check(t, f.SQL("UPDATE heads SET packed = substr(packed, 1, 12)"))
		sources := []*meter.Source{{Name: catalog.NameOf("m")}}
		at := At("2026-03-02T00:01:00Z")
		polled := ingest.Fetched{Source: sources[0], Kind: meter.Used, Span: civil.Span{From: at, To: at + civil.Minute}}
		var streamed []meter.Streamed
		for _, pool := range []string{"etl", "other"} {
			points := []meter.RawPoint{{At: at, CU: 1000}}
			polled.Answer.Series = append(polled.Answer.Series, meter.RawSeries{Pool: pool, Points: points})
			samples := []meter.StreamedSample{{Millis: int64(at+90) * 1000, CU: 2000}}
			streamed = append(streamed, meter.Streamed{Kind: meter.Used, Pool: pool, Samples: samples})
		}
		got := testenv.Must(ingest.Record(t.Context(), f.Ledger, polled, sources))
		testenv.Equal(t, "recorded", fmt.Sprint(got.New, got.Dropped), "2 0")
		testenv.Check(t, ingest.Receive(t.Context(), f.Ledger, sources[0], streamed, sources))
		pools := testenv.Must(status.WithNextChanges(t.Context(), f.Ledger)).Pools
		testenv.Equal(t, "the pools' use", []catalog.MilliCU{pools[0].Used, pools[1].Used}, []catalog.MilliCU{2000, 2000})
	})
}
