package usagefile

import (
	"fmt"
	"io"
	"math"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// table is a file or a sheet from its header on.
type table struct {
	*layout
	rows rowSource

	// separator is set for text.
	separator rune

	inWorkbook bool
	// serialEpoch is set for a workbook.
	serialEpoch civil.Date
}

// mayEndInTotal is false for rows that came without a header, which a program made.
func (t *table) mayEndInTotal() bool { return t.header.line > 0 }

// row is the trimmed cells of one row, with its line in the file.
type row struct {
	cells []string
	line  int
}

type rowSource interface {
	// next returns the next row that is not blank, which is valid until the next call, or else io.EOF.
	next() (row, error)
}

func trimCells(cells []string) (blank bool) {
	blank = true
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		if !isVisibleASCII(cell[0]) || !isVisibleASCII(cell[len(cell)-1]) {
			cells[i] = strings.TrimSpace(cell)
		}
		blank = blank && cells[i] == ""
	}
	return blank
}

func isVisibleASCII(c byte) bool { return ' ' < c && c <= '~' }

// givenRows are rows that are already in cells.
type givenRows struct {
	rows [][]string
	line int
}

func (r *givenRows) next() (row, error) {
	if r.line == len(r.rows) {
		return row{}, io.EOF
	}
	r.line++
	return row{cells: r.rows[r.line-1], line: r.line}, nil
}

// rowReader takes the rows of one shape of file.
type rowReader interface {
	// preview is shown the first rows before any is read.
	preview(rows []row)
	read(row) error
	finish() error
}

func (im *Import) newRowReader(f *file, t *table) (rowReader, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	t.describe(&f.FileDescription)
	if t.separator != 0 {
		f.Separator = string(t.separator)
	}
	switch t.shape {
	case meter.ScanRows:
		return newScanReader(im, f, t), nil
	case meter.JobRows:
		return newJobReader(im, f, t)
	case meter.BillRows:
		return newBillReader(im, f, t), nil
	case meter.WideRows:
		return newWideReader(im, f, t)
	default:
		return newUsageReader(im, f, t), nil
	}
}

func (im *Import) readTable(f *file, t *table) error {
	f.headers = keptCells(t.header.cells)
	reader, err := im.newRowReader(f, t)
	if err != nil {
		if first, err := t.rows.next(); err == nil {
			f.firstRow = keptCells(first.cells)
		}
		return refuse(f.at(t.header.line, err))
	}
	bad := badRows{file: f, table: t}
	previewed := false
	for b := range batches(t.rows) {
		if !previewed {
			reader.preview(b.rows)
			previewed = true
			if len(b.rows) > 0 {
				f.firstRow = keptCells(b.rows[0].cells)
			}
		}
		for _, next := range b.rows {
			if next.line > math.MaxInt32 {
				return refuse(fmt.Errorf("%s is %w of %d rows", f.Name, meter.ErrOverLimit, math.MaxInt32))
			}
			if err := reader.read(next); err != nil {
				bad.add(next, err)
			} else {
				bad.noteGoodRow()
				f.Rows++
			}
			if len(bad.causes) >= maxBadRows {
				return bad.refuseWith(fmt.Errorf("%s: the check stopped after %d bad rows", f.Name, maxBadRows))
			}
			if err := im.spool.relieve(); err != nil {
				return err
			}
		}
		if isFailure(b.err) {
			return bad.refuseWith(fmt.Errorf("%s: %w", f.Name, b.err))
		}
	}
	err = reader.finish()
	if err != nil || len(bad.causes) > 0 {
		return bad.refuseWith(err)
	}
	return nil
}

// at says where in the file an error is. Rows that came without a header have no line for it.
func (f *file) at(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return fmt.Errorf("%s, row %d: %w", f.Name, line, err)
}

// checkSurplus lets a row have more cells than the header only if they are empty, and hide no shift of its numbers.
func (t *table) checkSurplus(cells []string, numbers []int) error {
	width := len(t.names)
	if len(cells) <= width {
		return nil
	}
	allDigits := func(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }
	for _, position := range numbers {
		if t.separator == ',' && position != absent && allDigits(cells[position]) && allDigits(cells[position+1]) {
			return fmt.Errorf("%w; if %s,%s is one number, put it in quotes",
				t.wrongWidth(cells), cells[position], cells[position+1])
		}
	}
	if strings.Join(cells[width:], "") != "" {
		return t.wrongWidth(cells)
	}
	return nil
}

func (t *table) wrongWidth(cells []string) error {
	return fmt.Errorf("it has %d cells, but the header has %d; it begins %s",
		len(cells), len(t.names), catalog.Quote(cells[0]))
}
