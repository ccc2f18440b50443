package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// addMinute counts a metered minute, with the CUs that did not fit in it, if any.
func (u *Unfit) addMinute(excess catalog.MilliCU) {
	u.MeteredMinutes++
	if excess > 0 {
		u.Minutes++
		u.Use += rating.Over(excess, civil.Minute)
	}
}

// meteredMinute is a minute with usage, and the pool as it is at its start.
type meteredMinute struct {
	index int             // into the recording's series
	step  *scheduler.Step // nil where the pool does not exist in the scenario
	size  catalog.MilliCU // as read, or else as planned
}

func (s scenario) eachMeteredMinute(span civil.Span, visit func(meteredMinute)) {
	steps := s.plan.Steps(span)
	readings := civil.Within(s.readings, span)
	for i, start := range s.minutesIn(span) {
		if s.measured.Used[i] == meter.Missing || civil.Find(s.leftOut, start) != nil {
			continue
		}
		for len(steps) > 0 && steps[0].To <= start {
			steps = steps[1:]
		}
		for len(readings) > 0 && readings[0].To <= start {
			readings = readings[1:]
		}
		switch {
		case len(steps) == 0 || steps[0].From > start:
			visit(meteredMinute{index: i})
		case len(readings) > 0 && readings[0].From <= start:
			visit(meteredMinute{index: i, step: &steps[0], size: readings[0].CU})
		default:
			visit(meteredMinute{index: i, step: &steps[0], size: steps[0].PlannedCU.Milli()})
		}
	}
}

// usualShortfall counts what the cover is about. It leaves out the boosted minutes, for which nothing is promised.
func (s scenario) usualShortfall(span civil.Span) Shortfall {
	s.leftOut = s.boosted()
	if s.plan.Near(span.To-1).Sizing == catalog.ByPlans {
		return s.poolShortfall(span)
	}
	return s.queueShortfall(span)
}

// poolShortfall counts the use above the pool's size, without regard to its queues.
func (s scenario) poolShortfall(span civil.Span) Shortfall {
	var shortfall Shortfall
	s.eachMeteredMinute(span, func(minute meteredMinute) {
		shortfall.addMinute(s.measured.Used[minute.index] - minute.size)
	})
	return shortfall
}

// queueShortfall counts the use above a queue's maximum, or above what a full pool would allocate to it.
func (s scenario) queueShortfall(span civil.Span) Shortfall {
	unassigned := meteredQueue{Name: catalog.Unassigned, Used: s.measured.Unassigned}
	queues := append(slices.Clone(s.meteredQueues), unassigned)
	fitter := newQueueFitter(queues)
	byQueue := make([]Unfit, len(queues))
	var shortfall Shortfall
	s.eachMeteredMinute(span, func(minute meteredMinute) {
		var allExcess catalog.MilliCU
		for i, fitting := range fitter.fit(minute) {
			if used := queues[i].Used[minute.index]; used != meter.Missing {
				byQueue[i].addMinute(used - fitting)
				allExcess += used - fitting
			}
		}
		shortfall.addMinute(allExcess)
	})
	for i, queue := range queues {
		if byQueue[i].Minutes > 0 {
			shortfall.Queues = append(shortfall.Queues, QueueUnfit{Queue: queue.Name, Unfit: byQueue[i]})
		}
	}
	return shortfall
}

// idlestQueue returns the queue whose maximum holds the most idle CUs above the pool's minimum, and how many.
// It divides each minute's idle CUs among the queues by how far each stays below its maximum.
func (s scenario) idlestQueue(span civil.Span) (idlest catalog.Name, mostIdle rating.MilliCUSeconds) {
	queues := s.meteredQueues
	fitter := newQueueFitter(queues)
	idle := make([]rating.MilliCUSeconds, len(queues))
	belowMaximum := make([]catalog.MilliCU, len(queues))
	s.eachMeteredMinute(span, func(minute meteredMinute) {
		fitter.moveTo(minute.step)
		var allBelowMaximum catalog.MilliCU
		for i := range queues {
			belowMaximum[i] = fitter.belowMaximum(i, minute.index)
			allBelowMaximum += belowMaximum[i]
		}
		if allBelowMaximum == 0 {
			return
		}
		needed := max(minute.step.Phase.Pool.MinCU.Milli(), s.measured.Used[minute.index])
		idleCU := min(allBelowMaximum, minute.size-needed)
		if idleCU <= 0 {
			return
		}
		for i := range queues {
			idle[i] += rating.Over(idleCU*belowMaximum[i]/allBelowMaximum, civil.Minute)
		}
	})
	for i, queue := range queues {
		if idle[i] > mostIdle {
			idlest = queue.Name
			mostIdle = idle[i]
		}
	}
	return idlest, mostIdle
}
