package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Upcoming returns the pool as it will stand at its next full hour, for a platform that runs the policies itself.
func (p Plan) Upcoming(t civil.Instant) *catalog.Pool {
	nextHour := p.Near(t).Zone.FullHour(t + 1)
	return p.AsDaily(p.Near(nextHour), t)
}

// AsDaily returns a pool for a platform whose policies know neither dates nor boosts. Each hour of the day has the
// policy that is due in it next, counting from the hour of t. So the platform has each 23 hours ahead.
// A boost counts for every hour that it reaches into.
func (p Plan) AsDaily(pool *catalog.Pool, t civil.Instant) *catalog.Pool {
	first := pool.Zone.WallHour(t)
	day := pool.Zone.During(first).Hull(pool.Zone.During(first + 23))
	boosts := p.Boosts.In(day).actingOn(pool)
	if len(boosts) == 0 && pool.SameEveryDay() {
		return pool
	}
	daily := *pool
	daily.Queues = slices.Clone(pool.Queues)
	for i := range daily.Queues {
		queue := &daily.Queues[i]
		var byHour [24]catalog.Policy
		for hour := first; hour < first+24; hour++ {
			busiest := boosts.atTheirMost(queue.Name.Key, pool.Zone.During(hour))
			byHour[hour.OfDay()] = busiest.raise(queue.PolicyAt(hour), queue.Name.Key, pool)
		}
		queue.Policies = catalog.DailyPolicies(byHour, queue.Default)
	}
	return &daily
}

// atTheirMost returns the boosts of that instant of span at which they ask the most for a queue.
func (all Boosts) atTheirMost(queue catalog.Key, span civil.Span) Boosts {
	var most Boosts
	for _, boost := range all.In(span) {
		together := all.At(max(boost.From, span.From))
		if together.AskedFor(queue) > most.AskedFor(queue) {
			most = together
		}
	}
	return most
}
