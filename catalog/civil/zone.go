package civil

import (
	"errors"
	"iter"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A host without zone files must bill the same.
)

// Zone is a local clock. There is one Zone for each IANA name, so pointers can be compared.
type Zone struct{ location *time.Location }

// UTC is the zone with no offset.
var UTC = &Zone{time.UTC}

var zonesByName sync.Map

// widestOffset is more than any zone has ever differed from UTC.
const widestOffset = 16 * Hour

// LoadZone returns the zone with an IANA name. An error completes a sentence that begins with the quoted name.
func LoadZone(name string) (*Zone, error) {
	if strings.EqualFold(name, "UTC") {
		return UTC, nil
	}
	if known, ok := zonesByName.Load(name); ok {
		return known.(*Zone), nil
	}
	location, err := time.LoadLocation(name)
	// The host's own zone would make a bill depend on where it is computed.
	dependsOnHost := name == "Local" || name == "localtime"
	if err != nil || name == "" || dependsOnHost {
		return nil, errors.New("is not an IANA time zone, such as UTC or Asia/Shanghai (letter case counts)")
	}
	zone, _ := zonesByName.LoadOrStore(name, &Zone{location})
	return zone.(*Zone), nil
}

// String returns the IANA name.
func (z *Zone) String() string { return z.location.String() }

// Time returns t on this clock.
func (z *Zone) Time(t Instant) time.Time { return time.Unix(int64(t), 0).In(z.location) }

// Format prints t for people. It has seconds only where there are any, and the offset only where the clock shows
// that time twice.
func (z *Zone) Format(t Instant) string {
	layout := "2006-01-02 15:04"
	if t%Minute != 0 {
		layout = time.DateTime
	}
	offset, _ := z.offsetAt(t)
	wall := t + offset
	if z.showsAgain(wall, z.firstShowing(wall)) {
		layout += "-07:00"
	}
	return z.Time(t).Format(layout)
}

// offsetAt returns the offset at t, and an instant up to which it holds.
func (z *Zone) offsetAt(t Instant) (offset, until Instant) {
	local := z.Time(t)
	_, seconds := local.Zone()
	_, end := local.ZoneBounds()
	if end.IsZero() {
		return Instant(seconds), Never + widestOffset + Day
	}
	// Where a rule extends the zone's table, ZoneBounds ends a leap year a day early.
	if FromTime(end) <= t {
		return Instant(seconds), t.Floor(Day) + Day
	}
	return Instant(seconds), FromTime(end)
}

// longestSetback bounds how far before midnight a clock that is set back can land.
const longestSetback = 4 * Hour

// Date returns the date whose day has t. A day that has begun goes on even if the clock is set back past midnight.
func (z *Zone) Date(t Instant) Date {
	offset, _ := z.offsetAt(t)
	date := dateOfWallTime(t + offset)
	isLate := (date+1).midnight()-(t+offset) <= longestSetback
	if isLate && z.At(date+1, 0) <= t {
		return date + 1
	}
	return date
}

// At returns the first instant at which the clock shows that many seconds after the date's midnight, or later.
func (z *Zone) At(date Date, seconds int64) Instant {
	return z.firstShowing(date.midnight().Add(seconds))
}

// firstShowing returns the first instant at which the clock shows a wall time, or a later one if it skips that.
func (z *Zone) firstShowing(wall Instant) Instant {
	// Try each offset in turn, from a time that is surely too early.
	from := wall - widestOffset
	for {
		offset, until := z.offsetAt(from)
		first := max(from, wall-offset)
		if first < until {
			return first
		}
		from = until
	}
}

// showsAgain reports whether the clock is set back after first, so that it shows the wall time a second time.
func (z *Zone) showsAgain(wall, first Instant) bool {
	_, change := z.offsetAt(first)
	if change > first+Day {
		return false
	}
	nextOffset, _ := z.offsetAt(change)
	return wall-nextOffset >= change
}

// FullHour returns the first instant, from t on, at which the clock shows :00.
func (z *Zone) FullHour(t Instant) Instant {
	for {
		offset, until := z.offsetAt(t)
		full := (t + offset).Ceil(Hour) - offset
		if full < until {
			return full
		}
		t = until
	}
}

// HourStart returns the last instant, up to t, at which the clock shows :00.
// In an hour that a clock change makes longer, it can be the next one instead.
func (z *Zone) HourStart(t Instant) Instant { return z.FullHour(t - Hour + 1) }

// Dates returns the time from the start of first to the end of last.
func (z *Zone) Dates(first, last Date) Span {
	endless := last >= NoEnd-1 // 9999-12-31 too is written for "no end"
	if endless {
		return Since(z.At(first, 0))
	}
	return Span{z.At(first, 0), z.At(last+1, 0)}
}

// Month returns the time that a month lasts.
func (z *Zone) Month(m Month) Span { return z.Dates(m.First(), m.Last()) }

// MonthAt returns the time of the month that has t.
func (z *Zone) MonthAt(t Instant) Span { return z.Month(z.Date(t).Month()) }

// Days yields each whole day that overlaps span.
func (z *Zone) Days(span Span) iter.Seq2[Date, Span] {
	return func(yield func(Date, Span) bool) {
		for date := z.Date(span.From); ; date++ {
			day := z.Dates(date, date)
			if day.Overlaps(span) && !yield(date, day) {
				return
			}
			if day.To >= span.To {
				return
			}
		}
	}
}

// Hours cuts span at every full hour. A repeated hour is two hours.
func (z *Zone) Hours(span Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for t := span.From; t < span.To; {
			next := min(z.FullHour(t+1), span.To)
			if !yield(Span{t, next}) {
				return
			}
			t = next
		}
	}
}

// WallHours cuts span into hours as periods count them: a repeated hour is one long hour.
func (z *Zone) WallHours(span Span) iter.Seq2[WallHour, Span] {
	return func(yield func(WallHour, Span) bool) {
		hour := z.WallHour(span.From)
		for t := span.From; t < span.To; hour++ {
			next := min(z.firstShowing(Instant(hour+1)*Hour), span.To)
			if next <= t {
				continue // The clock skips this hour.
			}
			if !yield(hour, Span{t, next}) {
				return
			}
			t = next
		}
	}
}
