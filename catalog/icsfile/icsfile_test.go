package icsfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/icsfile"
	"poolmeter/internal/refusal"
	"poolmeter/internal/testenv"
)

var options = icsfile.Options{
	From:  civil.NewDate(2026, 1, 1),
	Until: civil.NewDate(2028, 12, 31),
	Zone:  testenv.Must(civil.LoadZone("Europe/Berlin")),
}

// file takes events whose lines are parted by bars.
func file(events ...string) string {
	text := "BEGIN:VCALENDAR|VERSION:2.0|"
	for _, event := range events {
		text += "BEGIN:VEVENT|SUMMARY:Day off|" + event + "|END:VEVENT|"
	}
	return strings.ReplaceAll(text+"END:VCALENDAR|", "|", "\r\n")
}

const christmas = "DTSTART;VALUE=DATE:20261225"

var readable = []struct{ name, text, want string }{
	{"an end that is not included", file(christmas + "|DTEND;VALUE=DATE:20261227"), "2026-12-25 2026-12-26"},
	{"no end", file(christmas), "2026-12-25"},
	{"an end on the same date", file(christmas + "|DTEND;VALUE=DATE:20261225"), "2026-12-25"},
	{"a duration", file(christmas + "|DURATION:P2D"), "2026-12-25 2026-12-26"},
	{"a byte order mark", "\uFEFF" + file(christmas), "2026-12-25"},
	{"trailing spaces and bare returns", strings.ReplaceAll(file(christmas), "\r\n", " \r"), "2026-12-25"},
	{"a folded line", file("DTSTART;VALUE=DA| TE:2026|\t1225"), "2026-12-25"},
	{"an alarm", file(christmas + "|BEGIN:VALARM|DURATION:P9D|END:VALARM"), "2026-12-25"},
	{"a cancelled event", file(christmas, "DTSTART:20260501|STATUS:CANCELLED"), "2026-12-25"},
	{"an observance", file(christmas, `DTSTART:20261031|DESCRIPTION:Observance\nTo hide them`), "2026-12-25"},
	{"a meeting", file(christmas, "DTSTART:20260501T090000Z|DTEND:20260501T100000Z"), "2026-12-25"},
	{"midnights in a Windows zone", file(`DTSTART;TZID="China Standard Time":20261001T000000|` +
		`DTEND;TZID="China Standard Time":20261003T000000`), "2026-10-01 2026-10-02"},
	{"midnights in UTC", file("DTSTART:20261224T230000Z|DTEND:20261225T230000Z"), "2026-12-25"},
	{"Outlook's midnights of another zone",
		file("DTSTART:20261225T050000Z|DTEND:20261226T050000Z|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"), "2026-12-25"},
	{"from noon to noon", file("DTSTART:20261224T120000|DTEND:20261226T120000"), "2026-12-25"},
	{"yearly since 1601", file("DTSTART:16010501|RRULE:FREQ=YEARLY"), "2026-05-01 2027-05-01 2028-05-01"},
	{"a fourth Thursday", file("DTSTART:20251127|RRULE:FREQ=YEARLY;COUNT=3;BYMONTH=11;BYDAY=4TH"),
		"2026-11-26 2027-11-25"},
	{"until a midnight in UTC", file(christmas + "|RRULE:FREQ=YEARLY;UNTIL=20271224T230000Z"), "2026-12-25 2027-12-25"},
	{"excepted and added", file(christmas + "|RRULE:FREQ=YEARLY|EXDATE;VALUE=DATE:20261225,20271225|RDATE:20270106"),
		"2027-01-06 2028-12-25"},
	{"one repeat moved and one cancelled", file(
		"UID:x|RECURRENCE-ID;VALUE=DATE:20271225|DTSTART:20271227",
		"UID:x|"+christmas+"|RRULE:FREQ=YEARLY",
		"UID:x|RECURRENCE-ID;VALUE=DATE:20281225|DTSTART:20281225|STATUS:CANCELLED"), "2026-12-25 2027-12-27"},
	{"into the first date", file("DTSTART:20251231|DTEND:20260102"), "2026-01-01"},
}

