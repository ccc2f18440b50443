package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// These leave room for the program's code and SQLite's caches, within 512 MiB for the daemon and 256 for a command.
const (
	daemonBudgetBytes  = 370 << 20
	commandBudgetBytes = 160 << 20
)

// Between two collections the heap grows by at most and at least so much.
const (
	mostGrowthPercent  = 300
	leastGrowthPercent = 40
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
	neededBytes := int64(live[0].Value.Uint64()) * (100 + leastGrowthPercent) / 100
	debug.SetMemoryLimit(max(memoryBudgetBytes.Load(), neededBytes))
	garbage := new(*byte)
	runtime.AddCleanup(garbage, keepLimitAboveUse, struct{}{})
}
