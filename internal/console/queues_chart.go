package console

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/scheduler"
)

const hoursPerDay = 24

// queueGroup is one colour of the policy chart: a queue, or all the small ones.
type queueGroup struct {
	label string
	hours [hoursPerDay]groupBounds
	// area is the sum of the hours' maximums.
	area catalog.CU
}

// groupBounds adds up the policies of a group's queues in one hour.
type groupBounds struct {
	minCU, maxCU catalog.CU
	// unlimited is true if a queue has no maximum. That queue is not in maxCU.
	unlimited bool
}

func (b groupBounds) String() string {
	if b.unlimited {
		return cus(b.minCU) + " or more"
	}
	return cus(b.minCU) + "–" + cus(b.maxCU)
}

func (g *queueGroup) add(queue *catalog.Queue, date civil.Date) {
	for hour := range hoursPerDay {
		policy := queue.PolicyAt(date.Hour(hour))
		bounds := &g.hours[hour]
		bounds.minCU += policy.MinCU
		if policy.MaxCU == catalog.Unlimited {
			bounds.unlimited = true
			continue
		}
		bounds.maxCU += policy.MaxCU
		g.area += policy.MaxCU
	}
}

// groupQueues puts the largest queues first, and joins those for which no colour is left.
func groupQueues(pool *catalog.Pool, date civil.Date) []queueGroup {
	groups := make([]queueGroup, len(pool.Queues))
	for i := range pool.Queues {
		groups[i].label = pool.Queues[i].Name.Text
		groups[i].add(&pool.Queues[i], date)
	}
	slices.SortStableFunc(groups, func(a, b queueGroup) int { return cmp.Compare(b.area, a.area) })
	if len(groups) <= chart.SeriesColours+1 {
		return groups
	}
	small := groups[chart.SeriesColours:]
	others := queueGroup{label: report.Plural(len(small), "other queue")}
	for _, group := range small {
		others.add(pool.Queue(catalog.NameOf(group.label).Key), date)
	}
	return append(groups[:chart.SeriesColours], others)
}

// policyDay is a pool's policies through a day. Its times count from midnight.
type policyDay struct {
	groups []queueGroup
	// tops has the upper edge of each group, as it lies on those before.
	tops              []chart.Steps
	minimums, planned chart.Steps
	tips              [hoursPerDay]chart.TipRows
}

func newPolicyDay(p poolFrame, date civil.Date) *policyDay {
	groups := groupQueues(p.Pool, date)
	day := &policyDay{groups: groups, tops: make([]chart.Steps, len(groups))}
	for hour := range hoursPerDay {
		span := civil.Span{From: civil.Instant(hour * civil.Hour), To: civil.Instant((hour + 1) * civil.Hour)}
		day.stackGroups(hour, span)
		step := p.plan.StepAt(p.Pool.Zone.At(date, int64(span.From)))
		if step != nil && !p.ByPlans() {
			day.planned.Add(span, step.PlannedCU.Milli())
			day.tips[hour].Add("line actual", "Planned size", cus(step.PlannedCU))
		}
	}
	return day
}

// nextFullDay returns tomorrow, when every waiting change has acted, or the day after if tomorrow skips an hour.
func nextFullDay(p poolFrame) civil.Date {
	tomorrow := p.today() + 1
	if p.Pool.Zone.Dates(tomorrow, tomorrow).Seconds() < civil.Day {
		return tomorrow + 1
	}
	return tomorrow
}

func (d *policyDay) stackGroups(hour int, span civil.Span) {
	var minimums, maximums catalog.CU
	for i, group := range d.groups {
		bounds := group.hours[hour]
		minimums += bounds.minCU
		maximums += bounds.maxCU
		d.tops[i].Add(span, maximums.Milli())
		d.tips[hour].Add(chart.SeriesClass(i), group.label, bounds.String())
	}
	d.minimums.Add(span, minimums.Milli())
	d.tips[hour].Add("line used", "Sum of minimums", cus(minimums))
}

// policyChart stacks the queues' maximums through a day, against the pool's range.
func policyChart(p poolFrame, date civil.Date) *chart.Chart {
	day := newPolicyDay(p, date)
	low, high := scheduler.SizeRange(&catalog.Phase{Pool: p.Pool, SubscribedCU: p.Pool.Subscription.CU})
	allDay := civil.Span{To: civil.Day}
	highest := max(high.Milli(), chart.HighestOf(day.tops...), chart.HighestOf(day.minimums))
	c := chart.OfCUs("The queues' maximums through a day, against the pool's range", p.Pool.Unit, allDay, highest)
	c.XUnit = "Time of day in " + p.Pool.Zone.String()

	day.drawGroups(c)
	c.AddLine("limit", chart.Steps{{Span: allDay, CU: high.Milli()}})
	c.AddLine("subscribed", chart.Steps{{Span: allDay, CU: low.Milli()}})
	c.AddLine("used", day.minimums)
	if len(day.planned) > 0 {
		c.AddLine("actual", day.planned)
		c.AddKey("line actual", "Planned size")
	}
	c.AddKey("line used", "Sum of minimums")
	c.AddKey("line subscribed", "Pool minimum, "+cus(low))
	c.AddKey("line limit", "Pool maximum, "+cus(high))
	day.labelHours(c)
	return c
}

func (d *policyDay) drawGroups(c *chart.Chart) {
	// The tallest area comes first, so that the others cover its lower part.
	for i, top := range slices.Backward(d.tops) {
		c.AddArea(chart.SeriesClass(i), top)
	}
	for i, group := range d.groups {
		if group.area > 0 {
			c.AddKey(chart.SeriesClass(i), group.label)
		}
	}
}

func (d *policyDay) labelHours(c *chart.Chart) {
	for hour := 0; hour <= hoursPerDay; hour += 3 {
		c.AddXTick(float64(hour*civil.Hour), fmt.Sprintf("%02d:00", hour))
	}
	for hour, rows := range d.tips {
		middle := (float64(hour) + 0.5) * civil.Hour
		c.AddTip(middle, fmt.Sprintf("%02d:00–%02d:00", hour, hour+1), rows)
	}
}
