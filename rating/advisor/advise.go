package advisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
)

// ErrNoAdvice is the refusal when nothing at all can be advised.
var ErrNoAdvice = refusal.Invalid.Errorf("there is nothing to advise on")

// Records is what the advisor reads of a ledger.
type Records struct {
	Now     civil.Instant
	History *catalog.History
	Inputs  rating.Inputs
	// Scans is needed only for a simulation.
	Scans rating.Scans
}

// Request asks for advice.
type Request struct {
	Pool string // empty for every pool
	// Range returns the time to learn from, on a pool's clock. Nil means LastWeeks.
	Range func(zone *civil.Zone, now civil.Instant) (civil.Span, error)
	// CoverPercent is the share of the coming weeks' minutes whose use must fit.
	// Zero means DefaultCoverPercent.
	CoverPercent catalog.Decimal
	// SubscriptionPrice, per CU-month, counts wherever the catalog has none.
	SubscriptionPrice *catalog.Decimal
	// PackagePrice is per CU-hour of a further package. Nil means the price of the pool's last one, if it has any.
	PackagePrice *catalog.Decimal
}

// DefaultCoverPercent leaves about seven hours a month uncovered.
const DefaultCoverPercent = 99 * catalog.DecimalOne

// LastWeeks is the last four whole weeks, from Monday to Monday.
func LastWeeks(zone *civil.Zone, now civil.Instant) (civil.Span, error) {
	monday := zone.Date(now).Monday()
	return zone.Dates(monday-28, monday-1), nil
}

// Advise reviews the pool of a request, or else each pool that exists now.
func Advise(records *Records, request Request) ([]*Advice, error) {
	request.CoverPercent = cmp.Or(request.CoverPercent, DefaultCoverPercent)
	if request.CoverPercent < 50*catalog.DecimalOne || request.CoverPercent > 100*catalog.DecimalOne {
		return nil, refusal.Invalid.Errorf("the share of minutes to cover must be from 50 to 100 percent")
	}
	if request.Range == nil {
		request.Range = LastWeeks
	}
	pools, err := chosenPools(records, request.Pool)
	if err != nil {
		return nil, err
	}
	if len(pools) == 0 {
		return nil, refusal.Invalid.Errorf("%w: the catalog has no pool", ErrNoAdvice)
	}
	recorded := newWorld(records, records.History)
	newest := newWorld(records, alwaysInForce(records.History.At(civil.Never).Catalog))
	var all []*Advice
	for _, pool := range pools {
		advice, err := advisePool(recorded, newest, pool, request)
		if err != nil {
			return nil, err
		}
		all = append(all, advice)
	}
	if !slices.ContainsFunc(all, (*Advice).hasAnyPiece) {
		return nil, explainNoAdvice(all)
	}
	return all, nil
}

func chosenPools(records *Records, name string) ([]*catalog.Timeline, error) {
	if name != "" {
		pool, err := records.History.FindPool(name)
		return []*catalog.Timeline{pool}, err
	}
	var pools []*catalog.Timeline
	for _, pool := range records.History.Pools() {
		if pool.At(records.Now) != nil {
			pools = append(pools, pool)
		}
	}
	return pools, nil
}

// explainNoAdvice makes one refusal of all the reasons for which topics were skipped.
func explainNoAdvice(all []*Advice) error {
	var reasons strings.Builder
	var remedies []refusal.Remedy
	for _, advice := range all {
		for _, skipped := range advice.Skipped {
			fmt.Fprintf(&reasons, "\npool %s, %s: %s", catalog.Quote(advice.Pool.Text), skipped.Topic, skipped.Reason)
			remedies = append(remedies, skipped.Remedies...)
		}
	}
	return refusal.Invalid.Errorf("%w:%s", ErrNoAdvice, reasons.String()).With(remedies...)
}

