package usagefile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"poolmeter/catalog"
	"poolmeter/meter"
)

const (
	maxRowBytes    = 1 << 20
	maxHeaderBytes = 64 << 10 // the header and everything above it
)

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB, or a quote is never closed", maxRowBytes>>20)

// table is a CSV file from its header on.
type table struct {
	columns   map[string]int // by normalised name
	header    []string
	delimiter rune

	// The rows come from one of these two.
	given      [][]string
	rows       *csv.Reader
	guard      *rowGuard
	linesAbove int
	lastLine   int // of the last row read, counted from the header
}

// openTable finds the header, and with it the delimiter.
func openTable(r io.Reader) (*table, error) {
	text, err := decompress(r)
	if err != nil {
		return nil, explainRead(err)
	}
	buffered := bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), maxHeaderBytes)
	head, err := buffered.Peek(maxHeaderBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, explainRead(err)
	}
	lineEnd, body := "\n", io.Reader(buffered)
	if !bytes.Contains(head, []byte("\n")) {
		lineEnd, body = "\r", transform.NewReader(buffered, runes.Map(carriageReturnToNewline))
	}
	t, consumed := findHeader(string(head), lineEnd)
	if t == nil {
		return nil, explainNoHeader(head)
	}
	_, _ = buffered.Discard(consumed) // It cannot fail: the bytes were peeked.
	t.guard = &rowGuard{reader: body}
	t.rows = csv.NewReader(bufio.NewReaderSize(t.guard, 64<<10))
	t.rows.Comma, t.rows.FieldsPerRecord, t.rows.ReuseRecord = t.delimiter, -1, true
	t.rows.TrimLeadingSpace = t.delimiter != '\t' // It would swallow empty fields between tabs.
	return t, t.checkHeader()
}

// findHeader returns the table under the first line that names three known columns, and the bytes up to that line's end.
// A title such as "Pool, etl, Status, final" names two by chance, so such a line is taken only to say what it lacks.
func findHeader(head, lineEnd string) (best *table, bestEnd int) {
	lines, end := 0, 0
	for line := range strings.SplitAfterSeq(head, lineEnd) {
		lines, end = lines+1, end+len(line)
		for _, delimiter := range ",;\t|" {
			t, known := readHeader(line, delimiter)
			t.linesAbove = lines
			if known >= 3 {
				return t, end
			} else if known == 2 && best == nil {
				best, bestEnd = t, end
			}
		}
	}
	return best, bestEnd
}

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

func carriageReturnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

var columnWords = strings.NewReplacer(" ", "_", "-", "_")

func columnName(cell string) string {
	return columnWords.Replace(strings.ToLower(strings.Trim(strings.TrimSpace(cell), "\ufeff")))
}

// readHeader reads a line as a header, and counts the known columns in it.
func readHeader(line string, delimiter rune) (t *table, known int) {
	t = &table{columns: map[string]int{}, delimiter: delimiter}
	if !strings.ContainsRune(line, delimiter) {
		return t, 0
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, true, delimiter != '\t'
	t.header, _ = reader.Read() // A title need not be valid CSV.
	for i, cell := range t.header {
		t.columns[columnName(cell)] = i
	}
	for _, name := range knownColumns {
		if t.column(name) >= 0 {
			known++
		}
	}
	return t, known
}

var knownColumns = []string{"time", "pool", "queue", "used_cu", "actual_cu", "job_id", "bytes", "status"}

func (t *table) checkHeader() error {
	for i, cell := range t.header {
		for _, name := range knownColumns {
			if columnName(cell) == name && t.columns[name] != i {
				return fmt.Errorf("row %d: the header has the column %s twice", t.linesAbove, name)
			}
		}
	}
	return nil
}

// column returns a column's position, or -1.
func (t *table) column(name string) int {
	if i, ok := t.columns[name]; ok {
		return i
	}
	return -1
}

func (t *table) lacks(what string) error {
	return fmt.Errorf("row %d: the header has no column %s; it reads %s", t.linesAbove, what, catalog.Quote(strings.Join(t.header, ", ")))
}

func explainNoHeader(head []byte) error {
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return errors.New("this is a workbook or a ZIP archive: save the sheet as CSV")
	case bytes.Contains(head, []byte{0}):
		return errors.New("the file is not text, or is UTF-16 without a byte order mark: save it as UTF-8")
	}
	first, _, _ := strings.Cut(string(head), "\n")
	return fmt.Errorf("no header with the columns time, pool and used_cu or actual_cu in the first %d KiB; the file begins %s",
		maxHeaderBytes>>10, catalog.Quote(strings.TrimSpace(first)))
}

// next returns the trimmed cells of the next row that has any, and its line. They are valid until the next call.
func (t *table) next() (cells []string, line int, err error) {
	if t.rows == nil {
		if t.lastLine++; t.lastLine > len(t.given) {
			return nil, 0, io.EOF
		}
		return t.given[t.lastLine-1], t.lastLine, nil
	}
	for {
		t.guard.rowStart = t.rows.InputOffset()
		if cells, err = t.rows.Read(); err != nil {
			return nil, 0, t.explain(err)
		}
		blank := true
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
			blank = blank && cells[i] == ""
		}
		if !blank {
			t.lastLine, _ = t.rows.FieldPos(0)
			return cells, t.linesAbove + t.lastLine, nil
		}
	}
}

func (t *table) explain(err error) error {
	if t.guard.tripped {
		return fmt.Errorf("after row %d: %w", t.linesAbove+t.lastLine, errLongRow)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("row %d: %w; put a cell with a quote in quotes, and double the quote", t.linesAbove+syntax.StartLine, syntax.Err)
	}
	return explainRead(err)
}

func explainRead(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut short")
	}
	return err
}

// isHeader reports whether a row repeats the header, as in files that were joined.
func (t *table) isHeader(cells []string) bool {
	if len(cells) != len(t.header) {
		return false
	}
	for i, cell := range cells {
		if columnName(cell) != columnName(t.header[i]) {
			return false
		}
	}
	return true
}

// rowGuard stops encoding/csv, which has no limit of its own, from reading an endless row into memory.
type rowGuard struct {
	reader                   io.Reader
	read, rowStart, maxBytes int64
	tripped                  bool
}

func (g *rowGuard) Read(p []byte) (int, error) {
	if g.read-g.rowStart > maxRowBytes {
		g.tripped = true
		return 0, errLongRow
	}
	if g.maxBytes > 0 && g.read > g.maxBytes {
		return 0, fmt.Errorf("decompressed, it is %w of %d MiB", meter.ErrOverLimit, g.maxBytes>>20)
	}
	n, err := g.reader.Read(p)
	g.read += int64(n)
	return n, err
}