func TestDates(t *testing.T) {
	for _, c := range readable {
		result, err := icsfile.Read("c.ics", strings.NewReader(c.text), options)
		if got := strings.Trim(fmt.Sprint(result.Dates), "[]"); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestWhatIsLeftOutIsTold(t *testing.T) {
	text := file(christmas+"|RRULE:FREQ=YEARLY", "DTSTART:20260501T090000Z", "DTSTART:20260501|STATUS:CANCELLED")
	testenv.Equal(t, "the notes", testenv.Must(icsfile.Read("c.ics", strings.NewReader(text), options)).Notes, []string{
		"events that are cancelled, and were left out: 1",
		"events that last no whole day, and were left out: 1",
		"events that reach before 2026-01-01 or after 2028-12-31, and count only in between: 1",
	})
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"date\n2026-12-25\n": "no iCalendar file",
		strings.TrimSuffix(file(christmas), "END:VCALENDAR\r\n"): "cut short",
		file():                                   "no event that lasts a whole day",
		file("DTSTART:20261332"):                 `event "Day off": DTSTART "20261332" is neither`,
		file(christmas + "|DTEND:20261201"):      "ends before it starts",
		file(christmas + "|RRULE:FREQ=SECONDLY"): "more often than daily",
		file(christmas + "|RRULE:RSCALE=CHINESE;FREQ=YEARLY"):    "cannot be followed",
		file("DTSTART:20260101|RRULE:FREQ=DAILY"):                "limit of 1000",
		file("X-A:" + strings.Repeat("x", icsfile.MaxFileBytes)): "limit of 1 MiB",
	} {
		_, err := icsfile.Read("c.ics", strings.NewReader(text), options)
		if _, refused := refusal.As(err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestRulesThatWouldHangOrCrashAreRefused(t *testing.T) {
	const never = "|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"
	for _, c := range []struct{ lines, want string }{
		{lines: christmas + strings.Repeat(never, 10_000), want: "more days than the limit"},
		{lines: "DTSTART:00010102|DURATION:P99999W|RRULE:FREQ=DAILY", want: "limit of 1000"},
		{lines: christmas + "|RRULE:FREQ=DAILY;BYSETPOS=2" + strings.Repeat(",2", 10_000), want: "limit of 200 bytes"},
		{lines: christmas + "|RRULE:FREQ=MONTHLY;BYDAY=53MO", want: "no more than 5"},
		{lines: christmas + "|RRULE:FREQ=YEARLY;BYMONTH=1;BYDAY=-53MO", want: "no more than 5"},
		{lines: christmas + "|RRULE:FREQ=YEARLY;BYEASTER=999", want: "BYEASTER is no part"},
	} {
		_, err := icsfile.Read("c.ics", strings.NewReader(file(c.lines)), options)
		if _, refused := refusal.As(err); !refused || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
}

func TestRulesThatEndCountOnlyUntilThen(t *testing.T) {
	ending := strings.Repeat("|RRULE:FREQ=YEARLY;COUNT=2|RRULE:FREQ=YEARLY;UNTIL=20271231", 50)
	result := testenv.Must(icsfile.Read("c.ics", strings.NewReader(file(christmas+ending)), options))
	testenv.Equal(t, "the result", fmt.Sprint(result.Dates, result.Notes), "[2026-12-25 2027-12-25] []")
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, err := icsfile.Read("c.ics", strings.NewReader(text), options)
		if err != nil {
			if _, refused := refusal.As(err); !refused {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		dates := result.Dates
		inRange := dates[0] >= options.From && dates[len(dates)-1] <= options.Until
		if !inRange || !slices.IsSorted(dates) || len(dates) > catalog.MaxListItems {
			t.Fatalf("got the dates %v", dates)
		}
	})
}
