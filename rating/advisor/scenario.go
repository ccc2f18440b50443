package advisor

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// scenario is the recorded use under some plan, with the readings that count there. It can be rated like a real pool.
type scenario struct {
	*recording
	plan     scheduler.Plan
	readings meter.Readings
	facts    rating.Facts
	// leftOut is the time that a shortfall does not count.
	leftOut civil.Set
	// pricedDays keeps the days that have been rated, since a search prices them many times.
	pricedDays map[civil.Span]pricedDay
}

// asRecorded is what was billed.
func (r *recording) asRecorded() scenario { return r.replay(r.plan, r.measured.Readings) }

// under is the recorded use and the recorded boosts with another timeline.
// Readings and stops count only where that timeline plans what was planned at the time.
func (r *recording) under(pool *catalog.Timeline) scenario {
	plan := scheduler.Plan{Timeline: pool, Boosts: r.plan.Boosts}
	withoutStops := scheduler.Plan{Timeline: r.plan.Timeline}
	for _, stop := range r.plan.Stops {
		if isSameRun(withoutStops.RunAt(stop), plan.RunAt(stop)) {
			plan.Stops = append(plan.Stops, stop)
		}
	}
	var readings meter.Readings
	for _, span := range r.plannedAlike(plan) {
		for _, reading := range civil.Within(r.measured.Readings, span) {
			readings = append(readings, meter.Reading{Span: reading.Clip(span), CU: reading.CU})
		}
	}
	return r.replay(plan, readings)
}

func isSameRun(a, b *scheduler.Run) bool {
	return a != nil && b != nil && a.Schedule.Key == b.Schedule.Key && a.PlanStart == b.PlanStart
}

// plannedAlike returns the times in which a reading means the same under another plan as under the recorded one.
func (r *recording) plannedAlike(other scheduler.Plan) civil.Set {
	var alike []civil.Span
	otherSteps := other.Steps(r.measured.Span)
	for _, recorded := range r.plan.Steps(r.measured.Span) {
		for _, step := range civil.Within(otherSteps, recorded.Span) {
			// In a plans pool, readings show a run's start and end by how they compare with the subscription.
			subscriptionMatters := step.Phase.Pool.Sizing != catalog.ByQueues
			if subscriptionMatters && step.Phase.SubscribedCU != recorded.Phase.SubscribedCU {
				continue
			}
			if step.PlannedCU == recorded.PlannedCU {
				alike = append(alike, step.Clip(recorded.Span))
			}
		}
	}
	return civil.NewSet(alike...)
}

// replay turns the recorded use and some readings back into facts, each of which is valid for as long as it was.
func (r *recording) replay(plan scheduler.Plan, readings meter.Readings) scenario {
	holdSeconds := int64(civil.Minute)
	for _, reading := range readings {
		holdSeconds = max(holdSeconds, reading.Seconds())
	}
	useAffectsCost := false
	plan.Timeline = plan.Rewritten(func(phase *catalog.Phase) {
		phase.Pool.HoldSeconds = holdSeconds
		if phase.Pool.Sizing != catalog.ByQueues {
			useAffectsCost = true
		}
	})
	series := []meter.Series{seriesOfReadings(readings)}
	if useAffectsCost {
		series = append(series, r.seriesOfUse())
	}
	return scenario{
		recording: r, plan: plan, readings: readings,
		facts: rating.FromBlocks(meter.Split(series)), pricedDays: map[civil.Span]pricedDay{},
	}
}

func seriesOfReadings(readings meter.Readings) meter.Series {
	points := make([]meter.Point, 0, len(readings)+1)
	for i, reading := range readings {
		points = append(points, meter.Point{At: reading.From, CU: reading.CU})
		gapFollows := i+1 == len(readings) || readings[i+1].From > reading.To
		if gapFollows {
			points = append(points, meter.Point{At: reading.To, CU: meter.Ended})
		}
	}
	return meter.Series{Kind: meter.Actual, Points: points}
}

func (r *recording) seriesOfUse() meter.Series {
	points := make([]meter.Point, len(r.measured.Used))
	for i, cu := range r.measured.Used {
		if cu == meter.Missing {
			cu = meter.Ended
		}
		points[i] = meter.Point{At: r.measured.From.Add(int64(i) * civil.Minute), CU: cu}
	}
	return meter.Series{Kind: meter.Used, Points: points}
}

// barePool is a queues pool without queues. It pays on demand for whatever it is read to hold above its subscription.
func barePool(zone *civil.Zone) catalog.Pool {
	return catalog.Pool{Zone: zone, Sizing: catalog.ByQueues, StepCU: 1}
}

// joinEqualReadings makes one of equal readings in a row, up to about an hour.
// A queues pool is billed the same for them, and is rated faster.
func joinEqualReadings(readings meter.Readings) meter.Readings {
	var joined meter.Readings
	for _, next := range readings {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if last.To == next.From && last.CU == next.CU && last.Seconds() < civil.Hour {
				last.To = next.To
				continue
			}
		}
		joined = append(joined, next)
	}
	return joined
}
