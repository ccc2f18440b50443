package invoice

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
)

// TotalsByPool adds up each pool's lines, before tax. Lines without a pool are under the empty key.
func (inv *Invoice) TotalsByPool() map[catalog.Key]money.Amount {
	totals := map[catalog.Key]money.Amount{}
	for _, line := range inv.Lines {
		total, ok := totals[line.Pool.Key]
		if !ok {
			total = money.Zero(line.Amount.Currency)
		}
		totals[line.Pool.Key] = total.Plus(line.Amount)
	}
	return totals
}

// ForecastTotal adds up the accounts that have one running month and one currency, before tax.
type ForecastTotal struct {
	Month        civil.Month
	SoFar, Whole money.Amount
}

// TotalsByMonthAndCurrency adds up forecasts. Near a month's end, accounts' zones put them in different months.
// The earlier month comes first, and in a month each currency stands where its first forecast does.
func TotalsByMonthAndCurrency(forecasts []Forecast) []ForecastTotal {
	var totals []ForecastTotal
	for _, forecast := range forecasts {
		own := ForecastTotal{Month: forecast.Whole.Month, SoFar: forecast.SoFar.Subtotal, Whole: forecast.Whole.Subtotal}
		i := slices.IndexFunc(totals, func(total ForecastTotal) bool {
			return total.Month == own.Month && total.SoFar.Currency == own.SoFar.Currency
		})
		if i < 0 {
			totals = append(totals, own)
			continue
		}
		totals[i].SoFar = totals[i].SoFar.Plus(own.SoFar)
		totals[i].Whole = totals[i].Whole.Plus(own.Whole)
	}
	slices.SortStableFunc(totals, func(a, b ForecastTotal) int { return cmp.Compare(a.Month, b.Month) })
	return totals
}
