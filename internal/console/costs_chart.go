package console

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/rating/costs"
	"poolmeter/rating/money"
)

// The longest ranges that get a bar for each day, and for each week.
const (
	mostDaysByDay  = 93
	mostDaysByWeek = 550
)

// costSeries is one colour of a chart, with an amount for each bar.
type costSeries struct {
	class, label string
	amounts      []money.Amount
}

// costBars are the days that each bar stands for, in order.
type costBars struct {
	step   string
	ranges []costs.Range
}

func newCostBars(dates costs.Range) costBars {
	bars := costBars{step: "day"}
	next := func(day civil.Date) civil.Date { return day + 1 }
	switch days := dates.To - dates.From; {
	case days > mostDaysByWeek:
		bars.step = "month"
		next = func(day civil.Date) civil.Date { return (day.Month() + 1).First() }
	case days > mostDaysByDay:
		bars.step = "week"
		next = func(day civil.Date) civil.Date { return day.Monday() + 7 }
	}
	for day := dates.From; day < dates.To; day = next(day) {
		bars.ranges = append(bars.ranges, costs.Range{From: day, To: min(next(day), dates.To)})
	}
	return bars
}

// series adds up rows of one currency.
func (b costBars) series(class, label string, rows []costs.Row) costSeries {
	series := costSeries{class: class, label: label, amounts: make([]money.Amount, len(b.ranges))}
	for i := range series.amounts {
		series.amounts[i] = money.Zero(rows[0].Amount.Currency)
	}
	for _, row := range rows {
		bar := 0
		for _, day := range row.Days {
			for bar < len(b.ranges)-1 && b.ranges[bar].To <= day.Day {
				bar++
			}
			sum := series.amounts[bar].Minor
			sum.Add(sum, day.Amount.Minor)
		}
	}
	return series
}

// colourOfRank returns the class of the row that has a place among the dearest.
func colourOfRank(rank int) string { return chart.SeriesClass(min(rank, chart.SeriesColours)) }

// newCostChart stacks rows of one currency, which come with the dearest first. It is nil if none has a day.
func newCostChart(dates costs.Range, by costs.Dimension, rows []costs.Row) *chart.Chart {
	if !slices.ContainsFunc(rows, func(row costs.Row) bool { return len(row.Days) > 0 }) {
		return nil
	}
	bars := newCostBars(dates)
	all := bars.allSeries(by, rows)
	heights := make([]float64, len(bars.ranges))
	hasCredit := false
	for _, series := range all {
		for i, amount := range series.amounts {
			heights[i] += max(0, chart.PlotAmount(amount))
			hasCredit = hasCredit || amount.Minor.Sign() < 0
		}
	}
	currency := rows[0].Amount.Currency.Code
	c := chart.New("Cost by "+bars.step, currency, 0, float64(len(heights)), slices.Max(heights))
	c.XUnit = "By " + bars.step + ", without manual lines"
	if hasCredit {
		c.XUnit += "; amounts below zero are not drawn"
	}
	drawStackedBars(c, all)
	bars.label(c, all)
	return c
}

// allSeries tells the dearest rows apart, and joins the others.
func (b costBars) allSeries(by costs.Dimension, rows []costs.Row) []costSeries {
	if by.IsTime() {
		return []costSeries{b.series(chart.SeriesClass(0), "Cost", rows)}
	}
	var all []costSeries
	var others []costs.Row
	for rank, row := range rows {
		switch {
		case len(row.Days) == 0:
		case rank < chart.SeriesColours || len(rows) == chart.SeriesColours+1:
			all = append(all, b.series(colourOfRank(rank), rowLabel(by, row, 0), rows[rank:rank+1]))
		default:
			others = append(others, row)
		}
	}
	if len(others) > 0 {
		all = append(all, b.series(colourOfRank(chart.SeriesColours), report.Plural(len(others), "other"), others))
	}
	return all
}

func drawStackedBars(c *chart.Chart, all []costSeries) {
	bases := make([]float64, len(all[0].amounts))
	for _, series := range all {
		tops := slices.Clone(bases)
		for i, amount := range series.amounts {
			tops[i] += max(0, chart.PlotAmount(amount))
		}
		c.AddBars(series.class, bases, tops)
		c.AddKey(series.class, series.label)
		bases = tops
	}
}

// label gives a chart its dates, and a tip for each bar.
func (b costBars) label(c *chart.Chart, all []costSeries) {
	const mostTicks = 8
	layout := "2 Jan"
	if b.step == "month" {
		layout = "Jan 2006"
	}
	barsApart := (len(b.ranges) + mostTicks - 1) / mostTicks
	for i, dates := range b.ranges {
		middle := float64(i) + 0.5
		if i%barsApart == 0 {
			c.AddXTick(middle, formatDate(dates.From, layout))
		}
		var rows chart.TipRows
		total := money.Zero(all[0].amounts[i].Currency)
		for _, series := range all {
			total = total.Plus(series.amounts[i])
			if len(all) > 1 && !series.amounts[i].IsZero() {
				rows.Add(series.class, series.label, amount(series.amounts[i]))
			}
		}
		rows.Add("", "Total", amount(total))
		c.AddTip(middle, rangeLabel(dates)+" · "+c.Unit, rows)
	}
}
