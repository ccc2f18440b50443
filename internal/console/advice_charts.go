package console

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/meter"
	"poolmeter/rating/advisor"
)

// costCurveChart draws what each size of subscription would have cost.
func costCurveChart(s *advisor.Subscription, unit catalog.Unit) *chart.Chart {
	// Labels that are closer than this fraction of the width would overlap.
	const minTickDistance = 0.06
	byCost := func(a, b advisor.Point) int { return a.Cost.Minor.Cmp(b.Cost.Minor) }
	highest := slices.MaxFunc(s.Curve, byCost).Cost
	smallest := float64(s.Curve[0].CU)
	largest := float64(s.Curve[len(s.Curve)-1].CU)
	label := "The cost of the range by subscribed " + unit.Plural()
	c := chart.New(label, highest.Currency.Code, smallest, largest, chart.PlotAmount(highest))
	c.XUnit = "Subscribed " + unit.Plural()

	var points []chart.Point
	lastTick := -1.0
	for _, size := range s.Curve {
		at := chart.Point{X: float64(size.CU), Y: chart.PlotAmount(size.Cost)}
		points = append(points, at)
		class, markLabel := markOfSize(s, size.CU)
		c.AddMark(class, at, markLabel)
		if c.X(at.X)-lastTick >= minTickDistance {
			c.AddXTick(at.X, cus(size.CU))
			lastTick = c.X(at.X)
		}
		var rows chart.TipRows
		rows.Add("", "Cost", amount(size.Cost)+" "+c.Unit)
		c.AddTip(at.X, cus(size.CU)+" "+unit.Plural()+" subscribed", rows)
	}
	c.AddCurve("curve", points)
	return c
}

func markOfSize(s *advisor.Subscription, cu catalog.CU) (class, label string) {
	switch {
	case cu == s.Best.CU && cu == s.Current.CU:
		return "point best", "Held, and cheapest"
	case cu == s.Best.CU:
		return "point best", "Cheapest"
	case cu == s.Current.CU:
		return "point current", "Held"
	}
	return "point", ""
}

// profileChart draws the current and the proposed size over the use that was recorded.
func profileChart(profile []advisor.ProfileStep, zone *civil.Zone, unit catalog.Unit) *chart.Chart {
	var used, missing, current, proposed chart.Steps
	for _, step := range profile {
		if step.PeakUsed == meter.Missing {
			missing.Add(step.Span, 0)
		} else {
			used.Add(step.Span, step.PeakUsed)
		}
		current.Add(step.Span, step.CurrentCU.Milli())
		proposed.Add(step.Span, step.ProposedCU.Milli())
	}
	span := profile[0].Hull(profile[len(profile)-1].Span)
	highest := chart.HighestOf(used, current, proposed)
	c := chart.OfCUs("The proposed and the current size over real usage", unit, span, highest)
	c.AddTimeAxis(zone)
	c.AddArea("reserved-idle", used)
	c.AddLine("actual thin", current)
	c.AddLine("proposed", proposed)
	c.AddBands("gap", missing)
	c.AddKey("reserved-idle", "Peak use")
	c.AddKey("line actual thin", "Current size")
	c.AddKey("line proposed", "Proposed size")
	c.AddKey("gap", "Usage missing")
	for _, step := range profile {
		var rows chart.TipRows
		rows.Add("reserved-idle", "Peak use", measured(step.PeakUsed))
		rows.Add("line actual", "Current", cus(step.CurrentCU))
		rows.Add("line proposed", "Proposed", cus(step.ProposedCU))
		c.AddTimeTip(step.Span, zone, rows)
	}
	return c
}
