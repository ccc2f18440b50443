package catalog

import (
	"strings"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// Schedule runs a plan for a period on some dates. Its dates are those on which a run starts.
type Schedule struct {
	Name        Name
	Plan        Name
	From, Until civil.Date // both included
	Period      Period
	Days        Weekdays
	Except      Exceptions
	Disabled    bool
}

// RunsOn reports whether the schedule's dates include date, disabled or not.
func (s *Schedule) RunsOn(date civil.Date) bool {
	return s.From <= date && date <= s.Until && s.Days.Has(date.Weekday()) && !s.Except.Has(date)
}

// Expired reports whether the last date is over at t, and any run that wraps past its midnight too.
func (s *Schedule) Expired(t civil.Instant, zone *civil.Zone) bool {
	lastDay := zone.Dates(s.Until, s.Until)
	lastRun := s.Period.On(s.Until, zone)
	return t >= max(lastDay.To, lastRun.To)
}

// active reports whether the schedule is neither disabled nor expired at t.
func (s *Schedule) active(t civil.Instant, zone *civil.Zone) bool {
	return !s.Disabled && !s.Expired(t, zone)
}

// firstOverlap finds a date on which a run starts that overlaps a run of another schedule.
func (s *Schedule) firstOverlap(other *Schedule) (civil.Date, bool) {
	// A run that passes midnight can meet one that starts a day earlier or later.
	for _, daysLater := range []civil.Date{0, -1, 1} {
		if !s.Period.overlaps(other.Period, int(daysLater)) || !s.Days.meets(other.Days, int(daysLater)) {
			continue
		}
		// Their weekdays meet once a week at least, so only the exceptions can prolong the search.
		first := max(s.From, other.From-daysLater)
		last := min(s.Until, other.Until-daysLater)
		for date := first; date <= last; date++ {
			if s.RunsOn(date) && other.RunsOn(date+daysLater) {
				return date, true
			}
		}
	}
	return 0, false
}

// Weekdays is a set of days of the week. Each has the bit of its time.Weekday.
type Weekdays uint8

// EveryDay holds all seven.
const EveryDay Weekdays = 1<<7 - 1

// ParseWeekday reads a day's English name, or at least its first three letters. Errors read on from the quoted text.
func ParseWeekday(text string) (Weekdays, error) {
	for day := range time.Weekday(7) {
		if len(text) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), strings.ToLower(text)) {
			return 1 << day, nil
		}
	}
	return 0, refusal.Invalid.Errorf("is not one of mon, tue, wed, thu, fri, sat and sun")
}

// Has reports whether day is in the set.
func (w Weekdays) Has(day time.Weekday) bool { return w&(1<<day) != 0 }

// meets reports whether another set holds a day that lies daysLater after a day of this one.
func (w Weekdays) meets(other Weekdays, daysLater int) bool {
	for day := range time.Weekday(7) {
		laterDay := (day + time.Weekday(7+daysLater)) % 7
		if w.Has(day) && other.Has(laterDay) {
			return true
		}
	}
	return false
}

// String lists the days from Monday on.
func (w Weekdays) String() string {
	if w == EveryDay {
		return "every day"
	}
	var names []string
	for sinceMonday := range time.Weekday(7) {
		day := (time.Monday + sinceMonday) % 7
		if w.Has(day) {
			names = append(names, strings.ToLower(day.String()[:3]))
		}
	}
	return strings.Join(names, ", ")
}
