package catalog

import (
	"math/bits"
	"sort"

	"poolmeter/catalog/civil"
)

// Rewritten returns a what-if: the timeline with each phase changed. rewrite gets a copy of the phase and of its Pool,
// but must not write to the pool's lists.
func (tl *Timeline) Rewritten(rewrite func(*Phase)) *Timeline {
	if len(tl.Phases) == 0 {
		return tl
	}
	other := *tl
	other.Phases, other.versions = nil, nil
	var life []civil.Span
	for _, phase := range tl.Phases {
		pool := *phase.Pool
		phase.Pool = &pool
		rewrite(&phase)
		other.Phases = append(other.Phases, phase)
		other.versions = append(other.versions, version{phase.Span, phase.Pool, phase.Revised})
		life = append(life, phase.Span)
	}
	other.Life = civil.NewSet(life...)
	return &other
}

// Pool returns the pool with a key, or nil.
func (c *Catalog) Pool(key Key) *Pool {
	for _, pool := range c.Pools {
		if pool.Name.Key == key {
			return pool
		}
	}
	return nil
}

// QueuesNeedCU returns the least that the queues allow for a ByQueues pool's min_cu, or a ByPlans pool's subscription.
func (p *Pool) QueuesNeedCU() (most CU) {
	for _, total := range totalsAbove(p, 0, func(queue *Queue, policy Policy) CU {
		if p.Sizing == ByQueues || queue.Purpose.MayUseElastic() {
			return policy.MinCU
		}
		return policy.MaxCU
	}) {
		most = max(most, total)
	}
	return most
}

// MostElastic returns the largest plan that a subscription allows.
func (l Limits) MostElastic(reserved CU) CU {
	high, low := bits.Mul64(uint64(l.ElasticRatio), uint64(reserved))
	byRatio, _ := bits.Div64(high, low, uint64(DecimalOne))
	return min(l.ElasticCU, CU(byRatio))
}

// LeastReserved returns the smallest subscription with which a plan can reach a size.
func (l Limits) LeastReserved(size CU) CU {
	return CU(sort.Search(int(size), func(reserved int) bool { return CU(reserved)+l.MostElastic(CU(reserved)) >= size }))
}

// ParsePrice reads a price that a user typed. Errors read on from the quoted text.
func ParsePrice(text string) (Decimal, error) { return parsePrice(text) }
