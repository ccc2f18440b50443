package invoicefile

import (
	"slices"

	"poolmeter/exporter/invoicefile/typeset"
)

// The page's frame, in points.
const (
	left, right   = 48.0, typeset.PageWidth - 48
	bodyWidth     = right - left
	top, bottom   = 72.0, typeset.PageHeight - 58
	cellGap       = 12.0
	rowPadding    = 3.5
	headingHeight = 38.0
	// maxFittedWidth leaves room for names beside the longest numbers.
	maxFittedWidth = 110.0
)

var (
	navy  = typeset.Color{27, 58, 92}
	ink   = typeset.Color{30, 36, 44}
	grey  = typeset.Color{100, 110, 122}
	pale  = typeset.Color{218, 223, 230}
	wash  = typeset.Color{241, 245, 249}
	white = typeset.Color{255, 255, 255}
	red   = typeset.Color{185, 40, 40}

	bodyStyle    = typeset.Style{Size: 9, Color: ink}
	strongStyle  = typeset.Style{Size: 9, Bold: true, Color: ink}
	noteStyle    = typeset.Style{Size: 8, Color: grey}
	captionStyle = typeset.Style{Size: 7.5, Bold: true, Color: grey}
	headingStyle = typeset.Style{Size: 11.5, Bold: true, Color: navy}
)

// flow fills pages from the top down.
type flow struct {
	*typeset.Document
	pages []*typeset.Page
	page  *typeset.Page
	y     float64
}

func (f *flow) newPage() {
	f.page, f.y = f.AddPage(), top
	f.pages = append(f.pages, f.page)
}

// need starts a page unless this one has room, and reports whether it did.
func (f *flow) need(height float64) bool {
	if f.y+height <= bottom || f.y == top {
		return false
	}
	f.newPage()
	return true
}

func (f *flow) rule(from, thickness float64, color typeset.Color) {
	f.page.Box(from, f.y-thickness/2, right-from, thickness, color)
}

// heading stays on one page with some height of what follows.
func (f *flow) heading(text string, following float64) {
	if f.need(headingHeight + following); f.y != top {
		f.y += 18
	}
	f.paragraph(headingStyle, text)
	f.y += 3
}

func (f *flow) paragraph(style typeset.Style, text string) {
	for _, part := range f.Wrap(style, text, bodyWidth) {
		f.need(style.Leading())
		f.page.Text(left, f.y, typeset.Left, style, part)
		f.y += style.Leading()
	}
}

// styled is a text with its style.
type styled struct {
	style typeset.Style
	text  string
}

// sideBySide sets blocks of text in equal columns.
func (f *flow) sideBySide(blocks ...[]styled) {
	width, lines := bodyWidth/float64(len(blocks)), make([][]styled, len(blocks))
	var count int
	for i, block := range blocks {
		for _, s := range block {
			for _, part := range f.Wrap(s.style, s.text, width-2*cellGap) {
				lines[i] = append(lines[i], styled{s.style, part})
			}
		}
		count = max(count, len(lines[i]))
	}
	const leading = 13.5
	for n := range count {
		f.need(leading)
		for i, block := range lines {
			if n < len(block) {
				f.page.Text(left+float64(i)*width, f.y, typeset.Left, block[n].style, block[n].text)
			}
		}
		f.y += leading
	}
}

// gridColumn is as wide as its cells if it has no share. The others divide the remaining width.
type gridColumn struct {
	title string
	align typeset.Align
	share float64
}

// grid is a table on pages.
type grid struct {
	// title is repeated on further pages.
	title   string
	columns []gridColumn
	rows    [][]string
	// total is a last row in bold, or nil.
	total []string
}

func (f *flow) widths(g grid) []float64 {
	widths, free, shares := make([]float64, len(g.columns)), bodyWidth+cellGap, 0.0
	for i, c := range g.columns {
		if c.share == 0 {
			widths[i] = f.Width(captionStyle, c.title)
			for _, cells := range g.rows {
				widths[i] = max(widths[i], f.Width(bodyStyle, cells[i]))
			}
			if g.total != nil {
				widths[i] = max(widths[i], f.Width(strongStyle, g.total[i]))
			}
			widths[i] = min(widths[i]+4, maxFittedWidth)
		}
		free, shares = free-widths[i]-cellGap, shares+c.share
	}
	for i, c := range g.columns {
		widths[i] += free * c.share / shares
	}
	return widths
}

// table repeats its header on each page, and divides a row only if it is taller than a page.
func (f *flow) table(g grid) {
	widths := f.widths(g)
	put := func(style typeset.Style, cell func(column int) string) {
		x := left
		for i, c := range g.columns {
			f.page.Text(x+float64(c.align)*widths[i], f.y, c.align, style, cell(i))
			x += widths[i] + cellGap
		}
		f.y += style.Leading()
	}
	header := func() {
		f.y += rowPadding
		put(captionStyle, func(i int) string { return g.columns[i].title })
		f.y += rowPadding
		f.rule(left, 0.9, navy)
	}
	resume := func() {
		f.paragraph(strongStyle, g.title+" (continued)")
		header()
	}
	rows := g.rows
	if g.total != nil {
		rows = append(slices.Clip(rows), g.total)
	}
	for n, cells := range rows {
		style, wrapped, count := bodyStyle, make([][]string, len(cells)), 1
		if n == len(g.rows) {
			style = strongStyle
		}
		for i, cell := range cells {
			wrapped[i] = f.Wrap(style, cell, widths[i])
			count = max(count, len(wrapped[i]))
		}
		height := float64(count)*style.Leading() + 2*rowPadding
		if n == 0 || g.total != nil && n == len(g.rows)-1 {
			height += 20 // Neither the header nor the total stands alone.
		}
		if broke := f.need(height); n == 0 {
			header()
		} else if broke {
			resume()
		}
		f.y += rowPadding
		for at := range count {
			if f.need(style.Leading()) {
				resume()
			}
			put(style, func(i int) string {
				if at < len(wrapped[i]) {
					return wrapped[i][at]
				}
				return ""
			})
		}
		if f.y += rowPadding; n < len(g.rows) {
			f.rule(left, 0.4, pale)
		}
	}
}
