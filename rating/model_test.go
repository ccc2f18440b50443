package rating_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// model is the billing rules done the slow way: a table with a row for every second, and no code of the product's.
type model struct {
	*scenario
	seconds []second
	runs    []*modelRun // those that take place, in order
}

type second struct {
	terms   *terms // nil outside the pool's life
	nearest *terms // as the pool last stood, or else as it first did
	wall    int64  // the latest that the pool's clock has read
	reading *reading
	used    map[string]int64 // the samples that stand in its minute
}

type reading struct{ at, milliCU int64 }

type modelRun struct {
	schedule                                  string
	start, end, elasticCU, submitted, poolEnd int64
	stopped                                   bool
}

const never = math.MaxInt64

func offset(zone *time.Location, t int64) int64 {
	_, seconds := time.Unix(t, 0).In(zone).Zone()
	return int64(seconds)
}

func (m *model) at(t int64) *second { return &m.seconds[t-m.from] }

func newModel(s *scenario) *model {
	m := &model{scenario: s, seconds: make([]second, s.now-s.from+1)}
	m.enact()
	m.measure()
	m.schedule()
	return m
}

func (m *model) enact() {
	var wanted, standing *terms
	var wall, poolOffset int64
	pending, nearest := m.revisions, m.revisions[0]
	for t := m.from; t <= m.now; t++ {
		if t%60 == 0 {
			poolOffset = offset(m.poolZone, t)
		}
		if len(pending) > 0 && pending[0].at == t {
			wanted, pending = pending[0], pending[1:]
			switch {
			case wanted.removed:
				standing = nil
			case standing == nil || m.plans:
				standing = wanted
			default:
				standing = changeQueues(standing, wanted)
			}
		}
		if standing != nil && (t+poolOffset)%3600 == 0 {
			standing = wanted
		}
		wall, nearest = max(wall, t+poolOffset), cmp.Or(standing, nearest)
		if *m.at(t) = (second{terms: standing, nearest: nearest, wall: wall}); m.plans && wall/day > nearest.until {
			m.at(t).terms = nil
		}
	}
}

func changeQueues(standing, wanted *terms) *terms {
	reduced, grown := *standing, *standing
	reduced.queues, grown.queues = map[string]queueTerms{}, map[string]queueTerms{}
	var minimums, largest int64
	for name, queue := range wanted.queues {
		if old, ok := standing.queues[name]; ok {
			queue, reduced.queues[name] = old, old
		}
		grown.queues[name], minimums, largest = queue, minimums+queue.minCU, max(largest, queue.maxCU, queue.timedMaxCU)
	}
	if minimums > standing.minCU || largest > standing.maxCU {
		return &reduced
	}
	return &grown
}

func (m *model) measure() {
	var last *reading
	var used map[string]int64
	sampledAt := map[string]int64{}
	stands := func(taken, t int64) bool { return t < taken+60*m.at(taken).nearest.holdIn }
	for t := m.from; t <= m.now; t++ {
		if value, ok := m.readings[t]; ok {
			last = &reading{t, value}
		}
		if last != nil && stands(last.at, t) {
			m.at(t).reading = last
		}
		if t%60 == 0 {
			used = map[string]int64{}
			for queue, values := range m.samples {
				if _, ok := values[t]; ok {
					sampledAt[queue] = t
				}
				if taken, ok := sampledAt[queue]; ok && stands(taken, t) {
					used[queue] = values[taken]
				}
			}
		}
		m.at(t).used = used
	}
}

func (s *second) poolUsed() (milliCU int64, missing bool) {
	if own, ok := s.used[""]; ok {
		return own, false
	}
	for _, value := range s.used {
		milliCU += value
	}
	return milliCU, len(s.used) == 0
}

func (s *second) subscribedCU() int64 {
	if s.wall/day > s.terms.until {
		return 0
	}
	return s.terms.subscribedCU
}

func (s *second) maximum(q queueTerms) int64 {
	if (s.wall/3600-q.fromHour)%24 < q.hours {
		return q.timedMaxCU
	}
	return q.maxCU
}

