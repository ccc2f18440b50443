package scheduler

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Capacity is a pool's size at one instant. Outside the pool's life every figure is meter.Missing.
type Capacity struct {
	Subscribed, Min, Max, Planned, Actual catalog.MilliCU
	Assumed                               bool
}

// CapacityAt returns the size at t, given the steps and readings around it.
func CapacityAt(steps []Step, readings meter.Readings, t civil.Instant) Capacity {
	step := civil.Find(steps, t)
	if step == nil {
		return Capacity{meter.Missing, meter.Missing, meter.Missing, meter.Missing, meter.Missing, false}
	}
	least, most := SizeRange(step.Phase)
	c := Capacity{Subscribed: step.Phase.SubscribedCU.Milli(), Min: least.Milli(), Max: most.Milli(), Planned: step.PlannedCU.Milli()}
	c.Actual, c.Assumed = ActualCU(step, readings, t)
	return c
}

// SizeRange returns the least and the most that a pool can be planned to hold.
func SizeRange(phase *catalog.Phase) (least, most catalog.CU) {
	if phase.Pool.Sizing == catalog.ByQueues {
		return phase.Pool.MinCU, phase.Pool.MaxCU
	}
	for _, plan := range phase.Pool.Plans {
		most = max(most, plan.ElasticCU)
	}
	return phase.SubscribedCU, phase.SubscribedCU + most
}
