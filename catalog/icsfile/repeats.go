package icsfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A rule is followed from its event's start, day by day. These limits keep that quick for any file.
const (
	maxRuleBytes    = 200
	maxInterval     = 10_000
	maxDaysSearched = 10_000_000 // by all rules of a file together
)

// starts returns the dates on which an event and its repeats start, in order.
// goesOn is true if a rule has more after the last date to take.
func (c *collector) starts(e event, times eventTimes) (starts []civil.Date, goesOn bool, err error) {
	starts, err = e.dates(ics.ComponentPropertyRdate, c.Zone)
	if err != nil {
		return nil, false, err
	}
	starts = append(starts, times.date())
	for _, property := range e.GetProperties(ics.ComponentPropertyRrule) {
		repeats, hasMore, err := c.follow(e, property.Value, times)
		if err != nil {
			return nil, false, fmt.Errorf("RRULE %s cannot be followed: %.200w", catalog.Quote(property.Value), err)
		}
		starts = append(starts, repeats...)
		goesOn = goesOn || hasMore
	}
	excepted, err := e.dates(ics.ComponentPropertyExdate, c.Zone)
	slices.Sort(starts)
	slices.Sort(excepted)
	return slices.DeleteFunc(starts, catalog.Calendar{Dates: excepted}.Has), goesOn, err
}

// follow returns the repeats of one rule, and whether it has more after the last date to take.
func (c *collector) follow(e event, text string, times eventTimes) (repeats []civil.Date, goesOn bool, err error) {
	options, lastStart, err := e.readRule(text, times, c.Zone)
	if err != nil {
		return nil, false, err
	}
	rule, err := rrule.NewRRule(*options)
	if err != nil {
		return nil, false, err
	}
	next := rule.Iterator()
	repeat, found := next()
	for found && civil.FromTime(repeat) <= lastStart && civil.NewDate(repeat.Date()) <= c.Until {
		repeats = append(repeats, civil.NewDate(repeat.Date()))
		repeat, found = next()
	}

	searchedUntil := civil.NoEnd // The library looks that far for a date that never comes, such as 30 February.
	switch {
	case found:
		searchedUntil = civil.NewDate(repeat.Date())
	case len(repeats) > 0 && len(repeats) == options.Count:
		searchedUntil = repeats[len(repeats)-1]
	}
	c.daysSearched += int(searchedUntil-times.date()) * max(1, len(options.Bysetpos))
	if c.daysSearched > maxDaysSearched {
		return nil, false, fmt.Errorf("with it, the file's rules span more days than the limit of %d", maxDaysSearched)
	}
	return repeats, found && civil.FromTime(repeat) <= lastStart, nil
}

// readRule returns a rule without its UNTIL, and that apart. So the caller sees how far the library has searched.
func (e event) readRule(text string, times eventTimes, zone *civil.Zone) (*rrule.ROption, civil.Instant, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), ";")
	if len(text) > maxRuleBytes {
		return nil, 0, fmt.Errorf("it is longer than the limit of %d bytes", maxRuleBytes)
	}
	rule, err := rrule.StrToROptionInLocation(text, time.UTC)
	if err != nil {
		return nil, 0, err
	}
	if err := checkRule(rule); err != nil {
		return nil, 0, err
	}
	rule.Dtstart = times.From.Time()
	// Without an end, the library would stop 290 years after the start, which may be the year 1601.
	rule.Until = civil.UTC.At(civil.NoEnd-1, 0).Time()
	_, rest, ends := strings.Cut(text, "UNTIL=")
	if !ends {
		return rule, civil.Never, nil
	}
	value, _, _ := strings.Cut(rest, ";")
	lastStart, err := e.lastStart(value, zone)
	return rule, lastStart, err
}

// checkRule also refuses what would take the library past the ends of its tables, where it panics.
func checkRule(rule *rrule.ROption) error {
	const weeksInMonth = 5
	countsInMonths := rule.Freq == rrule.MONTHLY || len(rule.Bymonth) > 0
	isBeyondMonth := func(day rrule.Weekday) bool { return day.N() > weeksInMonth || day.N() < -weeksInMonth }
	switch {
	case rule.Freq > rrule.DAILY || len(rule.Byhour) > 1 || len(rule.Byminute) > 1 || len(rule.Bysecond) > 1:
		return errors.New("it repeats more often than daily")
	case rule.Interval > maxInterval:
		return fmt.Errorf("its INTERVAL is over the limit of %d", maxInterval)
	case len(rule.Byeaster) > 0:
		return errors.New("BYEASTER is no part of iCalendar")
	case countsInMonths && slices.ContainsFunc(rule.Byweekday, isBeyondMonth):
		return fmt.Errorf("a month has no more than %d of a weekday", weeksInMonth)
	}
	return nil
}

// lastStart reads the UNTIL of a rule. That is in UTC even if the event is on another clock, which may not be the
// zone's. Where the two are the same, the last repeat starts on that very second or earlier.
func (e event) lastStart(value string, zone *civil.Zone) (civil.Instant, error) {
	onDates := !strings.Contains(e.text(ics.ComponentPropertyDtStart), "T")
	if onDates && (strings.HasSuffix(value, "T000000Z") || strings.HasSuffix(value, "T235959Z")) {
		return e.readClock(value, civil.UTC) // It only stands for its date.
	}
	return e.readClock(value, zone)
}
