// Package report shapes results for output. Each view is the JSON that scripts read, and writes itself as text for people.
package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// View is a result that can be encoded as JSON, or else shown as text.
type View interface{ Text() string }

// Page builds text from lines and tables.
type Page struct{ strings.Builder }

// Linef adds a line.
func (p *Page) Linef(format string, args ...any) { p.WriteString(fmt.Sprintf(format, args...) + "\n") }

// Gap adds a blank line, unless the page is empty.
func (p *Page) Gap() {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
}

// Table adds rows under headings. A heading that starts with ">" aligns its column to the right.
// A nil row draws a rule.
func (p *Page) Table(headings []string, rows [][]string) {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "  ", ""
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	header, columns := make(table.Row, len(headings)), []table.ColumnConfig{}
	for i, heading := range headings {
		var right bool
		if header[i], right = strings.CutPrefix(heading, ">"); right {
			columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	t.AppendHeader(header)
	t.SetColumnConfigs(columns)
	for _, cells := range rows {
		if cells == nil {
			t.AppendSeparator()
			continue
		}
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = cell
		}
		t.AppendRow(row)
	}
	p.Gap()
	p.WriteString(t.Render() + "\n")
}

// Grouped sets off the thousands of a decimal number.
func Grouped(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for at := len(whole) - 3; at > 0 && number[at-1] != '-'; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}

// Count prints a whole number for people.
func Count[T ~int | ~int64](n T) string { return Grouped(fmt.Sprint(int64(n))) }

// Time is an instant on a clock. In JSON it is RFC 3339, or null if it has not happened.
type Time struct {
	At   civil.Instant
	Zone *civil.Zone
}

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.At == civil.Never {
		return []byte("null"), nil
	}
	return fmt.Appendf(nil, "%q", t.Zone.Time(t.At).Format(time.RFC3339)), nil
}

func (t Time) String() string {
	if t.At == civil.Never {
		return "-"
	}
	return t.Zone.Format(t.At)
}

// Zoned is String with the zone's name.
func (t Time) Zoned() string { return fmt.Sprintf("%s (%s)", t, t.Zone) }

// after is String without the date, if that is the same as an earlier time's.
func (t Time) after(earlier Time) string {
	if t.At != civil.Never && t.Zone.Date(t.At) == t.Zone.Date(earlier.At) {
		_, clock, _ := strings.Cut(t.String(), " ")
		return clock
	}
	return t.String()
}

// CU is a measurement. In JSON it is a number, or null if it is missing.
type CU catalog.MilliCU

// MarshalJSON implements json.Marshaler.
func (c CU) MarshalJSON() ([]byte, error) {
	if catalog.MilliCU(c) == meter.Missing {
		return []byte("null"), nil
	}
	return catalog.MilliCU(c).MarshalJSON()
}

func (c CU) String() string {
	if catalog.MilliCU(c) == meter.Missing {
		return "missing"
	}
	return Grouped(catalog.MilliCU(c).String())
}

// marked notes that a figure was not measured.
func marked(value fmt.Stringer, assumed bool) string {
	if assumed {
		return value.String() + " (assumed)"
	}
	return value.String()
}

// each converts a list. The result is never nil, so that it is [] in JSON.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
