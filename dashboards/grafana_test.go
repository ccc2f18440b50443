package dashboards_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"poolmeter/dashboards"
	"poolmeter/internal/testenv"
)

// This file stands in for Grafana: it reads the shipped JSON, fills in a query, sends it, and names the results.

type board struct {
	UID        string
	Panels     []panel
	Templating struct{ List []variable }
}

type variable struct {
	Type, Name, Query, AllValue string
	Current                     struct{ Value string }
}

type panel struct {
	Type, Title, Description, Interval string
	GridPos                            struct{ W, X int }
	Targets                            []target
	FieldConfig                        struct {
		Defaults  struct{ Unit string }
		Overrides []struct{ Matcher struct{ ID, Options string } }
	}
}

type target struct {
	RefID, Expr, LegendFormat, RawSQL, Format string
	Instant                                   bool
}

func load(folder string) map[string]board {
	boards := map[string]board{}
	for _, entry := range testenv.Must(fs.ReadDir(dashboards.Files, folder)) {
		var b board
		if err := json.Unmarshal(testenv.Must(dashboards.Files.ReadFile(folder+"/"+entry.Name())), &b); err != nil {
			panic(err)
		}
		boards[strings.TrimSuffix(entry.Name(), ".json")] = b
	}
	return boards
}

func (b board) panel(title string) panel {
	return b.Panels[slices.IndexFunc(b.Panels, func(p panel) bool { return strings.TrimSuffix(p.Title, " ($currency)") == title })]
}

// view is a dashboard as someone has it open. A variable without values is at All.
type view struct {
	source
	board
	from, to time.Time
	values   map[string][]string
}

// source is a data source, with the folder of its dashboards. It has either prometheus or db.
type source struct {
	name, folder string
	prometheus   v1.API
	db           *sql.DB
}

var (
	variablePattern = regexp.MustCompile(`\$(\w+)|\$\{(\w+):(\w+)\}`)
	macroPattern    = regexp.MustCompile(`\$(\w+)\([^)]*\)`)
	labelValues     = regexp.MustCompile(`^label_values\((.+),\s*(\w+)\)$`)
	legendLabel     = regexp.MustCompile(`\{\{\w+\}\}`)
)

// fill puts in the variables as the browser does, and then the macros as the server does, with no regard for quotes.
func (v view) fill(t *testing.T, query string, step time.Duration) string {
	query = variablePattern.ReplaceAllStringFunc(query, func(match string) string {
		parts := variablePattern.FindStringSubmatch(match)
		name := parts[1] + parts[2]
		at := slices.IndexFunc(v.Templating.List, func(candidate variable) bool { return candidate.Name == name })
		switch {
		case name == "__from":
			return strconv.FormatInt(v.from.UnixMilli(), 10)
		case name == "__to":
			return strconv.FormatInt(v.to.UnixMilli(), 10)
		case at < 0:
			return match
		case v.values[name] == nil:
			return v.Templating.List[at].AllValue
		}
		return v.format(v.values[name], parts[3])
	})
	query = strings.NewReplacer("$__interval_ms", strconv.FormatInt(step.Milliseconds(), 10), "$__interval", model.Duration(step).String(),
		"$__range", fmt.Sprintf("%.0fs", v.to.Sub(v.from).Seconds())).Replace(query)
	if v.db == nil {
		return query
	}
	return macroPattern.ReplaceAllStringFunc(query, func(macro string) string {
		at, known := map[string]time.Time{"$__timeFrom()": v.from, "$__timeTo()": v.to}[macro]
		if !known {
			t.Fatalf("unknown macro %s", macro)
		}
		return "'" + at.UTC().Format(time.RFC3339Nano) + "'"
	})
}

