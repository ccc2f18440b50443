package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Range is a time with one planned size and one allocation.
type Range struct {
	civil.Span
	PlannedCU, SubscribedCU catalog.CU
	Allocations             []Allocation
	Boosts                  Boosts
	// BoostCU is as in Step.
	BoostCU catalog.CU
}

func (r Range) samePlan(other Range) bool {
	sameSize := r.PlannedCU == other.PlannedCU && r.SubscribedCU == other.SubscribedCU
	sameBoosts := r.BoostCU == other.BoostCU && slices.Equal(r.Boosts, other.Boosts)
	return sameSize && sameBoosts && slices.EqualFunc(r.Allocations, other.Allocations, func(a, b Allocation) bool {
		return a.Queue.Name == b.Queue.Name && a.CU == b.CU
	})
}

func (s Step) planned() Range {
	return Range{
		Span:         s.Span,
		PlannedCU:    s.PlannedCU,
		SubscribedCU: s.Phase.SubscribedCU,
		Allocations:  s.Allocate(s.PlannedCU, nil),
		Boosts:       s.Boosts,
		BoostCU:      s.BoostCU,
	}
}

// Preview returns the planned CUs and their allocation through span. It ignores usage and readings.
func (p Plan) Preview(span civil.Span) []Range {
	var ranges []Range
	for _, step := range p.Steps(span) {
		next := step.planned()
		last := len(ranges) - 1
		if last >= 0 && ranges[last].To == next.From && ranges[last].samePlan(next) {
			ranges[last].To = next.To
		} else {
			ranges = append(ranges, next)
		}
	}
	return ranges
}

// NextChange returns the first range within a year that plans something other than t does, or nil.
// The end of the pool is a range of no CUs.
func (p Plan) NextChange(t civil.Instant) *Range {
	current := p.StepAt(t)
	if current == nil {
		return nil
	}
	present := current.planned()
	poolEnd := civil.Find(p.Life, t).To
	// Nearly every pool that changes at all does so within two days.
	for _, days := range []civil.Instant{2, 366} {
		horizon := t + days*civil.Day
		for _, step := range p.Steps(civil.Span{From: t, To: min(horizon, poolEnd)}) {
			samePolicies := step.Phase == current.Phase && step.Hour == current.Hour
			if samePolicies && step.PlannedCU == current.PlannedCU && slices.Equal(step.Boosts, current.Boosts) {
				continue
			}
			if next := step.planned(); !next.samePlan(present) {
				return &next
			}
		}
		if poolEnd <= horizon {
			return &Range{Span: civil.Since(poolEnd)}
		}
	}
	return nil
}
