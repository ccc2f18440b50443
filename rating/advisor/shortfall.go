package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// add counts a metered minute in which some CUs did not fit, or none.
func (u *Unfit) add(short catalog.MilliCU) {
	if u.MeteredMinutes++; short > 0 {
		u.Minutes++
		u.Use += rating.MilliCUSeconds(short * civil.Minute)
	}
}

// eachMetered visits the metered minutes of a span with the size at their start. Where the pool does not exist, step is nil.
func (s scenario) eachMetered(span civil.Span, visit func(minute int, step *scheduler.Step, size catalog.MilliCU)) {
	steps, readings := s.plan.Steps(span), civil.Within(s.readings, span)
	for i, start := range s.minutesIn(span) {
		for len(steps) > 0 && steps[0].To <= start {
			steps = steps[1:]
		}
		for len(readings) > 0 && readings[0].To <= start {
			readings = readings[1:]
		}
		switch {
		case s.measured.Used[i] == meter.Missing:
		case len(steps) == 0 || steps[0].From > start:
			visit(i, nil, 0)
		case len(readings) > 0 && readings[0].From <= start:
			visit(i, &steps[0], readings[0].CU)
		default:
			visit(i, &steps[0], steps[0].PlannedCU.Milli())
		}
	}
}

// poolShortfall counts the use above the pool's size, whatever its queues may have.
func (s scenario) poolShortfall(span civil.Span) (short Shortfall) {
	s.eachMetered(span, func(minute int, _ *scheduler.Step, size catalog.MilliCU) { short.add(s.measured.Used[minute] - size) })
	return short
}

// shortfall counts the use above a queue's maximum, or above what a full pool would allocate to it.
func (s scenario) shortfall(span civil.Span) (short Shortfall) {
	tenants := append(slices.Clone(s.measured.Queues), meter.QueueMeasured{Name: catalog.Unassigned, Used: s.measured.Unassigned})
	unfit := make([]Unfit, len(tenants))
	var seats *seating
	s.eachMetered(span, func(minute int, step *scheduler.Step, size catalog.MilliCU) {
		if seats == nil || seats.step != step {
			seats = newSeating(step, tenants)
		}
		var total catalog.MilliCU
		for i, fits := range seats.fit(minute, size) {
			if used := tenants[i].Used[minute]; used != meter.Missing {
				unfit[i].add(used - fits)
				total += used - fits
			}
		}
		short.add(total)
	})
	for i, tenant := range tenants {
		if unfit[i].Minutes > 0 {
			short.Queues = append(short.Queues, QueueUnfit{tenant.Name, unfit[i]})
		}
	}
	return short
}

// seating fits the metered queues into one step of a plan.
type seating struct {
	step    *scheduler.Step
	tenants []meter.QueueMeasured
	// listed is each tenant's index among the pool's queues, or -1.
	listed   []int
	policies []catalog.Policy // of the pool's queues
	minimums catalog.MilliCU
	fits     []catalog.MilliCU
}

func newSeating(step *scheduler.Step, tenants []meter.QueueMeasured) *seating {
	s := &seating{step: step, tenants: tenants, fits: make([]catalog.MilliCU, len(tenants))}
	position := map[catalog.Key]int{}
	if step != nil {
		for i, queue := range step.Phase.Pool.Queues {
			position[queue.Name.Key] = i + 1
			s.policies = append(s.policies, queue.PolicyAt(step.Hour))
			s.minimums += s.policies[i].MinCU.Milli()
		}
	}
	for _, tenant := range tenants {
		s.listed = append(s.listed, position[tenant.Name.Key]-1)
	}
	return s
}

// fit returns how much of each tenant's use in a minute fits. The result is valid until the next call.
func (s *seating) fit(minute int, size catalog.MilliCU) []catalog.MilliCU {
	var unlisted catalog.MilliCU
	for i, tenant := range s.tenants {
		if s.fits[i] = max(0, tenant.Used[minute]); s.listed[i] < 0 {
			unlisted += s.fits[i]
		} else {
			s.fits[i] = min(s.fits[i], s.policies[s.listed[i]].MaxCU.Milli())
		}
	}
	if s.taken() > size {
		s.allocate(size)
	}
	// Use that the catalog does not list gets what is left.
	if free := max(0, size-s.taken()); unlisted > free {
		for i := range s.tenants {
			if s.listed[i] < 0 {
				s.fits[i] = min(s.fits[i], free)
				free -= s.fits[i]
			}
		}
	}
	return s.fits
}

// taken is what the listed queues hold. An idle one still has its minimum.
func (s *seating) taken() catalog.MilliCU {
	taken := s.minimums
	for i, queue := range s.listed {
		if queue >= 0 {
			taken += max(0, s.fits[i]-s.policies[queue].MinCU.Milli())
		}
	}
	return taken
}

func (s *seating) allocate(size catalog.MilliCU) {
	pool := *s.step.Phase.Pool
	pool.Headroom = catalog.Headroom{} // What fits is the question, and not what a queue would like.
	used := make(map[catalog.Key]catalog.MilliCU, len(s.tenants))
	for i, tenant := range s.tenants {
		used[tenant.Name.Key] = s.fits[i]
	}
	allocations := scheduler.Allocate(&pool, s.step.Hour, size.Floor(), used)
	for i, queue := range s.listed {
		if queue >= 0 {
			s.fits[i] = min(s.fits[i], allocations[queue].CU.Milli())
		}
	}
}
