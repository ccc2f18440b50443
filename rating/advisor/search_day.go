package advisor

import (
	"math/bits"
	"slices"

	"poolmeter/catalog"
)

// way is the cheapest way to get through a day's first slots. It ends with a run, or with a slot at the reserved size.
type way struct {
	score   int64
	runFrom int
	runSize catalog.CU // 0 without a run
}

// cheapestRuns returns the runs of some sizes that hold what the day needs for the lowest score.
func (d *foldedDay) cheapestRuns(reserved catalog.CU, sizes []catalog.CU, schedulePrice int64) ([]timedRun, int64) {
	var best [slotsPerDay + 1]way
	// For each size: the cheapest way to be in a run that is long enough to end, and for how many slots it has sufficed.
	var inRun [maxSizes]way
	var slotsThatFit [maxSizes]int
	dayCount := int64(bits.OnesCount8(uint8(d.weekdays)))
	for to := 1; to <= slotsPerDay; to++ {
		need := d.need[to-1]
		best[to].score = impossible
		if need <= reserved {
			best[to].score = best[to-1].score
		}
		for i, size := range sizes {
			slotsThatFit[i]++
			if need > size {
				slotsThatFit[i] = 0
			}
			if slotsThatFit[i] < minRunSlots {
				continue
			}
			slotCost := int64(size-reserved) * elasticWeight * dayCount
			from := to - minRunSlots
			newRun := way{score: best[from].score + minRunSlots*slotCost + schedulePrice, runFrom: from, runSize: size}
			inRun[i].score += slotCost
			if slotsThatFit[i] == minRunSlots || newRun.score < inRun[i].score {
				inRun[i] = newRun
			}
			if inRun[i].score < best[to].score {
				best[to] = inRun[i]
			}
		}
	}
	return d.traceBack(best[:])
}

// traceBack follows the cheapest way from the day's end to its start.
func (d *foldedDay) traceBack(best []way) (runs []timedRun, score int64) {
	for to := slotsPerDay; to > 0; {
		last := best[to]
		if last.runSize == 0 {
			to--
			continue
		}
		// A period cannot last a whole day unless it starts at midnight.
		if d.offsetSlots > 0 && to-last.runFrom == slotsPerDay {
			return nil, impossible
		}
		runs = append(runs, d.run(last.runFrom, to, last.runSize))
		to = last.runFrom
	}
	slices.Reverse(runs)
	return runs, best[slotsPerDay].score
}
