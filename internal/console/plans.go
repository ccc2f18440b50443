package console

import (
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/scheduler"
)

// plansFrame starts a page about a pool that schedules size, and returns the date that the query asks for.
func (v *visit) plansFrame(tab string) (poolFrame, civil.Date, error) {
	pool, err := v.poolFrame(tab)
	if err != nil {
		return pool, 0, err
	}
	if !pool.ByPlans() {
		return pool, 0, notFound("pool %s is sized by its queues, so it has no scaling plans", catalog.Quote(pool.Name))
	}
	date, err := v.date("date", pool.today())
	return pool, date, err
}

type plansPage struct {
	poolFrame
	Stepper   stepper
	Chart     *chart.Chart
	Plans     []planRow
	Schedules []scheduleRow
}

func (v *visit) plans() error {
	pool, date, err := v.plansFrame("Scaling plans")
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "plans", plansPage{
		poolFrame: pool,
		Stepper:   pool.dayStepper(date),
		Chart:     plannedDayChart(pool, date),
		Plans:     planRows(pool.Pool),
		Schedules: scheduleRows(pool),
	})
}

type planRow struct {
	catalog.Plan
	// Schedules are those that name the plan.
	Schedules []string
}

func planRows(pool *catalog.Pool) []planRow {
	schedulesOfPlan := map[catalog.Key][]string{}
	for _, schedule := range pool.Schedules {
		plan := schedule.Plan.Key
		schedulesOfPlan[plan] = append(schedulesOfPlan[plan], schedule.Name.Text)
	}
	rows := make([]planRow, len(pool.Plans))
	for i, plan := range pool.Plans {
		rows[i] = planRow{Plan: plan, Schedules: schedulesOfPlan[plan.Name.Key]}
	}
	return rows
}

type scheduleRow struct {
	catalog.Schedule
	ElasticCU catalog.CU
	// Status is empty if the pool has ended.
	Status scheduler.ScheduleStatus
	// WhyNoRun is set for a schedule that is pending, but has no date left.
	WhyNoRun string
}

// Ends reports whether the schedule has a last date.
func (s scheduleRow) Ends() bool { return s.Until != civil.NoEnd }

// Idle reports whether the schedule makes no more runs.
func (s scheduleRow) Idle() bool { return s.Disabled || s.Status == scheduler.Expired }

func scheduleRows(p poolFrame) []scheduleRow {
	statuses := map[catalog.Key]scheduler.ScheduleStatus{}
	if p.Status != nil {
		for _, schedule := range p.Status.Schedules {
			statuses[schedule.Name.Key] = schedule.Status
		}
	}
	rows := make([]scheduleRow, len(p.Pool.Schedules))
	for i, schedule := range p.Pool.Schedules {
		rows[i] = scheduleRow{
			Schedule:  schedule,
			ElasticCU: p.Pool.Plan(schedule.Plan.Key).ElasticCU,
			Status:    statuses[schedule.Name.Key],
		}
		if rows[i].Status == scheduler.Pending {
			rows[i].WhyNoRun = scheduler.WhyNoRunFrom(p.today(), &schedule, p.Pool)
		}
	}
	return rows
}

func plannedDayChart(p poolFrame, date civil.Date) *chart.Chart {
	zone := p.plan.ZoneOn(date)
	day := zone.Dates(date, date)
	ranges := p.plan.Preview(day)
	var reserved, elastic, planned chart.Steps
	for _, r := range ranges {
		reserved.Add(r.Span, r.SubscribedCU.Milli())
		elastic.Add(r.Span, (r.PlannedCU - r.BoostCU).Milli())
		planned.Add(r.Span, r.PlannedCU.Milli())
	}
	c := chart.OfCUs("Reserved and elastic "+p.Units()+" through the day", p.Pool.Unit, day, chart.HighestOf(planned))
	c.AddTimeAxis(zone)
	if day.Contains(p.Now.At) {
		c.Now = chart.Percent(c.XOfTime(p.Now.At))
	}
	boosted := slices.ContainsFunc(ranges, func(r scheduler.Range) bool { return r.BoostCU > 0 })
	if boosted {
		c.AddArea("boost", planned)
		c.AddKey("boost", "Boosts")
	}
	c.AddArea("elastic", elastic)
	c.AddArea("reserved", reserved)
	c.AddKey("reserved", "Reserved")
	c.AddKey("elastic", "Elastic")
	for _, r := range ranges {
		if r.PlannedCU > r.SubscribedCU {
			middle := chart.Point{X: float64((r.From + r.To) / 2), Y: float64(r.PlannedCU)}
			c.AddMark("size", middle, "+"+cus(r.PlannedCU-r.SubscribedCU))
		}
	}
	addPlannedTips(c, ranges, day, zone)
	return c
}

func addPlannedTips(c *chart.Chart, ranges []scheduler.Range, day civil.Span, zone *civil.Zone) {
	const tipSeconds = 10 * civil.Minute
	for from := day.From; from < day.To; from += tipSeconds {
		r := civil.Find(ranges, from)
		if r == nil {
			continue
		}
		var rows chart.TipRows
		rows.Add("reserved", "Reserved", cus(r.SubscribedCU))
		rows.Add("elastic", "Elastic", cus(r.PlannedCU-r.SubscribedCU-r.BoostCU))
		if r.BoostCU > 0 {
			rows.Add("boost", "Boosts", cus(r.BoostCU))
		}
		rows.Add("", "Total", cus(r.PlannedCU))
		c.AddTimeTip(civil.Span{From: from, To: from + tipSeconds}, zone, rows)
	}
}
