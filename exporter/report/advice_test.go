package report_test

import (
	"math/big"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/refusal"
	"poolmeter/internal/testenv"
	"poolmeter/rating/advisor"
	"poolmeter/rating/advisor/forecast"
)

func adviceOnFourWeeks() *advisor.Advice {
	return &advisor.Advice{
		Pool: name("etl"), Zone: civil.UTC, Currency: dollar,
		Span: span("03-02 00:00", "03-30 00:00"), CoverPercent: decimal("99"),
	}
}

func viewOf(advice *advisor.Advice) report.Advice {
	wording := func(refusal.Option, string) string { return "name one" }
	return report.NewAdvices(&advisor.Review{Pools: []*advisor.Advice{advice}, BaseRevision: 3}, wording)[0]
}

func subscribeMore() *advisor.Subscription {
	current := advisor.Point{CU: 16, Cost: usd("1500")}
	best := advisor.Point{CU: 32, Cost: usd("1300")}
	return &advisor.Subscription{
		Piece:  advisor.Piece{Topic: advisor.OnSubscription, MonthlySaving: usd("217.26")},
		FromCU: 16, ToCU: 32, Current: current, Best: best, Curve: []advisor.Point{current, best},
	}
}

// reshaping lowers the cost from 900 to 600 on the fitted days, and from 300 to 200 on the held-out ones.
func reshaping(topic advisor.Topic, proposed *catalog.Pool) *advisor.Reshaping {
	return &advisor.Reshaping{
		Piece:   advisor.Piece{Topic: topic, MonthlySaving: usd("434.52")},
		Current: proposed, Proposed: proposed, SubscribedCU: 8, CurrentHolds: true,
		Forecasts: []advisor.Forecast{{Forecast: forecast.Forecast{
			WeeklyGrowth: 12, Margin: 85, Origins: 3, OriginsHeld: 3, HistoryDays: 28,
		}}},
		Fitted: advisor.Trial{
			Span:     span("03-02 00:00", "03-23 00:00"),
			Current:  advisor.Outcome{Cost: usd("900"), Shortfall: poolShortIn(0)},
			Proposed: advisor.Outcome{Cost: usd("600"), Shortfall: poolShortIn(3)},
		},
		HeldOut: advisor.Trial{
			Span:     span("03-23 00:00", "03-30 00:00"),
			Current:  advisor.Outcome{Cost: usd("300"), Shortfall: poolShortIn(0)},
			Proposed: advisor.Outcome{Cost: usd("200"), Shortfall: poolShortIn(15)},
		},
		Fixed:     advisor.Point{CU: 30, Cost: usd("850")},
		Foresight: usd("500"),
	}
}

func TestAdviceOnASubscription(t *testing.T) {
	advice := adviceOnFourWeeks()
	advice.Subscription = subscribeMore()
	advice.Subscription.Hindsight = true
	advice.Subscription.BreakEvenPercent = big.NewRat(200, 3)
	remedy := refusal.Remedy{Purpose: "to try a price"}
	advice.Skipped = []advisor.Skipped{{Topic: advisor.OnPolicies, Reason: "no data", Remedies: []refusal.Remedy{remedy}}}
	wantJSON(t, viewOf(advice), `{
		"pool": "etl", "currency": "USD", "from": "2026-03-02T00:00:00Z", "to": "2026-03-30T00:00:00Z",
		"cover_percent": "99", "base_revision": 3,
		"recommendation": {
			"topic": "subscription",
			"sentence": "In this range 32 CUs instead of 16 would have saved 217.26 USD a month.",
			"notes": ["A subscribed CU pays if it is held for more than 66.7% of the time."],
			"monthly_saving": "217.26", "keep": false, "writable": false},
		"subscription": {
			"current_cu": 16, "current_cost": "1500.00", "best_cu": 32, "best_cost": "1300.00",
			"newest_cu": 16, "advised_cu": 32, "topic": "subscription",
			"sentence": "In this range 32 CUs instead of 16 would have saved 217.26 USD a month.",
			"notes": ["A subscribed CU pays if it is held for more than 66.7% of the time."],
			"monthly_saving": "217.26", "keep": false, "writable": false, "break_even_percent": "66.7",
			"curve": [{"cu": 16, "cost": "1500.00"}, {"cu": 32, "cost": "1300.00"}]},
		"skipped": [{"topic": "policies", "reason": "no data; to try a price, name one"}]}`)
	wantText(t, viewOf(advice), `
		Pool "etl", from 2026-03-02 00:00 to 2026-03-30 00:00 (UTC)

		Subscription: In this range 32 CUs instead of 16 would have saved 217.26 USD a month.
		A subscribed CU pays if it is held for more than 66.7% of the time.

		Subscribed CUs | USD for the range
		--
		16 | 1,500.00 | current
		32 | 1,300.00 | best

		No advice on the policies: no data; to try a price, name one.`)
}

