package rating

import (
	"slices"

	"lukechampine.com/uint128"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Cost returns what the quantities cost, for a tally that lies in that month.
func (t *Tally) Cost(month civil.Span) Cost {
	var cost Cost
	for _, q := range t.Quantities {
		cost = cost.Add(q.Cost(month))
	}
	return cost
}

// Cost returns what the quantity costs in a month.
func (q Quantity) Cost(month civil.Span) Cost {
	return uint128.From64(uint64(q.Billed)).Mul64(uint64(q.Price)).Div64(uint64(q.Kind.pricedUnits(month)))
}

// fraction returns cost x part / whole, rounded down, for a part of at most the whole.
func fraction(cost Cost, part, whole MilliCUSeconds) Cost {
	quotient, remainder := cost.QuoRem64(uint64(whole))
	return quotient.Mul64(uint64(part)).Add(uint128.From64(remainder).Mul64(uint64(part)).Div64(uint64(whole)))
}

// share splits the hour's cost among those who used the pool and the capacity that nobody did.
func (h *hourSheet) share(plan scheduler.Plan, r *Rated, month civil.Span) {
	steps, alive := civil.Within(r.Steps, h.rated), plan.Life.Clip(h.rated)
	if len(steps) == 0 {
		return
	}
	shares := make([]Share, 0, len(r.Measured.Queues)+3)
	var used MilliCUSeconds
	for _, queue := range r.Measured.Queues {
		if use := integrate(r.Measured, queue.Used, alive); use > 0 {
			shares, used = append(shares, Share{Queue: queue.Name, Used: use}), used+use
		}
	}
	unassigned := integrate(r.Measured, r.Measured.Unassigned, alive)
	whole := max(h.billed, used+unassigned)
	if whole == 0 {
		return
	}
	unmetered := min(whole-used-unassigned, h.billedMissing)
	idle := whole - used - unassigned - unmetered

	cost := h.Cost(month)
	for i := range shares {
		shares[i].Cost = fraction(cost, shares[i].Used, whole)
	}
	slices.SortFunc(shares, compareShares)
	if idle > 0 {
		shares = spreadIdle(shares, fraction(cost, idle, whole), steps, h.rated)
	}
	assignTeams(shares, steps)
	if unassigned > 0 {
		shares = append(shares, Share{Queue: catalog.Unassigned, Used: unassigned, Cost: fraction(cost, unassigned, whole)})
	}
	if unmetered > 0 {
		shares = append(shares, Share{Queue: catalog.Unmetered, Cost: fraction(cost, unmetered, whole)})
	}
	slices.SortFunc(shares, compareShares)
	h.Shares = shares
}

// integrate adds up a series of minutes over some seconds. Missing minutes add nothing.
func integrate(m *meter.Measured, minutes []catalog.MilliCU, seconds civil.Set) MilliCUSeconds {
	if minutes == nil {
		return 0
	}
	var sum MilliCUSeconds
	for _, span := range seconds {
		first, last := m.Index(span.From), m.Index(span.To-1)
		for _, cu := range minutes[first : last+1] {
			sum += over(max(cu, 0), civil.Minute)
		}
		whole := span.Widen(civil.Minute)
		sum -= over(max(minutes[first], 0), int64(span.From-whole.From)) + over(max(minutes[last], 0), int64(whole.To-span.To))
	}
	return sum
}

// spreadIdle adds the idle cost to the queues' shares by the pool's rule, or else as a share of its own.
func spreadIdle(shares []Share, idle Cost, steps []scheduler.Step, hour civil.Span) []Share {
	var weights []Share
	switch steps[0].Phase.Pool.Idle {
	case catalog.IdleByUsage:
		weights = slices.Clone(shares)
	case catalog.IdleByMax:
		for _, step := range steps {
			weights = addShares(weights, maximums(step, hour))
		}
	case catalog.IdleKeep:
	}
	if len(weights) == 0 {
		return addShares(shares, []Share{{Queue: catalog.Idle, Cost: idle}})
	}
	var whole MilliCUSeconds
	for _, weight := range weights {
		whole += weight.Used
	}
	for i, weight := range weights {
		weights[i] = Share{Queue: weight.Queue, Cost: fraction(idle, weight.Used, whole)}
	}
	return addShares(shares, weights)
}

// maximums returns each queue's maximum over a step as if it were its use.
func maximums(step scheduler.Step, hour civil.Span) []Share {
	var weights []Share
	for i := range step.Phase.Pool.Queues {
		queue := &step.Phase.Pool.Queues[i]
		if most := queue.PolicyAt(step.Hour).MaxCU; most > 0 && most != catalog.Unlimited {
			weights = append(weights, Share{Queue: queue.Name, Used: over(most.Milli(), step.Clip(hour).Seconds())})
		}
	}
	slices.SortFunc(weights, compareShares)
	return weights
}

// assignTeams gives each listed queue the team that it first has in the hour.
func assignTeams(shares []Share, steps []scheduler.Step) {
	for _, step := range slices.Backward(steps) {
		for i := range step.Phase.Pool.Queues {
			queue := &step.Phase.Pool.Queues[i]
			at, found := slices.BinarySearchFunc(shares, queue.Name, func(s Share, name catalog.Name) int { return s.Queue.Compare(name) })
			if found {
				shares[at].Team = queue.Team
			}
		}
	}
}
