// Package chart works out the geometry of the console's SVG charts.
package chart

import (
	"encoding/json"
	"fmt"
	"math"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/rating/money"
)

// Chart is the geometry of one SVG chart. Its floats only place things: every figure that shows is given as text.
type Chart struct {
	Label, Unit, XUnit string
	XTicks, YTicks     []Tick
	Layers             []Layer
	Bands              []Band
	Marks              []Mark
	Legend             []LegendKey
	// Now is where the present lies, if it is marked.
	Now string

	tips []tip
	// These are the values at the chart's edges. Its bottom is zero.
	left, right, top float64
}

// Tick is a label on an axis. Here and below, a position is a percentage, and a Class is one of CSS.
type Tick struct {
	At, Label string
	Minor     bool // left out on a narrow screen
}

// Layer is an area or a line.
type Layer struct{ Class, Path string }

// Band marks a stretch of the x axis.
type Band struct{ Class, X, Width string }

// Mark is a labelled point.
type Mark struct{ Class, X, Y, Label string }

// LegendKey says what a class stands for.
type LegendKey struct{ Class, Label string }

// New makes a y axis from zero to a round number above the highest value.
func New(label, unit string, left, right, highest float64) *Chart {
	step := tickStep(highest)
	c := &Chart{
		Label: label,
		Unit:  unit,
		left:  left,
		right: max(right, left+1),
		top:   step * (math.Floor(highest/step) + 1),
	}
	for value := 0.0; value <= c.top; value += step {
		c.YTicks = append(c.YTicks, Tick{At: Percent(c.y(value)), Label: report.Count(int64(value))})
	}
	return c
}

// NewSparkline makes a chart over time that fits a table's cell, and has no axes.
func NewSparkline(span civil.Span, highest catalog.MilliCU) *Chart {
	const headroom = 1.05
	return &Chart{left: float64(span.From), right: float64(span.To), top: max(1, headroom*PlotCU(highest))}
}

// tickStep returns 1, 2 or 5 times a power of ten, so that at most six steps reach a value.
func tickStep(highest float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(max(1, highest/5))))
	for _, factor := range []float64{1, 2, 5} {
		if highest/(power*factor) <= 6 {
			return power * factor
		}
	}
	return power * 10
}

// OfCUs makes a chart of CUs over time.
func OfCUs(label string, unit catalog.Unit, span civil.Span, highest catalog.MilliCU) *Chart {
	return New(label, unit.Plural(), float64(span.From), float64(span.To), PlotCU(highest))
}

// PlotCU returns a measurement as a value to draw.
func PlotCU(cu catalog.MilliCU) float64 { return float64(cu) / 1000 }

// PlotAmount returns money as a value to draw.
func PlotAmount(a money.Amount) float64 {
	approximately, _ := a.Rat().Float64()
	return approximately
}

// Percent prints a fraction as a position or a length.
func Percent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

// Share is the length of a bar as a percentage, from 0 to 100.
func Share(part, whole float64) string {
	if whole <= 0 {
		return Percent(0)
	}
	return Percent(max(0, min(1, part/whole)))
}

// X returns how far a value lies from the left edge, as a fraction of the width.
func (c *Chart) X(value float64) float64 { return (value - c.left) / (c.right - c.left) }

// y returns how far a value lies from the top edge, as a fraction of the height.
func (c *Chart) y(value float64) float64 { return 1 - value/c.top }

// XOfTime is X for an instant.
func (c *Chart) XOfTime(t civil.Instant) float64 { return c.X(float64(t)) }

// AddXTick labels a value of the x axis.
func (c *Chart) AddXTick(value float64, label string) {
	everyOther := len(c.XTicks)%2 == 1
	c.XTicks = append(c.XTicks, Tick{At: Percent(c.X(value)), Label: label, Minor: everyOther})
}

// AddTimeAxis labels the x axis with hours or days.
func (c *Chart) AddTimeAxis(zone *civil.Zone) {
	c.XUnit = "Time in " + zone.String()
	span := civil.Span{From: civil.Instant(c.left), To: civil.Instant(c.right)}
	daysApart, hoursApart := tickSpacing(span)
	previous := civil.Dawn
	for date := zone.Date(span.From); date <= zone.Date(span.To); date++ {
		if date%daysApart != 0 {
			continue
		}
		for hour := int64(0); hour < 24; hour += hoursApart {
			t := zone.At(date, hour*civil.Hour)
			// An hour that the clocks skip can fall on the same instant as the next.
			if t < span.From || t > span.To || t <= previous {
				continue
			}
			layout := "15:04"
			if hour == 0 {
				layout = "2 Jan"
			}
			c.AddXTick(float64(t), zone.Time(t).Format(layout))
			previous = t
		}
	}
}

// tickSpacing gives a span about eight ticks: at full hours if it is short, and otherwise at midnights.
func tickSpacing(span civil.Span) (daysApart civil.Date, hoursApart int64) {
	const ticks = 8
	if span.Seconds() >= 2*civil.Day {
		return civil.Date(1 + span.Seconds()/(ticks*civil.Day)), 24
	}
	// With two hours more, a day that loses an hour is spaced like any other.
	return 1, max(1, (span.Seconds()+2*civil.Hour)/(ticks*civil.Hour))
}

// AddKey adds an entry to the legend.
func (c *Chart) AddKey(class, label string) {
	c.Legend = append(c.Legend, LegendKey{Class: class, Label: label})
}

// tip is what shows when the pointer is nearest to X, a fraction of the width.
type tip struct {
	X     float64 `json:"x"`
	Title string  `json:"title"`
	Rows  TipRows `json:"rows"`
}

// TipRows has lists in place of objects, which keeps a page with hundreds of tips small.
type TipRows [][3]string

// Add appends a row. Its class is that of a key in the legend, or empty.
func (rows *TipRows) Add(class, label, value string) {
	*rows = append(*rows, [3]string{class, label, value})
}

// AddTip adds what shows when the pointer is at a value of the x axis.
func (c *Chart) AddTip(value float64, title string, rows TipRows) {
	rounded := math.Round(c.X(value)*1e4) / 1e4
	c.tips = append(c.tips, tip{X: rounded, Title: title, Rows: rows})
}

// AddTimeTip adds a tip in the middle of a span.
func (c *Chart) AddTimeTip(span civil.Span, zone *civil.Zone, rows TipRows) {
	day := zone.Time(span.From).Format("Mon 2 Jan")
	title := fmt.Sprintf("%s, %s · %s", day, ClockRange(span, zone), c.Unit)
	c.AddTip(float64(span.From+span.To)/2, title, rows)
}

// Tips is the JSON from which the script shows them.
func (c *Chart) Tips() (string, error) {
	text, err := json.Marshal(c.tips)
	return string(text), err
}

// ClockRange prints the times of day at which a span starts and ends.
func ClockRange(span civil.Span, zone *civil.Zone) string {
	return zone.Time(span.From).Format("15:04") + "–" + zone.Time(span.To).Format("15:04")
}
