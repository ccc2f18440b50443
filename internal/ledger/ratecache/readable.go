package ratecache

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/rating/pricing"
)

// ReadableDays serves rated days, and none where the facts are damaged: an estimate must not hold up a change.
func ReadableDays(tx *ledger.Tx) pricing.Periods {
	days := NewReader(tx).Periods(pricing.Daily)
	return func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		periods, err := days(pool, span)
		if store.IsDamage(err) {
			return nil, nil
		}
		return periods, err
	}
}
