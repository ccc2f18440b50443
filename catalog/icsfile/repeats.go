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

// starts returns the dates on which an event and its repeats start. goesOn is true if a rule has more after those.
func (e event) starts(times eventTimes, options Options) (starts []civil.Date, goesOn bool, err error) {
	starts, err = e.dates(ics.ComponentPropertyRdate, options.Zone)
	if err != nil {
		return nil, false, err
	}
	starts = append(starts, times.date())
	for _, property := range e.GetProperties(ics.ComponentPropertyRrule) {
		rule, err := e.readRule(property.Value, times, options)
		if err != nil {
			return nil, false, fmt.Errorf("RRULE %s cannot be followed: %.200w", catalog.Quote(property.Value), err)
		}
		next := rule.Iterator()
		repeat, found := next()
		for found && civil.NewDate(repeat.Date()) <= options.Until {
			starts = append(starts, civil.NewDate(repeat.Date()))
			repeat, found = next()
		}
		goesOn = goesOn || found
	}
	excepted, err := e.dates(ics.ComponentPropertyExdate, options.Zone)
	starts = slices.DeleteFunc(starts, func(start civil.Date) bool { return slices.Contains(excepted, start) })
	return starts, goesOn, err
}

func (e event) readRule(text string, times eventTimes, options Options) (*rrule.RRule, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), ";")
	rule, err := rrule.StrToROptionInLocation(text, time.UTC)
	if err != nil {
		return nil, err
	}
	if rule.Freq > rrule.DAILY || len(rule.Byhour) > 1 || len(rule.Byminute) > 1 || len(rule.Bysecond) > 1 {
		return nil, errors.New("it repeats more often than daily")
	}
	const maxInterval = 10_000
	if rule.Interval > maxInterval {
		return nil, fmt.Errorf("its INTERVAL is over the limit of %d", maxInterval)
	}
	rule.Dtstart = times.From.Time()
	// Without an end of its own, the library would stop 290 years after the start, which may be the year 1601.
	rule.Until = civil.UTC.At(civil.NoEnd-1, 0).Time()
	if _, rest, ends := strings.Cut(text, "UNTIL="); ends {
		value, _, _ := strings.Cut(rest, ";")
		until, err := e.lastStart(value, options.Zone)
		if err != nil {
			return nil, err
		}
		rule.Until = until.Time()
	}
	return rrule.NewRRule(*rule)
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
