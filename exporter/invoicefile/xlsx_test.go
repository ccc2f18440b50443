package invoicefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"poolmeter/internal/testenv"
)

func openXLSX(t *testing.T, file []byte) *excelize.File {
	book := testenv.Must(excelize.OpenReader(bytes.NewReader(file)))
	t.Cleanup(func() { testenv.Check(t, book.Close()) })
	return book
}

func readSheet(book *excelize.File, name string) []row {
	return rowsByHeader(testenv.Must(book.GetRows(name, excelize.Options{RawCellValue: true})))
}

func TestXLSXAddsUp(t *testing.T) {
	march := closeMonths(t).march
	book := openXLSX(t, export(t, "xlsx", march...))
	wantSheets := []string{"Summary", "Lines", "Chargeback", "Teams", "Coverage", "Hourly"}
	testenv.Equal(t, "sheets", book.GetSheetList(), wantSheets)
	for _, inv := range march {
		rowsIn := func(sheet string) []row { return where(readSheet(book, sheet), "number", invoiceNumber(inv)) }
		checkSum(t, "Summary", rowsIn("Summary"), "total", inv.Total.Rat())
		checkSum(t, "Lines", rowsIn("Lines"), "amount", inv.Total.Rat())
		for _, sheet := range []string{"Chargeback", "Teams", "Hourly"} {
			checkSum(t, sheet, rowsIn(sheet), "amount", inv.Subtotal.Rat())
		}
	}
}

func TestXLSXCellsHaveTypes(t *testing.T) {
	book := openXLSX(t, export(t, "xlsx", closeMonths(t).march...))
	check := func(sheet, cell, stored, shown string, kind excelize.CellType) {
		what := sheet + "!" + cell
		raw := excelize.Options{RawCellValue: true}
		testenv.Equal(t, what+" as stored", testenv.Must(book.GetCellValue(sheet, cell, raw)), stored)
		testenv.Equal(t, what+" as shown", testenv.Must(book.GetCellValue(sheet, cell)), shown)
		testenv.Equal(t, what+"'s type", testenv.Must(book.GetCellType(sheet, cell)), kind)
		testenv.Equal(t, what+"'s formula", testenv.Must(book.GetCellFormula(sheet, cell)), "")
	}
	// A cell without a type is a number.
	isNumber := func(sheet, cell, stored, shown string) { check(sheet, cell, stored, shown, excelize.CellTypeUnset) }
	isText := func(sheet, cell, text string) { check(sheet, cell, text, text, excelize.CellTypeInlineString) }

	isNumber("Lines", "M2", "1824.00", "1,824.00")
	isNumber("Summary", "H3", "40010", "40,010")
	isNumber("Summary", "J2", "46131.00000000000", "2026-04-19")
	isNumber("Hourly", "L2", "46082.04166666667", "2026-03-01 01:00")
	isText("Summary", "P2", "@Buyer & <Sons>")
	isText("Chargeback", "H2", "007")
	isText("Chargeback", "I2", "'ops_x0041_")
	isText("Chargeback", "H3", "=1+1")
}

func TestXLSXContinuesAFullSheet(t *testing.T) {
	invoices := closeMonths(t).march[1:]
	want := readSheet(openXLSX(t, export(t, "xlsx", invoices...)), "Hourly")
	otherSheets := len(workbookTables) - 1
	for rowsPerSheet, hourlySheets := range map[int]int{len(want): 1, len(want) - 1: 2, 300: 3} {
		var file bytes.Buffer
		testenv.Check(t, writeWorkbook(&file, invoices, rowsPerSheet))
		book := openXLSX(t, file.Bytes())
		testenv.Equal(t, "sheets", len(book.GetSheetList()), otherSheets+hourlySheets)
		got := readSheet(book, "Hourly")
		testenv.Equal(t, "rows of the first", len(got), rowsPerSheet)
		for number := 2; number <= hourlySheets; number++ {
			got = append(got, readSheet(book, fmt.Sprint("Hourly ", number))...)
		}
		testenv.Equal(t, "rows", got, want)
	}
}

func TestXLSXColumnsFitTheirCells(t *testing.T) {
	name := strings.Repeat("报表", 15)
	book := openXLSX(t, export(t, "xlsx", draftWithQueues(t, name)))
	header := testenv.Must(book.GetRows("Chargeback"))[0]
	width := testenv.Must(book.GetColWidth("Chargeback", columnLetters(slices.Index(header, "queue"))))
	testenv.Equal(t, "has room for 30 wide characters", width >= 60, true)
}
