package dashboards_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"poolmeter/internal/testenv"
)

var (
	labelValuesPattern = regexp.MustCompile(`^label_values\((.+),\s*(\w+)\)$`)
	queryResultPattern = regexp.MustCompile(`^query_result\((.+)\)\s*$`)
	legendLabelPattern = regexp.MustCompile(`\{\{\w+\}\}`)
)

func promQLSource(name, address string) source {
	client := testenv.Must(api.NewClient(api.Config{Address: address}))
	return source{name: name, folder: promQLFolder, prometheus: v1.NewAPI(client)}
}

func (v view) promQLOptions(t *testing.T, query string) map[string]string {
	if parts := queryResultPattern.FindStringSubmatch(query); parts != nil {
		return v.scalarOption(t, parts[1])
	}
	parts := labelValuesPattern.FindStringSubmatch(query)
	selector := parts[1]
	label := parts[2]
	values, _, _, err := v.prometheus.LabelValues(t.Context(), label, []string{selector}, v.from, v.to)
	testenv.Check(t, err)
	options := map[string]string{}
	for _, value := range values {
		options[string(value)] = string(value)
	}
	return options
}

// scalarOption asks for the end of the range, rounded up to a second.
func (v view) scalarOption(t *testing.T, expr string) map[string]string {
	at := v.to.Add(time.Second - time.Millisecond).Truncate(time.Second)
	answer, _, _, err := v.prometheus.Query(t.Context(), expr, at)
	scalar, ok := answer.(*model.Scalar)
	if !ok {
		t.Fatalf("%s: got %v, %v", expr, answer, err)
	}
	return map[string]string{scalar.Value.String(): scalar.Value.String()}
}

type promQLSeries struct {
	labels model.Metric
	values []float64
}

// addPromQL runs a query, and adds its series to a frame under the names that the legend gives them.
func (v view) addPromQL(t *testing.T, shown frame, query target, step time.Duration) {
	expr := v.fill(t, query.Expr, step)
	var answer []promQLSeries
	if query.Instant {
		answer = v.queryInstant(t, expr)
		slices.SortStableFunc(answer, func(a, b promQLSeries) int { return cmp.Compare(a.labels["day"], b.labels["day"]) })
	} else {
		answer = v.queryRange(t, expr, step)
	}
	for _, series := range answer {
		name := fillLegend(t, query.LegendFormat, series.labels)
		if shown[name] != nil && query.Format != "table" {
			t.Errorf("two series are named %q: %s", name, expr)
		}
		shown[name] = append(shown[name], series.values...)
	}
}

func fillLegend(t *testing.T, legend string, labels model.Metric) string {
	return legendLabelPattern.ReplaceAllStringFunc(legend, func(placeholder string) string {
		value := labels[model.LabelName(strings.Trim(placeholder, "{}"))]
		if value == "" {
			t.Errorf("%s has no %s for its legend", labels, placeholder)
		}
		return string(value)
	})
}

func (v view) queryInstant(t *testing.T, expr string) []promQLSeries {
	answer, _, _, err := v.prometheus.Query(t.Context(), expr, v.to)
	vector, ok := answer.(model.Vector)
	if !ok {
		t.Fatalf("%s: got %v, %v", expr, answer, err)
	}
	var all []promQLSeries
	for _, sample := range vector {
		all = append(all, promQLSeries{labels: sample.Metric, values: []float64{float64(sample.Value)}})
	}
	return all
}

func (v view) queryRange(t *testing.T, expr string, step time.Duration) []promQLSeries {
	steps := v1.Range{Start: v.alignToStep(v.from, step), End: v.alignToStep(v.to, step), Step: step}
	answer, _, _, err := v.prometheus.QueryRange(t.Context(), expr, steps)
	matrix, ok := answer.(model.Matrix)
	if !ok {
		t.Fatalf("%s: got %v, %v", expr, answer, err)
	}
	var all []promQLSeries
	for _, stream := range matrix {
		series := promQLSeries{labels: stream.Metric}
		for _, point := range stream.Values {
			series.values = append(series.values, float64(point.Value))
		}
		all = append(all, series)
	}
	return all
}

// alignToStep rounds down on the viewer's clock, so that a step of a day starts at their midnight.
func (v view) alignToStep(at time.Time, step time.Duration) time.Time {
	_, offsetSeconds := v.to.Zone()
	offset := time.Duration(offsetSeconds) * time.Second
	return at.Add(offset).Truncate(step).Add(-offset)
}
