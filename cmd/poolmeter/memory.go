package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"poolmeter/internal/ledger"
)

// memoryBudget is what the garbage collector works to.
type memoryBudget struct {
	bytes int64
	// leastGrowthPercent is how far the heap may grow between two collections once it no longer fits.
	leastGrowthPercent int64
}

// These leave room for the program's code and for SQLite, within 256 MiB for a command and 512 for the daemon.
var (
	commandBudget = memoryBudget{bytes: 160 << 20, leastGrowthPercent: 40}
	daemonBudget  = memoryBudget{bytes: 375 << 20, leastGrowthPercent: 15}
)

const (
	// A larger fleet gets a budget in proportion, or the daemon would spend half of each minute collecting.
	queuesPerDaemonBudget = 107_000
	// mostGrowthPercent keeps a small heap small.
	mostGrowthPercent = 300
)

// limitBytes gives way to a process that needs more, which a fixed limit would stall.
func (b memoryBudget) limitBytes(liveBytes int64) int64 {
	return max(b.bytes, liveBytes*(100+b.leastGrowthPercent)/100)
}

var budgetInForce atomic.Pointer[memoryBudget]

// collectWithin has the garbage collector run seldom while memory fits a budget, and often once it does not.
// It does nothing if the user has tuned the collector.
func collectWithin(budget memoryBudget) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if earlier := budgetInForce.Swap(&budget); earlier == nil {
		debug.SetGCPercent(mostGrowthPercent)
		followLiveHeap(struct{}{})
	}
}

// followLiveHeap sets the memory limit, and has itself called again after the next collection.
func followLiveHeap(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(budgetInForce.Load().limitBytes(int64(live[0].Value.Uint64())))
	garbage := new(*byte)
	runtime.AddCleanup(garbage, followLiveHeap, struct{}{})
}

// collectForFleet sets the daemon's budget, by the size of the catalog if that can be read.
func collectForFleet(ctx context.Context, l *ledger.Ledger) {
	var queues int64
	if history, err := l.Catalog(ctx); err == nil {
		for _, pool := range history.Pools() {
			if phase := pool.At(l.Now()); phase != nil {
				queues += int64(len(phase.Pool.Queues))
			}
		}
	}
	budget := daemonBudget
	budget.bytes = budget.bytes * max(queues, queuesPerDaemonBudget) / queuesPerDaemonBudget
	collectWithin(budget)
}

// keepCollectingForFleet follows the catalog until ctx ends.
func keepCollectingForFleet(ctx context.Context, l *ledger.Ledger) {
	for {
		collectForFleet(ctx, l)
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
			return
		}
	}
}
