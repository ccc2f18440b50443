package costs

import "poolmeter/catalog/civil"

// lineUp moves the times of an earlier range to their places in the query's own, so that a comparison by day sets
// the first day against the first.
type lineUp struct{ from, onto Range }

// move leaves only the month of a time that has no counterpart, such as 31 March in April.
func (l lineUp) move(at when, zone *civil.Zone) when {
	if l.from == l.onto {
		return at
	}
	lastMonth := (l.onto.To - 1).Month()
	month := min(lastMonth, at.month+l.onto.From.Month()-l.from.From.Month())
	if at.day == 0 {
		return when{month: month}
	}
	day := at.day + l.onto.From - l.from.From
	if startsMonth(l.from.From) && startsMonth(l.onto.From) {
		day = month.First() + at.day - at.month.First()
		if day.Month() != month {
			return when{month: month}
		}
	}
	if day >= l.onto.To {
		return when{month: lastMonth}
	}
	return whenOf(zone.At(day, secondsOnTheClock(at.hour, zone)), zone)
}

func startsMonth(date civil.Date) bool { return date == date.Month().First() }

// secondsOnTheClock returns the time of day that a zone's clock shows.
func secondsOnTheClock(t civil.Instant, zone *civil.Zone) int64 {
	hour, minute, second := zone.Time(t).Clock()
	return int64(hour)*civil.Hour + int64(minute)*civil.Minute + int64(second)
}

// Before returns the range that ends where this one starts, and has as many whole months, or else as many days.
func (r Range) Before() Range {
	if startsMonth(r.From) && startsMonth(r.To) {
		months := r.To.Month() - r.From.Month()
		return Range{From: (r.From.Month() - months).First(), To: r.From}
	}
	return Range{From: r.From - (r.To - r.From), To: r.From}
}
