package usagefile

import (
	"cmp"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// recorder turns the values of one file into records.
type recorder struct {
	im      *Import
	file    *file
	table   *table
	times   *timeReader
	numbers numberReader
	// labelled is true if the records carry labels.
	labelled bool

	// Rows mostly repeat the pool of the row before.
	lastPoolText string
	lastPool     *poolState
}

// newRecorder takes the layout that has the columns to label by.
func newRecorder(im *Import, f *file, t *table, labelLayout *layout) recorder {
	f.labeler = im.newLabeler(labelLayout)
	return recorder{
		im:       im,
		file:     f,
		table:    t,
		times:    newTimeReader(im, f, t),
		numbers:  numberReader{table: t},
		labelled: f.labeler.isNeeded(),
	}
}

// target is where a row's values go.
type target struct {
	pool    *poolState
	samples seriesIndex
	at      civil.Instant
	labels  labels
}

// locate finds a queue, and places the last time read on its pool's clock.
func (r *recorder) locate(to *target, poolText, queueText string) error {
	if poolText != r.lastPoolText || r.lastPool == nil {
		pool, err := r.im.names.pool(poolText)
		if err != nil {
			r.im.names.dateUnknownPool(poolText, r.times.stamp)
			return err
		}
		r.lastPoolText = poolText
		r.lastPool = pool
	}
	to.pool = r.lastPool
	var err error
	to.at, err = r.times.forPool(to.pool)
	if err != nil {
		return err
	}
	to.samples, err = r.im.names.queue(to.pool, queueText)
	return err
}

// isEmptyValue reports whether a value's cell says nothing. Grafana writes "undefined" where a series has no point.
func isEmptyValue(text string) bool {
	return text == "" || isNull(text) || text == "n/a" || text == "undefined"
}

// add records a value. An error completes a sentence that begins with the quoted text.
func (r *recorder) add(to *target, kind meter.Kind, text string, line int) error {
	cu, doubt, err := r.numbers.read(text, line)
	if err != nil {
		return err
	}
	hour := uint64(to.at) / civil.Hour
	second := uint64(to.at) % civil.Hour
	key := groupKey{pool: to.pool.index, hour: uint32(hour), file: r.file.index}
	to.pool.lastBucket = r.im.spool.add(to.pool.lastBucket, key, r.labelled, &record{
		series:  to.samples.ofKind(kind),
		micros:  uint32(second)*microsPerSecond + uint32(r.times.stamp.Micros),
		milliCU: uint32(cu),
		doubt:   doubt,
		line:    uint32(line),
		labels:  to.labels,
	})
	return nil
}

func (r *recorder) finish() error {
	r.file.labeler.finish()
	return r.numbers.finish(r.file)
}

// usageReader reads a file whose every row is about one queue or pool.
type usageReader struct {
	recorder
	values [len(valueColumns)]int // their positions, by meter.Kind
	// These two are empty if the file has the column.
	givenPool, givenQueue string
}

func newUsageReader(im *Import, f *file, t *table) *usageReader {
	r := &usageReader{recorder: newRecorder(im, f, t, t.layout)}
	for kind, c := range valueColumns {
		r.values[kind] = t.positions[c]
	}
	if !t.has(poolColumn) {
		r.givenPool = t.Pool
	}
	if !t.has(queueColumn) {
		r.givenQueue = t.Queue
	}
	return r
}

func (r *usageReader) preview(rows []row) {
	if !r.labelled {
		return
	}
	for _, next := range rows {
		// A repeat of the header, or a total, has text where the data has none.
		if r.times.read(next.cells) == nil {
			r.file.labeler.preview(next.cells)
		}
	}
}

func (r *usageReader) read(next row) error {
	cells := next.cells
	if len(cells) != len(r.table.names) {
		if err := r.checkWidth(cells); err != nil {
			return err
		}
	}
	if err := r.times.read(cells); err != nil {
		return err
	}
	var to target
	poolText := cmp.Or(r.givenPool, r.table.cell(cells, poolColumn))
	queueText := cmp.Or(r.givenQueue, r.table.cell(cells, queueColumn))
	err := r.locate(&to, poolText, queueText)
	if r.namesTotal(to.pool, poolText, queueText) {
		return errTotalAsName
	}
	if err != nil {
		return err
	}
	if r.labelled {
		to.labels, err = r.file.labeler.label(cells)
		if err != nil {
			return err
		}
	}
	for kind, position := range r.values {
		text := cellAt(cells, position)
		if isEmptyValue(text) {
			continue
		}
		if err := r.add(&to, meter.Kind(kind), text, next.line); err != nil {
			return fmt.Errorf("%s %s %w", valueColumns[kind], catalog.Quote(text), err)
		}
	}
	return nil
}

// namesTotal takes a nil pool if the catalog lacks it.
func (r *usageReader) namesTotal(pool *poolState, poolText, queueText string) bool {
	const total = "total"
	if pool == nil {
		return strings.EqualFold(poolText, total)
	}
	saysTotal := len(queueText) == len(total) && strings.EqualFold(queueText, total)
	return saysTotal && r.givenQueue == "" && r.table.mayEndInTotal() && !pool.listed[total]
}

// checkWidth lets a row drop cells at its end if it still has a value.
func (r *usageReader) checkWidth(cells []string) error {
	hasValue := r.table.cell(cells, usedColumn) != "" || r.table.cell(cells, actualColumn) != ""
	if len(cells) < len(r.table.names) && !hasValue {
		return r.table.wrongWidth(cells)
	}
	return r.table.checkSurplus(cells, r.values[:])
}
