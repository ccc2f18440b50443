package revisions

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
)

// AccountBeginning is when an account was first listed.
type AccountBeginning struct {
	At civil.Instant
	// InSetup is true for a day after it was first stored, unless it has a closed invoice.
	InSetup bool
}

// BeginningOfAccount returns the beginning of an account that a user named.
func BeginningOfAccount(ctx context.Context, l *ledger.Ledger, name string) (AccountBeginning, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (AccountBeginning, error) {
		key, err := tx.History.FindAccount(name)
		if err != nil {
			return AccountBeginning{}, err
		}
		first := tx.History.After(civil.Dawn)
		for !tx.History.Lists(key, first.At) {
			first = tx.History.After(first.At)
		}
		firstStored := slices.IndexFunc(tx.Revisions, func(revision catalog.Revision) bool {
			return slices.ContainsFunc(revision.Catalog.Accounts, func(a catalog.Account) bool { return a.Name.Key == key })
		})
		closed, err := tx.Store.InvoiceSummariesOf(key)
		invoiced := len(closed) > 0
		isNew := tx.Now < tx.Log[firstStored].AppliedAt+setupSeconds
		return AccountBeginning{At: first.At, InSetup: isNew && !invoiced}, err
	})
}
