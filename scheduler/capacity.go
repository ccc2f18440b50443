package scheduler

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Capacity is a pool's size at one instant. Outside the pool's life every figure is meter.Missing.
type Capacity struct {
	Subscribed, Min, Max, Planned, Actual catalog.MilliCU
	// Assumed is true if there is no reading, so that Actual is the planned size.
	Assumed bool
	// Phase is nil outside the pool's life.
	Phase *catalog.Phase
}

// CapacityAt returns the size at t, given the steps and readings around it.
func CapacityAt(steps []Step, readings meter.Readings, t civil.Instant) Capacity {
	step := civil.Find(steps, t)
	if step == nil {
		const missing = meter.Missing
		return Capacity{Subscribed: missing, Min: missing, Max: missing, Planned: missing, Actual: missing}
	}
	least, most := step.SizeRange()
	actual, assumed := ActualCU(step, readings, t)
	return Capacity{
		Subscribed: step.Phase.SubscribedCU.Milli(),
		Min:        least.Milli(),
		Max:        most.Milli(),
		Planned:    step.PlannedCU.Milli(),
		Actual:     actual,
		Assumed:    assumed,
		Phase:      step.Phase,
	}
}

// SizeRange returns the least and the most that the pool can be planned to hold, with the step's boosts.
func (s Step) SizeRange() (least, most catalog.CU) {
	least, most = SizeRange(s.Phase)
	return least, most + s.BoostCU
}

// SizeRange returns the least and the most that a pool can be planned to hold without a boost.
func SizeRange(phase *catalog.Phase) (least, most catalog.CU) {
	if phase.Pool.Sizing == catalog.ByQueues {
		return phase.Pool.MinCU, phase.Pool.MaxCU
	}
	var largestPlan catalog.CU
	for _, plan := range phase.Pool.Plans {
		largestPlan = max(largestPlan, plan.ElasticCU)
	}
	return phase.SubscribedCU, phase.SubscribedCU + largestPlan
}

// UsesImplausiblyMuch reports whether a pool that is billed by use has a max_cu, and some use is above it.
func UsesImplausiblyMuch(pool *catalog.Pool, used catalog.MilliCU) bool {
	return pool.Sizing == catalog.ByUsage && pool.MaxCU > 0 && used > pool.MaxCU.Milli()
}
