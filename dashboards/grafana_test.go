package dashboards_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"poolmeter/internal/testenv"
)

// The grafana files stand in for Grafana: they fill in a panel's queries, send them, and name the results.

// source is a data source, with the folder of its dashboards. It has either prometheus or db.
type source struct {
	name, folder string
	prometheus   v1.API
	db           *sql.DB
}

func (s source) isSQL() bool { return s.db != nil }

// view is a dashboard as someone has it open.
type view struct {
	source
	board
	from, to time.Time
	chosen   map[string][]string // by variable; one that is absent is at All
	// hidden has the values of the hidden variables, while a panel is shown.
	hidden map[string]string
	// leastStep stands for a panel so narrow that Grafana takes longer steps.
	leastStep time.Duration
}

func (v view) between(from, to time.Time) view {
	v.from = from
	v.to = to
	return v
}

// frame has a panel's series by name. A column of text in a SQL table is a series with no values.
type frame map[string][]float64

func (f frame) names() []string { return slices.Sorted(maps.Keys(f)) }

// numeric returns the series that have values.
func (f frame) numeric() frame {
	series := maps.Clone(f)
	maps.DeleteFunc(series, func(_ string, values []float64) bool { return len(values) == 0 })
	return series
}

func (f frame) total() float64 {
	total := 0.0
	for _, values := range f {
		total += sum(values)
	}
	return total
}

func sum(values []float64) float64 {
	total := 0.0
	for _, value := range values {
		total += value
	}
	return total
}

func (v view) showTitled(t *testing.T, title string) frame {
	t.Helper()
	return v.show(t, v.panel(t, title))
}

// show runs a panel's queries, and fails the test if an answer has a shape that the panel cannot draw.
func (v view) show(t *testing.T, p panel) frame {
	t.Helper()
	v = v.withHiddenVariables(t)
	step := v.step(p)
	overTime := p.Type == "timeseries" || p.Type == "state-timeline"
	shown := frame{}
	for _, query := range p.Targets {
		if v.isSQL() {
			testenv.Equal(t, p.Title+" asks for a time series", query.Format == "time_series", overTime)
			result := v.querySQL(t, v.fill(t, query.RawSQL, step))
			result.checkFits(t, p)
			result.addTo(shown, p)
		} else {
			testenv.Equal(t, p.Title+" asks for a range", !query.Instant, overTime)
			testenv.Equal(t, p.Title+" asks for a table", query.Format == "table", p.Type == "table" || p.Type == "barchart")
			v.addPromQL(t, shown, query, step)
		}
	}
	if p.Type == "stat" && len(shown) > 1 {
		t.Errorf("%s has more than one figure: %v", p.Title, shown)
	}
	return shown
}

// step is the panel's interval, or longer if the range would have more points than the panel can draw.
func (v view) step(p panel) time.Duration {
	const maxPoints = 1000
	interval := time.Minute
	if p.Interval != "" {
		interval = time.Duration(testenv.Must(model.ParseDuration(p.Interval)))
	}
	stepThatFits := (v.to.Sub(v.from) / maxPoints).Truncate(time.Minute)
	return max(interval, stepThatFits, v.leastStep)
}

// withHiddenVariables runs their queries in order, unless that has been done. Each must have one whole number.
func (v view) withHiddenVariables(t *testing.T) view {
	if v.hidden != nil {
		return v
	}
	v.hidden = map[string]string{}
	for _, variable := range v.Templating.List {
		if variable.Hide == 0 {
			continue
		}
		values := slices.Collect(maps.Values(v.options(t, variable.Name)))
		if len(values) != 1 || strings.Trim(values[0], "0123456789") != "" {
			t.Fatalf("the variable %s is %q", variable.Name, values)
		}
		v.hidden[variable.Name] = values[0]
	}
	return v
}

// month is the one that the titles name, in the viewer's zone.
func (v view) month(t *testing.T) string {
	millis := testenv.Must(strconv.ParseInt(v.withHiddenVariables(t).hidden["month"], 10, 64))
	return time.UnixMilli(millis).In(v.to.Location()).Format("2006-01")
}

// options returns a variable's values by their texts.
func (v view) options(t *testing.T, name string) map[string]string {
	query := v.fill(t, v.variable(t, name).Query, time.Minute)
	if v.isSQL() {
		return v.sqlOptions(t, query)
	}
	return v.promQLOptions(t, query)
}

var (
	variablePattern = regexp.MustCompile(`\$(\w+)|\$\{(\w+)(?::(\w+))?\}`) // $name, ${name} or ${name:format}
	macroPattern    = regexp.MustCompile(`\$(\w+)\([^)]*\)`)
)

// fill puts in the variables as the browser does, and then the macros as the server does, with no regard for quotes.
func (v view) fill(t *testing.T, query string, step time.Duration) string {
	query = variablePattern.ReplaceAllStringFunc(query, v.expandVariable)
	durations := strings.NewReplacer(
		"$__interval_ms", strconv.FormatInt(step.Milliseconds(), 10),
		"$__interval", model.Duration(step).String(),
		"$__range", fmt.Sprintf("%.0fs", v.to.Sub(v.from).Seconds()))
	query = durations.Replace(query)
	if !v.isSQL() {
		return query
	}
	return macroPattern.ReplaceAllStringFunc(query, func(macro string) string { return v.expandMacro(t, macro) })
}

func (v view) expandVariable(reference string) string {
	parts := variablePattern.FindStringSubmatch(reference)
	name := cmp.Or(parts[1], parts[2])
	format := parts[3]
	definition, isDefined := v.findVariable(name)
	switch {
	case name == "__from":
		return strconv.FormatInt(v.from.UnixMilli(), 10)
	case name == "__to":
		return strconv.FormatInt(v.to.UnixMilli(), 10)
	case !isDefined:
		return reference
	case definition.Hide != 0:
		return v.hidden[name]
	case v.chosen[name] == nil:
		return definition.AllValue
	case format == "regex":
		return asRegexp(v.chosen[name])
	case v.isSQL():
		return asSQLList(v.chosen[name])
	default:
		return strings.Join(v.chosen[name], ",")
	}
}

func asRegexp(values []string) string {
	var escaped []string
	for _, value := range values {
		escaped = append(escaped, strings.ReplaceAll(regexp.QuoteMeta(value), "/", `\/`))
	}
	if len(escaped) == 1 {
		return escaped[0]
	}
	return "(" + strings.Join(escaped, "|") + ")"
}

func asSQLList(values []string) string {
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, "'"+strings.ReplaceAll(value, "'", "''")+"'")
	}
	return strings.Join(quoted, ",")
}

func (v view) expandMacro(t *testing.T, macro string) string {
	times := map[string]time.Time{"$__timeFrom()": v.from, "$__timeTo()": v.to}
	at, known := times[macro]
	if !known {
		t.Fatalf("unknown macro %s", macro)
	}
	return "'" + at.UTC().Format(time.RFC3339Nano) + "'"
}
