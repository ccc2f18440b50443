package advisor

import (
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/rating/advisor/forecast"
)

// The search for schedules tries a few ways to fold the week (search_week.go). For each, a local search chooses the
// sizes of the pool. For given sizes, a table yields exactly the best times to hold them (search_day.go).

// The search counts cost in thousandths of an elastic CU for a slot. A weight is what one CU costs for a slot.
const (
	elasticWeight     = 1000
	maxReservedWeight = 100 * elasticWeight
	slotsPerWeek      = 7 * slotsPerDay
)

// maxSizes is the most plans that are worth looking for, however many the limits allow.
const maxSizes = 12

// A schedule must save one part in this many of what a fixed size costs.
const fixedCostPerSchedule = 1000

// A run must add more than one part in this many of the reserved size. Less than that is reserved as well.
const reservedPerLeastRun = 50

// impossible is the score of what lacks CUs or breaks a limit. A few can be added up without overflow.
const impossible = math.MaxInt64 / 16

// scheduleProblem asks for the cheapest timetable that holds what a week needs, within a vendor's limits.
type scheduleProblem struct {
	need           *forecast.Week
	reservedWeight int64
	limits         catalog.Limits
	leastReserved  catalog.CU
}

// timetable is a reserved size, and the runs that raise the pool above it.
type timetable struct {
	reserved catalog.CU
	runs     []timedRun
	// score is the cost, plus a price for each schedule.
	score int64
}

type timedRun struct {
	days   catalog.Weekdays
	period catalog.Period
	size   catalog.CU
}

func (p scheduleProblem) search() timetable {
	best := timetable{reserved: max(p.leastReserved, p.need.Peak())}
	best.score = p.reservedCost(best.reserved)
	schedulePrice := 1 + best.score/fixedCostPerSchedule
	for _, days := range folds(p.need) {
		search := sizeSearch{scheduleProblem: p, days: days, schedulePrice: schedulePrice}
		found := search.cheapest()
		for len(found.runs) > p.limits.Schedules && found.score < best.score {
			search.schedulePrice += 1 + search.schedulePrice/2
			found = search.cheapest()
			found.score -= (search.schedulePrice - schedulePrice) * int64(len(found.runs))
		}
		if found.score < best.score {
			best = found
		}
	}
	return best
}

func (p scheduleProblem) reservedCost(reserved catalog.CU) int64 {
	return int64(reserved) * p.reservedWeight * slotsPerWeek
}

// sizeSearch chooses the sizes for one way to fold the week.
type sizeSearch struct {
	scheduleProblem
	days          []foldedDay
	schedulePrice int64
}

// cheapest moves one size at a time, by ever shorter strides, for as long as that helps.
func (s sizeSearch) cheapest() timetable {
	var needs []catalog.CU
	for i := range s.days {
		needs = append(needs, s.days[i].need[:]...)
	}
	if s.reservedWeight >= elasticWeight {
		needs = append(needs, 0) // Even what is always needed is cheaper as elastic CUs.
	}
	slices.Sort(needs)
	sizes := s.firstGuess(needs)
	// Any size that no slot needs covers no more than the one below it.
	useful := slices.Compact(needs)
	best := s.timetable(sizes)
	for scoreBefore := int64(math.MaxInt64); best.score < scoreBefore; {
		scoreBefore = best.score
		for stride := len(useful) / 2; stride > 0; stride = stride * 2 / 3 {
			for which := range len(sizes) - 1 {
				for _, step := range []int{-stride, stride} {
					place, _ := slices.BinarySearch(useful, sizes[which])
					moved := slices.Clone(sizes)
					moved[which] = useful[min(max(place+step, 0), len(useful)-1)]
					if found := s.timetable(moved); found.score < best.score {
						best = found
						sizes = moved
					}
				}
			}
		}
	}
	return best
}

// firstGuess starts with the reserved size and ends with the peak. needs are in order.
func (s sizeSearch) firstGuess(needs []catalog.CU) []catalog.CU {
	last := len(needs) - 1
	reserved := needs[int64(last)*max(0, elasticWeight-s.reservedWeight)/elasticWeight]
	plans := catalog.CU(max(1, min(s.limits.Plans, s.limits.Schedules, maxSizes)))
	var sizes []catalog.CU
	for i := range plans + 1 {
		place, _ := slices.BinarySearch(needs, reserved+(needs[last]-reserved)*i/plans)
		sizes = append(sizes, needs[place])
	}
	return sizes
}

// timetable reserves the least of some sizes, or more if the limits demand it, and runs the others.
func (s sizeSearch) timetable(sizes []catalog.CU) timetable {
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	reserved := max(sizes[0], s.leastReserved, s.limits.LeastReserved(sizes[len(sizes)-1]))
	firstAbove, _ := slices.BinarySearch(sizes, reserved+1)
	for firstAbove < len(sizes) && (sizes[firstAbove]-reserved)*reservedPerLeastRun <= reserved {
		reserved = sizes[firstAbove]
		firstAbove++
	}
	table := timetable{reserved: reserved, score: s.reservedCost(reserved)}
	for i := range s.days {
		runs, score := s.days[i].cheapestRuns(reserved, sizes[firstAbove:], s.schedulePrice)
		table.score += score
		for _, run := range runs {
			table.add(run, s.schedulePrice)
		}
	}
	return table
}

// add lets a run share the schedule of one that differs only in its days.
func (t *timetable) add(run timedRun, schedulePrice int64) {
	for i, other := range t.runs {
		if other.period == run.period && other.size == run.size {
			t.runs[i].days |= run.days
			t.score -= schedulePrice
			return
		}
	}
	t.runs = append(t.runs, run)
}
