// Package fleet has the types in which the ledger describes all pools and sources to those who show them.
// It also decides what needs attention: see Assess.
package fleet

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// Status is every pool that exists, and every source, at one moment.
type Status struct {
	Now   civil.Instant
	Zone  *civil.Zone // the catalog's
	Pools []*scheduler.State
	Feeds []meter.Feed
	// SourceFaults are those of the feeds, and of the drivers' readings, that need attention.
	SourceFaults []meter.Fault
	// Unbilled has the pools whose use is known, ended ones too.
	Unbilled []UnbilledUse
	Holdups  []Holdup
	Drivers  []scheduler.Driven
	Drift    []Drift
	// Leader names the daemon that holds the lease, if any. LastPass is civil.Never before the first.
	Leader   string
	LastPass civil.Instant
	// Broken says why pools are left out, if any are.
	Broken error
	// Damage is what is on record, by pool and hour.
	Damage []Damage
	Clock  Clock
	// RestoreWait is nil unless closing waits for a person.
	RestoreWait *RestoreWait
	// RatingFailure is nil if the last pass rated all that was due.
	RatingFailure *RatingFailure
	// FailingChannels, UnsentInvoices and UnsentStatements are what is wrong with the notifications.
	FailingChannels  []FailingChannel
	UnsentInvoices   []UnsentInvoice
	UnsentStatements []UnsentStatement
	// AwaitedStatements are to be mailed once they are final.
	AwaitedStatements []AwaitedStatement
	// Packages has the running cycles, for a reader that asks for them.
	Packages []pricing.Balance
	// TeamBudgets is for a reader that asks for them too.
	TeamBudgets invoice.TeamForecasts
	// Conditions is what needs attention, the worst first.
	Conditions []Condition
}

// RatingFailure is why the last pass could not rate everything, and since when no pass has.
type RatingFailure struct {
	Since civil.Instant
	Cause string
}

// maxPassAgeSeconds is how old the last pass may be before the daemon is no longer taken to be at work.
const maxPassAgeSeconds = 15 * civil.Minute

// DaemonAtWork reports whether a daemon leads, and has lately finished a pass.
func (s *Status) DaemonAtWork() bool {
	return s.Leader != "" && s.LastPass != civil.Never && s.Now-s.LastPass <= maxPassAgeSeconds
}

// Drift is one way in which a vendor's settings differ from the catalog.
type Drift struct{ Source, Pool, Difference string }

// Holdup says why a month that is due has not been closed, or not exported.
type Holdup struct {
	Account     string
	Month       civil.Month
	Step, Cause string
}

// The steps of a Holdup.
const (
	CloseStep  = "close"
	ExportStep = "export"
)

// UnbilledUse is the part of a pool's latest use that nothing bills.
type UnbilledUse struct {
	Pool catalog.Name
	Unit catalog.Unit
	CU   catalog.MilliCU
}

// AddPool adds a pool as it is at s.Now. Its StateContext must have been measured.
func (s *Status) AddPool(plan scheduler.Plan, measured *meter.Measured, lagSeconds int64) {
	state, unbilled := plan.StateAt(s.Now, measured, lagSeconds)
	if state != nil {
		s.Pools = append(s.Pools, state)
	}
	if unbilled != meter.Missing {
		s.Unbilled = append(s.Unbilled, UnbilledUse{Pool: plan.Name, Unit: plan.Unit(), CU: unbilled})
	}
}

// StatusWithCosts adds the running month as it was last rated.
type StatusWithCosts struct {
	*Status
	History *catalog.History
	// RatedUntil is civil.Never before the daemon's first pass. There is then no Spending, and no Forecasts.
	RatedUntil civil.Instant
	Spending   []Spending
	Forecasts  []invoice.Forecast // as ForKeeping leaves them
	// Figures and Counters are as the last review left them.
	Figures  Figures
	Counters CostCounters
}

// RatingLagSeconds is how far the stored costs are behind the clock. There must have been a pass.
func (s *StatusWithCosts) RatingLagSeconds() int64 {
	completeUntil := s.RatedUntil
	if s.RatingFailure != nil {
		completeUntil = min(completeUntil, s.RatingFailure.Since)
	}
	return int64(s.Now - completeUntil)
}

// Spending is what a pool has cost an account in the running month. Without a pool it is the account's scans,
// its fees, and the packages that no pool drew from.
type Spending struct {
	Pool    *catalog.Timeline
	Account catalog.Account
	// Month and Hour are by bearer only.
	Month pricing.Period
	// Hour is the latest rated hour, if any.
	Hour pricing.Period
}

// Snapshot is the ledger at one moment, for readers that walk through time by themselves.
type Snapshot struct {
	Now     civil.Instant
	History *catalog.History
	Feeds   []meter.Feed
	Inputs  rating.Inputs
	// First returns the start of a pool's life or its first fact, whichever is earlier.
	First func(pool *catalog.Timeline) (civil.Instant, error)
	// Hours serves costs hour by hour, and Days with the fewest periods.
	Hours, Days pricing.Source
	// Users returns the dearest users of a month.
	Users func(month civil.Month) ([]UserCost, error)
}

// LagSeconds is how long after its start a minute's usage of a pool can still be on its way.
func (s *Snapshot) LagSeconds(pool *catalog.Timeline) int64 {
	return meter.PoolLagSeconds(s.Feeds, pool)
}
