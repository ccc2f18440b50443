package advisor_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/advisor"
	"poolmeter/rating/advisor/forecast"
	"poolmeter/scheduler"
)

// fourWeeks starts on a Monday.
var fourWeeks = civil.UTC.Dates(civil.NewDate(2026, 2, 2), civil.NewDate(2026, 3, 1))

func queuesPoolOf(maxCU int, moreKeys string) string {
	const format = "sizing: queues, step_cu: 1, max_cu: 400, subscription: {cu: 16, price: 37.15}, " +
		"queues: [{name: a, max_cu: %d}]%s"
	return fmt.Sprintf(format, maxCU, moreKeys)
}

func steady(cu int) func(civil.Instant) int { return func(civil.Instant) int { return cu } }

func recommendedPool(t *testing.T, f *Fixture, span civil.Span) *catalog.Pool {
	return testenv.Must(readCatalog(recommendedCatalog(advise(t, f, span))).Check(f.Now(), nil)).Pools[0]
}

func policiesOf(pool *catalog.Pool) (words []string) {
	for _, policy := range pool.Queues[0].Policies {
		words = append(words, fmt.Sprint(policy.Label(), ": ", policy.MaxCU, " ", policy.Except.Entries()))
	}
	return words
}

func TestUseAfterTheRangeDoesNotShapeTheAdvice(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, plansPoolKeys, fourWeeks, civil.Hour, officeHours)
	before := recommendedCatalog(advise(t, f, fourWeeks))
	f.MustImport(rowsOfUse(civil.Span{From: fourWeeks.To, To: fourWeeks.To + 9*civil.Day}, civil.Hour, steady(900))...)
	testenv.Equal(t, "the advice", recommendedCatalog(advise(t, f, fourWeeks)), before)
}

func TestNoPackageIsSuggestedForCUHoursThatThePoliciesSave(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, queuesPoolOf(400, ""), fourWeeks, civil.Hour, officeHours)
	advice := advise(t, f, fourWeeks).Pools[0]
	testenv.Equal(t, "recommended", advice.Recommended().Topic, advisor.OnPolicies)
	testenv.Equal(t, "a package", advice.Package != nil, false)
}

func TestALullIsNotTakenForAFall(t *testing.T) {
	t.Parallel()
	growth := func(weeks ...int) (forecast.Permille, catalog.CU) {
		use := func(at civil.Instant) int { return weeks[(at-fourWeeks.From)/(7*civil.Day)] }
		f := ledgerWithUse(t, plansPoolKeys, fourWeeks, civil.Hour, use)
		schedules := advise(t, f, fourWeeks).Pools[0].Schedules
		return schedules.Forecasts[0].WeeklyGrowth, schedules.Proposed.Subscription.CU
	}
	if perWeek, size := growth(1000, 990, 910, 800); perWeek != 0 || size < 1000 {
		t.Errorf("after a lull: %d CUs and a growth of %d permille, want the earlier 1000 and none", size, perWeek)
	}
	if perWeek, size := growth(1000, 930, 860, 790); perWeek >= 0 || size >= 900 {
		t.Errorf("after a steady fall: %d CUs and a growth of %d permille, want under 900 and a fall", size, perWeek)
	}
}

func TestSpareRoomDoesNotSetAQueuesWorkdaysApart(t *testing.T) {
	t.Parallel()
	const keys = "sizing: queues, max_cu: 800, subscription: {cu: 0, price: 100}, " +
		"queues: [{name: b, max_cu: 400}, {name: a, max_cu: 400}]"
	byWeekday := func(at civil.Instant) int { return 20 + 35*int(at.Time().Weekday()) }
	f := ledgerWithUse(t, keys, fourWeeks, civil.Hour, byWeekday)
	f.MustImport(strings.ReplaceAll(strings.Join(rowsOfUse(fourWeeks, civil.Hour, steady(50)), "\n"), ",a,", ",b,"))
	week := advisor.UsualMaximums(&recommendedPool(t, f, fourWeeks).Queues[0])
	testenv.Equal(t, "cut", week[time.Monday][0] < 66, true)
	for day := time.Tuesday; day <= time.Friday; day++ {
		testenv.Equal(t, day.String(), week[day], week[time.Monday])
	}
}

