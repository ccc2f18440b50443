package typeset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"poolmeter/internal/testenv"
)

// disc is a circle in cubic curves, as CFF fonts have them, that fills an em.
func disc() glyph {
	const r, k = unitsPerEm / 2, 566
	at := func(x, y fixed.Int26_6) fixed.Point26_6 { return fixed.Point26_6{X: r + x, Y: y - r} }
	outline := sfnt.Segments{{Op: sfnt.SegmentOpMoveTo, Args: [3]fixed.Point26_6{at(r, 0)}}}
	for _, args := range [][3]fixed.Point26_6{
		{at(r, k), at(k, r), at(0, r)}, {at(-k, r), at(-r, k), at(-r, 0)}, {at(-r, -k), at(-k, -r), at(0, -r)}, {at(k, -r), at(r, -k), at(r, 0)},
	} {
		outline = append(outline, sfnt.Segment{Op: sfnt.SegmentOpCubeTo, Args: args})
	}
	return glyph{unitsPerEm, outline}
}

func discFont(runes ...rune) []byte {
	glyphs := map[rune]glyph{}
	for _, r := range runes {
		glyphs[r] = disc()
	}
	return packTrueType(runes, glyphs)
}

// unalignedCollection wraps a font so that its tables start at odd offsets.
func unalignedCollection(font []byte) []byte {
	const shift = 17
	file := slices.Concat(record("ttcf").longs(0x10000, 1, shift).zeros(1), font)
	for i := range int(binary.BigEndian.Uint16(font[4:])) {
		offset := file[shift+12+16*i+8:]
		binary.BigEndian.PutUint32(offset, binary.BigEndian.Uint32(offset)+shift)
	}
	return file
}

func write(fonts Fonts, size float64, lines ...string) (string, error) {
	document, err := New(fonts)
	if err != nil {
		return "", err
	}
	defer document.Close()
	page, style := document.AddPage(), Style{Size: size}
	for i, line := range lines {
		page.Text(10, 10+float64(i)*style.Leading(), Left, style, line)
	}
	var file bytes.Buffer
	err = document.Write(&file, Info{})
	return file.String(), err
}

func readBack(t *testing.T, file string) string {
	return strings.Join(strings.Fields(testenv.Run(t, testenv.Program(t, "pdftotext"), "-raw", testenv.WriteFile(t, "a.pdf", file), "-")), " ")
}

func TestLatinNeedsNoFont(t *testing.T) {
	testenv.Equal(t, "text", readBack(t, testenv.Must(write(Fonts{}, 9, "Łódź Cafe\u0301\u200b €5 Привет"))), "Łódź Café €5 Привет")
}

func TestMissingCharacter(t *testing.T) {
	file, err := write(Fonts{Folders: []string{t.TempDir(), "/no/such/folder"}}, 9, "a 报表")
	if !strings.HasPrefix(fmt.Sprint(err), `no installed font has U+62A5 '报', in "a 报表"; install`) || file != "" {
		t.Errorf("got %v, and %d bytes", err, len(file))
	}
}

func TestBorrowedCharactersKeepTheirShape(t *testing.T) {
	font := testenv.WriteFile(t, "disc.ttc", string(unalignedCollection(discFont('报'))))
	file := testenv.WriteFile(t, "a.pdf", testenv.Must(write(Fonts{Path: font}, 200, "报")))
	picture := testenv.Must(png.Decode(strings.NewReader(testenv.Run(t, testenv.Program(t, "pdftoppm"), "-png", "-r", "72", "-W", "300", "-H", "300", file))))
	var dark int
	for i := range 300 * 300 {
		if red, _, _, _ := picture.At(i%300, i/300).RGBA(); red < 0x8000 {
			dark++
		}
	}
	if dark < 31100 || dark > 31700 {
		t.Errorf("a disc of radius 100 covers %d pixels", dark)
	}
}

func TestCharactersComeFromSeveralFonts(t *testing.T) {
	var many []rune
	for r := range rune(maxPackedRunes + 4) {
		many = append(many, '一'+r)
	}
	var fonts Fonts
	for _, file := range [][]byte{[]byte("broken"), discFont(many...), discFont('𠀀')} {
		fonts.Folders = append(fonts.Folders, filepath.Dir(testenv.WriteFile(t, "a.ttf", string(file))))
	}
	lines := []string{"a𠀀b"}
	for part := range slices.Chunk(many, 100) {
		lines = append(lines, string(part))
	}
	testenv.Equal(t, "text", readBack(t, testenv.Must(write(fonts, 5, lines...))), strings.Join(lines, " "))
}

func TestTruncatedFontsAreRefused(t *testing.T) {
	file := unalignedCollection(discFont('报'))
	for size := 0; size < len(file)-4; size += 13 {
		if _, err := write(Fonts{Path: testenv.WriteFile(t, "cut.ttc", string(file[:size]))}, 9, "报"); err == nil {
			t.Errorf("the first %d bytes were accepted", size)
		}
	}
}

func TestWrap(t *testing.T) {
	document := testenv.Must(New(Fonts{Path: testenv.WriteFile(t, "disc.ttf", string(discFont('。', '报')))}))
	defer document.Close()
	for text, want := range map[string][]string{"": nil, "one two six": {"one two", "six"}, "0000000000": {"0000000", "000"}, "报报报报。报": {"报报报", "报。报"}} {
		testenv.Equal(t, text, document.Wrap(Style{Size: 10}, text, 40), want)
	}
}
