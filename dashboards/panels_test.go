package dashboards_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"poolmeter/dashboards"
	"poolmeter/exporter/metrics"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// world is one ledger, seen in the three ways.
type world struct {
	*Fixture
	api, scraped, sql source
}

func TestPanelsOnTheDemoLedger(t *testing.T) {
	f := demoLedger(t)
	w := world{f, straight(t, f), scrape(t, f), source{name: "SQL", folder: "timescaledb", db: f.Reader(testenv.Timescale)}}
	t.Run("every query has data in its panel's shape", w.everyQuery)
	t.Run("a month equals its invoice", w.monthEqualsInvoice)
	t.Run("the data sources agree", w.sourcesAgree)
	t.Run("names stay text", w.namesStayText)
}

// open shows the running month so far.
func (w world) open(s source, name string) view {
	return view{s, load(s.folder)[name], At("2026-04-01T00:00:00Z").Time().UTC(), w.Now().Time().UTC(), map[string][]string{"currency": {"USD"}}}
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (w world) everyQuery(t *testing.T) {
	for _, s := range []source{w.api, w.scraped, w.sql} {
		for name := range load(s.folder) {
			v := w.open(s, name)
			if name == "invoices" {
				v.from = v.from.AddDate(0, -6, 0)
			} else if s == w.scraped {
				v.from = v.to.Add(-6 * time.Hour) // Longer steps would pass over its few minutes.
			}
			for _, variable := range v.Templating.List {
				if variable.Type == "query" && len(v.options(t, variable.Name)) < 2 {
					t.Errorf("%s on %s offers %v for %s", name, s.name, v.options(t, variable.Name), variable.Name)
				}
			}
			for _, p := range v.Panels {
				t.Run(s.name+"/"+name+"/"+p.Title, func(t *testing.T) { v.checkPanel(t, p, s == w.api) })
			}
		}
	}
}

func (v view) checkPanel(t *testing.T, p panel, straight bool) {
	all := frame{}
	for _, q := range p.Targets {
		one := p
		one.Targets = []target{q}
		shown := v.show(t, one)
		if metric := regexp.MustCompile(`poolmeter_\w+`).FindString(q.Expr); straight && strings.Contains(reportedElsewhere, metric+"{") {
			return
		}
		if total := shown.total(); len(shown) == 0 || math.IsNaN(total) || math.IsInf(total, 0) {
			t.Errorf("query %s shows %v", q.RefID, shown)
		}
		maps.Copy(all, shown)
	}
	for _, override := range p.FieldConfig.Overrides {
		if m := override.Matcher; m.ID == "byName" && all[m.Options] == nil {
			t.Errorf("nothing is named %q, which has a style", m.Options)
		}
	}
}

func (w world) monthEqualsInvoice(t *testing.T) {
	invoices := w.Show("2026-03")
	testenv.Equal(t, "invoices", len(invoices), 2)
	for _, invoice := range invoices {
		currency := fmt.Sprint(invoice.Currency)
		zone := testenv.Must(time.LoadLocation(map[string]string{"USD": "UTC", "EUR": "Asia/Kolkata"}[currency]))
		subtotal, rounding := testenv.Must(strconv.ParseFloat(fmt.Sprint(invoice.Subtotal), 64)), 0.005*float64(len(invoice.Lines))
		for _, s := range []source{w.api, w.sql} {
			for name, titles := range map[string][]string{
				"cost":       {"Month to date", "Time range", "Month by pool", "Days by pool", "Month by kind", "Days by kind"},
				"chargeback": {"Month to date", "Month by team", "Days by team", "Month by queue"},
			} {
				// This is Grafana's "Previous month", with all accounts chosen.
				v := w.open(s, name)
				v.from, v.to = time.Date(2026, 3, 1, 0, 0, 0, 0, zone), time.Date(2026, 3, 31, 23, 59, 59, 999e6, zone)
				v.values["currency"] = []string{currency}
				for _, title := range titles {
					near(t, fmt.Sprintf("%s on %s in %s: %s", name, s.name, currency, title), v.show(t, v.panel(title)).total(), subtotal, rounding)
				}
				if name == "cost" && s == w.sql {
					near(t, "the pace of a whole month", v.show(t, v.panel("Month at this pace")).total(), subtotal, rounding)
				}
			}
		}
	}
}

func (w world) sourcesAgree(t *testing.T) {
	compare := func(a, b view, title string, reduce func([]float64) float64, tolerance float64) {
		values := func(v view) (names []string, reduced []float64) {
			shown := v.show(t, v.panel(title))
			maps.DeleteFunc(shown, func(_ string, values []float64) bool { return len(values) == 0 })
			for _, name := range slices.Sorted(maps.Keys(shown)) {
				names, reduced = append(names, name), append(reduced, reduce(shown[name]))
			}
			return names, reduced
		}
		what := fmt.Sprintf("%s on %s and %s", title, a.name, b.name)
		aNames, aValues := values(a)
		bNames, bValues := values(b)
		if len(aNames) == 0 || len(aNames) != len(bNames) || len(aNames) > 1 && !slices.Equal(aNames, bNames) {
			t.Errorf("%s shows %q and %q", what, aNames, bNames)
			return
		}
		for i, name := range aNames {
			near(t, what+": "+name, bValues[i], aValues[i], tolerance*math.Abs(aValues[i]))
		}
	}
	sum := func(values []float64) float64 { return frame{"": values}.total() }
	for name, titles := range map[string][]string{
		"cost":       {"Month to date", "Budget", "Month by pool", "Month by kind"},
		"chargeback": {"Not borne by a queue", "Month by team", "Month by queue"},
		"pool":       {"Actual", "Subscribed", "Idle cost this month"},
	} {
		for _, title := range titles {
			compare(w.open(w.api, name), w.open(w.sql, name), title, sum, 1e-6)
			compare(w.open(w.api, name), w.open(w.scraped, name), title, sum, 1e-6)
		}
	}
	// In these whole hours, a step is a minute for both.
	a, b := w.open(w.api, "pool"), w.open(w.sql, "pool")
	a.from, a.to = a.from.Add(time.Hour), a.from.Add(13*time.Hour-time.Millisecond)
	b.from, b.to = a.from, a.to
	for _, title := range []string{"Used", "Size and use", "Reserved and elastic, used and idle", "Use by queue", "Idle cost by day"} {
		compare(a, b, title, sum, 1e-6)
	}
	// The two stamp an hour's total a minute apart.
	a.board, b.board = load("promql")["cost"], load("timescaledb")["cost"]
	a.to, b.to = a.to.Add(time.Millisecond), b.to.Add(time.Millisecond)
	compare(a, b, "Month so far, and budget", slices.Max, 0.002)
}

func (w world) namesStayText(t *testing.T) {
	for _, s := range []source{w.api, w.scraped, w.sql} {
		v := w.open(s, "cost")
		byPool := func() []string { return slices.Sorted(maps.Keys(v.show(t, v.panel("Month by pool")))) }
		v.values = map[string][]string{"account": {v.options(t, "account")[oddAccount]}, "currency": {"EUR"}}
		testenv.Equal(t, s.name+": currencies", v.options(t, "currency"), map[string]string{"EUR": "EUR"})
		testenv.Equal(t, s.name+": all pools", byPool(), []string{"(scans)", macroPool, oddPool})

		offered, pools := []string{oddPool}, v.options(t, "pool")
		if s == w.sql {
			offered = []string{macroPool, oddPool}
		}
		testenv.Equal(t, s.name+": pools offered", slices.Sorted(maps.Keys(pools)), offered)
		v.values["pool"] = append(slices.Collect(maps.Values(pools)), "nightly")
		testenv.Equal(t, s.name+": chosen pools", byPool(), offered)
		for _, v.board = range load(s.folder) {
			for _, p := range v.Panels {
				for name := range v.show(t, p) {
					if strings.Contains(name, "nightly") {
						t.Errorf("%s on %s shows another account's %s", p.Title, s.name, name)
					}
				}
			}
		}
	}
}

func TestPanelsAreDescribedAndFillTheirRows(t *testing.T) {
	for _, folder := range []string{"promql", "timescaledb"} {
		for _, b := range load(folder) {
			testenv.Equal(t, b.UID+" is short enough for Grafana", len(b.UID) <= 40, true)
			x := 0
			for _, p := range b.Panels {
				if p.Description == "" || p.GridPos.X != x || x+p.GridPos.W > 24 {
					t.Errorf("%s: %s is at %+v, and described as %q", b.UID, p.Title, p.GridPos, p.Description)
				}
				x = (x + p.GridPos.W) % 24
				testenv.Equal(t, p.Title+" is money and names its currency", strings.Contains(p.Title, "$currency"), p.FieldConfig.Defaults.Unit == "locale")
			}
			testenv.Equal(t, b.UID+" ends its last row", x, 0)
		}
	}
}

func TestEveryMetricThatIsNamedExists(t *testing.T) {
	for _, path := range append(testenv.Must(fs.Glob(dashboards.Files, "promql/*")), "alerts.yaml") {
		for _, name := range regexp.MustCompile(`poolmeter_\w+`).FindAllString(string(testenv.Must(dashboards.Files.ReadFile(path))), -1) {
			if !slices.ContainsFunc(metrics.All, func(m *metrics.Metric) bool { return m.Name == name }) {
				t.Errorf("%s names %s, which does not exist", path, name)
			}
		}
	}
}
