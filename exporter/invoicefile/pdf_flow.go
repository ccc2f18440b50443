package invoicefile

import "poolmeter/exporter/invoicefile/typeset"

// Lengths on a page, in points.
const (
	bodyLeft   = 48.0
	bodyRight  = typeset.PageWidth - 48
	bodyWidth  = bodyRight - bodyLeft
	bodyTop    = 72.0
	bodyBottom = typeset.PageHeight - 58

	columnGap = 12.0
	thinRule  = 0.4
	thickRule = 0.9
)

var (
	navy      = typeset.Color{27, 58, 92}
	nearBlack = typeset.Color{30, 36, 44}
	grey      = typeset.Color{100, 110, 122}
	lightGrey = typeset.Color{218, 223, 230}
	paleBlue  = typeset.Color{241, 245, 249}
	white     = typeset.Color{255, 255, 255}
	red       = typeset.Color{185, 40, 40}
	paleRed   = typeset.Color{251, 238, 238}

	bodyStyle    = typeset.Style{Size: 9, Color: nearBlack}
	strongStyle  = typeset.Style{Size: 9, Bold: true, Color: nearBlack}
	nameStyle    = typeset.Style{Size: 10, Bold: true, Color: nearBlack}
	noteStyle    = typeset.Style{Size: 8, Color: grey}
	captionStyle = typeset.Style{Size: 7.5, Bold: true, Color: grey}
	headingStyle = typeset.Style{Size: 11.5, Bold: true, Color: navy}
)

// pageFlow fills pages from the top down.
type pageFlow struct {
	*typeset.Document
	pages []*typeset.Page
	// The next thing goes on this page, below y.
	page *typeset.Page
	y    float64
}

func (f *pageFlow) newPage() {
	f.page = f.AddPage()
	f.pages = append(f.pages, f.page)
	f.y = bodyTop
}

// makeRoom starts a new page, unless this one has room or is still empty.
func (f *pageFlow) makeRoom(height float64) (startedPage bool) {
	if f.y+height <= bodyBottom || f.y == bodyTop {
		return false
	}
	f.newPage()
	return true
}

// addRule draws a line from x to the right edge.
func (f *pageFlow) addRule(x, thickness float64, color typeset.Color) {
	f.page.Box(x, f.y-thickness/2, bodyRight-x, thickness, color)
}

// addHeading keeps a heading on one page with some height of what follows.
func (f *pageFlow) addHeading(text string, followingHeight float64) {
	const height, spaceAbove, spaceBelow = 38, 18, 3
	f.makeRoom(height + followingHeight)
	if f.y != bodyTop {
		f.y += spaceAbove
	}
	f.addParagraph(headingStyle, text)
	f.y += spaceBelow
}

func (f *pageFlow) addParagraph(style typeset.Style, text string) {
	for _, line := range f.Wrap(style, text, bodyWidth) {
		f.makeRoom(style.LineHeight())
		f.page.Line(bodyLeft, f.y, typeset.Left, line)
		f.y += style.LineHeight()
	}
}

// addTextSection puts paragraphs under a heading. Without any, it adds nothing.
func (f *pageFlow) addTextSection(heading string, paragraphs []string) {
	if len(paragraphs) == 0 {
		return
	}
	f.addHeading(heading, 2*bodyStyle.LineHeight())
	for _, text := range paragraphs {
		f.addParagraph(bodyStyle, text)
	}
}

type styledText struct {
	style typeset.Style
	text  string
}

// addSideBySide sets blocks of text in equal columns.
func (f *pageFlow) addSideBySide(blocks ...[]styledText) {
	const lineHeight = 13.5
	columnWidth := bodyWidth / float64(len(blocks))
	columns := make([][]typeset.Line, len(blocks))
	lineCount := 0
	for i, block := range blocks {
		columns[i] = f.wrapBlock(block, columnWidth-2*columnGap)
		lineCount = max(lineCount, len(columns[i]))
	}
	for n := range lineCount {
		f.makeRoom(lineHeight)
		for i, lines := range columns {
			if n < len(lines) {
				f.page.Line(bodyLeft+float64(i)*columnWidth, f.y, typeset.Left, lines[n])
			}
		}
		f.y += lineHeight
	}
}

func (f *pageFlow) wrapBlock(block []styledText, width float64) []typeset.Line {
	var lines []typeset.Line
	for _, paragraph := range block {
		lines = append(lines, f.Wrap(paragraph.style, paragraph.text, width)...)
	}
	return lines
}
