package ratecache

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// This file rates a pool's running hour from its checkpoint. That is stored apart from the rated hours, and only
// for the SQL views and the metrics. The hour stays stale, and is rated from all its facts when it is over.

// goOnFrom takes the pass whose checkpoint can be used, or nil, and works out the wanted time that has to be rated.
func (r *poolRater) goOnFrom(last *lastPass) {
	r.last = last
	until := civil.Until(r.tx.Now.Floor(civil.Minute))
	r.due = r.wanted.Clip(until).Intersect(r.stale)
	if last == nil {
		return
	}
	// The hours of a run are stale for as long as it lasts. But the checkpoint shows that those before it are right.
	if earlier := r.unsettled.Clip(civil.Until(last.checkpoint.Hour.From)); !earlier.Empty() {
		r.due = r.due.Without(earlier)
	}
}

// canResume reports whether the checkpoint's sums are likely to be enough for all that is due.
func (r *poolRater) canResume() bool {
	if r.last == nil || len(r.due) == 0 {
		return false
	}
	checkpoint := r.last.checkpoint
	return checkpoint.HasSumsFor(r.tx.Now) && r.due[0].From >= checkpoint.Hour.From
}

// shortNeed returns the time that must be measured, if only a little is due, as in a live minute.
func (r *poolRater) shortNeed() civil.Span {
	now := r.tx.Now.Floor(civil.Minute)
	due := r.due
	if len(due) != 1 || due[0].Seconds() > 2*civil.Hour {
		return civil.Span{}
	}
	if r.canResume() {
		return r.plan.Context(civil.Span{From: r.last.checkpoint.Until(), To: now}, now)
	}
	zone := r.plan.Tenure(due[0].From).Zone
	hours := civil.Span{From: zone.HourStart(due[0].From), To: min(zone.FullHour(due[0].To), now)}
	if r.last != nil {
		hours = hours.Hull(civil.Span{From: r.last.checkpoint.Until(), To: now})
	}
	return r.plan.Context(hours, now)
}

// resume stores the running hour if the checkpoint is enough for all that is due. It drops one that no longer holds.
func (r *poolRater) resume() (done bool, err error) {
	if r.last == nil || len(r.due) == 0 {
		return false, nil
	}
	resumed, err := r.last.checkpoint.Resume(r.plan, r.facts.Reusing(&r.room.facts), r.tx.Now, &r.room.runningHour)
	if err != nil {
		return false, err
	}
	if !resumed.Holds {
		r.goOnFrom(nil)
		return false, nil
	}
	if resumed.Rated == nil || !r.canResume() {
		return false, nil
	}
	return true, r.storeRunningHour(resumed.Rated)
}

func (r *poolRater) storeRunningHour(rated *rating.RatedDay) error {
	key := r.plan.Name.Key
	costs := &r.room.runningCosts
	costs.SetToHour(rated.Day, &rated.Hours[0])
	r.budget.spendOnRunningHour(*costs)
	r.latest = rated
	r.alsoRead = append(r.alsoRead, rated.Day.Span)
	if err := r.tx.Store.PutRunningHour(key, rated, *costs); err != nil {
		return err
	}
	if !r.tx.Store.HasReports() {
		return nil
	}
	for _, run := range rated.Runs {
		if slices.Contains(r.last.runs, run) {
			continue
		}
		if err := r.tx.Store.ReportRun(key, run); err != nil {
			return err
		}
	}
	return r.reportDroppedRuns(civil.Since(rated.FirstMeasured()))
}

// nextCheckpoint returns the one at an instant, or else the last if that still holds. It can be nil.
func (r *poolRater) nextCheckpoint(at civil.Instant) *rating.Checkpoint {
	if r.last == nil {
		return rating.NewCheckpoint(r.plan, r.latest, at)
	}
	if at > r.last.checkpoint.Until() {
		if next := rating.NewCheckpoint(r.plan, r.latest, at); next != nil {
			return next
		}
	}
	return r.last.checkpoint
}
