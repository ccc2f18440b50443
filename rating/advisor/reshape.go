package advisor

import (
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating/advisor/forecast"
)

// minFittedDays is the least that shows every day of the week.
const minFittedDays = 7

// clockChangeSeconds allows for a day on which the clocks go forward.
const clockChangeSeconds = civil.Hour

// proposer sets the proposal of some advice, its forecasts and its edit.
// It returns the recorded use under that proposal.
type proposer func(advice *Reshaping, past *history) (scenario, error)

// reshape advises on schedules or policies. It trusts the pool's holidays, unless the use on one says otherwise.
func (s *study) reshape(topic Topic, propose proposer) (*Reshaping, error) {
	blank, err := s.newReshaping(topic)
	if err != nil {
		return nil, err
	}
	past := s.readHistory(blank)
	holidays := catalog.Exceptions{Calendars: s.newest.Calendars()}
	for {
		advice := *blank
		advice.Holidays = holidays
		proposed, err := propose(&advice, past)
		if err != nil {
			return nil, err
		}
		if s.coversHolidays(proposed, holidays) {
			s.judge(&advice, proposed)
			return &advice, nil
		}
		holidays = catalog.Exceptions{}
	}
}

func (s *study) coversHolidays(proposed scenario, holidays catalog.Exceptions) bool {
	for date, day := range s.newest.Zone.Days(s.span) {
		if holidays.Has(date) && !proposed.usualShortfall(day.Clip(s.span)).Covers(s.coverPercent) {
			return false
		}
	}
	return true
}

// newReshaping divides the metered part of the range into earlier and latest days.
// The latest are a quarter in whole weeks, or else what is left after the first week.
func (s *study) newReshaping(topic Topic) (*Reshaping, error) {
	metered := s.meteredSpan()
	days := (metered.Seconds() + clockChangeSeconds) / civil.Day
	if days <= minFittedDays {
		return nil, fmt.Errorf("too little data: it takes %d days of usage, and the range has %d", minFittedDays+1, days)
	}
	heldOutWeeks := max(1, days/28)
	heldOutDays := min(7*heldOutWeeks, days-minFittedDays)
	zone := s.newest.Zone
	endDate := zone.Date(metered.To + clockChangeSeconds)
	cut := zone.At(endDate-civil.Date(heldOutDays), 0)
	cut = max(cut, metered.From+minFittedDays*civil.Day-clockChangeSeconds)

	fitted := metered.Clip(civil.Until(cut))
	heldOut := metered.Clip(civil.Since(cut))
	for _, part := range []civil.Span{fitted, heldOut} {
		if err := s.checkHalfIsMetered(part); err != nil {
			return nil, err
		}
	}
	return &Reshaping{
		Piece:        Piece{Topic: topic},
		Current:      s.newest,
		SubscribedCU: s.subscribedNow(),
		Fitted:       Trial{Span: fitted},
		HeldOut:      Trial{Span: heldOut},
	}, nil
}

// meteredSpan reaches from the range's first minute with usage to its last.
func (s *study) meteredSpan() civil.Span {
	metered := civil.Span{From: civil.Never}
	for i, minute := range s.minutesIn(s.span) {
		if s.measured.Used[i] != meter.Missing {
			metered.From = min(metered.From, minute)
			metered.To = min(minute+civil.Minute, s.span.To)
		}
	}
	return metered
}

func (s *study) checkHalfIsMetered(span civil.Span) error {
	metered, all := s.countMinutes(s.measured.Used, span)
	if 2*metered >= all {
		return nil
	}
	zone := s.newest.Zone
	return fmt.Errorf("too little data: %d of the %d minutes from %s to %s have usage, and it takes half",
		metered, all, zone.Format(span.From), zone.Format(span.To))
}

// missesPerMillion is how many of a million minutes may be left uncovered.
func (s *study) missesPerMillion() int64 {
	return int64((100*catalog.DecimalOne - s.coverPercent) / (100 * catalog.DecimalOne / 1_000_000))
}

func (s *study) outcome(of scenario, span civil.Span) Outcome {
	return Outcome{Cost: s.cost(of, span), Shortfall: of.usualShortfall(span)}
}

// judge sets a proposal against the current pool, and decides whether it is advised.
func (s *study) judge(advice *Reshaping, proposed scenario) {
	for _, trial := range []*Trial{&advice.Fitted, &advice.HeldOut} {
		trial.Current = s.outcome(s.present, trial.Span)
		trial.Proposed = s.outcome(proposed, trial.Span)
	}
	latest := advice.HeldOut
	savesMoney := s.addSaving(advice)
	advice.CurrentHolds = advice.currentIsReady && latest.Current.Shortfall.Covers(s.coverPercent)
	isBetter := savesMoney || !advice.CurrentHolds
	advice.Keep = !isBetter || !latest.Proposed.Shortfall.Covers(s.coverPercent)
	if advice.Keep {
		advice.edit = nil
	} else {
		advice.edit = s.marked(advice.edit, s.coverPercent)
	}

	advice.BackToBack = proposed.countBackToBack(s.span)
	lastWeek := civil.Span{From: latest.To - 7*civil.Day, To: latest.To}
	advice.Profile = s.profile(s.span.Clip(lastWeek), s.present, proposed)
}

// addSaving works out the monthly saving, and reports whether it can be relied on.
// With packages or tiers a CU-hour's price depends on the day of the month, so one week is no guide.
func (s *study) addSaving(advice *Reshaping) bool {
	earlier := advice.Fitted.Saving()
	latest := advice.HeldOut.Saving()
	whole := advice.Fitted.Hull(advice.HeldOut.Span)
	advice.SavingIsFromBoth = s.contract.hasPackagesOrTiers(whole)
	if advice.SavingIsFromBoth {
		advice.MonthlySaving = s.perMonth(earlier.Plus(latest), whole)
		return isPositive(advice.MonthlySaving)
	}
	advice.MonthlySaving = s.perMonth(latest, advice.HeldOut.Span)
	return isPositive(earlier) && isPositive(latest)
}

func (s *study) profile(span civil.Span, current, proposed scenario) []ProfileStep {
	currentSteps := current.plan.Steps(span)
	proposedSteps := proposed.plan.Steps(span)
	var profile []ProfileStep
	for from := span.From.Ceil(forecast.SlotSeconds); from < span.To; from += forecast.SlotSeconds {
		slot := civil.Span{From: from, To: from + forecast.SlotSeconds}
		step := ProfileStep{Span: span.Clip(slot), PeakUsed: meter.Missing}
		for i := range s.minutesIn(step.Span) {
			step.PeakUsed = max(step.PeakUsed, s.measured.Used[i])
		}
		currentStep := civil.Find(currentSteps, from)
		proposedStep := civil.Find(proposedSteps, from)
		if currentStep != nil && proposedStep != nil {
			step.CurrentCU = currentStep.PlannedCU
			step.ProposedCU = proposedStep.PlannedCU
		}
		profile = append(profile, step)
	}
	return profile
}
