package console

import (
	"cmp"
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/rating/costs"
)

const mostMovers = 3

// costSection is the part of a breakdown that is in one currency, since currencies are never added.
type costSection struct {
	View     costsView
	Currency string
	// ID is that of the table in the page, and names its parameter for paging.
	ID         string
	Total      costRow
	UseHeading string
	Chart      *chart.Chart
	Causes     []causeRow
	// Movers are the few rows that changed most.
	Movers []costRow
	Rows   paged[costRow]
}

// costRow is a row with its words and links, of which each may be empty.
type costRow struct {
	costs.Row
	Label, Meaning, Link string
	// Colour is the class of its series in the chart.
	Colour                    string
	Use, Share                string
	ChangePercent, ChangeTone string
	MainCause                 string
}

// causeRow is one cause of a section's change. Its bar starts at X.
type causeRow struct{ Label, Amount, Tone, X, Width string }

// rankedRow remembers the place of a row's group among the dearest through another sorting.
type rankedRow struct {
	costs.Row
	rank int
}

// costSections takes a result that is grouped as the view is.
func (v *visit) costSections(view costsView, result *costs.Result, pageSize int) []costSection {
	var sections []costSection
	for _, total := range result.Totals() {
		rows := slices.DeleteFunc(slices.Clone(result.Rows), func(row costs.Row) bool {
			return row.Amount.Currency != total.Amount.Currency
		})
		sections = append(sections, v.costSection(view, total, groupCostRows(view, rows), pageSize))
	}
	return sections
}

func (v *visit) costSection(view costsView, total costs.Row, groups []costGroup, pageSize int) costSection {
	sums := make([]costs.Row, len(groups))
	var ranked []rankedRow
	for rank, group := range groups {
		sums[rank] = group.sum
		for _, row := range group.rows {
			ranked = append(ranked, rankedRow{Row: row, rank: rank})
		}
	}
	currency := total.Amount.Currency.Code
	section := costSection{
		View:       view,
		Currency:   currency,
		ID:         string(view.By) + "-" + currency,
		Total:      newCostRow(total, total),
		UseHeading: useHeading(total.UsedByUnit().Units()),
		Chart:      newCostChart(view.Range, view.By, sums),
		Causes:     causeRows(total.Comparison),
	}
	if view.LabelKey() != "" {
		section.ID = "label-" + currency
	}
	describe := func(each rankedRow) costRow {
		row := newCostRow(each.Row, total)
		row.Label = rowLabel(view.By, each.Row, 0)
		row.Meaning = meaningOf(view.By, each.Values[0])
		if view.Then != "" {
			row.Label += " · " + rowLabel(view.Then, each.Row, 1)
			row.Meaning = cmp.Or(row.Meaning, meaningOf(view.Then, each.Values[1]))
		}
		row.Link = view.drillLink(each.Values...)
		if section.Chart != nil && !view.By.IsTime() {
			row.Colour = colourOfRank(each.rank)
		}
		return row
	}
	if total.Comparison != nil {
		byChange := slices.Clone(ranked)
		slices.SortStableFunc(byChange, func(a, b rankedRow) int { return b.Change.Minor.CmpAbs(a.Change.Minor) })
		for _, mover := range byChange[:min(len(byChange), mostMovers)] {
			if !mover.Change.IsZero() {
				section.Movers = append(section.Movers, describe(mover))
			}
		}
		if view.ByChange {
			ranked = byChange
		}
	}
	section.Rows = mapPage(pageOf(v, section.ID, pageSize, ranked), describe)
	return section
}

// mapPage works only on the rows that show.
func mapPage[From, To any](page paged[From], convert func(From) To) paged[To] {
	mapped := paged[To]{First: page.First, Last: page.Last, Total: page.Total, Previous: page.Previous, Next: page.Next}
	for _, row := range page.Rows {
		mapped.Rows = append(mapped.Rows, convert(row))
	}
	return mapped
}

func newCostRow(row, total costs.Row) costRow {
	shown := costRow{
		Row:   row,
		Use:   report.CostUseCell(row, total.UsedByUnit().Units()),
		Share: chart.Share(chart.PlotAmount(row.Amount), chart.PlotAmount(total.Amount)),
	}
	if row.Comparison == nil {
		return shown
	}
	shown.ChangePercent = changePercent(row.Comparison)
	shown.ChangeTone = toneOfChange(row.Change.Minor.Sign())
	if len(row.Causes) > 0 {
		shown.MainCause = causeLabel(row.Causes[0])
	}
	return shown
}

func toneOfChange(sign int) string {
	switch {
	case sign > 0:
		return "rise"
	case sign < 0:
		return "fall"
	}
	return "level"
}

// causeRows draws rises to the right of the middle, and savings to the left.
func causeRows(comparison *costs.Comparison) []causeRow {
	if comparison == nil {
		return nil
	}
	largest := 0.0
	for _, cause := range comparison.Causes {
		largest = max(largest, math.Abs(chart.PlotAmount(cause.Amount)))
	}
	var rows []causeRow
	for _, cause := range comparison.Causes {
		length := chart.PlotAmount(cause.Amount) / largest / 2
		rows = append(rows, causeRow{
			Label:  causeLabel(cause),
			Amount: report.Signed(cause.Amount.String()),
			Tone:   toneOfChange(cause.Amount.Minor.Sign()),
			X:      chart.Percent(0.5 + min(0, length)),
			Width:  chart.Percent(math.Abs(length)),
		})
	}
	return rows
}

// useHeading names no unit where nothing was used, since the pools may count any.
func useHeading(units []catalog.Unit) string {
	if len(units) == 0 {
		return "Used"
	}
	return report.CostUseHeading(units)
}
