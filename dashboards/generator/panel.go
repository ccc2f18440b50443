package generator

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// panel is one question, asked of either backend. A backend without a query leaves the panel out.
type panel struct {
	title, about string
	look         look
	unit         unit
	width        uint32 // of 24
	promQL       []query
	sql          string

	empty    string // shown in place of a missing value
	steps    []dashboard.Threshold
	mappings []dashboard.ValueMapping
	fields   []dashboard.DashboardFieldConfigSourceOverrides
}

// query is PromQL. In a table, its legend names the column of its values.
type query struct{ expr, legend string }

type unit struct {
	id       string
	decimals *float64
}

var (
	// Grafana takes no variable in a unit, so titles name the currency.
	money    = unit{"locale", new(2.0)}
	cus      = unit{id: "suffix: CU"}
	fraction = unit{"percentunit", new(1.0)}
	seconds  = unit{id: "s"}
	count    = unit{"none", new(0.0)}
	plain    = unit{id: "none"}
)

// placed is a panel on one backend's dashboard.
type placed struct {
	panel
	on      backend
	id      uint32
	targets []variants.Dataquery
}

func (p placed) Build() (dashboard.Panel, error) {
	built, err := p.look.builder(p.on).Build()
	if err != nil {
		return built, err
	}
	built.Id, built.Title, built.Description = &p.id, &p.title, &p.about
	built.Datasource, built.Targets = new(p.on.source()), p.targets
	built.GridPos = &dashboard.GridPos{W: p.width, H: p.look.height}
	if built.FieldConfig == nil {
		built.FieldConfig = dashboard.NewFieldConfigSource()
	}
	built.FieldConfig.Overrides = append([]dashboard.DashboardFieldConfigSourceOverrides{}, p.fields...)
	defaults := &built.FieldConfig.Defaults
	defaults.Unit, defaults.Decimals, defaults.Mappings = &p.unit.id, p.unit.decimals, p.mappings
	if p.empty != "" {
		defaults.NoValue = &p.empty
	}
	// Without steps of its own, Grafana turns everything above 80 red.
	defaults.Thresholds = &dashboard.ThresholdsConfig{Mode: dashboard.ThresholdsModeAbsolute, Steps: []dashboard.Threshold{{Color: "blue"}}}
	if p.steps != nil {
		defaults.Thresholds.Steps = p.steps
	}
	// Grafana drops the name of a lone bar, unless it is given one.
	if built.Type == "bargauge" {
		defaults.DisplayName = new("${__data.fields[0]}")
		if p.on == promQL {
			defaults.DisplayName = new("${__field.labels." + strings.Trim(p.promQL[0].legend, "{}") + "}")
		}
	}
	if p.look.tabular && p.on == promQL {
		built.Transformations = columns(p.promQL)
	}
	return built, nil
}

// columns joins instant queries on their labels.
func columns(queries []query) []dashboard.DataTransformerConfig {
	type organize struct {
		Exclude map[string]bool   `json:"excludeByName"`
		Rename  map[string]string `json:"renameByName"`
	}
	names := map[string]string{}
	for _, label := range []string{"Account", "Pool", "Queue", "Team", "Source", "Kind", "Driver"} {
		names[strings.ToLower(label)] = label
	}
	if len(queries) == 1 {
		names["Value"] = queries[0].legend
	} else {
		for i, q := range queries {
			names["Value #"+refID(i)] = q.legend
		}
	}
	return []dashboard.DataTransformerConfig{{Id: "merge", Options: struct{}{}}, {Id: "organize", Options: organize{map[string]bool{"Time": true}, names}}}
}

func redFrom(value float64) []dashboard.Threshold {
	return []dashboard.Threshold{{Color: "green"}, {Value: &value, Color: "red"}}
}

// state is how a value reads.
type state struct{ value, text, color string }

func states(all ...state) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for i, s := range all {
		options[s.value] = dashboard.ValueMappingResult{Text: &s.text, Color: &s.color, Index: new(int32(i))}
	}
	return []dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}}}
}

type (
	fields   = []dashboard.DashboardFieldConfigSourceOverrides
	property = dashboard.DynamicConfigValue
)

func field(name string, properties ...property) dashboard.DashboardFieldConfigSourceOverrides {
	return dashboard.DashboardFieldConfigSourceOverrides{Matcher: dashboard.MatcherConfig{Id: "byName", Options: name}, Properties: properties}
}

func colored(color string) property {
	return property{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &color}}
}

func (u unit) properties() []property {
	if u.decimals == nil {
		return []property{{Id: "unit", Value: u.id}}
	}
	return []property{{Id: "unit", Value: u.id}, {Id: "decimals", Value: *u.decimals}}
}

// reading shows a column's values as colored words.
func reading(name string, all ...state) dashboard.DashboardFieldConfigSourceOverrides {
	return field(name, property{Id: "mappings", Value: states(all...)}, property{Id: "custom.cellOptions", Value: map[string]string{"type": "color-text"}})
}
