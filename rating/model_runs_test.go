package rating_test

import (
	"cmp"
	"maps"
	"slices"
)

type modelRun struct {
	schedule   string
	start, end int64 // as planned, or up to a stop
	elasticCU  int64
	submitted  int64 // when a revision first asked for a run at this start
	poolEnd    int64 // or never
	stopped    bool
}

// lastsUntil is the run's end, or the pool's if that comes first.
func (r *modelRun) lastsUntil() int64 { return min(r.end, r.poolEnd) }

func (r *modelRun) isPlannedAt(t int64) bool { return r.start <= t && t < r.lastsUntil() }

// occurrence is a schedule on one date.
type occurrence struct {
	schedule string
	date     int64
}

// scheduleRuns goes through the revisions in order, and lets each change the runs that it still can.
func (m *model) scheduleRuns() {
	runs := map[occurrence]*modelRun{}
	for t := m.from + 1; t <= m.now; t++ {
		pool := m.at(t).pool
		if pool == m.at(t-1).pool {
			continue
		}
		if pool == nil {
			endPool(runs, t)
			continue
		}
		for name, schedule := range pool.schedules {
			for date := m.firstDate - 1; date <= m.firstDate+4; date++ {
				m.reviseRun(runs, occurrence{schedule: name, date: date}, schedule, t)
			}
		}
	}
	m.takeInTurn(slices.Collect(maps.Values(runs)))
}

func endPool(runs map[occurrence]*modelRun, t int64) {
	maps.DeleteFunc(runs, func(_ occurrence, run *modelRun) bool { return t <= run.start })
	for _, run := range runs {
		run.poolEnd = min(run.poolEnd, t)
	}
}

// reviseRun applies a schedule, as a revision at t has it, to the run of one date.
func (m *model) reviseRun(runs map[occurrence]*modelRun, key occurrence, schedule scheduleSettings, t int64) {
	old := runs[key]
	if old != nil {
		started := t >= old.start
		// In its last half hour, a run can still be disabled but no longer changed.
		frozen := t >= old.start-30*minute && !schedule.disabled
		if started || frozen {
			return
		}
	}
	delete(runs, key)
	startClock := key.date*day + schedule.startMinute*minute
	run := &modelRun{
		schedule:  key.schedule,
		start:     m.whenClockShows(startClock),
		end:       m.whenClockShows(startClock + schedule.minutes*minute),
		elasticCU: schedule.elasticCU,
		submitted: t,
		poolEnd:   never,
	}
	if old != nil && old.start == run.start {
		run.submitted = old.submitted
	}
	isHoliday := schedule.exceptHolidays && slices.Contains(m.holidays, key.date)
	wanted := !schedule.disabled && !isHoliday && key.date != schedule.exceptDate
	if wanted && run.start-t >= 5*minute && run.start < run.end {
		runs[key] = run
	}
}

// whenClockShows returns the first instant at which the pool's clock shows a time, or a later one.
func (m *model) whenClockShows(clock int64) int64 {
	t := clock - 15*hour
	for t+utcOffset(m.poolZone, t) < clock {
		t += 5 * minute
	}
	return t
}

// takeInTurn drops each run that starts during another, and ends a run at the full minute after its stop.
func (m *model) takeInTurn(runs []*modelRun) {
	slices.SortFunc(runs, func(a, b *modelRun) int {
		return cmp.Or(
			cmp.Compare(a.start, b.start),
			cmp.Compare(a.submitted, b.submitted),
			cmp.Compare(a.schedule, b.schedule),
		)
	})
	var busyUntil int64
	unusedStops := slices.Clone(m.stops)
	for _, run := range runs {
		if run.start < busyUntil {
			continue
		}
		if i := slices.IndexFunc(unusedStops, run.isPlannedAt); i >= 0 {
			run.end = (unusedStops[i] + minute - 1) / minute * minute
			run.stopped = true
			unusedStops = slices.Delete(unusedStops, i, i+1)
		}
		m.runs = append(m.runs, run)
		busyUntil = run.lastsUntil()
	}
}

// aboveSubscription is how far a reading exceeds the subscription of its time, in thousandths of a CU.
func (m *model) aboveSubscription(r *reading) int64 {
	return r.milliCU - 1000*m.at(r.at).nearestPool.subscribedCU
}

// actualStart is the first second in which a reading shows the run's CUs.
// Without one, the run is assumed to start when the last lower reading is no longer valid.
func (m *model) actualStart(run *modelRun, now int64) int64 {
	if now < run.start {
		return never
	}
	end := min(run.lastsUntil(), now+1)
	assumed := run.start
	for t := run.start; t < max(end, run.start+1); t++ {
		reading := m.at(t).reading
		if reading == nil {
			continue
		}
		if m.aboveSubscription(reading) >= 1000*run.elasticCU {
			return t
		}
		if t < end {
			assumed = t + 1
		}
	}
	if m.at(end-1).reading != nil {
		return never
	}
	return assumed
}

// actualEnd is when a run's scale-in is over.
func (m *model) actualEnd(index int, now int64) int64 {
	run := m.runs[index]
	if m.actualStart(run, now) == never {
		return never
	}
	end := min(run.poolEnd, run.end+day)
	for _, later := range m.runs[index+1:] {
		end = min(end, m.actualStart(later, now))
	}
	for t := run.end; t < end && t <= now; t++ {
		end = min(end, m.endShownAt(t, now))
	}
	if end > now {
		return never
	}
	return end
}

// endShownAt returns the end of a scale-in by what is known at t, or never if it goes on.
func (m *model) endShownAt(t, now int64) int64 {
	s := m.at(t)
	boosted := 1000 * m.boostCU(t, 0)
	if s.reading != nil && m.aboveSubscription(s.reading) > boosted {
		return never
	}
	if s.reading != nil && s.reading.at == t {
		return t
	}
	// Otherwise the use decides, at the start of each whole minute.
	if t%minute != 0 || t+minute > now {
		return never
	}
	used, missing := s.poolUse()
	switch {
	case missing:
		return t
	case used <= 1000*s.nearestPool.subscribedCU+boosted:
		return t + minute
	}
	return never
}

func (m *model) status(index int) string {
	run := m.runs[index]
	start := m.actualStart(run, m.now)
	end := m.actualEnd(index, m.now)
	planIsOver := m.now >= run.lastsUntil()
	switch {
	case m.now < run.start:
		return "initializing"
	case !planIsOver && start == never:
		return "scaling-out"
	case !planIsOver:
		return "scale-out-succeeded"
	case start != never && end == never:
		return "scaling-in"
	case run.stopped:
		return "force-stopped"
	case start == never:
		return "scale-out-timeout"
	case end > run.end+hour:
		return "scale-in-timeout"
	}
	return "scale-in-succeeded"
}
