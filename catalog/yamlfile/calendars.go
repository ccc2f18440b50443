package yamlfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

func decodeCalendar(m *mapping) catalog.Calendar {
	calendar := catalog.Calendar{
		Name:  required(m, "name", parseCalendarName),
		Dates: scalars(m, "dates", parseDate),
	}
	slices.Sort(calendar.Dates)
	calendar.Dates = slices.Compact(calendar.Dates)
	return calendar
}

func parseCalendarName(text string) (catalog.Name, error) {
	if _, err := parseDate(text); err == nil {
		return catalog.Name{}, errors.New("is a date, so except could not tell the two apart")
	}
	return catalog.ParseName(text)
}

// exception is one entry of except: a date, or else the key of a calendar.
type exception struct {
	date     civil.Date
	calendar catalog.Key
}

func (d decoder) exceptions(m *mapping) catalog.Exceptions {
	var except catalog.Exceptions
	var calendars []catalog.Calendar
	for _, entry := range scalars(m, "except", d.parseException) {
		if entry.calendar == "" {
			except.Dates = append(except.Dates, entry.date)
		} else {
			calendars = append(calendars, *d.whole.Calendar(entry.calendar))
		}
	}
	slices.Sort(except.Dates)
	return except.With(calendars...)
}

func (d decoder) parseException(text string) (exception, error) {
	date, err := parseDate(text)
	if err == nil {
		return exception{date: date}, nil
	}
	key := catalog.NameOf(text).Key
	if key != "" && d.whole.Calendar(key) != nil {
		return exception{calendar: key}, nil
	}
	if meantAsDate := strings.Trim(text, "0123456789-./ ") == ""; meantAsDate {
		return exception{}, err
	}
	hint := catalog.Hint(text, d.whole.CalendarNames())
	unlisted := catalog.Unlisted{Kind: "calendar", Name: catalog.NameOf(text), Hint: hint}
	return exception{}, fmt.Errorf("is not a date such as 2026-03-01, and %w", unlisted)
}

// Dates is a list of dates, on one line.
func Dates(dates []civil.Date) Value {
	node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, date := range dates {
		node.Content = append(node.Content, Literal(date.String()).node)
	}
	return Value{node}
}

// SetCalendar gives a calendar its dates. It adds the calendar unless the catalog, as it was decoded, has it.
func (e *Editor) SetCalendar(current *catalog.Catalog, name string, dates []civil.Date) {
	if current.Calendar(catalog.NameOf(name).Key) != nil {
		e.Set(Location{}.Item("calendars", name).Key("dates"), Dates(dates))
		return
	}
	calendar := Fields(Field{Key: "name", Value: Text(name)}, Field{Key: "dates", Value: Dates(dates)})
	e.Add(Location{}.Key("calendars"), calendar)
}
