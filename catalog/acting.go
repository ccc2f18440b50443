package catalog

import (
	"reflect"
	"slices"

	"poolmeter/catalog/civil"
)

// edit is a revision's word on one pool. A nil pool removes it.
type edit struct {
	at   civil.Instant
	pool *Pool
}

// version is a pool as it is in force, which can be a blend of two revisions.
type version struct {
	civil.Span
	pool    *Pool
	revised civil.Instant
}

func samePool(a, b *Pool) bool { return a == b || reflect.DeepEqual(a, b) }

// sameTerms is samePool apart from the dated prices and the driver, of which only the newest count.
func sameTerms(a, b *Pool) bool {
	x, y := *a, *b
	x.Prices, y.Prices, x.Driver, y.Driver = nil, nil, Name{}, Name{}
	return a == b || samePool(&x, &y)
}

func newTimeline(edits []edit, h *History) *Timeline {
	newest := edits[len(edits)-1].pool
	if newest == nil {
		newest = edits[len(edits)-2].pool
	}
	tl := &Timeline{Name: newest.Name, Driver: newest.Driver, Prices: newest.Prices, versions: versionsInForce(edits)}
	repriced := edits[0].at
	for i, e := range edits[1:] {
		if before := edits[i].pool; e.pool != nil && (before == nil || !reflect.DeepEqual(before.Prices, e.pool.Prices)) {
			repriced = e.at
		}
	}
	var life []civil.Span
	for _, v := range tl.versions {
		for _, phase := range phasesOf(v, newest.Prices) {
			phase.Revised, phase.Repriced = v.revised, repriced
			tl.Phases = append(tl.Phases, phase)
			life = append(life, phase.Span)
		}
		from := civil.Dawn
		if last := len(tl.Tenures) - 1; last >= 0 {
			if tl.Tenures[last].Account == v.pool.Account {
				continue
			}
			from, tl.Tenures[last].To = v.From, v.From
		}
		tl.Tenures = append(tl.Tenures, Tenure{civil.Since(from), v.pool.Account, h.Account(v.pool.Account, civil.Never).Zone})
	}
	tl.Life = civil.NewSet(life...)
	return tl
}

// versionsInForce works out when each edit acts.
func versionsInForce(edits []edit) []version {
	var versions []version
	var standing *Pool
	var revised civil.Instant
	enact := func(at civil.Instant, pool *Pool) {
		if last := len(versions) - 1; standing != nil {
			if pool != nil && sameTerms(standing, pool) {
				return
			}
			versions[last].To = at
		}
		if standing = pool; pool != nil {
			versions = append(versions, version{civil.Since(at), pool, revised})
		}
	}
	for i, e := range edits {
		revised = e.at
		if standing == nil || e.pool == nil || standing.Sizing == ByPlans {
			enact(e.at, e.pool)
			continue
		}
		hour := standing.Zone.FullHour(e.at)
		if hour > e.at {
			enact(e.at, withQueuesOf(standing, e.pool))
		}
		// The last edit before the hour, or on it, wins.
		if i+1 == len(edits) || edits[i+1].at > hour {
			enact(hour, e.pool)
		}
	}
	return versions
}

// withQueuesOf returns the standing pool after the removals and additions of queues that act at once.
func withQueuesOf(standing, wanted *Pool) *Pool {
	standingKeys, wantedKeys := standing.QueueKeys(), wanted.QueueKeys()
	reduced := *standing
	reduced.Queues = nil
	for _, queue := range standing.Queues {
		if wantedKeys[queue.Name.Key] {
			reduced.Queues = append(reduced.Queues, queue)
		}
	}
	grown := reduced
	grown.Queues = slices.Clone(reduced.Queues)
	for _, queue := range wanted.Queues {
		if !standingKeys[queue.Name.Key] {
			grown.Queues = append(grown.Queues, queue)
		}
	}
	if queuesFit(&grown) {
		return &grown
	}
	return &reduced
}

// QueueKeys returns the set of the pool's queues.
func (p *Pool) QueueKeys() map[Key]bool {
	keys := make(map[Key]bool, len(p.Queues))
	for _, queue := range p.Queues {
		keys[queue.Name.Key] = true
	}
	return keys
}

// phasesOf cuts a version where its subscription runs out and where dated prices start or end.
func phasesOf(v version, prices []DatedPrice) []Phase {
	pool := v.pool
	expiry := pool.Zone.Dates(pool.Subscription.Until, pool.Subscription.Until).To
	cuts := []civil.Instant{v.From, v.To, expiry}
	spans := make([]civil.Span, len(prices))
	for i, price := range prices {
		spans[i] = pool.Zone.Dates(price.From, price.Until)
		cuts = append(cuts, spans[i].From, spans[i].To)
	}
	cuts = slices.DeleteFunc(cuts, func(t civil.Instant) bool { return t < v.From || t > v.To })
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	var phases []Phase
	for i, from := range cuts[:len(cuts)-1] {
		priceAt := func(base Decimal, stated func(DatedPrice) *Decimal) Decimal {
			latest := civil.Dawn
			for j, price := range prices {
				if value := stated(price); value != nil && spans[j].Contains(from) && spans[j].From > latest {
					base, latest = *value, spans[j].From
				}
			}
			return base
		}
		phase := Phase{
			Span:              civil.Span{From: from, To: cuts[i+1]},
			Pool:              pool,
			SubscribedCU:      pool.Subscription.CU,
			SubscriptionPrice: priceAt(pool.Subscription.Price, func(p DatedPrice) *Decimal { return p.Subscription }),
			OnDemandPrice:     priceAt(pool.OnDemandPrice, func(p DatedPrice) *Decimal { return p.OnDemand }),
		}
		if from >= expiry {
			if pool.Sizing == ByPlans {
				break
			}
			phase.SubscribedCU = 0
		}
		phases = append(phases, phase)
	}
	return phases
}
