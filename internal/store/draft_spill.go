package store

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"iter"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// An import has a statement for each pool and hour, and so can have millions. It goes through the hours in order.
// So a draft keeps only its latest statements at hand, and work that goes back to an earlier hour needs the locks.

// maxDraftStatements take about 10 MiB.
const maxDraftStatements = 30_000

// Besides these, the statements of imports and retractions have only arguments of basic types.
func init() {
	gob.RegisterName("instant", civil.Instant(0))
	gob.RegisterName("drafted", draftedBytes{})
}

// spill packs the statements so far into one batch.
func (d *Draft) spill() error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(d.statements); err != nil {
		return err
	}
	batch, err := d.keep(encoded.Bytes())
	if err != nil {
		return err
	}
	d.spilled = append(d.spilled, batch)
	d.statements = nil

	if d.spilledHours == nil {
		d.spilledHours = map[catalog.Key]civil.Span{}
	}
	for key := range d.hours {
		hour := civil.Span{From: key.hour, To: key.hour + civil.Hour}
		d.spilledHours[key.pool] = hour.Hull(cmp.Or(d.spilledHours[key.pool], hour))
	}
	clear(d.hours)
	return nil
}

// batches yields all statements, in order.
func (d *Draft) batches() iter.Seq2[[]draftedStatement, error] {
	return func(yield func([]draftedStatement, error) bool) {
		for _, batch := range d.spilled {
			if !yield(d.loadSpilled(batch)) {
				return
			}
		}
		yield(d.statements, nil)
	}
}

func (d *Draft) loadSpilled(batch draftedBytes) (statements []draftedStatement, err error) {
	encoded, err := d.load(batch)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&statements)
	return statements, err
}
