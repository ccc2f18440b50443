package forecast

import (
	"sort"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Day is the use on one date.
type Day struct {
	date           civil.Date
	used           [SlotsPerDay][]catalog.MilliCU
	peaks          [SlotsPerDay]catalog.MilliCU // meter.Missing for a slot without usage
	mean           catalog.MilliCU
	meteredMinutes int64
}

// NewDay takes the use in each minute of each slot, which may be meter.Missing.
func NewDay(date civil.Date, used [SlotsPerDay][]catalog.MilliCU) Day {
	day := Day{date: date, used: used}
	var sum catalog.MilliCU
	for slot, minutes := range used {
		day.peaks[slot] = meter.Missing
		for _, cu := range minutes {
			if cu != meter.Missing {
				day.peaks[slot] = max(day.peaks[slot], cu)
				day.meteredMinutes++
				sum += cu
			}
		}
	}
	day.mean = sum / catalog.MilliCU(max(1, day.meteredMinutes))
	return day
}

// isWhole reports whether enough of the day is metered for its mean to be compared with another's.
func (d *Day) isWhole() bool { return 10*d.meteredMinutes >= 9*civil.Day/civil.Minute }

// between returns the days from one date up to another, which is not included.
func between(days []Day, from, to civil.Date) []Day {
	index := func(date civil.Date) int {
		return sort.Search(len(days), func(i int) bool { return days[i].date >= date })
	}
	return days[index(from):index(to)]
}