func TestEarlierWeeksWidenTheMargin(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, plansPoolKeys, fourWeeks, civil.Hour, steady(100))
	testenv.Equal(t, "without history", recommendedPool(t, f, fourWeeks).Subscription.CU, 100)
	earlier := civil.Span{From: fourWeeks.From - 140*civil.Day, To: fourWeeks.From}
	risesByATenth := func(at civil.Instant) int {
		return []int{91, 83, 75, 68, 62}[(earlier.To-1-at)/(28*civil.Day)]
	}
	f.MustImport(rowsOfUse(earlier, civil.Hour, risesByATenth)...)
	if got := recommendedPool(t, f, fourWeeks).Subscription.CU; got < 109 || got > 115 {
		t.Errorf("after a rise of a tenth in every four weeks, it reserves %d", got)
	}
}

func TestTheSubscriptionAndThePoliciesAreChosenTogether(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, queuesPoolOf(300, ""), fourWeeks, civil.Hour, officeHours)
	testenv.Equal(t, "the topic", advise(t, f, fourWeeks).Pools[0].Recommended().Topic, advisor.OnPolicies)
	pool := recommendedPool(t, f, fourWeeks)
	testenv.Equal(t, "the subscription", pool.Subscription.CU, 100)
	testenv.Equal(t, "the policies", policiesOf(pool), []string{
		"00:00-09:00 on mon, tue, wed, thu, fri: 100 []",
		"09:00-18:00 on mon, tue, wed, thu, fri: 200 []",
		"18:00-24:00 on mon, tue, wed, thu, fri: 100 []",
		"00:00-24:00 on sat, sun: 100 []",
	})
	f.MustApply(recommendedCatalog(advise(t, f, fourWeeks)), now)
	testenv.Equal(t, "keep, once followed", advise(t, f, fourWeeks).Pools[0].Recommended().Keep, true)
}

func TestNoAdviceCommitsToIdleCUs(t *testing.T) {
	t.Parallel()
	twoDays := civil.Span{From: fourWeeks.From, To: fourWeeks.From + 2*civil.Day}
	for _, moreKeys := range []string{"", ", min_cu: 100"} {
		f := ledgerWithUse(t, queuesPoolOf(100, moreKeys), fourWeeks, civil.Hour, steady(72))
		for _, span := range []civil.Span{fourWeeks, twoDays} {
			subscription := advise(t, f, span).Pools[0].Subscription
			testenv.Equal(t, "the best size for what was held", subscription.Best.CU, 100)
			testenv.Equal(t, "the step", subscription.ToCU, 72)
			testenv.Equal(t, "the size written", recommendedPool(t, f, span).Subscription.CU, 72)
		}
	}
}

func TestADayOfUsageIsEnoughToSpareIdleCUs(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, queuesPoolOf(100, ""), civil.Span{From: fourWeeks.To - civil.Day, To: fourWeeks.To},
		civil.Hour, steady(72))
	subscription := advise(t, f, fourWeeks).Pools[0].Subscription
	testenv.Equal(t, "with a day", fmt.Sprint(subscription.ToCU, subscription.UseIsUnknown), "72 false")
	subscription = advise(t, f, fourWeeks.Clip(civil.Until(fourWeeks.To-civil.Day))).Pools[0].Subscription
	testenv.Equal(t, "with none", fmt.Sprint(subscription.ToCU, subscription.UseIsUnknown), "100 true")
}

func TestUseWithoutARhythmGetsAFixedSize(t *testing.T) {
	t.Parallel()
	eachSeed(t, 3, func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 5))
		f := ledgerWithUse(t, plansPoolKeys, fourWeeks, 600, func(civil.Instant) int {
			return 420 + random.IntN(60) + random.IntN(60)
		})
		testenv.Equal(t, "schedules", len(recommendedPool(t, f, fourWeeks).Schedules), 0)
	})
}

func TestWhatFallsShortIsNeverRecommended(t *testing.T) {
	t.Parallel()
	stepUpTo := func(cu int) func(civil.Instant) int {
		return func(at civil.Instant) int {
			if at < fourWeeks.To-6*civil.Day {
				return 20
			}
			return cu
		}
	}
	f := ledgerWithUse(t, queuesPoolOf(300, ""), fourWeeks, civil.Hour, stepUpTo(60))
	advice := advise(t, f, fourWeeks).Pools[0].Policies
	testenv.Equal(t, "minutes short after a late rise", advice.HeldOut.Proposed.Shortfall.Minutes, 0)

	f = ledgerWithUse(t, queuesPoolOf(300, ""), fourWeeks, civil.Hour, stepUpTo(500))
	beyondThePool := advise(t, f, fourWeeks).Pools[0]
	testenv.Equal(t, "writable", beyondThePool.Recommended().Writable(), false)
	testenv.Equal(t, "the current pool holds", beyondThePool.Policies.CurrentHolds, false)
}

