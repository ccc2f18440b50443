package forecast

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// trend is a straight line through the means of some days.
type trend struct {
	last civil.Date
	// level is the line's height on the last date.
	level, perWeek catalog.MilliCU
	// wander is how far a day usually lies off the line, seen from the same weekday in another week.
	wander Permille
}

// newTrend compares each day with the same weekday in every later week, and takes the median slope.
// It rises only if three in four of those slopes agree, so a single step or an odd week makes no trend.
// It falls only if the fall is steady. Under two weeks cannot show a trend, and take the slope that is given.
func newTrend(days []Day, perWeekIfUnknown catalog.MilliCU) trend {
	t := trend{last: days[len(days)-1].date}
	var sumOfMeans, sumOfAges catalog.MilliCU
	for i := range days {
		sumOfMeans += days[i].mean
		sumOfAges += catalog.MilliCU(t.last - days[i].date)
	}
	count := catalog.MilliCU(len(days))
	mean := sumOfMeans / count
	slopes := weeklySlopes(days)
	switch {
	case len(slopes) < daysPerWeek:
		t.perWeek = perWeekIfUnknown
	case slopes[len(slopes)/4] > 0 || fallsSteadily(days, median(slopes)):
		t.perWeek = median(slopes)
	}
	t.level = max(1, mean/4, mean+t.perWeek*sumOfAges/count/daysPerWeek)
	var offTheLine catalog.MilliCU
	for _, slope := range slopes {
		offTheLine += max(slope-t.perWeek, t.perWeek-slope)
	}
	t.wander = whole * Permille(offTheLine) / Permille(max(1, len(slopes))) / Permille(max(1, mean))
	return t
}

// fallsSteadily reports whether each of the last three weeks fell from the one before, by at least half of a slope.
// Any other fall may be a lull, as around a holiday, and a pool that is sized for a lull is short when it ends.
func fallsSteadily(days []Day, perWeek catalog.MilliCU) bool {
	end := days[len(days)-1].date + 1
	for to := end; to > end-3*daysPerWeek; to -= daysPerWeek {
		slopes := weeklySlopes(between(days, to-2*daysPerWeek, to))
		if len(slopes) == 0 || median(slopes) > perWeek/2 {
			return false
		}
	}
	return perWeek < 0
}

func median(sorted []catalog.MilliCU) catalog.MilliCU { return sorted[len(sorted)/2] }

// weeklySlopes are in order of size.
func weeklySlopes(days []Day) []catalog.MilliCU {
	var slopes []catalog.MilliCU
	for later := range days {
		for earlier := range later {
			apart := days[later].date - days[earlier].date
			if apart%daysPerWeek == 0 && days[later].isWhole() && days[earlier].isWhole() {
				slopes = append(slopes, (days[later].mean-days[earlier].mean)/catalog.MilliCU(apart/daysPerWeek))
			}
		}
	}
	slices.Sort(slopes)
	return slopes
}

// on returns the line's height on a date. It is bounded, since use that starts from nothing would grow without end.
func (t trend) on(date civil.Date) catalog.MilliCU {
	height := t.level + t.perWeek*catalog.MilliCU(date-t.last)/daysPerWeek
	return min(max(height, 1, t.level/3), 3*t.level)
}

// toLastDate is the factor that brings the use on a date to the level of the last.
func (t trend) toLastDate(date civil.Date) Permille {
	return whole * Permille(t.level) / Permille(t.on(date))
}

// ahead is the factor for the busiest of some coming days. Use that shrinks is still there on the first of them.
func (t trend) ahead(days civil.Date) Permille {
	return max(whole, whole*Permille(t.on(t.last+days))/Permille(t.level))
}

func (t trend) weeklyGrowth() Permille { return whole * Permille(t.perWeek) / Permille(t.level) }

func (p Permille) of(cu catalog.MilliCU) catalog.MilliCU {
	return cu * catalog.MilliCU(p) / catalog.MilliCU(whole)
}
