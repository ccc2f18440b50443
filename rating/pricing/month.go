package pricing

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// Grain is the longest period that a reader can use.
type Grain int

// The grains.
const (
	Hourly Grain = iota
	Daily
	// Monthly serves only the totals of a month without steps.
	Monthly
)

// Periods returns a pool's priced hours or days in a span in which it belongs to one account, in order.
type Periods func(pool *catalog.Timeline, span civil.Span) ([]Period, error)

// Source is where a month's costs come from.
type Source struct {
	Periods Periods
	// Grain is that of Periods. Packages and fees are cut into periods of that length too.
	Grain Grain
	// Charges is read only for packages, tiers and discounts.
	Charges Charges
	Scans   rating.Scans
}

// Month is one account's month.
type Month struct {
	History *catalog.History
	Account catalog.Account // as it stood at the end of Elapsed
	Month   civil.Month
	// Elapsed is the same as Whole, except in a running month, where it ends with the last whole minute.
	Whole, Elapsed civil.Span
}

// NewMonth returns an account's month as far as it has run at now.
func NewMonth(history *catalog.History, account catalog.Key, month civil.Month, now civil.Instant) Month {
	whole := history.Account(account, now).Zone.Month(month)
	elapsed := civil.Span{From: whole.From, To: max(whole.From, min(whole.To, now.Floor(civil.Minute)))}
	return Month{
		History: history, Account: history.Account(account, min(whole.To-1, now)),
		Month: month, Whole: whole, Elapsed: elapsed,
	}
}

// Only narrows the month to some whole days, for a reader that needs no total.
func (m Month) Only(days civil.Span) Month {
	m.Elapsed = m.Elapsed.Clip(days)
	return m
}

// Costs is what a pool, the scans, a package or a fee cost an account in a month, and who bears that.
// A package that was drawn from has no cost rows of its own: they are among those of its pools.
type Costs struct {
	Pool    *catalog.Timeline // nil for all but a pool
	Periods []Period          // in order of time
	Total   Period
	// Listed is a pool's Total at list prices, and Bill says what the steps make of that. It is nil if none applies.
	Listed Period
	Bill   *PoolBill
	// Item is nil for all but a package or a fee.
	Item *ItemBill

	Scans []PricedScans
	// UnpricedJobs counts the scans whose time has lost its price to a backdated revision.
	UnpricedJobs int64
}

// PoolName is the zero Name for all but a pool.
func (c Costs) PoolName() catalog.Name {
	if c.Pool == nil {
		return catalog.Name{}
	}
	return c.Pool.Name
}

// PoolUnit is the zero Unit for scans.
func (c Costs) PoolUnit() catalog.Unit {
	if c.Pool == nil {
		return ""
	}
	return c.Pool.Unit()
}

// Pool returns what a pool cost the account at list prices, for as long as it belonged to it in the month.
func (m Month) Pool(pool *catalog.Timeline, read Periods) (Costs, error) {
	periods, err := inAccount(pool, m.Account.Name.Key, m.Elapsed, read)
	total := Sum(periods)
	return Costs{Pool: pool, Periods: periods, Total: total, Listed: total}, err
}
