package ledger_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ingest"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

func TestABackfillCountsUseOnceThatHasMovedToOtherNames(t *testing.T) {
	testenv.EachDatabase(t, testUseThatHasMoved)
}

func testUseThatHasMoved(t *testing.T, flavor testenv.Flavor) {
	type use map[string]catalog.CU
	const onePool = `{currency: USD, timezone: UTC, pools: [
  {name: one, sizing: usage, on_demand_price: 1, hold: 1m, queues: [{name: a, formerly: [old]}, {name: b}]}]}`
	span := civil.Span{From: At("2026-03-02T09:30:00Z"), To: At("2026-03-02T11:30:00Z")}
	for name, c := range map[string]struct {
		first, second use
		secondSource  int
		// lastMinute, unless it is nil, is what the second says of that minute.
		lastMinute use
		corrected  int64
	}{
		"the target's label":   {first: use{"exporter": 10}, second: use{"a": 4, "b": 6}, corrected: 120},
		"no label":             {first: use{"": 12}, second: use{"a": 4, "b": 6}, corrected: 120},
		"a part of a queue":    {first: use{"a": 4, "x": 6}, second: use{"a": 10}, corrected: 240},
		"a series is lost":     {first: use{"a": 4, "b": 6}, second: use{"a": 4}},
		"and another differs":  {first: use{"a": 3, "b": 6}, second: use{"a": 4, "idle": 0}, corrected: 120},
		"the label is lost":    {first: use{"a": 4, "b": 6}, second: use{"": 10}},
		"a name is still used": {first: use{"a": 10}, second: use{"b": 10}, lastMinute: use{"a": 10}, corrected: 119},
		"all is lost":          {first: use{"a": 4, "b": 6}},
		"a former name":        {first: use{"old": 10}, second: use{"a": 10}},
		"another source":       {first: use{"a": 4}, second: use{"b": 6}, secondSource: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := New(t, flavor, "2026-03-02T13:00:00Z")
			f.MustApply(onePool, "2026-03-02T09:00:00Z")
			backfill := func(source *meter.Source, byQueue, lastMinute use) (corrected int64) {
				fetched := ingest.Fetched{Source: source, Kind: meter.Used, Span: span}
				for at := span.From; at < span.To; at += civil.Minute {
					if lastMinute != nil && at == span.To-civil.Minute {
						byQueue = lastMinute
					}
					for queue, cu := range byQueue {
						series := meter.RawSeries{Pool: "one", Queue: queue, Points: []meter.RawPoint{{At: at, CU: cu.Milli()}}}
						fetched.Answer.Series = append(fetched.Answer.Series, series)
					}
				}
				return testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources)).Corrected
			}
			backfill(liveSources[0], c.first, nil)
			source := liveSources[c.secondSource]
			testenv.Equal(t, "corrected", backfill(source, c.second, c.lastMinute), c.corrected)
			testenv.Equal(t, "corrected by a repeat", backfill(source, c.second, c.lastMinute), 0)
			testenv.Equal(t, "the total", f.Show("2026-03")[0].Total, "20.00")

			pool := testenv.Must(f.Catalog(t.Context())).Pool("one")
			onRecord := testenv.Must(ingest.Corrections(t.Context(), f.Ledger, pool, span))
			testenv.Equal(t, "values on record", int64(len(onRecord)), c.corrected)
			f.MustVerify()
		})
	}
}

func TestABackfillThatAFileOutranksEndsNothing(t *testing.T) {
	f := withLivePools(t, testenv.SQLite)
	minute := civil.Span{From: At("2026-03-02T09:30:00Z"), To: At("2026-03-02T09:31:00Z")}
	backfill := func(queues ...string) {
		fetched := ingest.Fetched{Source: liveSources[0], Kind: meter.Used, Span: minute}
		for _, queue := range queues {
			series := meter.RawSeries{Pool: "one", Queue: queue, Points: []meter.RawPoint{{At: minute.From, CU: 6}}}
			fetched.Answer.Series = append(fetched.Answer.Series, series)
		}
		testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
	}
	backfill("a", "b")
	f.MustImport("2026-03-02T09:30:00Z,one,a,0,")
	backfill("a")
	want := []string{"a 2026-03-02T09:30:00Z 0", "b 2026-03-02T09:30:00Z 6"}
	testenv.Equal(t, "the facts", storedPoints(t, f, "one"), want)
}

func TestABackfillEndsOnlyWhatTheSourceNoLongerHas(t *testing.T) {
	const none catalog.MilliCU = -99
	type use map[string][]catalog.MilliCU
	const onePool = `{currency: USD, timezone: UTC, pools: [
  {name: one, sizing: usage, on_demand_price: 1, hold: 5m, queues: [{name: m, formerly: [old]}, {name: b}]}]}`
	span := civil.Span{From: At("2026-03-02T09:30:00Z"), To: At("2026-03-02T09:34:00Z")}
	for name, c := range map[string]struct {
		first, second use
		// corrected has a queue for each value that is ended or changed.
		corrected []string
	}{
		"under a former name":   {use{"old": {4}, "x": {6}}, use{"m": {10}}, []string{"x"}},
		"an unusable value":     {use{"m": {4}, "b": {6}}, use{"m": {8}, "b": {meter.Unusable}}, []string{"m"}},
		"beside the pool's":     {use{"": {30}, "x": {10}}, use{"m": {10}}, []string{"x"}},
		"with the pool's":       {use{"": {12}, "x": {10}}, use{"m": {10}}, []string{"", "x"}},
		"across an outage":      {use{"x": {10, 2, none, 2}}, use{"m": {10, 2, none, 2}}, []string{"x", "x", "x", "x"}},
		"a bridge is made anew": {use{"m": {10, 2, none, 2}}, use{"m": {12, 2, none, 2}}, []string{"m", "m"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := New(t, testenv.SQLite, "2026-03-02T13:00:00Z")
			f.MustApply(onePool, "2026-03-02T09:00:00Z")
			for _, byQueue := range []use{c.first, c.second} {
				fetched := ingest.Fetched{Source: liveSources[0], Kind: meter.Used, Span: span}
				fetched.Answer.PointsPerMinute = 1
				for queue, values := range byQueue {
					series := meter.RawSeries{Pool: "one", Queue: queue}
					for minute, cu := range values {
						if cu != none {
							series.Points = append(series.Points, meter.RawPoint{At: span.From.Add(int64(minute) * civil.Minute), CU: cu})
						}
					}
					fetched.Answer.Series = append(fetched.Answer.Series, series)
				}
				testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
			}
			pool := testenv.Must(f.Catalog(t.Context())).Pool("one")
			var corrected []string
			for _, correction := range testenv.Must(ingest.Corrections(t.Context(), f.Ledger, pool, span)) {
				corrected = append(corrected, correction.Queue.Text)
			}
			testenv.Equal(t, "corrected", corrected, c.corrected)
		})
	}
}
