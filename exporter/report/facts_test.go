package report_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

func TestAnImportWarnsOfFactsOutsideAPoolsLife(t *testing.T) {
	view := report.NewImported(&meter.Imported{
		Counts:      meter.Counts{New: 1200, Repeated: 3, Corrected: 2},
		Superseded:  1,
		OutsideLife: []meter.OutsideLife{{Pool: name("etl"), Count: 4, First: at("02-27 00:00"), Last: at("02-28 00:00")}},
		Imports:     []*meter.Import{{Number: 7}},
	}, report.NewFiles(nil), nil, shanghai)
	wantJSON(t, view, `{
		"new": 1200, "repeated": 3, "corrected": 2, "superseded": 1,
		"outside_life": [
			{"pool": "etl", "facts": 4, "first": "2026-02-27T08:00:00+08:00", "last": "2026-02-28T08:00:00+08:00"}],
		"files": [], "imports": [7], "closed_months": []}`)
	wantText(t, view, `
		Imported 1,200 new, 3 repeated and 2 corrected facts.
		1 value gave way to a later row for the same minute.
		To take it back: poolmeter retract --import 7

		Warning: pool "etl" has 4 facts from outside its life, from 2026-02-27 08:00 \
		to 2026-02-28 08:00 (Asia/Shanghai). Such facts are kept and not billed.
		To bill those from before it began, backdate it with its queues:
		  poolmeter catalog backdate --pool etl --at 2026-02-27T08:00:00+08:00`)
}

func TestABackfillCountsEachSource(t *testing.T) {
	counts := meter.Counts{New: 1440, Repeated: 1, Corrected: 2, Outranked: 3}
	view := report.Fetches{
		{Source: "prom", Kind: "used", Counts: counts, DroppedSeries: 4, Warning: "a series has no pool"},
	}
	wantJSON(t, view, `[{
		"source": "prom", "kind": "used", "new": 1440, "repeated": 1, "corrected": 2, "outranked": 3,
		"dropped_series": 4, "warning": "a series has no pool"}]`)
	wantText(t, view, `
		Source | Kind | New | Repeated | Corrected | Outranked | Dropped series
		--
		prom | used | 1,440 | 1 | 2 | 3 | 4

		Warning: in source prom, a series has no pool`)
}

func TestUsageTellsMeasuredFromAssumedAndMissing(t *testing.T) {
	inFirstMinute := func(cu catalog.MilliCU) meter.Usage {
		return meter.Usage{{Span: span("03-02 10:00", "03-02 10:01"), CUs: []catalog.MilliCU{cu}}}
	}
	measured := &meter.Measured{
		Span: span("03-02 10:00", "03-02 10:02"),
		Used: []catalog.MilliCU{10_500, meter.Missing},
		Queues: []meter.QueueMeasured{
			{Name: name("loads"), Used: inFirstMinute(10_500)},
			{Name: name("only-read")},
			{Name: name("Reports"), Used: inFirstMinute(0)},
		},
		Readings: meter.Readings{{Span: span("03-02 10:00", "03-02 10:01"), CU: 48_000}},
	}
	plan := scheduler.Plan{Timeline: smallPool("etl")}
	view := report.NewUsage(plan, measured, civil.UTC)
	wantJSON(t, view, `[
		{"time": "2026-03-02T10:00:00Z", "actual_cu": 48, "actual_assumed": false, "used_cu": 10.5,
		 "queues": {"Reports": 0, "loads": 10.5}},
		{"time": "2026-03-02T10:01:00Z", "actual_cu": 32, "actual_assumed": true, "used_cu": null, "queues": {}}]`)
	wantText(t, view, `
		Minute (UTC) | Actual CUs | Used CUs | Used by queue
		--
		2026-03-02 10:00 | 48 | 10.5 | loads 10.5, Reports 0
		2026-03-02 10:01 | 32 (assumed) | missing`)
	wantText(t, report.Usage{}, "No minute of that time is over yet.")
}

func TestACorrectionHasBothValues(t *testing.T) {
	view := report.NewCorrections([]meter.Correction{{
		Kind: meter.Used, Queue: name("loads"), At: at("03-02 10:00"),
		Old: meter.Version{CU: 8000, Origin: "prom", Recorded: at("03-02 10:01")},
		New: meter.Version{CU: 9500, Origin: "fix.csv", Recorded: at("03-04 09:00")},
	}}, civil.UTC)
	wantJSON(t, view, `[{
		"time": "2026-03-02T10:00:00Z", "queue": "loads", "kind": "used",
		"old": {"cu": 8, "source": "prom", "recorded": "2026-03-02T10:01:00Z"},
		"new": {"cu": 9.5, "source": "fix.csv", "recorded": "2026-03-04T09:00:00Z"}}]`)
	wantText(t, view, `
		Time (UTC) | Queue | Kind | Was | From | On | Became | From | On
		--
		2026-03-02 10:00 | loads | used | 8 | prom | 2026-03-02 10:01 | 9.5 | fix.csv | 2026-03-04 09:00`)
}

func TestAReplacedScanIsShownAsItWas(t *testing.T) {
	scan := meter.Scan{JobID: "j1", At: at("03-02 10:00"), Bytes: 4096, Status: meter.Failed, Team: name("bi")}
	replaced := meter.ReplacedScan{Scan: scan, Origin: "jobs.csv", Recorded: at("03-03 00:00")}
	view := report.NewReplacedScans([]meter.ReplacedScan{replaced}, civil.UTC)
	wantJSON(t, view, `[{
		"time": "2026-03-02T10:00:00Z", "job_id": "j1", "bytes": 4096, "status": "failed", "team": "bi",
		"source": "jobs.csv", "recorded": "2026-03-03T00:00:00Z"}]`)
	wantText(t, view, `
		Was at (UTC) | Job | Bytes | Status | Team | From | On
		--
		2026-03-02 10:00 | j1 | 4,096 | failed | bi | jobs.csv | 2026-03-03 00:00`)
}
