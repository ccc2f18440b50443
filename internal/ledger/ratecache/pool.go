package ratecache

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// daysPerRound is how many days' old hours are deleted together, and so in how few round trips they are replaced.
const daysPerRound = 32

// poolRater rates one pool in one transaction.
type poolRater struct {
	tx     *ledger.Tx
	plan   scheduler.Plan
	facts  rating.Facts
	stale  civil.Set
	budget *budget
	room   *ratingRoom
	// wanted is the time to rate, as far as it is stale.
	wanted civil.Set
	// due is what that comes to, given last.
	due civil.Set
	// unsettled stays stale, whatever is rated.
	unsettled civil.Span
	// last is nil unless the pool has a checkpoint that can be used.
	last *lastPass

	// daySums are those that it has made, in order.
	daySums []pricing.Period
	// empty has days that are known to have no rated hour.
	empty civil.Set
	// rated is the time that is stale no longer, unless it is unsettled.
	rated []civil.Span
	// alsoRead is the time that the writes rest on besides, such as all of a day that was summed up.
	alsoRead []civil.Span
	// latest is what was rated last, or nil. It lies in the room, and so is good until the next pool is rated.
	latest *rating.RatedDay
}

// ratingRoom is memory that serves one day or running hour after the other.
type ratingRoom struct {
	facts        meter.Room
	runningHour  rating.RatedDay
	runningCosts pricing.Period
}

// dayPart is the hours of a day that are to be rated.
type dayPart struct {
	rating.Day
	whole rating.Day
	// completesDay is true if nothing else of the day is stale.
	completesDay bool
	// staleAfter is true if the time just after the part is.
	staleAfter bool
}

