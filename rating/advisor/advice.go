// Package advisor says what a pool should buy and when it should scale, and what another catalog would have cost.
//
// It reads a pool's facts once, into a recording. A scenario is that recording under some plan, real or proposed, and
// packages rating and pricing say what it costs. Package forecast says what the coming weeks need. The searches
// estimate costs to choose a proposal, but every amount that this package returns comes from rating a scenario.
package advisor

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/advisor/forecast"
	"poolmeter/rating/money"
)

// Topic names a piece of advice.
type Topic string

// The topics.
const (
	OnSubscription Topic = "subscription"
	OnSchedules    Topic = "schedules"
	OnPolicies     Topic = "policies"
	OnPackage      Topic = "package"
)

// Review is the advice for some pools, and the catalog that it would change.
type Review struct {
	Pools []*Advice
	Now   civil.Instant
	// BaseRevision is the number of the last revision, and BaseYAML the newest catalog.
	BaseRevision int64
	BaseYAML     string
	// Currencies are those that the ledger has in use.
	Currencies catalog.Currencies
}

// Advice is what can be said of one pool. Recommended is the one piece to follow.
type Advice struct {
	Pool catalog.Name
	Unit catalog.Unit
	// BilledByUse is true for a pool that has only its subscription to advise on.
	BilledByUse bool
	Zone        *civil.Zone
	Currency    catalog.Currency
	// Span is the range, cut to the pool's life and to now.
	Span         civil.Span
	CoverPercent catalog.Decimal
	// Changed is when the pool's catalog last changed, if that was after the range began. Otherwise it is nil.
	Changed *civil.Instant

	// A piece is nil if it does not apply or is among Skipped.
	Subscription *Subscription
	Schedules    *Reshaping
	Policies     *Reshaping
	Package      *Package
	Skipped      []Skipped
	// Followed is nil unless the pool follows earlier advice.
	Followed *Followed
}

// Skipped says why there is no advice on a topic.
type Skipped struct {
	Topic    Topic
	Reason   string
	Remedies []refusal.Remedy
}

// Piece is what the advice on every topic has in common.
type Piece struct {
	Topic Topic
	// MonthlySaving is for 730 hours. It is below zero where covering the use costs more.
	MonthlySaving money.Amount
	// Keep is true if the catalog is best left as it is.
	Keep bool

	edit func(*yamlfile.Editor) // nil if there is nothing to write
}

// Subscription prices constant subscriptions over the range.
type Subscription struct {
	Piece
	// FromCU and ToCU are the step that is advised: from the newest catalog's size to the best one under that catalog.
	FromCU, ToCU catalog.CU
	// Hindsight is true if the newest catalog cannot follow advice, as when the pool has ended.
	// The step is then from Current to Best.
	Hindsight bool
	// MissingMinutes lack usage, in a pool that is billed by use.
	MissingMinutes int64
	// KeptMinCU is a min_cu of the catalog's own that the step keeps, or 0.
	// Current, Best and Curve do not keep it: there, min_cu follows the subscription.
	KeptMinCU catalog.CU
	// UsefulCU is set if a larger step would cost less only by committing to CUs that are held but not used.
	// It is the most that the use justifies.
	UsefulCU *catalog.CU
	// UseIsUnknown is true if there is too little usage to tell whether the CUs that the pool holds are idle.
	UseIsUnknown bool
	// OfferOverruled is true if the request has a price, and so has the catalog.
	OfferOverruled bool

	// The rest is about the range as it was.
	Sizing        catalog.Sizing
	Current, Best Point
	// Curve has a few sizes in order, among them Current and Best.
	Curve []Point
	// BreakEvenPercent is the share of the time for which a CU must be held for a subscription to pay.
	// It is nil if on-demand CUs are free, or have no one price because of packages or tiers.
	BreakEvenPercent *big.Rat
	// SharesPackages is true if the costs include what a size changes for other pools, through their packages.
	SharesPackages bool
	// AssumedSeconds counts the seconds without a reading of the pool's size.
	AssumedSeconds int64
}