func TestRareLargeJobsGetRoomInAnIdlePool(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, queuesPoolOf(400, ""), fourWeeks, civil.Hour, func(at civil.Instant) int {
		if at/civil.Hour%37 == 0 {
			return 150
		}
		return 0
	})
	advice := advise(t, f, fourWeeks).Pools[0].Policies
	testenv.Equal(t, "keep", advice.Keep, false)
	testenv.Equal(t, "minutes short", advice.HeldOut.Proposed.Shortfall.Minutes, 0)
}

func TestAPoolThatGrowthWillOutgrowIsNotKept(t *testing.T) {
	t.Parallel()
	growing := func(at civil.Instant) int { return 100 + int((at-fourWeeks.From)/civil.Day) }
	f := ledgerWithUse(t, "sizing: plans, subscription: {cu: 130, price: 37.15}", fourWeeks, civil.Hour, growing)
	if got := recommendedPool(t, f, fourWeeks).Subscription.CU; got < 155 || got > 160 {
		t.Errorf("it reserves %d for use that will reach 155", got)
	}
}

func TestHolidaysAreLeftOutUnlessTheyAreBusy(t *testing.T) {
	t.Parallel()
	const calendar = "calendars: [{name: holidays, dates: [2026-02-17, 2026-03-10]}]\n"
	const plans = "sizing: plans, subscription: {cu: 100, price: 37.15}, plans: [{name: day, elastic_cu: 300}], " +
		"schedules: [{name: day, plan: day, from: 2025-01-01, period: 08-20, except: [holidays]}]"
	const queues = "sizing: queues, step_cu: 1, max_cu: 400, subscription: {cu: 16, price: 37.15}, " +
		"queues: [{name: a, max_cu: 100, policies: [{period: 08-20, max_cu: 400, except: [holidays]}]}]"
	advised := func(keys string, use func(civil.Instant) int) *catalog.Pool {
		f := New(t, testenv.SQLite, now)
		f.MustApply(catalogWithPool(keys)+calendar, "2026-02-01T00:00:00Z")
		f.MustImport(rowsOfUse(fourWeeks, civil.Hour, use)...)
		return recommendedPool(t, f, fourWeeks)
	}
	quietHoliday := func(at civil.Instant) int {
		if civil.UTC.Date(at) == civil.NewDate(2026, 2, 17) {
			return 10
		}
		return officeHours(at)
	}
	pool := advised(plans, quietHoliday)
	testenv.Equal(t, "the plan", pool.Plans[1].ElasticCU, 100)
	testenv.Equal(t, "the exceptions", pool.Schedules[1].Except.Entries(), []string{"holidays"})
	testenv.Equal(t, "after a busy holiday", advised(plans, officeHours).Schedules[1].Except.Empty(), true)
	testenv.Equal(t, "the policies", policiesOf(advised(queues, quietHoliday)),
		[]string{"09:00-18:00 on mon, tue, wed, thu, fri: 200 [holidays]"})
}

func TestABoostIsPricedButNotPlannedFor(t *testing.T) {
	t.Parallel()
	boosted := civil.Span{From: fourWeeks.To - 3*civil.Day, To: fourWeeks.To - 2*civil.Day}
	f := ledgerWithUse(t, "sizing: plans, subscription: {cu: 150, price: 37.15}", fourWeeks, civil.Hour,
		func(at civil.Instant) int {
			if boosted.Contains(at) {
				return 250
			}
			return 100
		})
	records := recordsInMemory(t, f, fourWeeks)
	withoutBoost := testenv.Must(advisor.Advise(&records, requestFor(fourWeeks)))[0].Schedules
	inputs := records.Inputs
	records.Inputs = func(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
		plan, facts := inputs(pool)
		plan.Boosts = scheduler.Boosts{{Span: boosted, CU: 100}}
		return plan, facts
	}
	got := testenv.Must(advisor.Advise(&records, requestFor(fourWeeks)))[0].Schedules
	testenv.Equal(t, "keep", got.Keep, false)
	testenv.Equal(t, "the proposal", fmt.Sprint(got.Proposed.Subscription.CU, got.Proposed.Schedules), "100 []")
	// 100 CUs for 24 hours.
	price := got.HeldOut.Current.Cost.Minus(withoutBoost.HeldOut.Current.Cost)
	checkWithinCents(t, "its price", price, big.NewRat(2400*77399, 1_000_000), 1)
}

