package ledger

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// TimeWithFacts returns at least all the time in span in which one of a pool's samples, readings or jobs counts.
func (tx *Tx) TimeWithFacts(pool *catalog.Timeline, span civil.Span) (civil.Set, error) {
	steps, err := tx.LongSteps(pool)
	if err != nil {
		return nil, err
	}
	var times []civil.Span
	for _, name := range pool.Names {
		hours, err := tx.Store.FactHours(name.Key, steps.Reach(meter.Reach(pool, span)))
		if err != nil {
			return nil, err
		}
		for _, start := range hours {
			hour := civil.Span{From: start, To: start + civil.Hour}
			held := civil.Span{From: start, To: hour.To.Add(pool.LongestHold(hour))}
			times = append(times, held, steps.Following(hour))
		}
		jobs, err := tx.Store.JobBounds(name.Key)
		if err != nil {
			return nil, err
		}
		times = append(times, jobs)
	}
	return civil.NewSet(times...), nil
}
