package ledger

import (
	"context"
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Records hands a snapshot to fn. It is valid during the call, and for one goroutine.
func (l *Ledger) Records(ctx context.Context, fn func(*rating.Records) error) error {
	return l.store.Read(ctx, l.in(func(s *session) error {
		feeds, err := s.tx.Feeds()
		if err != nil {
			return err
		}
		return fn(&rating.Records{
			Now: s.now, History: s.history, LagSeconds: lagOf(feeds), Inputs: s.inputs, First: s.firstInstant, Scans: s.scans,
			Hours: func(pool *catalog.Timeline, span civil.Span) ([]rating.Tally, error) {
				return s.talliesOf(store.Hourly, pool, span)
			},
		})
	}))
}

func (s *session) inputs(pool *catalog.Timeline) (scheduler.Plan, rating.Facts) {
	return s.plan(pool), s.facts(pool)
}

// spent is the money in an Outlook, which changes only with a pass or a revision.
type spent struct {
	lastPass  civil.Instant
	version   store.CatalogVersion
	months    []rating.Spending
	forecasts []rating.Forecast
	broken    error
}

// Outlook is Status with the running month's costs. It rates nothing: the costs are as the daemon last left them.
func (l *Ledger) Outlook(ctx context.Context) (*rating.Outlook, error) {
	return read(ctx, l, func(s *session) (*rating.Outlook, error) {
		status, err := s.statusOf(s.history.Pools())
		if err != nil {
			return nil, err
		}
		outlook := &rating.Outlook{Overview: status, History: s.history, RatedUntil: civil.Never}
		if status.LastPass == civil.Never {
			return outlook, ctx.Err()
		}
		outlook.RatedUntil = min(status.LastPass, s.now).Floor(civil.Minute)
		known := l.cache.spent.Load()
		if known == nil || known.lastPass != status.LastPass || known.version != s.version {
			s.now, s.storedOnly = outlook.RatedUntil, true
			known = &spent{lastPass: status.LastPass, version: s.version}
			if err := errors.Join(s.eachBook("", known.add), ctx.Err()); err != nil {
				return nil, err
			}
			l.cache.spent.Store(known)
		}
		outlook.Months, outlook.Forecasts, status.Broken = known.months, known.forecasts, errors.Join(status.Broken, known.broken)
		return outlook, ctx.Err()
	})
}

func (sp *spent) add(b *book) error {
	account, month := b.history.Account(b.key, b.now), b.zone.Month(b.running())
	// The latest hour is last month's in this month's first minute.
	latest := civil.Span{From: b.zone.FullHour(b.now - civil.Hour), To: b.now}
	spend := func(pool *catalog.Timeline, tallies, hours []rating.Tally) {
		s := rating.Spending{Pool: pool, Account: account, Month: month, Sum: rating.Sum(tallies)}
		if len(hours) > 0 && hours[len(hours)-1].Account == b.key {
			s.Hour = hours[len(hours)-1]
		}
		sp.months = append(sp.months, s)
	}
	byPool := map[*catalog.Timeline][]rating.Tally{}
	forecast, err := b.forecast(func(pool *catalog.Timeline, span civil.Span) ([]rating.Tally, error) {
		tallies, err := b.tallies(pool, span)
		// A large fleet's days would not fit in memory.
		if len(tallies) > 1 {
			tallies = []rating.Tally{rating.Sum(tallies)}
		}
		byPool[pool] = append(byPool[pool], tallies...)
		return tallies, err
	})
	if store.IsDamage(err) {
		sp.broken = errors.Join(sp.broken, fmt.Errorf("account %s: %w", catalog.Quote(account.Name.Text), err))
		return nil
	} else if err != nil {
		return err
	}
	if forecast.Matters() {
		// They are kept until the next pass, and a large fleet's chargeback is large.
		forecast.SoFar.Chargeback, forecast.Whole.Chargeback = nil, nil
		sp.forecasts = append(sp.forecasts, forecast)
	}
	for _, pool := range b.history.PoolsOf(b.key) {
		// In a large fleet a pool's running hour may not have had its turn yet.
		recent := latest
		if pool.At(b.now) != nil {
			recent.From -= civil.Hour
		}
		hours, err := b.stored(pool, store.Hourly, recent)
		if err != nil {
			return err
		}
		spend(pool, byPool[pool], hours)
	}
	hours, err := rating.ScanHours(b.history, b.key, month.Clip(civil.Until(b.now)), b.scans(b.key))
	spend(nil, hours, civil.Within(hours, latest))
	return err
}