func (m *model) plannedCU(t int64) int64 {
	s := m.at(t)
	if m.plans {
		size := s.subscribedCU()
		for _, run := range m.runs {
			if run.start <= t && t < min(run.end, run.poolEnd) {
				size += run.elasticCU
			}
		}
		return size
	}
	var size int64
	for _, queue := range s.terms.queues {
		size += s.maximum(queue)
	}
	for size = max(min(size, s.terms.maxCU), s.terms.minCU); size%16 != 0; {
		size++
	}
	return size
}

// local is the first instant at which the pool's clock reads wall or later.
func (m *model) local(wall int64) int64 {
	t := wall - 15*3600
	for t+offset(m.poolZone, t) < wall {
		t += 300
	}
	return t
}

func (m *model) schedule() {
	type slot struct {
		schedule string
		date     int64
	}
	slots := map[slot]*modelRun{}
	for t := m.from + 1; t <= m.now; t++ {
		now := m.at(t).terms
		if now == m.at(t-1).terms {
			continue
		}
		if now == nil {
			maps.DeleteFunc(slots, func(_ slot, run *modelRun) bool { return t <= run.start })
			for _, run := range slots {
				run.poolEnd = min(run.poolEnd, t)
			}
			continue
		}
		for name, schedule := range now.schedules {
			for date := m.firstDay - 1; date <= m.firstDay+4; date++ {
				old := slots[slot{name, date}]
				if old != nil && (t >= old.start || t >= old.start-1800 && !schedule.disabled) {
					continue
				}
				delete(slots, slot{name, date})
				wall := date*day + 60*schedule.startMinute
				run := &modelRun{name, m.local(wall), m.local(wall + 60*schedule.minutes), schedule.elasticCU, t, never, false}
				if old != nil && old.start == run.start {
					run.submitted = old.submitted
				}
				if !schedule.disabled && date != schedule.except && run.start-t >= 300 && run.start < run.end {
					slots[slot{name, date}] = run
				}
			}
		}
	}
	m.sequence(slices.Collect(maps.Values(slots)))
}

func (m *model) sequence(runs []*modelRun) {
	slices.SortFunc(runs, func(a, b *modelRun) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.submitted, b.submitted), cmp.Compare(a.schedule, b.schedule))
	})
	var busyUntil int64
	stops := slices.Clone(m.stops)
	for _, run := range runs {
		if run.start < busyUntil {
			continue
		}
		if i := slices.IndexFunc(stops, func(t int64) bool { return run.start <= t && t < min(run.end, run.poolEnd) }); i >= 0 {
			run.end, run.stopped, stops[i] = (stops[i]+59)/60*60, true, 0
		}
		m.runs, busyUntil = append(m.runs, run), min(run.end, run.poolEnd)
	}
}

// above is how far a reading exceeds the subscription of its time.
func (m *model) above(r *reading) int64 { return r.milliCU - 1000*m.at(r.at).nearest.subscribedCU }

func (m *model) actualStart(run *modelRun, now int64) int64 {
	if now < run.start {
		return never
	}
	end, assumed := min(run.end, run.poolEnd, now+1), run.start
	for t := run.start; t < max(end, run.start+1); t++ {
		if r := m.at(t).reading; r != nil && m.above(r) >= 1000*run.elasticCU {
			return t
		} else if r != nil && t < end {
			assumed = t + 1
		}
	}
	if m.at(end-1).reading != nil {
		return never
	}
	return assumed
}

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
		r := m.at(t).reading
		if r != nil && r.at == t && m.above(r) <= 0 {
			end = t
		}
		if t%60 != 0 || t+60 > now || r != nil && m.above(r) > 0 {
			continue
		}
		if used, missing := m.at(t).poolUsed(); missing {
			end = t
		} else if used <= 1000*m.at(t).nearest.subscribedCU {
			end = min(end, t+60)
		}
	}
	if end > now {
		return never
	}
	return end
}

func (m *model) status(index int) string {
	run := m.runs[index]
	start, end := m.actualStart(run, m.now), m.actualEnd(index, m.now)
	switch over := m.now >= min(run.end, run.poolEnd); {
	case m.now < run.start:
		return "initializing"
	case !over && start == never:
		return "scaling-out"
	case !over:
		return "scale-out-succeeded"
	case start != never && end == never:
		return "scaling-in"
	case run.stopped:
		return "force-stopped"
	case start == never:
		return "scale-out-timeout"
	case end > run.end+3600:
		return "scale-in-timeout"
	}
	return "scale-in-succeeded"
}
