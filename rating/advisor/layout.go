package advisor

import (
	"math"
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A schedule starts and ends between slots.
const (
	slotSeconds = 10 * civil.Minute
	slotsPerDay = civil.Day / slotSeconds
	minRunSlots = civil.Hour / slotSeconds
)

const weekend catalog.Weekdays = 1<<time.Saturday | 1<<time.Sunday

// layout folds the week into one kind of day, or into weekdays and weekends, laid end to end.
// Its days start at an offset from midnight, and no run crosses that.
type layout struct {
	*goal
	offsetSlots int
	days        []catalog.Weekdays
	slots       []slot // with their use in order
	// minutesBefore, and each list in missesBefore, add up the slots before each index.
	minutesBefore []int64
	missesBefore  map[catalog.CU][]int
	cells         []cell
	work          int // cells filled so far
}

// layout returns nil if a slot has no usage, since nothing says that it was idle.
func (g *goal) layout(offsetSlots int, days ...catalog.Weekdays) *layout {
	l := &layout{goal: g, offsetSlots: offsetSlots, days: days, minutesBefore: []int64{0}, missesBefore: map[catalog.CU][]int{}}
	for _, kind := range days {
		for i := range slotsPerDay {
			var sum slot
			for day := range time.Weekday(7) {
				if part := g.week[(int(day)*slotsPerDay+offsetSlots+i)%len(g.week)]; kind.Has(day) {
					sum = slot{sum.minutes + part.minutes, append(sum.used, part.used...)}
				}
			}
			if len(sum.used) == 0 {
				return nil
			}
			slices.Sort(sum.used)
			l.minutesBefore, l.slots = append(l.minutesBefore, l.minutesBefore[len(l.slots)]+sum.minutes), append(l.slots, sum)
		}
	}
	return l
}

// when returns a run as a schedule states it: by the day on which it starts.
func (l *layout) when(r run) (catalog.Weekdays, catalog.Period) {
	days, start := l.days[r.from/slotsPerDay], l.offsetSlots+r.from%slotsPerDay
	if start >= slotsPerDay {
		days, start = (days<<1|days>>6)&catalog.EveryDay, start-slotsPerDay
	}
	const slotMinutes = slotSeconds / civil.Minute
	return days, catalog.Period{StartMinute: start * slotMinutes, EndMinute: (start + r.to - r.from) * slotMinutes}
}

// misses adds up the minutes whose use is above a size.
func (l *layout) misses(size catalog.CU) []int {
	before := l.missesBefore[size]
	if before == nil {
		before = make([]int, len(l.slots)+1)
		for i, s := range l.slots {
			fitting, _ := slices.BinarySearch(s.used, size+1)
			before[i+1] = before[i] + len(s.used) - fitting
		}
		l.missesBefore[size] = before
	}
	return before
}

// design is a reserved size and the runs above it.
type design struct {
	layout   *layout
	reserved catalog.CU
	runs     []run
	misses   int
	// value is the cost, with a price for each schedule and perhaps for each miss. It is impossible if too much is missed.
	value int64
}

// run holds a size from one slot up to another.
type run struct {
	from, to int
	size     catalog.CU
}

const impossible = math.MaxInt64 / 2

// cell is the cheapest way to reach a slot. Its last part is one slot without a run, or else a run.
type cell struct {
	value   int64
	runFrom int32
	size    int32 // of the run, or 0
}

// terms say how misses count: each at a price, or else up to a number.
type terms struct {
	missPrice int64
	mayMiss   int
}

// spent returns how much of mayMiss some misses use up.
func (t terms) spent(misses int) int {
	if t.missPrice > 0 {
		return 0
	}
	return misses
}

// arrange returns the best runs for a usable choice.
func (l *layout) arrange(c choice, t terms) design {
	d := l.solve(c, t, 1)
	if len(d.runs) > l.limits.Schedules {
		d = l.solve(c, t, l.limits.Schedules+1)
	}
	// A period cannot last a whole day unless it starts at midnight.
	if l.offsetSlots > 0 && slices.ContainsFunc(d.runs, func(r run) bool { return r.to-r.from == slotsPerDay }) {
		d.value = impossible
	}
	return d
}

// solve fills a table by slot and by misses spent. With several layers, layer k has at most k runs.
func (l *layout) solve(c choice, t terms, layers int) design {
	reserved, sizes := c.reserved, c.sizes
	width, rows := t.mayMiss+1, len(l.slots)+1
	d := design{layout: l, reserved: reserved, value: impossible}
	if l.work += layers * rows * width * (len(sizes) + 1); layers*rows*width > maxCells {
		return d
	}
	l.cells = slices.Grow(l.cells[:0], layers*rows*width)[:layers*rows*width]
	layer := func(k int) []cell { return l.cells[k*rows*width:][:rows*width] }
	for k := range layers {
		if k == 0 && layers > 1 {
			l.fill(layer(0), nil, reserved, nil, t)
		} else {
			l.fill(layer(k), layer(max(0, k-1)), reserved, sizes, t)
		}
	}
	k, left := layers-1, t.mayMiss
	if d.value = layer(k)[len(l.slots)*width+left].value; d.value >= impossible {
		return design{layout: l, value: impossible}
	}
	d.value += int64(reserved) * l.reservedWeight * l.minutesBefore[len(l.slots)]
	for to := len(l.slots); to > 0; {
		last := run{to - 1, to, reserved}
		if way := layer(k)[to*width+left]; way.size > 0 {
			last = run{int(way.runFrom), to, catalog.CU(way.size)}
			d.runs, k = append(d.runs, last), max(0, k-1)
		}
		before := l.misses(last.size)
		missed := before[to] - before[last.from]
		d.misses, left, to = d.misses+missed, left-t.spent(missed), last.from
	}
	slices.Reverse(d.runs)
	return d
}

// fill works out one layer, whose runs follow on from the cells of source.
func (l *layout) fill(best, source []cell, reserved catalog.CU, sizes []catalog.CU, t terms) {
	width, unaided := t.mayMiss+1, l.misses(reserved)
	// open holds, for each size, the cheapest way to be in a run that is long enough to end.
	open, missesOf := make([]cell, len(sizes)*width), make([][]int, len(sizes))
	for i, size := range sizes {
		missesOf[i] = l.misses(size)
	}
	clear(best[:width])
	for to := 1; to <= len(l.slots); to++ {
		row, missed := best[to*width:][:width], unaided[to]-unaided[to-1]
		for left := range row {
			if row[left] = (cell{value: impossible}); left >= t.spent(missed) {
				row[left].value = min(impossible, best[(to-1)*width+left-t.spent(missed)].value+t.missPrice*int64(missed))
			}
		}
		intoDay, from := (to-1)%slotsPerDay+1, to-minRunSlots
		for i := 0; intoDay >= minRunSlots && i < len(sizes); i++ {
			weight, ways := int64(sizes[i]-reserved)*elasticWeight, open[i*width:][:width]
			goingOn, starting := missesOf[i][to]-missesOf[i][to-1], missesOf[i][to]-missesOf[i][from]
			goOn := weight*(l.minutesBefore[to]-l.minutesBefore[to-1]) + t.missPrice*int64(goingOn)
			start := weight*(l.minutesBefore[to]-l.minutesBefore[from]) + t.missPrice*int64(starting) + l.schedulePrice
			goingOn, starting = t.spent(goingOn), t.spent(starting)
			for left := width - 1; left >= 0; left-- {
				way := cell{value: impossible}
				if intoDay > minRunSlots && left >= goingOn {
					way = ways[left-goingOn]
					way.value = min(impossible, way.value+goOn)
				}
				if left >= starting {
					if value := source[from*width+left-starting].value + start; value < way.value {
						way = cell{value, int32(from), int32(sizes[i])}
					}
				}
				if ways[left] = way; way.value < row[left].value {
					row[left] = way
				}
			}
		}
	}
}
