package invoicefile

import (
	"bytes"
	"fmt"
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
	return byHeader(testenv.Must(book.GetRows(name, excelize.Options{RawCellValue: true})))
}

func TestXLSXAddsUp(t *testing.T) {
	w := newWorld(t)
	book := openXLSX(t, export(t, "xlsx", w.march...))
	testenv.Equal(t, "sheets", book.GetSheetList(), []string{"Summary", "Lines", "Chargeback", "Teams", "Coverage", "Hourly"})
	for _, inv := range w.march {
		own := func(sheet string) []row { return where(readSheet(book, sheet), "number", number(inv)) }
		addsUp(t, "Summary", own("Summary"), "total", inv.Total.Rat())
		addsUp(t, "Lines", own("Lines"), "amount", inv.Total.Rat())
		for _, sheet := range []string{"Chargeback", "Teams", "Hourly"} {
			addsUp(t, sheet, own(sheet), "amount", inv.Subtotal.Rat())
		}
	}
}

func TestXLSXCellsHaveTypes(t *testing.T) {
	book := openXLSX(t, export(t, "xlsx", newWorld(t).march...))
	for _, c := range []struct {
		sheet, cell, stored, shown string
		kind                       excelize.CellType // numbers have none
	}{
		{"Lines", "M2", "1824.00", "1,824.00", excelize.CellTypeUnset},
		{"Summary", "H3", "40010", "40,010", excelize.CellTypeUnset},
		{"Summary", "J2", "46131.00000000000", "2026-04-19", excelize.CellTypeUnset},
		{"Hourly", "L2", "46082.04166666667", "2026-03-01 01:00", excelize.CellTypeUnset},
		{"Summary", "P2", "@Buyer & <Sons>", "@Buyer & <Sons>", excelize.CellTypeInlineString},
		{"Chargeback", "H2", "007", "007", excelize.CellTypeInlineString},
		{"Chargeback", "I2", "'ops_x0041_", "'ops_x0041_", excelize.CellTypeInlineString},
		{"Chargeback", "H3", "=1+1", "=1+1", excelize.CellTypeInlineString},
	} {
		what := c.sheet + "!" + c.cell
		testenv.Equal(t, what+" as stored", testenv.Must(book.GetCellValue(c.sheet, c.cell, excelize.Options{RawCellValue: true})), c.stored)
		testenv.Equal(t, what+" as shown", testenv.Must(book.GetCellValue(c.sheet, c.cell)), c.shown)
		testenv.Equal(t, what+"'s type", testenv.Must(book.GetCellType(c.sheet, c.cell)), c.kind)
		testenv.Equal(t, what+"'s formula", testenv.Must(book.GetCellFormula(c.sheet, c.cell)), "")
	}
}

func TestXLSXContinuesAFullSheet(t *testing.T) {
	invoices := newWorld(t).march[1:]
	want := readSheet(openXLSX(t, export(t, "xlsx", invoices...)), "Hourly")
	for rowsPerSheet, sheets := range map[int]int{len(want): 1, len(want) - 1: 2, 300: 3} {
		var file bytes.Buffer
		testenv.Check(t, writeWorkbook(&file, invoices, rowsPerSheet))
		book := openXLSX(t, file.Bytes())
		testenv.Equal(t, "hourly sheets", len(book.GetSheetList())-5, sheets)
		got := readSheet(book, "Hourly")
		testenv.Equal(t, "rows of the first", len(got), rowsPerSheet)
		for part := 2; part <= sheets; part++ {
			got = append(got, readSheet(book, fmt.Sprint("Hourly ", part))...)
		}
		testenv.Equal(t, "rows", got, want)
	}
}
