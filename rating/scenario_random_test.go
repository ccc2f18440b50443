package rating_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"poolmeter/internal/testenv"
)

var seeds = flag.Uint64("seeds", 22, "how many random scenarios each property is tried on")

func eachScenario(t *testing.T, check func(*testing.T, *scenario)) {
	t.Helper()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { check(t, newScenario(seed)) })
	}
}

// Each first date lies just before a change of the zone's clock, or before the end of a month.
var awkwardStarts = []struct{ zone, firstDate string }{
	{zone: "America/New_York", firstDate: "2025-03-08"},
	{zone: "America/New_York", firstDate: "2025-11-01"},
	{zone: "Europe/Berlin", firstDate: "2024-03-30"},
	{zone: "Australia/Lord_Howe", firstDate: "2025-04-04"},
	{zone: "Australia/Lord_Howe", firstDate: "2025-10-03"},
	{zone: "Pacific/Chatham", firstDate: "2025-04-04"},
	{zone: "Pacific/Chatham", firstDate: "2025-09-26"},
	{zone: "America/Santiago", firstDate: "2025-04-04"},
	{zone: "America/Santiago", firstDate: "2025-09-06"},
	{zone: "America/Havana", firstDate: "2025-11-01"},
	{zone: "Asia/Kathmandu", firstDate: "2024-02-28"},
	{zone: "Asia/Kolkata", firstDate: "2025-12-30"},
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) upTo(n int64) int64 { return d.Int64N(n + 1) }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// instant favours round times, since those are where rules have their edges.
func (d dice) instant(from, to int64) int64 {
	t := from + d.upTo(to-from)
	t -= t % pick[int64](d, 1, minute, 5*minute, 30*minute)
	return min(max(from, t), to)
}

func newScenario(seed uint64) *scenario {
	d := newDice(seed, 1)
	start := pick(d, awkwardStarts...)
	otherZone := testenv.Must(time.LoadLocation(pick(d, awkwardStarts...).zone))
	s := &scenario{byPlans: seed%3 != 0, byUsage: seed%6 == 3}
	s.poolZone = testenv.Must(time.LoadLocation(start.zone))
	s.accountZone = pick(d, s.poolZone, otherZone)
	s.from = testenv.Must(time.Parse(time.DateOnly, start.firstDate)).Unix()
	s.firstDate = s.from / day
	s.now = d.instant(s.from+2*day, s.from+3*day)
	for i := range d.upTo(2) {
		from := s.firstDate + i
		s.prices = append(s.prices, datedPrice{fromDate: from, untilDate: from + d.upTo(2), price: 1 + d.upTo(9999)})
	}
	s.addRevisions(d)
	for range d.upTo(4) {
		s.stops = append(s.stops, d.instant(s.from, s.now))
	}
	slices.Sort(s.stops)
	s.stops = slices.Compact(s.stops)
	s.readings = s.randomSeries(d, 1, []int64{0, 10, 12, 12, 30, 32, 32, 52, 96})
	s.samples = map[string]series{}
	for _, queue := range []string{wholePool, "q1", "q2", "unlisted"} {
		s.samples[queue] = s.randomSeries(d, minute, []int64{0, 4, 10, 12, 15, 25, 70})
	}
	if seed%4 != 0 {
		s.addJobs(d)
	}
	s.addExceptions(newDice(seed, 28))
	return s
}

// addExceptions adds boosts, some of them over the limits, and gives policies and schedules their days off.
func (s *scenario) addExceptions(d dice) {
	s.holidays = []int64{s.firstDate + d.upTo(1), s.firstDate + 2 + d.upTo(3)}
	for _, name := range []string{"q1", "q2", "q3", "s1", "s2"} {
		weekdayOff := pick(d, "", weekdayOf(s.firstDate+d.upTo(2)))
		exceptHolidays := d.oneIn(2)
		for _, r := range s.revisions {
			if queue, listed := r.queues[name]; listed {
				queue.weekdayOff = weekdayOff
				queue.exceptHolidays = exceptHolidays
				r.queues[name] = queue
			}
			if schedule, listed := r.schedules[name]; listed {
				schedule.exceptHolidays = exceptHolidays
				r.schedules[name] = schedule
			}
		}
	}
	for range d.upTo(7) {
		from := d.instant(s.from, s.now) / minute * minute
		b := boost{from: from, to: d.instant(from, from+day), cu: pick[int64](d, 3, 15, 20, 45)}
		if !s.byPlans {
			b.queue = pick(d, "q1", "q2", "q3")
		}
		s.boosts = append(s.boosts, b)
	}
}

