package advisor_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// accountCost bills account acme hour by hour under a catalog that is in force since some time, without the advisor.
// The span is of whole hours.
func accountCost(t *testing.T, f *Fixture, text, since string, span civil.Span) *big.Rat {
	checked := testenv.Must(readCatalog(text).Check(At(since), nil))
	history := catalog.NewHistory(catalog.Revision{At: At(since), Catalog: checked})
	zone := history.Account("acme", span.To).Zone
	cost := new(big.Rat)
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		inputs := func(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
			return scheduler.Plan{Timeline: pool}, tx.Facts(pool)
		}
		charges := pricing.SourceFromFacts(inputs, nil, f.Now()).Charges
		for each := zone.Date(span.From).Month(); each <= zone.Date(span.To-1).Month(); each++ {
			month := pricing.NewMonth(history, "acme", each, span.To)
			bill := testenv.Must(month.Bill(charges, pricing.Hourly))
			for _, pool := range bill.Pools {
				for _, slice := range civil.Within(pool.Slices, span) {
					for _, charge := range slice.Charges {
						cost.Add(cost, slice.AfterDiscount(charge, month.Whole.Seconds()))
					}
				}
			}
			for _, item := range bill.Items {
				cost.Add(cost, item.ExactIn(span))
			}
		}
		return nil
	}))
	return cost
}

func checkWithinCents(t *testing.T, what string, got money.Amount, want *big.Rat, cents int64) {
	t.Helper()
	if got.Minus(dollars(want)).Minor.CmpAbs(big.NewInt(cents)) > 0 {
		t.Errorf("%s is %s, not %s", what, got, dollars(want))
	}
}

// randomContract returns a catalog for any subscription of pool p, which shares packages with pool a or z.
func randomContract(random *rand.Rand, sizing string) func(subscribed catalog.CU) string {
	const startFormat = `currency: USD
timezone: %s
accounts:
  - name: acme
    packages:
      - {name: shared, cu_hours: %d, price: 20, from: 2026-02-%d, months: 3}
      - {name: own, cu_hours: %d, price: 5, from: 2026-03-01, months: 2, pools: [p]}
    fees: [{name: platform, amount: 300, from: 2026-03-01}]
pools:
  - {name: %s, account: acme, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 0.0%d}
  - name: p
    account: acme
    hold: 30m
    on_demand_price: 0.09
    tiers: [{above_cu_hours: %d, price: 0.0%d}, {above_cu_hours: %d, price: 0.0%d}]
    discount_percent: %d
    prices: [{from: 2026-03-30, until: 2026-03-30, on_demand_price: 0.0%d, discount_percent: 30}]
`
	start := fmt.Sprintf(startFormat, pick(random, "UTC", "Europe/Berlin"),
		1+random.IntN(3000), 20+random.IntN(9), 1+random.IntN(500),
		pick(random, "a", "z"), 1+random.IntN(9),
		1+random.IntN(600), random.IntN(5), 700+random.IntN(2000), random.IntN(10),
		random.IntN(20), random.IntN(10))
	price := 5 + random.IntN(25)
	return func(subscribed catalog.CU) string {
		const format = "    subscription: {cu: %d, price: %d, discount_percent: 15}\n"
		return start + fmt.Sprintf(format, subscribed, price) + sizing
	}
}

