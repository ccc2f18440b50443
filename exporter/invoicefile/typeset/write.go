package typeset

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/signintech/gopdf"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// Info is what a viewer shows as the document's properties.
type Info struct {
	Title, Author string
	Created       time.Time // or the zero Time
}

var builtInFamily = map[bool]string{false: "GoRegular", true: "GoBold"}

type writer struct {
	*Document
	pdf      gopdf.GoPdf
	families map[rune]string // of the borrowed characters
}

// Write writes the PDF, or nothing if a character is in no font. The same pages and fonts give the same bytes.
func (d *Document) Write(to io.Writer, info Info) error {
	if d.err != nil {
		return d.err
	}
	w := &writer{Document: d, families: map[rune]string{}}
	w.pdf.Start(gopdf.Config{PageSize: gopdf.Rect{W: PageWidth, H: PageHeight}})
	w.pdf.SetInfo(gopdf.PdfInfo{Title: info.Title, Author: info.Author, Creator: "poolmeter", CreationDate: info.Created})
	if err := w.addFonts(); err != nil {
		return err
	}
	for _, page := range d.pages {
		if err := w.addPage(page); err != nil {
			return err
		}
	}
	// gopdf's own WriteTo does not report every failed write.
	file, err := w.pdf.GetBytesPdfReturnErr()
	if err == nil {
		_, err = to.Write(file)
	}
	return err
}

func (w *writer) addFonts() error {
	err := errors.Join(w.pdf.AddTTFFontData(builtInFamily[false], goregular.TTF), w.pdf.AddTTFFontData(builtInFamily[true], gobold.TTF))
	for runes := range slices.Chunk(slices.Sorted(maps.Keys(w.library.borrowed)), maxPackedRunes) {
		family := fmt.Sprintf("Borrowed%X", runes[0])
		for _, r := range runes {
			w.families[r] = family
		}
		err = errors.Join(err, w.pdf.AddTTFFontData(family, packTrueType(runes, w.library.borrowed)))
	}
	return err
}

func (w *writer) addPage(page *Page) (err error) {
	w.pdf.AddPage()
	if page.watermark != nil {
		w.pdf.Rotate(40, PageWidth/2, PageHeight/2)
		err = w.addLabel(*page.watermark)
		w.pdf.RotateReset()
	}
	for _, b := range page.boxes {
		w.pdf.SetFillColor(b.color[0], b.color[1], b.color[2])
		w.pdf.RectFromUpperLeftWithStyle(b.x, b.y, b.width, b.height, "F")
	}
	for _, l := range page.labels {
		err = errors.Join(err, w.addLabel(l))
	}
	return err
}

// addLabel draws each run of characters in its own font.
func (w *writer) addLabel(l label) error {
	w.pdf.SetTextColor(l.style.Color[0], l.style.Color[1], l.style.Color[2])
	for rest := []rune(l.text); len(rest) > 0; {
		family, end := w.families[rest[0]], 1
		for end < len(rest) && w.families[rest[end]] == family {
			end++
		}
		if family == "" {
			family = builtInFamily[l.style.Bold]
		}
		if err := w.pdf.SetFont(family, "", l.style.Size); err != nil {
			return err
		}
		w.pdf.SetXY(l.x, l.baseline)
		if err := w.pdf.Text(string(rest[:end])); err != nil {
			return err
		}
		l.x, rest = l.x+w.Width(l.style, string(rest[:end])), rest[end:]
	}
	return nil
}
