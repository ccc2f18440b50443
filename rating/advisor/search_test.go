package advisor

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/rating/advisor/forecast"
)

// A small problem needs one CU, except in a few busy slots of each day.
const (
	busySlots   = 16
	highestNeed = 16
)

func smallProblem(random *rand.Rand, firstBusySlot int) scheduleProblem {
	var day [slotsPerDay]catalog.CU
	level := catalog.CU(1)
	for i := range day {
		if random.IntN(3) == 0 {
			level = catalog.CU(1 + 3*random.IntN(6))
		}
		day[(firstBusySlot+i)%slotsPerDay] = 1
		if i < busySlots {
			day[(firstBusySlot+i)%slotsPerDay] = level
		}
	}
	return scheduleProblem{
		need:           &forecast.Week{day, day, day, day, day, day, day},
		reservedWeight: 50 + random.Int64N(700),
		leastReserved:  catalog.CU(1 + random.IntN(2)),
		limits: catalog.Limits{
			ElasticCU:    catalog.CU(8 + random.IntN(30)),
			ElasticRatio: catalog.Decimal(2+random.IntN(20)) * catalog.DecimalOne,
			Plans:        1 + random.IntN(3),
			Schedules:    1 + random.IntN(3),
		},
	}
}

// exhaustiveSearch tries every reserved size with every set of daily runs near the busy slots.
type exhaustiveSearch struct {
	scheduleProblem
	window    []catalog.CU
	reserved  catalog.CU
	leastCost int64
}

func leastCostOf(p scheduleProblem, firstBusySlot int) int64 {
	e := &exhaustiveSearch{scheduleProblem: p, leastCost: impossible}
	for i := -minRunSlots; i < busySlots+minRunSlots; i++ {
		e.window = append(e.window, p.need[0][(firstBusySlot+i)%slotsPerDay])
	}
	for e.reserved = p.leastReserved; e.reserved <= highestNeed; e.reserved++ {
		e.addRuns(0, p.reservedCost(e.reserved), nil)
	}
	return e.leastCost
}

// addRuns tries all further runs from a slot on, given the cost and the runs' sizes before it.
func (e *exhaustiveSearch) addRuns(from int, cost int64, sizes []catalog.CU) {
	plans := slices.Compact(slices.Sorted(slices.Values(sizes)))
	if cost >= e.leastCost || len(plans) > e.limits.Plans || len(sizes) > e.limits.Schedules {
		return
	}
	if from == len(e.window) {
		e.leastCost = cost
		return
	}
	if e.window[from] <= e.reserved {
		e.addRuns(from+1, cost, sizes)
	}
	largest := min(highestNeed, e.reserved+e.limits.MostElastic(e.reserved))
	for end := from + minRunSlots; end <= len(e.window); end++ {
		for size := max(e.reserved+1, slices.Max(e.window[from:end])); size <= largest; size++ {
			runCost := int64(size-e.reserved) * int64(end-from) * 7 * elasticWeight
			e.addRuns(end, cost+runCost, append(sizes, size))
		}
	}
}

// playOut lays a timetable over the week, checks it against the need and the limits, and returns its cost.
func playOut(t *testing.T, p scheduleProblem, table timetable) int64 {
	t.Helper()
	var elastic [slotsPerWeek]catalog.CU
	plans := map[catalog.CU]bool{}
	for _, run := range table.runs {
		plans[run.size] = true
		tooShort := run.period.EndMinute-run.period.StartMinute < 60
		if tooShort || run.size-table.reserved > p.limits.MostElastic(table.reserved) {
			t.Errorf("run %v breaks a limit", run)
		}
		for day := range 7 {
			for minute := run.period.StartMinute; minute < run.period.EndMinute; minute += slotMinutes {
				if run.days.Has(time.Weekday(day)) {
					elastic[(day*slotsPerDay+minute/slotMinutes)%slotsPerWeek] += run.size - table.reserved
				}
			}
		}
	}
	if len(plans) > p.limits.Plans || len(table.runs) > p.limits.Schedules || table.reserved < p.leastReserved {
		t.Errorf("%d CUs with runs %v break a limit", table.reserved, table.runs)
	}
	cost := p.reservedCost(table.reserved)
	for i, cu := range elastic {
		cost += int64(cu) * elasticWeight
		if table.reserved+cu < p.need[i/slotsPerDay][i%slotsPerDay] {
			t.Fatalf("%v lacks CUs in slot %d", table, i)
		}
	}
	return cost
}

func TestTheScheduleSearchIsWithinTwoPercentOfExhaustive(t *testing.T) {
	for seed := range *Seeds {
		firstBusySlot := []int{50, 100, slotsPerDay - 7}[seed%3]
		p := smallProblem(rand.New(rand.NewPCG(seed, 1)), firstBusySlot)
		cost := playOut(t, p, p.search())
		if least := leastCostOf(p, firstBusySlot); cost*100 > least*102 {
			t.Errorf("seed %d: it costs %d, and the best costs %d", seed, cost, least)
		}
	}
}

// busyAtNight needs more CUs for four hours from 22:00 on some days.
func busyAtNight(days catalog.Weekdays, quiet, busy catalog.CU) scheduleProblem {
	p := scheduleProblem{
		need:           &forecast.Week{},
		reservedWeight: 700,
		leastReserved:  1,
		limits:         catalog.Limits{ElasticCU: 1000, ElasticRatio: 5 * catalog.DecimalOne, Plans: 5, Schedules: 20},
	}
	for i := range slotsPerWeek {
		need := quiet
		sinceSundayNight := (i + slotsPerWeek - 22*forecast.SlotsPerHour) % slotsPerWeek
		if sinceSundayNight%slotsPerDay < 4*forecast.SlotsPerHour && days.Has(time.Weekday(sinceSundayNight/slotsPerDay)) {
			need = busy
		}
		p.need[i/slotsPerDay][i%slotsPerDay] = need
	}
	return p
}

func TestDaysAreApartOnlyWhereThatPays(t *testing.T) {
	for _, busy := range []catalog.Weekdays{catalog.EveryDay, workdays, 1 << time.Tuesday} {
		table := busyAtNight(busy, 10, 40).search()
		if len(table.runs) != 1 || table.reserved != 10 {
			t.Fatalf("%s: got %d CUs and runs %v", busy, table.reserved, table.runs)
		}
		if run := table.runs[0]; run.days != busy || run.period.String() != "22:00-02:00" {
			t.Errorf("%s: got %s on %s", busy, run.period, run.days)
		}
	}
}

func TestTheLeastIsReservedWhereElasticCUsAreCheaper(t *testing.T) {
	p := busyAtNight(catalog.EveryDay, 10, 30)
	p.reservedWeight = 2 * elasticWeight
	table := p.search()
	playOut(t, p, table)
	if table.reserved != p.limits.LeastReserved(30) {
		t.Errorf("got %d CUs and runs %v", table.reserved, table.runs)
	}
}

func TestNoScheduleAddsOneCUForPennies(t *testing.T) {
	if table := busyAtNight(catalog.EveryDay, 500, 501).search(); len(table.runs) > 0 || table.reserved != 501 {
		t.Errorf("got %d CUs and runs %v", table.reserved, table.runs)
	}
}
