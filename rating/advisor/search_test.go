package advisor

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"poolmeter/catalog"
)

// Seeds is shared with the package's external tests.
var Seeds = flag.Uint64("seeds", 25, "how many random inputs each property is tried on")

// busySlots is the part of a small input's day in which anything happens.
const busySlots = 16

// smallGoal has one CU of use, but for a noisy hill that starts at a slot.
func smallGoal(random *rand.Rand, first int) *goal {
	g := &goal{
		mayMiss: random.IntN(25), reservedWeight: 50 + random.Int64N(700), leastReserved: catalog.CU(1 + random.IntN(2)),
		limits: catalog.Limits{
			ElasticCU: catalog.CU(8 + random.IntN(30)), ElasticRatio: catalog.Decimal(2+random.IntN(20)) * catalog.DecimalOne,
			Plans: 1 + random.IntN(3), Schedules: 1 + random.IntN(3),
		},
	}
	var hill [busySlots]int
	for i := range hill {
		if hill[i] = random.IntN(6); i > 0 && random.IntN(3) > 0 {
			hill[i] = hill[i-1]
		}
	}
	for i := range g.week {
		g.week[i] = slot{2, []catalog.CU{1, 1}}
		if into := (i - first + slotsPerDay) % slotsPerDay; into < busySlots {
			for minute := range 2 {
				g.week[i].used[minute] = catalog.CU(1 + 3*(hill[into]+random.IntN(8)/7*random.IntN(3)))
			}
		}
	}
	return g
}

// exhaustive tries every reserved size with every set of daily runs that touch the hill.
func exhaustive(g *goal, first int) int64 {
	const margin, slots, peak = minRunSlots - 1, busySlots + 2*(minRunSlots-1), 22
	var misses [peak + 1][slots + 1]int
	for size := range misses {
		for i := range slots {
			misses[size][i+1] = misses[size][i]
			for day := range 7 {
				for _, used := range g.week[(day*slotsPerDay+first-margin+i+len(g.week))%len(g.week)].used {
					if int(used) > size {
						misses[size][i+1]++
					}
				}
			}
		}
	}
	best := int64(impossible)
	var extend func(reserved, from, missed int, cost int64, sizes []int)
	extend = func(reserved, from, missed int, cost int64, sizes []int) {
		if missed > g.mayMiss || cost >= best || len(slices.Compact(slices.Sorted(slices.Values(sizes)))) > g.limits.Plans {
			return
		}
		if missed+misses[reserved][slots]-misses[reserved][from] <= g.mayMiss {
			best = cost
		}
		for start := from; start < slots && len(sizes) < g.limits.Schedules; start++ {
			for end := start + minRunSlots; end <= slots; end++ {
				for size := reserved + 1; size <= min(peak, reserved+int(g.limits.MostElastic(catalog.CU(reserved)))); size++ {
					more := misses[reserved][start] - misses[reserved][from] + misses[size][end] - misses[size][start]
					extend(reserved, end, missed+more, cost+int64((size-reserved)*(end-start)*14*elasticWeight), append(sizes, size))
				}
			}
		}
	}
	for reserved := int(g.leastReserved); reserved <= peak; reserved++ {
		extend(reserved, 0, 0, int64(reserved*2*len(g.week))*g.reservedWeight, make([]int, 0, 4))
	}
	return best
}

// playOut lays a design's schedules over the week, and returns their cost and misses.
func playOut(t *testing.T, g *goal, d *design) (cost int64, misses int) {
	var elastic [len(g.week)]catalog.CU
	plans := map[catalog.CU]bool{}
	for _, r := range d.runs {
		days, period := d.layout.when(r)
		if plans[r.size] = true; period.EndMinute-period.StartMinute < 60 || r.size-d.reserved > g.limits.MostElastic(d.reserved) {
			t.Errorf("run %v breaks a limit", r)
		}
		for day := range 7 {
			for minute := period.StartMinute; minute < period.EndMinute && days.Has(time.Weekday(day)); minute += 10 {
				elastic[(day*slotsPerDay+minute/10)%len(elastic)] += r.size - d.reserved
			}
		}
	}
	if len(plans) > g.limits.Plans || len(d.runs) > g.limits.Schedules || d.reserved < g.leastReserved {
		t.Errorf("%d CUs with runs %v break a limit", d.reserved, d.runs)
	}
	for i, s := range g.week {
		cost += s.minutes * (int64(d.reserved)*g.reservedWeight + int64(elastic[i])*elasticWeight)
		for _, used := range s.used {
			if used > d.reserved+elastic[i] {
				misses++
			}
		}
	}
	return cost, misses
}

func TestTheScheduleSearchIsWithinTwoPercentOfExhaustive(t *testing.T) {
	for seed := range *Seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		first := []int{50, 100, slotsPerDay - 7}[seed%3]
		g := smallGoal(random, first)
		cost, misses := playOut(t, g, g.search())
		if best := exhaustive(g, first); misses > g.mayMiss || cost*100 > best*102 {
			t.Errorf("seed %d: it costs %d and misses %d of %d minutes; the best costs %d", seed, cost, misses, g.mayMiss, best)
		}
	}
}

func TestWeekendsAreApartOnlyWhereThatPays(t *testing.T) {
	for _, busy := range []catalog.Weekdays{catalog.EveryDay, catalog.EveryDay &^ weekend} {
		g := &goal{reservedWeight: 700, leastReserved: 1, limits: catalog.Limits{ElasticCU: 1000, ElasticRatio: 5 * catalog.DecimalOne, Plans: 5, Schedules: 20}}
		for i := range g.week {
			g.week[i] = slot{1, []catalog.CU{10}}
			if since := (i + len(g.week) - 22*6) % len(g.week); since%slotsPerDay < 4*6 && busy.Has(time.Weekday(since/slotsPerDay)) {
				g.week[i].used[0] = 40
			}
		}
		d := g.search()
		if len(d.runs) != 1 || d.reserved != 10 {
			t.Fatalf("%s: got %d CUs and runs %v", busy, d.reserved, d.runs)
		}
		if days, period := d.layout.when(d.runs[0]); days != busy || period.String() != "22:00-02:00" {
			t.Errorf("%s: got %s on %s", busy, period, days)
		}
	}
}
