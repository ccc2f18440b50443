package generator

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// unit says how Grafana prints a number.
type unit struct {
	id       string
	decimals *float64 // nil leaves them to Grafana
}

var (
	// Grafana takes no variable in a unit, so titles name the currency.
	money = unit{id: "locale", decimals: new(2.0)}
	// exactMoney suits every currency, since some have three places.
	exactMoney = unit{id: "locale", decimals: new(3.0)}
	// Nor can they name what a pool counts.
	cus      = unit{id: "none"}
	cuHours  = unit{id: "none", decimals: new(1.0)}
	fraction = unit{id: "percentunit", decimals: new(1.0)}
	seconds  = unit{id: "s"}
	duration = unit{id: "dtdurations"}
	count    = unit{id: "none", decimals: new(0.0)}
	plain    = unit{id: "none"}
	verbatim = unit{id: "string"}
	// dateAndTime is for Unix milliseconds.
	dateAndTime = unit{id: "dateTimeAsIso"}
)

// A fieldStyle gives properties to one field of a panel. A field is a column or a series.
type (
	fieldStyle = dashboard.DashboardFieldConfigSourceOverrides
	property   = dashboard.DynamicConfigValue
)

func style(field string, properties ...property) fieldStyle {
	return fieldStyle{Matcher: dashboard.MatcherConfig{Id: "byName", Options: field}, Properties: properties}
}

func styleMatching(pattern string, properties ...property) fieldStyle {
	return fieldStyle{Matcher: dashboard.MatcherConfig{Id: "byRegexp", Options: pattern}, Properties: properties}
}

// inUnit gives a field another unit than the panel's.
func inUnit(field string, u unit) fieldStyle {
	properties := []property{{Id: "unit", Value: u.id}}
	if u.decimals != nil {
		properties = append(properties, property{Id: "decimals", Value: *u.decimals})
	}
	return style(field, properties...)
}

// inWords shows a column's values as colored words.
func inWords(field string, states ...state) fieldStyle {
	return style(field,
		property{Id: "mappings", Value: stateMappings(states...)},
		property{Id: "custom.cellOptions", Value: map[string]string{"type": "color-text"}})
}

var dashed = property{
	Id:    "custom.lineStyle",
	Value: common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}},
}

func colored(color string) property {
	return property{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &color}}
}

// redFrom colors values green below a limit, and red from there on.
func redFrom(limit float64) []dashboard.Threshold {
	return []dashboard.Threshold{{Color: "green"}, {Value: &limit, Color: "red"}}
}

// state is a value that is shown as a colored text.
type state struct{ value, text, color string }

func stateMappings(states ...state) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for i, s := range states {
		options[s.value] = dashboard.ValueMappingResult{Text: &s.text, Color: &s.color, Index: new(int32(i))}
	}
	valueMap := &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}
	return []dashboard.ValueMapping{{ValueMap: valueMap}}
}
