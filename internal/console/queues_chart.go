package console

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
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
	if len(groups) <= seriesColours+1 {
		return groups
	}
	small := groups[seriesColours:]
	others := queueGroup{label: report.Plural(len(small), "other queue")}
	for _, group := range small {
		others.add(pool.Queue(catalog.NameOf(group.label).Key), date)
	}
	return append(groups[:seriesColours], others)
}

// policyDay is a pool's policies through a day. Its times count from midnight.
type policyDay struct {
	groups []queueGroup
	// tops has the upper edge of each group, as it lies on those before.
	tops              []steps
	minimums, planned steps
	tips              [hoursPerDay]tipRows
}

func newPolicyDay(p poolFrame, date civil.Date) *policyDay {
	groups := groupQueues(p.Pool, date)
	day := &policyDay{groups: groups, tops: make([]steps, len(groups))}
	for hour := range hoursPerDay {
		span := civil.Span{From: civil.Instant(hour * civil.Hour), To: civil.Instant((hour + 1) * civil.Hour)}
		day.stackGroups(hour, span)
		step := p.plan.StepAt(p.Pool.Zone.At(date, int64(span.From)))
		if step != nil && !p.ByPlans() {
			day.planned.add(span, step.PlannedCU.Milli())
			day.tips[hour].add("line actual", "Planned size", cus(step.PlannedCU))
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
		d.tops[i].add(span, maximums.Milli())
		d.tips[hour].add(seriesClass(i), group.label, bounds.String())
	}
	d.minimums.add(span, minimums.Milli())
	d.tips[hour].add("line used", "Sum of minimums", cus(minimums))
}

// policyChart stacks the queues' maximums through a day, against the pool's range.
func policyChart(p poolFrame, date civil.Date) *chart {
	day := newPolicyDay(p, date)
	low, high := scheduler.SizeRange(&catalog.Phase{Pool: p.Pool, SubscribedCU: p.Pool.Subscription.CU})
	allDay := civil.Span{To: civil.Day}
	highest := max(high.Milli(), highestOf(day.tops...), highestOf(day.minimums))
	c := newCUChart("The queues' maximums through a day, against the pool's range", p.Pool.Unit, allDay, highest)
	c.XUnit = "Time of day in " + p.Pool.Zone.String()

	day.drawGroups(c)
	c.addLine("limit", steps{{Span: allDay, CU: high.Milli()}})
	c.addLine("subscribed", steps{{Span: allDay, CU: low.Milli()}})
	c.addLine("used", day.minimums)
	if len(day.planned) > 0 {
		c.addLine("actual", day.planned)
		c.addKey("line actual", "Planned size")
	}
	c.addKey("line used", "Sum of minimums")
	c.addKey("line subscribed", "Pool minimum, "+cus(low))
	c.addKey("line limit", "Pool maximum, "+cus(high))
	day.labelHours(c)
	return c
}

func (d *policyDay) drawGroups(c *chart) {
	// The tallest area comes first, so that the others cover its lower part.
	for i, top := range slices.Backward(d.tops) {
		c.addArea(seriesClass(i), top)
	}
	for i, group := range d.groups {
		if group.area > 0 {
			c.addKey(seriesClass(i), group.label)
		}
	}
}

func (d *policyDay) labelHours(c *chart) {
	for hour := 0; hour <= hoursPerDay; hour += 3 {
		c.addXTick(float64(hour*civil.Hour), fmt.Sprintf("%02d:00", hour))
	}
	for hour, rows := range d.tips {
		middle := (float64(hour) + 0.5) * civil.Hour
		c.addTip(middle, fmt.Sprintf("%02d:00–%02d:00", hour, hour+1), rows)
	}
}