func TestWithPackagesAndTiersTheSubscriptionEqualsBruteForceAndSavesWhatItSays(t *testing.T) {
	t.Parallel()
	const since = "2026-03-24T00:00:00Z"
	followed := 0
	eachSeed(t, *advisor.Seeds/2, func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 8))
		sizing := "    sizing: usage\n"
		step, most := catalog.CU(1), catalog.CU(28)
		if seed%3 > 0 {
			sizing = "    sizing: queues\n    step_cu: 8\n    max_cu: 80\n    queues: [{name: a, max_cu: 24}]\n"
			step, most = 8, 80
		}
		contract := randomContract(random, sizing)
		current := catalog.CU(8 * random.IntN(4))
		f := New(t, testenv.SQLite, now)
		f.MustApply(contract(current), since)
		f.MustImport(randomUsage(random, 70)...)
		from := At(since).Add((24 + random.Int64N(120)) * civil.Hour)
		span := civil.Span{From: from, To: from.Add((24 + random.Int64N(96)) * civil.Hour)}

		costs := map[catalog.CU]*big.Rat{}
		var best catalog.CU
		for cu := catalog.CU(0); cu <= most; cu += step {
			costs[cu] = accountCost(t, f, contract(cu), since, span)
			if costs[cu].Cmp(costs[best]) < 0 {
				best = cu
			}
		}
		review := advise(t, f, span)
		got := review.Pools[0].Subscription
		if review.Pools[0].Pool.Key != "p" {
			got = review.Pools[1].Subscription
		}
		testenv.Equal(t, "the best size", got.Best.CU, best)
		for _, point := range got.Curve {
			want := new(big.Rat).Sub(costs[point.CU], costs[current])
			checkWithinCents(t, fmt.Sprint("the change with ", point.CU), point.Cost.Minus(got.Current.Cost), want, 1)
		}

		// Above the queue's maximum the planned size would change, and a simulation would drop the readings.
		simulated := min(best, 24)
		simulation := testenv.Must(revisions.Simulate(t.Context(), f.Ledger, readCatalog(contract(simulated)), span))
		checkWithinCents(t, "the recorded total", simulation.Totals()[0].Recorded, costs[current], 5)
		checkWithinCents(t, "the simulated total", simulation.Totals()[0].Simulated, costs[simulated], 5)
		for _, pool := range simulation.Pools {
			if pool.Pool.Key == "p" {
				checkWithinCents(t, "the current cost", got.Current.Cost, pool.Recorded.Cost.Rat(), 3)
			}
		}
		if got.Keep {
			return
		}
		followed++
		after := accountCost(t, f, testenv.Must(review.Catalog(&got.Piece)), since, span)
		saved := new(big.Rat).Sub(costs[current], after)
		saved.Mul(saved, big.NewRat(730*civil.Hour, span.Seconds()))
		// One cent of rounding in the range, scaled up like the saving.
		checkWithinCents(t, "the monthly saving", got.MonthlySaving, saved, 1+730*civil.Hour/span.Seconds())
	})
	if followed == 0 {
		t.Error("no seed had advice to follow")
	}
}

func TestAdvisedSchedulesSaveWhatTheySayWithPackagesAndTiers(t *testing.T) {
	t.Parallel()
	const since = "2026-03-20T00:00:00Z"
	random := rand.New(rand.NewPCG(1, 9))
	before := randomContract(random, "    sizing: plans\n    limits: {elastic_ratio: 5}\n")(60)
	f := New(t, testenv.SQLite, now)
	f.MustApply(before, since)
	f.MustImport(randomUsage(random, 0)...)
	request := requestFor(twoWeeks)
	request.Pool = "p"
	review := testenv.Must(revisions.Advise(t.Context(), f.Ledger, request))
	got := review.Pools[0].Schedules
	testenv.Equal(t, "keep", got.Keep, false)
	after := testenv.Must(review.Catalog(&got.Piece))
	for _, trial := range []advisor.Trial{got.Fitted, got.HeldOut} {
		saved := new(big.Rat).Sub(accountCost(t, f, before, since, trial.Span), accountCost(t, f, after, since, trial.Span))
		checkWithinCents(t, "the saving", trial.Saving(), saved, 1)
	}
}

