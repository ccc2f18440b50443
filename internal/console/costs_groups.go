package console

import (
	"cmp"
	"slices"

	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

// costGroup is the rows that share their first value. In the chart they have one colour.
type costGroup struct {
	rows []costs.Row
	// sum has that value, and the rows' amount and days. A day can be there more than once.
	sum costs.Row
}

// groupCostRows takes rows of one currency. Times keep their order, and of anything else the dearest comes first.
func groupCostRows(view costsView, rows []costs.Row) []costGroup {
	var groups []costGroup
	positions := map[string]int{}
	for _, row := range rows {
		at, known := positions[row.Values[0]]
		if !known {
			at = len(groups)
			positions[row.Values[0]] = at
			empty := costs.Row{Values: row.Values[:1], Amount: money.Zero(row.Amount.Currency), ScansAndFeesOnly: true}
			groups = append(groups, costGroup{sum: empty})
		}
		group := &groups[at]
		group.rows = append(group.rows, row)
		group.sum.Amount = group.sum.Amount.Plus(row.Amount)
		group.sum.Days = append(group.sum.Days, row.Days...)
		group.sum.ScansAndFeesOnly = group.sum.ScansAndFeesOnly && row.ScansAndFeesOnly
	}
	for _, group := range groups {
		slices.SortFunc(group.sum.Days, func(a, b costs.DayAmount) int { return cmp.Compare(a.Day, b.Day) })
		if !view.Then.IsTime() {
			slices.SortStableFunc(group.rows, dearestFirst)
		}
	}
	if !view.By.IsTime() {
		slices.SortStableFunc(groups, func(a, b costGroup) int { return dearestFirst(a.sum, b.sum) })
	}
	return groups
}

func dearestFirst(a, b costs.Row) int { return b.Amount.Minor.Cmp(a.Amount.Minor) }
