package invoicefile

import "poolmeter/exporter/invoicefile/typeset"

const (
	rowPadding = 3.5
	// plainRowHeight is about what a row of one line takes.
	plainRowHeight = 20.0
	// maxFittedWidth leaves room for names beside the longest numbers.
	maxFittedWidth = 110.0
)

// grid is a table in a PDF.
type grid struct {
	// title is repeated on each further page.
	title   string
	columns []gridColumn
	rows    [][]string
	// total is a last row in bold, or nil.
	total []string
}

func (g *grid) addRow(cells ...string) { g.rows = append(g.rows, cells) }

type gridColumn struct {
	title string
	align typeset.Align
	// widthShare is 0 for a column that is as wide as its cells. The others divide the remaining width by it.
	widthShare float64
}

func nameColumn(title string, widthShare float64) gridColumn {
	return gridColumn{title: title, align: typeset.Left, widthShare: widthShare}
}

func numberColumn(title string) gridColumn { return gridColumn{title: title, align: typeset.Right} }

func amountColumn(currency string) gridColumn { return numberColumn("AMOUNT (" + currency + ")") }

// addGridSection puts a grid under its title and a note, on one page with its first rows.
// Without any rows, it adds nothing.
func (f *pageFlow) addGridSection(g grid, note string) {
	const headerHeight, rowsKeptTogether = 53, 5
	if len(g.rows) == 0 {
		return
	}
	noteHeight := noteStyle.LineHeight() * float64(len(f.Wrap(noteStyle, note, bodyWidth)))
	f.addHeading(g.title, noteHeight+headerHeight+plainRowHeight*float64(min(len(g.rows), rowsKeptTogether)))
	f.addParagraph(noteStyle, note)
	f.y += 3
	f.addGrid(g)
}

// addGrid repeats the header on each page, and divides a row only if it is taller than a page.
func (f *pageFlow) addGrid(g grid) {
	w := gridWriter{flow: f, grid: g, widths: f.columnWidths(g)}
	for n, cells := range g.rows {
		lines := w.wrapRow(bodyStyle, cells)
		height := rowHeight(bodyStyle, lines)
		// Neither the header nor the total may stand alone on a page.
		totalFollows := g.total != nil && n == len(g.rows)-1
		if n == 0 || totalFollows {
			height += plainRowHeight
		}
		if n == 0 {
			f.makeRoom(height)
			w.addHeader()
		} else {
			w.makeRoom(height)
		}
		w.addRow(bodyStyle, lines)
		f.addRule(bodyLeft, thinRule, lightGrey)
	}
	if g.total != nil {
		lines := w.wrapRow(strongStyle, g.total)
		w.makeRoom(rowHeight(strongStyle, lines))
		w.addRow(strongStyle, lines)
	}
}

func (f *pageFlow) columnWidths(g grid) []float64 {
	widths := make([]float64, len(g.columns))
	remaining := bodyWidth + columnGap // No gap follows the last column.
	var allShares float64
	for i, column := range g.columns {
		if column.widthShare == 0 {
			widths[i] = f.fittedWidth(g, i)
		}
		remaining = remaining - widths[i] - columnGap
		allShares += column.widthShare
	}
	for i, column := range g.columns {
		widths[i] += remaining * column.widthShare / allShares
	}
	return widths
}

func (f *pageFlow) fittedWidth(g grid, column int) float64 {
	const slack = 4
	widest := f.Width(captionStyle, g.columns[column].title)
	for _, cells := range g.rows {
		widest = max(widest, f.Width(bodyStyle, cells[column]))
	}
	if g.total != nil {
		widest = max(widest, f.Width(strongStyle, g.total[column]))
	}
	return min(widest+slack, maxFittedWidth)
}

// gridWriter puts one grid on the pages.
type gridWriter struct {
	flow   *pageFlow
	grid   grid
	widths []float64
}

// wrapRow breaks a row into one or more lines, each with a text for every column.
func (w gridWriter) wrapRow(style typeset.Style, cells []string) [][]typeset.Line {
	lines := [][]typeset.Line{make([]typeset.Line, len(cells))}
	for column, cell := range cells {
		for n, text := range w.flow.Wrap(style, cell, w.widths[column]) {
			if n == len(lines) {
				lines = append(lines, make([]typeset.Line, len(cells)))
			}
			lines[n][column] = text
		}
	}
	return lines
}

func rowHeight(style typeset.Style, lines [][]typeset.Line) float64 {
	return float64(len(lines))*style.LineHeight() + 2*rowPadding
}

// makeRoom repeats the title and the header if it has to start a page.
func (w gridWriter) makeRoom(height float64) {
	if w.flow.makeRoom(height) {
		w.flow.addParagraph(strongStyle, w.grid.title+" (continued)")
		w.addHeader()
	}
}

func (w gridWriter) addHeader() {
	titles := make([]string, len(w.grid.columns))
	for i, column := range w.grid.columns {
		titles[i] = column.title
	}
	w.flow.y += rowPadding
	for _, line := range w.wrapRow(captionStyle, titles) {
		w.addLine(captionStyle, line)
	}
	w.flow.y += rowPadding
	w.flow.addRule(bodyLeft, thickRule, navy)
}

func (w gridWriter) addRow(style typeset.Style, lines [][]typeset.Line) {
	w.flow.y += rowPadding
	for _, line := range lines {
		w.makeRoom(style.LineHeight())
		w.addLine(style, line)
	}
	w.flow.y += rowPadding
}

func (w gridWriter) addLine(style typeset.Style, texts []typeset.Line) {
	columnLeft := bodyLeft
	for i, column := range w.grid.columns {
		x := columnLeft + float64(column.align)*w.widths[i]
		w.flow.page.Line(x, w.flow.y, column.align, texts[i])
		columnLeft += w.widths[i] + columnGap
	}
	w.flow.y += style.LineHeight()
}
