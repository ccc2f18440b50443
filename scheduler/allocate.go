package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Allocation is one queue's part of a pool.
type Allocation struct {
	Queue  *catalog.Queue
	Policy catalog.Policy
	CU     catalog.CU
}

// goal says how many CUs a queue should have at the end of one round of allocation.
type goal func(*Allocation) catalog.CU

// Allocate is Step.Allocate for a pool in an hour without boosts.
func Allocate(
	pool *catalog.Pool, hour civil.WallHour, size catalog.CU, used map[catalog.Key]catalog.MilliCU,
) []Allocation {
	return Step{Phase: &catalog.Phase{Pool: pool}, Hour: hour}.Allocate(size, used)
}

// Allocate shares size among the pool's queues under the step's policies.
// used holds the latest use of the queues that have any. The result is in the catalog's order.
//
// There are three rounds: up to each queue's minimum, up to its use plus headroom, and up to its maximum.
// In each, a higher priority is served first, and queues of equal priority share evenly.
func (s Step) Allocate(size catalog.CU, used map[catalog.Key]catalog.MilliCU) []Allocation {
	return s.allocate(size, func(queue *catalog.Queue) catalog.MilliCU {
		if use, known := used[queue.Name.Key]; known {
			return use
		}
		return meter.Missing
	})
}

func (s Step) allocate(size catalog.CU, useOf func(*catalog.Queue) catalog.MilliCU) []Allocation {
	pool := s.Phase.Pool
	allocations := make([]Allocation, len(pool.Queues))
	ranked := make([]*Allocation, len(pool.Queues))
	for i := range pool.Queues {
		allocations[i] = Allocation{Queue: &pool.Queues[i], Policy: s.PolicyOf(&pool.Queues[i])}
		ranked[i] = &allocations[i]
	}
	slices.SortFunc(ranked, byPriorityThenName)

	// Priority matters to the minimums only in a pool that was read to be smaller than planned.
	minimum := func(a *Allocation) catalog.CU { return a.Policy.MinCU }
	demand := func(a *Allocation) catalog.CU {
		if use := useOf(a.Queue); use != meter.Missing {
			return min(withHeadroom(use, pool.Headroom), a.Policy.MaxCU)
		}
		return 0
	}
	maximum := func(a *Allocation) catalog.CU { return a.Policy.MaxCU }

	free := size
	for _, round := range []goal{minimum, demand, maximum} {
		waiting := ranked
		for len(waiting) > 0 && free > 0 {
			peers := highestPriority(waiting)
			free = fillEvenly(peers, free, round)
			waiting = waiting[len(peers):]
		}
	}
	return allocations
}

func byPriorityThenName(a, b *Allocation) int {
	if a.Policy.Priority != b.Policy.Priority {
		return b.Policy.Priority - a.Policy.Priority
	}
	return a.Queue.Name.Compare(b.Queue.Name)
}

// highestPriority returns the queues that have the priority of the first.
func highestPriority(ranked []*Allocation) []*Allocation {
	count := 1
	for count < len(ranked) && ranked[count].Policy.Priority == ranked[0].Policy.Priority {
		count++
	}
	return ranked[:count]
}

// withHeadroom is a queue's use plus headroom, rounded up.
func withHeadroom(used catalog.MilliCU, headroom catalog.Headroom) catalog.CU {
	const perCU = 100 * 1000 // percent of thousandths
	extra := max(int64(used)*headroom.Percent, int64(headroom.MinCU)*perCU)
	total := int64(used)*100 + extra
	return catalog.CU((total + perCU - 1) / perCU)
}

// fillEvenly raises the queues toward their goals by equal amounts, and returns the CUs left.
func fillEvenly(queues []*Allocation, free catalog.CU, goalOf goal) catalog.CU {
	const usualQueueCount = 32 // These need no memory from the heap.
	needs := make([]catalog.CU, 0, usualQueueCount)
	var totalNeed catalog.CU
	for i, a := range queues {
		needs = append(needs, max(0, goalOf(a)-a.CU))
		totalNeed += needs[i]
	}
	if totalNeed <= free {
		for i, a := range queues {
			a.CU += needs[i]
		}
		return free - totalNeed
	}
	share, remainder := evenShare(needs, free)
	for i, a := range queues {
		given := min(needs[i], share)
		if needs[i] > share && remainder > 0 {
			given++
			remainder--
		}
		a.CU += given
		free -= given
	}
	return free
}

// evenShare returns what each queue gets unless it needs less, and the CUs that do not divide evenly.
func evenShare(needs []catalog.CU, free catalog.CU) (share, remainder catalog.CU) {
	needs = slices.Clone(needs)
	slices.Sort(needs)
	for i, need := range needs {
		unserved := catalog.CU(len(needs) - i)
		if need*unserved > free {
			return free / unserved, free % unserved
		}
		free -= need
	}
	return catalog.Unlimited, 0
}
