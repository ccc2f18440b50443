package ratecache

import (
	"cmp"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating/pricing"
)

// An invoice reads one sum for each pool that has a sum for every day of the month, in place of all those.

// sumUpMonths stores the sum of each month whose last stale day the rater has summed up.
func (r *poolRater) sumUpMonths() error {
	if len(r.daySums) == 0 {
		return nil
	}
	rated := civil.NewSet(r.rated...)
	stillStale := rated.Gaps(civil.Always).Intersect(r.stale).With(r.unsettled)
	var last civil.Span
	for _, day := range r.daySums {
		month := dayAt(r.plan.Timeline, day.From).Month
		if month == last || stillStale.Overlaps(month) || r.empty.Overlaps(month) {
			continue
		}
		last = month
		// Without its sum a month is read from its days, and damage to those is dealt with there.
		if err := r.sumUpMonth(month, rated); err != nil && !store.IsDamage(err) {
			return err
		}
	}
	return nil
}

func (r *poolRater) sumUpMonth(month civil.Span, rated civil.Set) error {
	key := r.plan.Name.Key
	var days []pricing.Period
	if len(rated.Gaps(month)) > 0 {
		stored, err := r.tx.Store.Periods(key, pricing.Daily, month)
		if err != nil {
			return err
		}
		days = slices.DeleteFunc(stored, func(day pricing.Period) bool { return rated.Overlaps(day.Span) })
	}
	days = append(days, civil.Within(r.daySums, month)...)
	slices.SortFunc(days, func(a, b pricing.Period) int { return cmp.Compare(a.From, b.From) })
	if !fillMonth(days, month) {
		return nil
	}
	r.alsoRead = append(r.alsoRead, month)
	return r.tx.Store.AddMonthSum(key, pricing.Sum(days))
}

// fillMonth reports whether days, which are in order, make up a month of one account.
func fillMonth(days []pricing.Period, month civil.Span) bool {
	next := month.From
	for _, day := range days {
		if day.From != next || day.Account != days[0].Account {
			return false
		}
		next = day.To
	}
	return next == month.To
}

// verifyMonths compares each month's sum with the stored days, which have been compared with the facts.
func (v *verifier) verifyMonths() error {
	key := v.plan.Name.Key
	months, err := v.tx.Store.Periods(key, pricing.Monthly, civil.Always)
	if err != nil {
		return err
	}
	for _, month := range months {
		if v.stale.Overlaps(month.Span) {
			continue
		}
		days, err := v.tx.Store.Periods(key, pricing.Daily, month.Span)
		if err != nil {
			return err
		}
		if !samePeriod(month, pricing.Sum(days)) {
			v.differs("the rated month", dayAt(v.plan.Timeline, month.From), month.From)
		}
	}
	return nil
}
