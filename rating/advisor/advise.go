package advisor

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// ErrNoAdvice is the refusal when nothing at all can be advised.
var ErrNoAdvice = errors.New("there is nothing to advise on")

// study is one pool under review.
type study struct {
	*recording
	span         civil.Span
	coverPercent catalog.Decimal
	// priced is the pool's timeline with a subscription price in every phase, unless none is known at all.
	priced   *catalog.Timeline
	hasPrice bool
	// newest is the pool in the newest catalog, which advice edits. It is nil if the pool has ended.
	newest *catalog.Pool
}

// Advise reviews the pool of a request, or else each pool that exists now.
func Advise(records *rating.Records, request Request) ([]*Advice, error) {
	request.CoverPercent = cmp.Or(request.CoverPercent, DefaultCoverPercent)
	if request.CoverPercent < 50*catalog.DecimalOne || request.CoverPercent > 100*catalog.DecimalOne {
		return nil, errors.New("the share of minutes to cover must be from 50 to 100 percent")
	}
	if request.Range == nil {
		request.Range = LastWeeks
	}
	pools, err := chosenPools(records, request.Pool)
	if err != nil {
		return nil, err
	}
	var all []*Advice
	var reasons strings.Builder
	advised := false
	for _, pool := range pools {
		advice, err := advisePool(records, pool, request)
		if err != nil {
			return nil, err
		}
		all, advised = append(all, advice), advised || advice.Subscription != nil || advice.Schedules != nil || advice.Policies != nil
		for _, skipped := range advice.Skipped {
			fmt.Fprintf(&reasons, "\npool %s, %s: %s", catalog.Quote(pool.Name.Text), skipped.Topic, skipped.Reason)
		}
	}
	if !advised {
		return nil, fmt.Errorf("%w:%s", ErrNoAdvice, cmp.Or(reasons.String(), " the catalog has no pool"))
	}
	return all, nil
}

func chosenPools(records *rating.Records, name string) (pools []*catalog.Timeline, err error) {
	if name != "" {
		pool, err := records.History.FindPool(name)
		return []*catalog.Timeline{pool}, err
	}
	for _, pool := range records.History.Pools() {
		if pool.At(records.Now) != nil {
			pools = append(pools, pool)
		}
	}
	return pools, nil
}

func advisePool(records *rating.Records, pool *catalog.Timeline, request Request) (*Advice, error) {
	latest := pool.Near(records.Now)
	span, err := request.Range(latest.Zone, records.Now)
	if err != nil {
		return nil, err
	}
	a := &Advice{Pool: pool.Name, Zone: latest.Zone, Span: span, CoverPercent: request.CoverPercent}
	a.Currency = records.History.Account(latest.Account, civil.Never).Currency
	alive := lived(pool, span, records.Now)
	if len(alive) == 0 {
		a.skip(OnSubscription, fmt.Errorf("too little data: the pool has not existed between %s and %s", a.Zone.Format(span.From), a.Zone.Format(span.To)))
		return a, nil
	}
	a.Span = hull(alive)
	currency, mixed := currencyOf(records.History, pool, a.Span)
	if a.skip(OnSubscription, mixed) {
		return a, nil
	}
	a.Currency = currency
	plan, facts := records.Inputs(pool)
	s := &study{span: a.Span, coverPercent: request.CoverPercent}
	if s.recording, err = record(plan, facts, alive, currency, records.Now); err != nil {
		return nil, err
	}
	s.price(request.SubscriptionPrice)
	if pool.At(records.Now) != nil {
		s.newest = records.History.At(civil.Never).Catalog.Pool(pool.Name.Key)
	}

	a.Subscription, err = s.subscription()
	a.skip(OnSubscription, err)
	if latest.Sizing == catalog.ByPlans {
		a.Schedules, err = s.schedules()
		a.skip(OnSchedules, err)
	} else {
		a.Policies, err = s.policies()
		a.skip(OnPolicies, err)
	}
	return a, nil
}

// skip records why a topic has no advice, if there is a reason.
func (a *Advice) skip(topic Topic, reason error) bool {
	if reason != nil {
		a.Skipped = append(a.Skipped, Skipped{topic, reason.Error()})
	}
	return reason != nil
}

func statesSubscription(pool *catalog.Pool) bool {
	return pool.Subscription.CU > 0 || pool.Subscription.Price > 0
}

// price gives each phase without a subscription price the one offered, or else the next or last one that the pool had.
func (s *study) price(offered *catalog.Decimal) {
	stated := func(phase *catalog.Phase) bool { return statesSubscription(phase.Pool) || phase.SubscriptionPrice > 0 }
	s.hasPrice = true
	s.priced = s.plan.Rewritten(func(phase *catalog.Phase) {
		if stated(phase) {
			return
		}
		price := offered
		for i := 0; offered == nil && i < len(s.plan.Phases); i++ {
			if other := &s.plan.Phases[i]; stated(other) {
				if price = &other.SubscriptionPrice; other.From > phase.From {
					break
				}
			}
		}
		if s.hasPrice = price != nil; s.hasPrice {
			phase.SubscriptionPrice = *price
		}
	})
}

// subscribedNow is the newest catalog's subscription, unless that has run out.
func (s *study) subscribedNow() catalog.CU {
	if s.newest.Subscription.Until < s.newest.Zone.Date(s.now) {
		return 0
	}
	return s.newest.Subscription.CU
}

func (s *study) inPool() catalog.Location { return catalog.InPool(s.newest.Name.Text) }

func ceilCU(cu catalog.MilliCU) catalog.CU { return min((cu + 999).Floor(), catalog.MaxCU) }

func ceilStep(cu, step catalog.CU) catalog.CU { return (cu + step - 1) / step * step }
