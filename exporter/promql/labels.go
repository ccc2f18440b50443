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
)

// labelSets returns the series that match any selector in the request's range, in order. Without one, fallback is used.
func (a *API) labelSets(r *http.Request, fallback ...string) ([]labels.Labels, error) {
	texts := r.Form["match[]"]
	if len(texts) == 0 {
		texts = fallback
	}
	selectors, err := a.parser.ParseMetricSelectors(texts)
	if err != nil {
		return nil, badData{fmt.Errorf(`invalid parameter "match[]": %w`, err)}
	} else if len(selectors) == 0 {
		return nil, badData{errors.New("no match[] parameter provided")}
	}
	start, badStart := instant(r, "start", civil.Dawn.Time())
	end, badEnd := instant(r, "end", civil.Never.Time())
	if err := errors.Join(badStart, badEnd); err != nil {
		return nil, err
	}
	var sets []labels.Labels
	for _, matchers := range selectors {
		s := selection{ctx: r.Context(), matchers: matchers, span: minutesIn(start.UnixMilli(), end.UnixMilli())}
		if err := s.run(a.ledger); err != nil {
			return nil, ledgerError(err)
		}
		for _, found := range s.found {
			sets = append(sets, found.labels)
		}
	}
	slices.SortFunc(sets, labels.Compare)
	return slices.CompactFunc(sets, labels.Equal), nil
}

func (a *API) series(r *http.Request, out *jx.Encoder) error {
	sets, err := a.labelSets(r)
	if err != nil {
		return err
	}
	var warnings []string
	sets, err = limited(r, sets, &warnings)
	out.FieldStart("data")
	writeList(out, sets, func(set labels.Labels) { writeLabels(out, set) })
	writeRemarks(out, "warnings", warnings)
	return err
}

func (a *API) labelNames(r *http.Request, out *jx.Encoder) error {
	names := map[string]bool{}
	if !r.Form.Has("match[]") {
		for _, m := range metrics.All {
			for _, name := range append([]string{model.MetricNameLabel}, m.Labels...) {
				names[name] = true
			}
		}
		return writeSet(r, out, names)
	}
	sets, err := a.labelSets(r)
	for _, set := range sets {
		set.Range(func(l labels.Label) { names[l.Name] = true })
	}
	return errors.Join(err, writeSet(r, out, names))
}

// cheapest has selectors that find all of a label's values without reading every series that has the label.
var cheapest = map[string][]string{
	"pool":    {metrics.PoolInfo.Name},
	"account": {metrics.PoolInfo.Name, metrics.Budget.Name, metrics.HourlyCost.Name + `{pool=""}`},
	"queue":   {metrics.QueueMin.Name, metrics.QueueHourlyCost.Name},
}

func (a *API) labelValues(r *http.Request, out *jx.Encoder) error {
	name, values := r.PathValue("name"), map[string]bool{}
	if name == model.MetricNameLabel && !r.Form.Has("match[]") {
		for _, m := range metrics.All {
			values[m.Name] = true
		}
		return writeSet(r, out, values)
	}
	fallback, known := cheapest[name]
	if !known {
		fallback = []string{fmt.Sprintf(`{%q!=""}`, name)}
	}
	sets, err := a.labelSets(r, fallback...)
	for _, set := range sets {
		values[set.Get(name)] = true
	}
	delete(values, "")
	return errors.Join(err, writeSet(r, out, values))
}

func writeSet(r *http.Request, out *jx.Encoder, set map[string]bool) error {
	var warnings []string
	list, err := limited(r, slices.Sorted(maps.Keys(set)), &warnings)
	writeStrings(out, "data", list)
	writeRemarks(out, "warnings", warnings)
	return err
}

func metadata(r *http.Request, out *jx.Encoder) error {
	out.FieldStart("data")
	out.ObjStart()
	for _, m := range metrics.All {
		if only := r.Form.Get("metric"); only != "" && only != m.Name {
			continue
		}
		out.FieldStart(m.Name)
		out.ArrStart()
		writeLabels(out, labels.FromStrings("type", m.Type(), "help", m.Help, "unit", ""))
		out.ArrEnd()
	}
	out.ObjEnd()
	return nil
}
