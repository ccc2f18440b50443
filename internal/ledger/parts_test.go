package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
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

const largePoolCount = ledger.MostPoolsUndivided + 1

var silentSources = []*meter.Source{{Name: catalog.NameOf("m"), Poller: silent{}}}

// applyLargeFleet makes pools that cost 1 for a minute of 60 CUs.
func applyLargeFleet(t *testing.T, f *Fixture, start civil.Instant) {
	var yaml strings.Builder
	yaml.WriteString("currency: USD\ntimezone: UTC\npools:\n")
	for i := range largePoolCount {
		fmt.Fprintf(&yaml, "- {name: p%d, sizing: usage, on_demand_price: 1, hold: 1m}\n", i)
	}
	f.MustApply(yaml.String(), start.String())
	testenv.Check(t, ingest.SetSources(t.Context(), f.Ledger, silentSources))
}

// minuteOfLargeFleet has 60 CUs for each pool.
func minuteOfLargeFleet(start civil.Instant) ingest.Fetched {
	minute := civil.Span{From: start, To: start + civil.Minute}
	fetched := ingest.Fetched{Source: silentSources[0], Kind: meter.Used, Span: minute}
	for i := range largePoolCount {
		series := meter.RawSeries{Pool: fmt.Sprint("p", i), Points: []meter.RawPoint{{At: start, CU: 60_000}}}
		fetched.Answer.Series = append(fetched.Answer.Series, series)
	}
	return fetched
}

func TestALargeFleetsCursorMovesOnlyOnceAllItsPartsAreStored(t *testing.T) {
	const poolCount = largePoolCount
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
		sources := silentSources
		fetched := minuteOfLargeFleet(start)
		fetched.Move = &ingest.CursorMove{From: civil.Never, To: fetched.Span.To}
		applyLargeFleet(t, f, start)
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
		testenv.Equal(t, "the cursor", cursor(), fetched.Span.To)

		testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, &ratecache.Checkpoints{}))
		testenv.Equal(t, "rated pools", lines(t, f.DB(), "SELECT count(*) FROM rated_hours"), []string{fmt.Sprint(poolCount)})
		testenv.Equal(t, "the total", f.Show("2026-03")[0].Total, fmt.Sprintf("%d.00", poolCount))
	})
}

func TestALiveMinuteOfALargeFleetKeepsWhatOthersWriteMeanwhile(t *testing.T) {
	start := At("2026-03-02T10:30:00Z")
	f := New(t, testenv.SQLite, start.String())
	applyLargeFleet(t, f, start)
	// Between any two of the leader's transactions, a pool gets one more queue in the chunk that is being written.
	var rivalLock sync.Mutex
	rivalCount := 0
	leader := Open(t, f.Location, f.Clock, store.Options{BeforeTransaction: func(context.Context) {
		rivalLock.Lock()
		defer rivalLock.Unlock()
		if f.Now() == start+3*civil.Minute {
			rivalCount++
			f.MustImport(fmt.Sprintf("%s,p%d,rival%d,60,", start+2*civil.Minute, rivalCount%2, rivalCount))
		}
	}})
	for minute := start; minute < start+4*civil.Minute; minute += civil.Minute {
		f.Clock.Set(minute + civil.Minute)
		recorded := testenv.Must(ingest.Record(t.Context(), leader.Ledger, minuteOfLargeFleet(minute), silentSources))
		testenv.Equal(t, "new values", recorded.New, largePoolCount)
	}
	stored := len(storedPoints(t, f, "p0")) + len(storedPoints(t, f, "p1"))
	testenv.Equal(t, "the values of two pools", stored, 2*4+rivalCount)
}

func TestALargeFleetsHoursArePackedOnceTheyAreOver(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		start := At("2026-03-02T10:59:00Z")
		f := New(t, flavor, start.String())
		applyLargeFleet(t, f, start)
		cursor := civil.Never
		for _, minute := range []civil.Instant{start, start + civil.Minute, start + civil.Hour + 5*civil.Minute} {
			f.Clock.Set(minute + civil.Minute)
			fetched := minuteOfLargeFleet(minute)
			fetched.Move = &ingest.CursorMove{From: cursor, To: fetched.Span.To}
			cursor = fetched.Span.To
			testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, silentSources))
		}
		testenv.Check(t, ingest.PackFinishedHours(t.Context(), f.Ledger))
		rows := lines(t, f.DB(), "SELECT (SELECT count(*) FROM blocks), (SELECT count(*) FROM heads)")
		testenv.Equal(t, "packed and open rows", rows, []string{fmt.Sprintf("%d|%d", 2*largePoolCount, largePoolCount)})
		testenv.Equal(t, "the total", f.Show("2026-03")[0].Total, fmt.Sprintf("%d.00", 3*largePoolCount))
	})
}

func TestPoolsThatShareARowKeepTheirOwnRunningHours(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		start := At("2026-03-02T10:00:00Z")
		f := New(t, flavor, start.String())
		applyLargeFleet(t, f, start)
		checkpoints := &ratecache.Checkpoints{}
		for minute := start; minute < start+3*civil.Minute; minute += civil.Minute {
			f.Clock.Set(minute + civil.Minute)
			testenv.Must(ingest.Record(t.Context(), f.Ledger, minuteOfLargeFleet(minute), silentSources))
			testenv.Check(t, ratecache.RateLive(t.Context(), f.Ledger, checkpoints))
		}
		ownRows := func() []string { return lines(t, f.DB(), "SELECT pool FROM rated_hours ORDER BY pool") }
		testenv.Equal(t, "hours in rows of their own", len(ownRows()), 0)

		f.MustImport(start.String() + ",p7,,120,")
		testenv.Check(t, ratecache.Rate(t.Context(), f.Ledger, ratecache.Wanted{"p7": {civil.Always}}))
		testenv.Equal(t, "hours in rows of their own", ownRows(), []string{"p7"})
		storedHoursAreRight(t, f)
		if flavor == testenv.SQLite {
			return
		}
		const totals = `SELECT (SELECT sum(cost)::integer FROM report.pool_cost_by_hour), count(*), sum(used_cu)::integer / 60
			FROM report.pool_by_minute('2026-03-02', '2026-03-03')`
		const minutes = 3 * largePoolCount
		want := fmt.Sprintf("%d|%d|%d", minutes+1, minutes, minutes+1)
		testenv.Equal(t, "the views", lines(t, f.DB(), totals), []string{want})
	})
}
