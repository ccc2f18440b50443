package report

import "slices"

// Text implements View.
func (s Simulation) Text() string {
	if len(s.Totals) == 0 {
		return "Neither catalog has a pool in that range.\n"
	}
	var p Page
	p.Linef("From %s to %s, before tax.", s.From, s.To.Zoned())
	s.writeCosts(&p)
	p.Gap()
	s.writeShortfalls(&p)
	for _, pool := range s.Pools {
		if !pool.hasUsage() {
			p.Linef("Pool %q has no usage in the range, so nothing says what would have fitted there.", pool.Pool)
		}
	}
	return p.String()
}

func (s Simulation) writeCosts(p *Page) {
	var rows [][]string
	for _, pool := range s.Pools {
		for _, kind := range pool.Kinds {
			rows = append(rows, kind.cells(pool.Pool))
		}
	}
	for _, kind := range s.WithoutPool {
		rows = append(rows, kind.cells(""))
	}
	rows = append(rows, ruleRow)
	for _, total := range s.Totals {
		rows = append(rows, total.cells("Total"))
	}
	p.Table([]string{"Pool", "Kind", "Currency", ">Recorded", ">Simulated", ">Difference"}, rows)
}

func (c SimulatedCost) cells(label string) []string {
	return []string{label, c.Kind, c.Currency, Grouped(c.Recorded), Grouped(c.Simulated), Signed(c.Difference)}
}

func (s Simulation) writeShortfalls(p *Page) {
	heading := ">CU-hours"
	namesUnits := slices.ContainsFunc(s.Pools, func(pool PoolSimulation) bool { return pool.Unit != "" })
	if namesUnits {
		heading = ">Use"
	}
	var rows [][]string
	for _, pool := range s.Pools {
		for _, short := range pool.Shortfall.Queues {
			use := Grouped(short.CUHours)
			if namesUnits {
				use += " " + pool.Unit.Hours()
			}
			rows = append(rows, []string{
				pool.Pool, short.Queue, use,
				Count(short.Minutes), Count(short.MeteredMinutes), Count(pool.minutesShortAsRecorded(short.Queue)),
			})
		}
	}
	switch {
	case len(rows) > 0:
		p.Linef("This use would not have fitted:")
		p.Table([]string{"Pool", "Queue", heading, ">Minutes", ">Of metered", ">Minutes as recorded"}, rows)
	case slices.ContainsFunc(s.Pools, PoolSimulation.hasUsage):
		p.Linef("All recorded use would have fitted.")
	}
}

func (s PoolSimulation) hasUsage() bool { return s.Shortfall.MeteredMinutes > 0 }

func (s PoolSimulation) minutesShortAsRecorded(queue string) int64 {
	for _, short := range s.RecordedShortfall.Queues {
		if short.Queue == queue {
			return short.Minutes
		}
	}
	return 0
}
