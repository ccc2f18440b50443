package report

import (
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
)

// This file words the advice on a subscription, and has the phrases that all advice shares.

func (view *SubscriptionAdvice) addWords(advice *advisor.Advice) {
	subscription := advice.Subscription
	view.Sentence = subscriptionSentence(subscription, advice.Unit)
	if reshaping := advice.Reshaping(); reshaping != nil && !reshaping.Keep {
		view.Sentence = fmt.Sprintf("If the %s stay as they are, %s", reshaping.Topic, lowerFirst(view.Sentence))
		view.notef("The advice on the %s chooses the size too, so follow that instead if you can.", reshaping.Topic)
	}
	view.noteCatalog(advice)
	view.noteIfUnderAWeek(advice.Span, "of records")
	view.noteAssumptions(subscription, advice.Unit)
}

func subscriptionSentence(s *advisor.Subscription, unit catalog.Unit) string {
	from := countOf(s.FromCU, unit)
	to := countOf(s.ToCU, unit)
	switch {
	case s.Hindsight && s.Keep:
		return fmt.Sprintf("In this range no other size would have cost less than %s.", from)
	case s.Hindsight:
		return fmt.Sprintf("In this range %s instead of %s would have saved %s a month.",
			to, Count(s.FromCU), withCurrency(s.MonthlySaving))
	case !s.Keep:
		return fmt.Sprintf("Subscribe to %s instead of %s, to %s.", to, Count(s.FromCU), monthlyEffect(s.MonthlySaving))
	case s.UsefulCU != nil:
		return fmt.Sprintf("Keep the subscription of %s: a larger one would commit to idle %s.", from, unit.Plural())
	case s.FromCU == 0:
		return "Stay on demand: subscribing would not lower the cost."
	}
	return fmt.Sprintf("Keep the subscription of %s: changing its size alone would not lower the cost.", from)
}

// noteCatalog says how the newest catalog bears on the advice.
func (view *SubscriptionAdvice) noteCatalog(advice *advisor.Advice) {
	s := advice.Subscription
	if !s.Keep && !s.Hindsight && !s.Writable() {
		view.notef("Holding as much with fewer reserved %s takes other schedules, so this cannot be written by itself.",
			advice.Unit.Plural())
	}
	if advice.Changed != nil && !s.Hindsight {
		view.notef("%s The advice is for the newest catalog; the costs by size are for the range as it was.",
			catalogChangedSentence(advice))
	}
	if s.UsefulCU != nil {
		view.notef("The pool holds more than it uses, and no more than %s are worth subscribing to. Shrink it instead.",
			countOf(*s.UsefulCU, advice.Unit))
	}
	if s.UseIsUnknown && s.ToCU > s.FromCU {
		view.notef("There is too little usage to tell whether these %s are needed. Import some before you commit to them.",
			advice.Unit.Plural())
	}
	if s.KeptMinCU > 0 && s.AssumedSeconds > 0 {
		view.notef("The advice keeps the pool's min_cu of %s. In the costs by size, min_cu follows the subscription.",
			Count(s.KeptMinCU))
	}
}

// noteAssumptions says which price and which sizes the costs rest on.
func (view *SubscriptionAdvice) noteAssumptions(s *advisor.Subscription, unit catalog.Unit) {
	if s.OfferOverruled {
		view.notef("The catalog has a subscription price, which counts instead of the one given. " +
			"To try another, simulate a catalog with it.")
	}
	if s.SharesPackages {
		view.notef("The pool shares a package, so each cost includes what that size changes for the other pools.")
	}
	if view.BreakEvenPercent != "" {
		state := "held"
		if s.Sizing == catalog.ByUsage {
			state = "used"
		}
		view.notef("A subscribed %s pays if it is %s for more than %s%% of the time.", unit, state, view.BreakEvenPercent)
	}
	switch {
	case s.Sizing == catalog.ByPlans:
		view.notef("The pool is taken to hold the %s that it was billed for, with the rest of them elastic.", unit.Plural())
	case s.MissingMinutes > 0:
		view.notef("Usage is missing for %s, which count as idle, so a larger subscription may pay.",
			Plural(s.MissingMinutes, "minute"))
	case s.AssumedSeconds > 0:
		view.notef("The planned %s are assumed for %s without a capacity reading.",
			unit.Plural(), inMinutes(s.AssumedSeconds))
	}
}

func (r *Recommendation) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// noteIfUnderAWeek warns of a monthly amount that has not seen every day of the week.
func (r *Recommendation) noteIfUnderAWeek(span civil.Span, source string) {
	// A week in which the clock goes forward is an hour short.
	const shortestWeekSeconds = 7*civil.Day - civil.Hour
	if r.Keep || span.Seconds() >= shortestWeekSeconds {
		return
	}
	r.notef("Take care: the monthly amount is scaled up from only %s %s, which is less than a week.",
		roughLength(span.Seconds()), source)
}

func roughLength(seconds int64) string {
	switch {
	case seconds >= 2*civil.Day:
		return Plural(seconds/civil.Day, "day")
	case seconds >= 2*civil.Hour:
		return Plural(seconds/civil.Hour, "hour")
	}
	return inMinutes(seconds)
}

// inMinutes rounds up.
func inMinutes(seconds int64) string { return Plural((seconds+civil.Minute-1)/civil.Minute, "minute") }

// monthlyEffect goes after "would" or "to".
func monthlyEffect(saving money.Amount) string {
	if saving.Minor.Sign() < 0 {
		return "pay " + withCurrency(saving.Negated()) + " a month more"
	}
	if saving.IsZero() {
		return "pay the same"
	}
	return "save " + withCurrency(saving) + " a month"
}

func catalogChangedSentence(advice *advisor.Advice) string {
	return fmt.Sprintf("The pool's catalog changed at %s, after the range began.", timeIn(advice.Zone, *advice.Changed))
}
