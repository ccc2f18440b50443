package main

import (
	"testing"

	"poolmeter/internal/testenv"
)

func TestTheMemoryLimitGivesWayToALargerHeap(t *testing.T) {
	budget := memoryBudget{bytes: 370, leastGrowthPercent: 30}
	testenv.Equal(t, "within the budget", budget.limitBytes(200), 370)
	testenv.Equal(t, "beyond it", budget.limitBytes(1000), 1300)
}
