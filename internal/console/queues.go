package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/scheduler"
)

// seriesColours is how many queues or plans a chart tells apart. The others share one more colour.
const seriesColours = 6

type queuesPage struct {
	poolFrame
	Queues paged[queueRow]
	Chart  *chart
}

type queueRow struct {
	catalog.Queue
	// Created is civil.Never for a queue that waits for the hour.
	Created report.Time
	// Now is nil for a queue that is not in the pool yet.
	Now *report.QueueStatus
}

// Span is the number of the table's rows that the queue takes.
func (q queueRow) Span() int { return 1 + len(q.Policies) }

func (v *visit) queues() error {
	pool, err := v.poolFrame("Queues")
	if err != nil {
		return err
	}
	rows := make([]queueRow, len(pool.Pool.Queues))
	for i, queue := range pool.Pool.Queues {
		rows[i].Queue = queue
	}
	p := queuesPage{poolFrame: pool, Queues: pageOf(v, "queues", rowsPerPage, search(v, rows, func(q queueRow) string {
		return q.Name.Text + " " + q.Team.Text + " " + q.Owner + " " + q.Project
	}))}
	for i := range p.Queues.Rows {
		row := &p.Queues.Rows[i]
		row.Created = report.Time{At: created(p.plan.Timeline, row.Name.Key, p.Now.At), Zone: p.Pool.Zone}
		if p.Status != nil {
			if j := slices.IndexFunc(p.Status.Queues, func(q report.QueueStatus) bool { return catalog.NameOf(q.Queue).Key == row.Name.Key }); j >= 0 {
				row.Now = &p.Status.Queues[j]
			}
		}
	}
	if len(rows) > 0 {
		p.Chart = policyChart(pool)
	}
	return v.show(http.StatusOK, "queues", p)
}

func queueOf(pool *catalog.Pool, key catalog.Key) *catalog.Queue {
	if i := slices.IndexFunc(pool.Queues, func(q catalog.Queue) bool { return q.Name.Key == key }); i >= 0 {
		return &pool.Queues[i]
	}
	return nil
}

// created returns when a queue last joined its pool, or civil.Never if it has not yet.
func created(pool *catalog.Timeline, queue catalog.Key, now civil.Instant) civil.Instant {
	since := civil.Never
	for _, phase := range slices.Backward(civil.Within(pool.Phases, civil.Until(now+1))) {
		if queueOf(phase.Pool, queue) == nil || since != civil.Never && phase.To != since {
			break
		}
		since = phase.From
	}
	return since
}

// stratum is one colour of the policy chart: a queue, or all the small ones.
type stratum struct {
	label    string
	min, max [24]catalog.CU
	open     [24]bool // some queue has no maximum
	total    catalog.CU
}

func (s *stratum) add(queue *catalog.Queue) {
	for hour := range 24 {
		policy := queue.PolicyAt(hour)
		if s.min[hour] += policy.MinCU; policy.MaxCU != catalog.Unlimited {
			s.max[hour], s.total = s.max[hour]+policy.MaxCU, s.total+policy.MaxCU
		} else {
			s.open[hour] = true
		}
	}
}

func strata(pool *catalog.Pool) []stratum {
	all := make([]stratum, len(pool.Queues))
	for i := range pool.Queues {
		all[i].label = pool.Queues[i].Name.Text
		all[i].add(&pool.Queues[i])
	}
	slices.SortStableFunc(all, func(a, b stratum) int { return cmp.Compare(b.total, a.total) })
	if len(all) <= seriesColours+1 {
		return all
	}
	rest := stratum{label: report.Plural(len(all)-seriesColours, "other queue")}
	for _, s := range all[seriesColours:] {
		rest.add(queueOf(pool, catalog.NameOf(s.label).Key))
	}
	return append(all[:seriesColours], rest)
}

// policyChart stacks the queues' maximums through a day, against the pool's range.
func policyChart(p poolFrame) *chart {
	all := strata(p.Pool)
	low, high := scheduler.SizeRange(&catalog.Phase{Pool: p.Pool, SubscribedCU: p.Pool.Subscription.CU})
	tops, tips := make([]steps, len(all)), make([][]tipRow, 24)
	var minimums, planned steps
	// Tomorrow has every change that still waits for the hour, but lacks an hour if the clocks go forward.
	date := p.today() + 1
	if p.Pool.Zone.Dates(date, date).Seconds() < civil.Day {
		date++
	}
	for hour := range 24 {
		span := civil.Span{From: civil.Instant(hour * civil.Hour), To: civil.Instant((hour + 1) * civil.Hour)}
		var least, most catalog.CU
		for i, s := range all {
			least, most = least+s.min[hour], most+s.max[hour]
			tops[i].add(span, most.Milli())
			bounds := cus(s.min[hour]) + "–" + cus(s.max[hour])
			if s.open[hour] {
				bounds = cus(s.min[hour]) + " or more"
			}
			tips[hour] = append(tips[hour], tipRow{fmt.Sprint("series-", i), s.label, bounds})
		}
		minimums.add(span, least.Milli())
		tips[hour] = append(tips[hour], tipRow{"line used", "Sum of minimums", cus(least)})
		if step := p.plan.StepAt(p.Pool.Zone.At(date, int64(span.From))); step != nil && !p.ByPlans() {
			planned.add(span, step.PlannedCU.Milli())
			tips[hour] = append(tips[hour], tipRow{"line actual", "Planned size", cus(step.PlannedCU)})
		}
	}
	day := civil.Span{To: civil.Day}
	c := newCUChart("The queues' maximums through a day, against the pool's range", day, max(high.Milli(), highestOf(tops...), highestOf(minimums)))
	for i := range slices.Backward(all) {
		c.addArea(fmt.Sprint("series-", i), tops[i])
	}
	for i, s := range all {
		if s.total > 0 {
			c.addKey(fmt.Sprint("series-", i), s.label)
		}
	}
	c.addLine("limit", steps{{day, high.Milli()}})
	c.addLine("subscribed", steps{{day, low.Milli()}})
	c.addLine("used", minimums)
	if c.addLine("actual", planned); len(planned) > 0 {
		c.addKey("line actual", "Planned size")
	}
	c.addKey("line used", "Sum of minimums")
	c.addKey("line subscribed", "Pool minimum, "+cus(low))
	c.addKey("line limit", "Pool maximum, "+cus(high))
	for hour := 0; hour <= 24; hour += 3 {
		c.addXTick(float64(hour*civil.Hour), fmt.Sprintf("%02d:00", hour))
	}
	for hour, rows := range tips {
		c.addTip((float64(hour)+0.5)*civil.Hour, fmt.Sprintf("%02d:00–%02d:00", hour, hour+1), rows...)
	}
	c.XUnit = "Time of day in " + p.Pool.Zone.String()
	return c
}