// advisePool reviews one pool. In newest, the newest catalog has always been in force.
func advisePool(recorded, newest *world, pool *catalog.Timeline, request Request) (*Advice, error) {
	records := recorded.records
	latest := pool.Near(records.Now)
	zone := latest.Zone
	span, err := request.Range(zone, records.Now)
	if err != nil {
		return nil, err
	}
	advice := &Advice{
		Pool:         pool.Name,
		Unit:         pool.Unit(),
		BilledByUse:  pool.BilledByUse(),
		Zone:         zone,
		Currency:     accountCurrency(records.History, latest.Account),
		Span:         span,
		CoverPercent: request.CoverPercent,
	}
	advice.Followed, err = follow(recorded, pool)
	if err != nil {
		return nil, err
	}
	alive := lifeWithin(pool, span, records.Now)
	if len(alive) == 0 {
		advice.skip(OnSubscription, fmt.Errorf("too little data: the pool has not existed between %s and %s",
			zone.Format(span.From), zone.Format(span.To)))
		return advice, nil
	}
	advice.Span = hull(alive)
	currency, mixedCurrencies := poolCurrency(records.History, pool, advice.Span)
	if mixedCurrencies != nil {
		advice.skip(OnSubscription, mixedCurrencies)
		return advice, nil
	}
	advice.Currency = currency
	advice.Changed = lastChange(pool, advice.Span.From)

	then := newContract(recorded, pool, advice.Span)
	now := newContract(newest, newest.history.Pool(pool.Name.Key), advice.Span)
	use, err := record(records, pool, lifeWithin(pool, spanToRead(then, now), records.Now), currency)
	if err != nil {
		return nil, err
	}
	asItWas := newStudy(use, then, request)
	asItIs, notApplicable := asItWas.underNewestCatalog(now)
	advice.addSubscription(asItWas, asItIs)
	switch {
	case advice.BilledByUse: // It has no size to shape.
	case notApplicable != nil:
		advice.skip(reshapingTopic(latest.Sizing), notApplicable)
	default:
		advice.addReshaping(reshapingTopic(latest.Sizing), asItIs)
	}
	advice.addPackage(asItIs, notApplicable, request.PackagePrice)
	return advice, errors.Join(then.err, now.err)
}

// spanToRead is the range, and the time before it that its prices or a package's first cycle depend on.
func spanToRead(then, now *contract) civil.Span {
	span := then.span
	read := then.withLeadIn(span)
	if now.pool == nil {
		return read
	}
	if trial, zone, ok := trialPackage(now.world.history, then.pool, span); ok {
		span = span.Hull(trial.Span(zone))
	}
	return read.Hull(now.withLeadIn(span))
}

// addPackage says why there is no advice only to those who gave a price, since not every vendor sells packages.
func (a *Advice) addPackage(asItIs *study, notApplicable error, offered *catalog.Decimal) {
	// A package would be sized for the CU-hours that new schedules or policies do away with.
	if reshaping := a.Reshaping(); offered == nil && reshaping != nil && !reshaping.Keep {
		return
	}
	err := notApplicable
	if err == nil {
		a.Package, err = asItIs.advisePackage(offered)
	}
	switch {
	case err != nil && offered != nil:
		a.skip(OnPackage, err)
	case err == nil && offered == nil && a.Package.CUHours == 0:
		a.Package = nil
	}
}

// lastChange returns when a pool was last revised after t, or nil. The change need not have acted yet.
func lastChange(pool *catalog.Timeline, t civil.Instant) *civil.Instant {
	last := pool.Phases[len(pool.Phases)-1]
	changed := max(last.Revised, last.Repriced)
	if changed > t || last.Revised != pool.At(t).Revised {
		return &changed
	}
	return nil
}

// addSubscription advises on the subscription. asItIs is nil if the newest catalog cannot follow advice.
func (a *Advice) addSubscription(asItWas, asItIs *study) {
	subscription, err := asItWas.adviseSubscription()
	if err != nil {
		a.skip(OnSubscription, err)
		return
	}
	if asItIs != nil {
		asItIs.recommendStep(subscription, a.Changed != nil)
	}
	a.Subscription = subscription
}

// reshapingTopic names what decides a pool's size through the day.
func reshapingTopic(sizing catalog.Sizing) Topic {
	if sizing == catalog.ByPlans {
		return OnSchedules
	}
	return OnPolicies
}

func (a *Advice) addReshaping(topic Topic, asItIs *study) {
	var err error
	if topic == OnSchedules {
		a.Schedules, err = asItIs.reshape(topic, asItIs.proposeSchedules)
	} else {
		a.Policies, err = asItIs.reshape(topic, asItIs.proposePolicies)
	}
	if err != nil {
		a.skip(topic, err)
	}
}

// skip records why a topic has no advice.
func (a *Advice) skip(topic Topic, reason error) {
	skipped := Skipped{Topic: topic, Reason: reason.Error()}
	if refused, ok := refusal.As(reason); ok {
		skipped.Remedies = refused.Remedies
	}
	a.Skipped = append(a.Skipped, skipped)
}

// hasAnyPiece does not count a package without a price if it may rest on planned sizes alone.
func (a *Advice) hasAnyPiece() bool {
	hasPackage := a.Package != nil && (a.Package.HourPrice != nil || a.BilledByUse)
	return a.Subscription != nil || a.Schedules != nil || a.Policies != nil || hasPackage
}
