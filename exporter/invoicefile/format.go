// Package invoicefile writes invoices as files for customers and other programs: PDF, XLSX, CSV and FOCUS.
// Each invoice must come with its Detail. It also writes teams' statements, as PDF and XLSX.
package invoicefile

import (
	"io"
	"slices"

	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// Options are the settings of the formats.
type Options struct {
	// FontPath names a font (.ttf, .otf or .ttc) for characters that the built-in one lacks.
	// The system's fonts are searched for those that it lacks too, or if it is empty.
	FontPath string
}

// Format is a kind of file.
type Format struct {
	Name      string // as given to -o
	FileName  string
	MediaType string
	Binary    bool
	// Write puts any number of invoices into one file.
	Write func(w io.Writer, invoices []*invoice.Invoice, options Options) error
	// WriteStatement is nil in a format that has no statements.
	WriteStatement func(w io.Writer, s *statement.Statement, options Options) error
}

// Formats lists every format.
var Formats = []Format{
	{
		Name:           "pdf",
		FileName:       "invoice.pdf",
		MediaType:      "application/pdf",
		Binary:         true,
		Write:          writePDF,
		WriteStatement: writeStatementPDF,
	},
	{
		Name:           "xlsx",
		FileName:       "invoice.xlsx",
		MediaType:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
		Binary:         true,
		Write:          writeXLSX,
		WriteStatement: writeStatementXLSX,
	},
	{Name: "csv", FileName: "lines.csv", MediaType: csvType, Write: linesTable.writeForExcel},
	{Name: "chargeback-csv", FileName: "chargeback.csv", MediaType: csvType, Write: chargebackTable.writeForExcel},
	{Name: "hourly-csv", FileName: "hourly.csv", MediaType: csvType, Write: hourlyTable.writeForExcel},
	{Name: "focus", FileName: "focus.csv", MediaType: csvType, Write: focusTable.writePlainCSV},
	{Name: "focus-by-queue", FileName: "by-queue-focus.csv", MediaType: csvType, Write: focusByQueueTable.writePlainCSV},
}

// Find returns the format with a name.
func Find(name string) (Format, bool) {
	for _, format := range Formats {
		if format.Name == name {
			return format, true
		}
	}
	return Format{}, false
}

// Names lists the formats' names.
func Names(formats []Format) []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return names
}

// StatementFormats lists the formats that have statements.
func StatementFormats() []Format {
	return slices.DeleteFunc(slices.Clone(Formats), func(format Format) bool { return format.WriteStatement == nil })
}
