package invoicefile

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"

	"poolmeter/rating"
)

const csvType = "text/csv; charset=utf-8"

// writeForExcel starts with a byte order mark, without which Excel reads the file in the system's code page.
func (t table) writeForExcel(w io.Writer, invoices []*rating.Invoice, options Options) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return t.writeCSV(w, invoices, options)
}

func (t table) writeCSV(w io.Writer, invoices []*rating.Invoice, _ Options) error {
	out := csv.NewWriter(w)
	if err := out.Write(t.header()); err != nil {
		return err
	}
	for record := range t.records(invoices) {
		for i, c := range t.columns {
			if c.kind == textCell {
				record[i] = asText(record[i])
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// asText puts an apostrophe before what a spreadsheet would take for a formula.
// Text that starts with one gets another, so that a script can always take off the first.
func asText(text string) string {
	if first, _ := utf8.DecodeRuneInString(text); strings.ContainsRune("=+-@＝＋－＠'\t\r\n ", first) {
		return "'" + text
	}
	return text
}
