package billing

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/rating/pricing"
)

// Doubts returns what speaks against closing a month for one account, or for all if the name is empty.
// The daemon does not close a month that has any, and a person who does is told them.
func Doubts(ctx context.Context, l *ledger.Ledger, month civil.Month, accountName string) ([]fleet.Condition, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]fleet.Condition, error) {
		var months []fleet.PoolMonth
		err := eachAccount(tx, accountName, func(account *accountMonths) error {
			more, err := account.poolMonths(month, true)
			months = append(months, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
		tolerancePercent, err := tx.Store.TolerancePercent()
		return fleet.Doubts(months, tolerancePercent), err
	})
}

// SetTolerancePercent records the daemon's setting, so that every process has the same doubts.
func SetTolerancePercent(ctx context.Context, l *ledger.Ledger, percent catalog.Decimal) error {
	return l.Update(ctx, func(tx *ledger.Tx) error { return tx.Store.SetTolerancePercent(percent) })
}

// reviewedMonths is how far back open months are reviewed even though the daemon is not trying to close them.
const reviewedMonths = 12

// MonthsToReview returns the pools of an account's months that are held up, and of its other recent open months.
func MonthsToReview(
	tx *ledger.Tx, costs *ratecache.Reader, key catalog.Key, holdups []fleet.Holdup,
) ([]fleet.PoolMonth, error) {
	account, err := openAccount(tx, costs, key)
	if err != nil {
		return nil, err
	}
	first, err := account.firstMonth()
	if err != nil {
		return nil, err
	}
	running := account.runningMonth()
	isDue := map[civil.Month]bool{running - 1: false}
	for month := max(first, running-reviewedMonths); month < running; month++ {
		isDue[month] = false
	}
	for _, holdup := range holdups {
		if holdup.Step == fleet.CloseStep && account.History.AccountKey(catalog.NameOf(holdup.Account).Key) == key {
			isDue[holdup.Month] = true
		}
	}
	var months []fleet.PoolMonth
	for month, due := range isDue {
		more, err := account.poolMonths(month, due)
		if err != nil {
			return nil, err
		}
		months = append(months, more...)
	}
	return months, nil
}

// poolMonths says how well each metered pool was measured. It is empty for a month that is closed, or not over.
func (a *accountMonths) poolMonths(month civil.Month, due bool) ([]fleet.PoolMonth, error) {
	if a.isClosed(month) || month >= a.runningMonth() {
		return nil, nil
	}
	priced := a.month(month)
	var months []fleet.PoolMonth
	for _, pool := range a.History.PoolsOf(a.key) {
		if pool.Unmetered {
			continue
		}
		costs, err := priced.Pool(pool, a.costs.Periods(pricing.Daily))
		if err != nil {
			return nil, err
		}
		measured := fleet.PoolMonth{
			Account: a.name(), Pool: pool.Name, Month: month, End: priced.Whole.To,
			Unit: pool.Unit(), BilledByUse: pool.BilledByUse(),
			Coverage: costs.Total.Coverage, Used: costs.Total.Used(), Due: due,
		}
		measured.EverRead = measured.AssumedMinutes < measured.Minutes
		if due && measured.Minutes > 0 && !measured.EverRead {
			measured.EverRead, err = a.costs.EverRead(pool)
			if err != nil {
				return nil, err
			}
		}
		months = append(months, measured)
	}
	return months, nil
}
