package catalog

import (
	"errors"
	"slices"
	"strings"
	"time"

	"poolmeter/catalog/civil"
)

// Schedule runs a plan for a period on some dates. Its dates are those on which a run starts.
type Schedule struct {
	Name        Name
	Plan        Name
	From, Until civil.Date // both included
	Period      Period
	Days        Weekdays
	Except      []civil.Date // in order
	Disabled    bool
}

// RunsOn reports whether the schedule's dates include date, disabled or not.
func (s *Schedule) RunsOn(date civil.Date) bool {
	_, excepted := slices.BinarySearch(s.Except, date)
	return s.From <= date && date <= s.Until && s.Days.Has(date.Weekday()) && !excepted
}

// Expired reports whether the last date is over at t, and any run that wraps past its midnight too.
func (s *Schedule) Expired(t civil.Instant, zone *civil.Zone) bool {
	return t >= max(zone.Dates(s.Until, s.Until).To, s.Period.On(s.Until, zone).To)
}

// live reports whether the schedule counts toward the limits at t.
func (s *Schedule) live(t civil.Instant, zone *civil.Zone) bool {
	return !s.Disabled && !s.Expired(t, zone)
}

// firstOverlap finds a date on which a run of s starts that overlaps a run of o.
func (s *Schedule) firstOverlap(o *Schedule) (civil.Date, bool) {
	for _, daysLater := range []civil.Date{0, -1, 1} {
		if !s.Period.overlaps(o.Period, int(daysLater)) || !s.Days.meets(o.Days, int(daysLater)) {
			continue
		}
		// Their weekdays meet once a week at least, so only the exceptions can prolong the search.
		for date := max(s.From, o.From-daysLater); date <= min(s.Until, o.Until-daysLater); date++ {
			if s.RunsOn(date) && o.RunsOn(date+daysLater) {
				return date, true
			}
		}
	}
	return 0, false
}

// Plan returns the plan with a key, or nil.
func (p *Pool) Plan(key Key) *Plan {
	return find(p.Plans, func(plan Plan) bool { return plan.Name.Key == key })
}

// Schedule returns the schedule with a key, or nil.
func (p *Pool) Schedule(key Key) *Schedule {
	return find(p.Schedules, func(s Schedule) bool { return s.Name.Key == key })
}

func find[T any](items []T, match func(T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return &items[i]
	}
	return nil
}

// Weekdays is a set of days of the week, one bit each.
type Weekdays uint8

// EveryDay holds all seven.
const EveryDay Weekdays = 1<<7 - 1

// Has reports whether day is in the set.
func (w Weekdays) Has(day time.Weekday) bool { return w&(1<<day) != 0 }

// meets reports whether o holds a day that lies daysLater after a day of w.
func (w Weekdays) meets(o Weekdays, daysLater int) bool {
	for day := range time.Weekday(7) {
		if w.Has(day) && o.Has((day+time.Weekday(7+daysLater))%7) {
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
	for i := range time.Weekday(7) {
		if day := (i + 1) % 7; w.Has(day) {
			names = append(names, strings.ToLower(day.String()[:3]))
		}
	}
	return strings.Join(names, ", ")
}

func parseWeekday(text string) (Weekdays, error) {
	for day := range time.Weekday(7) {
		if len(text) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), strings.ToLower(text)) {
			return 1 << day, nil
		}
	}
	return 0, errors.New("is not one of mon, tue, wed, thu, fri, sat and sun")
}
