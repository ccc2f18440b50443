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
	if len(pools) <= PoolsPerPart {
		return work(pools)
	}
	var running errgroup.Group
	atOnce := min(runtime.GOMAXPROCS(0)+1, maxPartsAtOnce)
	running.SetLimit(atOnce)
	// Whole rounds, or else the last part would run alone.
	rounds := (len(pools) + atOnce*PoolsPerPart - 1) / (atOnce * PoolsPerPart)
	for _, part := range store.SplitByLocks(pools, rounds*atOnce) {
		running.Go(func() error { return work(part) })
	}
	return running.Wait()
}

// After returns a ledger whose writes of a part wait until a channel is closed. Their snapshots do not.
func (l *Ledger) After(turn <-chan struct{}) *Ledger {
	waiting := *l
	waiting.turn = turn
	return &waiting
}
