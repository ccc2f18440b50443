package icsfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A holiday is a date wherever it is read. So times here are what a clock shows, held as if that were UTC.

type event struct{ *ics.VEvent }

// text returns a property's value, or "".
func (e event) text(name ics.ComponentProperty) string {
	if property := e.GetProperty(name); property != nil {
		return strings.TrimSpace(property.Value)
	}
	return ""
}

func (e event) explain(err error) error {
	return fmt.Errorf("event %s: %w", catalog.Quote(e.text(ics.ComponentPropertySummary)), err)
}

func (e event) isCancelled() bool {
	return strings.EqualFold(e.text(ics.ComponentPropertyStatus), "CANCELLED")
}

// isObservance finds the working days, such as Halloween, that Google's calendars of holidays list too.
func (e event) isObservance() bool {
	firstLine, _, _ := strings.Cut(e.text(ics.ComponentPropertyDescription), "\n")
	return firstLine == "Observance"
}

// readClock reads a date or a time. One in UTC is put on the zone's clock, and any other stays on its own.
// Outlook writes the midnights of a whole day in UTC, as its author's clock had them, so those go to the nearest one.
func (e event) readClock(value string, zone *civil.Zone) (civil.Instant, error) {
	for _, layout := range []string{"20060102", "20060102T150405"} {
		if t, err := time.Parse(layout, value); err == nil {
			return civil.FromTime(t), nil
		}
	}
	t, err := time.Parse("20060102T150405Z", value)
	if err != nil {
		return 0, fmt.Errorf("%s is neither a date like 20261225 nor a time like 20261225T090000", catalog.Quote(value))
	}
	_, offsetSeconds := zone.Time(civil.FromTime(t)).Zone()
	shown := civil.FromTime(t).Add(int64(offsetSeconds))
	if strings.EqualFold(e.text("X-MICROSOFT-CDO-ALLDAYEVENT"), "TRUE") {
		return (shown + 12*civil.Hour).Floor(civil.Day), nil
	}
	return shown, nil
}

// dates returns the dates of a property that may be repeated, and may list several.
func (e event) dates(name ics.ComponentProperty, zone *civil.Zone) ([]civil.Date, error) {
	var dates []civil.Date
	for _, property := range e.GetProperties(name) {
		for value := range strings.SplitSeq(property.Value, ",") {
			shown, err := e.readClock(strings.TrimSpace(value), zone)
			if err != nil {
				return nil, fmt.Errorf("%s %w", name, err)
			}
			dates = append(dates, civil.UTC.Date(shown))
		}
	}
	return dates, nil
}

// eventTimes is the time of an event, or of its first repeat.
type eventTimes civil.Span

func (t eventTimes) date() civil.Date { return civil.UTC.Date(t.From) }

// daysToFirstWhole is 1 for an event that starts after midnight, and else 0.
func (t eventTimes) daysToFirstWhole() civil.Date {
	return civil.UTC.Date(t.From.Ceil(civil.Day)) - t.date()
}

// wholeDays counts a day that lasts until 23:59 too.
func (t eventTimes) wholeDays() civil.Date {
	return civil.UTC.Date(t.To+civil.Minute) - t.date() - t.daysToFirstWhole()
}

func (e event) times(zone *civil.Zone) (eventTimes, error) {
	start := e.text(ics.ComponentPropertyDtStart)
	if start == "" {
		return eventTimes{}, errors.New("it has no DTSTART")
	}
	from, err := e.readClock(start, zone)
	if err != nil {
		return eventTimes{}, fmt.Errorf("DTSTART %w", err)
	}
	to, err := e.end(from, zone)
	if err != nil {
		return eventTimes{}, err
	}
	if to < from {
		return eventTimes{}, errors.New("it ends before it starts")
	}
	if isDate := !strings.Contains(start, "T"); isDate {
		to = max(to, from+civil.Day) // Its end may be missing, or be its own date.
	}
	return eventTimes{From: from, To: to}, nil
}

var durationPattern = regexp.MustCompile(
	`^\+?P(?:(\d{1,5})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?$`)

func (e event) end(from civil.Instant, zone *civil.Zone) (civil.Instant, error) {
	if end := e.text(ics.ComponentPropertyDtEnd); end != "" {
		to, err := e.readClock(end, zone)
		if err != nil {
			return 0, fmt.Errorf("DTEND %w", err)
		}
		return to, nil
	}
	duration := e.text(ics.ComponentPropertyDuration)
	if duration == "" {
		return from, nil
	}
	match := durationPattern.FindStringSubmatch(duration)
	if match == nil {
		return 0, fmt.Errorf("DURATION %s is not a length like P1D", catalog.Quote(duration))
	}
	to := from
	for i, unitSeconds := range []int64{7 * civil.Day, civil.Day, civil.Hour, civil.Minute, 1} {
		count, _ := strconv.ParseInt(match[i+1], 10, 64) // zero if left out
		to = to.Add(count * unitSeconds)
	}
	return to, nil
}
