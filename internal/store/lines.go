package store

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"
	"sync"

	"lukechampine.com/uint128"

	"poolmeter/catalog"
	"poolmeter/rating/money"
)

// A small table that SQL views read is stored as text: lines of fields, with tabs between them.
// Names are printable, and so hold neither a tab nor a line end.

// scratchBytes has *[]byte, for text that is copied or hashed at once. A live minute makes some for each pool.
var scratchBytes = sync.Pool{New: func() any { return new([]byte) }}

type lineWriter struct {
	written []byte
	room    *[]byte
}

func newLineWriter() lineWriter {
	room := scratchBytes.Get().(*[]byte)
	return lineWriter{written: (*room)[:0], room: room}
}

// text takes a name or a key.
func (w *lineWriter) text(text string) {
	w.written = append(append(w.written, text...), '\t')
}

func (w *lineWriter) base64(data []byte) {
	w.written = append(base64.StdEncoding.AppendEncode(w.written, data), '\t')
}

func (w *lineWriter) numbers(numbers ...int64) {
	for _, number := range numbers {
		w.written = append(strconv.AppendInt(w.written, number, 10), '\t')
	}
}

func (w *lineWriter) cost(cost money.Cost) {
	if cost.Hi == 0 {
		w.written = strconv.AppendUint(w.written, cost.Lo, 10)
	} else {
		w.written = append(w.written, cost.String()...)
	}
	w.written = append(w.written, '\t')
}

// endLine follows at least one field, and takes the place of its tab.
func (w *lineWriter) endLine() { w.written[len(w.written)-1] = '\n' }

// addPart appends other lines, after a byte that no line holds.
func (w *lineWriter) addPart(lines string) {
	w.written = append(bytes.TrimSuffix(w.written, []byte("\n")), betweenParts...)
	w.written = append(w.written, lines...)
}

// finish returns the text. The writer cannot be used after that.
func (w *lineWriter) finish() string {
	text := strings.TrimSuffix(string(w.written), "\n")
	*w.room = w.written
	scratchBytes.Put(w.room)
	return text
}

// lineReader reads what a lineWriter wrote. After bad input it returns zeros, and has an err.
type lineReader struct {
	rest, line string
	err        error
}

// nextLine is false at the end.
func (r *lineReader) nextLine() bool {
	r.line, r.rest, _ = strings.Cut(r.rest, "\n")
	return r.line != ""
}

func (r *lineReader) field() (field string) {
	field, r.line, _ = strings.Cut(r.line, "\t")
	return field
}

func (r *lineReader) name() catalog.Name { return catalog.NameOf(r.field()) }

func (r *lineReader) number() int64 {
	number, err := strconv.ParseInt(r.field(), 10, 64)
	if err != nil {
		r.err = errDamaged
	}
	return number
}

func (r *lineReader) cost() money.Cost {
	field := r.field()
	small, err := strconv.ParseUint(field, 10, 64)
	if err == nil {
		return uint128.From64(small)
	}
	large, err := uint128.FromString(field)
	if err != nil {
		r.err = errDamaged
	}
	return large
}
