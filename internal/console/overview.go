package console

import (
	"net/http"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

const (
	accountsPerPage = 3
	alertsPerPage   = 5
)

type overviewPage struct {
	frame
	Now report.Time
	// CostsUntil is the end of the time that the costs cover.
	CostsUntil report.Time
	Costs      []invoice.ForecastTotal
	Fleet      fleet.Totals
	// Unit is the one that all pools count. It is nil if they differ.
	Unit *catalog.Unit
	// UsedShare is empty unless all pools' use can be set against what they hold.
	UsedShare string
	// FromRecentUse is true if a pool is forecast from its use.
	FromRecentUse bool
	Alerts        paged[alert]
	Accounts      paged[accountRow]
	Pools         paged[poolRow]
}

// CostsAgeMinutes is how far the costs trail the clock.
func (p overviewPage) CostsAgeMinutes() int { return int((p.Now.At - p.CostsUntil.At) / civil.Minute) }

// InTwoMonths reports whether a new month has begun for only some of the accounts.
func (p overviewPage) InTwoMonths() bool {
	return len(p.Costs) > 0 && p.Costs[0].Month != p.Costs[len(p.Costs)-1].Month
}

func (v *visit) overview() error {
	if v.caller.Scope.ByTeam() {
		return v.redirect("/teams")
	}
	status, err := v.Monitor.StatusWithCosts(v.ctx)
	if err != nil {
		return err
	}
	if status.History.At(civil.Never) == nil {
		return v.show(http.StatusOK, "welcome", v.sizingPage("overview", "Welcome"))
	}
	forecasts, err := v.currentForecasts(status)
	if err != nil {
		return err
	}
	alerts, err := v.alerts(status.Status)
	if err != nil {
		return err
	}
	totals := status.Totals()
	isSearching := v.nameKey("q") != ""
	rows := poolRows(status, forecasts, isSearching)
	pools := search(v, rows, func(r poolRow) string { return r.Name.Text + " " + r.Account })
	p := overviewPage{
		frame:         v.frame("overview", "Overview"),
		Now:           report.Time{At: status.Now.Floor(civil.Minute), Zone: status.Zone},
		CostsUntil:    report.Time{At: costsUntil(status), Zone: status.Zone},
		Costs:         invoice.TotalsByMonthAndCurrency(forecasts),
		Fleet:         totals,
		FromRecentUse: totals.PoolsByUse > 0,
		Alerts:        pageOf(v, "alerts", alertsPerPage, alerts),
		Accounts:      pageOf(v, "accounts", accountsPerPage, accountRows(forecasts)),
		Pools:         pageOf(v, "pools", rowsPerPage, pools),
	}
	if len(totals.ByUnit) == 1 {
		all := totals.ByUnit[0]
		p.Unit = &all.Unit
		if totals.PoolsByUse == 0 {
			p.UsedShare = chart.Share(float64(all.Used), float64(all.Actual))
		}
	}
	if err := v.addTrends(status.History, p.Pools.Rows); err != nil {
		return err
	}
	return v.show(http.StatusOK, "overview", p)
}

// currentForecasts returns the daemon's, or has the month rated now if no daemon keeps them up to date.
func (v *visit) currentForecasts(status *fleet.StatusWithCosts) ([]invoice.Forecast, error) {
	if status.DaemonAtWork() {
		return status.Forecasts, nil
	}
	return billing.Forecasts(v.ctx, v.Ledger, "")
}

// costsUntil returns the end of the time that currentForecasts covers.
func costsUntil(status *fleet.StatusWithCosts) civil.Instant {
	if status.DaemonAtWork() {
		return status.RatedUntil
	}
	return status.Now.Floor(civil.Minute)
}

// accountRow sets an account's forecast against its budget.
type accountRow struct {
	invoice.Forecast
	// Budget is nil if the account has none.
	Budget  *money.Amount
	Verdict string
	budgetBars
}

// Link leads to the account's draft.
func (r accountRow) Link() string { return invoiceLink(r.Whole, "/invoice") }

// accountRows puts the accounts that exceed their budget first.
func accountRows(forecasts []invoice.Forecast) []accountRow {
	var over, within []accountRow
	for i, words := range report.NewForecasts(forecasts) {
		row := newAccountRow(forecasts[i], words.Verdict())
		if row.ExceedsBudget() {
			over = append(over, row)
		} else {
			within = append(within, row)
		}
	}
	return append(over, within...)
}

func newAccountRow(forecast invoice.Forecast, verdict string) accountRow {
	row := accountRow{Forecast: forecast, Verdict: verdict}
	budget, hasBudget := forecast.Budget()
	if hasBudget {
		row.Budget = &budget
	} else {
		budget = money.Zero(forecast.Whole.Subtotal.Currency)
	}
	row.budgetBars = newBudgetBars(forecast.SoFar.Subtotal, forecast.Whole.Subtotal, budget)
	return row
}
