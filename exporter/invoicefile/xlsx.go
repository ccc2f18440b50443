package invoicefile

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/xuri/excelize/v2"

	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
)

// A workbook is made in two steps. Here excelize makes it with its styles and headers, and xlsx_rows.go then streams
// the rows into that. excelize's own stream writer takes decimals only as floats, and its other writer holds every
// cell in memory.

// maxPlaces is the most decimals of any cell, which are those of a price.
const maxPlaces = 10

// textFormat is Excel's built-in format "@". It keeps =1+1 from becoming a formula when its cell is edited.
const textFormat = 49

// maxRowsPerSheet leaves a row for the header.
const maxRowsPerSheet = excelize.TotalRows - 1

var workbookTables = []table{summaryTable, linesTable, chargebackTable, teamsTable, coverageTable, hourlyTable}

type workbook struct {
	*excelize.File
	sheets []sheet
	styles cellStyles
}

// cellStyles holds the numbers by which a workbook knows its styles.
type cellStyles struct {
	textHeader, numberHeader int
	text, serial, date, time int
	decimal                  [maxPlaces + 1]int // by decimal places
}

// sheet is as many rows of a table as Excel allows.
type sheet struct {
	table    table
	rowCount int
	// nextRecord is shared by all sheets of the table.
	nextRecord func() ([]string, bool)
}

func writeXLSX(w io.Writer, invoices []*invoice.Invoice, _ Options) error {
	return writeWorkbook(w, invoices, maxRowsPerSheet)
}

func writeWorkbook(w io.Writer, invoices []*invoice.Invoice, rowsPerSheet int) error {
	var tables []filledTable
	for _, table := range workbookTables {
		table = table.withUnits(invoices)
		tables = append(tables, filledTable{table: table, records: table.records(invoices)})
	}
	return writeTables(w, fileTitle(invoices), tables, rowsPerSheet)
}

// filledTable is a table with the cells of its rows, in the order of its columns.
type filledTable struct {
	table   table
	records iter.Seq[[]string]
}

// measure counts the rows, and widens the columns for them. A spreadsheet cuts off text that does not fit, and shows
// ### for a number.
func (f filledTable) measure() (fitted table, rowCount int) {
	const maxWidthChars, marginChars, filterButtonChars = 80, 3, 5
	fitted = f.table
	fitted.columns = slices.Clone(f.table.columns)
	widen := func(c *column, chars int) { c.widthChars = max(c.widthChars, float64(min(chars, maxWidthChars))) }
	for i := range fitted.columns {
		widen(&fitted.columns[i], len(fitted.columns[i].name)+filterButtonChars)
	}
	for record := range f.records {
		rowCount++
		for i, cell := range record {
			column := &fitted.columns[i]
			switch column.kind {
			case textCell:
				widen(column, text.StringWidth(cell)+marginChars)
			case decimalCell:
				widen(column, len(report.Grouped(cell))+marginChars)
			default:
			}
		}
	}
	return fitted, rowCount
}

func writeTables(w io.Writer, title string, tables []filledTable, rowsPerSheet int) error {
	book := &workbook{File: excelize.NewFile()}
	defer book.Close()
	if err := book.addStyles(); err != nil {
		return err
	}
	if err := book.SetDocProps(&excelize.DocProperties{Creator: "poolmeter", Title: title}); err != nil {
		return err
	}
	for _, filled := range tables {
		// A sheet states its size before its rows, so they are gone through twice.
		fitted, rowCount := filled.measure()
		nextRecord, stop := iter.Pull(filled.records)
		defer stop()
		whole := sheet{table: fitted, rowCount: rowCount, nextRecord: nextRecord}
		if err := book.addSheets(whole, rowsPerSheet); err != nil {
			return err
		}
	}
	return book.writeWithRows(w)
}

