package ledger_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

// silent is a source of usage that is never asked.
type silent struct{ meter.Poller }

func (silent) Kinds() []meter.Kind { return []meter.Kind{meter.Used} }

func TestALargeFleetsCursorMovesOnlyOnceAllItsPartsAreStored(t *testing.T) {
	const poolCount = ledger.PoolsPerPart + 1
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		var writesUntilFault atomic.Int64
		fault := func() error {
			if writesUntilFault.Add(-1) == 0 {
				return errors.New("the disk is full")
			}
			return nil
		}
		start := At("2026-03-02T10:30:00Z")
		f := Open(t, testenv.NewDatabase(t, flavor), NewClock(start+civil.Minute), store.Options{Fault: fault})
		sources := []*meter.Source{{Name: catalog.NameOf("m"), Poller: silent{}}}
		minute := civil.Span{From: start, To: start + civil.Minute}
		move := ingest.CursorMove{From: civil.Never, To: minute.To}
		fetched := ingest.Fetched{Source: sources[0], Kind: meter.Used, Span: minute, Move: &move}
		var yaml strings.Builder
		yaml.WriteString("currency: USD\ntimezone: UTC\npools:\n")
		for i := range poolCount {
			fmt.Fprintf(&yaml, "- {name: p%d, sizing: usage, on_demand_price: 1}\n", i)
			series := meter.RawSeries{Pool: fmt.Sprint("p", i), Points: []meter.RawPoint{{At: start, CU: 60_000}}}
			fetched.Answer.Series = append(fetched.Answer.Series, series)
		}
		f.MustApply(yaml.String(), start.String())
		testenv.Check(t, ingest.SetSources(t.Context(), f.Ledger, sources))
		cursor := func() civil.Instant {
			return testenv.Must(ingest.Resume(t.Context(), f.Ledger, sources[0], meter.Used)).From
		}

		writesUntilFault.Store(poolCount)
		if _, err := ingest.Record(t.Context(), f.Ledger, fetched, sources); err == nil {
			t.Fatal("the fault was lost")
		}
		testenv.Equal(t, "the cursor after a fault", cursor(), civil.Never)
		recorded := testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, sources))
		testenv.Equal(t, "values", recorded.New+recorded.Repeated, poolCount)
		testenv.Equal(t, "the cursor", cursor(), minute.To)

		testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, &ratecache.Checkpoints{}))
		testenv.Equal(t, "rated pools", lines(t, f.DB(), "SELECT count(*) FROM rated_hours"), []string{fmt.Sprint(poolCount)})
		testenv.Equal(t, "the total", f.Show("2026-03")[0].Total, fmt.Sprintf("%d.00", poolCount))
	})
}
