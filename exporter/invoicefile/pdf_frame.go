package invoicefile

import (
	"fmt"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/invoicefile/typeset"
)

func newDocument(options Options) (*typeset.Document, error) {
	return typeset.New(typeset.Fonts{Path: options.FontPath, Folders: typeset.SystemFolders()})
}

// pageFrame is the words around the body of an invoice or a statement.
type pageFrame struct {
	// title and number head the first page. A draft has a badge in place of the number.
	title, number string
	isDraft       bool
	// subject and month head the further pages.
	subject, month string
	// reference and footnote are at the foot of each page.
	reference, footnote string
}

func monthName(month civil.Month) string {
	return civil.UTC.Time(civil.UTC.Month(month).From).Format("January 2006")
}

func (f *pageFlow) addTitle(frame pageFrame) {
	f.page.Text(bodyLeft, 42, typeset.Left, typeset.Style{Size: 26, Bold: true, Color: navy}, frame.title)
	f.page.Text(bodyRight, 66, typeset.Right, typeset.Style{Size: 10, Color: grey}, frame.month)
	if frame.isDraft {
		const badgeWidth = 66
		badgeStyle := typeset.Style{Size: 12, Bold: true, Color: white}
		f.page.Box(bodyRight-badgeWidth, 43, badgeWidth, 20, red)
		f.page.Text(bodyRight-badgeWidth/2, 44.5, typeset.Center, badgeStyle, "DRAFT")
	} else {
		f.page.Text(bodyRight, 46, typeset.Right, typeset.Style{Size: 13, Bold: true, Color: nearBlack}, frame.number)
	}
	f.y = 100
}

// decoratePages comes last, since the footer needs the number of pages.
func (f *pageFlow) decoratePages(frame pageFrame) {
	for i, page := range f.pages {
		page.Box(0, 0, typeset.PageWidth, 7, navy)
		if i > 0 {
			f.addPageHeader(page, frame)
		}
		if frame.isDraft {
			page.Watermark(typeset.Style{Size: 130, Bold: true, Color: paleRed}, "DRAFT")
		}
		f.addPageFooter(page, frame, i+1)
	}
}

func (f *pageFlow) addPageHeader(page *typeset.Page, frame pageFrame) {
	const y = 36
	lines := f.Wrap(noteStyle, frame.subject, bodyWidth-150)
	if len(lines) > 0 {
		page.Line(bodyLeft, y, typeset.Left, lines[0])
	}
	if len(lines) > 1 {
		page.Text(bodyLeft+lines[0].Width(), y, typeset.Left, noteStyle, "…")
	}
	page.Text(bodyRight, y, typeset.Right, noteStyle, frame.month)
}

func (f *pageFlow) addPageFooter(page *typeset.Page, frame pageFrame, number int) {
	const y = typeset.PageHeight - 40
	referenceStyle := noteStyle
	if frame.isDraft {
		referenceStyle.Color = red
	}
	page.Box(bodyLeft, y-6, bodyWidth, thinRule, lightGrey)
	page.Text(bodyLeft, y, typeset.Left, referenceStyle, frame.reference)
	page.Text(typeset.PageWidth/2, y, typeset.Center, noteStyle, frame.footnote)
	page.Text(bodyRight, y, typeset.Right, noteStyle, fmt.Sprintf("Page %d of %d", number, len(f.pages)))
}
