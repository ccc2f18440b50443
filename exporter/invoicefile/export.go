package invoicefile

import (
	"io"
	"slices"

	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// Export is a format as a server offers it for download, with the server's options.
type Export struct {
	Name, MediaType string
	FileName        func(*invoice.Invoice) string
	Write           func(io.Writer, []*invoice.Invoice) error
	// WriteStatement is nil in a format that has no statements.
	WriteStatement func(io.Writer, *statement.Statement) error
}

// Exports offers every format. It asks for the options at each download, since a reload can change them.
func Exports(options func() Options) []Export {
	var exports []Export
	for _, format := range Formats {
		export := Export{
			Name:      format.Name,
			MediaType: format.MediaType,
			FileName:  func(inv *invoice.Invoice) string { return BaseName(inv) + "-" + format.FileName },
			Write: func(w io.Writer, invoices []*invoice.Invoice) error {
				return format.Write(w, invoices, options())
			},
		}
		if format.WriteStatement != nil {
			export.WriteStatement = func(w io.Writer, s *statement.Statement) error {
				return format.WriteStatement(w, s, options())
			}
		}
		exports = append(exports, export)
	}
	return exports
}

// ForStatements returns the exports that have statements.
func ForStatements(exports []Export) []Export {
	return slices.DeleteFunc(slices.Clone(exports), func(export Export) bool { return export.WriteStatement == nil })
}
