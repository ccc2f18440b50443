package usagefile

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"poolmeter/catalog"
	"poolmeter/meter"
)

const clean = header + `2026-03-01T00:00:00+01:00,etl,Büro,12.5,
2026-03-01T00:01:00+01:00,etl,,1234.25,2048
2026-03-01T09:00:00+01:00,etl,Büro,0,
`

var cleanFacts = []string{
	"02-28 23:01:00 etl/ used 1234.25",
	"02-28 23:00:00 etl/büro used 12.5",
	"02-28 23:01:00 etl/ actual 2048",
	"03-01 08:00:00 etl/büro used 0",
}

func forms() map[string]string {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	times := func(a, b, c string) string {
		return edit("2026-03-01T00:00:00+01:00", a, "2026-03-01T00:01:00+01:00", b, "2026-03-01T09:00:00+01:00", c)
	}
	utf16 := func(order unicode.Endianness, text string) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
	}
	lines := strings.SplitAfter(clean, "\n")
	return map[string]string{
		"clean":                 clean,
		"gzip":                  zipped(clean),
		"BOM":                   "\ufeff" + clean,
		"UTF-16 from Excel":     utf16(unicode.LittleEndian, edit(",", "\t", "\n", "\r\n")),
		"UTF-16, big-endian":    utf16(unicode.BigEndian, clean),
		"CRLF":                  edit("\n", "\r\n"),
		"CR":                    edit("\n", "\r"),
		"no last line end":      strings.TrimSpace(clean),
		"semicolons":            edit(",", ";"),
		"decimal commas":        "sep=;\n" + edit(",", ";", ".", ","),
		"quoted commas":         edit("12.5", `"12,5"`, "1234.25", `"1234,25"`),
		"tabs":                  edit(",", "\t"),
		"case and spaces":       edit(",", " , ", "time", " Time", "used_cu", "Used CU", "etl", "ETL", "Büro", "BU\u0308RO"),
		"blank rows":            edit("\n", "\n\n,,,,\n  \n"),
		"title":                 "Usage, \"March\n\n" + clean,
		"title like a header":   "Pool,etl,Status,final\n" + clean,
		"extra columns":         edit("actual_cu\n", "actual_cu,note\n", "\n", ",\"a, \"\"b\"\"\nc\"\n"),
		"dropped last cells":    edit(",\n", "\n"),
		"thousands":             edit("1234.25", `"1,234.25"`, "2048", `"2,048"`),
		"thousands with dots":   edit(",", ";", "12.5", "12,5", "1234.25", "1.234,25", "2048", "2.048"),
		"thousands with space":  edit("1234.25", "1\u202f234.25", "2048", "2'048"),
		"exponents":             edit("1234.25", "1.23425E+03"),
		"slashes":               times("2026/3/1 0:00", "2026/3/1 0:01", "2026/3/1 9:00"),
		"Unix seconds":          times("1772319600", "1772319660", "1772352000"),
		"Unix milliseconds":     times("1772319600000", "1772319660000", "1772352000000"),
		"rows reversed":         header + lines[3] + lines[2] + lines[1],
		"joined files":          header + lines[1] + "\ufeff" + header + lines[2] + lines[3],
		"Unix microseconds":     times("1772319600000000", "1772319660000000", "1772352000000000"),
		"Unix nanoseconds":      times("1772319600000000000", "1772319660000000000", "1772352000000000000"),
		"zone names":            times("2026-03-01 07:00 +0800 CST", "2026-03-01 08:01 Asia/Tokyo", "2026-03-01T08:00[UTC]"),
		"serial dates":          times("46082", "46082.000694444446", "46082.375"),
		"timestamp":             edit("time", "timestamp"),
		"_time":                 edit("time", "_time"),
		"date":                  edit("time", "Date"),
		"date and time":         edit("time", "date,time", "T0", ",0"),
		"units":                 edit("12.5", "12500m", "1234.25", "1234.25 cores", "2048", "2Ki"),
		"nulls":                 edit(",,", ",NULL,", "12.5,", `12.5,\N`, ",0,", ",0,N/A"),
		"total with a time":     clean + "2026-03-01 09:00,etl,Total,1246.75,",
		"total as a pool":       clean + "2026-03-01 09:00,TOTAL,,1246.75,",
		"n/a":                   edit(",0,", ",0,n/a"),
		"total":                 clean + "Total,,,1246.75,2048\n\n",
		"total in a later cell": clean + ",,Grand total:,1246.75,\n",
		"joined, with totals":   header + lines[1] + "Total,,,12.5,\n" + header + lines[2] + lines[3],
		"column order": "actual_cu,used_cu,queue,pool,time\n,12.5,Büro,etl,2026-03-01\n" +
			"2048,1234.25,,etl,2026-03-01 00:01\n,0,Büro,etl,2026-03-01 09:00\n",
	}
}

func TestEveryFormGivesTheSameFacts(t *testing.T) {
	for name, text := range forms() {
		t.Run(name, func(t *testing.T) { read(Options{}, text).want(t, cleanFacts...) })
	}
}

func FuzzImport(f *testing.F) {
	for _, text := range forms() {
		f.Add(text, false)
	}
	f.Add("Time,a,{queue=\"b\"}\n46083.375,500m,2 cores\nTotal,1,2", true)
	f.Fuzz(func(t *testing.T, text string, wide bool) {
		im := New(history, now, Options{Wide: wide, Pool: "etl"})
		defer im.Close()
		if err := im.Read("u.csv", strings.NewReader(text)); err != nil {
			wantRefusalIfAny(t, err)
			return
		}
		err := im.Blocks(func(d meter.Delivery) error {
			for _, series := range d.Block.Series {
				for i, p := range series.Points {
					inOrder := i == 0 || series.Points[i-1].At < p.At
					inRange := p.CU >= 0 && p.CU <= catalog.MaxCU.Milli()
					if !inOrder || !inRange || !d.Block.Bounds().Contains(p.At) || p.At > now {
						t.Fatalf("the block of %s has the point %+v", d.Block.Hour, p)
					}
				}
			}
			return nil
		})
		wantRefusalIfAny(t, err)
	})
}
