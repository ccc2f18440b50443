package console

import (
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating"
	"poolmeter/rating/costs"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

type teamsPage struct {
	frame
	View           costsView
	Period, Before string
	Teams          paged[listedTeam]
}

// listedTeam is a team's running month in one currency.
type listedTeam struct {
	costRow
	// Budget is nil unless the team has one in that currency.
	Budget *teamBudget
}

// teamBudget sets a team's forecast against its budget.
type teamBudget struct {
	invoice.TeamForecast
	Verdict, Tone string
	budgetBars
}

func newTeamBudget(forecast invoice.TeamForecast) *teamBudget {
	budget := &teamBudget{
		TeamForecast: forecast,
		budgetBars:   newBudgetBars(forecast.SoFar, forecast.Whole, forecast.Budget),
	}
	switch {
	case forecast.HasSpentBudget():
		budget.Tone = "bad"
		budget.Verdict = "Already " + amount(forecast.SoFar.Minus(forecast.Budget)) + " over"
	case forecast.ExceedsBudget():
		budget.Tone = "warn"
		budget.Verdict = "Forecast " + amount(forecast.OverBudget()) + " over"
	default:
		budget.Tone = "good"
		budget.Verdict = "Forecast " + amount(forecast.OverBudget().Negated()) + " under"
	}
	return budget
}

// hasTeamPage reports whether a name is a team's, and the caller may see all of that team.
func (v *visit) hasTeamPage(team catalog.Name) bool {
	return team.Key != "" && !team.IsChargebackRow() && v.caller.Scope.SeesTeam(team.Key)
}

func teamLink(team string) string { return href("/team", "name", team) }

// knownTeams is what the catalog adds to the teams that have cost.
type knownTeams struct {
	zone    *civil.Zone
	names   []catalog.Name
	budgets invoice.TeamForecasts
}

func readKnownTeams(tx *ledger.Tx) (knownTeams, error) {
	budgets, err := billing.TeamBudgets(tx)
	return knownTeams{zone: tx.History.Zone(), names: tx.History.Teams(), budgets: budgets}, err
}

func (v *visit) teams() error {
	if own := v.caller.Scope.Teams; len(own) == 1 {
		return v.redirect(teamLink(own[0].Text))
	}
	known, err := ledger.Read(v.ctx, v.Ledger, readKnownTeams)
	if err != nil {
		return err
	}
	view := costsView{Range: costs.MonthRange(known.zone.Date(v.now).Month()), By: costs.Team}
	breakdown, err := v.breakDown(view)
	if err != nil {
		return err
	}
	rows := search(v, v.listTeams(view, breakdown.Result, known), func(row listedTeam) string { return row.Label })
	return v.show(http.StatusOK, "teams", teamsPage{
		frame:  v.frame("teams", "Teams"),
		View:   view,
		Period: rangeLabel(view.Range),
		Before: beforeLabel(breakdown, known.zone),
		Teams:  pageOf(v, "teams", rowsPerPage, rows),
	})
}

// listTeams lists the teams by name, and then the cost that belongs to none.
func (v *visit) listTeams(view costsView, result *costs.Result, known knownTeams) []listedTeam {
	var rows []listedTeam
	add := func(row costs.Row) int {
		name := row.Values[0]
		shown := newCostRow(row, row)
		shown.Label = valueLabel(costs.Team, name)
		shown.Meaning = meaningOf(costs.Team, name)
		shown.Link = view.drillLink(name)
		if v.hasTeamPage(catalog.NameOf(name)) {
			shown.Link = teamLink(name)
		}
		rows = append(rows, listedTeam{costRow: shown})
		return len(rows) - 1
	}
	type teamInCurrency struct {
		team     catalog.Key
		currency catalog.Currency
	}
	positions := map[teamInCurrency]int{}
	isListed := map[catalog.Key]bool{}
	for _, row := range result.Rows {
		key := catalog.NameOf(row.Values[0]).Key
		positions[teamInCurrency{team: key, currency: row.Amount.Currency}] = add(row)
		isListed[key] = true
	}
	for _, forecast := range known.budgets {
		if !v.hasTeamPage(forecast.Team) {
			continue
		}
		at, hasCost := positions[teamInCurrency{team: forecast.Team.Key, currency: forecast.Budget.Currency}]
		if !hasCost {
			at = add(costs.Row{Values: []string{forecast.Team.Text}, Amount: money.Zero(forecast.Budget.Currency)})
		}
		rows[at].Budget = newTeamBudget(forecast)
		isListed[forecast.Team.Key] = true
	}
	for _, team := range known.names {
		if !isListed[team.Key] && v.hasTeamPage(team) {
			add(costs.Row{Values: []string{team.Text}, Amount: money.Zero(catalog.Currency{})})
		}
	}
	slices.SortStableFunc(rows, func(a, b listedTeam) int {
		return rating.CompareForDisplay(catalog.NameOf(a.Values[0]), catalog.NameOf(b.Values[0]))
	})
	return rows
}
