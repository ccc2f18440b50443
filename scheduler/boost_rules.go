package scheduler

import (
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// WithBoosts returns the plan with more boosts. One takes the place of a boost with the same number.
func (p Plan) WithBoosts(boosts ...Boost) Plan {
	p.Boosts = slices.Clone(p.Boosts)
	for _, boost := range boosts {
		i := slices.IndexFunc(p.Boosts, func(other Boost) bool { return other.Number == boost.Number })
		if i < 0 {
			p.Boosts = append(p.Boosts, boost)
		} else {
			p.Boosts[i] = boost
		}
	}
	return p
}

// BoostedQueue returns the queue that a user named for a boost in span. A pool's only queue needs no naming, and the
// boost of a ByPlans pool has none.
func (p Plan) BoostedQueue(name string, span civil.Span) (catalog.Name, error) {
	subject := "pool " + catalog.Quote(p.Name.Text)
	phases := civil.Within(p.Phases, span)
	if len(phases) == 0 {
		return catalog.Name{}, refusal.Invalid.Errorf("%s does not exist in that time", subject)
	}
	pool := phases[0].Pool
	switch {
	case pool.Sizing == catalog.ByUsage:
		return catalog.Name{}, refusal.Invalid.Errorf("%s is billed by use, so it has no size to boost", subject)
	case pool.Sizing == catalog.ByPlans && name != "":
		return catalog.Name{}, refusal.Invalid.Errorf(
			"%s is sized by plans, so a boost adds to the whole pool: leave the queue out", subject)
	case pool.Sizing == catalog.ByPlans:
		return catalog.Name{}, nil
	case name == "" && len(pool.Queues) == 1:
		return pool.Queues[0].Name, nil
	case name == "":
		return catalog.Name{}, refusal.Invalid.Errorf("%s is sized by its queues, so name the queue to boost", subject)
	}
	wanted := p.QueueAliases.Current(catalog.NameOf(name))
	var names []string
	for _, phase := range phases {
		for _, queue := range phase.Pool.Queues {
			if queue.Name.Key == wanted.Key {
				return queue.Name, nil
			}
			names = append(names, queue.Name.Text)
		}
	}
	return catalog.Name{}, refusal.NotFound.Errorf("%s has no queue %s in that time%s",
		subject, catalog.Quote(name), catalog.Hint(name, names))
}

// CheckBoost refuses a new boost that is beyond the pool's limits, and warns of one that max_cu cuts short.
// It looks a year ahead. Later on, and after a revision, the limits still cap the boost.
func (p Plan) CheckBoost(boost Boost) (warnings []string, err error) {
	span := boost.Clip(civil.Until(max(boost.From, boost.RecordedAt) + warningHorizon))
	for _, step := range p.WithBoosts(boost).Steps(span) {
		if !slices.Contains(step.Boosts, boost) {
			continue
		}
		if err := step.checkLimit(boost); err != nil {
			return nil, refusal.Invalid.Errorf("pool %s: %w", catalog.Quote(p.Name.Text), err)
		}
		if len(warnings) == 0 {
			warnings = step.warnOfCap(boost.Queue)
		}
	}
	return warnings, nil
}

func (s Step) checkLimit(boost Boost) error {
	pool := s.Phase.Pool
	units := pool.Unit.Plural()
	if pool.Sizing == catalog.ByQueues && boost.CU > pool.MaxCU {
		return fmt.Errorf("a boost of %d %s is above the limit of %d, the pool's max_cu", boost.CU, units, pool.MaxCU)
	}
	asked := s.Boosts.AskedFor("")
	if asked <= s.BoostCU {
		return nil
	}
	limits := pool.Limits
	return fmt.Errorf("at %s it would hold %d %s beyond its subscription (%d in boosts, %d in a run), "+
		"above the limit of %d, the lower of %d and %s x subscription.cu %d",
		pool.Zone.Format(s.From), asked+s.RunCU(), units, asked, s.RunCU(),
		limits.MostElastic(pool.Subscription.CU), limits.ElasticCU, limits.ElasticRatio, pool.Subscription.CU)
}

func (s Step) warnOfCap(boosted catalog.Name) []string {
	pool := s.Phase.Pool
	queue := pool.Queue(boosted.Key)
	if queue == nil {
		return nil
	}
	wanted := queue.PolicyAt(s.Hour).MaxCU + s.Boosts.AskedFor(boosted.Key)
	if wanted <= pool.MaxCU {
		return nil
	}
	return []string{fmt.Sprintf("at %s queue %s gets a maximum of %d %s and not %d, since that is the pool's max_cu",
		pool.Zone.Format(s.From), catalog.Quote(boosted.Text), pool.MaxCU, pool.Unit.Plural(), wanted)}
}
