package ledger_test

import (
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/testenv"
	"poolmeter/rating/pricing"
)

func TestPricingGetsTheSamePeriodsWhetherOrNotTheyAreStored(t *testing.T) {
	testenv.EachDatabase(t, testTheSamePeriods)
}

func testTheSamePeriods(t *testing.T, flavor testenv.Flavor) {
	f := New(t, flavor, "2026-03-05T04:30:00Z")
	f.MustApply(`{currency: USD, timezone: Asia/Kathmandu,
  accounts: [{name: main, packages: [{name: some, cu_hours: 100, price: 7, from: 2026-03-01, months: 1}]}],
  pools: [{name: one, account: main, sizing: usage, on_demand_price: 0.3, hold: 1h, subscription: {cu: 2, price: 7}}]}`,
		"2026-03-01T09:00:00Z")
	f.MustImport("2026-03-02T10:00:00Z,one,a,7,", "2026-03-03T18:00:00Z,one,b,5,")
	read := func() []pricing.Period {
		return testenv.Must(ledger.Read(t.Context(), f.Ledger, func(tx *ledger.Tx) ([]pricing.Period, error) {
			month := civil.Span{From: At("2026-02-28T18:15:00Z"), To: tx.Now}
			return ratecache.NewReader(tx).Periods(pricing.Daily)(tx.History.Pool("one"), month)
		}))
	}
	unrated := read()
	testenv.Check(t, ratecache.RateAll(t.Context(), f.Ledger))
	const wholeDays, hoursOfToday = 4, 11
	testenv.Equal(t, "the number of periods", len(unrated), wholeDays+hoursOfToday)
	testenv.Equal(t, "the periods", unrated, read())
	f.FlipByte("day_sums", "numbers", "starts", At("2026-03-01T18:15:00Z"))
	testenv.Equal(t, "the periods beside a damaged day", unrated, read())
}
