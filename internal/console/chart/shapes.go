package chart

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// canvas is the width and height in which paths are drawn. The page stretches them to fit.
const canvas = 1000

// Level is a value that holds for a time.
type Level struct {
	civil.Span
	CU catalog.MilliCU
}

// Steps are levels in order of time, perhaps with gaps.
type Steps []Level

// Add appends a level, or lengthens the last if it is the same.
func (s *Steps) Add(span civil.Span, cu catalog.MilliCU) {
	if len(*s) > 0 {
		last := &(*s)[len(*s)-1]
		if last.To == span.From && last.CU == cu {
			last.To = span.To
			return
		}
	}
	*s = append(*s, Level{Span: span, CU: cu})
}

// Minutes adds up the time that the levels hold.
func (s Steps) Minutes() int64 {
	var minutes int64
	for _, l := range s {
		minutes += l.Seconds() / civil.Minute
	}
	return minutes
}

// HighestOf returns the highest level.
func HighestOf(all ...Steps) catalog.MilliCU {
	var highest catalog.MilliCU
	for _, s := range all {
		for _, l := range s {
			highest = max(highest, l.CU)
		}
	}
	return highest
}

// AddLine draws steps as a line.
func (c *Chart) AddLine(class string, s Steps) { c.addLayer("line "+class, c.stepPath(s, false)) }

// AddArea fills the space below steps.
func (c *Chart) AddArea(class string, s Steps) { c.addLayer("area "+class, c.stepPath(s, true)) }

func (c *Chart) addLayer(class, path string) {
	if path != "" {
		c.Layers = append(c.Layers, Layer{Class: class, Path: path})
	}
}

// stepPath returns an SVG path that breaks at each gap. If it is filled, each piece stands on the chart's bottom.
func (c *Chart) stepPath(s Steps, filled bool) string {
	var path strings.Builder
	for i, l := range s {
		x := canvas * c.XOfTime(l.From)
		y := canvas * c.y(PlotCU(l.CU))
		startsPiece := i == 0 || s[i-1].To != l.From
		endsPiece := i == len(s)-1 || s[i+1].From != l.To
		switch {
		case !startsPiece:
			fmt.Fprintf(&path, "V%.1f", y)
		case filled:
			fmt.Fprintf(&path, "M%.2f %dV%.1f", x, canvas, y)
		default:
			fmt.Fprintf(&path, "M%.2f %.1f", x, y)
		}
		fmt.Fprintf(&path, "H%.2f", canvas*c.XOfTime(l.To))
		if filled && endsPiece {
			fmt.Fprintf(&path, "V%dZ", canvas)
		}
	}
	return path.String()
}

// AddBars draws a bar from each base to its top. The first stands between 0 and 1 on the x axis.
func (c *Chart) AddBars(class string, bases, tops []float64) {
	const margin = 0.12 // of a bar's place, on each side
	var path strings.Builder
	for i, base := range bases {
		if tops[i] <= base {
			continue
		}
		left := canvas * c.X(float64(i)+margin)
		right := canvas * c.X(float64(i+1)-margin)
		bottom := canvas * c.y(base)
		fmt.Fprintf(&path, "M%.2f %.1fV%.1fH%.2fV%.1fZ", left, bottom, canvas*c.y(tops[i]), right, bottom)
	}
	c.addLayer("area "+class, path.String())
}

// Point is a pair of values.
type Point struct{ X, Y float64 }

// AddCurve joins points with straight lines.
func (c *Chart) AddCurve(class string, points []Point) {
	corners := make([]string, len(points))
	for i, p := range points {
		corners[i] = fmt.Sprintf("%.1f %.1f", canvas*c.X(p.X), canvas*c.y(p.Y))
	}
	c.addLayer("line "+class, "M"+strings.Join(corners, "L"))
}

// AddMark puts a labelled dot on a point.
func (c *Chart) AddMark(class string, at Point, label string) {
	c.Marks = append(c.Marks, Mark{Class: class, X: Percent(c.X(at.X)), Y: Percent(c.y(at.Y)), Label: label})
}

// AddBands marks stretches of time. Each is wide enough to see, and those that would touch are one.
func (c *Chart) AddBands(class string, marked Steps) {
	shortestSeconds := int64(c.right-c.left) / 300
	spans := make([]civil.Span, len(marked))
	for i, l := range marked {
		spans[i] = civil.Span{From: l.From, To: max(l.To, l.From.Add(shortestSeconds))}
	}
	for _, span := range civil.NewSet(spans...) {
		start := c.XOfTime(span.From)
		end := min(1, c.XOfTime(span.To))
		c.Bands = append(c.Bands, Band{Class: class, X: Percent(start), Width: Percent(end - start)})
	}
}

// SeriesColours is how many queues or plans a chart tells apart. The others share one more colour.
const SeriesColours = 6

// SeriesClass returns the class of a colour, from 0 to SeriesColours.
func SeriesClass(index int) string { return fmt.Sprint("series-", index) }
