package ledger

import (
	"context"
	"errors"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// Forecasts returns the running month of one account, or of all that have a line or a budget.
func (l *Ledger) Forecasts(ctx context.Context, account string) ([]rating.Forecast, error) {
	return read(ctx, l, func(s *session) (all []rating.Forecast, err error) {
		err = s.eachBook(account, func(b *book) error {
			forecast, err := b.forecast(b.tallies)
			if err == nil && (account != "" || forecast.Matters()) {
				all = append(all, forecast)
			}
			return err
		})
		return all, err
	})
}

func (b *book) forecast(rated rating.Tallies) (f rating.Forecast, err error) {
	// The two invoices share the tallies so far.
	known := map[tallyKey][]rating.Tally{}
	once := func(pool *catalog.Timeline, span civil.Span) (_ []rating.Tally, err error) {
		key := tallyKey{pool, span}
		if _, ok := known[key]; !ok {
			if known[key], err = rated(pool, span); len(known[key]) > 1 {
				known[key] = []rating.Tally{rating.Sum(known[key])}
			}
		}
		return known[key], err
	}
	if f.SoFar, err = rating.Draft(b.history, b.key, b.running(), b.now, once); err != nil {
		return f, err
	}
	if f.Whole, err = rating.Draft(b.history, b.key, b.running(), civil.Never, rating.ThenPlanned(once, b.plan, b.now.Floor(civil.Minute))); err != nil {
		return f, err
	}
	for _, inv := range []*rating.Invoice{f.SoFar, f.Whole} {
		if err := errors.Join(inv.AddScans(b.history, b.scans(b.key)), b.addCarried(inv)); err != nil {
			return f, err
		}
	}
	return f, nil
}

type tallyKey struct {
	pool *catalog.Timeline
	span civil.Span
}
