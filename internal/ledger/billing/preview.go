package billing

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating/impact"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

var errOnlyPreview = errors.New("the write was only a preview")

// Preview says what a change of the facts would do to each month, and stores nothing.
// It may call change twice: one that mends damaged rows is made under the lock, and taken back.
func Preview(
	ctx context.Context, l *ledger.Ledger, change func(*ledger.Tx) (meter.Touched, error),
) (*impact.Preview, error) {
	preview := &impact.Preview{}
	err := l.Rehearse(ctx, func(after *ledger.Tx) error {
		touched, err := change(after)
		if err != nil {
			return err
		}
		before := *after
		before.Store = after.Store.BeforeDraft()
		preview.Invoices, err = compareMonths(&before, after, touched)
		return err
	})
	if errors.Is(err, store.ErrNeedsLock) {
		preview.Invoices, err = previewUnderLock(ctx, l, change)
	}
	if err != nil {
		return nil, err
	}
	return preview, nil
}

func previewUnderLock(
	ctx context.Context, l *ledger.Ledger, change func(*ledger.Tx) (meter.Touched, error),
) (changes []impact.InvoiceChange, err error) {
	err = l.Update(ctx, func(after *ledger.Tx) error {
		touched, err := change(after)
		if err != nil {
			return err
		}
		// No other write can commit meanwhile, so a second transaction sees what this one began with.
		err = l.View(ctx, func(before *ledger.Tx) error {
			before.Now = after.Now
			changes, err = compareMonths(before, after, touched)
			return err
		})
		return cmp.Or(err, errOnlyPreview)
	})
	if errors.Is(err, errOnlyPreview) {
		return changes, nil
	}
	return nil, err
}

func compareMonths(before, after *ledger.Tx, touched meter.Touched) ([]impact.InvoiceChange, error) {
	costsBefore := ratecache.NewReader(before)
	var changes []impact.InvoiceChange
	err := eachTouchedMonth(after, touched, func(account *accountMonths, month civil.Month) (err error) {
		change := impact.InvoiceChange{Invoice: account.closed[month].Number}
		change.Before, err = invoice.Draft(account.month(month), costsBefore.Source())
		if err != nil {
			return err
		}
		change.After, err = invoice.Draft(account.month(month), account.costs.Source())
		changes = append(changes, change)
		return err
	})
	return changes, err
}

// eachTouchedMonth visits, by account and in order, the months up to now that bill some of the touched time.
func eachTouchedMonth(tx *ledger.Tx, touched meter.Touched, visit func(*accountMonths, civil.Month) error) error {
	byAccount := touchedByAccount(tx.History, touched)
	costs := ratecache.NewReader(tx)
	for _, key := range slices.Sorted(maps.Keys(byAccount)) {
		account, err := openAccount(tx, costs, key)
		if err != nil {
			return err
		}
		times := civil.NewSet(byAccount[key]...).Clip(civil.Until(tx.Now + 1))
		for len(times) > 0 {
			month := account.zone.Date(times[0].From).Month()
			if err := visit(account, month); err != nil {
				return err
			}
			times = times.Clip(civil.Since(account.zone.Month(month).To))
		}
	}
	return nil
}

func touchedByAccount(history *catalog.History, touched meter.Touched) map[catalog.Key][]civil.Span {
	byAccount := map[catalog.Key][]civil.Span{}
	for account, times := range touched.Scans {
		byAccount[account] = append(byAccount[account], times...)
	}
	for key, times := range touched.Pools {
		pool := history.Pool(key)
		for account, span := range pool.BilledTo(times) {
			byAccount[account] = append(byAccount[account], pricing.Reach(history, account, span, pool))
		}
	}
	return byAccount
}
