package report

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// TeamBudget is a team's running month in all accounts that have its currency, before tax.
type TeamBudget struct {
	Team            string          `json:"team"`
	Month           string          `json:"month"`
	Currency        string          `json:"currency"`
	SoFar           string          `json:"so_far"`
	Forecast        string          `json:"forecast"`
	Budget          string          `json:"budget"`
	OverBudget      string          `json:"over_budget" doc:"Below zero if the forecast is within the budget."`
	OtherCurrencies []UncountedCost `json:"other_currencies,omitempty"`

	overBudget money.Amount
}

// UncountedCost is a team's cost in a currency that its budget does not count.
type UncountedCost struct {
	Currency string `json:"currency"`
	SoFar    string `json:"so_far"`
}

// NewForecastsWithTeams puts each team under the accounts in which it bears anything, or else under the first.
// That keeps the JSON a list of accounts.
func NewForecastsWithTeams(accounts []invoice.Forecast, teams invoice.TeamForecasts) Forecasts {
	views := NewForecasts(accounts)
	if len(views) == 0 || len(teams) == 0 {
		return views
	}
	viewOf := make(map[catalog.Key]*Forecast, len(views))
	for i, account := range accounts {
		viewOf[account.Whole.Account.Name.Key] = &views[i]
	}
	for _, team := range teams {
		budget := newTeamBudget(team)
		isPlaced := false
		for _, key := range team.Accounts {
			if view, ok := viewOf[key]; ok {
				view.TeamBudgets = append(view.TeamBudgets, budget)
				isPlaced = true
			}
		}
		if !isPlaced {
			views[0].TeamBudgets = append(views[0].TeamBudgets, budget)
		}
	}
	return views
}

// NewTeamBudgets returns the view of the teams alone.
func NewTeamBudgets(teams invoice.TeamForecasts) []TeamBudget { return mapList(teams, newTeamBudget) }

func newTeamBudget(team invoice.TeamForecast) TeamBudget {
	return TeamBudget{
		Team:       team.Team.Text,
		Month:      team.Month.String(),
		Currency:   team.Budget.Currency.Code,
		SoFar:      team.SoFar.String(),
		Forecast:   team.Whole.String(),
		Budget:     team.Budget.String(),
		OverBudget: team.OverBudget().String(),
		OtherCurrencies: mapList(team.OtherCurrencies, func(amount money.Amount) UncountedCost {
			return UncountedCost{Currency: amount.Currency.Code, SoFar: amount.String()}
		}),
		overBudget: team.OverBudget(),
	}
}

// writeTeams lists each team once, by name.
func (forecasts Forecasts) writeTeams(p *Page) {
	var teams []TeamBudget
	for _, forecast := range forecasts {
		teams = append(teams, forecast.TeamBudgets...)
	}
	slices.SortFunc(teams, func(a, b TeamBudget) int { return strings.Compare(a.Team, b.Team) })
	teams = slices.CompactFunc(teams, func(a, b TeamBudget) bool { return a.Team == b.Team })
	writeTeamBudgets(p, teams)
}

func writeTeamBudgets(p *Page, teams []TeamBudget) {
	headings := []string{
		"Team, in all accounts", "Month", "Currency", ">So far", ">Forecast", ">Budget", ">Against budget",
	}
	p.tableIfAny(headings, mapList(teams, TeamBudget.cells))
	for _, team := range teams {
		for _, other := range team.OtherCurrencies {
			p.Gap()
			p.Linef("Team %s has also cost %s %s so far, which its budget in %s does not count.",
				catalog.Quote(team.Team), Grouped(other.SoFar), other.Currency, team.Currency)
		}
	}
}

func (t TeamBudget) cells() []string {
	return []string{
		t.Team, t.Month, t.Currency, Grouped(t.SoFar), Grouped(t.Forecast), Grouped(t.Budget), overOrUnder(t.overBudget),
	}
}
