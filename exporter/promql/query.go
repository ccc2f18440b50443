package promql

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/go-faster/jx"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

func options(r *http.Request) (promql.QueryOpts, error) {
	lookback, err := duration(r, "lookback_delta", 0)
	return promql.NewPrometheusQueryOpts(false, lookback, nil), err
}

func (a *API) query(r *http.Request, out *jx.Encoder) error {
	at, err := instant(r, "time", a.ledger.Now().Time())
	opts, failure := options(r)
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	query, err := a.engine.NewInstantQuery(r.Context(), queryable(a.ledger), opts, r.Form.Get("query"), at)
	return execute(r, query, err, out)
}

func (a *API) queryRange(r *http.Request, out *jx.Encoder) error {
	start, badStart := instant(r, "start", time.Time{})
	end, badEnd := instant(r, "end", time.Time{})
	step, badStep := duration(r, "step", 0)
	opts, err := options(r)
	switch err = errors.Join(badStart, badEnd, badStep, err); {
	case err != nil:
		return err
	case end.Before(start):
		return badData{errors.New("end must not be before start")}
	case step < time.Millisecond:
		return badData{errors.New("step must be above zero")}
	case end.Sub(start)/step > maxPoints:
		return badData{fmt.Errorf("the range has more than %d points for each series; raise the step", maxPoints)}
	}
	query, err := a.engine.NewRangeQuery(r.Context(), queryable(a.ledger), opts, r.Form.Get("query"), start, end, step)
	return execute(r, query, err, out)
}

func (a *API) format(r *http.Request, out *jx.Encoder) error {
	expr, err := a.parser.ParseExpr(r.Form.Get("query"))
	if err != nil {
		return badData{fmt.Errorf(`invalid parameter "query": %w`, err)}
	}
	out.FieldStart("data")
	out.Str(expr.Pretty(0))
	return nil
}

func execute(r *http.Request, query promql.Query, unparsed error, out *jx.Encoder) (err error) {
	if unparsed != nil {
		return badData{fmt.Errorf(`invalid parameter "query": %w`, unparsed)}
	}
	defer query.Close()
	if err := checkSubqueries(query.Statement().(*parser.EvalStmt)); err != nil {
		return err
	}
	result := query.Exec(r.Context())
	if result.Err != nil {
		return result.Err
	}
	warnings, infos := result.Warnings.AsStrings(r.Form.Get("query"), 10, 10)
	out.FieldStart("data")
	out.ObjStart()
	out.FieldStart("resultType")
	out.Str(string(result.Value.Type()))
	out.FieldStart("result")
	switch value := result.Value.(type) {
	case promql.Matrix:
		value, err = limited(r, value, &warnings)
		writeList(out, value, func(s promql.Series) {
			writeSeries(out, s.Metric, "values", func() { writeList(out, s.Floats, func(p promql.FPoint) { writePoint(out, p.T, formatValue(p.F)) }) })
		})
	case promql.Vector:
		value, err = limited(r, value, &warnings)
		writeList(out, value, func(s promql.Sample) {
			writeSeries(out, s.Metric, "value", func() { writePoint(out, s.T, formatValue(s.F)) })
		})
	case promql.Scalar:
		writePoint(out, value.T, formatValue(value.V))
	case promql.String:
		writePoint(out, value.T, value.V)
	}
	out.ObjEnd()
	writeRemarks(out, "warnings", warnings)
	writeRemarks(out, "infos", infos)
	return err
}

// checkSubqueries refuses a subquery with too many steps. The engine takes memory for each before it counts any sample.
func checkSubqueries(statement *parser.EvalStmt) (err error) {
	parser.Inspect(statement.Expr, func(node parser.Node, path []parser.Node) error {
		subquery, ok := node.(*parser.SubqueryExpr)
		if !ok {
			return nil
		}
		seconds := statement.End.Sub(statement.Start).Seconds() + subquery.Range.Seconds()
		for _, around := range path {
			if outer, ok := around.(*parser.SubqueryExpr); ok {
				seconds += outer.Range.Seconds()
			}
		}
		if seconds/cmp.Or(subquery.Step, time.Minute).Seconds() > maxSubquerySteps {
			err = fmt.Errorf("a subquery has more than %d steps; raise its resolution, as in [30d:1h]", maxSubquerySteps)
		}
		return err
	})
	return err
}

func writeList[S ~[]T, T any](out *jx.Encoder, list S, write func(T)) {
	out.ArrStart()
	for _, item := range list {
		write(item)
	}
	out.ArrEnd()
}

func writeStrings(out *jx.Encoder, field string, list []string) {
	out.FieldStart(field)
	writeList(out, list, func(text string) { out.Str(text) })
}

func writeRemarks(out *jx.Encoder, field string, remarks []string) {
	if len(remarks) > 0 {
		writeStrings(out, field, remarks)
	}
}

func writeLabels(out *jx.Encoder, set labels.Labels) {
	out.ObjStart()
	set.Range(func(l labels.Label) {
		out.FieldStart(l.Name)
		out.Str(l.Value)
	})
	out.ObjEnd()
}

func writeSeries(out *jx.Encoder, set labels.Labels, field string, writePoints func()) {
	out.ObjStart()
	out.FieldStart("metric")
	writeLabels(out, set)
	out.FieldStart(field)
	writePoints()
	out.ObjEnd()
}

func writePoint(out *jx.Encoder, millis int64, value string) {
	out.ArrStart()
	if millis%1000 == 0 {
		out.Int64(millis / 1000)
	} else {
		out.Float64(float64(millis) / 1000)
	}
	out.Str(value)
	out.ArrEnd()
}

func formatValue(value float64) string {
	if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
