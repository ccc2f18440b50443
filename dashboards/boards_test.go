package dashboards_test

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"poolmeter/dashboards"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/testenv"
)

// Each folder has the dashboards for one kind of data source.
const (
	promQLFolder = "promql"
	sqlFolder    = "timescaledb"
)

var folders = []string{promQLFolder, sqlFolder}

// board is what the tests need of a dashboard's JSON.
type board struct {
	UID        string
	Panels     []panel
	Templating struct{ List []variable }
}

type variable struct {
	Type, Name, Query, AllValue string
	Current                     struct{ Value string }
	Hide                        int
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

// target is one of a panel's queries.
type target struct {
	RefID, Expr, LegendFormat, RawSQL, Format string
	Instant                                   bool
}

// loadBoards returns a folder's shipped dashboards by name.
func loadBoards(t *testing.T, folder string) map[string]board {
	boards := map[string]board{}
	for _, entry := range testenv.Must(fs.ReadDir(dashboards.Files, folder)) {
		text := testenv.Must(dashboards.Files.ReadFile(folder + "/" + entry.Name()))
		var b board
		testenv.Check(t, json.Unmarshal(text, &b))
		boards[strings.TrimSuffix(entry.Name(), ".json")] = b
	}
	return boards
}

func (b board) panel(t *testing.T, title string) panel {
	t.Helper()
	for _, p := range b.Panels {
		if bare, _, _ := strings.Cut(p.Title, " ($"); bare == title {
			return p
		}
	}
	t.Fatalf("%s has no panel %q", b.UID, title)
	return panel{}
}

func (b board) findVariable(name string) (variable, bool) {
	for _, candidate := range b.Templating.List {
		if candidate.Name == name {
			return candidate, true
		}
	}
	return variable{}, false
}

func (b board) variable(t *testing.T, name string) variable {
	t.Helper()
	found, ok := b.findVariable(name)
	if !ok {
		t.Fatalf("%s has no variable %q", b.UID, name)
	}
	return found
}

func TestPanelsAreDescribedAndFillTheirRows(t *testing.T) {
	for _, folder := range folders {
		for _, b := range loadBoards(t, folder) {
			testenv.Equal(t, b.UID+" is short enough for Grafana", len(b.UID) <= 40, true)
			checkRowsAreFull(t, b)
			for _, p := range b.Panels {
				testenv.Equal(t, p.Title+" has a description", p.Description != "", true)
				isMoney := p.FieldConfig.Defaults.Unit == "locale"
				if isMoney && !strings.Contains(p.Title, "$currency") {
					t.Errorf("%s names no currency", p.Title)
				}
				if strings.HasPrefix(p.Title, "Month ") && !strings.Contains(p.Title, "${month:date:YYYY-MM}") {
					t.Errorf("%s names no month", p.Title)
				}
			}
		}
	}
}

func checkRowsAreFull(t *testing.T, b board) {
	const rowWidth = 24
	x := 0
	for _, p := range b.Panels {
		if p.GridPos.X != x || x+p.GridPos.W > rowWidth {
			t.Errorf("%s: %s is at %+v", b.UID, p.Title, p.GridPos)
		}
		x = (x + p.GridPos.W) % rowWidth
	}
	testenv.Equal(t, b.UID+" ends its last row", x, 0)
}

var metricName = regexp.MustCompile(`poolmeter_\w+`)

func TestEveryMetricThatIsNamedExists(t *testing.T) {
	exists := map[string]bool{}
	for _, metric := range metrics.All {
		exists[metric.Name] = true
	}
	paths := testenv.Must(fs.Glob(dashboards.Files, promQLFolder+"/*"))
	for _, path := range append(paths, "alerts.yaml") {
		text := testenv.Must(dashboards.Files.ReadFile(path))
		for _, name := range metricName.FindAllString(string(text), -1) {
			if !exists[name] {
				t.Errorf("%s names %s, which does not exist", path, name)
			}
		}
	}
}