// addRevisions makes each revision from the one before, by changing some of its settings.
func (s *scenario) addRevisions(d dice) {
	next := &revision{
		at:              d.instant(s.from+hour, s.from+8*hour),
		account:         "a",
		subscribedUntil: s.firstDate + 99,
		queues:          map[string]queueSettings{},
		schedules:       map[string]scheduleSettings{},
	}
	for next.at < s.now && len(s.revisions) < 12 {
		first := len(s.revisions) == 0
		s.changePool(d, next, first)
		s.changeQueues(d, next, first)
		s.changeSchedules(d, next, first)
		s.revisions = append(s.revisions, next)

		copied := *next
		copied.queues = maps.Clone(next.queues)
		copied.schedules = maps.Clone(next.schedules)
		copied.at = s.timeOfNextRevision(d, next)
		next = &copied
	}
}

// timeOfNextRevision often falls around the start of a run.
func (s *scenario) timeOfNextRevision(d dice, last *revision) int64 {
	if schedule, ok := last.schedules[pick(d, "s1", "s2")]; ok && !d.oneIn(3) {
		year, month, date := time.Unix(last.at, 0).In(s.poolZone).Date()
		runStart := time.Date(year, month, date, 0, int(schedule.startMinute), 0, 0, s.poolZone).Unix()
		at := runStart - pick[int64](d, 30*minute+1, 30*minute, 15*minute, 5*minute, 5*minute-1, 0, -10*minute)
		if at > last.at {
			return at
		}
	}
	return d.instant(last.at+1, last.at+pick[int64](d, 30*minute, 12*hour, day))
}

func (s *scenario) changePool(d dice, r *revision, first bool) {
	r.removed = !first && !r.removed && d.oneIn(12)
	if first || d.oneIn(3) {
		r.onDemandPrice = 1 + d.upTo(9999)
		r.subscriptionPrice = d.upTo(2) * 1234567
		r.holdMinutes = pick[int64](d, 1, 5, 5, 90)
		r.idleRule = pick(d, "keep", "by-usage", "by-max")
	}
	if first || d.oneIn(3) {
		r.subscribedCU = 16 * d.upTo(2)
		r.minCU = 32 + 16*d.upTo(1)
		r.maxCU = 64 + 16*d.upTo(3)
		if s.byPlans {
			r.subscribedCU = pick[int64](d, 10, 12)
		}
	}
	if d.oneIn(8) {
		r.account = pick(d, "a", "b")
	}
	if d.oneIn(8) {
		r.subscribedUntil = s.firstDate + pick[int64](d, 1, 2, 99)
	}
}

func (s *scenario) changeQueues(d dice, r *revision, first bool) {
	for _, name := range []string{"q1", "q2", "q3"} {
		if d.oneIn(5) {
			delete(r.queues, name)
		} else if first || d.oneIn(4) {
			r.queues[name] = queueSettings{
				minCU:          d.upTo(r.minCU / 3),
				maxCU:          16 + d.upTo(r.maxCU-16),
				policyFromHour: d.upTo(23),
				policyHours:    1 + d.upTo(22),
				policyMaxCU:    16 + d.upTo(r.maxCU-16),
			}
		}
		queue, listed := r.queues[name]
		if !listed {
			continue
		}
		// The pool may have shrunk.
		queue.minCU = min(queue.minCU, r.minCU/3)
		queue.maxCU = min(queue.maxCU, r.maxCU)
		queue.policyMaxCU = min(queue.policyMaxCU, r.maxCU)
		if s.byPlans && d.oneIn(4) {
			queue.maxCU = 0
		}
		r.queues[name] = queue
	}
}

func (s *scenario) changeSchedules(d dice, r *revision, first bool) {
	for _, name := range []string{"s1", "s2", "s3"} {
		schedule := r.schedules[name]
		if first || d.oneIn(4) {
			schedule.startMinute = 10 * d.upTo(pick[int64](d, 20, 143)) // often early, when clocks change
			schedule.minutes = 60 + 10*d.upTo(pick[int64](d, 0, 12, 60))
			schedule.elasticCU = pick[int64](d, 20, 40)
			schedule.exceptDate = s.firstDate + d.upTo(9)
		}
		schedule.disabled = d.oneIn(6)
		if s.byPlans {
			r.schedules[name] = schedule
		}
	}
}

// randomSeries draws bursts of values with gaps between them. Their times are multiples of grainSeconds.
func (s *scenario) randomSeries(d dice, grainSeconds int64, levelsCU []int64) series {
	values := series{}
	longestGap := pick[int64](d, 10*minute, 2*hour, day)
	for t := s.from; t < s.now; t += 1 + d.upTo(longestGap) {
		milliCU := 1000 * pick(d, levelsCU...)
		interval := pick[int64](d, 60, 60, 170, 300)
		burstEnd := min(t+d.upTo(3*hour), s.now-minute)
		for ; t < burstEnd; t += interval {
			if d.oneIn(20) {
				milliCU = 1000*pick(d, levelsCU...) + pick[int64](d, 0, 0, 1, 333)
			}
			values[t-t%pick(d, grainSeconds, minute)] = milliCU
		}
	}
	return values
}