func TestScaleInChargesAreInTheCostOfAProposal(t *testing.T) {
	t.Parallel()
	// Once, the day's work runs on for an hour.
	lateHour := fourWeeks.To - 3*civil.Day + 18*civil.Hour
	f := ledgerWithUse(t, plansPoolKeys, fourWeeks, civil.Hour, func(at civil.Instant) int {
		if at == lateHour {
			return 200
		}
		return officeHours(at)
	})
	review := advise(t, f, fourWeeks)
	latest := review.Pools[0].Schedules.HeldOut
	simulated := simulate(t, f, recommendedCatalog(review), latest.Span)
	testenv.Contains(t, fmt.Sprint(simulated.Kinds), "scale-in")
	checkWithinCents(t, "the cost", latest.Proposed.Cost, simulated.Simulated.Cost.Rat(), 1)
}

func TestASimulationCountsScans(t *testing.T) {
	t.Parallel()
	priced := func(price string) string {
		return catalogWithPool(plansPoolKeys+", account: acme") + "accounts: [{name: acme, scan_price: " + price + "}]"
	}
	f := New(t, testenv.SQLite, now)
	f.MustApply(priced("2"), "2026-01-01T00:00:00Z")
	testenv.Must(f.TryImport("time,account,job_id,bytes,status\n" +
		"2026-02-03T10:00:00Z,acme,in,3221225472,succeeded\n2026-02-01T10:00:00Z,acme,before,3221225472,succeeded\n"))
	simulation := testenv.Must(revisions.Simulate(t.Context(), f.Ledger, readCatalog(priced("5")), fourWeeks))
	testenv.Equal(t, "scans", fmt.Sprint(simulation.WithoutPool[0].Kinds), "[{scan 6.00 15.00}]")
}

func TestAppliedAdviceIsWatched(t *testing.T) {
	t.Parallel()
	f := ledgerWithUse(t, queuesPoolOf(100, ""), fourWeeks, civil.Hour, steady(72))
	f.Clock.Set(fourWeeks.To)
	testenv.Equal(t, "before any advice", advise(t, f, fourWeeks).Pools[0].Followed == nil, true)
	testenv.Check(t, f.TryApply(recommendedCatalog(advise(t, f, fourWeeks)), fourWeeks.To))
	useFor := func(days civil.Instant, cu int) {
		span := civil.Span{From: f.Now(), To: f.Now() + days*civil.Day}
		f.Clock.Set(span.To)
		f.MustImport(rowsOfUse(span, civil.Hour, steady(cu))...)
	}

	useFor(9, 72)
	testenv.Equal(t, "the condition", outdatedAdvice(t, f), "")
	useFor(1, 80)
	followed := advise(t, f, fourWeeks).Pools[0].Followed
	// For 10 of March's 31 days: 84 CUs less on demand, and 56 more subscribed.
	testenv.Equal(t, "saved", followed.Saving().String(), "889.27")
	testenv.Equal(t, "covered", followed.Actual.Shortfall.CoveredPercent().RatString(), "90")
	testenv.Contains(t, outdatedAdvice(t, f), "99% of the minutes, and use did not fit in 1440 of the last 10080")
	useFor(7, 30)
	testenv.Contains(t, outdatedAdvice(t, f), "at most 30 of its 72 subscribed CUs")
}

func outdatedAdvice(t *testing.T, f *Fixture) string {
	var messages []string
	testenv.Check(t, f.View(t.Context(), func(tx *ledger.Tx) error {
		evidence := testenv.Must(status.Evidence(tx))
		evidence.Review = testenv.Must(status.Review(tx, nil))
		for _, condition := range fleet.Standing(fleet.Assess(evidence)) {
			if condition.Kind == "advice-outdated" {
				messages = append(messages, condition.Message)
			}
		}
		return nil
	}))
	return strings.Join(messages, "\n")
}
