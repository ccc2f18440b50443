package usagefile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"poolmeter/meter"
)

const maxRowBytes = 1 << 20

// cellsWithOwnCacheLines keeps what one core writes for each row away from what the other does.
const cellsWithOwnCacheLines = 64

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB, or a quote is never closed", maxRowBytes>>20)

// textRows are the rows of a CSV file below its header.
//
// Most lines have no quote, and only need cutting at the separator, which saves about a fifth of an import's CPU time.
// encoding/csv reads all other lines, from the same buffer.
type textRows struct {
	guard     *rowGuard
	buffer    *bufio.Reader
	quoted    *csv.Reader
	separator byte
	// neverQuoted is true if a quote is text like any other.
	neverQuoted bool
	// plain is whole lines without a quote, which have been taken out of the buffer.
	plain string
	cells []string
	// unseenLines counts those that the CSV reader has not seen, and so leaves out of its line numbers.
	unseenLines int
	// seenLines counts those that it has.
	seenLines int
	lastLine  int
}

func newTextRows(body io.Reader, t *table) *textRows {
	r := &textRows{
		guard:       &rowGuard{reader: body, maxBytes: t.MaxBytes},
		separator:   byte(t.separator),
		neverQuoted: t.isSacct && t.separator == '|',
		unseenLines: t.header.line,
		lastLine:    t.header.line,
		cells:       make([]string, 0, cellsWithOwnCacheLines),
	}
	r.buffer = bufio.NewReaderSize(r.guard, 64<<10)
	r.quoted = newCSVReader(r.buffer, t.separator)
	r.quoted.ReuseRecord = true
	return r
}

func (r *textRows) next() (next row, err error) {
	for {
		if r.plain == "" {
			r.takePlainLines()
		}
		switch {
		case r.plain != "":
			next = r.cutPlainLine()
		case r.neverQuoted:
			next, err = r.readUnquoted()
		default:
			next, err = r.readQuoted()
		}
		if err != nil {
			return row{}, r.explain(err)
		}
		blank := trimCells(next.cells)
		if !blank {
			r.lastLine = next.line
			return next, nil
		}
	}
}

func (r *textRows) takePlainLines() {
	r.guard.rowStart = r.guard.read - int64(r.buffer.Buffered())
	buffered, _ := r.buffer.Peek(r.buffer.Buffered())
	beforeQuote, _, _ := bytes.Cut(buffered, []byte(`"`))
	r.plain = string(beforeQuote[:bytes.LastIndexByte(beforeQuote, '\n')+1])
	_, _ = r.buffer.Discard(len(r.plain)) // Like Peek, it cannot fail for bytes that are buffered.
}

func (r *textRows) cutPlainLine() row {
	end := strings.IndexByte(r.plain, '\n')
	line := r.plain[:end]
	r.plain = r.plain[end+1:]
	cells := r.cells[:0]
	for {
		cellEnd := strings.IndexByte(line, r.separator)
		if cellEnd < 0 {
			break
		}
		cells = append(cells, line[:cellEnd])
		line = line[cellEnd+1:]
	}
	r.cells = append(cells, line)
	r.unseenLines++
	return row{cells: r.cells, line: r.unseenLines + r.seenLines}
}

func (r *textRows) readUnquoted() (row, error) {
	line, err := r.buffer.ReadString('\n')
	if line == "" || isFailure(err) {
		return row{}, err
	}
	r.plain = strings.TrimSuffix(line, "\n") + "\n"
	return r.cutPlainLine(), nil
}

func (r *textRows) readQuoted() (row, error) {
	cells, err := r.quoted.Read()
	if err != nil {
		return row{}, err
	}
	firstLine, _ := r.quoted.FieldPos(0)
	last := len(cells) - 1
	lastCellLine, _ := r.quoted.FieldPos(last)
	r.seenLines = lastCellLine + strings.Count(cells[last], "\n")
	return row{cells: cells, line: r.unseenLines + firstLine}, nil
}

func (r *textRows) explain(err error) error {
	if r.guard.tripped {
		return fmt.Errorf("after row %d: %w", r.lastLine, errLongRow)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("row %d: %w; put a cell with a quote in quotes, and double the quote",
			r.unseenLines+syntax.StartLine, syntax.Err)
	}
	return explainRead(err)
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
