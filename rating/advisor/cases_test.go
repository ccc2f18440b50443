package advisor_test

import (
	"fmt"
	"math/big"
	"testing"

	"poolmeter/catalog/civil"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/advisor"
)

func onePool(keys string) string {
	return "currency: USD\ntimezone: UTC\npools: [{name: p, on_demand_price: 1, " + keys + "}]"
}

func firstDaysOfMarch(days int) civil.Span {
	return civil.UTC.Dates(civil.NewDate(2026, 3, 1), civil.NewDate(2026, 3, days))
}

func TestOneSubscriptionIsPricedThroughRevisions(t *testing.T) {
	const queues = "hold: 24h, sizing: queues, max_cu: 64, queues: [{name: a, max_cu: 32}]"
	f := New(t, testenv.SQLite, now)
	f.MustApply(onePool(queues), "2026-03-01T00:00:00Z")
	f.MustApply(onePool(queues+", subscription: {cu: 48, price: 31}"), "2026-03-02T00:00:00Z")
	f.MustApply(onePool(queues+", subscription: {cu: 16, price: 62, until: 2026-03-03}"), "2026-03-03T00:00:00Z")
	// A subscribed CU costs 1 a day, and 2 from the 3rd on. On demand it costs 24.
	for _, c := range []struct {
		days          int
		current, best string
	}{
		{days: 2, current: "{48 96.00}", best: "{32 64.00}"},
		{days: 3, current: "{16 1216.00}", best: "{32 128.00}"},
		{days: 4, current: "{0 3072.00}", best: "{32 192.00}"},
	} {
		review := advise(t, f, firstDaysOfMarch(c.days))
		got := review.Pools[0].Subscription
		testenv.Equal(t, fmt.Sprint("the current size after day ", c.days), fmt.Sprint(got.Current), c.current)
		testenv.Equal(t, fmt.Sprint("the best size after day ", c.days), fmt.Sprint(got.Best), c.best)

		text := testenv.Must(review.Catalog(&got.Piece))
		written := testenv.Must(readCatalog(text).Check(f.Now(), nil)).Pools[0].Subscription
		testenv.Equal(t, "the size written", written.CU, 32)
		testenv.Equal(t, "the end written", written.Until, civil.NoEnd)
	}
}

func TestMissingMinutesAreNotIdle(t *testing.T) {
	f := New(t, testenv.SQLite, now)
	f.MustApply(onePool("hold: 1h, sizing: plans, subscription: {cu: 9, price: 500}"), "2026-03-01T00:00:00Z")
	span := firstDaysOfMarch(14)
	var rows []string
	for date := range civil.UTC.Days(span) {
		for hour := range 20 {
			rows = append(rows, fmt.Sprintf("%s %02d:00,p,,9,", date, hour))
		}
	}
	f.MustImport(rows...)
	testenv.Equal(t, "skipped", advise(t, f, span).Pools[0].Skipped, []advisor.Skipped{
		{Topic: advisor.OnSchedules, Reason: "too little data: some time of the day has no usage on any of the days"},
	})
}

func TestAFullPoolFallsShortByPriority(t *testing.T) {
	const queues = "[{name: high, max_cu: 20, priority: 9}, {name: low, max_cu: 32}, {name: idle, min_cu: 4, max_cu: 4}]"
	pool := func(maxCU int) string {
		return onePool(fmt.Sprintf("hold: 24h, sizing: queues, min_cu: 16, max_cu: %d, queues: %s", maxCU, queues))
	}
	f := New(t, testenv.SQLite, now)
	f.MustApply(pool(64), "2026-03-01T00:00:00Z")
	f.MustImport("2026-03-01 00:00,p,high,22,", "2026-03-01 00:00,p,low,10.5,", "2026-03-01 00:00,p,stranger,1,")
	var got []string
	for _, unfit := range simulate(t, f, pool(32), firstDaysOfMarch(2)).Simulated.Shortfall.Queues {
		got = append(got, fmt.Sprintf("%s: %s CU-hours in %d of %d minutes",
			unfit.Queue, unfit.Use.CUHours().RatString(), unfit.Minutes, unfit.MeteredMinutes))
	}
	testenv.Equal(t, "shortfall", got, []string{
		"high: 48 CU-hours in 1440 of 1440 minutes",
		"low: 60 CU-hours in 1440 of 1440 minutes",
		"stranger: 24 CU-hours in 1440 of 1440 minutes",
	})
}

func TestTheSameCatalogSimulatesToTheRatedCost(t *testing.T) {
	t.Parallel()
	span := civil.Span{
		From: twoWeeks.From + 5*civil.Day + 17*civil.Minute,
		To:   twoWeeks.To - 3*civil.Day - 4*civil.Minute,
	}
	eachSeed(t, *advisor.Seeds/2, func(t *testing.T, seed uint64) {
		f, text := randomLedger(t, seed, 70)
		pool := simulate(t, f, text, span)
		testenv.Equal(t, "the simulated outcome", fmt.Sprint(pool.Simulated), fmt.Sprint(pool.Recorded))
		want := dollars(ratedCost(t, f, text, span))
		if cents := pool.Recorded.Cost.Minus(want).Minor; cents.CmpAbs(big.NewInt(2)) > 0 {
			t.Errorf("the kinds add up to %s, not about %s", pool.Recorded.Cost, want)
		}
		if subscription := advise(t, f, span).Pools[0].Subscription; subscription.KeptMinCU == 0 {
			testenv.Equal(t, "the current cost", subscription.Current.Cost.String(), want.String())
		}
	})
}

func TestTheBestSubscriptionForAPoolThatIsBilledByUse(t *testing.T) {
	// The pool uses 2 CUs for 12 hours, 5 for 8 and 9 for 4. A subscribed CU costs a 31st of its price for the day.
	for price, want := range map[string]string{
		"93":  "{9 27.00}",
		"186": "{5 46.00}",
		"465": "{2 82.00}",
		"775": "{0 100.00}",
	} {
		f := New(t, testenv.SQLite, now)
		f.MustApply(onePool("hold: 12h, sizing: usage, subscription: {cu: 1, price: "+price+"}"), "2026-03-01T00:00:00Z")
		f.MustImport("2026-03-01 00:00,p,,2,", "2026-03-01 12:00,p,,5,", "2026-03-01 20:00,p,,9,")
		best := advise(t, f, firstDaysOfMarch(1)).Pools[0].Subscription.Best
		testenv.Equal(t, "the best size at "+price, fmt.Sprint(best), want)
	}
}
