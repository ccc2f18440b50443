package ingest

import (
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

// This file keeps a limited caller to its own facts. The history already hides the pools that never were its own.

// checkOwnTime refuses facts of a time in which a pool belonged to an account that is not the caller's.
func checkOwnTime(tx *ledger.Tx, pool *catalog.Timeline, span civil.Span) error {
	if tx.History.ShowsThroughout(pool, span) {
		return nil
	}
	foreign := tx.History.ShownTime(pool).Gaps(span)[0]
	return refusal.Invalid.Errorf("pool %s does not belong to an account that you have access to at %s",
		catalog.Quote(pool.Name.Text), foreign.From)
}

// claimedTime returns a block's times, with those for which its values stand by a step that their file gave them.
// The pool's hold does not count: it is the catalog's choice, and would refuse the last samples before every move.
func claimedTime(block meter.Block) civil.Span {
	claimed := block.Times()
	for _, series := range block.Series {
		for i := range series.Points {
			point := &series.Points[i]
			claimed.To = max(claimed.To, point.At.Add(int64(point.StepSeconds)))
		}
	}
	return claimed
}

// CheckSent refuses series of which any is outside the caller's scope. With that, a request that feeds several
// sources can be refused before the first has stored anything.
func CheckSent(ctx context.Context, l *ledger.Ledger, source *meter.Source, sent []meter.Streamed) error {
	if access.ScopeOf(ctx).IsAll() {
		return nil
	}
	return l.View(ctx, func(tx *ledger.Tx) error { return checkSent(tx, source, sent) })
}

func checkSent(tx *ledger.Tx, source *meter.Source, sent []meter.Streamed) error {
	if tx.Scope.IsAll() {
		return nil
	}
	for _, series := range sent {
		pool, err := tx.History.FindPool(series.Pool)
		if err != nil {
			return refusal.Invalid.Wrap(err)
		}
		if err := checkOwnTime(tx, pool, source.TimesOf(series)); err != nil {
			return err
		}
	}
	return nil
}

// withoutOtherAccounts keeps of another account's closed invoice only the month.
func withoutOtherAccounts(history *catalog.History, closed []meter.ClosedMonth) []meter.ClosedMonth {
	var shown []meter.ClosedMonth
	for _, month := range closed {
		if !history.ShowsAccount(month.Account.Key) {
			month = meter.ClosedMonth{Month: month.Month}
		}
		if !slices.Contains(shown, month) {
			shown = append(shown, month)
		}
	}
	return shown
}

// showsImport reports whether all of an import is the caller's. Of any other, even the file's name is not.
func showsImport(tx *ledger.Tx, im meter.Import) bool {
	if tx.Scope.IsAll() {
		return true
	}
	for account := range im.Extent.Accounts {
		if !tx.History.ShowsAccount(account) {
			return false
		}
	}
	for _, key := range im.Extent.PoolKeys() {
		if !tx.History.ShowsThroughout(tx.History.Pool(key), im.Extent.Times) {
			return false
		}
	}
	return !im.Extent.Times.Empty()
}

// nameOnInvoices is what an adjustment calls an import. An invoice goes to one account's buyer and readers, so it
// names the file and its author only if all of the file is that account's.
func nameOnInvoices(history *catalog.History, im meter.Import) string {
	accounts := map[catalog.Key]bool{}
	for account := range im.Extent.Accounts {
		accounts[account] = true
	}
	for _, key := range im.Extent.PoolKeys() {
		pool := history.Pool(key)
		if pool == nil {
			continue // No revision has it any more.
		}
		for _, tenure := range civil.Within(pool.Tenures, im.Extent.Times) {
			accounts[tenure.Account] = true
		}
	}
	if len(accounts) > 1 {
		return fmt.Sprintf("import %d", im.Number)
	}
	return fmt.Sprintf("import %d (%.200s, from %.200s)", im.Number, im.File, im.Author)
}

// shownRetractions keeps those that took back only the caller's facts.
func shownRetractions(tx *ledger.Tx, all []meter.Retraction) ([]meter.Retraction, error) {
	var shown []meter.Retraction
	for _, retraction := range all {
		isOwn := tx.History.ShowsThroughout(tx.History.Pool(retraction.Pool), retraction.Span)
		if retraction.Import != 0 {
			im, err := findImport(tx.Store, retraction.Import)
			if err != nil {
				return nil, err
			}
			isOwn = showsImport(tx, im)
		}
		if isOwn {
			shown = append(shown, retraction)
		}
	}
	return shown, nil
}
