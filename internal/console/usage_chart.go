package console

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
)

// maxStepsOfThickLine is how many steps a thick line can have before it hides the areas.
const maxStepsOfThickLine = 40

var usageLegend = []chart.LegendKey{
	{Class: "reserved", Label: "Reserved in use"},
	{Class: "reserved-idle", Label: "Reserved idle"},
	{Class: "elastic", Label: "Elastic in use"},
	{Class: "elastic-idle", Label: "Elastic idle"},
	{Class: "line actual", Label: "Actual"},
	{Class: "line used", Label: "Used"},
	{Class: "line subscribed", Label: "Subscribed"},
	{Class: "line limit", Label: "Range"},
	{Class: "line assumed", Label: "Size assumed"},
	{Class: "gap", Label: "Usage missing"},
}

func (u *usageSeries) chart(zone *civil.Zone, unit catalog.Unit) *chart.Chart {
	used := u.used()
	label := "Actual, used and subscribed " + unit.Plural() + " over time"
	c := chart.OfCUs(label, unit, u.span, chart.HighestOf(u.actual, u.high, used))
	c.Legend = usageLegend
	c.AddTimeAxis(zone)
	u.drawSplit(c)
	c.AddLine("limit", u.low)
	c.AddLine("limit", u.high)
	c.AddLine("used", used)
	c.AddLine("subscribed", u.subscribed)
	if len(u.measured) > maxStepsOfThickLine {
		c.AddLine("actual thin", u.measured)
	} else {
		c.AddLine("actual", u.measured)
	}
	c.AddLine("assumed", u.assumed)
	c.AddBands("gap", u.missing)
	c.AddBands("assumed", u.assumed)
	for _, s := range u.slots {
		c.AddTimeTip(s.Span, zone, s.tipRows())
	}
	return c
}

var billedUseLegend = []chart.LegendKey{
	{Class: "reserved", Label: "Subscribed, in use"},
	{Class: "reserved-idle", Label: "Subscribed, idle"},
	{Class: "elastic", Label: "Billed by use"},
	{Class: "line used", Label: "Used"},
	{Class: "gap", Label: "Usage missing"},
}

// chartOfUse is for a pool that is billed by use, which has no size and no range.
func (u *usageSeries) chartOfUse(pool *catalog.Pool) *chart.Chart {
	used := u.used()
	// A slot can have both idle minutes and billed ones, and then stacks higher than its mean use.
	stacked := u.means(func(s slot) catalog.MilliCU { return s.usedSum + s.splitSum.ReservedIdle })
	label := "Used and subscribed " + pool.Unit.Plural() + " over time"
	c := chart.OfCUs(label, pool.Unit, u.span, chart.HighestOf(u.subscribed, stacked))
	c.Legend = billedUseLegend
	c.AddTimeAxis(pool.Zone)
	u.drawSplit(c)
	c.AddLine("used", used)
	c.AddBands("gap", u.missing)
	for _, s := range u.slots {
		c.AddTimeTip(s.Span, pool.Zone, s.tipRowsOfUse())
	}
	return c
}

func (s slot) tipRowsOfUse() chart.TipRows {
	var rows chart.TipRows
	if s.meteredMinutes > 0 {
		rows.Add("line used", "Used", tenths(s.mean(s.usedSum)))
		rows.Add("reserved", "Subscribed, in use", tenths(s.mean(s.splitSum.ReservedUsed)))
		rows.Add("reserved-idle", "Subscribed, idle", tenths(s.mean(s.splitSum.ReservedIdle)))
		rows.Add("elastic", "Billed by use", tenths(s.mean(s.splitSum.ElasticUsed)))
		rows.Add("", "Peak use", tenths(s.peakUsed))
	}
	if s.missingMinutes > 0 {
		rows.Add("gap", "Usage missing", report.Count(s.missingMinutes)+" min")
	}
	return rows
}

// drawSplit stacks the four parts of the size. The tallest area comes first, and each covers a part of the last.
func (u *usageSeries) drawSplit(c *chart.Chart) {
	upToReservedUsed := func(s slot) catalog.MilliCU { return s.splitSum.ReservedUsed }
	upToReservedIdle := func(s slot) catalog.MilliCU { return upToReservedUsed(s) + s.splitSum.ReservedIdle }
	upToElasticUsed := func(s slot) catalog.MilliCU { return upToReservedIdle(s) + s.splitSum.ElasticUsed }
	upToElasticIdle := func(s slot) catalog.MilliCU { return upToElasticUsed(s) + s.splitSum.ElasticIdle }
	c.AddArea("elastic-idle", u.means(upToElasticIdle))
	c.AddArea("elastic", u.means(upToElasticUsed))
	c.AddArea("reserved-idle", u.means(upToReservedIdle))
	c.AddArea("reserved", u.means(upToReservedUsed))
}

func (s slot) tipRows() chart.TipRows {
	var rows chart.TipRows
	rows.Add("line actual", "Actual", tenths(s.actualSum/catalog.MilliCU(s.minutes)))
	if s.meteredMinutes > 0 {
		rows.Add("line used", "Used", tenths(s.mean(s.usedSum)))
		rows.Add("reserved", "Reserved in use", tenths(s.mean(s.splitSum.ReservedUsed)))
		rows.Add("reserved-idle", "Reserved idle", tenths(s.mean(s.splitSum.ReservedIdle)))
		rows.Add("elastic", "Elastic in use", tenths(s.mean(s.splitSum.ElasticUsed)))
		rows.Add("elastic-idle", "Elastic idle", tenths(s.mean(s.splitSum.ElasticIdle)))
		rows.Add("", "Peak use", tenths(s.peakUsed))
	}
	rows.Add("line limit", "Range", cus(s.lastCapacity.Min.Floor())+"–"+cus(s.lastCapacity.Max.Floor()))
	if s.assumedMinutes > 0 {
		rows.Add("line assumed", "Size assumed", report.Count(s.assumedMinutes)+" min")
	}
	if s.missingMinutes > 0 {
		rows.Add("gap", "Usage missing", report.Count(s.missingMinutes)+" min")
	}
	return rows
}

// sparkline is the chart at the size of a table's cell, without axes.
func (u *usageSeries) sparkline() *chart.Chart {
	used := u.used()
	c := chart.NewSparkline(u.span, chart.HighestOf(u.actual, used))
	c.AddArea("reserved-idle", u.actual)
	c.AddArea("reserved", used)
	c.AddBands("gap", u.missing)
	return c
}
