package invoicefile

import (
	"iter"
	"slices"

	"poolmeter/rating/invoice"
)

// table is what a CSV file or a sheet shows of each invoice.
type table struct {
	// hasPoolHours is true if its rows have a pool's hours, and a cell for their unit that needs a column.
	hasPoolHours bool
	title        string
	columns      []column
	rows         func(inv *invoice.Invoice) iter.Seq[row]
}

// row holds cells by their column's name. A cell that does not apply is left out.
type row map[string]string

type column struct {
	name       string
	kind       cellKind
	widthChars float64 // in a sheet, at least
}

// cellKind says how a cell's text is to be read.
type cellKind uint8

const (
	textCell    cellKind = iota
	serialCell           // a whole number that names something, such as a line
	decimalCell          // such as -1234.50
	dateCell             // such as 2026-03-01
	timeCell             // in RFC 3339
)

// withInvoiceColumns puts first the columns that say which invoice a row belongs to, since a file may hold several.
func withInvoiceColumns(columns []column) []column {
	return slices.Concat([]column{
		{name: "account", kind: textCell, widthChars: 20},
		{name: "month", kind: textCell, widthChars: 10},
		{name: "status", kind: textCell, widthChars: 9},
		{name: "number", kind: serialCell, widthChars: 10},
		{name: "currency", kind: textCell, widthChars: 11},
	}, columns)
}

func invoiceCells(inv *invoice.Invoice) row {
	return row{
		"account":  inv.Account.Name.Text,
		"month":    inv.Month.String(),
		"status":   inv.Status(),
		"number":   invoiceNumber(inv),
		"currency": inv.Account.Currency.Code,
	}
}

// withUnits adds a last column for the unit of a table's hours, if any pool counts something else than CUs.
// Other files keep the columns that their readers know.
func (t table) withUnits(invoices []*invoice.Invoice) table {
	hasOwnUnit := func(inv *invoice.Invoice) bool {
		return slices.ContainsFunc(inv.Coverage, func(pool invoice.PoolCoverage) bool { return pool.Unit != "" })
	}
	if t.hasPoolHours && slices.ContainsFunc(invoices, hasOwnUnit) {
		t.columns = append(slices.Clip(t.columns), column{name: "unit", kind: textCell, widthChars: 12})
	}
	return t
}

func (t table) header() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.name
	}
	return names
}

// records yields the rows of all invoices, with their cells in the order of the columns.
func (t table) records(invoices []*invoice.Invoice) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, inv := range invoices {
			shared := invoiceCells(inv)
			for cells := range t.rows(inv) {
				if !yield(t.record(cells, shared)) {
					return
				}
			}
		}
	}
}

// record takes each cell from a row, or else from those that all rows of its invoice share.
func (t table) record(cells, shared row) []string {
	record := make([]string, len(t.columns))
	for i, column := range t.columns {
		cell, ok := cells[column.name]
		if !ok {
			cell = shared[column.name]
		}
		record[i] = cell
	}
	return record
}

// rowsByLine yields the rows of each of an invoice's lines. It holds those of only one line at a time.
func rowsByLine(inv *invoice.Invoice, rowsOfLine func(inv *invoice.Invoice, index int) []row) iter.Seq[row] {
	return func(yield func(row) bool) {
		for i := range inv.Lines {
			if !yieldAll(yield, rowsOfLine(inv, i)) {
				return
			}
		}
	}
}

// yieldAll reports whether the reader wants more.
func yieldAll(yield func(row) bool, rows []row) bool {
	for _, cells := range rows {
		if !yield(cells) {
			return false
		}
	}
	return true
}
