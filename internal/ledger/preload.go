package ledger

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// poolsAtOnce is how many pools share one query for their facts, and maxPreloadSeconds how much time each may need from it.
const (
	poolsAtOnce       = 500
	maxPreloadSeconds = 2 * civil.Hour
)

// maxAheadDays is how much of one pool's facts is read at once. Readers double up to it, and start again where it is too much.
const maxAheadDays = 16

// eachPreloaded visits pools, after reading for many at a time the facts that can stand in the span that each needs.
func (s *session) eachPreloaded(pools []*catalog.Timeline, needs func(*catalog.Timeline) civil.Span, visit func(*catalog.Timeline) error) error {
	for group := range slices.Chunk(pools, poolsAtOnce) {
		if err := s.preload(group, needs); err != nil {
			return err
		}
		for _, pool := range group {
			if err := visit(pool); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) preload(pools []*catalog.Timeline, needs func(*catalog.Timeline) civil.Span) error {
	wanted := make(map[catalog.Key]civil.Span, len(pools))
	for _, pool := range pools {
		if span := needs(pool); !span.Empty() {
			if span = meter.Reach(pool, span); span.Seconds() <= maxPreloadSeconds {
				wanted[pool.Name.Key] = span
			}
		}
	}
	return s.tx.Preload(wanted)
}
