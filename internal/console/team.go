package console

import (
	"net/http"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/status"
	"poolmeter/rating/costs"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// dearestUsers is how many a team's page lists.
const dearestUsers = 5

type teamPage struct {
	frame
	View           costsView
	Period, Before string
	Forecasts      invoice.TeamForecasts
	// Budget is nil if the team has none.
	Budget *teamBudget
	// Adjusted is what the budget counts beyond the month's own cost, or nil.
	Adjusted *money.Amount
	Alerts   []alert
	Queues   []costSection
	Users    []listedCost
	Jobs     []listedCost
	Months   []teamMonth
}

// listedCost is an entry of a short list.
type listedCost struct {
	Label, Detail, Link string
	Amount              money.Amount
}

// teamMonth is a month's cost in each currency.
type teamMonth struct {
	Month     civil.Month
	IsRunning bool
	Amounts   []money.Amount
	Link      string
}

func (v *visit) team() error {
	name := catalog.NameOf(v.query.Get("name"))
	if name.Key == "" {
		return v.redirect("/teams")
	}
	if !v.hasTeamPage(name) {
		return notFound("there is no team %s among those that you may see", catalog.Quote(name.Text))
	}
	overview, err := billing.OverviewOfTeam(v.ctx, v.Ledger, name)
	if err != nil {
		return err
	}
	zone, err := v.catalogZone()
	if err != nil {
		return err
	}
	view := costsView{Range: overview.Queues.Range, By: costs.Queue, Where: []string{"team=" + overview.Team.Text}}
	p := teamPage{
		frame:     v.frame("teams", overview.Team.Text),
		View:      view,
		Period:    rangeLabel(view.Range),
		Before:    beforeLabel(overview.Queues, zone),
		Forecasts: overview.Forecasts,
		Queues:    v.costSections(view, overview.Queues.Result, rowsPerSideList),
		Users:     listUsers(view.groupedBy(costs.User), overview.Users),
		Jobs:      listJobs(view.groupedBy(costs.Job), overview.Jobs),
		Months:    listMonths(view, overview),
	}
	if overview.HasBudget {
		p.Budget = newTeamBudget(overview.Forecasts[0])
		p.Adjusted = adjustmentsIn(overview.Forecasts[0], overview.Queues.Totals())
	}
	p.Alerts, err = v.alertsOfTeam(overview.Team)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "team", p)
}

// adjustmentsIn returns by how much the drafts differ from the month's cost, or nil if they agree.
func adjustmentsIn(forecast invoice.TeamForecast, totals []costs.Row) *money.Amount {
	difference := forecast.SoFar
	for _, total := range totals {
		if total.Amount.Currency == difference.Currency {
			difference = difference.Minus(total.Amount)
		}
	}
	if difference.IsZero() {
		return nil
	}
	return &difference
}

func (v *visit) alertsOfTeam(team catalog.Name) ([]alert, error) {
	current, err := status.Current(v.ctx, v.Ledger)
	if err != nil {
		return nil, err
	}
	var alerts []alert
	for _, condition := range current.Conditions {
		if condition.BudgetedTeam().Key == team.Key {
			alerts = append(alerts, alert{Tone: severityTones[condition.Severity()], Text: condition.Message})
		}
	}
	return alerts, nil
}

// listUsers has the dearest of each currency.
func listUsers(view costsView, result *costs.Result) []listedCost {
	var users []listedCost
	for _, row := range result.Dearest(dearestUsers) {
		user := row.Values[0]
		users = append(users, listedCost{Label: user, Link: view.drillLink(user), Amount: row.Amount})
	}
	return users
}

func listJobs(view costsView, list *costs.JobList) []listedCost {
	var jobs []listedCost
	for _, job := range list.Jobs {
		detail := job.Zone.Time(job.From).Format("2 Jan 15:04") + " · " + job.Queue
		if job.User != "" {
			detail += " · " + job.User
		}
		jobs = append(jobs, listedCost{Label: job.ID, Detail: detail, Link: view.drillLink(job.ID), Amount: job.Amount})
	}
	return jobs
}

// listMonths has those with any cost, the newest first.
func listMonths(view costsView, overview *billing.TeamOverview) []teamMonth {
	var months []teamMonth
	for month := overview.Month; month >= overview.Months.Range.From.Month(); month-- {
		listed := teamMonth{Month: month, IsRunning: month == overview.Month, Link: view.over(costs.MonthRange(month)).Link()}
		for _, row := range overview.Months.Rows {
			if row.Values[0] == month.String() {
				listed.Amounts = append(listed.Amounts, row.Amount)
			}
		}
		if len(listed.Amounts) > 0 {
			months = append(months, listed)
		}
	}
	return months
}