func (b *workbook) addStyles() error {
	var failures error
	add := func(style excelize.Style) int {
		id, err := b.NewStyle(&style)
		failures = errors.Join(failures, err)
		return id
	}
	// The indent keeps text apart from a number on its left.
	textAlignment := &excelize.Alignment{Horizontal: "left", Indent: 1}
	b.styles.textHeader = add(headerStyle(textAlignment))
	b.styles.numberHeader = add(headerStyle(&excelize.Alignment{Horizontal: "right", Indent: 2})) // beside its filter
	b.styles.text = add(excelize.Style{NumFmt: textFormat, Alignment: textAlignment})
	b.styles.serial = add(numberStyle("0"))
	b.styles.date = add(numberStyle("yyyy-mm-dd"))
	b.styles.time = add(numberStyle("yyyy-mm-dd hh:mm"))
	b.styles.decimal[0] = add(numberStyle("#,##0"))
	for places := 1; places <= maxPlaces; places++ {
		b.styles.decimal[places] = add(numberStyle("#,##0." + strings.Repeat("0", places)))
	}
	return failures
}

func numberStyle(format string) excelize.Style { return excelize.Style{CustomNumFmt: &format} }

// headerStyle names the font of the other cells, without which LibreOffice takes one with serifs.
func headerStyle(alignment *excelize.Alignment) excelize.Style {
	return excelize.Style{
		Font:      &excelize.Font{Family: "Calibri", Size: 11, Bold: true, Color: "FFFFFF"},
		Fill:      excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"1B3A5C"}},
		Alignment: alignment,
	}
}

// addSheets spreads a whole table over as many sheets as it takes, and at least one.
func (b *workbook) addSheets(whole sheet, rowsPerSheet int) error {
	rowsLeft := whole.rowCount
	for number := 1; number == 1 || rowsLeft > 0; number++ {
		name := whole.table.title
		if number > 1 {
			name = fmt.Sprintf("%s %d", name, number)
		}
		part := whole
		part.rowCount = min(rowsLeft, rowsPerSheet)
		rowsLeft -= part.rowCount
		if err := b.createSheet(name); err != nil {
			return err
		}
		b.sheets = append(b.sheets, part)
		if err := b.addHeader(name, part); err != nil {
			return err
		}
	}
	return nil
}

func (b *workbook) createSheet(name string) error {
	if len(b.sheets) == 0 {
		return b.SetSheetName(b.GetSheetName(0), name) // A new workbook comes with one.
	}
	_, err := b.NewSheet(name)
	return err
}

// addHeader gives a sheet its column widths, and a first row that has filters and stays in view.
func (b *workbook) addHeader(name string, s sheet) error {
	for i, column := range s.table.columns {
		letters := columnLetters(i)
		style := b.styles.numberHeader
		if column.kind == textCell {
			style = b.styles.textHeader
		}
		if err := b.SetColWidth(name, letters, letters, column.widthChars); err != nil {
			return err
		}
		if err := b.SetCellStyle(name, letters+"1", letters+"1", style); err != nil {
			return err
		}
	}
	header := s.table.header()
	allCells := fmt.Sprintf("A1:%s%d", columnLetters(len(header)-1), s.rowCount+1)
	return errors.Join(
		b.SetSheetRow(name, "A1", &header),
		b.SetSheetDimension(name, allCells),
		b.AutoFilter(name, allCells, nil),
		b.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		b.setUpPrinting(name),
	)
}

// setUpPrinting keeps a row on one page, and repeats the header on each.
func (b *workbook) setUpPrinting(name string) error {
	const paperA4 = 9
	layout := excelize.PageLayoutOptions{
		Size: new(paperA4), Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0),
	}
	return errors.Join(
		b.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.SetPageLayout(name, &layout),
		b.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", RefersTo: "'" + name + "'!$1:$1", Scope: name}),
	)
}

func columnLetters(index int) string {
	letters, _ := excelize.ColumnNumberToName(index + 1) // It fails only beyond column XFD.
	return letters
}
