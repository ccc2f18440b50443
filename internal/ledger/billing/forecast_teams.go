package billing

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
)

// RunningMonth is the forecasts of accounts, and of teams with a budget.
type RunningMonth struct {
	Accounts []invoice.Forecast
	Teams    invoice.TeamForecasts
}

// ForecastsWithTeams is Forecasts with the teams. For one account it has those that bear anything there,
// and their figures still cover all accounts.
func ForecastsWithTeams(ctx context.Context, l *ledger.Ledger, accountName string) (RunningMonth, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (RunningMonth, error) {
		running := RunningMonth{Teams: invoice.NewTeamForecasts(tx.History, tx.Now)}
		running.Teams = slices.DeleteFunc(running.Teams, func(team invoice.TeamForecast) bool {
			return !tx.Scope.SeesTeam(team.Team.Key)
		})
		wanted, err := accountsNamed(tx.History, accountName)
		if err != nil {
			return RunningMonth{}, err
		}
		needed := wanted
		if len(running.Teams) > 0 {
			needed = tx.History.Accounts()
		}
		costs := ratecache.NewReader(tx)
		for _, key := range needed {
			forecast, err := ForecastCountingTeams(tx, costs, key, running.Teams)
			if err != nil {
				return RunningMonth{}, err
			}
			if slices.Contains(wanted, key) && (accountName != "" || forecast.Matters()) {
				running.Accounts = append(running.Accounts, forecast)
			}
		}
		if accountName != "" {
			running.Teams = slices.DeleteFunc(running.Teams, func(team invoice.TeamForecast) bool {
				return !slices.Contains(team.Accounts, wanted[0])
			})
		}
		return running, nil
	})
}

// ForecastCountingTeams is ForecastFrom, and also adds to the teams what they bear in the account.
func ForecastCountingTeams(
	tx *ledger.Tx, costs *ratecache.Reader, key catalog.Key, teams invoice.TeamForecasts,
) (invoice.Forecast, error) {
	account, err := openAccount(tx, costs, key)
	if err != nil {
		return invoice.Forecast{}, err
	}
	forecast, err := account.forecast(len(teams) > 0)
	if err != nil || len(teams) == 0 {
		return forecast, err
	}
	return forecast, account.addToTeams(teams, forecast)
}

// addToTeams counts only the teams' month, which on the account's clock may be over, or may not have begun.
func (a *accountMonths) addToTeams(teams invoice.TeamForecasts, forecast invoice.Forecast) error {
	month := teams[0].Month
	switch {
	case month == a.runningMonth():
		soFar, whole := forecast.ByTeam(a.month(month))
		teams.Add(forecast.Whole.Account, soFar, whole)
	case month < a.runningMonth():
		ended, err := a.invoice(InvoiceQuery{Month: month})
		if err != nil {
			return err
		}
		teams.Add(ended.Account, ended.Teams, ended.Teams)
	}
	return nil
}

// TeamBudgets returns the forecast of each team with a budget. It leaves out an account whose data is damaged,
// which a condition reports.
func TeamBudgets(tx *ledger.Tx) (invoice.TeamForecasts, error) {
	teams := invoice.NewTeamForecasts(tx.History, tx.Now)
	return teams, forecastTeams(tx, teams, store.IsDamage)
}

// forecastTeams adds to the teams what they bear in every account.
func forecastTeams(tx *ledger.Tx, teams invoice.TeamForecasts, isBearable func(error) bool) error {
	if len(teams) == 0 {
		return nil
	}
	costs := ratecache.NewReader(tx)
	for _, key := range tx.History.Accounts() {
		if _, err := ForecastCountingTeams(tx, costs, key, teams); err != nil && !isBearable(err) {
			return err
		}
	}
	return nil
}
