package generator

import (
	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// look is a way to draw a panel, and the shape of data that it needs.
type look struct {
	overTime bool // it needs series, and not single values
	tabular  bool
	byDay    bool // its table has the columns day, name and Value
	height   uint32
	draw     func(backend) drawing
}

type drawing = cog.Builder[dashboard.Panel]

const (
	lowPanel  = 4
	tallPanel = 9
)

var (
	bigNumber      = look{height: lowPanel, draw: drawBigNumber}
	rankedBars     = look{height: tallPanel, draw: drawRankedBars}
	percentageBars = look{height: tallPanel, draw: drawPercentageBars}
	dataTable      = look{height: tallPanel, tabular: true, draw: drawTable}
	lines          = look{height: tallPanel, overTime: true, draw: drawLines}
	hourlyTotals   = look{height: tallPanel, overTime: true, draw: drawHourlyTotals}
	stackedAreas   = look{height: tallPanel, overTime: true, draw: drawStackedAreas}
	dailyBars      = look{height: tallPanel, tabular: true, byDay: true, draw: drawDailyBars}
	stateTimeline  = look{height: tallPanel, overTime: true, draw: drawStateTimeline}
)

func drawBigNumber(backend) drawing {
	return stat.NewPanelBuilder().
		GraphMode(common.BigValueGraphModeNone).
		TextMode(common.BigValueTextModeValue).
		Orientation(common.VizOrientationAuto).
		ReduceOptions(lastValue())
}

func drawRankedBars(b backend) drawing { return bars(b) }

func drawPercentageBars(b backend) drawing { return bars(b).Max(1) }

func drawTable(backend) drawing {
	return table.NewPanelBuilder().Filterable(true).Align(common.FieldTextAlignmentAuto)
}

func drawLines(backend) drawing { return graph("mean", "max").Interval("1m") }

func drawHourlyTotals(backend) drawing {
	return graph("lastNotNull").Interval("1h").SpanNulls(common.BoolOrFloat64{Bool: new(true)})
}

func drawStackedAreas(backend) drawing {
	return graph("mean", "max").Interval("1m").Stacking(stacking()).FillOpacity(60)
}

// drawDailyBars has dates for categories and no time axis, since that would be on the viewer's clock.
func drawDailyBars(backend) drawing {
	return barchart.NewPanelBuilder().
		Orientation(common.VizOrientationVertical).
		Stacking(common.StackingModeNormal).
		ShowValue(common.VisibilityModeNever).
		XTickLabelSpacing(100).
		FillOpacity(80).
		ColorScheme(palette()).
		Tooltip(tooltip()).
		Legend(legendWith("sum"))
}

func drawStateTimeline(backend) drawing {
	return statetimeline.NewPanelBuilder().
		Interval("1m").
		FillOpacity(80).
		ColorScheme(palette()). // Colors by threshold would hide the names of the states.
		Legend(legend()).
		Tooltip(tooltip())
}

// bars draws a bar for each series of PromQL, or each row of SQL.
func bars(b backend) *bargauge.PanelBuilder {
	barPerRow := b == timescale
	return bargauge.NewPanelBuilder().
		Orientation(common.VizOrientationHorizontal).
		DisplayMode(common.BarGaugeDisplayModeBasic).
		MaxVizHeight(40).
		Sizing(common.BarGaugeSizingManual).
		Min(0).
		ReduceOptions(lastValue().Values(barPerRow).Limit(1000)).
		Legend(legend().ShowLegend(false))
}

// graph draws series over time. Its legend has a column for each summary, such as "mean".
func graph(summaries ...string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().
		AxisSoftMin(0).
		LineWidth(1).
		ShowPoints(common.VisibilityModeNever).
		ColorScheme(palette()).
		Tooltip(tooltip()).
		Legend(legendWith(summaries...))
}

func legendWith(summaries ...string) *common.VizLegendOptionsBuilder {
	return legend().DisplayMode(common.LegendDisplayModeTable).Placement(common.LegendPlacementRight).Calcs(summaries)
}

func lastValue() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().
		ShowLegend(true).
		DisplayMode(common.LegendDisplayModeList).
		Placement(common.LegendPlacementBottom)
}

func tooltip() *common.VizTooltipOptionsBuilder {
	return common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)
}

func stacking() *common.StackingConfigBuilder {
	return common.NewStackingConfigBuilder().Mode(common.StackingModeNormal).Group("A")
}

func palette() *dashboard.FieldColorBuilder {
	return dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassic)
}