func (v view) format(values []string, format string) string {
	var escaped []string
	for _, value := range values {
		switch {
		case format == "regex":
			value = strings.ReplaceAll(regexp.QuoteMeta(value), "/", `\/`)
		case v.db != nil:
			value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		escaped = append(escaped, value)
	}
	if format == "regex" && len(values) > 1 {
		return "(" + strings.Join(escaped, "|") + ")"
	}
	return strings.Join(escaped, ",")
}

// options returns a variable's values by their texts.
func (v view) options(t *testing.T, name string) map[string]string {
	query := v.fill(t, v.Templating.List[slices.IndexFunc(v.Templating.List, func(x variable) bool { return x.Name == name })].Query, time.Minute)
	options := map[string]string{}
	if v.db != nil {
		for _, row := range v.table(t, query).rows {
			options[row[0].String] = row[len(row)-1].String
		}
		return options
	}
	parts := labelValues.FindStringSubmatch(query)
	values, _, _, err := v.prometheus.LabelValues(t.Context(), parts[2], parts[1:2], v.from, v.to)
	testenv.Check(t, err)
	for _, value := range values {
		options[string(value)] = string(value)
	}
	return options
}

// frame has a panel's series by name. A table of SQL has only the names of its columns.
type frame map[string][]float64

func (f frame) sums() map[string]float64 {
	sums := map[string]float64{}
	for name, values := range f {
		for _, value := range values {
			sums[name] += value
		}
	}
	return sums
}

func (f frame) total() (total float64) {
	for _, sum := range f.sums() {
		total += sum
	}
	return total
}

// show runs a panel's queries, and fails the test if an answer has a shape that the panel cannot draw.
func (v view) show(t *testing.T, p panel) frame {
	t.Helper()
	step := time.Minute
	if p.Interval != "" {
		step = time.Duration(testenv.Must(model.ParseDuration(p.Interval)))
	}
	step = max(step, (v.to.Sub(v.from) / 1000).Truncate(time.Minute))
	overTime, shown := p.Type == "timeseries" || p.Type == "state-timeline", frame{}
	for _, q := range p.Targets {
		if v.db != nil {
			testenv.Equal(t, p.Title+" asks for a time series", q.Format == "time_series", overTime)
			v.table(t, v.fill(t, q.RawSQL, step)).into(t, shown, p)
		} else {
			testenv.Equal(t, p.Title+" asks for a range", !q.Instant, overTime)
			testenv.Equal(t, p.Title+" asks for a table", q.Format == "table", p.Type == "table")
			v.ask(t, q, step, shown)
		}
	}
	if p.Type == "stat" && len(shown) > 1 {
		t.Errorf("%s has more than one figure: %v", p.Title, shown)
	}
	return shown
}

func (v view) ask(t *testing.T, q target, step time.Duration, shown frame) {
	query := v.fill(t, q.Expr, step)
	add := func(metric model.Metric, values ...float64) {
		name := legendLabel.ReplaceAllStringFunc(q.LegendFormat, func(label string) string {
			value := metric[model.LabelName(strings.Trim(label, "{}"))]
			if value == "" {
				t.Errorf("%s has no %s for its legend: %s", metric, label, query)
			}
			return string(value)
		})
		if shown[name] != nil && q.Format != "table" {
			t.Errorf("two series are named %q: %s", name, query)
		}
		shown[name] = append(shown[name], values...)
	}
	var answer model.Value
	var err error
	if q.Instant {
		answer, _, _, err = v.prometheus.Query(t.Context(), query, v.to)
	} else {
		_, seconds := v.to.Zone()
		offset := time.Duration(seconds) * time.Second
		align := func(at time.Time) time.Time { return at.Add(offset).Truncate(step).Add(-offset) }
		answer, _, _, err = v.prometheus.QueryRange(t.Context(), query, v1.Range{Start: align(v.from), End: align(v.to), Step: step})
	}
	switch answer := answer.(type) {
	case model.Vector:
		for _, sample := range answer {
			add(sample.Metric, float64(sample.Value))
		}
	case model.Matrix:
		for _, series := range answer {
			var values []float64
			for _, point := range series.Values {
				values = append(values, float64(point.Value))
			}
			add(series.Metric, values...)
		}
	default:
		t.Fatalf("%s: got %v, %v", query, answer, err)
	}
}

type table struct {
	columns []string
	// shape has a letter for each column: t for a time, n for a number, and s for the rest.
	shape string
	rows  [][]sql.NullString
}

func (v view) table(t *testing.T, query string) (result table) {
	rows, err := v.db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, query)
	}
	defer rows.Close()
	for _, column := range testenv.Must(rows.ColumnTypes()) {
		result.columns = append(result.columns, column.Name())
		switch column.DatabaseTypeName() {
		case "TIMESTAMPTZ":
			result.shape += "t"
		case "NUMERIC", "FLOAT8", "INT4", "INT8":
			result.shape += "n"
		default:
			result.shape += "s"
		}
	}
	for rows.Next() {
		row, cells := make([]sql.NullString, len(result.columns)), []any{}
		for i := range row {
			cells = append(cells, &row[i])
		}
		testenv.Check(t, rows.Scan(cells...))
		result.rows = append(result.rows, row)
	}
	testenv.Check(t, rows.Err())
	return result
}

func (r table) into(t *testing.T, shown frame, p panel) {
	shapes := map[string]string{"stat": "^n$", "bargauge": "^sn$", "timeseries": "^t(sn|n+)$", "table": "."}
	if !regexp.MustCompile(shapes[p.Type]).MatchString(r.shape) {
		t.Fatalf("%s is a %s, but has the columns %q of the types %s", p.Title, p.Type, r.columns, r.shape)
	}
	if p.Type == "timeseries" {
		moment := func(row []sql.NullString) time.Time { return testenv.Must(time.Parse(time.RFC3339Nano, row[0].String)) }
		testenv.Equal(t, p.Title+" is in order", slices.IsSortedFunc(r.rows, func(a, b []sql.NullString) int { return moment(a).Compare(moment(b)) }), true)
		testenv.Equal(t, p.Title+" has Grafana's column names", r.columns[0] == "time" && (r.shape != "tsn" || r.columns[1] == "metric"), true)
	}
	for _, row := range r.rows {
		for i, cell := range row {
			name := r.columns[i]
			if p.Type != "table" && strings.HasSuffix(r.shape, "sn") {
				name = row[len(row)-2].String
			}
			if r.shape[i] == 'n' && cell.Valid {
				shown[name] = append(shown[name], testenv.Must(strconv.ParseFloat(cell.String, 64)))
			} else if p.Type == "table" && shown[name] == nil {
				shown[name] = []float64{}
			}
		}
	}
}
