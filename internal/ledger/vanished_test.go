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
	type use map[string]catalog.CU
	const onePool = `{currency: USD, timezone: UTC, pools: [
  {name: one, sizing: usage, on_demand_price: 1, hold: 1m, queues: [{name: a, formerly: [old]}, {name: b}]}]}`
	span := civil.Span{From: At("2026-03-02T09:30:00Z"), To: At("2026-03-02T11:30:00Z")}
	for name, c := range map[string]struct {
		first, second use
		secondSource  int
		corrected     int64
	}{
		"the target's label": {first: use{"exporter": 10}, second: use{"a": 4, "b": 6}, corrected: 120},
		"no label":           {first: use{"": 12}, second: use{"a": 4, "b": 6}, corrected: 120},
		"a part of a queue":  {first: use{"a": 4, "x": 6}, second: use{"a": 10}, corrected: 240},
		"a series is lost":   {first: use{"a": 4, "b": 6}, second: use{"a": 4}},
		"all is lost":        {first: use{"a": 4, "b": 6}},
		"a former name":      {first: use{"old": 10}, second: use{"a": 10}},
		"another source":     {first: use{"a": 4}, second: use{"b": 6}, secondSource: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := New(t, testenv.SQLite, "2026-03-02T13:00:00Z")
			f.MustApply(onePool, "2026-03-02T09:00:00Z")
			backfill := func(source *meter.Source, byQueue use) ingest.Recorded {
				fetched := ingest.Fetched{Source: source, Kind: meter.Used, Span: span}
				for queue, cu := range byQueue {
					series := meter.RawSeries{Pool: "one", Queue: queue}
					for at := span.From; at < span.To; at += civil.Minute {
						series.Points = append(series.Points, meter.RawPoint{At: at, CU: cu.Milli()})
					}
					fetched.Answer.Series = append(fetched.Answer.Series, series)
				}
				return testenv.Must(ingest.Record(t.Context(), f.Ledger, fetched, liveSources))
			}
			backfill(liveSources[0], c.first)
			testenv.Equal(t, "corrected", backfill(liveSources[c.secondSource], c.second).Corrected, c.corrected)
			testenv.Equal(t, "corrected by a repeat", backfill(liveSources[c.secondSource], c.second).Corrected, 0)
			testenv.Equal(t, "the total", f.Show("2026-03")[0].Total, "20.00")

			pool := testenv.Must(f.Catalog(t.Context())).Pool("one")
			onRecord := testenv.Must(ingest.Corrections(t.Context(), f.Ledger, pool, span))
			testenv.Equal(t, "values on record", int64(len(onRecord)), c.corrected)
			f.MustVerify()
		})
	}
}
