package console

import (
	"encoding/csv"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/rating/costs"
)

const teamsCatalog = `currency: USD
timezone: UTC
teams: [{name: bi, budget: 1000}, {name: science, budget: 2000}, {name: dormant}]
accounts: [{name: default}, {name: tokyo, currency: JPY}]
pools:
  - name: etl
    sizing: usage
    on_demand_price: 1
    queues: [{name: reports, team: bi}, {name: adhoc, team: bi}, {name: train, team: science}]
  - {name: spare, account: tokyo, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 10}
`

// teamsRig stands at noon on 11 April. Queue reports has cost 48.00 a day in March and 96.00 in April, adhoc 6.00
// and train 72.00 throughout.
func teamsRig(t *testing.T) *rig {
	r := emptyRig(t, usualFlavor(), "2026-04-11T12:00:00Z")
	r.MustApply(teamsCatalog, "2026-03-01T00:00:00Z")
	var file strings.Builder
	file.WriteString("job_id,pool,queue,user,start,end,cu,label:project\n")
	for day := range 42 {
		start := ledgertest.At("2026-03-01T00:00:00Z").Add(int64(day) * civil.Day)
		add := func(queue, user string, hours int64, cu int) {
			fmt.Fprintf(&file, "%s-%d,etl,%s,%s,%s,%s,%d,apollo\n",
				queue, day, queue, user, start, start.Add(hours*civil.Hour), cu)
		}
		add("reports", "ana", 12, 4+4*min(1, day/31))
		add("adhoc", "=cmd", 6, 1)
		add("train", "li", 12, 6)
	}
	testenv.Must(r.TryImport(file.String()))
	r.MustRate()
	return r
}

func TestARunningMonthIsComparedWithAsMuchOfTheLast(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	r.get("/costs?where=team%3Dbi&by=queue").want(http.StatusOK,
		"1,122.00", "From 594.00 in March 2026, up to 11 Mar 12:00", "+528.00", "More use")
	// The idle pool is paid by the minute, so any other cut-off would show a change.
	r.get("/costs?where=account%3Dtokyo").want(http.StatusOK, "From 40,320 in March 2026", "Nothing changed",
		"(unmetered)", "while usage was missing")
	r.get("/costs?from=2026-04-01&to=2026-04-08&where=team%3Dbi").want(http.StatusOK,
		"714.00", "From 378.00 in 25 Mar – 31 Mar 2026")
	r.get("/costs").want(http.StatusOK, "Cost, JPY", "40,320", "Cost, USD", "1,914.00")
	r.get("/costs?by=label:project&against=none").want(http.StatusOK, "apollo", "(no label:project)")
}

func TestAFeeDoesNotLookLikeAQueue(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	withFee := "{name: default, fees: [{name: platform, amount: 30, from: 2026-03-01, split: {bi: 1}}]}"
	r.MustApply(strings.Replace(teamsCatalog, "{name: default}", withFee, 1), "2026-04-11T00:00:00Z")
	for _, path := range []string{"/costs?by=queue", "/costs?by=team,queue", "/team?name=bi"} {
		page := r.get(path).want(http.StatusOK, "(scans and fees of bi)", "reports")
		testenv.Equal(t, path+" calls a queue a fee", strings.Contains(page.body, "fees of reports"), false)
	}
}

func TestALimitedReaderLearnsNoCostOfAQueuesFormerTeam(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	r.MustApply(strings.Replace(teamsCatalog, "reports, team: bi", "reports, team: science", 1), "2026-04-01T00:00:00Z")
	scope := auth.Scope{Teams: []catalog.Name{catalog.NameOf("science")}}
	secret := testenv.Must(auth.CreateScopedToken(t.Context(), r.Ledger, catalog.NameOf("lead"), auth.Read, scope, "test"))
	const path = "/costs?by=queue&where=team%3Dscience"
	const costOfBI = "528.00"
	r.get(path).want(http.StatusOK, "Queues that joined the team", costOfBI)
	page := r.send(path, nil, "Authorization", "Bearer "+secret)
	page.want(http.StatusOK, "Queues that joined the team", "+1,056.00")
	testenv.Equal(t, "shows what the queue cost bi", strings.Contains(page.body, costOfBI), false)
}

func TestAViewThatCannotBeShownSaysWhy(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	r.get("/costs?where=team%3Dscence").want(http.StatusNotFound, `did you mean "science"?`, "Remove the filter scence")
	r.get("/team?name=scence").want(http.StatusNotFound, `There is no team "scence"`)
	r.get("/costs?from=2026-04-05&through=2026-04-01").want(http.StatusBadRequest, "is before the first")
	r.get("/costs?from=2026-04-05&to=9999-01-01").want(http.StatusBadRequest, "over a century away")
	r.get("/costs?month=2025-01").want(http.StatusOK, "Nothing was spent")
	r.get("/costs?from=1990-01-01").want(http.StatusOK, "By month")
	empty := emptyRig(t, usualFlavor(), monday)
	empty.get("/costs").want(http.StatusOK, "Nothing was spent")
	empty.get("/teams").want(http.StatusOK, "There are no teams")
}