// rate rates wanted time, as much as the budget allows, and returns what remains of it.
func (r *poolRater) rate() (civil.Set, error) {
	if done, err := r.resume(); done || err != nil {
		return nil, err
	}
	wanted, err := r.skipEmptyDays(r.due)
	if err != nil {
		return nil, err
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	workPerDay := 24 * (workPerHour + len(r.plan.Near(wanted[0].From).Queues))
	for r.budget.workLeft > 0 && len(wanted) > 0 {
		dayCount := min(daysPerRound, 1+r.budget.workLeft/workPerDay)
		var parts []dayPart
		for len(parts) < dayCount && len(wanted) > 0 {
			part := r.firstPart(wanted)
			parts = append(parts, part)
			r.rated = append(r.rated, part.Span)
			wanted = dropBefore(wanted, part.To)
		}
		workLeftBefore := r.budget.workLeft
		if err := r.replace(parts); err != nil {
			return nil, err
		}
		workPerDay = (workLeftBefore - r.budget.workLeft) / len(parts)
	}
	return wanted, r.sumUpMonths()
}

// dropBefore is Clip in place, which takes no time for the spans that stay.
func dropBefore(set civil.Set, t civil.Instant) civil.Set {
	set = civil.Within(set, civil.Since(t))
	if len(set) > 0 {
		set[0].From = max(set[0].From, t)
	}
	return set
}

// firstPart returns the wanted hours of the first day that has any.
func (r *poolRater) firstPart(wanted civil.Set) dayPart {
	day := dayAt(r.plan.Timeline, wanted[0].From)
	due := wanted.Clip(day.Span)
	hours := day.Only(due[0].Hull(due[len(due)-1]))
	stillStale := r.stale.Clip(day.Span).Without(hours.Span).With(r.unsettled)
	return dayPart{
		Day: hours, whole: day,
		completesDay: !stillStale.Overlaps(day.Span),
		staleAfter:   civil.Find(r.stale, hours.To) != nil,
	}
}

func (r *poolRater) replace(parts []dayPart) error {
	spans := make([]civil.Span, len(parts))
	for i, part := range parts {
		spans[i] = part.Span
	}
	// With the empty days between them, parts that lie far apart are deleted as one span.
	between := r.empty.Clip(spans[0].Hull(spans[len(spans)-1]))
	r.alsoRead = append(r.alsoRead, between...)
	for _, span := range between.With(spans...) {
		if err := r.tx.Store.DeleteRated(r.plan.Name.Key, span); err != nil {
			return err
		}
	}
	for _, part := range parts {
		if err := r.store(part); err != nil {
			return err
		}
	}
	return nil
}

// store rates and stores a part of a day, and sums up the day if that completes it.
func (r *poolRater) store(part dayPart) error {
	key := r.plan.Name.Key
	rated, err := rating.Rate(r.plan, r.facts.Reusing(&r.room.facts), part.Day, r.tx.Now)
	if err != nil {
		return err
	}
	r.latest = rated
	hours := pricing.Hours(rated)
	r.budget.spend(hours)
	for _, hour := range hours {
		if err := r.tx.Store.AddRatedHour(key, part.whole, hour); err != nil {
			return err
		}
	}
	if r.tx.Store.HasReports() {
		if err := r.report(part, rated); err != nil {
			return err
		}
	}
	if !part.completesDay {
		return nil
	}
	r.alsoRead = append(r.alsoRead, part.whole.Span)
	if part.Span != part.whole.Span {
		hours, err = r.withStoredHours(part, hours)
		if store.IsDamage(err) {
			return nil // The day gets its sum when the damaged hour has been found, and rated again.
		}
		if err != nil {
			return err
		}
	}
	if len(hours) == 0 {
		return nil
	}
	sum := sumToStore(r.tx, part.whole, hours)
	r.daySums = append(r.daySums, sum)
	return r.tx.Store.AddDaySum(key, sum)
}

// withStoredHours puts the rest of the day around a part's hours.
func (r *poolRater) withStoredHours(part dayPart, hours []pricing.Period) ([]pricing.Period, error) {
	for _, rest := range (civil.Set{part.whole.Span}).Without(part.Span) {
		stored, err := r.tx.Store.Periods(r.plan.Name.Key, pricing.Hourly, rest)
		if err != nil {
			return nil, err
		}
		if rest.From < part.From {
			hours = slices.Concat(stored, hours)
		} else {
			hours = slices.Concat(hours, stored)
		}
	}
	return hours, nil
}

// sumToStore is sumOfDay with what a package needs to know of the hours.
func sumToStore(tx *ledger.Tx, day rating.Day, hours []pricing.Period) pricing.Period {
	sum := sumOfDay(day, hours)
	if len(tx.History.Account(day.Account, tx.Now).Packages) > 0 {
		sum.Profile = pricing.NewProfile(hours, day.Zone)
	}
	return sum
}

func sumOfDay(day rating.Day, hours []pricing.Period) pricing.Period {
	sum := pricing.Sum(hours)
	sum.Span = day.Span
	return sum
}

// report gives the report schema the part's runs, minutes and jobs' bearers.
func (r *poolRater) report(part dayPart, rated *rating.RatedDay) error {
	key := r.plan.Name.Key
	for _, run := range rated.Runs {
		run, err := r.followToEnd(part, run)
		if err != nil {
			return err
		}
		if err := r.tx.Store.ReportRun(key, run); err != nil {
			return err
		}
	}
	if err := r.reportDroppedRuns(part.Span); err != nil {
		return err
	}
	if err := r.tx.Store.ReportMinutes(key, rated); err != nil {
		return err
	}
	return r.reportJobs(rated)
}

func (r *poolRater) reportDroppedRuns(span civil.Span) error {
	for _, run := range r.plan.Runs(span.Clip(civil.Until(r.tx.Now))) {
		if run.Dropped == "" {
			continue
		}
		dropped := scheduler.Progress{Run: run, Status: run.Dropped, ActualStart: civil.Never, ActualEnd: civil.Never}
		if err := r.tx.Store.ReportRun(r.plan.Name.Key, dropped); err != nil {
			return err
		}
	}
	return nil
}

func (r *poolRater) reportJobs(rated *rating.RatedDay) error {
	pool := r.plan.Timeline
	hours := rated.JobHours(pool)
	if len(hours) == 0 {
		return nil
	}
	outranked, err := r.tx.OutrankedJobs(pool, rated.Day.Span)
	if err != nil {
		return err
	}
	return r.tx.Store.ReportJobHours(pool, hours, outranked)
}

// followToEnd completes a run that outlasts the part, unless rating the next part will do that.
func (r *poolRater) followToEnd(part dayPart, run scheduler.Progress) (scheduler.Progress, error) {
	outlasts := run.ActualStart != civil.Never && run.ActualEnd == civil.Never
	if !outlasts || part.staleAfter || part.To >= r.tx.Now {
		return run, nil
	}
	start := civil.Span{From: run.PlanStart, To: run.PlanStart + 1}
	history, err := rating.Runs(r.plan, r.facts, start, r.tx.Now.Floor(civil.Minute))
	for _, whole := range history {
		if whole.Run == run.Run {
			return whole, nil
		}
	}
	return run, err
}
