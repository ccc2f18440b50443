package civil

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 03/04/2026.
type DateOrder string

// The date orders. With UnknownOrder, a date that reads both ways is refused.
const (
	UnknownOrder DateOrder = ""
	DayFirst     DateOrder = "dmy"
	MonthFirst   DateOrder = "mdy"
)

// ErrAmbiguousDate marks a date that reads differently day first and month first.
var ErrAmbiguousDate = errors.New("is ambiguous: day first or month first? Write the year first, like 2026-03-04")

var (
	errDate = errors.New("is not a date: write it like 2026-03-01")
	errTime = errors.New("is not a time: write it like 2026-03-01T09:30:00Z or 2026-03-01 09:30, or as Unix seconds")

	yearFirst = regexp.MustCompile(`^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?$`)
	yearLast  = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4})$`)
	unixTime  = regexp.MustCompile(`^(?:(\d{9,10})(?:[.,](\d+))?|(\d{12,13})(?:[.,]0+)?)$`)
	// The date, then hour, minute, second, fraction, AM or PM, a name for UTC, and the offset's sign, hours and minutes.
	dateAndClock = regexp.MustCompile(`(?i)^(.+?)(?:T|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?` +
		`[\s\x{202f}]*([AP]M)?\s*(Z|UTC|GMT)?(?:([-+])(\d{1,2}?)(?::?(\d\d))?)?(?: UTC)?$`)

	namedMonthLayouts = []string{"2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "2 January 2006", "January 2, 2006"}
)

// ParseDate reads a date as people and spreadsheets write it. Errors read on from the quoted text.
func ParseDate(text string, order DateOrder) (Date, error) {
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return checkedDate(digits(m[1]), digits(m[2]), digits(m[3]))
	}
	if m := yearLast.FindStringSubmatch(text); m != nil {
		first, second, year := digits(m[1]), digits(m[3]), digits(m[4])
		switch {
		case order == MonthFirst, order == UnknownOrder && m[2] != "." && second > 12:
			return checkedDate(year, first, second)
		// Every locale that writes dates with dots puts the day first.
		case order == DayFirst, m[2] == ".", first > 12, first == second:
			return checkedDate(year, second, first)
		}
		return 0, ErrAmbiguousDate
	}
	for _, layout := range namedMonthLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return checkedDate(t.Year(), int(t.Month()), t.Day())
		}
	}
	return 0, errDate
}

func checkedDate(year, month, day int) (Date, error) {
	if year <= 1900 {
		return 0, errors.New("is before the limit of 1901")
	}
	date := NewDate(year, time.Month(month), day)
	if _, gotMonth, gotDay := date.wall().Time().Date(); int(gotMonth) != month || gotDay != day {
		return 0, errors.New("is not a day of the calendar")
	}
	return date, nil
}

// digits converts what a pattern matched as a few digits. An empty match is zero.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// Stamp is a time as it was written. Without an offset it still needs a zone.
type Stamp struct {
	reading  Instant // the instant if absolute, else the clock's reading as if it were UTC's
	absolute bool
	Micros   int32 // the fraction of the second, which only orders stamps
}

// Absolute returns the instant if the stamp has an offset. Otherwise t reads the stamp as UTC, and ok is false.
func (s Stamp) Absolute() (t Instant, ok bool) { return s.reading, s.absolute }

// In returns the instant that the stamp means on a clock. For a local time that the clock reads twice
// it returns the first, and repeated is true.
func (s Stamp) In(zone *Zone) (t Instant, repeated bool) {
	if s.absolute {
		return s.reading, false
	}
	t = zone.firstReading(s.reading)
	return t, zone.repeats(s.reading, t)
}

// ParseStamp reads RFC 3339, a date with an optional time and offset, or Unix seconds or milliseconds.
// Errors read on from the quoted text.
func ParseStamp(text string, order DateOrder) (Stamp, error) {
	stamp, err := parseStamp(text, order)
	if err == nil && stamp.reading < Earliest {
		return Stamp{}, errors.New("is before the limit of 1990")
	}
	return stamp, err
}

func parseStamp(text string, order DateOrder) (Stamp, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return Stamp{FromTime(t), true, int32(t.Nanosecond() / 1000)}, nil
	}
	if m := unixTime.FindStringSubmatch(text); m != nil {
		if millis := m[3]; millis != "" {
			m[1], m[2] = millis[:len(millis)-3], millis[len(millis)-3:]
		}
		seconds, err := strconv.ParseInt(m[1], 10, 64)
		return Stamp{Instant(seconds), true, micros(m[2])}, err
	}
	m := dateAndClock.FindStringSubmatch(text)
	if m == nil {
		m = []string{1: text, 10: ""}
	}
	date, err := ParseDate(m[1], order)
	if errors.Is(err, errDate) {
		return Stamp{}, errTime
	} else if err != nil {
		return Stamp{}, err
	}
	clock, ok := clockSeconds(digits(m[2]), digits(m[3]), digits(m[4]), m[6])
	offsetHours, offsetMinutes := digits(m[9]), digits(m[10])
	if !ok || offsetHours > 14 || offsetMinutes > 59 {
		return Stamp{}, errTime
	}
	offset := Instant(offsetHours*Hour + offsetMinutes*Minute)
	if m[8] == "-" {
		offset = -offset
	}
	return Stamp{date.wall() + clock - offset, m[7] != "" || m[8] != "", micros(m[5])}, nil
}

func clockSeconds(hour, minute, second int, half string) (seconds Instant, ok bool) {
	if half != "" {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour %= 12
		if strings.EqualFold(half, "PM") {
			hour += 12
		}
	}
	seconds = Instant(hour*Hour + minute*Minute + second)
	return seconds, minute < 60 && second < 60 && seconds <= Day
}

func micros(fraction string) int32 { return int32(digits((fraction + "000000")[:6])) }
