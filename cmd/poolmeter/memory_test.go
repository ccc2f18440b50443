package main

import (
	"testing"

	"poolmeter/internal/testenv"
)

func TestTheMemoryLimitGivesWayToALargerHeap(t *testing.T) {
	testenv.Equal(t, "within the budget", memoryLimitBytes(370, 200), 370)
	testenv.Equal(t, "beyond it", memoryLimitBytes(370, 1000), 1300)
}
