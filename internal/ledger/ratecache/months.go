package ratecache

import (
	"context"
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/rating/pricing"
)

// This file gives the SQL views what packages, tiers, discounts and fees make of the rated hours.

type accountMonth struct {
	account catalog.Key
	month   civil.Month
}

// priceMonths prices the running months, and the past ones that have changed. One that fails holds up no other.
func priceMonths(ctx context.Context, l *ledger.Ledger) error {
	due, err := ledger.Read(ctx, l, monthsToPrice)
	failures := []error{err}
	for _, each := range due {
		if err := each.price(ctx, l); err != nil {
			name := catalog.Quote(string(each.account))
			failures = append(failures, fmt.Errorf("pricing %s for account %s: %w", each.month, name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func monthsToPrice(tx *ledger.Tx) ([]accountMonth, error) {
	if !tx.Store.HasReports() {
		return nil, nil
	}
	priced, err := tx.Store.PricedMonths()
	if err != nil {
		return nil, err
	}
	var due []accountMonth
	known := map[accountMonth]bool{}
	for _, stored := range priced {
		each := accountMonth{account: stored.Account, month: stored.Month}
		known[each] = true
		month, hasSteps := each.in(tx)
		if !hasSteps || !stored.Settled || month.Elapsed != stored.Span {
			due = append(due, each)
		}
	}
	for _, account := range tx.History.Accounts() {
		first := max(tx.History.FirstStep(account), civil.Earliest)
		if first >= tx.Now {
			continue
		}
		zone := tx.History.Account(account, tx.Now).Zone
		for month := zone.Date(first).Month(); month <= zone.Date(tx.Now).Month(); month++ {
			each := accountMonth{account: account, month: month}
			if _, hasSteps := each.in(tx); hasSteps && !known[each] {
				due = append(due, each)
			}
		}
	}
	return due, nil
}

func (a accountMonth) in(tx *ledger.Tx) (month pricing.Month, hasSteps bool) {
	if !tx.History.HasAccount(a.account) {
		return pricing.Month{}, false
	}
	month = pricing.NewMonth(tx.History, a.account, a.month, tx.Now)
	return month, month.HasSteps()
}

// price stores a running month whatever has changed meanwhile, since that is priced again with every pass.
func (a accountMonth) price(ctx context.Context, l *ledger.Ledger) error {
	return l.UpdateLong(ctx, nil, func(tx *ledger.Tx) (ledger.Publish, error) {
		month, hasSteps := a.in(tx)
		if !hasSteps {
			return func(tx *ledger.Tx, _ store.Changes) error { return tx.Store.DeletePricedMonth(a.account, a.month) }, nil
		}
		isOver := month.Elapsed == month.Whole
		costs := NewReader(tx)
		if !isOver {
			// The views multiply the stored hours, which may be a minute behind.
			costs = NewStoredReader(tx)
		}
		rates, err := month.Rates(costs.Source())
		return func(tx *ledger.Tx, meanwhile store.Changes) error {
			if isOver && meanwhile.ReachCostsBefore(tx.History, a.account, month.Whole.To) {
				return ledger.ErrOutdated
			}
			return tx.Store.PutPricedMonth(month, rates)
		}, err
	})
}