func TestEachSentenceOnASubscription(t *testing.T) {
	keep := advisor.Piece{Keep: true, MonthlySaving: usd("0")}
	for sentence, subscription := range map[string]advisor.Subscription{
		"Subscribe to 1 CU instead of 0, to save 5.00 USD a month.": {
			Piece: advisor.Piece{MonthlySaving: usd("5")}, ToCU: 1,
		},
		"Subscribe to 32 CUs instead of 16, to pay 1,000.00 USD a month more.": {
			Piece: advisor.Piece{MonthlySaving: usd("-1000")}, FromCU: 16, ToCU: 32,
		},
		"In this range no other size would have cost less than 16 CUs.": {Piece: keep, FromCU: 16, Hindsight: true},
		"Stay on demand: subscribing would not lower the cost.":         {Piece: keep},

		"Keep the subscription of 16 CUs: changing its size alone would not lower the cost.": {Piece: keep, FromCU: 16},
	} {
		advice := adviceOnFourWeeks()
		advice.Subscription = subscribeMore()
		advice.Subscription.Piece = subscription.Piece
		advice.Subscription.Topic = advisor.OnSubscription
		advice.Subscription.FromCU = subscription.FromCU
		advice.Subscription.ToCU = subscription.ToCU
		advice.Subscription.Hindsight = subscription.Hindsight
		testenv.Equal(t, "sentence", viewOf(advice).Subscription.Sentence, sentence)
	}
}

func TestTheNotesOnASubscriptionSayWhatItRestsOn(t *testing.T) {
	advice := adviceOnFourWeeks()
	advice.Span = span("03-02 00:00", "03-03 12:00")
	advice.Changed = new(at("03-03 00:00"))
	advice.Schedules = reshaping(advisor.OnSchedules, smallCatalog().Pools[1])
	advice.Subscription = subscribeMore()
	advice.Subscription.KeptMinCU = 16
	advice.Subscription.AssumedSeconds = 61
	advice.Subscription.OfferOverruled = true
	view := viewOf(advice).Subscription
	testenv.Equal(t, "sentence", view.Sentence,
		"If the schedules stay as they are, subscribe to 32 CUs instead of 16, to save 217.26 USD a month.")
	testenv.Equal(t, "notes", view.Notes, []string{
		"The advice on the schedules chooses the size too, so follow that instead if you can.",
		"Holding as much with fewer reserved CUs takes other schedules, so this cannot be written by itself.",
		"The pool's catalog changed at 2026-03-03 00:00, after the range began. " +
			"The advice is for the newest catalog; the costs by size are for the range as it was.",
		"The advice keeps the pool's min_cu of 16. In the costs by size, min_cu follows the subscription.",
		"Take care: the monthly amount is scaled up from only 36 hours of records, which is less than a week.",
		"The catalog has a subscription price, which counts instead of the one given. " +
			"To try another, simulate a catalog with it.",
		"The planned CUs are assumed for 2 minutes without a capacity reading.",
	})
	wantLineEnding(t, viewOf(advice), "best then")
}

func TestAdviceOnSchedules(t *testing.T) {
	advice := adviceOnFourWeeks()
	advice.Schedules = reshaping(advisor.OnSchedules, smallCatalog().Pools[1])
	advice.Schedules.BackToBack = 1
	view := viewOf(advice)
	wantText(t, view, `
		Pool "etl", from 2026-03-02 00:00 to 2026-03-30 00:00 (UTC)

		Recommended: Reserve 10 CUs instead of 8, with elastic CUs on these schedules: you would save 434.52 USD a month, \
		with room for the use in 99% of the next four weeks.
		The forecast rests on 28 days of usage, and allows for growth of 1.2% a week. \
		Its margin was enough in 3 of 3 back-tests on days that it had not seen.
		A fixed size would have to be 30 CUs, and cost 850.00 USD on the earlier days. \
		Perfect foresight would cost 500.00 USD.
		The reserved size changes as soon as you apply this, but a new run that is due in under 5 minutes, \
		or overdue, is skipped. Apply it outside the old and new runs, 3 hours before the next if you can.
		At 1 point one run starts as another ends, and applying will warn that there is no time to scale in. \
		A gap there would leave use uncovered.

		Schedules | Days | Period | Elastic CUs
		--
		current | every day | 12:00-13:00 | 20
		proposed | every day | 12:00-13:00 | 20

		Days | Catalog | USD | Covered | Minutes short | CU-hours short
		--
		earlier, to 2026-03-23 00:00 | current | 900.00 | 100.00% | 0 | 0.000
		proposed | 600.00 | 99.90% | 3 | 3.000
		latest | current | 300.00 | 100.00% | 0 | 0.000
		proposed | 200.00 | 99.50% | 15 | 15.000`)

	// The text above has the words.
	view.Schedules.Sentence = ""
	view.Schedules.Notes = nil
	wantJSON(t, view.Schedules, `{
		"topic": "schedules", "sentence": "", "notes": null, "monthly_saving": "434.52", "keep": false,
		"writable": false, "subscription_cu": 10, "current_subscription_cu": 8,
		"runs": [{"days": "every day", "period": "12:00-13:00", "elastic_cu": 20}],
		"current_runs": [{"days": "every day", "period": "12:00-13:00", "elastic_cu": 20}],
		"current_holds": true,
		"forecasts": [{"history_days": 28, "weekly_growth_percent": "1.2", "margin_percent": "8.5",
			"backtests": 3, "backtests_held": 3}],
		"fitted": {
			"from": "2026-03-02T00:00:00Z", "to": "2026-03-23T00:00:00Z", "saving": "300.00",
			"current": {"cost": "900.00",
				"shortfall": {"cu_hours": "0.000", "minutes": 0, "metered_minutes": 3000, "covered_percent": "100.00"}},
			"proposed": {"cost": "600.00",
				"shortfall": {"cu_hours": "3.000", "minutes": 3, "metered_minutes": 3000, "covered_percent": "99.90"}}},
		"held_out": {
			"from": "2026-03-23T00:00:00Z", "to": "2026-03-30T00:00:00Z", "saving": "100.00",
			"current": {"cost": "300.00",
				"shortfall": {"cu_hours": "0.000", "minutes": 0, "metered_minutes": 3000, "covered_percent": "100.00"}},
			"proposed": {"cost": "200.00",
				"shortfall": {"cu_hours": "15.000", "minutes": 15, "metered_minutes": 3000, "covered_percent": "99.50"}}},
		"fixed": {"cu": 30, "cost": "850.00"}, "foresight_cost": "500.00"}`)
}

