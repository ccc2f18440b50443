package fleet

import (
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// Figures are what the leader stores after a review, for the metrics and the report schema. That schema reads them
// by their names in JSON. Amounts are decimal texts before tax, and times are Unix seconds.
type Figures struct {
	ReviewedAt int64            `json:"reviewed_at"`
	Accounts   []AccountFigures `json:"accounts,omitempty"`
	Teams      []TeamFigures    `json:"teams,omitempty"`
	Packages   []PackageFigures `json:"packages,omitempty"`
	Users      []UserCost       `json:"users,omitempty"`
}

// MonthFigures set a running month against its budget.
type MonthFigures struct {
	Month    string `json:"month"`
	SoFar    string `json:"so_far"`
	Forecast string `json:"forecast"`
	Budget   string `json:"budget,omitempty"`
	Currency string `json:"currency"`
}

// AccountFigures are an account's forecast.
type AccountFigures struct {
	Account string `json:"account"`
	MonthFigures
}

// TeamFigures are the forecast of a team with a budget.
type TeamFigures struct {
	Team string `json:"team"`
	MonthFigures
}

// PackageFigures are a package's running cycle.
type PackageFigures struct {
	Account        string `json:"account"`
	Package        string `json:"package"`
	CycleStart     int64  `json:"cycle_start"`
	CycleEnd       int64  `json:"cycle_end"`
	SizeCUHours    string `json:"size_cu_hours"`
	LeftCUHours    string `json:"left_cu_hours"`
	LapsingCUHours string `json:"lapsing_cu_hours"`
	// RunsOutOn is the day on which the last of it was or will be drawn, if any.
	RunsOutOn string `json:"runs_out_on,omitempty"`
}

// NewFigures takes the teams and the packages from a review.
func NewFigures(now civil.Instant, review *Review, forecasts []invoice.Forecast, users []UserCost) Figures {
	figures := Figures{ReviewedAt: int64(now), Users: users}
	for _, forecast := range forecasts {
		figures.Accounts = append(figures.Accounts, accountFigures(forecast))
	}
	for _, forecast := range review.Teams {
		figures.Teams = append(figures.Teams, teamFigures(forecast))
	}
	for _, balance := range review.Packages {
		figures.Packages = append(figures.Packages, packageFigures(balance))
	}
	return figures
}

func accountFigures(forecast invoice.Forecast) AccountFigures {
	account := forecast.Whole.Account
	month := MonthFigures{
		Month:    forecast.Whole.Month.String(),
		SoFar:    forecast.SoFar.Subtotal.String(),
		Forecast: forecast.Whole.Subtotal.String(),
		Currency: account.Currency.Code,
	}
	if budget, ok := forecast.Budget(); ok {
		month.Budget = budget.String()
	}
	return AccountFigures{Account: account.Name.Text, MonthFigures: month}
}

func teamFigures(forecast invoice.TeamForecast) TeamFigures {
	month := MonthFigures{
		Month:    forecast.Month.String(),
		SoFar:    forecast.SoFar.String(),
		Forecast: forecast.Whole.String(),
		Budget:   forecast.Budget.String(),
		Currency: forecast.Budget.Currency.Code,
	}
	return TeamFigures{Team: forecast.Team.Text, MonthFigures: month}
}

func packageFigures(balance pricing.Balance) PackageFigures {
	cuHours := func(units rating.Units) string { return rating.MilliCUSeconds(units).CUHours().FloatString(3) }
	figures := PackageFigures{
		Account:        balance.Account.Name.Text,
		Package:        balance.Package.Name.Text,
		CycleStart:     int64(balance.Cycle.From),
		CycleEnd:       int64(balance.Cycle.To),
		SizeCUHours:    cuHours(balance.Size),
		LeftCUHours:    cuHours(balance.Left),
		LapsingCUHours: cuHours(balance.Lapsing),
	}
	if balance.RunsOut != civil.NoEnd {
		figures.RunsOutOn = balance.RunsOut.String()
	}
	return figures
}
