package store

import (
	"poolmeter/catalog"
	"poolmeter/meter"
)

// LongSteps returns how far a pool's values with a step of their own can stand.
func (t *Tx) LongSteps(pool catalog.Key) (meter.LongSteps, error) {
	if t.longSteps != nil {
		return t.longSteps[pool], nil
	}
	byPool := map[catalog.Key]meter.LongSteps{}
	err := t.each("LongSteps", func(scan scanner) error {
		var key catalog.Key
		var steps meter.LongSteps
		err := scan(&key, &steps.LongestSeconds, &steps.Until)
		byPool[key] = steps
		return err
	})
	if err != nil {
		return meter.LongSteps{}, err
	}
	t.longSteps = byPool
	return byPool[pool], nil
}

// NoteSteps widens a pool's LongSteps to some arriving values.
func (t *Tx) NoteSteps(pool catalog.Key, block meter.Block) error {
	known, err := t.LongSteps(pool)
	if err != nil {
		return err
	}
	widened := known.Including(block)
	if widened == known {
		return nil
	}
	t.longSteps[pool] = widened
	if t.draft == nil {
		return t.putLongSteps(pool, widened)
	}
	// A file widens them with each of its hours, and only the last need be written.
	if t.draft.longSteps == nil {
		t.draft.longSteps = map[catalog.Key]meter.LongSteps{}
	}
	t.draft.longSteps[pool] = widened
	return nil
}

func (t *Tx) putLongSteps(pool catalog.Key, steps meter.LongSteps) error {
	return t.exec("PutLongSteps", pool, steps.LongestSeconds, steps.Until)
}
