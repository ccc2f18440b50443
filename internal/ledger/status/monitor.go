package status

import (
	"context"
	"errors"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// Monitor serves the readers that come often: metrics, the query API and the console. It is safe for concurrent use.
type Monitor struct {
	ledger *ledger.Ledger
	cached atomic.Pointer[runningCosts]
}

// NewMonitor returns a ledger's monitor.
func NewMonitor(l *ledger.Ledger) *Monitor { return &Monitor{ledger: l} }

// Now reads the ledger's clock.
func (m *Monitor) Now() civil.Instant { return m.ledger.Now() }

// Snapshot hands a snapshot to fn. It is valid during the call, and for one goroutine.
func (m *Monitor) Snapshot(ctx context.Context, fn func(*fleet.Snapshot) error) error {
	return m.ledger.View(ctx, func(tx *ledger.Tx) error {
		feeds, err := tx.Store.Feeds()
		if err != nil {
			return err
		}
		costs := ratecache.NewReader(tx)
		return fn(&fleet.Snapshot{
			Now:     tx.Now,
			History: tx.History,
			Feeds:   feeds,
			Inputs:  tx.Inputs,
			First:   tx.FirstInstant,
			Hours:   costs.SourceAt(pricing.Hourly),
			Days:    costs.Source(),
			Users:   func(month civil.Month) ([]fleet.UserCost, error) { return billing.DearestUsers(tx, costs, month) },
		})
	})
}

// runningCosts is the money in a fleet.StatusWithCosts, which changes only with a pass or a revision.
type runningCosts struct {
	lastPass  civil.Instant
	version   store.CatalogVersion
	spending  []fleet.Spending
	forecasts []invoice.Forecast
	figures   fleet.Figures
	counters  fleet.CostCounters
	broken    error
}

// StatusWithCosts has the costs, and the review, as the daemon last left them. It rates only while the daemon cannot.
func (m *Monitor) StatusWithCosts(ctx context.Context) (*fleet.StatusWithCosts, error) {
	whole, err := m.wholeStatus(ctx)
	if err != nil {
		return nil, err
	}
	return whole.LimitedTo(access.ScopeOf(ctx)), nil
}

// wholeStatus ignores the caller's scope, since all callers share what it caches.
func (m *Monitor) wholeStatus(ctx context.Context) (*fleet.StatusWithCosts, error) {
	return ledger.Read(access.Unlimited(ctx), m.ledger, func(tx *ledger.Tx) (*fleet.StatusWithCosts, error) {
		evidence, err := Evidence(tx)
		if err != nil {
			return nil, err
		}
		status := evidence.Status
		status.Conditions = fleet.Standing(fleet.Assess(evidence))
		result := &fleet.StatusWithCosts{Status: status, History: tx.History, RatedUntil: civil.Never}
		if status.LastPass == civil.Never {
			return result, nil
		}
		result.RatedUntil = min(status.LastPass, tx.Now).Floor(civil.Minute)
		costs := m.cached.Load()
		if costs == nil || costs.lastPass != status.LastPass || costs.version != tx.Version {
			m.cached.Store(nil) // A large fleet's costs should not be in memory twice.
			asRated := *tx
			asRated.Now = result.RatedUntil
			costs, err = readRunningCosts(&asRated, status)
			if err != nil {
				return nil, err
			}
			m.cached.Store(costs)
		}
		result.Spending = costs.spending
		result.Forecasts = costs.forecasts
		result.Figures = costs.figures
		result.Counters = costs.counters
		status.Broken = errors.Join(status.Broken, costs.broken)
		return result, nil
	})
}

func readRunningCosts(tx *ledger.Tx, status *fleet.Status) (*runningCosts, error) {
	figures, err := tx.Store.Figures()
	if err != nil {
		return nil, err
	}
	counters, err := tx.Store.CostCounters()
	if err != nil {
		return nil, err
	}
	counters.KeepOnlyValues()
	costs := &runningCosts{lastPass: status.LastPass, version: tx.Version, figures: figures, counters: counters}
	reader := ratecache.NewStoredReader(tx)
	if status.RatingFailure != nil {
		reader = ratecache.NewReader(tx) // The stored hours have gaps.
	}
	for _, key := range tx.History.Accounts() {
		err := costs.addAccount(tx, reader, key)
		if store.IsDamage(err) {
			costs.broken = errors.Join(costs.broken, damagedAccount(tx, key, err))
		} else if err != nil {
			return nil, err
		}
	}
	return costs, nil
}

func (c *runningCosts) addAccount(tx *ledger.Tx, reader *ratecache.Reader, key catalog.Key) error {
	forecast, err := billing.ForecastFrom(tx, reader, key)
	if err != nil {
		return err
	}
	soFar := map[*catalog.Timeline]pricing.Costs{}
	for _, costs := range forecast.Costs {
		if costs.Item == nil {
			soFar[costs.Pool] = costs
		}
	}
	account := tx.History.Account(key, tx.Now)
	// In a month's first minute, the latest hour is the last of the month before.
	latest := civil.Span{From: account.Zone.FullHour(tx.Now - civil.Hour), To: tx.Now}
	month := pricing.NewMonth(tx.History, key, forecast.SoFar.Month, tx.Now)
	add := func(pool *catalog.Timeline, total pricing.Period, recentHours []pricing.Period) {
		spending := fleet.Spending{Pool: pool, Account: account, Month: total.ByBearerOnly()}
		if last := len(recentHours) - 1; last >= 0 && recentHours[last].Account == key {
			spending.Hour = recentHours[last].ByBearerOnly()
		}
		c.spending = append(c.spending, spending)
	}
	readHours := reader.Periods(pricing.Hourly)
	for _, pool := range tx.History.PoolsOf(key) {
		hours, err := readHours(pool, latest)
		if err != nil {
			return err
		}
		if inMonth := civil.Within(hours, month.Elapsed); len(inMonth) > 0 {
			hours = month.Spread(soFar[pool], inMonth)
		}
		add(pool, soFar[pool].Total, hours)
	}
	scans := civil.Within(soFar[nil].Periods, latest)
	add(nil, pricing.TotalWithoutPool(forecast.Costs), month.HoursWithoutPool(scans, forecast.Costs, latest))

	if forecast.Matters() {
		c.forecasts = append(c.forecasts, forecast.ForKeeping())
	}
	return nil
}
