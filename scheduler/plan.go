// Package scheduler says how large a pool is planned to be, who gets its CUs, and what becomes of each run.
package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Plan is everything that decides a pool's planned size.
type Plan struct {
	*catalog.Timeline
	Stops  []civil.Instant // in order
	Boosts Boosts
	// Expected stands in for a plan where a pool is billed by use. It is in order, and is set only for an estimate.
	Expected []ExpectedUse
	// Known only saves work, and may be nil. It must have been made from this very plan, and the same facts.
	Known *Known
	// Memo saves working out the same runs again, and may be nil.
	Memo *RunMemo
}

// Plans returns a pool's plan.
type Plans func(pool *catalog.Timeline) Plan

// Step is a time in which a pool's planned CUs, its boosts and its queues' policies stay the same.
type Step struct {
	civil.Span
	Phase *catalog.Phase
	// Hour is one that has the step's policies. It need not lie in the step, or on its date.
	Hour      civil.WallHour
	PlannedCU catalog.CU
	Boosts    Boosts
	// BoostCU is the part of a ByPlans pool's planned CUs that the boosts add.
	BoostCU catalog.CU
}

// PolicyOf returns the policy that one of the pool's queues has in the step, with its boosts.
func (s Step) PolicyOf(queue *catalog.Queue) catalog.Policy {
	return s.Boosts.raise(queue.PolicyAt(s.Hour), queue.Name.Key, s.Phase.Pool)
}

// Steps cuts the part of span that lies in the pool's life into steps.
func (p Plan) Steps(span civil.Span) []Step {
	var steps []Step
	var runs []Run
	if p.hasPlans(span) {
		runs = p.sharedRuns(civil.Span{From: span.From - longestRun, To: span.To})
		runs = without(runs, func(r Run) bool { return r.Dropped != "" || r.Bounds().Empty() })
	}
	phases := civil.Within(p.Phases, span)
	for i := range phases {
		byPolicies := policySteps(&phases[i], span)
		steps = slices.Grow(steps, len(byPolicies))
		for _, step := range byPolicies {
			steps = appendWithRuns(steps, step, runs)
		}
	}
	return withBoosts(steps, p.Boosts.In(span))
}

// StepAt returns the step at t, cut to that second, or nil outside the pool's life.
func (p Plan) StepAt(t civil.Instant) *Step {
	return civil.Find(p.Steps(civil.Span{From: t, To: t + 1}), t)
}

// hasPlans reports whether runs can matter to span.
func (p Plan) hasPlans(span civil.Span) bool {
	near := civil.Span{From: span.From - longestRun - maxScaleIn, To: span.To}
	return slices.ContainsFunc(civil.Within(p.Phases, near), func(phase catalog.Phase) bool {
		return phase.Pool.Sizing == catalog.ByPlans
	})
}

// policySteps cuts a phase where a queue's policy starts or ends.
func policySteps(phase *catalog.Phase, span civil.Span) []Step {
	span = phase.Clip(span)
	changesAt := policyChanges(phase.Pool)
	if changesAt == [24]bool{} {
		step := Step{Span: span, Phase: phase}
		step.PlannedCU = step.baseCU()
		return []Step{step}
	}
	steps := make([]Step, 0, 1+2*span.Seconds()/civil.Day)
	sizeByHour := map[civil.WallHour]catalog.CU{}
	sameEveryDay := phase.Pool.SameEveryDay()
	var began, previous civil.WallHour
	for hour, part := range phase.Pool.Zone.WallHours(span) {
		goesOn := len(steps) > 0 && hour == previous+1 && !changesAt[hour.OfDay()]
		previous = hour
		if !goesOn {
			began = policiesBegan(hour, &changesAt, sameEveryDay)
		}
		if last := len(steps) - 1; last >= 0 && steps[last].Hour == began {
			steps[last].To = part.To
			continue
		}
		step := Step{Span: part, Phase: phase, Hour: began}
		if _, known := sizeByHour[began]; !known {
			sizeByHour[began] = step.baseCU()
		}
		step.PlannedCU = sizeByHour[began]
		steps = append(steps, step)
	}
	return steps
}

// policiesBegan returns the hour that a step is known by: the last in which a policy started or ended.
func policiesBegan(hour civil.WallHour, changesAt *[24]bool, sameEveryDay bool) civil.WallHour {
	for !changesAt[hour.OfDay()] {
		hour--
	}
	if sameEveryDay {
		return civil.WallHour(hour.OfDay()) // One day then stands for all, so each size is worked out once.
	}
	return hour
}

// policyChanges marks the hours of the day at which a queue's policy starts or ends.
func policyChanges(pool *catalog.Pool) (changesAt [24]bool) {
	for i := range pool.Queues {
		for _, policy := range pool.Queues[i].Policies {
			changesAt[policy.Period.StartMinute/60] = true
			changesAt[policy.Period.EndMinute/60%24] = true
		}
	}
	return changesAt
}

// baseCU is the size that the queues' policies give, or else the subscription.
func (s Step) baseCU() catalog.CU {
	pool := s.Phase.Pool
	if pool.Sizing != catalog.ByQueues {
		return s.Phase.SubscribedCU
	}
	var maximums catalog.CU
	for i := range pool.Queues {
		maximums += s.PolicyOf(&pool.Queues[i]).MaxCU
	}
	size := max(min(maximums, pool.MaxCU), pool.MinCU)
	wholeSteps := (size + pool.StepCU - 1) / pool.StepCU
	return wholeSteps * pool.StepCU
}

// appendWithRuns appends a step, cut where a run starts or ends, and with each run's CUs added.
func appendWithRuns(steps []Step, step Step, runs []Run) []Step {
	rest := step
	appendUntil := func(end civil.Instant, elastic catalog.CU) {
		part := rest
		part.To = min(end, rest.To)
		part.PlannedCU += elastic
		if part.To > part.From {
			steps = append(steps, part)
			rest.From = part.To
		}
	}
	for _, run := range civil.Within(runs, step.Span) {
		appendUntil(run.PlanStart, 0)
		appendUntil(run.Bounds().To, run.ElasticCU)
	}
	appendUntil(step.To, 0)
	return steps
}
