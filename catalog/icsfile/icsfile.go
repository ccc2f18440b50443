// Package icsfile reads the dates of a shared calendar from an iCalendar file (RFC 5545).
package icsfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// MaxFileBytes is the limit on a file's size, as UTF-8.
const MaxFileBytes = 1 << 20

// Options say which dates to take.
type Options struct {
	// From and Until are both included.
	From, Until civil.Date
	// Zone gives the dates of times that the file has in UTC.
	Zone *civil.Zone
}

// DefaultOptions takes the dates from five years before the present one to ten years after it.
func DefaultOptions(now civil.Instant, zone *civil.Zone) Options {
	year := zone.Time(now).Year()
	return Options{
		From:  civil.NewDate(year-5, time.January, 1),
		Until: civil.NewDate(year+10, time.December, 31),
		Zone:  zone,
	}
}

// Result is what a file says.
type Result struct {
	Dates []civil.Date // in order
	// Notes say what was left out.
	Notes []string
}

// Read returns each date that an event covers from midnight to midnight. Messages call the file by the name given.
func Read(file string, r io.Reader, options Options) (Result, error) {
	result, err := read(r, options)
	if err != nil {
		return Result{}, refusal.Invalid.Errorf("%s: %w", file, err)
	}
	return result, nil
}

func read(r io.Reader, options Options) (Result, error) {
	if options.Until < options.From {
		return Result{}, fmt.Errorf("the last date to take, %s, is before the first, %s", options.Until, options.From)
	}
	events, err := parseEvents(r)
	if err != nil {
		return Result{}, err
	}
	c := collector{Options: options, dates: map[civil.Date]bool{}, leftOut: map[string]int{}}
	if err := c.addAll(events); err != nil {
		return Result{}, err
	}
	result := Result{Dates: slices.Sorted(maps.Keys(c.dates))}
	for _, why := range slices.Sorted(maps.Keys(c.leftOut)) {
		result.Notes = append(result.Notes, fmt.Sprintf("events that %s: %d", why, c.leftOut[why]))
	}
	if len(result.Dates) == 0 {
		problem := fmt.Sprintf("it has no event that lasts a whole day from %s to %s", options.From, options.Until)
		return Result{}, errors.New(strings.Join(append([]string{problem}, result.Notes...), "; "))
	}
	return result, nil
}

// lineEnd takes in trailing spaces, which the library would read as a part of a name such as VEVENT.
var lineEnd = regexp.MustCompile(`[ \t]*(\r\n?|\n)`)

func parseEvents(r io.Reader) ([]event, error) {
	asUTF8 := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	content, err := io.ReadAll(io.LimitReader(asUTF8, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(lineEnd.ReplaceAllString(string(content), "\n"))
	switch {
	case len(content) > MaxFileBytes:
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxFileBytes>>20)
	case text == "":
		return nil, errors.New("it is empty")
	case !strings.HasPrefix(text, "BEGIN:VCALENDAR"):
		return nil, errors.New("it is no iCalendar file, which begins with BEGIN:VCALENDAR; unpack a .zip first")
	case !strings.HasSuffix(text, "END:VCALENDAR"):
		return nil, errors.New("it is cut short: its last line is not END:VCALENDAR")
	}
	calendar, err := ics.ParseCalendarWithOptions(strings.NewReader(text),
		ics.WithUnknownPropertyHandler(ics.AcceptUnknownPropertyHandler))
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as an iCalendar file: %.300w", err)
	}
	var events []event
	for _, parsed := range calendar.Events() {
		events = append(events, event{parsed})
	}
	return events, nil
}

// collector gathers the dates of a file's events.
type collector struct {
	Options
	dates map[civil.Date]bool
	// leftOut counts events by what became of them.
	leftOut map[string]int
	// daysSearched adds up the days in which repeats have been looked for.
	daysSearched int
}

func (c *collector) addAll(events []event) error {
	// An event with a RECURRENCE-ID takes the place of one repeat of the event with the same UID.
	replaced := map[string][]civil.Date{}
	for _, e := range events {
		dates, err := e.dates(ics.ComponentPropertyRecurrenceId, c.Zone)
		if err != nil {
			return e.explain(err)
		}
		uid := e.text(ics.ComponentPropertyUniqueId)
		replaced[uid] = append(replaced[uid], dates...)
	}
	for _, dates := range replaced {
		slices.Sort(dates)
	}
	for _, e := range events {
		var skipped catalog.Calendar
		if !e.HasProperty(ics.ComponentPropertyRecurrenceId) {
			skipped.Dates = replaced[e.text(ics.ComponentPropertyUniqueId)]
		}
		if err := c.add(e, skipped); err != nil {
			return e.explain(err)
		}
		if len(c.dates) > catalog.MaxListItems {
			return fmt.Errorf("from %s to %s it has more dates than the limit of %d: take a shorter time",
				c.From, c.Until, catalog.MaxListItems)
		}
	}
	return nil
}

// add takes an event's dates, apart from the repeats that start on a skipped one.
func (c *collector) add(e event, skipped catalog.Calendar) error {
	switch {
	case e.isCancelled():
		c.leftOut["are cancelled, and were left out"]++
		return nil
	case e.isObservance():
		c.leftOut["Google marks as an observance and not as a public holiday, and were left out"]++
		return nil
	}
	times, err := e.times(c.Zone)
	if err != nil {
		return err
	}
	if times.wholeDays() < 1 {
		c.leftOut["last no whole day, and were left out"]++
		return nil
	}
	starts, reachesBeyond, err := c.starts(e, times)
	if err != nil {
		return err
	}
	date := c.From // It only moves on, since long repeats overlap.
	for _, start := range starts {
		if skipped.Has(start) {
			continue
		}
		first := start + times.daysToFirstWhole()
		last := first + times.wholeDays() - 1
		reachesBeyond = reachesBeyond || first < c.From || last > c.Until
		for date = max(first, date); date <= min(last, c.Until); date++ {
			c.dates[date] = true
		}
	}
	if reachesBeyond {
		c.leftOut[fmt.Sprintf("reach before %s or after %s, and count only in between", c.From, c.Until)]++
	}
	return nil
}
