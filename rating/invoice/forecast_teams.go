package invoice

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// TeamForecast is the running month of a team with a budget, in all accounts that have its currency, before tax.
type TeamForecast struct {
	Team                 catalog.Name
	Month                civil.Month
	Budget, SoFar, Whole money.Amount
	// OtherCurrencies has its cost so far in each currency that the budget does not count.
	OtherCurrencies []money.Amount
	// Accounts are those in which it bears anything, whatever their currency.
	Accounts []catalog.Key
}

// OverBudget returns how far the forecast lies above the budget, or below.
func (f TeamForecast) OverBudget() money.Amount { return f.Whole.Minus(f.Budget) }

// ExceedsBudget reports whether the forecast lies above the budget.
func (f TeamForecast) ExceedsBudget() bool { return f.OverBudget().Minor.Sign() > 0 }

// HasSpentBudget reports whether the cost so far lies above the budget already.
func (f TeamForecast) HasSpentBudget() bool { return f.SoFar.Minor.Cmp(f.Budget.Minor) > 0 }

// NewTeamForecast returns one with no cost yet, and a budget of zero.
func NewTeamForecast(team catalog.Name, month civil.Month, currency catalog.Currency) TeamForecast {
	zero := money.Zero(currency)
	return TeamForecast{Team: team, Month: month, Budget: zero, SoFar: zero, Whole: zero}
}

// TeamForecasts has one for each team with a budget.
type TeamForecasts []TeamForecast

// NewTeamForecasts returns them with no cost yet, for the month that is running on the catalog's clock.
func NewTeamForecasts(history *catalog.History, now civil.Instant) TeamForecasts {
	var forecasts TeamForecasts
	for _, team := range history.TeamsWithBudget(now) {
		forecast := NewTeamForecast(team.Name, history.Zone().Date(now).Month(), team.Currency)
		forecast.Budget = money.Round(team.Budget, team.Currency)
		forecasts = append(forecasts, forecast)
	}
	return forecasts
}

// Add counts what teams bear in one account, so far and in the whole month.
func (forecasts TeamForecasts) Add(account catalog.Account, soFar, whole []TeamCharge) {
	soFarByTeam := amountsByTeam(soFar)
	wholeByTeam := amountsByTeam(whole)
	for i := range forecasts {
		forecast := &forecasts[i]
		spent, hasSpent := soFarByTeam[forecast.Team.Key]
		expected, isExpected := wholeByTeam[forecast.Team.Key]
		if hasSpent || isExpected {
			forecast.Accounts = append(forecast.Accounts, account.Name.Key)
		}
		if hasSpent {
			forecast.addSoFar(spent)
		}
		if isExpected && account.Currency == forecast.Budget.Currency {
			forecast.Whole = forecast.Whole.Plus(expected)
		}
	}
}

func amountsByTeam(charges []TeamCharge) map[catalog.Key]money.Amount {
	amounts := make(map[catalog.Key]money.Amount, len(charges))
	for _, charge := range charges {
		amounts[charge.Team.Key] = charge.Amount
	}
	return amounts
}

func (f *TeamForecast) addSoFar(amount money.Amount) {
	if amount.Currency == f.Budget.Currency {
		f.SoFar = f.SoFar.Plus(amount)
		return
	}
	i := slices.IndexFunc(f.OtherCurrencies, func(other money.Amount) bool { return other.Currency == amount.Currency })
	if i < 0 {
		f.OtherCurrencies = append(f.OtherCurrencies, amount)
		return
	}
	f.OtherCurrencies[i] = f.OtherCurrencies[i].Plus(amount)
}

// ByTeam divides the month so far as its draft does, and the whole month in the proportions that it has had so far.
// The forecast must have been made for teams, and from that month.
func (f Forecast) ByTeam(month pricing.Month) (soFar, whole []TeamCharge) {
	wholeMonth := toItsEnd(month)
	bearers := pricing.NewBearersSoFar(f.Costs)
	continued := make([]pricing.Costs, len(f.wholeCosts))
	for i, costs := range f.wholeCosts {
		continued[i] = bearers.Continue(wholeMonth, costs)
	}
	return chargeTeams(month, f.Costs, f.SoFar.Lines), chargeTeams(wholeMonth, continued, f.Whole.Lines)
}

// chargeTeams divides costs, and the adjustments and manual lines among an invoice's lines.
func chargeTeams(month pricing.Month, all []pricing.Costs, lines []Line) []TeamCharge {
	var rows [][]QueueCharge
	for _, costs := range all {
		rows = append(rows, ChargeBack(month, costs, LinesFor(month, costs)))
	}
	for _, line := range lines {
		rows = append(rows, line.Effects())
	}
	return totalsByTeam(rows...)
}
