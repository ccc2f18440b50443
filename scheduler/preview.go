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
}

func (r Range) samePlan(o Range) bool {
	return r.PlannedCU == o.PlannedCU && r.SubscribedCU == o.SubscribedCU &&
		slices.EqualFunc(r.Allocations, o.Allocations, func(a, b Allocation) bool { return a.Queue.Name == b.Queue.Name && a.CU == b.CU })
}

func (s Step) planned() Range {
	return Range{s.Span, s.PlannedCU, s.Phase.SubscribedCU, Allocate(s.Phase.Pool, s.Hour, s.PlannedCU, nil)}
}

// Preview returns the planned CUs and their allocation through span. It ignores usage and readings.
func (p Plan) Preview(span civil.Span) []Range {
	var ranges []Range
	for _, step := range p.Steps(span) {
		next := step.planned()
		if last := len(ranges) - 1; last >= 0 && ranges[last].To == next.From && ranges[last].samePlan(next) {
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
	now, end := current.planned(), civil.Find(p.Life, t).To
	// Nearly every pool that changes at all does so within two days.
	for _, days := range []civil.Instant{2, 366} {
		for _, step := range p.Steps(civil.Span{From: t, To: min(t+days*civil.Day, end)}) {
			if step.Phase == current.Phase && step.Hour == current.Hour && step.PlannedCU == current.PlannedCU {
				continue
			}
			if next := step.planned(); !next.samePlan(now) {
				return &next
			}
		}
		if end <= t+days*civil.Day {
			return &Range{Span: civil.Since(end)}
		}
	}
	return nil
}
