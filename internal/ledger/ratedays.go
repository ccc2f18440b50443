package ledger

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// dayPart is the hours of a day that are to be rated.
type dayPart struct {
	rating.Day
	whole rating.Day
	// completes is true if nothing else of the day is stale, and continues if the time just after the part is.
	completes, continues bool
}

// rateDays replaces the tallies of some parts in few statements. It reports whether their facts fitted in one read.
func (s *session) rateDays(plan scheduler.Plan, parts []dayPart) (fitted bool, err error) {
	fitted = true
	key, spans := plan.Name.Key, make([]civil.Span, len(parts))
	for i, part := range parts {
		spans[i] = part.Span
	}
	if now := s.now.Floor(civil.Minute); len(parts) > 1 {
		all := spans[0].Hull(spans[len(spans)-1]).Clip(civil.Until(now))
		if fitted, err = s.tx.ReadAhead(key, meter.Reach(plan.Timeline, plan.Context(all, now))); err != nil {
			return false, err
		}
	}
	for _, span := range civil.NewSet(spans...) {
		if err := s.tx.DeleteTallies(key, span); err != nil {
			return false, err
		}
	}
	for _, part := range parts {
		rated, err := rating.Rate(plan, s.facts(plan.Timeline), part.Day, s.now)
		if err != nil {
			return false, err
		}
		if err := s.storeDay(plan, part, rated); err != nil {
			return false, err
		}
	}
	return fitted, nil
}

// storeDay adds the tallies of a part of a day, and sums up the day if that completes it.
func (s *session) storeDay(plan scheduler.Plan, part dayPart, rated *rating.Rated) (err error) {
	key, day := plan.Name.Key, part.whole
	for _, hour := range rated.Hours {
		if err := s.tx.AddTally(key, day, hour); err != nil {
			return err
		}
	}
	if err := s.report(plan, part, rated); err != nil {
		return err
	}
	if !part.completes {
		return nil
	}
	hours := rated.Hours
	if part.Span != day.Span {
		if hours, err = s.tx.Tallies(key, store.Hourly, day.Span); err != nil {
			return err
		}
	}
	if len(hours) == 0 {
		return nil
	}
	sum := rating.Sum(hours)
	sum.Span = day.Span
	return s.tx.AddDaySum(key, sum)
}

// report feeds the report schema.
func (s *session) report(plan scheduler.Plan, part dayPart, rated *rating.Rated) error {
	if !s.tx.HasReports() {
		return nil
	}
	runs := slices.Clone(rated.Runs)
	for i, run := range runs {
		// A run that outlasts the part is completed by the next one. Where there is none, it is followed to its end here.
		if run.ActualStart != civil.Never && run.ActualEnd == civil.Never && !part.continues && part.To < s.now {
			whole, err := rating.Runs(plan, s.facts(plan.Timeline), civil.Span{From: run.PlanStart, To: run.PlanStart + 1}, s.now.Floor(civil.Minute))
			if err != nil {
				return err
			}
			if found := slices.IndexFunc(whole, func(p scheduler.Progress) bool { return p.Run == run.Run }); found >= 0 {
				runs[i] = whole[found]
			}
		}
	}
	for _, run := range plan.Runs(part.Clip(civil.Until(s.now))) {
		if run.Dropped != "" {
			runs = append(runs, scheduler.Progress{Run: run, Status: run.Dropped, ActualStart: civil.Never, ActualEnd: civil.Never})
		}
	}
	for _, run := range runs {
		if err := s.tx.ReportRun(plan.Name.Key, run); err != nil {
			return err
		}
	}
	return s.tx.ReportMinutes(plan.Name.Key, rated, s.now)
}
