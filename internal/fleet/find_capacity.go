package fleet

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// This file finds what is wrong with the pools' sizes, their queues and their runs.

const (
	saturatedPercent = 95
	idlePercent      = 5
	// slowScaleInSeconds is how long after its plan end a run may be scaling in.
	slowScaleInSeconds = civil.Hour
)

func unbilledNow(e *Evidence) []Condition {
	var conditions []Condition
	for _, use := range e.Unbilled {
		if use.CU > 0 {
			conditions = append(conditions, found(e.poolSubject(use.Pool, ""), startUnknown,
				"pool %s uses %s %s that nothing bills: the catalog is out of date", quote(use.Pool), use.CU, use.Unit.Plural()))
		}
	}
	return conditions
}

func aboveRangeNow(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		_, most := state.SizeRange()
		if !state.Assumed && state.Actual > most.Milli() {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
				"pool %s is read at %s %s, but the catalog allows %d at most; check the source's unit and the catalog",
				quote(state.Pool), state.Actual, state.Unit.Plural(), most))
		}
		if scheduler.UsesImplausiblyMuch(state.Phase.Pool, state.Used) {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
				"pool %s uses %s %s, which is billed but above its max_cu of %d; check the source's unit and the catalog",
				quote(state.Pool), state.Used, state.Unit.Plural(), state.Phase.Pool.MaxCU))
		}
	}
	return conditions
}

func poolsOffPlan(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		if state.Actual != state.PlannedCU.Milli() {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
				"pool %s holds %s %s, but %d are planned; look for a resize that failed, or update the catalog",
				quote(state.Pool), state.Actual, state.Unit.Plural(), state.PlannedCU))
		}
	}
	return conditions
}

func saturatedQueues(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		if state.BilledByUse() {
			continue // Its queues are not held to an allocation.
		}
		for _, queue := range state.Queues {
			if queue.Allocation == nil || queue.Used <= 0 || queue.Used*100 < queue.Allocation.CU.Milli()*saturatedPercent {
				continue
			}
			conditions = append(conditions, found(e.poolSubject(state.Pool, queue.Name.Text), startUnknown,
				"queue %s of pool %s fills its allocation, so its jobs may be waiting; raise its max_cu or its priority",
				quote(queue.Name), quote(state.Pool)))
		}
	}
	return conditions
}

func scaleOutTimeouts(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		for _, run := range state.LatestRuns() {
			if run.Status == scheduler.ScaleOutTimeout {
				conditions = append(conditions, found(e.poolSubject(state.Pool, run.Schedule.Text), run.PlanEnd,
					"the run of %s in pool %s had a scale-out timeout: it never got its %s; check the vendor's quota",
					quote(run.Schedule), quote(state.Pool), state.Unit.Plural()))
			}
		}
	}
	return conditions
}

// scaleInTimeouts does not wait for a run to get that status, which it does only once it ends.
func scaleInTimeouts(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		for _, run := range state.LatestRuns() {
			deadline := run.PlanEnd + slowScaleInSeconds
			if run.Status == scheduler.ScaleInTimeout || (run.Status == scheduler.ScalingIn && e.Now > deadline) {
				conditions = append(conditions, found(e.poolSubject(state.Pool, run.Schedule.Text), deadline,
					"the run of %s in pool %s had a scale-in timeout, and its use is billed meanwhile; "+
						"end the jobs that hold its %s, or lengthen the period",
					quote(run.Schedule), quote(state.Pool), state.Unit.Plural()))
			}
		}
	}
	return conditions
}

// idlePools goes by a whole week, so that a quiet weekend is no condition. Missing use is not idleness.
func idlePools(e *Evidence) []Condition {
	mayBeBusy := func(day PoolDay) bool { return !day.hasUsage() || day.Used >= day.Billed/100*idlePercent }
	var conditions []Condition
	for _, state := range e.Pools {
		week := e.Review.Pools[state.Pool.Key].lastWeek()
		if week != nil && !slices.ContainsFunc(week, mayBeBusy) {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), week[0].From,
				"pool %s has used less than %d%% of its %s on each of the last 7 days; "+
					"check that its source sees its jobs, and then shrink it", quote(state.Pool), idlePercent, state.Unit.Plural()))
		}
	}
	return conditions
}
