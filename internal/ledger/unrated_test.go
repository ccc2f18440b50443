package ledger_test

import (
	"testing"

	"poolmeter/catalog"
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

func TestAPoolThatAsksTwiceDoesNotHaveTheNextOnesReadAgain(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-03-02T12:00:00Z")
	f.MustApply(`{currency: USD, timezone: UTC, pools: [{name: a, sizing: usage, on_demand_price: 1},
  {name: b, sizing: usage, on_demand_price: 1}, {name: c, sizing: usage, on_demand_price: 1}]}`, "2026-03-02T09:00:00Z")
	f.MustRate()
	hours := civil.Span{From: At("2026-03-02T09:00:00Z"), To: At("2026-03-02T11:00:00Z")}
	testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error {
		batch := tx.Store.PeriodBatch(tx.History)
		countOf := func(pool catalog.Key) int {
			return len(testenv.Must(batch.Periods(tx.History.Pool(pool), pricing.Hourly, hours)))
		}
		counts := []int{countOf("a"), countOf("b")}
		// Only what was read ahead until now still has these.
		testenv.Check(t, tx.Store.DeleteRated("c", hours))
		counts = append(counts, countOf("b"), countOf("c"))
		testenv.Equal(t, "the hours of each", counts, []int{2, 2, 2, 2})
		return nil
	}))
}
