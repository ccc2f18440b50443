package report

import (
	"poolmeter/catalog"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// Forecasts are the accounts' running months.
type Forecasts []Forecast

// Forecast is one account's running month. All amounts but the total are before tax.
type Forecast struct {
	Account    string `json:"account"`
	Month      string `json:"month"`
	Currency   string `json:"currency"`
	SoFar      string `json:"so_far"`
	Forecast   string `json:"forecast"`
	Tax        string `json:"tax"`
	Total      string `json:"total"`
	Budget     string `json:"budget,omitempty"`
	OverBudget string `json:"over_budget,omitempty"` // below zero if the forecast is within the budget
	Lines      []Line `json:"lines"`
	// RecentUse is what the pools that are billed by use are taken to go on using.
	RecentUse []RecentUse `json:"recent_use,omitempty"`
	// TeamBudgets has figures that cover all accounts, so a team is the same under each of its accounts.
	TeamBudgets []TeamBudget `json:"team_budgets,omitempty" doc:"Each covers all accounts, so do not add them up."`

	// overBudget is OverBudget as an amount, or nil without a budget.
	overBudget *money.Amount
}

// RecentUse is a pool's mean use in the metered minutes of today and the week before.
type RecentUse struct {
	Pool           string       `json:"pool"`
	Unit           catalog.Unit `json:"unit,omitempty"`
	MeanCU         CU           `json:"mean_cu"`
	MeteredMinutes int64        `json:"metered_minutes"`
}

func newRecentUse(use pricing.RecentUse) RecentUse {
	return RecentUse{
		Pool: use.Pool.Name.Text, Unit: use.Pool.Unit(), MeanCU: CU(use.Used), MeteredMinutes: use.MeteredMinutes,
	}
}

// NewForecasts returns the view of forecasts.
func NewForecasts(forecasts []invoice.Forecast) Forecasts { return mapList(forecasts, newForecast) }

func newForecast(forecast invoice.Forecast) Forecast {
	whole := forecast.Whole
	view := Forecast{
		Account:   whole.Account.Name.Text,
		Month:     whole.Month.String(),
		Currency:  whole.Account.Currency.Code,
		SoFar:     forecast.SoFar.Subtotal.String(),
		Forecast:  whole.Subtotal.String(),
		Tax:       whole.Tax.String(),
		Total:     whole.Total.String(),
		Lines:     NewLines(whole),
		RecentUse: mapList(forecast.RecentUse, newRecentUse),
	}
	if over, hasBudget := forecast.OverBudget(); hasBudget {
		budget, _ := forecast.Budget()
		view.Budget = budget.String()
		view.OverBudget = over.String()
		view.overBudget = &over
	}
	return view
}

// Exceeds reports whether the forecast is above the budget.
func (f Forecast) Exceeds() bool { return f.overBudget != nil && f.overBudget.Minor.Sign() > 0 }
