package ledger

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"poolmeter/catalog"
	"poolmeter/internal/store"
)

const (
	// MostPoolsUndivided is the size of the largest fleet that is not worked on in parts.
	MostPoolsUndivided = 800
	// MostPoolsPerPart is about as many as one short write can give a live minute. Each part costs some 20 queries.
	MostPoolsPerPart = 1700
	// maxPartsAtOnce leaves a writer's connection to others.
	maxPartsAtOnce = 3
)

// InParts divides the work on a large fleet into parts that share no lock, and does a few of them at a time.
// Each part keeps the pools' order. It returns the first error, once all parts have ended.
// leastParts is for work that would else be too much for short writes.
func InParts(pools []catalog.Key, leastParts int, work func(part []catalog.Key) error) error {
	if len(pools) <= MostPoolsUndivided {
		return work(pools)
	}
	var running errgroup.Group
	atOnce := min(runtime.GOMAXPROCS(0)+1, maxPartsAtOnce)
	running.SetLimit(atOnce)
	partCount := max(leastParts, 1+len(pools)/MostPoolsPerPart)
	// Whole rounds, or else the last part would run alone.
	rounds := (partCount + atOnce - 1) / atOnce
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
