package console

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
)

// canvas is the width and height in which paths are drawn. They are stretched to the page; text is placed by percentages.
const canvas = 1000

// chart is the geometry of one SVG chart. Its floats only place things: every figure that shows is given as text.
type chart struct {
	Label, Unit, XUnit string
	XTicks, YTicks     []tick
	Layers             []layer
	Bands              []band
	Marks              []mark
	Legend             []legendKey
	Now                string // where the present lies, if in the chart

	tips          []tip
	from, to, top float64
}

type (
	tick struct {
		At, Label string
		Minor     bool // left out on a narrow screen
	}
	layer     struct{ Class, Path string }
	band      struct{ Class, X, Width string }
	mark      struct{ Class, X, Y, Label string }
	legendKey struct{ Class, Label string }

	// tip is what hovering shows, for the share X of the width that lies nearest.
	tip struct {
		X     float64  `json:"x"`
		Title string   `json:"title"`
		Rows  []tipRow `json:"rows"`
	}
	// tipRow is a legend's class, a label and a value.
	tipRow [3]string
)

// newChart makes axes from zero to a round number above the highest value.
func newChart(label, unit string, from, to, highest float64) *chart {
	step := math.Pow(10, math.Floor(math.Log10(max(1, highest/5))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if highest/(step*factor) <= 6 {
			step *= factor
			break
		}
	}
	c := &chart{Label: label, Unit: unit, from: from, to: max(to, from+1), top: step * (math.Floor(highest/step) + 1)}
	for value := 0.0; value <= c.top; value += step {
		c.YTicks = append(c.YTicks, tick{At: percent(c.y(value)), Label: report.Count(int64(value))})
	}
	return c
}

func newCUChart(label string, span civil.Span, highest catalog.MilliCU) *chart {
	return newChart(label, "CUs", float64(span.From), float64(span.To), height(highest))
}

func height(cu catalog.MilliCU) float64 { return float64(cu) / 1000 }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func (c *chart) x(value float64) float64 { return (value - c.from) / (c.to - c.from) }

func (c *chart) y(value float64) float64 { return 1 - value/c.top }

func (c *chart) when(t civil.Instant) float64 { return c.x(float64(t)) }

func (c *chart) addXTick(value float64, label string) {
	c.XTicks = append(c.XTicks, tick{percent(c.x(value)), label, len(c.XTicks)%2 == 1})
}

// addClock labels the x axis with hours or days.
func (c *chart) addClock(zone *civil.Zone, now civil.Instant) {
	span := civil.Span{From: civil.Instant(c.from), To: civil.Instant(c.to)}
	hoursApart, daysApart := int64(24), civil.Date(1+span.Seconds()/(8*civil.Day))
	if span.Seconds() < 2*civil.Day {
		hoursApart = max(1, (span.Seconds()+2*civil.Hour)/(8*civil.Hour))
	}
	last := civil.Dawn
	for date := zone.Date(span.From); date <= zone.Date(span.To); date++ {
		for hour := int64(0); hour < 24 && date%daysApart == 0; hour += hoursApart {
			t, layout := zone.At(date, hour*civil.Hour), "15:04"
			if hour == 0 {
				layout = "2 Jan"
			}
			if span.From <= t && t <= span.To && t > last {
				c.addXTick(float64(t), zone.Time(t).Format(layout))
				last = t
			}
		}
	}
	if c.XUnit = "Time in " + zone.String(); span.Contains(now) {
		c.Now = percent(c.when(now))
	}
}

// level is a value that holds for a time.
type level struct {
	civil.Span
	CU catalog.MilliCU
}

// steps are levels in order, perhaps with gaps.
type steps []level

func (s *steps) add(span civil.Span, cu catalog.MilliCU) {
	if n := len(*s); n > 0 && (*s)[n-1].To == span.From && (*s)[n-1].CU == cu {
		(*s)[n-1].To = span.To
	} else {
		*s = append(*s, level{span, cu})
	}
}

func highestOf(all ...steps) (highest catalog.MilliCU) {
	for _, s := range all {
		for _, l := range s {
			highest = max(highest, l.CU)
		}
	}
	return highest
}

func (c *chart) addLine(class string, s steps) { c.addSteps("line "+class, s, false) }

func (c *chart) addArea(class string, s steps) { c.addSteps("area "+class, s, true) }

func (c *chart) addSteps(class string, s steps, filled bool) {
	var path strings.Builder
	for i, l := range s {
		x, y := canvas*c.when(l.From), canvas*c.y(height(l.CU))
		switch {
		case i > 0 && s[i-1].To == l.From:
			fmt.Fprintf(&path, "V%.1f", y)
		case filled:
			fmt.Fprintf(&path, "M%.2f %dV%.1f", x, canvas, y)
		default:
			fmt.Fprintf(&path, "M%.2f %.1f", x, y)
		}
		fmt.Fprintf(&path, "H%.2f", canvas*c.when(l.To))
		if filled && (i == len(s)-1 || s[i+1].From != l.To) {
			fmt.Fprintf(&path, "V%dZ", canvas)
		}
	}
	if len(s) > 0 {
		c.Layers = append(c.Layers, layer{class, path.String()})
	}
}

// addCurve joins points of x and y.
func (c *chart) addCurve(class string, points [][2]float64) {
	parts := make([]string, len(points))
	for i, point := range points {
		parts[i] = fmt.Sprintf("%.1f %.1f", canvas*c.x(point[0]), canvas*c.y(point[1]))
	}
	c.Layers = append(c.Layers, layer{"line " + class, "M" + strings.Join(parts, "L")})
}

// addBands marks stretches of time. Each is wide enough to see, and those that would touch are one.
func (c *chart) addBands(class string, marked steps) {
	least := int64(c.to-c.from) / 300
	spans := make([]civil.Span, len(marked))
	for i, l := range marked {
		spans[i] = civil.Span{From: l.From, To: max(l.To, l.From.Add(least))}
	}
	for _, span := range civil.NewSet(spans...) {
		c.Bands = append(c.Bands, band{class, percent(c.when(span.From)), percent(min(1, c.when(span.To)) - c.when(span.From))})
	}
}

func (c *chart) addKey(class, label string) { c.Legend = append(c.Legend, legendKey{class, label}) }

func (c *chart) addTip(at float64, title string, rows ...tipRow) {
	c.tips = append(c.tips, tip{math.Round(c.x(at)*1e4) / 1e4, title, rows})
}

// addTimeTip adds a tip for a span on a clock.
func (c *chart) addTimeTip(span civil.Span, zone *civil.Zone, rows ...tipRow) {
	c.addTip(float64(span.From+span.To)/2, zone.Time(span.From).Format("Mon 2 Jan, 15:04")+"–"+zone.Time(span.To).Format("15:04")+" · "+c.Unit, rows...)
}

// Tips is what the script shows on hover.
func (c *chart) Tips() (string, error) {
	text, err := json.Marshal(c.tips)
	return string(text), err
}

// share is the width of a bar, up to the whole.
func share(part, whole float64) string {
	if whole <= 0 {
		return percent(0)
	}
	return percent(max(0, min(1, part/whole)))
}
