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
	changes := map[int64][]catalog.Change{}
	for i, entry := range snapshot.Log {
		if !slices.Contains(numbers, entry.Number) {
			continue
		}
		last := lastStoredWith(snapshot.Log, i)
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

// lastStoredWith returns the index of the last revision that a change was carried to, from the one at an index.
func lastStoredWith(log catalog.Log, index int) int {
	for ; index+1 < len(log); index++ {
		entry := log[index]
		next := log[index+1]
		if next.AppliedAt != entry.AppliedAt || next.Author != entry.Author || next.At <= entry.At {
			break
		}
	}
	return index
}
