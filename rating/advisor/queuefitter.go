package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// notListed is the position of a metered queue that the catalog does not list.
const notListed = -1

// queueFitter works out how much of each metered queue's use fits into a pool, minute by minute.
type queueFitter struct {
	metered []meteredQueue
	// fitting is the result for each metered queue, in the latest minute.
	fitting []catalog.MilliCU

	// The rest is about the step of the plan in which that minute lies. Without a step, no queue is listed.
	step *scheduler.Step
	// positions has each metered queue's place among the pool's queues, or notListed.
	positions   []int
	policies    []catalog.Policy // of the pool's queues
	allMinimums catalog.MilliCU
}

func newQueueFitter(metered []meteredQueue) *queueFitter {
	return &queueFitter{
		metered:   metered,
		fitting:   make([]catalog.MilliCU, len(metered)),
		positions: slices.Repeat([]int{notListed}, len(metered)),
	}
}

// moveTo looks up the queues' policies in a step, which may be nil.
func (f *queueFitter) moveTo(step *scheduler.Step) {
	if step == f.step {
		return
	}
	f.step = step
	f.policies = f.policies[:0]
	f.allMinimums = 0
	listed := map[catalog.Key]int{}
	if step != nil {
		for i, queue := range step.Phase.Pool.Queues {
			policy := step.PolicyOf(&queue)
			listed[queue.Name.Key] = i
			f.policies = append(f.policies, policy)
			f.allMinimums += policy.MinCU.Milli()
		}
	}
	for i, queue := range f.metered {
		position, ok := listed[queue.Name.Key]
		if !ok {
			position = notListed
		}
		f.positions[i] = position
	}
}

// fit returns how much of each metered queue's use fits in a minute. The result is valid until the next call.
func (f *queueFitter) fit(minute meteredMinute) []catalog.MilliCU {
	f.moveTo(minute.step)
	if minute.step != nil && minute.step.Phase.Pool.Sizing == catalog.ByUsage {
		return f.fitAll(minute.index)
	}
	var unlistedUse catalog.MilliCU
	for i, position := range f.positions {
		used := max(0, f.metered[i].Used[minute.index])
		if position == notListed {
			unlistedUse += used
			f.fitting[i] = used
		} else {
			f.fitting[i] = min(used, f.policies[position].MaxCU.Milli())
		}
	}
	if f.heldByListed() > minute.size {
		f.cutToAllocations(minute.size)
	}
	room := max(0, minute.size-f.heldByListed())
	if unlistedUse > room {
		f.cutUnlisted(room)
	}
	return f.fitting
}

// fitAll is for a pool that is billed by use, where nothing in the catalog caps a queue.
func (f *queueFitter) fitAll(minuteIndex int) []catalog.MilliCU {
	for i, queue := range f.metered {
		f.fitting[i] = max(0, queue.Used[minuteIndex])
	}
	return f.fitting
}

// heldByListed is what the listed queues hold together. An idle one still holds its minimum.
func (f *queueFitter) heldByListed() catalog.MilliCU {
	held := f.allMinimums
	for i, position := range f.positions {
		if position != notListed {
			held += max(0, f.fitting[i]-f.policies[position].MinCU.Milli())
		}
	}
	return held
}

// cutToAllocations gives the listed queues no more than the scheduler would in a full pool.
func (f *queueFitter) cutToAllocations(size catalog.MilliCU) {
	pool := *f.step.Phase.Pool
	pool.Headroom = catalog.Headroom{} // Only the use has to fit, not the spare CUs that a queue would like.
	used := make(map[catalog.Key]catalog.MilliCU, len(f.metered))
	for i, queue := range f.metered {
		used[queue.Name.Key] = f.fitting[i]
	}
	allocations := scheduler.Allocate(&pool, f.step.Hour, size.Floor(), used)
	for i, position := range f.positions {
		if position != notListed {
			f.fitting[i] = min(f.fitting[i], allocations[position].CU.Milli())
		}
	}
}

// cutUnlisted gives the room that is left to the queues that the catalog does not list, in order.
func (f *queueFitter) cutUnlisted(room catalog.MilliCU) {
	for i, position := range f.positions {
		if position == notListed {
			f.fitting[i] = min(f.fitting[i], room)
			room -= f.fitting[i]
		}
	}
}

// belowMaximum returns how far a metered queue stays below its maximum in a minute, or 0 if either is unknown.
func (f *queueFitter) belowMaximum(queue, minuteIndex int) catalog.MilliCU {
	position := f.positions[queue]
	used := f.metered[queue].Used[minuteIndex]
	if position == notListed || used == meter.Missing {
		return 0
	}
	return max(0, f.policies[position].MaxCU.Milli()-used)
}
