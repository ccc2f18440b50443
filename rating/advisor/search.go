package advisor

import (
	"cmp"
	"iter"
	"math/big"
	"slices"

	"poolmeter/catalog"
)

// The search counts cost in thousandths of an elastic CU-minute.
const (
	elasticWeight     = 1000
	maxReservedWeight = 100 * elasticWeight
)

// Bounds on the effort, in cells of the table, so that the same data always gives the same advice.
const (
	maxCells   = 4_000_000
	priceWork  = 100_000   // for each price of a miss
	polishWork = 4_000_000 // for each layout, halved from the best one on
	maxSizes   = 12        // plans that are worth looking for, however many the limits allow
)

// slot is ten minutes of a day, over all the days fitted.
type slot struct {
	minutes int64
	used    []catalog.CU // in the metered ones
}

// goal is the cheapest design that misses few enough minutes within a vendor's limits.
type goal struct {
	week           [7 * slotsPerDay]slot // from Sunday on
	mayMiss        int
	reservedWeight int64
	limits         catalog.Limits
	leastReserved  catalog.CU

	// steps are the sizes that some minute needs, in order. Any other covers no more than the one below it.
	steps []catalog.CU
	// schedulePrice keeps out schedules that save next to nothing.
	schedulePrice int64
}

// choice is the sizes that a design may use. The reserved one rises as far as the largest needs it to.
type choice struct {
	reserved catalog.CU
	sizes    []catalog.CU
}

// candidate is a choice with its best design.
type candidate struct {
	choice
	design
	missPrice int64 // at which it was found
}

func byValue(a, b candidate) int { return cmp.Compare(a.value, b.value) }

// search returns nil if some time of the day was never metered.
//
// For given sizes the best runs follow exactly from a table (see solve). The sizes are found by local search: first
// with a price on each missed minute, which keeps the table small, and then with the number of misses itself.
func (g *goal) search() *design {
	daily := g.layout(0, catalog.EveryDay)
	if daily == nil {
		return nil
	}
	var used []catalog.CU
	quietest, leastPeak := 0, catalog.Unlimited
	for i, s := range daily.slots {
		used = append(used, s.used...)
		var peak catalog.CU
		for near := i - minRunSlots; near < i+minRunSlots; near++ {
			s := daily.slots[(near+slotsPerDay)%slotsPerDay]
			peak += s.used[len(s.used)-1]
		}
		if peak < leastPeak {
			quietest, leastPeak = i, peak
		}
	}
	slices.Sort(used)
	fixed := daily.try(choice{reserved: used[len(used)-1-g.mayMiss]}, terms{missPrice: 1})
	fixed.value -= int64(fixed.misses)
	g.steps, g.schedulePrice = slices.Compact(append([]catalog.CU{0}, used...)), 1+fixed.value/1000

	var found []candidate
	for _, offset := range slices.Compact([]int{0, quietest}) {
		for _, l := range []*layout{g.layout(offset, catalog.EveryDay), g.layout(offset, catalog.EveryDay&^weekend, weekend)} {
			if l != nil {
				found = append(found, l.priceMisses(used, fixed.value))
			}
		}
	}
	slices.SortStableFunc(found, byValue)
	for i, c := range found {
		found[i] = c.layout.polish(c, polishWork>>i)
	}
	best := slices.MinFunc(append([]candidate{fixed}, found...), byValue)
	return &best.design
}

// priceMisses looks for the lowest price of a miss at which few enough are worth it. used is all use, in order.
func (l *layout) priceMisses(used []catalog.CU, fixedCost int64) candidate {
	count := min(l.limits.Plans, l.limits.Schedules, maxSizes)
	start := choice{reserved: used[len(used)/2]}
	for i := range count {
		start.sizes = append(start.sizes, used[len(used)-1-len(used)/2*i*i/(count*count)])
	}
	best := candidate{start, design{layout: l, value: impossible}, 1}
	low, high := int64(1), min(2*fixedCost+elasticWeight, impossible/2/int64(len(used)))
	for last := start; high > low+1+low/16; {
		price := new(big.Int).Sqrt(new(big.Int).Mul(big.NewInt(low+1), big.NewInt(high))).Int64()
		t := terms{missPrice: price}
		// A low price drives the sizes down to where a local search cannot tell them apart.
		c := slices.MinFunc([]candidate{l.try(last, t), l.try(start, t)}, byValue)
		c = l.improve(c, l.work+priceWork, func(next choice, _ int64) candidate { return l.try(next, t) }, l.singleMoves)
		if last = c.choice; c.misses > l.mayMiss || c.value == impossible {
			low = price
			continue
		}
		if high, c.missPrice, c.value = price, price, c.value-price*int64(c.misses); c.value < best.value {
			best = c
		}
	}
	return best
}

