package rating_test

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// model does the billing rules the slow way: in a table with a row for every second, and with no code of the product's.
type model struct {
	*scenario
	seconds []second
	runs    []*modelRun // those that take place, in order
}

const never = math.MaxInt64

// second is one row of the table.
type second struct {
	pool *revision // nil outside the pool's life
	// nearestPool is the pool as it last was, or else as it first will be.
	nearestPool *revision
	// clock is the latest time that the pool's clock has shown, so it does not go back.
	clock   int64
	reading *reading // the valid one, or nil
	use     *modelMinute
}

type reading struct{ at, milliCU int64 }

func newModel(s *scenario) *model {
	m := &model{scenario: s, seconds: make([]second, s.now-s.from+1)}
	m.fillInRevisions()
	m.fillInReadings()
	m.fillInSamples()
	m.scheduleRuns()
	return m
}

func (m *model) at(t int64) *second { return &m.seconds[t-m.from] }

func utcOffset(zone *time.Location, t int64) int64 {
	_, seconds := time.Unix(t, 0).In(zone).Zone()
	return int64(seconds)
}

func (m *model) fillInRevisions() {
	var newest, inForce *revision
	var clock, offset int64
	pending := m.revisions
	nearest := m.revisions[0]
	for t := m.from; t <= m.now; t++ {
		if t%minute == 0 {
			offset = utcOffset(m.poolZone, t)
		}
		if len(pending) > 0 && pending[0].at == t {
			newest = pending[0]
			pending = pending[1:]
			inForce = m.immediateEffect(inForce, newest)
		}
		isFullHour := (t+offset)%hour == 0
		if inForce != nil && isFullHour {
			inForce = newest
		}
		clock = max(clock, t+offset)
		nearest = cmp.Or(inForce, nearest)
		*m.at(t) = second{pool: inForce, nearestPool: nearest, clock: clock}
		// A plans pool ends with its subscription.
		if m.byPlans && clock/day > nearest.subscribedUntil {
			m.at(t).pool = nil
		}
	}
}

// immediateEffect returns the pool as it is from a revision until the next full hour.
func (m *model) immediateEffect(inForce, next *revision) *revision {
	switch {
	case next.removed:
		return nil
	case inForce == nil || m.byPlans || m.byUsage:
		return next
	}
	// A queues pool loses queues at once. It gains them at once too, if they fit the pool as it still is.
	remaining := map[string]queueSettings{}
	withNewOnes := map[string]queueSettings{}
	var minimums, largestMaximum int64
	for name, queue := range next.queues {
		if old, ok := inForce.queues[name]; ok {
			queue = old
			remaining[name] = old
		}
		withNewOnes[name] = queue
		minimums += queue.minCU
		largestMaximum = max(largestMaximum, queue.maxCU, queue.policyMaxCU)
	}
	pool := *inForce
	pool.queues = remaining
	if minimums <= inForce.minCU && largestMaximum <= inForce.maxCU {
		pool.queues = withNewOnes
	}
	return &pool
}

// isValid reports whether t lies within the hold of a value.
func (m *model) isValid(takenAt, t int64) bool {
	return t < takenAt+minute*m.at(takenAt).nearestPool.holdMinutes
}

func (m *model) fillInReadings() {
	var latest *reading
	for t := m.from; t <= m.now; t++ {
		if milliCU, ok := m.readings[t]; ok {
			latest = &reading{at: t, milliCU: milliCU}
		}
		if latest != nil && m.isValid(latest.at, t) {
			m.at(t).reading = latest
		}
	}
}

func (m *model) fillInSamples() {
	latestAt := map[string]int64{}
	for start := m.from; start <= m.now; start += minute {
		used := map[string]int64{}
		for queue, samples := range m.samples {
			if _, ok := samples[start]; ok {
				latestAt[queue] = start
			}
			if takenAt, ok := latestAt[queue]; ok && m.isValid(takenAt, start) {
				used[queue] = samples[takenAt]
			}
		}
		use := m.newMinute(start, used)
		for t := start; t < start+minute && t <= m.now; t++ {
			m.at(t).use = use
		}
	}
}

// poolUse is the mean of the second's minute, rounded up.
func (s *second) poolUse() (milliCU int64, missing bool) {
	return (s.use.ofPool + minute - 1) / minute, s.use.missing
}

func (s *second) subscribedCU() int64 {
	if s.clock/day > s.pool.subscribedUntil {
		return 0
	}
	return s.pool.subscribedCU
}

// maximumOf returns a queue's maximum at t, with its boosts.
func (m *model) maximumOf(name string, t int64) int64 {
	s := m.at(t)
	queue := s.pool.queues[name]
	maximum := queue.maxCU
	hoursIntoPolicy := (s.clock/hour - queue.policyFromHour) % 24
	if hoursIntoPolicy < queue.policyHours && m.startsOn(queue, (s.clock/hour-hoursIntoPolicy)/24) {
		maximum = queue.policyMaxCU
	}
	if m.byPlans || m.byUsage {
		return maximum
	}
	return min(maximum+m.askedFor(name, t), s.pool.maxCU)
}

func (m *model) startsOn(queue queueSettings, date int64) bool {
	isHoliday := queue.exceptHolidays && slices.Contains(m.holidays, date)
	return !isHoliday && weekdayOf(date) != queue.weekdayOff
}

func (m *model) askedFor(queue string, t int64) int64 {
	var cu int64
	for _, b := range m.boosts {
		if b.queue == queue && b.from <= t && t < b.to {
			cu += b.cu
		}
	}
	return cu
}

// boostCU returns what boosts add to a plans pool at t, beside a run of some CUs.
func (m *model) boostCU(t, runCU int64) int64 {
	limit := 5 * m.at(t).nearestPool.subscribedCU
	return max(0, min(m.askedFor(wholePool, t), limit-runCU))
}

func (m *model) runCU(t int64) int64 {
	var cu int64
	for _, run := range m.runs {
		if run.isPlannedAt(t) {
			cu += run.elasticCU
		}
	}
	return cu
}

func (m *model) plannedCU(t int64) int64 {
	const stepCU = 16
	s := m.at(t)
	if m.byPlans || m.byUsage {
		return s.subscribedCU() + m.runCU(t) + m.boostCU(t, m.runCU(t))
	}
	var maximums int64
	for name := range s.pool.queues {
		maximums += m.maximumOf(name, t)
	}
	size := max(min(maximums, s.pool.maxCU), s.pool.minCU)
	for size%stepCU != 0 {
		size++
	}
	return size
}
