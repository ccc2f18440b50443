package ledger_test

import (
	"fmt"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/testenv"
)

func TestOldFactsCostOnlyTheirOwnHours(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := New(t, flavor, "2026-03-10T00:00:00Z")
		const heldForHours = `{currency: USD, timezone: Asia/Kolkata,
  pools: [{name: p, sizing: usage, on_demand_price: 1, hold: 3h}]}`
		f.MustApply(heldForHours, "2020-02-29T18:30:00Z")
		f.MustApply("{currency: USD, timezone: Asia/Kolkata, pools: []}", "2020-03-01T18:30:00Z")
		// Each is held from 23:00 into the next day.
		var rows []string
		for i := range int64(40) {
			rows = append(rows, fmt.Sprintf("%s,p,a,2,", At("1990-01-01T17:30:00Z").Add(i*300*civil.Day)))
		}
		f.MustImport(rows...)
		want := f.JSON("1990-01")
		f.MustRate()
		testenv.Equal(t, "the first month", f.JSON("1990-01"), want)
		f.MustVerify()

		const dayOfLife = 24
		stored := lines(t, f.DB(),
			"SELECT count(*), CAST(sum(unbilled_millicu_seconds) / 3600000 AS bigint) FROM rated_hours")
		testenv.Equal(t, "rated hours, and their CU-hours", stored, []string{fmt.Sprint(40*3+dayOfLife, "|240")})
		if flavor == testenv.Timescale {
			testenv.Equal(t, "chunks", lines(t, f.DB(), "SELECT count(*) FROM timescaledb_information.chunks"), []string{"3"})
		}
	})
}

func TestRatingKeepsWhatAnotherHasRatedOnADayThatWasEmpty(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchOver(t, flavor)
		f.MustRate()
		f.MustImport("2025-01-10T10:00:00Z,etl,,4,", "2025-03-10T10:00:00Z,etl,,4,")
		rater := interrupted(t, f, func(transaction int) {
			if transaction != 2 {
				return
			}
			f.MustImport("2025-02-10T10:00:00Z,etl,,4,")
			february := civil.UTC.Month(Month("2025-02"))
			testenv.Check(t, ratecache.Rate(t.Context(), f.Ledger, ratecache.Wanted{"etl": {february}}))
		})
		testenv.Check(t, ratecache.Rate(t.Context(), rater.Ledger, ratecache.Wanted{"etl": {civil.Always}}))
		f.MustVerify()
	})
}
