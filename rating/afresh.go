package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Afresh rates the whole hours that overlap span.
func Afresh(plan scheduler.Plan, facts Facts, span civil.Span, now civil.Instant) (hours []Tally, err error) {
	err = EachDay(plan, facts, span, now, func(rated *Rated) { hours = append(hours, rated.Hours...) })
	return hours, err
}

// EachDay rates the whole hours that overlap span, a day at a time so that memory stays small.
func EachDay(plan scheduler.Plan, facts Facts, span civil.Span, now civil.Instant, visit func(*Rated)) error {
	for _, day := range Days(plan.Timeline, span.Clip(civil.Until(now))) {
		rated, err := Rate(plan, facts, day.Only(span), now)
		if err != nil {
			return err
		}
		visit(rated)
	}
	return nil
}

// FromBlocks serves facts from memory.
func FromBlocks(blocks []meter.Block) Facts {
	return func(span civil.Span) ([]meter.Block, error) { return civil.Within(blocks, span), nil }
}

// Planned returns what a span within one month and tenure costs if the pool holds exactly its planned CUs.
// It has quantities only, and takes time by the step and not by the minute.
func Planned(plan scheduler.Plan, span civil.Span) Tally {
	tally := Tally{Span: span, Account: plan.Tenure(span.From).Account}
	for _, step := range plan.Steps(span) {
		phase, above := step.Phase, OnDemand
		if phase.Pool.Sizing == catalog.ByPlans {
			above = Elastic
		}
		for _, q := range []Quantity{
			{Subscription, phase.SubscriptionPrice, over(phase.SubscribedCU.Milli(), step.Seconds())},
			{above, phase.OnDemandPrice, over((step.PlannedCU - phase.SubscribedCU).Milli(), step.Seconds())},
		} {
			if q.Billed > 0 {
				tally.addQuantity(q)
			}
		}
	}
	return tally
}

// Runs returns the history of the runs whose plan start lies in span.
func Runs(plan scheduler.Plan, facts Facts, span civil.Span, now civil.Instant) (history []scheduler.Progress, err error) {
	// A few days at a time, so that memory does not grow with the span.
	for from := span.From; from < min(span.To, now+civil.Day); from += 8 * civil.Day {
		part := span.Clip(civil.Span{From: from, To: from + 8*civil.Day})
		if len(plan.Runs(part)) == 0 {
			continue
		}
		m, err := facts.Measure(plan.Timeline, plan.HistoryContext(part, now))
		if err != nil {
			return nil, err
		}
		history = append(history, plan.History(m, part, now)...)
	}
	return history, nil
}
