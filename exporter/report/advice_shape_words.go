package report

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/advisor"
	"poolmeter/rating/advisor/forecast"
)

// This file words the advice on schedules and on policies.

func (view *ShapeAdvice) addScheduleWords(advice *advisor.Advice) {
	schedules := advice.Schedules
	hasSchedules := len(schedules.Proposed.Schedules) > 0
	action := "Reserve " + proposedSubscription(schedules, advice.Unit)
	if hasSchedules {
		action += ", with elastic " + advice.Unit.Plural() + " on these schedules"
	} else {
		action += ", with no schedule"
	}
	view.addWords(advice, action)
	if schedules.Keep || !hasSchedules {
		return
	}
	view.notef("A fixed size would have to be %s, and cost %s on the earlier days. Perfect foresight would cost %s.",
		countOf(schedules.Fixed.CU, advice.Unit), withCurrency(schedules.Fixed.Cost), withCurrency(schedules.Foresight))
	view.noteApplying(schedules)
}

func proposedSubscription(reshaping *advisor.Reshaping, unit catalog.Unit) string {
	proposed := reshaping.Proposed.Subscription.CU
	if proposed == reshaping.SubscribedCU {
		return countOf(proposed, unit) + " as now"
	}
	return countOf(proposed, unit) + " instead of " + Count(reshaping.SubscribedCU)
}

// noteApplying says beforehand what apply will warn of.
func (view *ShapeAdvice) noteApplying(schedules *advisor.Reshaping) {
	skipped := "A new run that is due in under 5 minutes, or overdue, is skipped."
	if schedules.Proposed.Subscription.CU != schedules.SubscribedCU {
		skipped = "The reserved size changes as soon as you apply this, " +
			"but a new run that is due in under 5 minutes, or overdue, is skipped."
	}
	view.notef("%s Apply it outside the old and new runs, 3 hours before the next if you can.", skipped)
	if schedules.BackToBack > 0 {
		view.notef("At %s one run starts as another ends, and applying will warn that there is no time to scale in. "+
			"A gap there would leave use uncovered.", Plural(schedules.BackToBack, "point"))
	}
}

func (view *ShapeAdvice) addPolicyWords(advice *advisor.Advice) {
	policies := advice.Policies
	action := "Give the queues these maximums"
	if policies.Proposed.Subscription.CU != policies.SubscribedCU {
		action += ", and subscribe to " + proposedSubscription(policies, advice.Unit)
	}
	view.addWords(advice, action)
	for _, coming := range policies.Forecasts {
		if peak := coming.Need.Peak(); peak > policies.Proposed.MaxCU {
			view.notef("Take care: queue %s may need %s, and the pool's max_cu is %s.",
				catalog.Quote(coming.Queue.Text), countOf(peak, advice.Unit), Count(policies.Proposed.MaxCU))
		}
	}
	if view.IdlestQueue != "" && !policies.Keep {
		view.notef("The maximum of queue %s causes the most idle on-demand cost: %s %s over the range.",
			catalog.Quote(view.IdlestQueue), Grouped(policies.IdleUse.CUHours().FloatString(0)), advice.Unit.Hours())
	}
	for _, queue := range policies.Unmetered {
		view.notef("Queue %s has too little data, and keeps its policies.", catalog.Quote(queue.Text))
	}
}

// addWords sets the sentence, and the notes that both topics have. The action is what the proposal asks the user to do.
func (view *ShapeAdvice) addWords(advice *advisor.Advice, action string) {
	reshaping := advice.Reshaping()
	target := coverTarget{percent: advice.CoverPercent, unit: advice.Unit}
	switch {
	case !reshaping.Keep:
		view.wordProposal(reshaping, target, action)
	case reshaping.CurrentHolds:
		view.Sentence = fmt.Sprintf("Keep the %s: they should cover %s%% of the next four weeks, "+
			"and no others were found that do so for less.", view.Topic, target.percent)
	default:
		view.Sentence = fmt.Sprintf("No %s would cover %s%%. Even with the best ones, %s on the latest days: look for %s.",
			view.Topic, target.percent, target.whoIsShort(reshaping.HeldOut.Proposed.Shortfall), likelyCauses(view.Topic))
	}
	if advice.Changed != nil {
		view.notef("%s Here, current means the newest catalog.", catalogChangedSentence(advice))
	}
	if reshaping.SavingIsFromBoth {
		view.notef("The monthly amount is from the whole range, since packages or tiers make its days differ in price.")
	} else {
		view.noteIfUnderAWeek(reshaping.HeldOut.Span, "of the latest use")
	}
}

