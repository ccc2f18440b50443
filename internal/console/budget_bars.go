package console

import (
	"poolmeter/internal/console/chart"
	"poolmeter/rating/money"
)

// budgetBars has the lengths of the bars, as shares of the larger of the forecast and the budget.
type budgetBars struct{ SoFarShare, ForecastShare, BudgetShare string }

func newBudgetBars(soFar, forecast, budget money.Amount) budgetBars {
	longest := max(chart.PlotAmount(budget), chart.PlotAmount(forecast))
	return budgetBars{
		SoFarShare:    chart.Share(chart.PlotAmount(soFar), longest),
		ForecastShare: chart.Share(chart.PlotAmount(forecast), longest),
		BudgetShare:   chart.Share(chart.PlotAmount(budget), longest),
	}
}
