package rating_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating/ratingtest"
	"poolmeter/scheduler"
)

// Scenarios and the model count time in Unix seconds, and dates in days since 1970.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// wholePool stands in for a queue's name in the samples of the pool itself.
const wholePool = ""

// scenario is a few random days of one pool, in plain types that share nothing with the product.
type scenario struct {
	byPlans, byUsage      bool
	poolZone, accountZone *time.Location
	from, now             int64
	firstDate             int64
	revisions             []*revision
	prices                []datedPrice
	stops                 []int64
	boosts                []boost
	holidays              []int64 // the dates of a shared calendar
	readings              series
	samples               map[string]series // by queue
	jobs                  []job
	covered               interval
}

// series has thousandths of a CU by time.
type series map[int64]int64

// revision is the pool as one catalog has it. Prices are in thousandths.
type revision struct {
	at                               int64
	removed                          bool
	account, idleRule                string
	minCU, maxCU, subscribedCU       int64
	onDemandPrice, subscriptionPrice int64
	subscribedUntil                  int64 // a date
	holdMinutes                      int64
	queues                           map[string]queueSettings
	schedules                        map[string]scheduleSettings
}

type queueSettings struct {
	minCU, maxCU int64 // A maxCU of 0 is none.
	// One policy sets another maximum for some hours.
	policyFromHour, policyHours, policyMaxCU int64
	// Each of these keeps the policy from starting on a date.
	weekdayOff     string
	exceptHolidays bool
}

type scheduleSettings struct {
	startMinute, minutes, elasticCU, exceptDate int64
	disabled, exceptHolidays                    bool
}

type boost struct {
	from, to, cu int64
	queue        string // or wholePool
}

type datedPrice struct{ fromDate, untilDate, price int64 }

func (s *scenario) span() civil.Span {
	return civil.Span{From: civil.Instant(s.from), To: civil.Instant(s.now)}
}

// load hands the scenario to the product.
func (s *scenario) load(t *testing.T) *ratingtest.Pool {
	t.Helper()
	pool := ratingtest.Empty(t, civil.Instant(s.now))
	for _, revision := range s.revisions {
		pool.ReviseAt(civil.Instant(revision.at), s.catalogYAML(revision))
	}
	for _, stop := range s.stops {
		pool.Plan.Stops = append(pool.Plan.Stops, civil.Instant(stop))
	}
	for i, b := range s.boosts {
		span := civil.Span{From: civil.Instant(b.from), To: civil.Instant(b.to)}
		pool.Plan.Boosts = append(pool.Plan.Boosts, scheduler.Boost{
			Span: span, Until: span.To, Number: int64(i + 1), Queue: catalog.NameOf(b.queue), CU: catalog.CU(b.cu),
		})
	}
	pool.JobLog = s.jobLog()
	pool.Series = []meter.Series{{Kind: meter.Actual, Points: s.readings.points()}}
	for queue, samples := range s.samples {
		used := meter.Series{Kind: meter.Used, Queue: catalog.NameOf(queue), Points: samples.points()}
		pool.Series = append(pool.Series, used)
	}
	return pool
}

func (s series) points() []meter.Point {
	var points []meter.Point
	for _, at := range slices.Sorted(maps.Keys(s)) {
		points = append(points, meter.Point{At: civil.Instant(at), CU: catalog.MilliCU(s[at])})
	}
	return points
}

func dateText(date int64) string { return time.Unix(date*day, 0).UTC().Format(time.DateOnly) }

func priceText(thousandths int64) string {
	return fmt.Sprintf("%d.%03d", thousandths/1000, thousandths%1000)
}

func clockText(minutes int64) string { return fmt.Sprintf("%d:%02d", minutes/60%24, minutes%60) }

func (s *scenario) catalogYAML(r *revision) string {
	var yaml strings.Builder
	addLine := func(format string, args ...any) { fmt.Fprintf(&yaml, format+"\n", args...) }
	addLine("currency: USD")
	addLine("timezone: %s", s.accountZone)
	addLine("accounts: [{name: a, tax_percent: 7.7}, {name: b, tax_percent: 7.7}]")
	if r.removed {
		return yaml.String() + ratingtest.NoPools
	}
	addLine("calendars: [{name: holidays, dates: [%s, %s]}]", dateText(s.holidays[0]), dateText(s.holidays[1]))
	addLine("pools:")
	addLine("- name: p")
	addLine("  account: %s", r.account)
	addLine("  timezone: %s", s.poolZone)
	addLine("  hold: %dm", r.holdMinutes)
	addLine("  idle: %s", r.idleRule)
	addLine("  on_demand_price: %s", priceText(r.onDemandPrice))
	addLine("  subscription: {cu: %d, price: %s, until: %s}",
		r.subscribedCU, priceText(r.subscriptionPrice), dateText(r.subscribedUntil))
	addLine("  prices: [%s]", s.pricesYAML())
	addLine("  queues: [%s]", r.queuesYAML())
	switch {
	case s.byUsage:
		addLine("  sizing: usage")
	case s.byPlans:
		addLine("  sizing: plans")
		addLine("  plans: [{name: e20, elastic_cu: 20}, {name: e40, elastic_cu: 40}]")
		addLine("  schedules: [%s]", r.schedulesYAML())
	default:
		addLine("  sizing: queues")
		addLine("  min_cu: %d", r.minCU)
		addLine("  max_cu: %d", r.maxCU)
	}
	return yaml.String()
}

func (s *scenario) pricesYAML() string {
	var items []string
	for _, dated := range s.prices {
		items = append(items, fmt.Sprintf("{from: %s, until: %s, on_demand_price: %s}",
			dateText(dated.fromDate), dateText(dated.untilDate), priceText(dated.price)))
	}
	return strings.Join(items, ", ")
}

func (r *revision) queuesYAML() string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(r.queues)) {
		queue := r.queues[name]
		keys := fmt.Sprintf("name: %s, team: t%d, min_cu: %d", name, queue.policyHours%2, queue.minCU)
		if queue.maxCU > 0 {
			keys += fmt.Sprintf(", max_cu: %d", queue.maxCU)
		}
		toHour := (queue.policyFromHour + queue.policyHours) % 24
		policy := fmt.Sprintf("{period: '%d-%d', max_cu: %d, %s}",
			queue.policyFromHour, toHour, queue.policyMaxCU, queue.datesYAML())
		items = append(items, fmt.Sprintf("{%s, policies: [%s]}", keys, policy))
	}
	return strings.Join(items, ", ")
}

func (q queueSettings) datesYAML() string {
	days := []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	days = slices.DeleteFunc(days, func(weekday string) bool { return weekday == q.weekdayOff })
	keys := "days: [" + strings.Join(days, ", ") + "]"
	if q.exceptHolidays {
		keys += ", except: [holidays]"
	}
	return keys
}

func weekdayOf(date int64) string { return time.Unix(date*day, 0).UTC().Weekday().String() }

func (r *revision) schedulesYAML() string {
	const format = "{name: %s, plan: e%d, from: 2020-01-01, period: '%s', except: [%s], disabled: %t}"
	var items []string
	for _, name := range slices.Sorted(maps.Keys(r.schedules)) {
		schedule := r.schedules[name]
		period := clockText(schedule.startMinute) + "-" + clockText(schedule.startMinute+schedule.minutes)
		except := dateText(schedule.exceptDate)
		if schedule.exceptHolidays {
			except += ", holidays"
		}
		items = append(items, fmt.Sprintf(format, name, schedule.elasticCU, period, except, schedule.disabled))
	}
	return strings.Join(items, ", ")
}