func TestAdviceOnPoliciesJoinsEqualHoursAndNamesTheWorstQueue(t *testing.T) {
	morning := catalog.TimedPolicy{
		Period:  catalog.Period{StartMinute: 6 * 60, EndMinute: 9 * 60},
		Policy:  catalog.Policy{MaxCU: 48},
		DaysOff: 1<<time.Saturday | 1<<time.Sunday,
	}
	loads := catalog.Queue{Name: name("loads"), Default: catalog.Policy{MaxCU: 16}}
	loads.Policies = []catalog.TimedPolicy{morning}
	advice := adviceOnFourWeeks()
	advice.Policies = reshaping(advisor.OnPolicies, &catalog.Pool{Queues: []catalog.Queue{loads}})
	advice.Policies.Current = &catalog.Pool{Queues: []catalog.Queue{{Default: catalog.Policy{MaxCU: 20}}}}
	// 99% of 3,000 minutes allows 30 short ones.
	advice.Policies.HeldOut.Current.Shortfall = poolShortIn(90, shortIn("a", 31), shortIn("b", 60), shortIn("c", 30))
	advice.Policies.Idlest = name("loads")
	advice.Policies.IdleUse = cuHours(1200)
	advice.Policies.Unmetered = []catalog.Name{name("new")}
	view := viewOf(advice)
	wantLineEnding(t, view, "00-24: 20")
	wantLineEnding(t, view, "00-06: 16, 06-09: 48, 09-24: 16")
	maximums := view.Policies.Maximums[0]
	testenv.Equal(t, "the week's highest at 06:00", maximums.MaxCU[6], 48)
	testenv.Equal(t, "the weekend", maximums.ByDays[1].Days, "sat, sun")
	testenv.Equal(t, "its maximum at 06:00", maximums.ByDays[1].MaxCU[6], 16)
	testenv.Equal(t, "the first note", view.Policies.Notes[0],
		`As it is now, queue "b", like 1 other, is short of CUs in 60 of 3,000 minutes on the latest days.`)
	testenv.Equal(t, "the last notes", view.Policies.Notes[2:], []string{
		`The maximum of queue "loads" causes the most idle on-demand cost: 1,200 CU-hours over the range.`,
		`Queue "new" has too little data, and keeps its policies.`,
	})
}

func TestAdviceOnSchedulesSaysWhyItKeepsThem(t *testing.T) {
	advice := adviceOnFourWeeks()
	schedules := reshaping(advisor.OnSchedules, smallCatalog().Pools[1])
	advice.Schedules = schedules
	schedules.Keep = true
	testenv.Equal(t, "nothing better", viewOf(advice).Recommendation.Sentence,
		"Keep the schedules: they should cover 99% of the next four weeks, and no others were found that do so for less.")

	schedules.CurrentHolds = false
	schedules.HeldOut.Proposed.Shortfall = poolShortIn(50)
	testenv.Equal(t, "nothing helps", viewOf(advice).Recommendation.Sentence, "No schedules would cover 99%. "+
		"Even with the best ones, the pool is short of CUs in 50 of 3,000 minutes on the latest days: "+
		"look for readings below the plan.")
}

func TestFollowedAdviceSaysWhatItSavedAndCovered(t *testing.T) {
	advice := adviceOnFourWeeks()
	advice.Followed = &advisor.Followed{
		Applied: at("03-23 00:00"), CoverPercent: decimal("99"), Span: span("03-23 00:00", "03-30 00:00"),
		Before: advisor.Outcome{Cost: usd("300")},
		Actual: advisor.Outcome{Cost: usd("200"), Shortfall: poolShortIn(60)},
	}
	view := viewOf(advice).Followed
	testenv.Equal(t, "falls short", view.FallsShort, true)
	testenv.Equal(t, "sentence", view.Sentence, "Advice was applied at 2026-03-23 00:00. "+
		"Since then it has saved 100.00 USD, and covered 98.00% of the minutes where 99% was promised.")
}
