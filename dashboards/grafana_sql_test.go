package dashboards_test

import (
	"database/sql"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"poolmeter/internal/testenv"
)

type sqlResult struct {
	columns []string
	types   []string // for each column: time, number or text
	rows    [][]sql.NullString
}

// shape lists the columns' types, such as "time number".
func (r sqlResult) shape() string { return strings.Join(r.types, " ") }

// drawableShapes has the shapes that each type of panel can draw.
var drawableShapes = map[string]*regexp.Regexp{
	"stat":       regexp.MustCompile(`^number$`),
	"bargauge":   regexp.MustCompile(`^text number$`),
	"timeseries": regexp.MustCompile(`^time( text number|( number)+)$`),
	"barchart":   regexp.MustCompile(`^text text number$`),
	"table":      regexp.MustCompile(`.`),
}

func columnType(column *sql.ColumnType) string {
	switch column.DatabaseTypeName() {
	case "TIMESTAMPTZ":
		return "time"
	case "NUMERIC", "FLOAT8", "INT4", "INT8":
		return "number"
	default:
		return "text"
	}
}

func (v view) querySQL(t *testing.T, query string) sqlResult {
	rows, err := v.db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, query)
	}
	defer rows.Close()
	var result sqlResult
	for _, column := range testenv.Must(rows.ColumnTypes()) {
		result.columns = append(result.columns, column.Name())
		result.types = append(result.types, columnType(column))
	}
	for rows.Next() {
		row := make([]sql.NullString, len(result.columns))
		var cells []any
		for i := range row {
			cells = append(cells, &row[i])
		}
		testenv.Check(t, rows.Scan(cells...))
		result.rows = append(result.rows, row)
	}
	testenv.Check(t, rows.Err())
	return result
}

// sqlOptions takes each option's text from the first column, and its value from the last.
func (v view) sqlOptions(t *testing.T, query string) map[string]string {
	options := map[string]string{}
	for _, row := range v.querySQL(t, query).rows {
		options[row[0].String] = row[len(row)-1].String
	}
	return options
}

// checkFits fails the test unless a panel can draw the result.
func (r sqlResult) checkFits(t *testing.T, p panel) {
	drawable, known := drawableShapes[p.Type]
	if !known || !drawable.MatchString(r.shape()) {
		t.Fatalf("%s is a %s, but has the columns %q of the types %q", p.Title, p.Type, r.columns, r.types)
	}
	if p.Type == "barchart" {
		testenv.Equal(t, p.Title+"'s columns", r.columns, []string{"day", "name", "Value"})
	}
	if p.Type != "timeseries" {
		return
	}
	var times []time.Time
	for _, row := range r.rows {
		times = append(times, testenv.Must(time.Parse(time.RFC3339Nano, row[0].String)))
	}
	testenv.Equal(t, p.Title+" is in order", slices.IsSortedFunc(times, time.Time.Compare), true)
	// Grafana finds these columns by their names.
	testenv.Equal(t, p.Title+"'s first column", r.columns[0], "time")
	if r.shape() == "time text number" {
		testenv.Equal(t, p.Title+"'s second column", r.columns[1], "metric")
	}
}

// addTo adds each number to its series. That is named by the text before the number, or else by the number's column.
func (r sqlResult) addTo(shown frame, p panel) {
	isTable := p.Type == "table"
	rowsNameTheirSeries := !isTable && strings.HasSuffix(r.shape(), "text number")
	for _, row := range r.rows {
		for i, cell := range row {
			name := r.columns[i]
			if rowsNameTheirSeries {
				name = row[len(row)-2].String
			}
			if r.types[i] == "number" && cell.Valid {
				shown[name] = append(shown[name], testenv.Must(strconv.ParseFloat(cell.String, 64)))
			} else if isTable && shown[name] == nil {
				shown[name] = []float64{}
			}
		}
	}
}
