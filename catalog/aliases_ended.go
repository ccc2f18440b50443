package catalog

import (
	"slices"

	"poolmeter/catalog/civil"
)

// Ending a pool or a queue from a date before its rename supersedes every revision that has the new name.
// The rename must outlast that, or what is on record under the new name would go unbilled.

// withEndedRenames returns the standing revisions, with the renamed pools and queues that they removed from those that
// they superseded. The result is good only for finding names.
func withEndedRenames(made, standing []Revision) []Revision {
	byTime := map[civil.Instant]*Catalog{}
	for _, revision := range made {
		byTime[revision.At] = keepingRenamedPools(revision.Catalog, byTime[revision.At])
	}
	naming := slices.Clone(standing)
	for i := range naming {
		naming[i].Catalog = byTime[naming[i].At]
	}
	return naming
}

// keepingRenamedPools takes a catalog, and the one that it superseded or nil.
func keepingRenamedPools(c, superseded *Catalog) *Catalog {
	if superseded == nil {
		return c
	}
	pools := slices.Clone(c.Pools)
	for _, was := range superseded.Pools {
		if len(was.Formerly) == 0 && !slices.ContainsFunc(was.Queues, Queue.isRenamed) {
			continue
		}
		if i := indexOfCounterpart(pools, was); i >= 0 {
			pools[i] = keepingRenamedQueues(pools[i], was)
		} else {
			pools = append(pools, was)
		}
	}
	return &Catalog{Pools: pools}
}

func keepingRenamedQueues(pool, superseded *Pool) *Pool {
	kept := *pool
	kept.Queues = slices.Clone(pool.Queues)
	for _, was := range superseded.Queues {
		if was.isRenamed() && indexOfCounterpart(pool.Queues, was) < 0 {
			kept.Queues = append(kept.Queues, was)
		}
	}
	return &kept
}

func (q Queue) isRenamed() bool { return len(q.Formerly) > 0 }

// indexOfCounterpart returns the index of the item that has a name in common with another, or -1.
func indexOfCounterpart[T renamable](items []T, other T) int {
	names := other.names()
	isShared := func(name Name) bool { return indexOfName(names, name) >= 0 }
	return slices.IndexFunc(items, func(item T) bool { return slices.ContainsFunc(item.names(), isShared) })
}
