package rating_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// scenario is a few random days of one pool, in plain types that share nothing with the product. Times are Unix seconds.
type scenario struct {
	plans                 bool
	poolZone, accountZone *time.Location
	from, now             int64
	firstDay              int64 // since 1970, as all dates here
	revisions             []*terms
	prices                []datedPrice
	stops                 []int64
	readings              map[int64]int64            // thousandths of a CU
	samples               map[string]map[int64]int64 // by queue; "" is the pool
}

// terms is one revision of the pool. Prices are in thousandths.
type terms struct {
	at                                      int64
	removed                                 bool
	account, idle                           string
	minCU, maxCU, subscribedCU              int64
	price, subscriptionPrice, until, holdIn int64 // holdIn counts minutes
	queues                                  map[string]queueTerms
	schedules                               map[string]scheduleTerms
}

type queueTerms struct{ minCU, maxCU, fromHour, hours, timedMaxCU int64 } // a maxCU of 0 is none

type scheduleTerms struct {
	startMinute, minutes, elasticCU, except int64
	disabled                                bool
}

type datedPrice struct{ from, until, price int64 }

const day = 86400

// Each first day lies just before a change of one zone's clock, or before the end of a month.
var settings = []struct{ zone, firstDay string }{
	{"America/New_York", "2025-03-08"}, {"America/New_York", "2025-11-01"}, {"Europe/Berlin", "2024-03-30"},
	{"Australia/Lord_Howe", "2025-04-04"}, {"Australia/Lord_Howe", "2025-10-03"}, {"Pacific/Chatham", "2025-04-04"},
	{"Pacific/Chatham", "2025-09-26"}, {"America/Santiago", "2025-04-04"}, {"America/Santiago", "2025-09-06"},
	{"America/Havana", "2025-11-01"}, {"Asia/Kathmandu", "2024-02-28"}, {"Asia/Kolkata", "2025-12-30"},
}

type dice struct{ *rand.Rand }

