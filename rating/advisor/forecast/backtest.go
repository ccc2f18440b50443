package forecast

import (
	"slices"

	"poolmeter/catalog"
)

const (
	// heldPercent of the origins must keep the cover with the margin. The rest are taken for steps that no margin meets.
	heldPercent = 70
	// plannedMissesPercent of the allowed misses are planned for, or even steady use would overrun them half of the time.
	plannedMissesPercent = 75
	// detailPercent is what a shape must save over a plainer one.
	detailPercent = 1
	// recentOrigins are a week apart, and choose the shape. Earlier ones are two weeks apart.
	recentOrigins = 6

	// cautionPerWander is the caution with four weeks of history, as a share of how far the use wanders in a week.
	cautionPerWander Permille = 1500
	mostCaution      Permille = 250
	// mostAbovePeak is measured from the highest use on record. A queue that has just woken up has risen a hundredfold,
	// and will not do so again.
	mostAbovePeak Permille = 250
)

// backtest has the latest window, and the earlier ones whose sequel is known.
type backtest struct {
	latest window
	// origins are in order from the latest.
	origins          []origin
	missesPerMillion int64
	historyDays      int
	// ceiling bounds every size, growth aside.
	ceiling   catalog.MilliCU
	mustCover []Day
}

type origin struct {
	window
	sequel []Day
}

func newBacktest(days []Day, request Request) (*backtest, bool) {
	first := days[0].date
	end := days[len(days)-1].date + 1
	windowDays := min(max(end-request.ProfileFrom, daysPerWeek), HorizonDays)
	latest, ok := newWindow(between(days, end-windowDays, end), 0)
	if !ok {
		return nil, false
	}
	test := &backtest{
		latest:           latest,
		missesPerMillion: request.MissesPerMillion * plannedMissesPercent / 100,
		historyDays:      len(days),
		mustCover:        between(days, min(request.CoverFrom, end), end),
	}
	for i := range days {
		test.ceiling = max(test.ceiling, (whole + mostAbovePeak).of(slices.Max(days[i].peaks[:])))
	}
	// With under two weeks, the one origin follows the first week.
	for date := max(end-daysPerWeek, first+daysPerWeek); date >= first+daysPerWeek; date -= daysPerWeek {
		// An origin too early to see the trend is told it, or the margin would count that growth a second time.
		before, ok := newWindow(between(days, date-windowDays, date), latest.trend.perWeek)
		sequel := between(days, date, date+HorizonDays)
		if ok && len(sequel) > 0 {
			test.origins = append(test.origins, origin{window: before, sequel: sequel})
		}
		if len(test.origins) >= recentOrigins {
			date -= daysPerWeek
		}
	}
	return test, true
}

// cheapestShape takes more detail only where that saves enough not to be luck.
func (b *backtest) cheapestShape() shape {
	recent := b.origins[:min(len(b.origins), recentOrigins)]
	var cheapest shape
	var least int64
	for i, candidate := range shapes {
		need := b.forecast(candidate, recent).Need
		cuHours := need.cuHours()
		if i == 0 || cuHours*100 < least*(100-detailPercent) {
			cheapest = candidate
			least = cuHours
		}
	}
	return cheapest
}

// forecast chooses the margin of a shape from some origins.
func (b *backtest) forecast(of shape, origins []origin) Forecast {
	profile := b.latest.profile(of)
	needed := b.marginsNeeded(of, origins)
	margin := b.marginForLatestDays(profile)
	if len(needed) > 0 {
		margin = max(margin, needed[len(needed)*heldPercent/100])
	}
	margin += b.caution()
	held, _ := slices.BinarySearch(needed, min(margin, profile.marginUpTo(b.ceiling))+1)
	return Forecast{
		Need:         profile.need(margin, b.ceiling, b.latest.trend.ahead(HorizonDays)),
		WeeklyGrowth: b.latest.trend.weeklyGrowth(),
		Margin:       margin,
		Origins:      len(needed),
		OriginsHeld:  held,
	}
}

// marginsNeeded returns the margin that would just have done at each origin, in order of size.
func (b *backtest) marginsNeeded(of shape, origins []origin) []Permille {
	var needed []Permille
	for _, past := range origins {
		growth := past.trend.ahead(past.sequel[len(past.sequel)-1].date - past.trend.last)
		lessGrowth := func(*Day) Permille { return whole * whole / growth }
		needed = append(needed, past.profile(of).marginFor(past.sequel, lessGrowth, b.missesPerMillion))
	}
	slices.Sort(needed)
	return needed
}

// marginForLatestDays covers the window itself, and the latest days as they were.
// A rise may be too new for any origin to show.
func (b *backtest) marginForLatestDays(profile *profile) Permille {
	trend := b.latest.trend
	toLastDate := func(day *Day) Permille { return trend.toLastDate(day.date) }
	asItWas := func(*Day) Permille { return whole }
	return max(
		profile.marginFor(b.latest.days, toLastDate, b.missesPerMillion),
		profile.marginFor(b.mustCover, asItWas, b.missesPerMillion),
	)
}

// caution stands in for the origins that a short history lacks, and fades as that grows.
// Use that repeats exactly gets none.
func (b *backtest) caution() Permille {
	return min(mostCaution, cautionPerWander*b.latest.trend.wander*HorizonDays/whole/Permille(b.historyDays))
}
