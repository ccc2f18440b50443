package usagefile

import (
	"strings"
	"testing"

	"poolmeter/internal/refusal"
)

func TestNumbersThatReadTwoWays(t *testing.T) {
	const ambiguous = ""
	for _, c := range []struct{ separator, number, other, given, want string }{
		{separator: ",", number: "1.234", other: "1", want: "1.234"},
		{separator: ",", number: `"1,234"`, other: "1", want: "1234"},
		{separator: ",", number: `"1,234"`, other: `"0,5"`, want: "1.234"},
		{separator: ";", number: "1,024", other: "960", want: ambiguous},
		{separator: ";", number: "1,024 cores", other: "960", want: ambiguous},
		{separator: ";", number: "1.234", other: "1", want: ambiguous},
		{separator: ";", number: "1.234", other: "0.5", want: "1.234"},
		{separator: ";", number: "1.234", other: "0,125", want: "1234"},
		{separator: ";", number: "1,234", other: "1234.567", want: "1234"},
		{separator: ";", number: "1.234", other: "1", given: DecimalComma, want: "1234"},
		{separator: "\t", number: "1.234", other: "1", want: ambiguous},
		{separator: "|", number: "1,234", other: "1", want: ambiguous},
		{separator: "\t", number: "1,234", other: "1", given: DecimalPoint, want: "1234"},
	} {
		text := strings.ReplaceAll(header+"2026-03-01 09:00Z,etl,,", ",", c.separator) + c.number + c.separator + c.other
		got := read(Options{Decimal: c.given}, text)
		if c.want == ambiguous {
			got.refused(t, "is ambiguous", refusal.DecimalMark)
		} else if got.err != nil || got.facts[0] != "03-01 09:00:00 etl/ used "+c.want {
			t.Errorf("%+v: got %v, %v", c, got.facts, got.err)
		}
	}
	read(Options{Decimal: DecimalComma}, header+"2026-03-01,etl,,0.5,").refused(t, "does not fit the decimal mark")
}

func TestLaterNumbersOnceAFileHasShownItsPoint(t *testing.T) {
	text := strings.ReplaceAll(header, ",", ";") + "2026-03-01 09:00Z;etl;;1.234;\n2026-03-01 09:01Z;etl;;0.5;\n" +
		"2026-03-01 09:02Z;etl;;2.345;\n"
	read(Options{}, text).want(t,
		"03-01 09:00:00 etl/ used 1.234", "03-01 09:01:00 etl/ used 0.5", "03-01 09:02:00 etl/ used 2.345")
	read(Options{}, text+"2026-03-01 09:03Z;etl;;0,5;\n").refused(t, `"1.234" is ambiguous`, refusal.DecimalMark)
}

func TestQuantitiesAndUnitWords(t *testing.T) {
	const row = header + "2026-03-01 09:00Z,etl,,"
	for text, want := range map[string]string{
		"500m": "0.5", "1500m": "1.5", "0.5m": "0.001", "250400000n": "0.25", "250500u": "0.251", "1.5k": "1500",
		"12 cores": "12", "1 Core": "1", "12CU": "12", "0.5 vCPUs": "0.5", "8\u00a0GPUs": "8", "4核": "4",
		`"1,024 CUs"`: "1024", "500 millicores": "0.5", "500 mCPU": "0.5", "500m CPU": "0.5",
	} {
		t.Run(text, func(t *testing.T) { read(Options{}, row+text+",").want(t, "03-01 09:00:00 etl/ used "+want) })
	}
	for _, text := range []string{"12 GB", "512Mi", "50%", "12 CU-hours", "cores", "-500m", "5 min", "12 MCU"} {
		read(Options{}, row+text+",").refused(t, "is not a number")
	}
	read(Options{}, row+"1.02 K,").refused(t, "was rounded for display")
}
