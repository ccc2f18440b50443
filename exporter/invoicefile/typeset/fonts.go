package typeset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

// unitsPerEm is the grid of the built-in fonts, to which all others are scaled.
const unitsPerEm = 2048

// Fonts says where to find the characters that the built-in font lacks.
type Fonts struct {
	// Path names a font file or collection. If it is set, Folders are not searched.
	Path    string
	Folders []string
}

// SystemFolders lists where Linux and macOS keep fonts.
func SystemFolders() []string {
	folders := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".local/share/fonts"), filepath.Join(home, ".fonts"), filepath.Join(home, "Library/Fonts"))
	}
	return folders
}

// preferredFiles are the beginnings of the names of good text fonts for Chinese, best first.
var preferredFiles = []string{
	"notosanscjk-regular", "notosanscjksc-regular", "notosanssc-regular", "sourcehansanssc-regular", "sourcehansanscn-regular", "sourcehansans-regular",
	"wqy-microhei", "wqy-zenhei", "droidsansfallback", "msyh.", "hiragino sans gb", "notoserifcjk-regular", "uming", "dejavusans.",
}

// glyph is a character's shape, with y running down.
type glyph struct {
	advanceUnits int
	outline      sfnt.Segments
}

// library finds characters, and opens no more files than that takes.
type library struct {
	fonts    Fonts
	builtIn  map[bool]*sfnt.Font // by boldness
	searched bool
	unopened []string
	files    []*os.File
	faces    []*sfnt.Font
	borrowed map[rune]glyph
	buffer   sfnt.Buffer
}

func newLibrary(fonts Fonts) (*library, error) {
	regular, errRegular := sfnt.Parse(goregular.TTF)
	bold, errBold := sfnt.Parse(gobold.TTF)
	l := &library{fonts: fonts, builtIn: map[bool]*sfnt.Font{false: regular, true: bold}, borrowed: map[rune]glyph{}}
	if fonts.Path != "" {
		l.searched = true
		if err := l.open(fonts.Path); err != nil {
			l.close()
			return nil, fmt.Errorf("the font %s cannot be used: %w; name a .ttf, .otf or .ttc file", fonts.Path, err)
		}
	}
	return l, errors.Join(errRegular, errBold)
}

func (l *library) close() {
	for _, file := range l.files {
		file.Close()
	}
}

func (l *library) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	l.files = append(l.files, file)
	face, err := l.bestFace(file)
	if err != nil {
		if data, _ := os.ReadFile(path); len(data) > 0 {
			face, _ = sfnt.Parse(realign(data))
		}
		if face == nil {
			return err
		}
	}
	l.faces = append(l.faces, face)
	return nil
}

// bestFace prefers Simplified Chinese. A collection draws the same character differently by region, and Japan tends to be first.
func (l *library) bestFace(file *os.File) (*sfnt.Font, error) {
	collection, err := sfnt.ParseCollectionReaderAt(file)
	if err != nil {
		return nil, err
	}
	for i := range collection.NumFonts() {
		if face, err := collection.Font(i); err == nil {
			if family, _ := face.Name(&l.buffer, sfnt.NameIDFamily); strings.HasSuffix(family, " SC") || strings.HasSuffix(family, " CN") {
				return face, nil
			}
		}
	}
	return collection.Font(0)
}

// advance returns a character's width, and whether any font has it.
func (l *library) advance(r rune, bold bool) (units int, found bool) {
	if index, err := l.builtIn[bold].GlyphIndex(&l.buffer, r); err == nil && index != 0 {
		width, err := l.builtIn[bold].GlyphAdvance(&l.buffer, index, unitsPerEm, font.HintingNone)
		return int(width), err == nil
	}
	if g, ok := l.borrowed[r]; ok {
		return g.advanceUnits, true
	}
	for i := 0; i < len(l.faces) || l.openNext(); i++ {
		if g, ok := l.load(l.faces[i], r); ok {
			l.borrowed[r] = g
			return g.advanceUnits, true
		}
	}
	return 0, false
}

func (l *library) load(face *sfnt.Font, r rune) (glyph, bool) {
	index, err := face.GlyphIndex(&l.buffer, r)
	if err != nil || index == 0 {
		return glyph{}, false
	}
	width, err := face.GlyphAdvance(&l.buffer, index, unitsPerEm, font.HintingNone)
	if err != nil {
		return glyph{}, false
	}
	// Bitmap and colour fonts list characters for which they have no outline.
	outline, err := face.LoadGlyph(&l.buffer, index, unitsPerEm, nil)
	return glyph{int(width), slices.Clone(outline)}, err == nil && (len(outline) > 0 || unicode.IsSpace(r))
}

// openNext adds the next system font that can be read.
func (l *library) openNext() bool {
	if !l.searched {
		l.searched, l.unopened = true, fontFiles(l.fonts.Folders)
	}
	for len(l.unopened) > 0 {
		path := l.unopened[0]
		if l.unopened = l.unopened[1:]; l.open(path) == nil {
			return true
		}
	}
	return false
}

func fontFiles(folders []string) (paths []string) {
	for _, folder := range folders {
		// The slash follows a folder that is a link. One that cannot be read has no fonts for us.
		_ = filepath.WalkDir(folder+"/", func(path string, _ fs.DirEntry, _ error) error {
			name := strings.ToLower(filepath.Base(path))
			// Last Resort has a box for every character.
			if slices.Contains([]string{".ttf", ".ttc", ".otf", ".otc"}, filepath.Ext(name)) && !strings.HasPrefix(name, "lastresort") {
				paths = append(paths, path)
			}
			return nil
		})
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(preference(a), preference(b)) })
	return paths
}

func preference(path string) int {
	for i, prefix := range preferredFiles {
		if strings.HasPrefix(strings.ToLower(filepath.Base(path)), prefix) {
			return i
		}
	}
	return len(preferredFiles)
}

func (l *library) missing(r rune, text string) error {
	if l.fonts.Path != "" {
		return fmt.Errorf("the font %s lacks %#U, in %q; name one that has it, or none to search the system's fonts", l.fonts.Path, r, text)
	}
	return fmt.Errorf("no installed font has %#U, in %q; install one that does (for Chinese, Debian's fonts-noto-cjk or fonts-wqy-microhei), or name a font file", r, text)
}
