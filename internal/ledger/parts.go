package ledger

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"poolmeter/catalog"
	"poolmeter/internal/store"
)

const (
	// PoolsPerPart is about as many pools as one short write can give a live minute.
	PoolsPerPart = 800
	// maxPartsAtOnce leaves a writer's connection to others.
	maxPartsAtOnce = 3
)

// InParts divides the work on a large fleet into parts that share no lock, and does a few of them at a time.
// Each part keeps the pools' order. It returns the first error, once all parts have ended.
func InParts(pools []catalog.Key, work func(part []catalog.Key) error) error {
	return InAtLeastParts(1, pools, work)
}

// InAtLeastParts is InParts for work that is long enough to be divided even in a small fleet.
func InAtLeastParts(least int, pools []catalog.Key, work func(part []catalog.Key) error) error {
	count := max(min(least, len(pools)), (len(pools)+PoolsPerPart-1)/PoolsPerPart)
	if count <= 1 {
		return work(pools)
	}
	var running errgroup.Group
	running.SetLimit(min(runtime.GOMAXPROCS(0)+1, maxPartsAtOnce))
	for _, part := range store.SplitByLocks(pools, count) {
		running.Go(func() error { return work(part) })
	}
	return running.Wait()
}
