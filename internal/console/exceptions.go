package console

import (
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/scheduler"
)

// exceptionsPage has a pool's boosts, and the calendars that all pools share.
type exceptionsPage struct {
	poolFrame
	Boosts    paged[report.Boost]
	Calendars []calendarRow
}

type calendarRow struct {
	catalog.Calendar
	// Next has the first few dates from today on.
	Next []civil.Date
}

func (v *visit) exceptions() error {
	pool, err := v.poolFrame("Exceptions")
	if err != nil {
		return err
	}
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return err
	}
	boosts := report.BoostsIn(pool.plan, civil.Always, pool.Now.At)
	p := exceptionsPage{poolFrame: pool, Boosts: pageOf(v, "boosts", rowsPerPage, newestFirst(boosts))}
	for _, calendar := range history.At(civil.Never).Catalog.Calendars {
		// One who may not edit the catalog sees only what concerns this pool.
		if !pool.Editable && !namesCalendar(pool.Pool, calendar.Name) {
			continue
		}
		const datesShown = 4
		first, _ := slices.BinarySearch(calendar.Dates, pool.today())
		next := calendar.Dates[first:min(first+datesShown, len(calendar.Dates))]
		p.Calendars = append(p.Calendars, calendarRow{Calendar: calendar, Next: next})
	}
	return v.show(http.StatusOK, "exceptions", p)
}

func namesCalendar(pool *catalog.Pool, name catalog.Name) bool {
	return slices.ContainsFunc(pool.Calendars(), func(calendar catalog.Calendar) bool { return calendar.Name == name })
}

// BoostsInEffect returns those that count now.
func (p poolFrame) BoostsInEffect() scheduler.Boosts { return p.plan.Boosts.At(p.Now.At) }
