package advisor

import (
	"fmt"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// fittedDays is the least that shows every day of the week.
const fittedDays = 7

// split divides the metered part of the range into days to fit on and later days to test on:
// a quarter in whole weeks, or what is left after the first week.
func (s *study) split() (fitted, heldOut civil.Span, err error) {
	seen := civil.Span{From: civil.Never}
	for i, minute := range s.minutesIn(s.span) {
		if s.measured.Used[i] != meter.Missing {
			seen = civil.Span{From: min(seen.From, minute), To: min(minute+civil.Minute, s.span.To)}
		}
	}
	days := (seen.Seconds() + civil.Hour) / civil.Day // One may be short of an hour.
	if days <= fittedDays {
		return fitted, heldOut, fmt.Errorf("too little data: it takes %d days of usage, and the range has %d", fittedDays+1, days)
	}
	zone := s.newest.Zone
	cut := zone.At(zone.Date(seen.To+civil.Hour)-civil.Date(min(days-fittedDays, max(1, days/28)*7)), 0)
	cut = max(cut, seen.From+fittedDays*civil.Day-civil.Hour)
	fitted, heldOut = seen.Clip(civil.Until(cut)), seen.Clip(civil.Since(cut))
	for _, part := range []civil.Span{fitted, heldOut} {
		if metered, all := s.metered(s.measured.Used, part); 2*metered < all {
			return fitted, heldOut, fmt.Errorf("too little data: %d of the %d minutes from %s to %s have usage, and it takes half",
				metered, all, zone.Format(part.From), zone.Format(part.To))
		}
	}
	return fitted, heldOut, nil
}

// mayMiss returns how many of some metered minutes may be left uncovered.
func (s *study) mayMiss(metered int) int {
	whole := big.NewInt(int64(100 * catalog.DecimalOne))
	missed := big.NewInt(int64(100*catalog.DecimalOne - s.coverPercent))
	return int(missed.Quo(missed.Mul(missed, big.NewInt(int64(metered))), whole).Int64())
}

// covering returns the least size that covers the chosen share of some minutes' use. It sorts them.
func (s *study) covering(used []catalog.CU) catalog.CU {
	if len(used) == 0 {
		return 0
	}
	slices.Sort(used)
	return used[len(used)-1-s.mayMiss(len(used))]
}

// firstDate is early enough for a schedule to run throughout the range.
func (s *study) firstDate() civil.Date { return s.newest.Zone.Date(s.span.From) - 1 }

// standing is the recorded use with a pool that has always been as given, at the newest catalog's prices.
func (s *study) standing(pool catalog.Pool, subscribed catalog.CU) scenario {
	pool.Schedules = slices.Clone(pool.Schedules)
	for i, schedule := range pool.Schedules {
		if schedule.Until == civil.NoEnd {
			pool.Schedules[i].From = min(schedule.From, s.firstDate())
		}
	}
	return s.under(s.priced.Rewritten(func(phase *catalog.Phase) { *phase.Pool, phase.SubscribedCU = pool, subscribed }))
}

// judge prices a proposal against the newest catalog, and says whether to keep that.
func (s *study) judge(r *Reshaping, current, proposed scenario, shortfall func(scenario, civil.Span) Shortfall) {
	for _, trial := range []*Trial{&r.Fitted, &r.HeldOut} {
		trial.Current = Outcome{current.cost(trial.Span), shortfall(current, trial.Span)}
		trial.Proposed = Outcome{proposed.cost(trial.Span), shortfall(proposed, trial.Span)}
	}
	r.MonthlySaving = s.monthly(r.HeldOut.Saving(), r.HeldOut.Span)
	saves := r.Fitted.Saving().Minor.Sign() > 0 && r.HeldOut.Saving().Minor.Sign() > 0
	was, is := r.Fitted.Current.Shortfall, r.Fitted.Proposed.Shortfall
	mends := !r.Covers(was, s.coverPercent) && (r.Covers(is, s.coverPercent) || is.Use < was.Use)
	r.Keep = !saves && !mends

	week := s.span.Clip(civil.Span{From: r.HeldOut.To - 7*civil.Day, To: r.HeldOut.To})
	currentSteps, proposedSteps := current.plan.Steps(week), proposed.plan.Steps(week)
	for from := week.From.Ceil(slotSeconds); from < week.To; from += slotSeconds {
		step := ProfileStep{Span: week.Clip(civil.Span{From: from, To: from + slotSeconds}), PeakUsed: meter.Missing}
		for i := range s.minutesIn(step.Span) {
			step.PeakUsed = max(step.PeakUsed, s.measured.Used[i])
		}
		if was, is := civil.Find(currentSteps, from), civil.Find(proposedSteps, from); was != nil && is != nil {
			step.CurrentCU, step.ProposedCU = was.PlannedCU, is.PlannedCU
		}
		r.Profile = append(r.Profile, step)
	}
}
