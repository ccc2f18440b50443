package generator

import (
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
	overTime, tabular bool
	height            uint32
	builder           func(backend) drawn
}

type drawn = cog.Builder[dashboard.Panel]

var (
	figure = look{height: 4, builder: func(backend) drawn {
		return stat.NewPanelBuilder().GraphMode(common.BigValueGraphModeNone).TextMode(common.BigValueTextModeValue).
			Orientation(common.VizOrientationAuto).ReduceOptions(last())
	}}
	ranking    = look{height: 9, builder: func(on backend) drawn { return bars(on) }}
	percentage = look{height: 9, builder: func(on backend) drawn { return bars(on).Max(1) }}
	grid       = look{tabular: true, height: 9, builder: func(backend) drawn {
		return table.NewPanelBuilder().Filterable(true).Align(common.FieldTextAlignmentAuto)
	}}

	lines   = look{overTime: true, height: 9, builder: func(backend) drawn { return graph("mean", "max").Interval("1m") }}
	rising  = look{overTime: true, height: 9, builder: func(backend) drawn { return graph("lastNotNull").Interval("1h") }}
	stacked = look{overTime: true, height: 9, builder: func(backend) drawn {
		return graph("mean", "max").Interval("1m").Stacking(stacking()).FillOpacity(60)
	}}
	// daily allows so many points that a step stays one day.
	daily = look{overTime: true, height: 9, builder: func(backend) drawn {
		return graph("sum").Interval("1d").MaxDataPoints(10000).Stacking(stacking()).FillOpacity(80).
			DrawStyle(common.GraphDrawStyleBars).BarAlignment(common.BarAlignmentAfter)
	}}
	timeline = look{overTime: true, height: 9, builder: func(backend) drawn {
		// Colors by threshold would hide the names of the states.
		return statetimeline.NewPanelBuilder().Interval("1m").FillOpacity(80).ColorScheme(palette()).Legend(legend()).Tooltip(tooltip())
	}}
)

func last() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})
}

// bars draws a bar for each series of PromQL, or each row of SQL.
func bars(on backend) *bargauge.PanelBuilder {
	return bargauge.NewPanelBuilder().Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
		MaxVizHeight(40).Sizing(common.BarGaugeSizingManual).Min(0).ReduceOptions(last().Values(on == timescale).Limit(1000)).
		Legend(legend().ShowLegend(false))
}

func graph(totals ...string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().AxisSoftMin(0).LineWidth(1).ShowPoints(common.VisibilityModeNever).ColorScheme(palette()).Tooltip(tooltip()).
		Legend(legend().DisplayMode(common.LegendDisplayModeTable).Placement(common.LegendPlacementRight).Calcs(totals))
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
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

var dashed = property{Id: "custom.lineStyle", Value: common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}}}
