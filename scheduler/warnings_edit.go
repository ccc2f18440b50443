package scheduler

import (
	"fmt"
	"reflect"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// scheduleEdit is a pool before and after a revision. It finds what the revision asks for in vain.
type scheduleEdit struct {
	before, after *catalog.Pool
	at            civil.Instant
}

func newScheduleEdit(before Plan, after *catalog.Pool, at civil.Instant) scheduleEdit {
	edit := scheduleEdit{before: &catalog.Pool{}, after: after, at: at}
	if before.Timeline != nil {
		edit.before = before.Near(at)
	}
	return edit
}

// touches reports whether the revision changes a schedule, or the size of its plan.
func (e scheduleEdit) touches(key catalog.Key) bool {
	was := e.before.Schedule(key)
	now := e.after.Schedule(key)
	if !reflect.DeepEqual(was, now) {
		return true
	}
	return now != nil && e.before.Plan(was.Plan.Key).ElasticCU != e.after.Plan(now.Plan.Key).ElasticCU
}

// wanted returns the times and the size that a pool's entry asks for on a run's date. They may be zero.
func wanted(pool *catalog.Pool, run Run) (civil.Span, catalog.CU) {
	schedule := pool.Schedule(run.Schedule.Key)
	if schedule == nil || schedule.Disabled || !schedule.RunsOn(run.Date) {
		return civil.Span{}, 0
	}
	return schedule.Period.On(run.Date, pool.Zone), pool.Plan(schedule.Plan.Key).ElasticCU
}

// whyTooLateFor says why a run that takes place does not follow the revision. It is empty if there is nothing to say.
func (e scheduleEdit) whyTooLateFor(run Run) string {
	if run.PlanStart-e.at > initializing || !e.touches(run.Schedule.Key) {
		return ""
	}
	period, size := wanted(e.after, run)
	keepsPeriod := period == run.originalPeriod()
	isOver := run.Stopped && run.StoppedAt <= e.at || run.Bounds().To <= e.at
	keeps := fmt.Sprintf("keeps its times and its %d elastic %s", run.ElasticCU, e.after.Unit.Plural())
	switch {
	case isOver && !keepsPeriod && period.To > e.at:
		return "is over, and a schedule runs only once a date, so the new period starts with its next date; " +
			"for a second run on this one, add another schedule"
	case isOver, keepsPeriod && size == run.ElasticCU:
		return ""
	case e.at < run.PlanStart:
		return "is already initializing, so it goes ahead and " + keeps +
			"; to cancel it, disable the schedule before it starts"
	}
	return "is already under way, so it " + keeps + "; only a forced stop ends a run early"
}

// originalPeriod is the run's time as it was planned before any stop.
func (r Run) originalPeriod() civil.Span {
	if r.Stopped {
		return civil.Span{From: r.PlanStart, To: r.OriginalEnd}
	}
	return civil.Span{From: r.PlanStart, To: r.PlanEnd}
}

// enablesTooLate reports whether the revision asks anew for a dropped run whose period is not yet over.
func (e scheduleEdit) enablesTooLate(dropped Run) bool {
	was, _ := wanted(e.before, dropped)
	now, _ := wanted(e.after, dropped)
	return dropped.PlanStart <= e.at && now != was && now.To > e.at
}

// schedulesThatCannotRun warns of those that the revision leaves without a date. runs are those around its time.
func (e scheduleEdit) schedulesThatCannotRun(runs []Run) []string {
	var warnings []string
	for i := range e.after.Schedules {
		schedule := &e.after.Schedules[i]
		goesAhead := func(run Run) bool {
			return run.Schedule.Key == schedule.Name.Key && run.takesPlace() && run.PlanEnd > e.at
		}
		if !schedule.Disabled && !slices.ContainsFunc(runs, goesAhead) && e.leavesNoDateFor(schedule) {
			warnings = append(warnings, fmt.Sprintf("pool %s, schedule %s: it will never run, since %s",
				catalog.Quote(e.after.Name.Text), catalog.Quote(schedule.Name.Text),
				WhyNoRunFrom(e.after.Zone.Date(e.at), schedule, e.after)))
		}
	}
	return warnings
}

// leavesNoDateFor is false for a schedule that has had its dates and is now ended, and for one that had none before.
func (e scheduleEdit) leavesNoDateFor(schedule *catalog.Schedule) bool {
	today := e.after.Zone.Date(e.at)
	if WhyNoRunFrom(today, schedule, e.after) == "" {
		return false
	}
	was := e.before.Schedule(schedule.Name.Key)
	switch {
	case was == nil:
		return true
	case WhyNoRunFrom(today, was, e.before) == "":
		return WhyNoRunFrom(schedule.From, schedule, e.after) != ""
	}
	return was.Disabled || was.From != schedule.From || was.Until != schedule.Until || was.Days != schedule.Days
}

// WhyNoRunFrom says why a pool's schedule has no date from first on, disabled or not. It is empty if it has one.
func WhyNoRunFrom(first civil.Date, schedule *catalog.Schedule, pool *catalog.Pool) string {
	if schedule.Until < first {
		return "its last date has passed"
	}
	// Every week has one of its days, so only the exceptions can prolong the search.
	for date := max(first, schedule.From); date <= schedule.Until; date++ {
		if !schedule.RunsOn(date) {
			continue
		}
		if date > pool.Subscription.Until {
			return fmt.Sprintf("the pool ends with its subscription on %s", pool.Subscription.Until)
		}
		return ""
	}
	return "each date that it has left is excepted, or is not one of its days of the week"
}
