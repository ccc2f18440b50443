package ledger

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
)

// tallies reads stored days and hours where they are good, and rates the rest. It implements rating.Tallies.
func (s *session) tallies(pool *catalog.Timeline, span civil.Span) ([]rating.Tally, error) {
	return s.talliesOf(store.Daily, pool, span)
}

// talliesOf is tallies with none coarser than a grain.
func (s *session) talliesOf(grain store.Grain, pool *catalog.Timeline, span civil.Span) (tallies []rating.Tally, err error) {
	plan := s.plan(pool)
	var stale civil.Set
	if !s.storedOnly {
		if !s.tx.KnowsStale(pool.Name.Key) {
			if err := s.tx.PreloadStale(s.andNext(pool, span)); err != nil {
				return nil, err
			}
		}
		if stale, err = s.tx.Stale(pool.Name.Key); err != nil {
			return nil, err
		}
		stale = rating.WholeHours(pool, stale.With(s.unsettled(plan)).Clip(civil.Span{From: span.From, To: span.To + civil.Day}))
	}
	if grain == store.Daily {
		if tallies, err = s.stored(pool, store.Daily, span); err != nil {
			return nil, err
		}
	}
	tallies = slices.DeleteFunc(tallies, func(day rating.Tally) bool { return stale.Overlaps(day.Span) })
	known := slices.Clone(stale)
	for _, day := range tallies {
		known = append(known, day.Span)
	}
	for _, gap := range civil.NewSet(known...).Gaps(span) {
		hours, err := s.stored(pool, store.Hourly, gap)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, hours...)
	}
	for _, part := range stale.Clip(span) {
		hours, err := rating.Afresh(plan, s.facts(pool), part, s.now)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, hours...)
	}
	slices.SortFunc(tallies, func(a, b rating.Tally) int { return cmp.Compare(a.From, b.From) })
	return tallies, nil
}

// tallyQuery is a query that an invoice repeats for pool after pool.
type tallyQuery struct {
	grain store.Grain
	span  civil.Span
}

// stored reads a pool's tallies. From the second pool that asks the same on, it reads those of the account's next pools too.
// Long spans of hours are too large for that. A session must not write tallies after this.
func (s *session) stored(pool *catalog.Timeline, grain store.Grain, span civil.Span) (_ []rating.Tally, err error) {
	if s.ahead == nil {
		s.ahead = map[tallyQuery]map[catalog.Key][]rating.Tally{}
	}
	key, query := pool.Name.Key, tallyQuery{grain, span}
	byPool, repeated := s.ahead[query]
	if _, read := byPool[key]; !read {
		pools := []catalog.Key{key}
		if repeated && (grain == store.Daily || span.Seconds() <= civil.Day) {
			pools = s.andNext(pool, span)
		}
		if byPool, err = s.tx.TalliesOfPools(pools, grain, span); err != nil {
			return nil, err
		}
		s.ahead[query] = byPool
	}
	defer delete(byPool, key)
	return byPool[key], nil
}

// andNext returns a pool and those that follow it on its invoice, up to a few thousand queues.
func (s *session) andNext(pool *catalog.Timeline, span civil.Span) (keys []catalog.Key) {
	pools := s.history.PoolsOf(pool.Tenure(span.From).Account)
	first, _ := slices.BinarySearchFunc(pools, pool, func(a, b *catalog.Timeline) int { return a.Name.Compare(b.Name) })
	keys = append(keys, pool.Name.Key)
	for i, queues := first+1, 0; i < len(pools) && queues < 10*poolsAtOnce && len(keys) < poolsAtOnce; i++ {
		keys, queues = append(keys, pools[i].Name.Key), queues+len(pools[i].Near(span.From).Queues)
	}
	return keys
}
