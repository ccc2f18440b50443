package civil

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func instant(text string) Instant { return FromTime(must(time.Parse(time.RFC3339, text))) }

func date(text string) Date { return must(ParseDate(text, UnknownOrder)) }

func TestALocalTimeIsTheFirstInstantThatShowsItOrALaterOne(t *testing.T) {
	for _, c := range []struct {
		zone, local, want string
		repeated          bool
	}{
		{"Asia/Kathmandu", "2026-03-01 00:00", "2026-02-28T18:15:00Z", false},
		{"Europe/Berlin", "2026-03-29 01:59", "2026-03-29T00:59:00Z", false},
		{"Europe/Berlin", "2026-03-29 02:30", "2026-03-29T01:00:00Z", false}, // skipped
		{"Europe/Berlin", "2026-10-25 01:59", "2026-10-24T23:59:00Z", false},
		{"Europe/Berlin", "2026-10-25 02:00", "2026-10-25T00:00:00Z", true},
		{"Europe/Berlin", "2026-10-25 02:59:59", "2026-10-25T00:59:59Z", true},
		{"Europe/Berlin", "2026-10-25 03:00", "2026-10-25T02:00:00Z", false},
		{"America/New_York", "2026-11-01 01:30", "2026-11-01T05:30:00Z", true},
		{"America/Santiago", "2026-09-06 00:00", "2026-09-06T04:00:00Z", false}, // a day with no midnight
		{"Australia/Lord_Howe", "2026-04-05 01:45", "2026-04-04T14:45:00Z", true},
		{"Pacific/Apia", "2011-12-30 12:00", "2011-12-30T10:00:00Z", false},  // a skipped day
		{"Europe/Berlin", "2040-12-31 12:00", "2040-12-31T11:00:00Z", false}, // a leap year past the zone's table
	} {
		stamp := must(ParseStamp(c.local, UnknownOrder))
		got, repeated := stamp.In(must(LoadZone(c.zone)))
		if got != instant(c.want) || repeated != c.repeated {
			t.Errorf("%s in %s = %s, repeated %t; want %s, %t", c.local, c.zone, got, repeated, c.want, c.repeated)
		}
	}
}

func TestHoursOfADay(t *testing.T) {
	for _, c := range []struct {
		zone, date string
		minutes    int64
		fullHours  int
		oddHours   string // the numbered hours that do not last 60 minutes
	}{
		{"Asia/Kolkata", "2026-03-29", 1440, 24, ""},
		{"Asia/Kathmandu", "2026-03-29", 1440, 24, ""},
		{"Europe/Berlin", "2026-03-29", 1380, 23, "2:0"},
		{"Europe/Berlin", "2026-10-25", 1500, 25, "2:120"},
		{"America/Havana", "2026-11-01", 1500, 25, "0:120"},
		{"Australia/Lord_Howe", "2026-10-04", 1410, 23, "2:30"},
		{"Australia/Lord_Howe", "2026-04-05", 1470, 24, "1:90"},
	} {
		zone := must(LoadZone(c.zone))
		day := zone.Dates(date(c.date), date(c.date))
		var minutesOfHour [24]int64
		for wall, span := range zone.WallHours(day) {
			hour := wall.OfDay()
			minutesOfHour[hour] += span.Seconds() / Minute
		}
		var odd []string
		for hour, minutes := range minutesOfHour {
			if minutes != 60 {
				odd = append(odd, fmt.Sprintf("%d:%d", hour, minutes))
			}
		}
		fullHours := len(slices.Collect(zone.Hours(day)))
		if day.Seconds() != c.minutes*Minute || fullHours != c.fullHours || strings.Join(odd, " ") != c.oddHours {
			t.Errorf("%+v: got %d minutes, %d full hours, odd hours %v", c, day.Seconds()/Minute, fullHours, odd)
		}
	}
}

func TestFullHour(t *testing.T) {
	for _, c := range []struct{ zone, from, want string }{
		{"UTC", "2026-03-01T10:00:00Z", "2026-03-01T10:00:00Z"},
		{"UTC", "2026-03-01T10:00:01Z", "2026-03-01T11:00:00Z"},
		{"Asia/Kolkata", "2026-03-01T10:00:00Z", "2026-03-01T10:30:00Z"},
		{"Asia/Kathmandu", "2026-03-01T10:16:00Z", "2026-03-01T11:15:00Z"},
		{"Europe/Berlin", "2026-10-25T00:10:00Z", "2026-10-25T01:00:00Z"},       // the second 02:00
		{"Australia/Lord_Howe", "2026-10-03T15:00:00Z", "2026-10-03T16:00:00Z"}, // 02:00 is skipped
	} {
		got := must(LoadZone(c.zone)).FullHour(instant(c.from))
		if got != instant(c.want) {
			t.Errorf("the full hour from %s in %s = %s, want %s", c.from, c.zone, got, c.want)
		}
	}
}

func TestMonth(t *testing.T) {
	got := must(LoadZone("Asia/Shanghai")).Month(must(ParseMonth("2028/2")))
	want := Span{instant("2028-01-31T16:00:00Z"), instant("2028-02-29T16:00:00Z")}
	if got != want {
		t.Errorf("February 2028 = %v, want %v", got, want)
	}
	for _, text := range []string{"2026-13", "1989-12", "2026-03-01", ""} {
		if month, err := ParseMonth(text); err == nil {
			t.Errorf("ParseMonth(%q) = %s, want an error", text, month)
		}
	}
}

func TestZonesThatDependOnTheHostAreRefused(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Mars/Olympus", "+08:00"} {
		if zone, err := LoadZone(name); err == nil {
			t.Errorf("LoadZone(%q) = %s, want an error", name, zone)
		}
	}
}

func TestEveryInstantLiesInItsDateEvenIfTheClockGoesBackPastMidnight(t *testing.T) {
	for name, change := range map[string]string{
		"America/St_Johns":  "2009-11-01T02:31:00Z", // from 00:01 to 23:01
		"Antarctica/Casey":  "2010-03-04T15:00:00Z", // from 02:00 to 23:00
		"America/Sao_Paulo": "2018-02-18T02:00:00Z", // from 24:00 to 23:00
	} {
		zone := must(LoadZone(name))
		for at := instant(change) - Day; at < instant(change)+Day; at += Minute {
			if date := zone.Date(at); !zone.Dates(date, date).Contains(at) {
				t.Fatalf("%s: %s is not in its date, %s", name, at, date)
			}
		}
	}
}
