package console

import (
	"net/http"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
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
	Now   report.Time
	Costs []invoice.ForecastTotal
	Fleet fleet.Totals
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

func (v *visit) overview() error {
	if v.caller.Scope.ByTeam() {
		return v.redirect("/teams")
	}
	status, err := v.Monitor.StatusWithCosts(v.ctx)
	if err != nil {
		return err
	}
	if status.History.At(civil.Never) == nil {
		return v.show(http.StatusOK, "welcome", v.frame("overview", "Welcome"))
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
	pools := search(v, poolRows(status, forecasts), func(r poolRow) string { return r.Pool.Text + " " + r.Account })
	p := overviewPage{
		frame:         v.frame("overview", "Overview"),
		Now:           report.Time{At: status.Now.Floor(civil.Minute), Zone: status.Zone},
		Costs:         invoice.TotalsByCurrency(forecasts),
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
			p.UsedShare = share(float64(all.Used), float64(all.Actual))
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

// accountRow sets an account's forecast against its budget.
type accountRow struct {
	invoice.Forecast
	// Budget is nil if the account has none.
	Budget  *money.Amount
	Verdict string
	// These are the lengths of the bars, as shares of the larger of the forecast and the budget.
	SoFarShare, ForecastShare, BudgetShare string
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
	budgetLength := 0.0
	if budget, ok := forecast.Budget(); ok {
		row.Budget = &budget
		budgetLength = plotAmount(budget)
	}
	forecastLength := plotAmount(forecast.Whole.Subtotal)
	longest := max(budgetLength, forecastLength)
	row.SoFarShare = share(plotAmount(forecast.SoFar.Subtotal), longest)
	row.ForecastShare = share(forecastLength, longest)
	row.BudgetShare = share(budgetLength, longest)
	return row
}

type poolRow struct {
	poolState
	Account string
	// Cost is what the pool has cost its present account this month. It is nil before its first line.
	Cost      *money.Amount
	UsedShare string
	Sparkline *chart
}

func poolRows(status *fleet.StatusWithCosts, forecasts []invoice.Forecast) []poolRow {
	costsByAccount := map[catalog.Key]map[catalog.Key]money.Amount{}
	for _, forecast := range forecasts {
		costsByAccount[forecast.SoFar.Account.Name.Key] = forecast.SoFar.TotalsByPool()
	}
	rows := make([]poolRow, len(status.Pools))
	for i, state := range status.Pools {
		account := state.Phase.Pool.Account
		rows[i] = poolRow{
			poolState: newPoolState(state),
			Account:   status.History.Account(account, status.Now).Name.Text,
			UsedShare: share(float64(state.Used), float64(state.Actual)),
		}
		if cost, ok := costsByAccount[account][state.Pool.Key]; ok {
			rows[i].Cost = &cost
		}
	}
	return rows
}

// addTrends gives rows their last 24 hours and their next change. That is too slow for every pool of a large fleet.
func (v *visit) addTrends(history *catalog.History, rows []poolRow) error {
	const slotSeconds = 20 * civil.Minute
	end := v.now.Floor(civil.Minute)
	lastDay := civil.Span{From: end - civil.Day, To: end}
	return v.Monitor.Snapshot(v.ctx, func(snapshot *fleet.Snapshot) error {
		for i := range rows {
			pool := history.ShownPart(history.Pool(rows[i].Pool.Key))
			plan, _ := snapshot.Inputs(pool)
			rows[i].Next = plan.NextChange(snapshot.Now)
			// A pool whose facts are damaged goes without a chart, and keeps no other from showing.
			if series, err := readUsage(snapshot, pool, lastDay, slotSeconds); err == nil {
				rows[i].Sparkline = series.sparkline()
			}
		}
		return nil
	})
}