func TestAPackageIsJudgedOverAWholeCycle(t *testing.T) {
	t.Parallel()
	const since = "2026-02-01T00:00:00Z"
	// In March the pool holds 11,904 CU-hours. The first 10,000 cost 0.08 each, and the rest 0.04.
	withPackages := func(packages string) string {
		return "currency: USD\ntimezone: UTC\naccounts: [{name: acme, packages: [" + packages + "]}]\n" +
			"pools: [{name: p, account: acme, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 0.1,\n" +
			"  discount_percent: 20, tiers: [{above_cu_hours: 10000, price: 0.05}]}]"
	}
	f := New(t, testenv.SQLite, now)
	f.MustApply(withPackages(""), since)
	march := firstDaysOfMarch(31)
	adviseAt := func(price string, span civil.Span) *advisor.Package {
		request := requestFor(span)
		request.SubscriptionPrice = new(catalog.DecimalOne)
		if price != "" {
			request.PackagePrice = new(testenv.Must(catalog.ParsePrice(price)))
		}
		return testenv.Must(revisions.Advise(t.Context(), f.Ledger, request)).Pools[0].Package
	}
	lastWeeks := civil.Span{From: march.To - 28*civil.Day, To: march.To}
	for price, want := range map[string]string{
		"":     "11000 for 0.00 saves 0.00, below 0.073076",
		"0.06": "12000 for 720.00 saves 156.16, below 0.073013", // The first 1,904 alone would lose money.
		"0.08": "11000 for 0.00 saves 0.00, below 0.073076",
	} {
		got := adviseAt(price, lastWeeks)
		testenv.Equal(t, "the cycle", got.Span, march)
		testenv.Equal(t, "at the price "+price, fmt.Sprintf("%d for %s saves %s, below %s",
			got.CUHours, got.Price, got.Saving, got.BreakEvenPrice.FloatString(6)), want)
	}
	bought := withPackages("{name: bought, cu_hours: 12000, price: 720, from: 2026-03-01, months: 1}")
	saved := new(big.Rat).Sub(accountCost(t, f, withPackages(""), since, march), accountCost(t, f, bought, since, march))
	testenv.Equal(t, "the saving once bought", dollars(saved).String(), "156.16")
	if got := adviseAt("0.06", firstDaysOfMarch(7)); got != nil {
		t.Errorf("a week gives the advice %+v", got)
	}

	f.MustApply(withPackages("{name: small, cu_hours: 2000, price: 100, from: 2026-03-01, months: 1}"), now)
	got := adviseAt("", lastWeeks)
	testenv.Equal(t, "at the catalog's price", fmt.Sprint(got.CUHours, got.Price, got.Saving), "10000 500.00 292.32")
}

func TestAWeekThatAPackagePaysForIsNotScaledUpToAMonth(t *testing.T) {
	// The pool holds 20 CUs more than it uses. In the range's last week, April's package pays for them.
	f := New(t, testenv.SQLite, "2026-04-20T00:00:00Z")
	f.MustApply(`currency: USD
timezone: UTC
accounts: [{name: acme, packages: [{name: monthly, cu_hours: 4000, price: 100, from: 2026-03-01, months: 2}]}]
pools:
  - {name: p, account: acme, sizing: queues, hold: 24h, step_cu: 1, max_cu: 30, on_demand_price: 0.1,
    subscription: {cu: 10, price: 0}, queues: [{name: a, max_cu: 30}]}`, "2026-03-01T00:00:00Z")
	span := civil.UTC.Dates(civil.NewDate(2026, 3, 11), civil.NewDate(2026, 4, 7))
	var rows []string
	for _, day := range civil.UTC.Days(span) {
		rows = append(rows, day.From.String()+",p,a,10,")
	}
	f.MustImport(rows...)
	records := recordsInMemory(t, f, civil.Span{From: At("2026-02-01T00:00:00Z"), To: span.To})
	got := testenv.Must(advisor.Advise(&records, requestFor(span)))[0].Policies

	testenv.Equal(t, "the last week's saving", got.HeldOut.Saving().String(), "0.00")
	testenv.Equal(t, "keep", got.Keep, false)
	// 20 CUs at 0.10 for the 21 days of March are 1,008.00 in 672 hours.
	testenv.Equal(t, "the monthly saving", got.MonthlySaving.String(), "1095.00")
}