func (view *ShapeAdvice) wordProposal(reshaping *advisor.Reshaping, target coverTarget, action string) {
	view.Sentence = fmt.Sprintf("%s: you would %s, with room for the use in %s%% of the next four weeks.",
		action, monthlyEffect(reshaping.MonthlySaving), target.percent)
	current := reshaping.HeldOut.Current.Shortfall
	switch {
	case !current.Covers(target.percent):
		view.notef("As it is now, %s on the latest days.", target.whoIsShort(current))
	case !reshaping.CurrentHolds:
		view.notef("The current %s covered the latest days, but have too little room for the weeks to come.", view.Topic)
	}
	view.noteForecasts(reshaping.Forecasts)
	if earlier := reshaping.Fitted.Proposed.Shortfall; !earlier.Covers(target.percent) {
		view.notef("It rests on the use having fallen: with it, %s on the earlier days.", target.whoIsShort(earlier))
	}
	if !reshaping.Holidays.Empty() {
		view.notef("The dates of %s are left out of the forecast, and nothing is added on them.",
			strings.Join(mapList(reshaping.Holidays.Entries(), catalog.Quote), " and "))
	}
}

// noteForecasts says what the promise rests on. For several queues it adds their back-tests up.
func (view *ShapeAdvice) noteForecasts(forecasts []advisor.Forecast) {
	var origins, held, days int
	for _, coming := range forecasts {
		origins += coming.Origins
		held += coming.OriginsHeld
		days = max(days, coming.HistoryDays)
	}
	basis := "The forecast rests on " + Plural(days, "day") + " of usage"
	if len(forecasts) == 1 && forecasts[0].WeeklyGrowth > 0 {
		basis += ", and allows for growth of " + percentOf(forecasts[0].WeeklyGrowth) + "% a week"
	}
	view.notef("%s. Its margin was enough in %s of %s on days that it had not seen.",
		basis, Count(held), Plural(origins, "back-test"))
}

func percentOf(share forecast.Permille) string { return big.NewRat(int64(share), 10).FloatString(1) }

// likelyCauses names what can leave use uncovered, whatever the schedules or policies are.
func likelyCauses(topic advisor.Topic) string {
	if topic == advisor.OnSchedules {
		return "readings below the plan"
	}
	return "a max_cu of the pool that is too low, use outside the catalog's queues, or readings below the plan"
}

// coverTarget is the share of the minutes in which all use should fit.
type coverTarget struct {
	percent catalog.Decimal
	unit    catalog.Unit
}

// whoIsShort names the queue that misses the target by most or, if none does alone, the pool.
func (t coverTarget) whoIsShort(shortfall advisor.Shortfall) string {
	var short []advisor.QueueUnfit
	for _, queue := range shortfall.Queues {
		if !queue.Covers(t.percent) {
			short = append(short, queue)
		}
	}
	if len(short) == 0 {
		return t.isShort("the pool", shortfall.Unfit)
	}
	worst := slices.MinFunc(short, func(a, b advisor.QueueUnfit) int {
		return a.CoveredPercent().Cmp(b.CoveredPercent())
	})
	who := "queue " + catalog.Quote(worst.Queue.Text)
	if len(short) > 1 {
		who += ", like " + Plural(len(short)-1, "other") + ","
	}
	return t.isShort(who, worst.Unfit)
}

func (t coverTarget) isShort(who string, unfit advisor.Unfit) string {
	return fmt.Sprintf("%s is short of %s in %s of %s",
		who, t.unit.Plural(), Count(unfit.Minutes), Plural(unfit.MeteredMinutes, "minute"))
}
