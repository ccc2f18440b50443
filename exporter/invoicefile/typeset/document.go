// Package typeset lays out text and boxes on A4 pages, in any script that a font has, and writes them as a PDF.
// Lengths are in points, from the top left corner.
package typeset

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// The size of a page.
const (
	PageWidth  = 595.0
	PageHeight = 842.0
)

// Color is red, green and blue.
type Color [3]uint8

// Style is how text looks.
type Style struct {
	Size  float64
	Bold  bool
	Color Color
}

// Leading is the height of a line.
func (s Style) Leading() float64 { return s.Size * 1.4 }

// Align says what part of a text's width lies left of its x.
type Align float64

// The alignments.
const (
	Left   Align = 0
	Center Align = 0.5
	Right  Align = 1
)

// Document holds pages until all their characters are known.
type Document struct {
	pages   []*Page
	library *library
	err     error // for the first character that no font has
}

// Page is one page. Its text lies over its boxes, and both over its watermark.
type Page struct {
	document  *Document
	watermark *label
	boxes     []box
	labels    []label
}

type box struct {
	x, y, width, height float64
	color               Color
}

type label struct {
	x, baseline float64
	style       Style
	text        string
}

// New starts a document, which must be closed.
func New(fonts Fonts) (*Document, error) {
	library, err := newLibrary(fonts)
	return &Document{library: library}, err
}

// Close releases the font files.
func (d *Document) Close() { d.library.close() }

// AddPage adds a page at the end.
func (d *Document) AddPage() *Page {
	d.pages = append(d.pages, &Page{document: d})
	return d.pages[len(d.pages)-1]
}

// visible composes accents, and drops the characters that have no shape of their own.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
			return -1
		}
		return r
	}, norm.NFC.String(text))
}

// Width measures a text.
func (d *Document) Width(style Style, text string) float64 {
	var units int
	for _, r := range visible(text) {
		advance, found := d.library.advance(r, style.Bold)
		if units += advance; !found && d.err == nil {
			d.err = d.library.missing(r, text)
		}
	}
	return float64(units) * style.Size / unitsPerEm
}

// Wrap breaks a text into lines where Unicode allows, and within a word that is longer than a line.
func (d *Document) Wrap(style Style, text string, width float64) []string {
	fits := func(line string) bool { return d.Width(style, strings.TrimRight(line, " ")) <= width+0.01 }
	if fits(text) && text != "" {
		return []string{text}
	}
	var lines []string
	var line string
	add := func(part string) {
		if line != "" && !fits(line+part) {
			lines, line = append(lines, strings.TrimRight(line, " ")), ""
		}
		line += part
	}
	for word, rest, state := "", visible(text), -1; rest != ""; {
		if word, rest, _, state = uniseg.FirstLineSegmentInString(rest, state); fits(word) {
			add(word)
			continue
		}
		for letters := uniseg.NewGraphemes(word); letters.Next(); {
			add(letters.Str())
		}
	}
	if line != "" {
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// Text puts one line of text below top.
func (p *Page) Text(x, top float64, align Align, style Style, text string) {
	p.labels = append(p.labels, label{x - float64(align)*p.document.Width(style, text), top + 1.05*style.Size, style, visible(text)})
}

// Box fills a rectangle.
func (p *Page) Box(x, top, width, height float64, color Color) {
	p.boxes = append(p.boxes, box{x, top, width, height, color})
}

// Watermark puts a word aslant across the middle of the page.
func (p *Page) Watermark(style Style, text string) {
	p.watermark = &label{(PageWidth - p.document.Width(style, text)) / 2, PageHeight/2 + style.Size/3, style, visible(text)}
}