// usable returns a choice as it acts: with the reserved size that it needs, and the sizes above that in order.
func (g *goal) usable(c choice) choice {
	sizes := slices.Compact(slices.Sorted(slices.Values(c.sizes)))
	reserved := max(c.reserved, g.leastReserved)
	if len(sizes) > 0 {
		reserved = max(reserved, g.limits.LeastReserved(sizes[len(sizes)-1]))
	}
	above, _ := slices.BinarySearch(sizes, reserved+1)
	return choice{reserved, sizes[above:]}
}

func (l *layout) try(c choice, t terms) candidate {
	return candidate{choice: c, design: l.arrange(l.usable(c), t)}
}

// polish counts the misses exactly. That is slow, so it first asks whether a choice could win with a price on them.
func (l *layout) polish(start candidate, work int) candidate {
	priced, counted := terms{missPrice: start.missPrice}, terms{mayMiss: l.mayMiss}
	until, best := l.work+work, start
	if c := l.try(start.choice, counted); c.value < best.value {
		best = c
	}
	return l.improve(best, until, func(next choice, toBeat int64) candidate {
		if l.solve(l.usable(next), priced, 1).value-priced.missPrice*int64(l.mayMiss) >= toBeat {
			return candidate{design: design{value: impossible}}
		}
		return l.try(next, counted)
	}, l.singleMoves, l.doubleMoves)
}

// improve takes the moves that help, until none does or the work done reaches a limit. Later kinds of move are a last resort.
func (l *layout) improve(best candidate, workLimit int, try func(next choice, toBeat int64) candidate, kinds ...func(*choice) iter.Seq[choice]) candidate {
	tried := map[[1 + maxSizes]catalog.CU]bool{}
	for kind := 0; kind < len(kinds); {
		before := best.value
		for next := range kinds[kind](&best.choice) {
			if l.work >= workLimit {
				return best
			}
			usable := l.usable(next)
			key := [1 + maxSizes]catalog.CU{usable.reserved}
			if copy(key[1:], usable.sizes); tried[key] {
				l.work += slotsPerDay
				continue
			}
			tried[key] = true
			if c := try(next, best.value); c.value < best.value {
				best = c
			}
		}
		if kind++; best.value < before {
			kind = 0
		}
	}
	return best
}

// singleMoves moves each size by ever longer strides. It goes on from whatever the choice has become meanwhile.
func (g *goal) singleMoves(from *choice) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		for stride := 1; stride < len(g.steps); stride += max(1, stride/2) {
			for which := -1; which < len(from.sizes); which++ {
				for _, next := range append(g.moved(*from, which, -stride), g.moved(*from, which, stride)...) {
					if !yield(next) {
						return
					}
				}
			}
		}
	}
}

// doubleMoves lets one size rise to make up for the misses of another that falls.
func (g *goal) doubleMoves(from *choice) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		for first := range g.singleMoves(from) {
			for second := range g.singleMoves(&first) {
				if !yield(second) {
					return
				}
			}
		}
	}
}

// moved returns the choices with one size, or at -1 the reserved one, some steps away.
func (g *goal) moved(c choice, which, stride int) []choice {
	next := choice{c.reserved, slices.Clone(c.sizes)}
	size := &next.reserved
	if which >= 0 {
		size = &next.sizes[which]
	}
	at, _ := slices.BinarySearch(g.steps, *size)
	if at += stride; at < 0 || at >= len(g.steps) {
		return nil
	}
	*size = g.steps[at]
	reserved := max(next.reserved, g.leastReserved)
	reach := reserved + g.limits.MostElastic(reserved)
	if which >= 0 || len(c.sizes) == 0 || slices.Max(c.sizes) <= reach {
		return []choice{next}
	}
	lowered := choice{next.reserved, nil}
	for _, size := range c.sizes {
		lowered.sizes = append(lowered.sizes, min(size, reach))
	}
	return []choice{next, lowered}
}
