package ledger

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

func (s *session) markStale(pool *catalog.Timeline, spans ...civil.Span) error {
	if err := s.disturbPool(pool, spans...); err != nil {
		return err
	}
	stale, err := s.tx.Stale(pool.Name.Key)
	if err != nil {
		return err
	}
	if marked := stale.With(spans...); !slices.Equal(marked, stale) {
		return s.tx.SetStale(pool.Name.Key, marked)
	}
	return nil
}

// unsettled is the time whose tallies cannot be final yet, whatever is stored: the clock may have gone back.
func (s *session) unsettled(plan scheduler.Plan) civil.Span {
	return civil.Since(plan.Settled(s.now.Floor(civil.Minute)))
}

// disturb marks the closed months that a change of facts in span can reach.
func (s *session) disturb(account catalog.Key, span civil.Span) (err error) {
	if s.closedUntil == 0 {
		if _, s.closedUntil, err = s.tx.LastInvoice(); err != nil {
			return err
		}
	}
	if !span.Overlaps(civil.Until(s.closedUntil)) {
		return nil
	}
	return s.tx.Disturb(account, span)
}

func (s *session) disturbPool(pool *catalog.Timeline, spans ...civil.Span) error {
	for _, span := range pool.Life.Intersect(civil.NewSet(spans...)) {
		for _, tenure := range civil.Within(pool.Tenures, span) {
			if err := s.disturb(tenure.Account, tenure.Clip(span)); err != nil {
				return err
			}
		}
	}
	return nil
}
