package catalog

import (
	"slices"

	"poolmeter/catalog/civil"
)

// Calendar is a list of dates, such as public holidays, that schedules and policies can name as exceptions.
type Calendar struct {
	Name  Name
	Dates []civil.Date // in order
}

func (c Calendar) name() Name { return c.Name }

// Has reports whether the calendar lists a date.
func (c Calendar) Has(date civil.Date) bool {
	_, found := slices.BinarySearch(c.Dates, date)
	return found
}

// Calendar returns the calendar with a key, or nil.
func (c *Catalog) Calendar(key Key) *Calendar { return findByKey(c.Calendars, key) }

// CalendarNames returns the calendars' names as they are written.
func (c *Catalog) CalendarNames() []string { return namesOf(c.Calendars) }

// Calendars returns those that the pool's schedules and policies name, by name.
func (p *Pool) Calendars() []Calendar {
	var named []Calendar
	for _, schedule := range p.Schedules {
		named = append(named, schedule.Except.Calendars...)
	}
	for i := range p.Queues {
		for _, policy := range p.Queues[i].Policies {
			named = append(named, policy.Except.Calendars...)
		}
	}
	return Exceptions{}.With(named...).Calendars
}

// Exceptions are the dates on which a schedule or a policy does not start.
type Exceptions struct {
	Dates []civil.Date // in order
	// Calendars are those of the same revision, by name. So an edit of one is an edit of each pool that names it.
	Calendars []Calendar
}

// Has reports whether a date is excepted.
func (e Exceptions) Has(date civil.Date) bool {
	if _, found := slices.BinarySearch(e.Dates, date); found {
		return true
	}
	return slices.ContainsFunc(e.Calendars, func(calendar Calendar) bool { return calendar.Has(date) })
}

// With returns the exceptions with more calendars. Each then stands once.
func (e Exceptions) With(calendars ...Calendar) Exceptions {
	all := slices.Concat(e.Calendars, calendars)
	slices.SortFunc(all, func(a, b Calendar) int { return a.Name.Compare(b.Name) })
	e.Calendars = slices.CompactFunc(all, func(a, b Calendar) bool { return a.Name == b.Name })
	return e
}

// Empty reports whether there is neither a date nor a calendar.
func (e Exceptions) Empty() bool { return len(e.Dates) == 0 && len(e.Calendars) == 0 }

// Entries lists the calendars' names and then the dates, as a catalog file has them.
func (e Exceptions) Entries() []string {
	return slices.Concat(namesOf(e.Calendars), datesInWords(e.Dates))
}

func datesInWords(dates []civil.Date) []string {
	words := make([]string, len(dates))
	for i, date := range dates {
		words[i] = date.String()
	}
	return words
}
