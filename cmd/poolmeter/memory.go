package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"poolmeter/internal/ledger"
)

// These leave room for the program's code and SQLite's caches, within 256 MiB for a command and 512 for the daemon.
const (
	commandBudgetBytes = 160 << 20
	daemonBudgetBytes  = 395 << 20
	// A larger fleet than this gets a budget in proportion, or it would spend half of each minute collecting.
	queuesPerDaemonBudget = 115_000
)

// Between two collections the heap grows by at most and at least so much.
const (
	mostGrowthPercent  = 300
	leastGrowthPercent = 30
)

var (
	memoryBudgetBytes atomic.Int64
	tuneCollector     = sync.OnceFunc(func() {
		debug.SetGCPercent(mostGrowthPercent)
		keepLimitAboveUse(struct{}{})
	})
)

// collectWithin has the garbage collector run seldom while memory fits a budget, and often once it does not.
// It does nothing if the user has tuned the collector.
func collectWithin(budgetBytes int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		memoryBudgetBytes.Store(budgetBytes)
		tuneCollector()
	}
}

// keepLimitAboveUse calls itself after each collection. A fixed limit would stall a process that needs more.
func keepLimitAboveUse(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimitBytes(memoryBudgetBytes.Load(), int64(live[0].Value.Uint64())))
	garbage := new(*byte)
	runtime.AddCleanup(garbage, keepLimitAboveUse, struct{}{})
}

func memoryLimitBytes(budgetBytes, liveBytes int64) int64 {
	return max(budgetBytes, liveBytes*(100+leastGrowthPercent)/100)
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
	collectWithin(daemonBudgetBytes * max(queues, queuesPerDaemonBudget) / queuesPerDaemonBudget)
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
