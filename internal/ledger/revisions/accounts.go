package revisions

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
)

// AccountBeginning is when an account was first listed.
type AccountBeginning struct {
	At civil.Instant
	// Invoiced is true once it has a closed invoice.
	Invoiced bool
	// InSetup is true for a day after it was first stored, unless it is Invoiced.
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
		closed, err := tx.Store.InvoiceSummaries()
		invoiced := slices.ContainsFunc(closed, func(s store.InvoiceSummary) bool { return s.Account.Name.Key == key })
		isNew := tx.Now < tx.Log[firstStored].AppliedAt+setupSeconds
		return AccountBeginning{At: first.At, Invoiced: invoiced, InSetup: isNew && !invoiced}, err
	})
}

// rewriteEach makes a request's Rewrite to the revision in force at a time, and to each later one.
// The request's file takes the place of the newest.
func rewriteEach(tx *ledger.Tx, request ApplyRequest, from civil.Instant) ([]draft, error) {
	newestAt := tx.History.At(civil.Never).At
	last, err := check(tx, request.Document, newestAt)
	if err != nil {
		return nil, err
	}
	drafts, err := rewriteDuring(tx, civil.Span{From: from, To: newestAt}, request.Rewrite)
	return append(drafts, last), err
}
