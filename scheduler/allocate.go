package scheduler

import (
	"slices"

	"poolmeter/catalog"
)

// Allocation is one queue's part of a pool.
type Allocation struct {
	Queue  *catalog.Queue
	Policy catalog.Policy
	CU     catalog.CU
}

// Allocate shares size among a pool's queues under the policies of an hour of the day.
// used holds the latest use of the queues that have any. The result is in the catalog's order.
func Allocate(pool *catalog.Pool, hour int, size catalog.CU, used map[catalog.Key]catalog.MilliCU) []Allocation {
	allocations := make([]Allocation, len(pool.Queues))
	ranked := make([]*Allocation, len(pool.Queues))
	for i := range pool.Queues {
		allocations[i] = Allocation{Queue: &pool.Queues[i], Policy: pool.Queues[i].PolicyAt(hour)}
		ranked[i] = &allocations[i]
	}
	slices.SortFunc(ranked, func(a, b *Allocation) int {
		if a.Policy.Priority != b.Policy.Priority {
			return b.Policy.Priority - a.Policy.Priority
		}
		return a.Queue.Name.Compare(b.Queue.Name)
	})
	passes := []func(*Allocation) catalog.CU{
		// Priority matters to the minimums only in a pool that was read to be smaller than planned.
		func(a *Allocation) catalog.CU { return a.Policy.MinCU },
		func(a *Allocation) catalog.CU {
			if use, ok := used[a.Queue.Name.Key]; ok {
				return min(wanted(use, pool.Headroom), a.Policy.MaxCU)
			}
			return 0
		},
		func(a *Allocation) catalog.CU { return a.Policy.MaxCU },
	}
	for _, target := range passes {
		for rest := ranked; len(rest) > 0 && size > 0; {
			equals := 1
			for equals < len(rest) && rest[equals].Policy.Priority == rest[0].Policy.Priority {
				equals++
			}
			size, rest = fillEvenly(rest[:equals], size, target), rest[equals:]
		}
	}
	return allocations
}

// wanted is a queue's use plus headroom, rounded up.
func wanted(used catalog.MilliCU, headroom catalog.Headroom) catalog.CU {
	const perCU = 100 * 1000 // percent of thousandths
	total := int64(used)*100 + max(int64(used)*headroom.Percent, int64(headroom.MinCU)*perCU)
	return catalog.CU((total + perCU - 1) / perCU)
}

// fillEvenly raises the queues toward their targets by equal amounts, and returns the CUs left.
func fillEvenly(queues []*Allocation, free catalog.CU, target func(*Allocation) catalog.CU) catalog.CU {
	needs, all := make([]catalog.CU, len(queues)), catalog.CU(0)
	for i, a := range queues {
		needs[i] = max(0, target(a)-a.CU)
		all += needs[i]
	}
	if all <= free {
		for i, a := range queues {
			a.CU += needs[i]
		}
		return free - all
	}
	// Find the amount that each queue gets unless it needs less.
	level, odd := catalog.Unlimited, catalog.CU(0)
	left := free
	for i, need := range slices.Sorted(slices.Values(needs)) {
		if count := catalog.CU(len(needs) - i); need*count > left {
			level, odd = left/count, left%count
			break
		}
		left -= need
	}
	for i, a := range queues {
		given := min(needs[i], level)
		if needs[i] > level && odd > 0 {
			given, odd = given+1, odd-1
		}
		a.CU, free = a.CU+given, free-given
	}
	return free
}
