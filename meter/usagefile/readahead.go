package usagefile

import "iter"

// A batch ends at whichever of these comes first.
const (
	batchRows  = 2048
	batchBytes = 256 << 10
)

// row is the cells of one row, with its line.
type row struct {
	cells []string
	line  int
}

type batch struct {
	rows  []row
	cells []string
	err   error // what came after the rows; io.EOF at the end
}

// batches yields the table's rows, which another core decompresses and splits meanwhile. A batch is valid until the next.
func (t *table) batches() iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		const inFlight = 4
		full, empty := make(chan *batch, inFlight), make(chan *batch, inFlight)
		for range inFlight {
			empty <- &batch{}
		}
		go func() {
			defer close(full)
			for b := range empty {
				t.fill(b)
				if full <- b; b.err != nil {
					return
				}
			}
		}()
		for b := range full {
			if !yield(b) {
				break
			}
			empty <- b
		}
		// Nothing may read from the caller's reader once this returns.
		close(empty)
		for range full {
			continue
		}
	}
}

func (t *table) fill(b *batch) {
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	for size := 0; len(b.rows) < batchRows && size < batchBytes; {
		cells, line, err := t.next()
		if b.err = err; err != nil {
			return
		}
		b.cells = append(b.cells, cells...)
		b.rows = append(b.rows, row{b.cells[len(b.cells)-len(cells):], line})
		for _, cell := range cells {
			size += len(cell) + 16
		}
	}
}