func TestTheCostsTableDownloadsWithItsNamesAsText(t *testing.T) {
	t.Parallel()
	file := teamsRig(t).get("/costs/download?by=user&where=team%3Dbi").want(http.StatusOK)
	records := testenv.Must(csv.NewReader(strings.NewReader(file.body)).ReadAll())
	testenv.Equal(t, "rows", len(records), 3)
	testenv.Equal(t, "a formula", records[1][:3], []string{"'=cmd", "USD", "66.00"})
	testenv.Equal(t, "a user", records[2][:6], []string{"ana", "USD", "1056.00", "1056.000000", "528.00", "528.00"})
}

func TestATeamSeesItsBudgetAndItsConditions(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	r.get("/team?name=BI").want(http.StatusOK, "Already 122.00 over", "has spent more than its budget of 1000.00 USD",
		"ana", "reports-31", "1,674.00", "/team/statement?month=2026-03&team=bi&format=pdf")
	science := r.get("/team?name=science").want(http.StatusOK, "Forecast 289.53 over", "is forecast to end the month")
	testenv.Equal(t, "spent already", strings.Contains(science.body, "has spent more"), false)
	r.get("/team?name=dormant").want(http.StatusOK, "The catalog sets none")
	r.get("/teams").want(http.StatusOK, "Already 122.00 over", "dormant", "(unmetered)")

	budgets := report.NewStatus(testenv.Must(status.WithNextChanges(t.Context(), r.Ledger))).TeamBudgets
	testenv.Equal(t, "in the status", []string{budgets[0].Team, budgets[0].SoFar}, []string{"bi", "1122.00"})
}

func TestALimitedReaderSeesOnlyItsOwnCosts(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	reader := func(name string, scope auth.Scope) func(path string) answer {
		secret := testenv.Must(auth.CreateScopedToken(t.Context(), r.Ledger, catalog.NameOf(name), auth.Read, scope, "test"))
		return func(path string) answer { return r.send(path, nil, "Authorization", "Bearer "+secret) }
	}
	lacks := func(page answer, names ...string) {
		for _, name := range names {
			if strings.Contains(page.body, name) {
				t.Errorf("%s shows %q", page.path, name)
			}
		}
	}
	asLead := reader("lead", auth.Scope{Teams: []catalog.Name{catalog.NameOf("bi")}})
	for path, sentTo := range map[string]string{"/": "/teams", "/teams": "/team?name=bi"} {
		testenv.Equal(t, path, asLead(path).want(http.StatusSeeOther).header.Get("Location"), sentTo)
	}
	for _, path := range []string{"/team?name=bi", "/costs", "/costs?by=queue", "/costs/download?by=job"} {
		lacks(asLead(path).want(http.StatusOK), "science", "train", "JPY")
	}
	asLead("/team?name=bi").want(http.StatusOK, "1,122.00", "3,243.51", "has spent more than its budget")
	asLead("/team/statement?team=bi&month=2026-03&format=xlsx").want(http.StatusOK)
	asLead("/team?name=science").want(http.StatusNotFound)
	lacks(asLead("/costs?where=team%3Dscence").want(http.StatusNotFound), "science")

	asTokyo := reader("tokyo", auth.Scope{Accounts: []catalog.Name{catalog.NameOf("tokyo")}})
	for _, path := range []string{"/", "/teams", "/costs"} {
		lacks(asTokyo(path).want(http.StatusOK, "40,320"), "science", "dormant", "USD")
	}
	lacks(asTokyo("/costs?where=team%3Dscence").want(http.StatusNotFound), "science")
}

func TestCostsAreDrilledIntoByKeyboardWithoutScripts(t *testing.T) {
	b := teamsRig(t).browse()
	b.inspectAll("costs", map[string]string{
		"all": "/costs", "teams": "/teams", "team": "/team?name=bi", "year": "/costs?from=2025-05-01&by=queue",
	})
	b.allowScripts(false)
	b.press("Teams", "bi", "Explore the costs", "reports", "ana")
	b.want("#job-USD", "reports-41", "96.00")
	b.want(".trail", "Team bi", "Queue reports", "User ana")
	b.inspect("costs-drilled")
	b.press("Remove the filter ana", "Last month")
	b.load(chromedp.SendKeys(chromedp.CSS("[name=label]"), "project\r"))
	b.want("#label-USD", "apollo", "1,488.00")
	b.load(chromedp.SendKeys(chromedp.CSS("[name=value]"), "science\r"))
	testenv.Equal(t, "the address", b.eval("decodeURIComponent(location.search)"),
		"?by=label:project&month=2026-03&where=team=bi&where=queue=reports&where=team=science")
}

