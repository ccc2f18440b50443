package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"poolmeter/catalog/civil"
)

const minutesPerDay = 24 * 60

// Period is a part of each day, in minutes from the midnight before its start. One that wraps ends after 1440.
type Period struct{ StartMinute, EndMinute int }

var periodPattern = regexp.MustCompile(`^(\d{1,2})(?::([0-5]\d))?\s*[-–~]\s*(\d{1,2})(?::([0-5]\d))?$`)

func parsePeriod(text string) (Period, error) {
	m := periodPattern.FindStringSubmatch(text)
	if m == nil {
		return Period{}, errors.New("is not a period: write it like 22-06 or 11:00-12:30")
	}
	start, end := minuteOfDay(m[1], m[2]), minuteOfDay(m[3], m[4])
	switch {
	case start >= minutesPerDay || end > minutesPerDay:
		return Period{}, errors.New("must start before 24:00 and end by 24:00")
	case start == end:
		return Period{}, errors.New("is empty; the whole day is 00-24")
	case end < start:
		end += minutesPerDay
	}
	return Period{start, end}, nil
}

func minuteOfDay(hourDigits, minuteDigits string) int {
	hour, _ := strconv.Atoi(hourDigits)
	minute, _ := strconv.Atoi(minuteDigits) // zero if left out
	return hour*60 + minute
}

func parsePolicyPeriod(text string) (Period, error) {
	period, err := parsePeriod(text)
	if err == nil && !period.onMarks(60) {
		return Period{}, errors.New("must start and end on whole hours")
	}
	return period, err
}

func parseSchedulePeriod(text string) (Period, error) {
	period, err := parsePeriod(text)
	if err != nil {
		return Period{}, err
	}
	offMarks, short := !period.onMarks(10), period.EndMinute-period.StartMinute < 60
	switch {
	case offMarks && short:
		return Period{}, errors.New("must start and end on 10-minute marks, and last at least an hour")
	case offMarks:
		return Period{}, errors.New("must start and end on 10-minute marks")
	case short:
		return Period{}, fmt.Errorf("lasts %d minutes, but must last at least an hour", period.EndMinute-period.StartMinute)
	}
	return period, nil
}

func (p Period) onMarks(minutes int) bool {
	return p.StartMinute%minutes == 0 && p.EndMinute%minutes == 0
}

// Covers reports whether an hour of the day, 0 to 23, starts in the period.
func (p Period) Covers(hour int) bool {
	return (hour*60-p.StartMinute+minutesPerDay)%minutesPerDay < p.EndMinute-p.StartMinute
}

// overlaps reports whether p overlaps the o that starts some days later.
func (p Period) overlaps(o Period, daysLater int) bool {
	shift := daysLater * minutesPerDay
	return max(p.StartMinute, o.StartMinute+shift) < min(p.EndMinute, o.EndMinute+shift)
}

// On returns the time that the period lasts when it starts on a date.
func (p Period) On(date civil.Date, zone *civil.Zone) civil.Span {
	return civil.Span{
		From: zone.At(date, int64(p.StartMinute)*civil.Minute),
		To:   zone.At(date, int64(p.EndMinute)*civil.Minute),
	}
}

// String formats the period as 22:00-06:00.
func (p Period) String() string {
	end := p.EndMinute
	if end > minutesPerDay {
		end -= minutesPerDay
	}
	return fmt.Sprintf("%02d:%02d-%02d:%02d", p.StartMinute/60, p.StartMinute%60, end/60, end%60)
}
