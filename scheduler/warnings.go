package scheduler

import (
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// warningHorizon is how far ahead runs are looked at, in seconds.
const warningHorizon = 366 * civil.Day

// Warnings describes the runs that a revision at t makes late, skipped or crowded, the edits that come too late for
// a run, and the schedules that cannot run.
// before.Timeline is nil for a new pool.
func Warnings(before, after Plan, t civil.Instant) []string {
	phase := after.At(t)
	if phase == nil || phase.Pool.Sizing != catalog.ByPlans {
		return nil
	}
	span := civil.Span{From: t - longestRun, To: t + warningHorizon}
	known := knownRunsOf(before, span)
	edit := newScheduleEdit(before, phase.Pool, t)

	var warnings []string
	warn := func(run Run, problem string) {
		start := phase.Pool.Zone.Format(run.PlanStart)
		warnings = append(warnings, fmt.Sprintf("pool %s, schedule %s: the run of %s %s",
			catalog.Quote(after.Name.Text), catalog.Quote(run.Schedule.Text), start, problem))
	}
	// Two crowded schedules get one warning, not one for each day.
	warnedPairs := map[[2]catalog.Key]bool{}
	var previous *Run
	runs := after.Runs(span)
	for _, run := range runs {
		if run.Dropped != "" {
			if !known.has(run) {
				warn(run, fmt.Sprintf("is %s: %s", run.Dropped, run.Reason))
			} else if edit.enablesTooLate(run) {
				warn(run, fmt.Sprintf("stays %s, since it is too late to start it", run.Dropped))
			}
			continue
		}
		if run.submitted == t && !known.has(run) && run.PlanStart-t < advisedNotice {
			warn(run, "starts in less than 3 hours, which may be too soon for the vendor to prepare it")
		}
		if why := edit.whyTooLateFor(run); why != "" {
			warn(run, why)
		}
		crowded := previous != nil && run.PlanStart >= t && run.PlanStart-previous.PlanEnd < advisedGap
		if crowded && (!known.has(run) || !known.has(*previous)) {
			pair := [2]catalog.Key{previous.Schedule.Key, run.Schedule.Key}
			if !warnedPairs[pair] {
				warnedPairs[pair] = true
				warn(run, "follows the run of "+catalog.Quote(previous.Schedule.Text)+
					" by less than 10 minutes, which leaves that one no time to scale in")
			}
		}
		previous = &run
	}
	return append(warnings, edit.schedulesThatCannotRun(runs)...)
}

// knownRuns is the set of runs that were planned before a revision. They need no second warning.
type knownRuns map[runIdentity]bool

type runIdentity struct {
	schedule   catalog.Key
	start, end civil.Instant
	dropped    Status
}

func (r Run) identity() runIdentity {
	return runIdentity{schedule: r.Schedule.Key, start: r.PlanStart, end: r.PlanEnd, dropped: r.Dropped}
}

func knownRunsOf(plan Plan, span civil.Span) knownRuns {
	known := knownRuns{}
	if plan.Timeline != nil {
		for _, run := range plan.Runs(span) {
			known[run.identity()] = true
		}
	}
	return known
}

func (k knownRuns) has(run Run) bool { return k[run.identity()] }
