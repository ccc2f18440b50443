package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Forecast is an account's running month: so far, and to its end if every pool holds its planned CUs from now on.
type Forecast struct{ SoFar, Whole *Invoice }

// ThenPlanned continues what is rated up to an instant with the planned CUs.
func ThenPlanned(rated Tallies, plan func(*catalog.Timeline) scheduler.Plan, from civil.Instant) Tallies {
	return func(pool *catalog.Timeline, span civil.Span) (tallies []Tally, err error) {
		if past := span.Clip(civil.Until(from)); !past.Empty() {
			tallies, err = rated(pool, past)
		}
		rest := span.Clip(civil.Since(from))
		// Stored tallies can end earlier.
		if len(tallies) > 0 {
			rest.From = tallies[len(tallies)-1].RatedUntil
		}
		if pool.Life.Overlaps(rest) {
			tallies = append(tallies, Planned(plan(pool), rest))
		}
		return tallies, err
	}
}

// OverBudget returns how far the forecast before tax lies above the budget, or below. It is false without a budget.
func (f Forecast) OverBudget() (Amount, bool) {
	account := f.Whole.Account
	if account.Budget == nil {
		return Amount{}, false
	}
	return f.Whole.Subtotal.Minus(Round(account.Budget, account.Currency)), true
}

// Matters reports whether the account has a line or a budget.
func (f Forecast) Matters() bool { return len(f.Whole.Lines) > 0 || f.Whole.Account.Budget != nil }