// Point is what the range costs with one size.
type Point struct {
	CU   catalog.CU
	Cost money.Amount
}

// Reshaping is advice on schedules or policies, together with the subscription that suits them.
type Reshaping struct {
	Piece
	// Current is the pool in the newest catalog. Proposed is the pool as advised, with only the schedules that would run.
	Current, Proposed *catalog.Pool
	// SubscribedCU is the current subscription, unless that has expired.
	SubscribedCU catalog.CU
	// Forecasts are what the proposal makes room for: one for the pool, or one for each queue with enough usage.
	Forecasts []Forecast
	// Holidays are the calendars that the forecasts leave out, and that the proposal rests on.
	Holidays catalog.Exceptions
	// Fitted is the earlier part of the range, and HeldOut its latest days.
	Fitted, HeldOut Trial
	// SavingIsFromBoth is true if MonthlySaving comes from both parts, and not from HeldOut alone.
	SavingIsFromBoth bool
	// CurrentHolds is true if the current pool covers HeldOut, and has room for the forecasts.
	CurrentHolds bool
	// currentIsReady is the part of that which is about the forecasts.
	currentIsReady bool
	// Profile is the last week of the range, in steps of ten minutes.
	Profile []ProfileStep

	// Only for schedules.

	// Fixed is the one constant size that is as safe in the coming weeks, with its cost in Fitted.
	Fixed Point
	// Foresight is what Fitted costs if the pool holds just the covered use in each minute.
	Foresight money.Amount
	// BackToBack counts the pairs of proposed schedules of which one starts as the other ends.
	BackToBack int

	// Only for policies.

	// Idlest is the queue whose maximum holds the most idle on-demand CUs, if any does. IdleUse is how many.
	Idlest  catalog.Name
	IdleUse rating.MilliCUSeconds
	// Unmetered names the queues that keep their policies because they have too little usage.
	Unmetered []catalog.Name
}

// Forecast is that of a queue or, without one, of the pool.
type Forecast struct {
	Queue catalog.Name
	forecast.Forecast
}

// Trial sets the newest catalog against the proposal over a part of the range.
type Trial struct {
	civil.Span
	Current, Proposed Outcome
}

// Outcome is what a pool costs, and how much of the use it has no room for.
type Outcome struct {
	Cost      money.Amount
	Shortfall Shortfall
}

// Shortfall is the recorded use that does not fit. Minutes without usage are left out.
type Shortfall struct {
	Unfit
	Queues []QueueUnfit // those with any, by name
}

// Unfit counts use that does not fit.
type Unfit struct {
	MeteredMinutes, Minutes int64
	Use                     rating.MilliCUSeconds
}

// QueueUnfit is a queue's part of a Shortfall, or that of catalog.Unassigned.
type QueueUnfit struct {
	Queue catalog.Name
	Unfit
}

// ProfileStep has the planned sizes at the start of ten minutes, and their highest use, which may be meter.Missing.
type ProfileStep struct {
	civil.Span
	PeakUsed              catalog.MilliCU
	CurrentCU, ProposedCU catalog.CU
}

// CoveredPercent is the share of the metered minutes whose use fits.
func (u Unfit) CoveredPercent() *big.Rat {
	if u.MeteredMinutes == 0 {
		return big.NewRat(100, 1)
	}
	return big.NewRat(100*(u.MeteredMinutes-u.Minutes), u.MeteredMinutes)
}

// Covers reports whether at least a share of the metered minutes fits.
func (u Unfit) Covers(percent catalog.Decimal) bool {
	return u.CoveredPercent().Cmp(percent.Rat()) >= 0
}

// Saving is below zero if the proposal costs more.
func (t Trial) Saving() money.Amount { return t.Current.Cost.Minus(t.Proposed.Cost) }
