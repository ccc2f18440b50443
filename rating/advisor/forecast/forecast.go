// Package forecast says how many CUs the coming weeks will need in each ten minutes of the week.
//
// A forecast is a profile of the last weeks, moved along their trend, plus a margin. The margin comes from a back-test:
// the same kind of profile is made at earlier dates, the origins, and is tried on the weeks that followed each.
// Of several kinds of profile, the one that needs the fewest CUs with its margin is taken.
package forecast

import (
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A day is cut into slots of ten minutes.
const (
	SlotSeconds  = 10 * civil.Minute
	SlotsPerHour = civil.Hour / SlotSeconds
	SlotsPerDay  = civil.Day / SlotSeconds
)

const (
	daysPerWeek = 7
	// HorizonDays is how far a forecast looks ahead. Its profile looks back no further.
	HorizonDays = 4 * daysPerWeek
)

// Permille is a share in thousandths.
type Permille int64

const whole Permille = 1000

// Week has a size for each slot of each weekday, from Sunday on.
type Week [daysPerWeek][SlotsPerDay]catalog.CU

// Forecast is what the coming weeks need.
type Forecast struct {
	Need Week
	// FixedCU is the one size that is as safe as Need.
	FixedCU catalog.CU
	// WeeklyGrowth is below zero for use that shrinks, and zero without a clear trend.
	WeeklyGrowth Permille
	// Margin is what Need has above the profile.
	Margin Permille
	// Origins counts the back-tests, and OriginsHeld those in which that margin would have kept the cover.
	Origins, OriginsHeld int
	// HistoryDays counts the days with usage that it rests on.
	HistoryDays int
}

// Request asks for a forecast.
type Request struct {
	// Days are in order, and the forecast starts after the last. Those that are no guide, like holidays, are left out.
	Days []Day
	// ProfileFrom is the first date that may shape the profile. Earlier ones only count towards the margin.
	ProfileFrom civil.Date
	// CoverFrom is the first of the latest dates, which the forecast must cover as they were, whatever the trend.
	CoverFrom civil.Date
	// MissesPerMillion is how many of a million minutes may use more than the forecast.
	MissesPerMillion int64
}

// New returns false if some time of the day has no usage from ProfileFrom on.
func New(request Request) (Forecast, bool) {
	days := slices.DeleteFunc(slices.Clone(request.Days), func(day Day) bool { return day.meteredMinutes == 0 })
	if len(days) == 0 {
		return Forecast{}, false
	}
	test, ok := newBacktest(days, request)
	if !ok {
		return Forecast{}, false
	}
	fixed := test.forecast(fixedShape, test.origins)
	best := fixed
	if shape := test.cheapestShape(); shape != fixedShape {
		best = test.forecast(shape, test.origins)
	}
	best.FixedCU = min(fixed.Need.Peak(), best.Need.Peak())
	best.HistoryDays = len(days)
	return best, true
}

// InHour returns the most that an hour of a weekday needs.
func (w *Week) InHour(weekday time.Weekday, hour int) catalog.CU {
	return slices.Max(w[weekday][hour*SlotsPerHour:][:SlotsPerHour])
}

// Peak returns the most that any slot needs.
func (w *Week) Peak() catalog.CU {
	var peak catalog.CU
	for weekday := range w {
		peak = max(peak, slices.Max(w[weekday][:]))
	}
	return peak
}

// cuHours counts whole hours, since no pool changes its size more often.
func (w *Week) cuHours() int64 {
	var sum int64
	for weekday := range w {
		for hour := range 24 {
			sum += int64(w.InHour(time.Weekday(weekday), hour))
		}
	}
	return sum
}
