package report

import (
	"fmt"
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Text implements View.
func (s Status) Text() string {
	var p Page
	p.Linef("Status at %s", s.Now.Zoned())
	if s.Leader == "" {
		p.Linef("No daemon is running.")
	} else {
		p.Linef("The last pass of the daemon (%s) was %s.", s.Leader, ago(s.LastPass, s.Now))
	}
	s.writePools(&p)
	for _, pool := range s.Pools {
		if len(pool.Boosts) > 0 {
			p.Table(pool.Boosts.headings("Boosts of "+pool.Pool), mapList(pool.Boosts, Boost.cells))
		}
	}
	if s.Detailed {
		for _, pool := range s.Pools {
			pool.writeDetail(&p)
		}
	}
	s.writePackages(&p)
	writeTeamBudgets(&p, s.TeamBudgets)
	s.writeSources(&p)
	p.tableIfAny([]string{"Driven pool", "Driver", "State", "Detail"}, mapList(s.Drivers, DriverStatus.cells))
	for _, condition := range s.Conditions {
		condition.write(&p)
	}
	return p.String()
}

func ago(t, now Time) string {
	if t.At == civil.Never {
		return "never"
	}
	// The daemon's clock may be ahead of this one.
	seconds := max(0, now.At-t.At)
	return (time.Duration(seconds) * time.Second).String() + " ago"
}

func (s Status) writePools(p *Page) {
	if len(s.Pools) == 0 {
		p.Gap()
		p.Linef("There are no pools; apply a catalog to add some.")
		return
	}
	headings := []string{"Pool", "Sizing", ">Subscribed", ">Planned", ">Actual", ">Used", "Latest run", "Next change"}
	rows := mapList(s.Pools, func(pool PoolStatus) []string { return pool.cells(s.Now) })
	if slices.ContainsFunc(s.Pools, func(pool PoolStatus) bool { return pool.Unit != "" }) {
		const afterSizing = 2
		headings = slices.Insert(headings, afterSizing, "Unit")
		for i, pool := range s.Pools {
			rows[i] = slices.Insert(rows[i], afterSizing, pool.Unit.String())
		}
	}
	p.Table(headings, rows)
}

func (s PoolStatus) cells(now Time) []string {
	planned := Count(s.PlannedCU)
	actual := markIfAssumed(s.ActualCU.String(), s.ActualAssumed)
	if s.Sizing == catalog.ByUsage {
		planned = ""
		actual = ""
	}
	return []string{
		s.Pool, string(s.Sizing), Count(s.SubscribedCU), planned, actual, s.UsedCU.String(), s.latestRun(), s.nextChange(now),
	}
}

func (s PoolStatus) latestRun() string {
	if len(s.Runs) == 0 {
		return ""
	}
	run := s.Runs[len(s.Runs)-1]
	if run.Stop != nil {
		return run.Schedule + ": " + run.Status + ", stopped at " + run.Stop.At.shortAfter(run.PlanStart)
	}
	return run.Schedule + ": " + run.Status
}

func (s PoolStatus) nextChange(now Time) string {
	if s.Next == nil {
		return "none planned"
	}
	when := s.Next.From.shortAfter(now)
	if s.Next.From.Zone != now.Zone {
		when = s.Next.From.Zoned()
	}
	switch {
	case s.Next.PlannedCU != s.PlannedCU:
		return fmt.Sprintf("%s: %s", when, countOf(s.Next.PlannedCU, s.Unit))
	case s.Next.SubscribedCU != s.SubscribedCU:
		return fmt.Sprintf("%s: %s subscribed", when, countOf(s.Next.SubscribedCU, s.Unit))
	}
	return when + ": new allocation"
}

func (s PoolStatus) writeDetail(p *Page) {
	if s.Split != nil {
		p.Table([]string{s.Unit.Plural() + " of " + s.Pool, ">In use", ">Idle"}, [][]string{
			{"reserved", s.Split.ReservedUsedCU.String(), s.Split.ReservedIdleCU.String()},
			{"elastic", s.Split.ElasticUsedCU.String(), s.Split.ElasticIdleCU.String()},
		})
	}
	if s.Sizing == catalog.ByUsage {
		p.tableIfAny([]string{"Queues of " + s.Pool, ">Used"}, mapList(s.Queues, QueueStatus.useCells))
		return
	}
	queueHeadings := []string{"Queues of " + s.Pool, ">Allocated", ">Used", ">Actual"}
	p.tableIfAny(queueHeadings, mapList(s.Queues, QueueStatus.cells))
	scheduleHeadings := []string{"Schedules of " + s.Pool, "Plan", "Period", "Days", "Status"}
	p.tableIfAny(scheduleHeadings, mapList(s.Schedules, ScheduleStatus.cells))
}

func (q QueueStatus) useCells() []string { return []string{q.Queue, q.UsedCU.String()} }

func (q QueueStatus) cells() []string {
	allocated := "not listed"
	if q.AllocatedCU != nil {
		allocated = Count(*q.AllocatedCU)
	}
	return []string{q.Queue, allocated, q.UsedCU.String(), q.ActualCU.String()}
}

func (s ScheduleStatus) cells() []string {
	return []string{s.Schedule, s.Plan, s.Period, s.Days, s.Status}
}

func (d DriverStatus) cells() []string { return []string{d.Pool, d.Driver, d.State, d.Detail} }

func (s Status) writeSources(p *Page) {
	if len(s.Sources) == 0 {
		p.Gap()
		p.Linef("There are no live sources; serve --config names them.")
		return
	}
	var rows [][]string
	for _, source := range s.Sources {
		rows = append(rows, []string{
			source.Source, source.Kind, source.FetchedUntil.String(),
			ago(source.LastSuccess, s.Now), Count(source.DroppedSeries), source.state(s.Now),
		})
	}
	p.Table([]string{"Source", "Kind", "Fetched until", "Last success", ">Dropped series", "State"}, rows)
}
