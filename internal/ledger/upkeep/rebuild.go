package upkeep

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/ledger/ratecache"
)

// These keep each write of a rebuild short.
const (
	poolsPerWrite       = 500
	scanSecondsPerWrite = 7 * civil.Day
)

// Rebuild throws away all that is derived, and derives it again. It also clears what crashed writes have staged.
func Rebuild(ctx context.Context, l *ledger.Ledger) error {
	if err := ingest.ClearAllStaged(ctx, l); err != nil {
		return err
	}
	history, err := l.Catalog(ctx)
	if err != nil {
		return err
	}
	for pools := range slices.Chunk(history.Pools(), poolsPerWrite) {
		if err := l.Update(ctx, func(tx *ledger.Tx) error { return markAllTime(tx, pools) }); err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	for _, account := range history.Accounts() {
		if err := priceScansAgain(ctx, l, account); err != nil {
			return err
		}
	}
	if err := l.Update(ctx, func(tx *ledger.Tx) error { return tx.Store.ReportNames(tx.History) }); err != nil {
		return err
	}
	return ratecache.RateAll(ctx, l)
}

// markAllTime leaves out a pool that was renamed or removed meanwhile, since that revision has marked it.
func markAllTime(tx *ledger.Tx, listed []*catalog.Timeline) error {
	var changes []invalidate.PoolTime
	for _, was := range listed {
		pool := tx.History.Pool(was.Name.Key)
		if pool != nil && pool.Name.Key == was.Name.Key {
			changes = append(changes, invalidate.PoolTime{Pool: pool, Time: civil.Set{civil.Always}})
		}
	}
	return invalidate.In(tx).Pools(changes...)
}

// priceScansAgain also marks all the account's closed months.
func priceScansAgain(ctx context.Context, l *ledger.Ledger, account catalog.Key) error {
	end, err := ledger.Read(ctx, l, func(tx *ledger.Tx) (civil.Instant, error) { return tx.Store.FirstScan(account) })
	if err != nil {
		return err
	}
	for from := civil.Always.From; from < civil.Always.To; from = end {
		end += scanSecondsPerWrite
		if end > l.Now() {
			end = civil.Always.To
		}
		err := l.Update(ctx, func(tx *ledger.Tx) error {
			return invalidate.In(tx).ScanPrices(tx.History, account, civil.Span{From: from, To: end})
		})
		if err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	return nil
}
