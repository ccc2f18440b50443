package console

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// usageSeries is a pool's size and use through some time, thinned out for a chart.
type usageSeries struct {
	span        civil.Span
	slotSeconds int64
	slots       []slot

	// actual is the size, of which measured is the part that was read, and assumed the rest.
	actual, measured, assumed chart.Steps
	subscribed, low, high     chart.Steps
	// missing marks the minutes whose usage is overdue.
	missing chart.Steps
}

// slot is the minutes behind one step of a chart.
type slot struct {
	civil.Span
	minutes, meteredMinutes, missingMinutes, assumedMinutes int64
	// actualSum is over all minutes. The other sums are over the metered ones.
	actualSum, usedSum catalog.MilliCU
	splitSum           scheduler.Split
	peakUsed           catalog.MilliCU
	lastCapacity       scheduler.Capacity
}

// mean divides a sum by the slot's metered minutes.
func (s slot) mean(sum catalog.MilliCU) catalog.MilliCU {
	return sum / catalog.MilliCU(s.meteredMinutes)
}

// readUsage measures a day at a time, so that a month of a pool with many queues fits in memory.
func readUsage(
	snapshot *fleet.Snapshot, pool *catalog.Timeline, span civil.Span, slotSeconds int64,
) (*usageSeries, error) {
	plan, facts := snapshot.Inputs(pool)
	series := &usageSeries{span: span, slotSeconds: slotSeconds}
	end := min(span.To, snapshot.Now.Floor(civil.Minute))
	lagSeconds := snapshot.LagSeconds(pool)
	for from := span.From; from < end; from += civil.Day {
		day := civil.Span{From: from, To: min(from+civil.Day, end)}
		ofDay, err := facts.Measure(pool, day)
		if err != nil {
			return nil, err
		}
		planned := plan.Steps(day)
		for start := day.From; start < day.To; start += civil.Minute {
			capacity := scheduler.CapacityAt(planned, ofDay.Readings, start)
			if capacity.Actual == meter.Missing {
				continue
			}
			usageIsDue := start.Add(lagSeconds) < snapshot.Now
			series.addMinute(start, capacity, ofDay.UsedAt(start), usageIsDue)
		}
	}
	return series, nil
}

// addMinute takes in the next minute. Its usage counts as missing only once it is due.
func (u *usageSeries) addMinute(start civil.Instant, capacity scheduler.Capacity, used catalog.MilliCU, due bool) {
	minute := civil.Span{From: start, To: start + civil.Minute}
	current := u.slotFor(minute)
	current.minutes++
	current.actualSum += capacity.Actual
	current.lastCapacity = capacity

	u.actual.Add(minute, capacity.Actual)
	u.subscribed.Add(minute, capacity.Subscribed)
	u.low.Add(minute, capacity.Min)
	u.high.Add(minute, capacity.Max)
	if capacity.Assumed {
		current.assumedMinutes++
		u.assumed.Add(minute, capacity.Actual)
	} else {
		u.measured.Add(minute, capacity.Actual)
	}

	if used != meter.Missing {
		current.addUse(capacity, used)
	} else if due {
		current.missingMinutes++
		u.missing.Add(minute, 0)
	}
}

// slotFor extends the last slot by a minute. It starts a new one at a slot's boundary, and after a gap.
func (u *usageSeries) slotFor(minute civil.Span) *slot {
	atBoundary := int64(minute.From-u.span.From)%u.slotSeconds == 0
	followsLast := len(u.slots) > 0 && u.slots[len(u.slots)-1].To == minute.From
	if atBoundary || !followsLast {
		u.slots = append(u.slots, slot{Span: minute})
	}
	last := &u.slots[len(u.slots)-1]
	last.To = minute.To
	return last
}

func (s *slot) addUse(capacity scheduler.Capacity, used catalog.MilliCU) {
	s.meteredMinutes++
	s.usedSum += used
	s.peakUsed = max(s.peakUsed, used)
	split := scheduler.SplitIn(capacity.Phase, capacity.Actual, used)
	s.splitSum.ReservedUsed += split.ReservedUsed
	s.splitSum.ReservedIdle += split.ReservedIdle
	s.splitSum.ElasticUsed += split.ElasticUsed
	s.splitSum.ElasticIdle += split.ElasticIdle
}

// means returns the mean of one of a slot's sums, for each slot that has usage.
func (u *usageSeries) means(sumOf func(slot) catalog.MilliCU) chart.Steps {
	var means chart.Steps
	for _, s := range u.slots {
		if s.meteredMinutes > 0 {
			means.Add(s.Span, s.mean(sumOf(s)))
		}
	}
	return means
}

func (u *usageSeries) used() chart.Steps {
	return u.means(func(s slot) catalog.MilliCU { return s.usedSum })
}
