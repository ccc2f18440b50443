package revisions

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
)

// ChangesMade returns, by number, what each of some revisions changed when it was stored.
func ChangesMade(ctx context.Context, l *ledger.Ledger, numbers ...int64) (map[int64][]catalog.Change, error) {
	snapshot, err := ledger.Read(ctx, l, func(tx *ledger.Tx) (*ledger.CatalogSnapshot, error) {
		return tx.CatalogSnapshot, nil
	})
	if err != nil {
		return nil, err
	}
	// One revision's history afterwards is the next one's before.
	histories := map[int]*catalog.History{len(snapshot.Revisions): snapshot.History}
	historyOfFirst := func(count int) *catalog.History {
		if histories[count] == nil {
			histories[count] = catalog.NewHistory(snapshot.Revisions[:count]...)
		}
		return histories[count]
	}
	lastOf := lastOfEdits(snapshot.Log)
	changes := map[int64][]catalog.Change{}
	for i, entry := range snapshot.Log {
		if !slices.Contains(numbers, entry.Number) {
			continue
		}
		last := lastOf[i]
		before := historyOfFirst(i)
		after := historyOfFirst(last + 1)
		revision := snapshot.Revisions[i]
		var made []catalog.Change
		if i == last {
			made = catalog.NameChanges(before, after, revision)
		}
		changes[entry.Number] = append(made, catalog.Changes(before, after, revision)...)
	}
	return changes, nil
}

// lastOfEdits has, for each revision, the index of the last one that was stored with it.
func lastOfEdits(log catalog.Log) []int {
	var lastOf []int
	for _, edit := range log.Edits() {
		last := len(lastOf) + len(edit) - 1
		lastOf = append(lastOf, slices.Repeat([]int{last}, len(edit))...)
	}
	return lastOf
}
