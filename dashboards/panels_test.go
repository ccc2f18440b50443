package dashboards_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/internal/access"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// panelSuite is one ledger, seen through the three kinds of data source.
type panelSuite struct {
	*Fixture
	direct, scraped, sql source
}

func TestPanelsOnTheDemoLedger(t *testing.T) {
	f := demoLedger(t)
	suite := panelSuite{
		Fixture: f,
		direct:  directSource(t, f),
		scraped: scrapedSource(t, f),
		sql:     source{name: "SQL", folder: sqlFolder, db: f.Reader(testenv.Timescale)},
	}
	t.Run("every query has data in its panel's shape", suite.everyQueryHasData)
	t.Run("a month equals its invoice", suite.monthEqualsInvoice)
	t.Run("the data sources agree on the month", suite.sourcesAgreeOnTheMonth)
	t.Run("the data sources agree over time", suite.sourcesAgreeOverTime)
	t.Run("users, packages and conditions show", suite.figuresShow)
	t.Run("a team sees its own chargeback", suite.teamSeesItsChargeback)
	t.Run("one unit shows at a time", suite.oneUnitShows)
	t.Run("names stay text", suite.namesStayText)
}

func (s panelSuite) sources() []source { return []source{s.direct, s.scraped, s.sql} }

// open shows a dashboard for the running month so far, in dollars.
func (s panelSuite) open(t *testing.T, src source, boardName string) view {
	return view{
		source: src,
		board:  loadBoards(t, src.folder)[boardName],
		from:   At("2026-04-01T00:00:00Z").Time().UTC(),
		to:     s.Now().Time().UTC(),
		chosen: map[string][]string{"currency": {"USD"}, "unit": {"CU"}},
	}
}

func checkNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	isNear := math.Abs(got-want) <= tolerance // False for NaN too.
	if !isNear {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (s panelSuite) everyQueryHasData(t *testing.T) {
	for _, src := range s.sources() {
		for boardName := range loadBoards(t, src.folder) {
			v := s.open(t, src, boardName)
			if boardName == "invoices" {
				v.from = v.from.AddDate(0, -6, 0)
			} else if src == s.scraped {
				v.from = v.to.Add(-6 * time.Hour) // Longer steps would pass over its few minutes.
			}
			t.Run(src.name+"/"+boardName, func(t *testing.T) { s.checkBoardHasData(t, v) })
		}
	}
}

func (s panelSuite) checkBoardHasData(t *testing.T, v view) {
	for _, variable := range v.Templating.List {
		if variable.Type != "query" || variable.Hide != 0 {
			continue
		}
		options := v.options(t, variable.Name)
		if len(options) < 2 {
			t.Errorf("the variable %s offers only %v", variable.Name, options)
		}
	}
	for _, p := range v.Panels {
		t.Run(p.Title, func(t *testing.T) {
			if v.source == s.direct && needsAPlatform(p) {
				v.show(t, p) // It has no data here, but its queries must still run.
				return
			}
			checkPanelHasData(t, v, p)
		})
	}
}

func needsAPlatform(p panel) bool {
	return slices.ContainsFunc(p.Targets, func(query target) bool {
		return strings.Contains(platformSeries, metricName.FindString(query.Expr)+"{")
	})
}

// checkPanelHasData checks that each query shows numbers, and that each style is for a series that exists.
func checkPanelHasData(t *testing.T, v view, p panel) {
	all := frame{}
	for _, query := range p.Targets {
		withOneQuery := p
		withOneQuery.Targets = []target{query}
		shown := v.show(t, withOneQuery)
		total := shown.total()
		if len(shown) == 0 || math.IsNaN(total) || math.IsInf(total, 0) {
			t.Errorf("query %s shows %v", query.RefID, shown)
		}
		maps.Copy(all, shown)
	}
	for _, override := range p.FieldConfig.Overrides {
		matcher := override.Matcher
		if matcher.ID == "byName" && all[matcher.Options] == nil {
			t.Errorf("nothing is named %q, which has a style", matcher.Options)
		}
	}
}

// monthTotalPanels has, for each dashboard, the panels that add up to a whole month's cost.
var monthTotalPanels = map[string][]string{
	"cost":       {"Month to date", "Time range", "Month by pool", "Days by pool", "Month by kind", "Days by kind"},
	"chargeback": {"Month to date", "Month by team", "Days by team", "Month by queue"},
}

func (s panelSuite) monthEqualsInvoice(t *testing.T) {
	invoices := s.Show("2026-03")
	testenv.Equal(t, "invoices", len(invoices), 2)
	for _, invoice := range invoices {
		currency := fmt.Sprint(invoice.Currency)
		subtotal := testenv.Must(strconv.ParseFloat(fmt.Sprint(invoice.Subtotal), 64))
		rounding := 0.005 * float64(len(invoice.Lines))
		check := func(src source, boardName, title string) {
			total := s.openMarch(t, src, boardName, currency).showTitled(t, title).total()
			checkNear(t, fmt.Sprintf("%s on %s in %s: %s", boardName, src.name, currency, title), total, subtotal, rounding)
		}
		for boardName, titles := range monthTotalPanels {
			for _, title := range titles {
				check(s.direct, boardName, title)
				check(s.sql, boardName, title)
			}
		}
	}
}

// openMarch shows Grafana's "Previous month", on the clock of the account that has the currency.
func (s panelSuite) openMarch(t *testing.T, src source, boardName, currency string) view {
	zoneNames := map[string]string{"USD": "UTC", "EUR": "Asia/Kolkata"}
	zone := testenv.Must(time.LoadLocation(zoneNames[currency]))
	v := s.open(t, src, boardName)
	v.from = time.Date(2026, time.March, 1, 0, 0, 0, 0, zone)
	v.to = v.from.AddDate(0, 1, 0).Add(-time.Millisecond)
	v.chosen["currency"] = []string{currency}
	return v
}

// floatTolerance allows for adding floats in another order.
const floatTolerance = 1e-6

func (s panelSuite) sourcesAgreeOnTheMonth(t *testing.T) {
	for boardName, titles := range map[string][]string{
		"cost":       {"Month to date", "Forecast", "Budget", "Month by pool", "Month by kind"},
		"chargeback": {"Not borne by a queue", "Month by team", "Month by queue"},
		"budgets":    {"Team budgets"},
		"pool":       {"Actual", "Subscribed", "Idle cost"},
	} {
		direct := s.open(t, s.direct, boardName)
		for _, title := range titles {
			checkAgree(t, direct, s.open(t, s.sql, boardName), title, sum, floatTolerance)
			checkAgree(t, direct, s.open(t, s.scraped, boardName), title, sum, floatTolerance)
		}
	}
}

func (s panelSuite) sourcesAgreeOverTime(t *testing.T) {
	// In a range this short, a step is a minute for both.
	from := At("2026-04-01T01:00:00Z").Time().UTC()
	to := from.Add(12 * time.Hour)
	openBoth := func(boardName string, to time.Time) (direct, sql view) {
		return s.open(t, s.direct, boardName).between(from, to), s.open(t, s.sql, boardName).between(from, to)
	}

	direct, sql := openBoth("pool", to.Add(-time.Millisecond))
	for _, title := range []string{
		"Used", "Size and use", "Reserved and elastic, used and idle", "Use by queue", "Idle cost by day",
	} {
		checkAgree(t, direct, sql, title, sum, floatTolerance)
	}

	// PromQL includes the minute at which the range ends, hence the wider tolerance.
	direct, sql = openBoth("cost", to)
	checkAgree(t, direct, sql, "Month so far, and budget", slices.Max, 0.002)
}

func (s panelSuite) figuresShow(t *testing.T) {
	for _, src := range s.sources() {
		users := s.open(t, src, "chargeback").showTitled(t, "Month by user")
		testenv.Equal(t, "users on "+src.name, len(users["Cost"]), 11)
		wanted := s.open(t, s.sql, "chargeback").showTitled(t, "Month by user")
		checkNear(t, "users' cost on "+src.name, users.total(), wanted.total(), 0.02)

		budgets := s.open(t, src, "budgets")
		amounts := slices.Sorted(slices.Values(budgets.showTitled(t, "Team budgets")["Budget"]))
		testenv.Equal(t, "budgets on "+src.name, amounts, []float64{800, 1500, 2200})
		sizes := slices.Sorted(slices.Values(budgets.showTitled(t, "Packages")["Size"]))
		testenv.Equal(t, "packages on "+src.name, sizes, []float64{1000, 6000})
	}
	severities := map[string]string{}
	for _, series := range s.open(t, s.direct, "budgets").queryInstant(t, "poolmeter_condition") {
		severities[string(series.labels["kind"])] = string(series.labels["severity"])
	}
	testenv.Equal(t, "there are conditions", len(severities) > 0, true)
	inSQL := view{source: s.sql}.sqlOptions(t, "SELECT kind, severity FROM report.conditions")
	testenv.Equal(t, "conditions", inSQL, severities)
}

func (s panelSuite) teamSeesItsChargeback(t *testing.T) {
	team := scopedSource(t, s.Fixture, access.Scope{Teams: []catalog.Name{catalog.NameOf("bi")}})
	v := s.openMarch(t, team, "chargeback", "USD")
	testenv.Equal(t, "currencies", v.options(t, "currency"), map[string]string{"USD": "USD"})
	all := s.openMarch(t, s.direct, "chargeback", "USD").showTitled(t, "Month by team")
	for _, title := range []string{"Month to date", "Days by team"} {
		checkNear(t, title, v.showTitled(t, title).total(), all["bi"][0], floatTolerance)
	}
}

func (s panelSuite) oneUnitShows(t *testing.T) {
	from := At("2026-04-01T01:00:00Z").Time().UTC()
	for _, src := range []source{s.direct, s.sql} {
		v := s.open(t, src, "pool").between(from, from.Add(12*time.Hour))
		v.chosen["unit"] = []string{"GPU"}
		checkNear(t, "subscribed GPUs on "+src.name, v.showTitled(t, "Subscribed").total(), 1, floatTolerance)
		billedByUse := v.showTitled(t, "Reserved and elastic, used and idle")["elastic, used"]
		checkNear(t, "GPUs billed by use on "+src.name, slices.Max(billedByUse), 3, floatTolerance)
	}
}

// checkAgree checks that a panel has the same series in two views, with about the same summary of each.
func checkAgree(t *testing.T, a, b view, title string, summary func([]float64) float64, relativeTolerance float64) {
	what := fmt.Sprintf("%s on %s and %s", title, a.name, b.name)
	inA := a.showTitled(t, title).numeric()
	inB := b.showTitled(t, title).numeric()
	namesA := inA.names()
	namesB := inB.names()
	// The viewer does not see the name of a lone series, so that may differ.
	bothLone := len(namesA) == 1 && len(namesB) == 1
	sameSeries := bothLone || slices.Equal(namesA, namesB)
	if len(namesA) == 0 || !sameSeries {
		t.Errorf("%s shows %q and %q", what, namesA, namesB)
		return
	}
	for i, name := range namesA {
		want := summary(inA[name])
		got := summary(inB[namesB[i]])
		checkNear(t, what+": "+name, got, want, relativeTolerance*math.Abs(want))
	}
}

func (s panelSuite) namesStayText(t *testing.T) {
	for _, src := range s.sources() {
		t.Run(src.name, func(t *testing.T) { checkNamesStayText(t, s.open(t, src, "cost")) })
	}
}

func checkNamesStayText(t *testing.T, v view) {
	account := v.options(t, "account")[oddAccount]
	v.chosen = map[string][]string{"account": {account}, "currency": {"EUR"}, "unit": {"CU"}}
	testenv.Equal(t, "currencies", v.options(t, "currency"), map[string]string{"EUR": "EUR"})
	testenv.Equal(t, "all pools", v.showTitled(t, "Month by pool").names(), []string{"(scans)", macroPool, oddPool})

	wantOffered := []string{oddPool}
	if v.isSQL() {
		wantOffered = []string{macroPool, oddPool}
	}
	offered := v.options(t, "pool")
	testenv.Equal(t, "pools offered", slices.Sorted(maps.Keys(offered)), wantOffered)

	const anotherAccountsPool = "nightly"
	v.chosen["pool"] = append(slices.Collect(maps.Values(offered)), anotherAccountsPool)
	testenv.Equal(t, "chosen pools", v.showTitled(t, "Month by pool").names(), wantOffered)
	checkNoPanelShows(t, v, anotherAccountsPool)
}

// checkNoPanelShows looks at every dashboard with the view's choices.
func checkNoPanelShows(t *testing.T, v view, pool string) {
	for _, b := range loadBoards(t, v.folder) {
		v.board = b
		for _, p := range b.Panels {
			for name := range v.show(t, p) {
				if strings.Contains(name, pool) {
					t.Errorf("%s shows %s", p.Title, name)
				}
			}
		}
	}
}