// thousandQueues has use by each queue on every day of March and of April's first half.
func thousandQueues(f *ledgertest.Fixture) {
	var text strings.Builder
	text.WriteString("currency: USD\ntimezone: UTC\npools:\n")
	var usage []string
	for pool := range 10 {
		fmt.Fprintf(&text, "  - {name: p%d, sizing: usage, hold: 24h, on_demand_price: 0.057, queues: [", pool)
		for queue := pool * 100; queue < pool*100+100; queue++ {
			fmt.Fprintf(&text, "{name: q%d, team: t%d},", queue, queue%20)
			for day := range 45 {
				at := ledgertest.At("2026-03-01T00:00:00Z").Add(int64(day) * civil.Day)
				usage = append(usage, fmt.Sprintf("%s,p%d,q%d,%d,", at, pool, queue, 1+(queue+day)%7))
			}
		}
		text.WriteString("]}\n")
	}
	f.MustApply(text.String(), "2026-03-01T00:00:00Z")
	f.MustImport(usage...)
	f.MustRate()
}

func TestTheChartJoinsAllButTheDearestRows(t *testing.T) {
	t.Parallel()
	teamsRig(t).get("/costs?by=job&where=account%3Ddefault&against=none").want(http.StatusOK, "27 others", "1–25 of 33")
}

// BenchmarkCostsPage reports how many times as long a view of 1,000 queues takes as the work of the same command.
func BenchmarkCostsPage(b *testing.B) {
	f := ledgertest.New(b, testenv.SQLite, "2026-04-14T12:30:00Z")
	thousandQueues(f)
	pages := &Server{Ledger: f.Ledger, Log: slog.Default()}
	page := pages.serve(func(v *visit) error {
		v.caller = &auth.Principal{Role: auth.Read}
		return v.costs()
	})
	views := map[string]costs.Request{
		"by=queue":              {By: []string{"queue"}, Against: "2026-03"},
		"by=team":               {By: []string{"team"}, Against: "2026-03"},
		"by=queue&against=none": {By: []string{"queue"}},
	}
	for query, request := range views {
		b.Run(query, func(b *testing.B) {
			var ofPage, ofCommand time.Duration
			for b.Loop() {
				start := time.Now()
				result := testenv.Must(billing.Costs(b.Context(), f.Ledger, request))
				testenv.Must(io.WriteString(io.Discard, report.Costs{Result: result}.Text()))
				ofCommand += time.Since(start)

				start = time.Now()
				answer := httptest.NewRecorder()
				page.ServeHTTP(answer, httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/costs?"+query, nil))
				ofPage += time.Since(start)
				testenv.Equal(b, "status", answer.Code, http.StatusOK)
			}
			b.ReportMetric(float64(ofPage)/float64(ofCommand), "page/command")
		})
	}
}

func TestCostsAreGroupedByTwoDimensions(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	const view = "by=team,month&from=2026-03-01&to=2026-05-01&against=none"
	r.get("/costs?"+view).want(http.StatusOK, "By team and month", "bi · March 2026", "1,674.00", "bi · April 2026",
		"1,122.00", "/costs?against=none&by=day&month=2026-03&where=team%3Dbi")
	r.get("/costs/download?"+view).want(http.StatusOK, "bi,2026-03,USD,1674.00")
	r.get("/costs?by=day,user").want(http.StatusOK, "Thu 2 Apr 2026 · ana", "96.00")
	r.get("/costs?by=team,team").want(http.StatusUnprocessableEntity, "named twice")
	r.get("/costs?by=team,user,job").want(http.StatusBadRequest, "one dimension or by two")
}

func TestAReaderOfAnAccountFindsItsTeamsStatements(t *testing.T) {
	t.Parallel()
	r := teamsRig(t)
	scope := auth.Scope{Accounts: []catalog.Name{catalog.NameOf("default")}}
	secret := testenv.Must(auth.CreateScopedToken(t.Context(), r.Ledger, catalog.NameOf("own"), auth.Read, scope, "test"))
	get := func(path string) answer { return r.send(path, nil, "Authorization", "Bearer "+secret) }
	const statement = "/team/statement?format=pdf&month=2026-03&team=bi"
	get("/invoice?account=default&month=2026-03").want(http.StatusOK, statement)
	get(statement).want(http.StatusOK, "%PDF")
	r.Clock.Set(ledgertest.At("2026-06-01T01:00:00Z"))
	get("/teams").want(http.StatusOK, "No team that you may see has any cost in June 2026")
}
