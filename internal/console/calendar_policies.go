package console

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/scheduler"
)

// calendarPolicies is a part of a day in which the same timed policies are in force.
type calendarPolicies struct {
	civil.Span
	placement
	// PlannedCU is the pool's size without boosts, which are drawn beside it.
	PlannedCU catalog.CU
	// Maximums names the queues with a timed policy, as in "reports up to 64".
	Maximums      string
	Start, Period string
}

// policiesIn leaves out the times in which every queue has its own keys.
func (p *calendarPage) policiesIn(day civil.Span) []calendarPolicies {
	var parts []calendarPolicies
	withoutBoosts := scheduler.Plan{Timeline: p.plan.Timeline}
	for _, step := range withoutBoosts.Steps(day) {
		maximums := timedMaximums(step)
		if maximums == "" {
			continue
		}
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			if last.To == step.From && last.PlannedCU == step.PlannedCU && last.Maximums == maximums {
				last.To = step.To
				continue
			}
		}
		parts = append(parts, calendarPolicies{Span: step.Span, PlannedCU: step.PlannedCU, Maximums: maximums})
	}
	for i := range parts {
		part := &parts[i]
		part.placement = p.place(part.Span, day)
		part.Start = p.Pool.Zone.Time(part.From).Format("15:04")
		part.Period = chart.ClockRange(part.Span, p.Pool.Zone)
	}
	return parts
}

// timedMaximums names the first few queues whose policy in a step is not their default, in a pool that they size.
func timedMaximums(step scheduler.Step) string {
	const mostNamed = 3
	pool := step.Phase.Pool
	if pool.Sizing != catalog.ByQueues {
		return ""
	}
	var words []string
	for i := range pool.Queues {
		queue := &pool.Queues[i]
		if policy := step.PolicyOf(queue); policy != queue.Default {
			words = append(words, fmt.Sprintf("%s up to %s", queue.Name, cus(policy.MaxCU)))
		}
	}
	if len(words) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:mostNamed], ", "), len(words)-mostNamed)
	}
	return strings.Join(words, ", ")
}
