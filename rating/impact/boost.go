package impact

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Boosted is what adding, ending or taking back boosts does.
type Boosted struct {
	Pool *catalog.Timeline
	// Boosts are those that changed, as they now stand. In a dry run, a new one has no number.
	Boosts scheduler.Boosts
	DryRun bool
	// Repeated is true if the very same boost was on record already, so that nothing changed.
	Repeated bool
	Now      civil.Instant
	Warnings []string
	Costs    []CostChange
}

// maxMonthsPriced keeps the answer quick for a boost that lasts for years.
const maxMonthsPriced = 13

// CostsOfPlan prices the months of span without and with another plan for one pool. The catalog stays as it is.
func (c Comparison) CostsOfPlan(changed scheduler.Plan, span civil.Span) ([]CostChange, error) {
	plansAfter := func(pool *catalog.Timeline) scheduler.Plan {
		if pool == changed.Timeline {
			return changed
		}
		return c.Plans(pool)
	}
	var changes []CostChange
	for key, part := range changed.BilledTo(civil.Set{span}) {
		account := c.Before.Account(key, part.From)
		first := account.Zone.Date(part.From).Month()
		last := min(account.Zone.Date(part.To-1).Month(), first+maxMonthsPriced-1)
		for month := first; month <= last; month++ {
			change, err := c.costIn(account, month, plansAfter)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}
