package forecast

import (
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/meter"
)

// shape is a kind of profile.
type shape struct {
	// groups numbers the weekdays from Sunday on. Those with the same number share their profile.
	groups [daysPerWeek]int
	// usual takes each slot's median day, and not its busiest. That leaves bursts at random times to the margin.
	usual bool
	fixed bool
}

var (
	weekendsApart = [daysPerWeek]int{time.Sunday: 1, time.Saturday: 1}
	eachDayApart  = [daysPerWeek]int{0, 1, 2, 3, 4, 5, 6}

	fixedShape = shape{fixed: true}
	// shapes are in order of detail.
	shapes = []shape{
		fixedShape,
		{}, {usual: true},
		{groups: weekendsApart}, {groups: weekendsApart, usual: true},
		{groups: eachDayApart}, {groups: eachDayApart, usual: true},
	}
)

// A margin lies between these.
const (
	leastMargin Permille = -2 * whole
	mostMargin  Permille = 20 * whole
)

// window is the days that a profile is made from.
type window struct {
	days  []Day
	trend trend
}

// newWindow returns false if some time of the day has no usage on any of the days.
func newWindow(days []Day, perWeekIfUnknown catalog.MilliCU) (window, bool) {
	for slot := range SlotsPerDay {
		isMetered := false
		for i := range days {
			isMetered = isMetered || days[i].peaks[slot] != meter.Missing
		}
		if !isMetered {
			return window{}, false
		}
	}
	return window{days: days, trend: newTrend(days, perWeekIfUnknown)}, true
}

// profile is the use in each slot of the week, at the level of a window's last date.
type profile struct {
	used [daysPerWeek][SlotsPerDay]catalog.MilliCU
	mean catalog.MilliCU
	// leastBase lets a margin reach the window's peak, even if the profile is all but idle.
	leastBase catalog.MilliCU
}

func (w window) profile(of shape) *profile {
	p := &profile{leastBase: catalog.CU(1).Milli()}
	for i := range w.days {
		p.leastBase = max(p.leastBase, slices.Max(w.days[i].peaks[:])/10)
	}
	for weekday, group := range of.groups {
		if first := slices.Index(of.groups[:], group); first < weekday {
			p.used[weekday] = p.used[first]
		} else {
			p.used[weekday] = w.profileOfGroup(of, group)
		}
		for _, used := range p.used[weekday] {
			p.mean += used
		}
	}
	p.mean /= daysPerWeek * SlotsPerDay
	return p
}

// profileOfGroup falls back on all days for a slot that none of the group's has usage in.
func (w window) profileOfGroup(of shape, group int) (used [SlotsPerDay]catalog.MilliCU) {
	var inGroup, all []scaledDay
	for i := range w.days {
		day := scaledDay{Day: &w.days[i], factor: w.trend.toLastDate(w.days[i].date)}
		all = append(all, day)
		if of.groups[day.date.Weekday()] == group {
			inGroup = append(inGroup, day)
		}
	}
	var peaks []catalog.MilliCU
	for slot := range used {
		peaks = appendPeaks(peaks[:0], inGroup, slot)
		if len(peaks) == 0 {
			peaks = appendPeaks(peaks, all, slot)
		}
		used[slot] = slices.Max(peaks)
		if of.usual {
			slices.Sort(peaks)
			used[slot] = peaks[len(peaks)/2]
		}
	}
	if of.fixed {
		// The median slot, so that one odd day does not set the scale of the margin.
		slices.Sort(used[:])
		copy(used[:], slices.Repeat([]catalog.MilliCU{used[SlotsPerDay/2]}, SlotsPerDay))
	}
	return used
}

type scaledDay struct {
	*Day
	factor Permille
}

func appendPeaks(peaks []catalog.MilliCU, days []scaledDay, slot int) []catalog.MilliCU {
	for _, day := range days {
		if day.peaks[slot] != meter.Missing {
			peaks = append(peaks, day.factor.of(day.peaks[slot]))
		}
	}
	return peaks
}

// marginBase is what a margin is a share of. The week's mean counts too, or an idle slot would never get any.
func (p *profile) marginBase(used catalog.MilliCU) catalog.MilliCU {
	return max(p.leastBase, (used+p.mean)/2)
}

// need returns the sizes with a margin but no higher than a ceiling, and then with some growth.
func (p *profile) need(margin Permille, ceiling catalog.MilliCU, growth Permille) (need Week) {
	for weekday := range p.used {
		for slot, used := range p.used[weekday] {
			size := growth.of(min(ceiling, used+margin.of(p.marginBase(used))))
			need[weekday][slot] = min(max(0, size+999).Floor(), catalog.MaxCU)
		}
	}
	return need
}

// marginUpTo returns the margin with which the busiest slot reaches a size.
func (p *profile) marginUpTo(size catalog.MilliCU) Permille {
	var peak catalog.MilliCU
	for weekday := range p.used {
		peak = max(peak, slices.Max(p.used[weekday][:]))
	}
	return shareRoundedUp(size-peak, p.marginBase(peak))
}

// marginFor returns the least margin that leaves few enough minutes of some days uncovered.
// Each day's use is first multiplied by its factor.
func (p *profile) marginFor(days []Day, factor func(*Day) Permille, missesPerMillion int64) Permille {
	var minutesByMargin [mostMargin - leastMargin + 1]int32
	var metered int64
	for i := range days {
		day := &days[i]
		metered += day.meteredMinutes
		scale := factor(day)
		for slot, expected := range &p.used[day.date.Weekday()] {
			base := p.marginBase(expected)
			previous := meter.Missing
			var margin Permille
			for _, used := range day.used[slot] {
				if used == meter.Missing {
					continue
				}
				if used != previous { // Most minutes repeat the one before, and dividing is slow.
					margin = shareRoundedUp(scale.of(used)-expected, base)
					previous = used
				}
				minutesByMargin[margin-leastMargin]++
			}
		}
	}
	allowed := metered * missesPerMillion / 1_000_000
	margin := mostMargin
	for ; margin > leastMargin; margin-- {
		allowed -= int64(minutesByMargin[margin-leastMargin])
		if allowed < 0 {
			break
		}
	}
	return margin
}

func shareRoundedUp(part, base catalog.MilliCU) Permille {
	scaled := whole * Permille(part)
	if part > 0 {
		scaled += Permille(base) - 1
	}
	return min(max(scaled/Permille(base), leastMargin), mostMargin)
}
