package invoice

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// Forecast is an account's running month: so far, and to its end if every pool holds its planned CUs from now on.
type Forecast struct {
	// These charge no pool back to queues and teams, which would take most of a forecast's time and memory.
	SoFar, Whole *Invoice
	// Costs are those behind SoFar. Only the scans' have Periods, to save memory.
	Costs []pricing.Costs
	// RecentUse has the pools that are billed by use. In Whole they go on at that rate.
	RecentUse []pricing.RecentUse

	// wholeCosts are those behind Whole. They are kept only for ByTeam.
	wholeCosts []pricing.Costs
}

// NewForecast continues a running month with the planned CUs. With forTeams it keeps what ByTeam needs.
func NewForecast(month pricing.Month, source pricing.Source, plans scheduler.Plans, forTeams bool) (Forecast, error) {
	forecast := Forecast{SoFar: New(month)}
	soFar := map[*catalog.Timeline]pricing.Period{}
	err := month.Totals(source, func(costs pricing.Costs) error {
		forecast.SoFar.addLines(month, costs)
		if costs.Pool != nil {
			costs.Periods = nil
		}
		forecast.Costs = append(forecast.Costs, costs)
		withoutShares := costs.Listed
		withoutShares.Shares = nil
		soFar[costs.Pool] = withoutShares
		return nil
	})
	if err != nil {
		return Forecast{}, err
	}
	forecast.SoFar.AddUp()

	plannedFrom := func(pool *catalog.Timeline) civil.Instant {
		// Stored hours can end before now, or be missing altogether.
		return max(month.Whole.From, soFar[pool].RatedUntil)
	}
	source.Charges = source.Charges.FollowedBy(pricing.PlannedCharges(plans), plannedFrom)
	source.Periods = func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		var periods []pricing.Period
		// A pool that leaves the account and comes back is asked for twice, but its past counts once.
		if past, ok := soFar[pool]; ok && span.Contains(past.From) {
			periods = append(periods, past)
		}
		if rest := span.Clip(civil.Since(plannedFrom(pool))); pool.Life.Overlaps(rest) {
			periods = append(periods, pricing.Planned(plans(pool), rest))
		}
		return periods, nil
	}
	whole := toItsEnd(month)
	forecast.Whole = New(whole)
	err = whole.Totals(source, func(costs pricing.Costs) error {
		forecast.Whole.addLines(whole, costs)
		if forTeams {
			forecast.wholeCosts = append(forecast.wholeCosts, costs)
		}
		return nil
	})
	forecast.Whole.AddUp()
	return forecast, err
}

// ForKeeping returns a smaller copy. It has the totals, and only the lines so far.
func (f Forecast) ForKeeping() Forecast {
	soFar, whole := *f.SoFar, *f.Whole
	soFar.Coverage = nil
	whole.Coverage = nil
	whole.Lines = nil
	return Forecast{SoFar: &soFar, Whole: &whole}
}

func toItsEnd(month pricing.Month) pricing.Month {
	return pricing.NewMonth(month.History, month.Account.Name.Key, month.Month, civil.Never)
}

// Budget returns the account's budget for the month. It is false if there is none.
func (f Forecast) Budget() (money.Amount, bool) {
	account := f.Whole.Account
	if account.Budget == nil {
		return money.Amount{}, false
	}
	return money.Round(account.Budget, account.Currency), true
}

// OverBudget returns how far the forecast before tax lies above the budget, or below. It is false without a budget.
func (f Forecast) OverBudget() (money.Amount, bool) {
	budget, ok := f.Budget()
	if !ok {
		return money.Amount{}, false
	}
	return f.Whole.Subtotal.Minus(budget), true
}

// ExceedsBudget reports whether there is a budget, and the forecast before tax lies above it.
func (f Forecast) ExceedsBudget() bool {
	over, ok := f.OverBudget()
	return ok && over.Minor.Sign() > 0
}

// Matters reports whether the account has a line or a budget.
func (f Forecast) Matters() bool { return len(f.Whole.Lines) > 0 || f.Whole.Account.Budget != nil }
