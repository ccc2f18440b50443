package store

import (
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
	text []byte
	room *[]byte
}

func newLineWriter() lineWriter {
	room := scratchBytes.Get().(*[]byte)
	return lineWriter{text: (*room)[:0], room: room}
}

func (w *lineWriter) name(name catalog.Name) {
	w.text = append(append(w.text, name.Text...), '\t')
}

func (w *lineWriter) numbers(numbers ...int64) {
	for _, number := range numbers {
		w.text = append(strconv.AppendInt(w.text, number, 10), '\t')
	}
}

func (w *lineWriter) cost(cost money.Cost) {
	if cost.Hi == 0 {
		w.text = strconv.AppendUint(w.text, cost.Lo, 10)
	} else {
		w.text = append(w.text, cost.String()...)
	}
	w.text = append(w.text, '\t')
}

// endLine follows at least one field, and takes the place of its tab.
func (w *lineWriter) endLine() { w.text[len(w.text)-1] = '\n' }

// finish returns the text. The writer cannot be used after that.
func (w *lineWriter) finish() string {
	text := strings.TrimSuffix(string(w.text), "\n")
	*w.room = w.text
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
