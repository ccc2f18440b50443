package billing

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/rating/costs"
	"poolmeter/rating/invoice"
)

// How much of a team's past and of its jobs an overview has.
const (
	overviewMonths = 6
	overviewJobs   = 5
)

// TeamOverview is a team's running month in all accounts, and the months before it.
type TeamOverview struct {
	Team  catalog.Name
	Month civil.Month
	// Queues is compared with the month before.
	Queues        *costs.Breakdown
	Users, Months *costs.Result
	Jobs          *costs.JobList
	// Forecasts has one for the budget, and one with a budget of zero for each other currency of the month.
	Forecasts invoice.TeamForecasts
	HasBudget bool
}

// OverviewOfTeam refuses a team that does not exist.
func OverviewOfTeam(ctx context.Context, l *ledger.Ledger, team catalog.Name) (*TeamOverview, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*TeamOverview, error) {
		overview := &TeamOverview{Team: team, Month: tx.History.Zone().Date(tx.Now).Month()}
		for _, listed := range tx.History.Teams() {
			if listed.Key == team.Key {
				overview.Team = listed
			}
		}
		if err := overview.addCosts(tx); err != nil {
			return nil, err
		}
		return overview, overview.addForecasts(tx)
	})
}

func (o *TeamOverview) addCosts(tx *ledger.Tx) error {
	selection := costs.Request{Month: o.Month.String(), Where: []string{"team=" + o.Team.Text}}
	query, err := selection.Query(o.Month.First())
	if err != nil {
		return err
	}
	query.By = []costs.Dimension{costs.Queue}
	o.Queues, err = costs.BreakDown(costsAsOf(tx), tx.Now, query, new(query.Range.Before()))
	if err != nil {
		return err
	}
	source := costsAsOf(tx)(tx.Now)
	query.By = []costs.Dimension{costs.User}
	o.Users, err = costs.Run(source, query)
	if err != nil {
		return err
	}
	query.By = []costs.Dimension{costs.Month}
	query.Range.From = (o.Month - overviewMonths + 1).First()
	o.Months, err = costs.Run(source, query)
	if err != nil {
		return err
	}
	o.Jobs, err = costs.DearestJobs(source, costs.JobsRequest{Selection: selection, Limit: overviewJobs})
	return err
}

func (o *TeamOverview) addForecasts(tx *ledger.Tx) error {
	isOfOthers := func(f invoice.TeamForecast) bool { return f.Team.Key != o.Team.Key }
	o.Forecasts = slices.DeleteFunc(invoice.NewTeamForecasts(tx.History, tx.Now), isOfOthers)
	o.HasBudget = len(o.Forecasts) > 0
	for _, total := range o.Queues.Totals() {
		currency := total.Amount.Currency
		if !o.HasBudget || o.Forecasts[0].Budget.Currency != currency {
			o.Forecasts = append(o.Forecasts, invoice.NewTeamForecast(o.Team, o.Month, currency))
		}
	}
	return forecastTeams(tx, o.Forecasts, func(error) bool { return false })
}