func (d dice) upTo(n int64) int64 { return d.Int64N(n + 1) }
func (d dice) oneIn(n int) bool   { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// instant favours the marks on which rules change sides.
func (d dice) instant(from, to int64) int64 {
	t := from + d.upTo(to-from)
	return min(max(from, t-t%pick[int64](d, 1, 60, 300, 1800)), to)
}

func newScenario(seed uint64) *scenario {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	setting := pick(d, settings...)
	s := &scenario{plans: seed%3 != 0, from: must(time.Parse(time.DateOnly, setting.firstDay)).Unix()}
	s.poolZone = must(time.LoadLocation(setting.zone))
	s.accountZone = pick(d, s.poolZone, must(time.LoadLocation(pick(d, settings...).zone)))
	s.firstDay, s.now = s.from/day, d.instant(s.from+2*day, s.from+3*day)
	for i := range d.upTo(2) {
		s.prices = append(s.prices, datedPrice{s.firstDay + i, s.firstDay + i + d.upTo(2), 1 + d.upTo(9999)})
	}
	next := &terms{at: d.instant(s.from+3600, s.from+day/3), account: "a", until: s.firstDay + 99}
	for next.at < s.now && len(s.revisions) < 12 {
		s.edit(d, next, len(s.revisions) == 0)
		s.revisions = append(s.revisions, next)
		edited := *next
		edited.queues, edited.schedules, edited.at = maps.Clone(next.queues), maps.Clone(next.schedules), s.nextEdit(d, next)
		next = &edited
	}
	for range d.upTo(4) {
		s.stops = append(s.stops, d.instant(s.from, s.now))
	}
	slices.Sort(s.stops)
	s.stops = slices.Compact(s.stops)
	s.readings = s.series(d, 1, 0, 10, 12, 12, 30, 32, 32, 52, 96)
	s.samples = map[string]map[int64]int64{}
	for _, queue := range []string{"", "q1", "q2", "unlisted"} {
		s.samples[queue] = s.series(d, 60, 0, 4, 10, 12, 15, 25, 70)
	}
	return s
}

// nextEdit often falls around the start of a run.
func (s *scenario) nextEdit(d dice, last *terms) int64 {
	if schedule, ok := last.schedules[pick(d, "s1", "s2")]; ok && !d.oneIn(3) {
		year, month, date := time.Unix(last.at, 0).In(s.poolZone).Date()
		start := time.Date(year, month, date, 0, int(schedule.startMinute), 0, 0, s.poolZone).Unix()
		if at := start - pick[int64](d, 1801, 1800, 900, 300, 299, 0, -600); at > last.at {
			return at
		}
	}
	return d.instant(last.at+1, last.at+pick[int64](d, 1800, day/2, day))
}

func (s *scenario) edit(d dice, t *terms, first bool) {
	if t.removed = !first && !t.removed && d.oneIn(12); first {
		t.queues, t.schedules = map[string]queueTerms{}, map[string]scheduleTerms{}
	}
	if first || d.oneIn(3) {
		t.price, t.subscriptionPrice = 1+d.upTo(9999), d.upTo(2)*1234567
		t.holdIn, t.idle = pick[int64](d, 1, 5, 5, 90), pick(d, "keep", "by-usage", "by-max")
	}
	if first || d.oneIn(3) {
		t.subscribedCU, t.minCU, t.maxCU = 16*d.upTo(2), 32+16*d.upTo(1), 64+16*d.upTo(3)
		if s.plans {
			t.subscribedCU = pick[int64](d, 10, 12)
		}
	}
	if d.oneIn(8) {
		t.account = pick(d, "a", "b")
	}
	if d.oneIn(8) {
		t.until = s.firstDay + pick[int64](d, 1, 2, 99)
	}
	for _, name := range []string{"q1", "q2", "q3"} {
		if d.oneIn(5) {
			delete(t.queues, name)
		} else if first || d.oneIn(4) {
			t.queues[name] = queueTerms{d.upTo(t.minCU / 3), 16 + d.upTo(t.maxCU-16), d.upTo(23), 1 + d.upTo(22), 16 + d.upTo(t.maxCU-16)}
		}
		if queue, ok := t.queues[name]; ok {
			queue.minCU, queue.maxCU, queue.timedMaxCU = min(queue.minCU, t.minCU/3), min(queue.maxCU, t.maxCU), min(queue.timedMaxCU, t.maxCU)
			if s.plans && d.oneIn(4) {
				queue.maxCU = 0
			}
			t.queues[name] = queue
		}
	}
	for _, name := range []string{"s1", "s2", "s3"} {
		schedule := t.schedules[name]
		if first || d.oneIn(4) {
			schedule.startMinute, schedule.minutes = 10*d.upTo(pick[int64](d, 20, 143)), 60+10*d.upTo(pick[int64](d, 0, 12, 60))
			schedule.elasticCU, schedule.except = pick[int64](d, 20, 40), s.firstDay+d.upTo(9)
		}
		if schedule.disabled = d.oneIn(6); s.plans {
			t.schedules[name] = schedule
		}
	}
}

// series draws bursts of values with gaps between them.
func (s *scenario) series(d dice, grain int64, levels ...int64) map[int64]int64 {
	values := map[int64]int64{}
	for t, longestGap := s.from, pick[int64](d, 600, 7200, day); t < s.now; t += d.upTo(longestGap) {
		level, every := pick(d, levels...)*1000, pick[int64](d, 60, 60, 170, 300)
		for end := min(t+d.upTo(3*3600), s.now-60); t < end; t += every {
			if d.oneIn(20) {
				level = pick(d, levels...)*1000 + pick[int64](d, 0, 0, 1, 333)
			}
			values[t-t%pick(d, grain, 60)] = level
		}
		t++
	}
	return values
}

func dateText(date int64) string     { return time.Unix(date*day, 0).UTC().Format(time.DateOnly) }
func thousandths(value int64) string { return fmt.Sprintf("%d.%03d", value/1000, value%1000) }

func (s *scenario) yaml(t *terms) string {
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	add("currency: USD\ntimezone: %s\naccounts: [{name: a, tax_percent: 7.7}, {name: b, tax_percent: 7.7}]", s.accountZone)
	if t.removed {
		return b.String() + "pools: []"
	}
	add("pools:\n- name: p\n  account: %s\n  timezone: %s\n  hold: %dm\n  idle: %s", t.account, s.poolZone, t.holdIn, t.idle)
	add("  on_demand_price: %s", thousandths(t.price))
	add("  subscription: {cu: %d, price: %s, until: %s}", t.subscribedCU, thousandths(t.subscriptionPrice), dateText(t.until))
	var prices, queues, schedules []string
	for _, p := range s.prices {
		prices = append(prices, fmt.Sprintf("{from: %s, until: %s, on_demand_price: %s}", dateText(p.from), dateText(p.until), thousandths(p.price)))
	}
	for _, name := range slices.Sorted(maps.Keys(t.queues)) {
		q, most := t.queues[name], ""
		if q.maxCU > 0 {
			most = fmt.Sprintf("max_cu: %d, ", q.maxCU)
		}
		queues = append(queues, fmt.Sprintf("{name: %s, team: t%d, min_cu: %d, %spolicies: [{period: '%d-%d', max_cu: %d}]}",
			name, q.hours%2, q.minCU, most, q.fromHour, (q.fromHour+q.hours)%24, q.timedMaxCU))
	}
	for _, name := range slices.Sorted(maps.Keys(t.schedules)) {
		r := t.schedules[name]
		end := (r.startMinute + r.minutes) % 1440
		schedules = append(schedules, fmt.Sprintf("{name: %s, plan: e%d, from: 2020-01-01, period: '%d:%02d-%d:%02d', except: [%s], disabled: %t}",
			name, r.elasticCU, r.startMinute/60, r.startMinute%60, end/60, end%60, dateText(r.except), r.disabled))
	}
	add("  prices: [%s]\n  queues: [%s]", strings.Join(prices, ", "), strings.Join(queues, ", "))
	if s.plans {
		add("  sizing: plans\n  plans: [{name: e20, elastic_cu: 20}, {name: e40, elastic_cu: 40}]\n  schedules: [%s]", strings.Join(schedules, ", "))
	} else {
		add("  sizing: queues\n  min_cu: %d\n  max_cu: %d", t.minCU, t.maxCU)
	}
	return b.String()
}

// load hands the scenario to the product.
func (s *scenario) load(t *testing.T) *books {
	t.Helper()
	var revisions []catalog.Revision
	for _, r := range s.revisions {
		revisions = append(revisions, catalog.Revision{At: civil.Instant(r.at), Catalog: parse(t, s.yaml(r))})
	}
	b := &books{history: catalog.NewHistory(revisions...), now: civil.Instant(s.now)}
	b.plan = scheduler.Plan{Timeline: b.history.Pools()[0]}
	for _, stop := range s.stops {
		b.plan.Stops = append(b.plan.Stops, civil.Instant(stop))
	}
	add := func(kind meter.Kind, queue string, values map[int64]int64) {
		series := meter.Series{Kind: kind, Queue: catalog.NameOf(queue)}
		for _, at := range slices.Sorted(maps.Keys(values)) {
			series.Points = append(series.Points, meter.Point{At: civil.Instant(at), CU: catalog.MilliCU(values[at])})
		}
		b.series = append(b.series, series)
	}
	add(meter.Actual, "", s.readings)
	for queue, values := range s.samples {
		add(meter.Used, queue, values)
	}
	return b
}
