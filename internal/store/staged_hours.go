package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// An hour that had no facts is staged in the table blocks, where its range hides it.
//
// A change to a stored hour is staged in next_blocks, and the values that it replaces in next_replaced_blocks. Once it
// is published, readers see those rows in place of the stored ones. Its writer then moves them over, a range at a time.
// After a crash they go on counting where they are, until a large write, a write to those hours or a repair moves them.

// clearStagedHours must come before any write of facts. For a draft that is when it is published.
func (t *Tx) clearStagedHours(pool catalog.Key, span civil.Span) error {
	if t.draft != nil {
		return nil
	}
	for _, kind := range []stagedKind{stagedHours, stagedChanges, publishedChanges} {
		if err := t.ClearStaged(StagedRange{Pool: pool, Span: span, kind: kind}); err != nil {
			return err
		}
	}
	return nil
}

// showPublished makes rows of the table blocks into those that count.
func (t *Tx) showPublished(loaded *loadedRows) error {
	hidden, err := t.stagedRangesOf(stagedHours, loaded.pool)
	if err != nil {
		return err
	}
	if len(hidden) > 0 {
		loaded.rows = slices.DeleteFunc(loaded.rows, func(row factRow) bool { return civil.Find(hidden, row.From) != nil })
	}
	published, err := t.stagedRangesOf(publishedChanges, loaded.pool)
	if err != nil {
		return err
	}
	hours := loaded.span.Widen(civil.Hour)
	for _, changes := range civil.Within(published, hours) {
		if err := t.showChanges(loaded, changes.Clip(hours)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) showChanges(loaded *loadedRows, hours civil.Span) error {
	changes, err := query(t, "NextBlocks", scanPackedRow, loaded.pool, hours.From, hours.To)
	if err != nil {
		return err
	}
	changed := map[civil.Instant]bool{}
	for _, row := range changes {
		changed[row.From] = true
	}
	loaded.rows = slices.DeleteFunc(loaded.rows, func(row factRow) bool { return changed[row.From] })
	for _, row := range changes {
		if len(row.packed) > 0 {
			row.To = row.From + civil.Hour
			row.isUnmoved = true
			loaded.rows = append(loaded.rows, row)
		}
	}
	return nil
}
