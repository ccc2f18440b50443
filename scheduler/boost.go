package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Boost is more CUs for a time. Those that overlap add up.
type Boost struct {
	// Span is the time for which it counts. It is empty for one that was taken back, or ended before its start.
	civil.Span
	Number int64
	// Queue is the one whose maximum it raises in a ByQueues pool. A boost of a ByPlans pool has none.
	Queue          catalog.Name
	CU             catalog.CU
	Reason, Author string
	RecordedAt     civil.Instant
	// Until is the end that was asked for. If To is earlier, EndedBy says who made it so.
	Until   civil.Instant
	EndedBy string
}

// BoostStatus is where a boost stands.
type BoostStatus string

// The statuses of a boost.
const (
	BoostPending    BoostStatus = "pending"
	BoostInEffect   BoostStatus = "in-effect"
	BoostEnded      BoostStatus = "ended"
	BoostEndedEarly BoostStatus = "ended-early"
	BoostCancelled  BoostStatus = "cancelled"
)

// Status returns where the boost stands at now.
func (b Boost) Status(now civil.Instant) BoostStatus {
	switch {
	case b.Empty():
		return BoostCancelled
	case now < b.From:
		return BoostPending
	case now < b.To:
		return BoostInEffect
	case b.To < b.Until:
		return BoostEndedEarly
	}
	return BoostEnded
}

// Asked returns the time that was asked for, whatever became of it.
func (b Boost) Asked() civil.Span { return civil.Span{From: b.From, To: b.Until} }

// actsOn is false once a revision has taken the boost's queue away, or given the pool another sizing.
func (b Boost) actsOn(pool *catalog.Pool) bool {
	if b.Queue.Key == "" {
		return pool.Sizing == catalog.ByPlans
	}
	return pool.Sizing == catalog.ByQueues && pool.Queue(b.Queue.Key) != nil
}

// Boosts are some boosts of one pool, by number.
type Boosts []Boost

// In returns those that count in some part of span.
func (all Boosts) In(span civil.Span) Boosts {
	return all.where(func(boost Boost) bool { return boost.Overlaps(span) })
}

// AskedIn returns those that were asked for some part of span, cancelled ones too.
func (all Boosts) AskedIn(span civil.Span) Boosts {
	return all.where(func(boost Boost) bool { return boost.Asked().Overlaps(span) })
}

func (all Boosts) where(keep func(Boost) bool) Boosts {
	var kept Boosts
	for _, boost := range all {
		if keep(boost) {
			kept = append(kept, boost)
		}
	}
	return kept
}

func (all Boosts) actingOn(pool *catalog.Pool) Boosts {
	return all.where(func(boost Boost) bool { return boost.actsOn(pool) })
}

// At returns those that count at t.
func (all Boosts) At(t civil.Instant) Boosts { return all.In(civil.Span{From: t, To: t + 1}) }

// AskedFor adds up the CUs of one queue's boosts or, for the empty key, those of a ByPlans pool. It knows no limit.
func (all Boosts) AskedFor(queue catalog.Key) catalog.CU {
	var total catalog.CU
	for _, boost := range all {
		if boost.Queue.Key == queue {
			total += boost.CU
		}
	}
	return total
}

// String names the boosts with their reasons, as in `boost 3 ("Backfill")`. It is empty for none.
func (all Boosts) String() string {
	var words []string
	for _, boost := range all {
		words = append(words, fmt.Sprintf("boost %d (%s)", boost.Number, catalog.Quote(boost.Reason)))
	}
	return strings.Join(words, " and ")
}

// raise returns a queue's policy with its boosts, which go no further than the pool's max_cu.
func (all Boosts) raise(policy catalog.Policy, queue catalog.Key, pool *catalog.Pool) catalog.Policy {
	if more := all.AskedFor(queue); more > 0 {
		policy.MaxCU = min(policy.MaxCU+more, pool.MaxCU)
	}
	return policy
}

// addedTo returns what the boosts add to a ByPlans pool beside a run of some CUs, within the pool's limits.
func (all Boosts) addedTo(pool *catalog.Pool, runCU catalog.CU) catalog.CU {
	asked := all.AskedFor("")
	if asked == 0 || pool.Sizing != catalog.ByPlans {
		return 0
	}
	room := pool.Limits.MostElastic(pool.Subscription.CU) - runCU
	return max(0, min(asked, room))
}

// withBoosts cuts steps where a boost starts or ends, and gives each part its boosts and the size that follows.
func withBoosts(steps []Step, boosts Boosts) []Step {
	if len(boosts) == 0 {
		return steps
	}
	var parts []Step
	for _, step := range steps {
		acting := boosts.In(step.Span).actingOn(step.Phase.Pool)
		cuts := []civil.Instant{step.From, step.To}
		for _, boost := range acting {
			cuts = append(cuts, max(boost.From, step.From), min(boost.To, step.To))
		}
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
		for i, from := range cuts[:len(cuts)-1] {
			part := step
			part.Span = civil.Span{From: from, To: cuts[i+1]}
			parts = append(parts, part.boostedBy(acting.At(from)))
		}
	}
	return parts
}

func (s Step) boostedBy(boosts Boosts) Step {
	if len(boosts) == 0 {
		return s
	}
	s.Boosts = boosts
	if s.Phase.Pool.Sizing == catalog.ByQueues {
		s.PlannedCU = s.baseCU()
		return s
	}
	s.BoostCU = boosts.addedTo(s.Phase.Pool, s.RunCU())
	s.PlannedCU += s.BoostCU
	return s
}

// RunCU returns the part of a ByPlans pool's planned CUs that a run adds.
func (s Step) RunCU() catalog.CU { return s.PlannedCU - s.Phase.SubscribedCU - s.BoostCU }
