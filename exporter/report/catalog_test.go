package report_test

import (
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/rating/impact"
)

func TestACheckedCatalogIsCounted(t *testing.T) {
	view := report.NewChecked("pools.yaml", smallCatalog())
	wantJSON(t, view, `{"file": "pools.yaml", "pools": 2, "queues": 2, "schedules": 1}`)
	wantText(t, view, "pools.yaml keeps every rule: 2 pools, 2 queues, 1 schedule.")
}

func TestTheLogSaysWhichRevisionCounts(t *testing.T) {
	view := report.NewLog(catalog.Log{
		{Number: 1, At: at("03-01 00:00"), AppliedAt: at("03-01 00:00"), Author: "ops", Via: catalog.ViaFile},
		{Number: 2, At: at("03-05 00:00"), AppliedAt: at("03-05 00:00"), Author: "ci", Via: catalog.ViaAPI},
		{Number: 3, At: at("03-01 00:00"), AppliedAt: at("03-09 00:00"), Author: "ops", Via: catalog.ViaFile},
	}, civil.UTC)
	wantJSON(t, view[:2], `[
		{"revision": 1, "at": "2026-03-01T00:00:00Z", "applied_at": "2026-03-01T00:00:00Z",
		 "author": "ops", "via": "file", "replaced_by": 3, "in_force": false},
		{"revision": 2, "at": "2026-03-05T00:00:00Z", "applied_at": "2026-03-05T00:00:00Z",
		 "author": "ci", "via": "api", "in_force": true}]`)
	wantText(t, view, `
		Revision | Counts from (UTC) | Applied | By | Via | Note
		--
		1 | 2026-03-01 00:00 | 2026-03-01 00:00 | ops | file | replaced by 3
		2 | 2026-03-05 00:00 | 2026-03-05 00:00 | ci | api | in force
		3 | 2026-03-01 00:00 | 2026-03-09 00:00 | ops | file | backdated`)
	wantText(t, view[1:2].WithWaits(map[int64]civil.Instant{2: at("03-05 01:00")}), `
		Revision | Counts from (UTC) | Applied | By | Via | Note
		--
		2 | 2026-03-05 00:00 | 2026-03-05 00:00 | ci | api | waits until 2026-03-05 01:00`)
}

func TestADryRunThatChangesNothing(t *testing.T) {
	result := &impact.Impact{LogEntry: catalog.LogEntry{At: at("03-02 10:00")}, Until: civil.Never}
	view := report.NewApplied(result, civil.UTC)
	wantJSON(t, view, `{
		"dry_run": true, "at": "2026-03-02T10:00:00Z", "until": null,
		"changes": [], "warnings": [], "costs": [], "ledger_only": []}`)
	wantText(t, view, `
		Dry run: nothing is stored. The revision would count from 2026-03-02 10:00 (UTC).
		It changes no account or pool.`)
}

func TestAnAppliedRevisionSubtractsCostsOnlyWithinACurrency(t *testing.T) {
	view := report.NewApplied(&impact.Impact{
		LogEntry: catalog.LogEntry{Number: 4, At: at("03-02 10:00")},
		Replaces: 2,
		Until:    at("03-09 00:00"),
		Changes: []catalog.Change{
			{Subject: "a", What: "added", At: at("03-02 10:00"), Zone: civil.UTC},
			{Subject: "b", What: "resized", At: at("03-02 11:00"), Zone: civil.UTC, Note: "next hour"},
			{Subject: "c", What: "repriced", At: at("03-02 16:00"), Zone: shanghai},
		},
		Warnings: []string{"first", "second"},
		Undriven: []catalog.Name{name("etl")},
		Costs: []impact.CostChange{
			{Account: name("data"), Month: march, Before: usd("1000"), After: usd("2500.50")},
			{Account: name("tokyo"), Month: march, Before: usd("10"), After: amount("1500", yen)},
		},
	}, civil.UTC)
	wantJSON(t, view, `{
		"revision": 4, "dry_run": false, "at": "2026-03-02T10:00:00Z", "until": "2026-03-09T00:00:00Z", "replaces": 2,
		"changes": [
			{"subject": "a", "change": "added", "acts": "2026-03-02T10:00:00Z"},
			{"subject": "b", "change": "resized", "acts": "2026-03-02T11:00:00Z", "note": "next hour"},
			{"subject": "c", "change": "repriced", "acts": "2026-03-03T00:00:00+08:00"}],
		"warnings": ["first", "second"],
		"costs": [
			{"account": "data", "month": "2026-03", "currency": "USD", "currency_before": "USD",
			 "before": "1000.00", "after": "2500.50", "change": "1500.50"},
			{"account": "tokyo", "month": "2026-03", "currency": "JPY", "currency_before": "USD",
			 "before": "10.00", "after": "1500"}],
		"ledger_only": ["etl"]}`)
	wantText(t, view, `
		Stored revision 4, which counts from 2026-03-02 10:00 (UTC).
		It takes the place of revision 2, which has the same time.
		A later revision takes over at 2026-03-09 00:00.

		Acts | On | Change
		--
		at once | a | added
		2026-03-02 11:00 | b | resized (next hour)
		2026-03-03 00:00 (Asia/Shanghai) | c | repriced

		Planned cost before tax | Month | Before | After | Change
		--
		data | 2026-03 | USD 1,000.00 | USD 2,500.50 | +1,500.50
		tokyo | 2026-03 | USD 10.00 | JPY 1,500

		This changes the ledger alone for pools without a driver (etl): make the same change on their platform.

		Warning: first
		Warning: second`)
}
