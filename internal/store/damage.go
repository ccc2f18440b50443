package store

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// DamagedPart says which of an hour's rows fail their checksum.
type DamagedPart string

// The parts of what is stored of a pool.
const (
	DamagedSamples DamagedPart = "samples"     // an hour, or a chunk of it
	DamagedKept    DamagedPart = "kept values" // those that were corrected, repeated or kept out
	DamagedCosts   DamagedPart = "rated costs" // a rated hour, or the sum of a day or a month
)

// Damage is a part of a pool's hour that cannot be read. It is also the error of reading it.
type Damage struct {
	Pool catalog.Key
	Hour civil.Instant
	Part DamagedPart
}

// Span returns the damaged hour.
func (d Damage) Span() civil.Span { return civil.Span{From: d.Hour, To: d.Hour + civil.Hour} }

func (d Damage) Unwrap() error { return errDamaged }

func (d Damage) Error() string {
	remedy := "import or backfill that hour again, or retract it if its data is gone"
	if d.Part == DamagedCosts {
		remedy = "they are rated again from the facts"
	}
	return fmt.Sprintf("the %s of pool %s in the hour from %s are damaged; %s",
		d.Part, catalog.Quote(string(d.Pool)), d.Hour, remedy)
}

// KnownDamage is damage that is on record.
type KnownDamage struct {
	Damage
	FoundAt civil.Instant
}

// KnownDamage returns all that is on record, by pool and hour.
func (t *Tx) KnownDamage() ([]KnownDamage, error) {
	return query(t, "Damage", func(scan scanner, d *KnownDamage) error {
		return scan(&d.Pool, &d.Hour, &d.Part, &d.FoundAt)
	})
}

// NoteDamage puts damage on record, unless it is there.
func (t *Tx) NoteDamage(d Damage, now civil.Instant) error {
	return t.exec("AddDamage", d.Pool, d.Hour, string(d.Part), now)
}

// ForgetDamage takes damage off the record.
func (t *Tx) ForgetDamage(d Damage) error {
	return t.exec("DeleteDamage", d.Pool, d.Hour, string(d.Part))
}

// FindDamage checks all of a pool's rows that start in a span of whole hours. It also returns how many those are.
func (t *Tx) FindDamage(pool catalog.Key, span civil.Span) (found []Damage, rowCount int, err error) {
	checks := []struct {
		query string
		args  []any
		part  DamagedPart
		read  func(scanner) (start civil.Instant, err error)
	}{
		{query: "PublishedFactRows", args: []any{pool, span.From, span.To}, part: DamagedSamples, read: checkPackedRow},
		{query: "KeptRows", args: []any{pool, span.From, span.To}, part: DamagedKept, read: checkPackedRow},
		{query: "SpareJobs", args: []any{pool, int64(span.From), int64(span.To)}, part: DamagedKept, read: checkSpareJobRow},
		{query: "RatedHours", args: []any{[]catalog.Key{pool}, span.From, span.To}, part: DamagedCosts, read: checkRatedHour},
		{query: "DaySums", args: []any{[]catalog.Key{pool}, span.From, span.To}, part: DamagedCosts, read: checkDaySum},
		{query: "MonthSums", args: []any{[]catalog.Key{pool}, span.From, span.To}, part: DamagedCosts, read: checkDaySum},
	}
	for _, check := range checks {
		err := t.each(check.query, func(scan scanner) error {
			rowCount++
			start, err := check.read(scan)
			if !IsDamage(err) {
				return err
			}
			found = append(found, Damage{Pool: pool, Hour: start.Floor(civil.Hour), Part: check.part})
			return nil
		}, check.args...)
		if err != nil {
			return nil, 0, err
		}
	}
	slices.SortFunc(found, func(a, b Damage) int {
		return cmp.Or(cmp.Compare(a.Hour, b.Hour), cmp.Compare(a.Part, b.Part))
	})
	return slices.Compact(found), rowCount, nil
}

func checkPackedRow(scan scanner) (civil.Instant, error) {
	var row factRow
	err := scanPackedRow(scan, &row)
	return row.From, cmp.Or(err, checkBlock(row.packed))
}

func scanPackedRow(scan scanner, row *factRow) error { return scan(&row.From, &row.packed) }

func checkRatedHour(scan scanner) (civil.Instant, error) {
	_, hour, err := scanRatedHour(scan, false)
	return hour.From, err
}

func checkDaySum(scan scanner) (civil.Instant, error) {
	_, day, err := new(daySumScanner).scan(scan)
	return day.From, err
}

// DiscardDamagedFacts deletes a pool's hours and chunks that overlap span and cannot be read. It returns their times.
func (t *Tx) DiscardDamagedFacts(pool catalog.Key, span civil.Span) ([]civil.Span, error) {
	loaded, err := t.loadRows(pool, span.Widen(civil.Hour), 0)
	if err != nil {
		return nil, err
	}
	var discarded []civil.Span
	stillDamaged := map[civil.Instant]bool{}
	for _, row := range loaded.rows {
		switch {
		case checkBlock(row.packed) == nil:
		case !row.Overlaps(span):
			stillDamaged[row.From.Floor(civil.Hour)] = true
		default:
			discarded = append(discarded, row.Span)
		}
	}
	for _, rowSpan := range discarded {
		if err := t.deleteFactRow(pool, rowSpan); err != nil {
			return nil, err
		}
		damage := Damage{Pool: pool, Hour: rowSpan.From.Floor(civil.Hour), Part: DamagedSamples}
		if stillDamaged[damage.Hour] {
			continue
		}
		if err := t.ForgetDamage(damage); err != nil {
			return nil, err
		}
	}
	return discarded, nil
}

func (t *Tx) deleteFactRow(pool catalog.Key, row civil.Span) error {
	if t.IsDrafting() {
		return ErrNeedsLock // A draft replaces only whole hours.
	}
	if err := t.clearStagedHours(pool, row.Widen(civil.Hour)); err != nil {
		return err
	}
	t.noteWritten(pool, row.Widen(civil.Hour))
	if row.Seconds() == meter.ChunkSeconds {
		return t.exec("DeleteChunks", pool, row.From, row.To)
	}
	return t.exec("DeleteBlock", pool, row.From)
}

// DiscardDamagedKept deletes the kept values and jobs that cannot be read, of a pool's hours that start in span.
func (t *Tx) DiscardDamagedKept(pool catalog.Key, span civil.Span) error {
	if err := t.ClearStaged(StagedRange{Pool: pool, Span: span, kind: publishedChanges}); err != nil {
		return err
	}
	if err := t.discardDamagedSpareJobs(pool, span); err != nil {
		return err
	}
	rows, err := query(t, "KeptRows", scanPackedRow, pool, span.From, span.To)
	if err != nil {
		return err
	}
	damaged := slices.DeleteFunc(rows, func(row factRow) bool { return checkBlock(row.packed) == nil })
	for _, row := range damaged {
		for _, name := range []string{"DeleteReplacedBlock", "DeleteSpareBlock"} {
			// Counting sends it at once, ahead of the rows that take its place.
			if _, err := t.count(name, pool, row.From, row.packed); err != nil {
				return err
			}
		}
		if err := t.ForgetDamage(Damage{Pool: pool, Hour: row.From, Part: DamagedKept}); err != nil {
			return err
		}
	}
	return nil
}
