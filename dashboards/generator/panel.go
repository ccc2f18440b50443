package generator

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// panel defines one panel for both backends. A backend for which it has no query leaves it out.
type panel struct {
	title, description string
	look               look
	unit               unit
	width              uint32 // a row is 24 wide
	promQL             []query
	sql                string

	ifEmpty    string // shown in place of a missing value
	thresholds []dashboard.Threshold
	mappings   []dashboard.ValueMapping
	styles     []fieldStyle
}

// query is in PromQL. In a table, its legend names the column of its values.
type query struct{ expr, legend string }

// panelBuilder builds a panel for one backend's dashboard.
type panelBuilder struct {
	panel
	backend backend
	id      uint32
	targets []variants.Dataquery
}

func (p panelBuilder) Build() (dashboard.Panel, error) {
	built, err := p.look.draw(p.backend).Build()
	if err != nil {
		return dashboard.Panel{}, err
	}
	built.Id = &p.id
	built.Title = &p.title
	built.Description = &p.description
	built.Datasource = new(p.backend.dataSource())
	built.Targets = p.targets
	built.GridPos = &dashboard.GridPos{W: p.width, H: p.look.height}
	if built.FieldConfig == nil {
		built.FieldConfig = dashboard.NewFieldConfigSource()
	}
	p.configureFields(built.FieldConfig)
	if built.Type == "bargauge" {
		// Grafana drops the name of a lone bar, unless it is given one.
		built.FieldConfig.Defaults.DisplayName = new(p.barName())
	}
	if p.look.byDay {
		built.Transformations = columnForEachName()
	} else if p.look.tabular && p.backend == promQL {
		built.Transformations = joinIntoTable(p.promQL)
	}
	return built, nil
}

func (p panel) configureFields(config *dashboard.FieldConfigSource) {
	config.Overrides = append([]fieldStyle{}, p.styles...) // Never null in JSON.
	defaults := &config.Defaults
	defaults.Unit = &p.unit.id
	defaults.Decimals = p.unit.decimals
	defaults.Mappings = p.mappings
	if p.ifEmpty != "" {
		defaults.NoValue = &p.ifEmpty
	}
	thresholds := p.thresholds
	if thresholds == nil {
		// With no thresholds at all, Grafana turns everything above 80 red.
		thresholds = []dashboard.Threshold{{Color: "blue"}}
	}
	defaults.Thresholds = &dashboard.ThresholdsConfig{Mode: dashboard.ThresholdsModeAbsolute, Steps: thresholds}
}

// barName names a bar by the label in its legend, or in SQL by the first column.
func (p panelBuilder) barName() string {
	if p.backend == timescale {
		return "${__data.fields[0]}"
	}
	label := strings.Trim(p.promQL[0].legend, "{}")
	return "${__field.labels." + label + "}"
}

// columnForEachName leaves a row for each day, in order.
func columnForEachName() []dashboard.DataTransformerConfig {
	type sortField struct {
		Field string `json:"field"`
	}
	matrix := map[string]string{"rowField": "day", "columnField": "name", "valueField": "Value", "emptyValue": "null"}
	return []dashboard.DataTransformerConfig{
		{Id: "sortBy", Options: map[string][]sortField{"sort": {{Field: "day"}}}},
		{Id: "groupingToMatrix", Options: matrix},
	}
}

// joinIntoTable joins instant queries on their labels, and gives the columns their headings.
func joinIntoTable(queries []query) []dashboard.DataTransformerConfig {
	type organizeOptions struct {
		Exclude map[string]bool   `json:"excludeByName"`
		Rename  map[string]string `json:"renameByName"`
	}
	organize := organizeOptions{Exclude: map[string]bool{"Time": true}, Rename: columnHeadings(queries)}
	return []dashboard.DataTransformerConfig{
		{Id: "merge", Options: struct{}{}},
		{Id: "organize", Options: organize},
	}
}

// columnHeadings maps Grafana's own names for the columns to those that the viewer sees.
func columnHeadings(queries []query) map[string]string {
	headings := map[string]string{}
	for _, heading := range []string{
		"Account", "Pool", "Queue", "Team", "User", "Source", "Kind", "Driver",
		"Month", "Currency", "Package", "Severity", "Detail",
	} {
		label := strings.ToLower(heading)
		headings[label] = heading
	}
	if len(queries) == 1 {
		headings["Value"] = queries[0].legend
		return headings
	}
	for i, query := range queries {
		headings["Value #"+refID(i)] = query.legend
	}
	return headings
}
