package promql

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/go-faster/jx"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/access"
)

// This file has the endpoints that describe series without their samples.

const matchParameter = "match[]"

func (a *API) series(r *http.Request, out *jx.Encoder) error {
	sets, err := a.findLabelSets(r, r.Form[matchParameter])
	if err != nil {
		return err
	}
	return writeListData(r, out, sets, writeLabels)
}

func (a *API) labelNames(r *http.Request, out *jx.Encoder) error {
	if !r.Form.Has(matchParameter) {
		return writeSetData(r, out, allLabelNames())
	}
	sets, err := a.findLabelSets(r, r.Form[matchParameter])
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, set := range sets {
		set.Range(func(label labels.Label) { names[label.Name] = true })
	}
	return writeSetData(r, out, names)
}

func allLabelNames() map[string]bool {
	names := map[string]bool{model.MetricNameLabel: true}
	for _, metric := range metrics.All {
		for _, name := range metric.Labels {
			names[name] = true
		}
	}
	return names
}

func (a *API) labelValues(r *http.Request, out *jx.Encoder) error {
	name := r.PathValue("name")
	selectors := r.Form[matchParameter]
	if len(selectors) == 0 && name == model.MetricNameLabel {
		return writeSetData(r, out, allMetricNames())
	}
	if len(selectors) == 0 {
		selectors = selectorsForAllValues(name, access.ScopeOf(r.Context()))
	}
	sets, err := a.findLabelSets(r, selectors)
	if err != nil {
		return err
	}
	values := map[string]bool{}
	for _, set := range sets {
		if set.Has(name) {
			values[set.Get(name)] = true
		}
	}
	return writeSetData(r, out, values)
}

func allMetricNames() map[string]bool {
	names := map[string]bool{}
	for _, metric := range metrics.All {
		names[metric.Name] = true
	}
	return names
}

// selectorsForAllValues finds all of a label's values. For the common labels a few metrics are enough,
// which saves working out every series that has the label.
func selectorsForAllValues(label string, scope access.Scope) []string {
	anySeries := []string{fmt.Sprintf(`{%q!=""}`, label)}
	if scope.ByTeam() {
		return anySeries // A team does not see those few.
	}
	switch label {
	case "pool":
		return []string{metrics.PoolInfo.Name}
	case "unit":
		return []string{metrics.PoolUnit.Name}
	case "account":
		return []string{metrics.PoolInfo.Name, metrics.Budget.Name, metrics.HourlyCost.Name + `{pool=""}`}
	case "queue":
		return []string{metrics.QueueMin.Name, metrics.QueueHourlyCost.Name}
	}
	return anySeries
}

// findLabelSets returns the labels of the series that match any selector in the request's range, in order.
func (a *API) findLabelSets(r *http.Request, selectors []string) ([]labels.Labels, error) {
	if len(selectors) == 0 {
		return nil, requestErrorf("no %s parameter provided", matchParameter)
	}
	matcherLists, err := a.parser.ParseMetricSelectors(selectors)
	if err != nil {
		return nil, unparsedParameter(matchParameter, err)
	}
	span, err := optionalRange(r)
	if err != nil {
		return nil, err
	}
	var sets []labels.Labels
	for _, matchers := range matcherLists {
		found, err := newSelection(r.Context(), matchers, span, nil).read(a.ledger)
		if err != nil {
			return nil, err
		}
		for _, series := range found {
			sets = append(sets, series.labels)
		}
	}
	slices.SortFunc(sets, labels.Compare)
	return slices.CompactFunc(sets, labels.Equal), nil
}

// optionalRange reads the parameters start and end. Without them it is all time.
func optionalRange(r *http.Request) (civil.Span, error) {
	start, startErr := timeParameter(r, "start", civil.Dawn.Time())
	end, endErr := timeParameter(r, "end", civil.Never.Time())
	if err := errors.Join(startErr, endErr); err != nil {
		return civil.Span{}, err
	}
	return minutesIn(start.UnixMilli(), end.UnixMilli()), nil
}

func writeSetData(r *http.Request, out *jx.Encoder, set map[string]bool) error {
	return writeListData(r, out, slices.Sorted(maps.Keys(set)), writeString)
}

func writeListData[T any](r *http.Request, out *jx.Encoder, list []T, writeItem func(*jx.Encoder, T)) error {
	out.FieldStart("data")
	warnings, err := writeUpToLimit(r, out, list, writeItem)
	if err != nil {
		return err
	}
	writeRemarks(out, "warnings", warnings)
	return nil
}

func metadata(r *http.Request, out *jx.Encoder) error {
	only := r.Form.Get("metric")
	out.FieldStart("data")
	out.ObjStart()
	for _, metric := range metrics.All {
		if only == "" || only == metric.Name {
			out.FieldStart(metric.Name)
			writeList(out, []*metrics.Metric{metric}, writeMetadata)
		}
	}
	out.ObjEnd()
	return nil
}

func writeMetadata(out *jx.Encoder, metric *metrics.Metric) {
	out.ObjStart()
	writeField(out, "help", metric.Help)
	writeField(out, "type", metric.Type())
	writeField(out, "unit", "")
	out.ObjEnd()
}
