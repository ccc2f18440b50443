package access_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"poolmeter/internal/access"
	"poolmeter/internal/testenv"
)

var (
	amber   = access.Scope{Accounts: names("Amber")}
	kestrel = access.Scope{Teams: names("kestrel")}
)

func TestEveryRouteHasARule(t *testing.T) {
	for _, pattern := range newRig(t).patterns {
		if !access.HasRule(pattern) {
			t.Errorf("the route %q has no rule: say in routes.go which limited callers it is open to", pattern)
		}
	}
	if amber.Reaches("GET /new") || kestrel.Reaches("GET /new") || access.HasRule("GET /new") {
		t.Error("a route without a rule is open to a limited caller")
	}
}

const (
	everySeries = `{__name__=~".%2B"}`
	fourDays    = "&start=2026-03-18T00:00:00Z&end=2026-03-22T00:00:00Z"
	bill        = "BilledCost,ChargePeriodStart,ChargePeriodEnd,ResourceName\n12,2026-03-21,2026-03-22,NAME\n"
)

// neededQueries has, by the end of a path, what a route needs to say much. Others are asked without a query.
var neededQueries = map[string]string{
	"/v1/costs":         "by=account,pool,queue,team,user,job&against=2026-02",
	"/export":           "format=focus-by-queue",
	"/query":            "query=" + everySeries,
	"/query_range":      "query=" + everySeries + fourDays + "&step=3600",
	"/series":           "match[]=" + everySeries,
	"/reconcile":        "month=2026-03",
	"/invoice":          "month=2026-03",
	"/invoice/line":     "month=2026-03&pool=leaver&line=elastic+0.1",
	"/invoice/download": "month=2026-03&format=hourly-csv",
	"/team/statement":   "month=2026-03&format=xlsx",
	"/costs/download":   "by=queue",
	"/pool":             "window=7d",
	"/pool/advice":      "from=2026-03-18&to=2026-03-21",
}

// waysToName are the parameters in which a request can name something.
var waysToName = []string{
	"", "account=", "pool=", "team=", "name=", "q=", "where=account=", "where=pool=", "where=team=",
}

// ask calls a route with a name in its path, its body and one parameter. The answer has NAME where it repeats that.
func (c caller) ask(pattern, parameter, name string) answer {
	method, path, hasMethod := strings.Cut(pattern, " ")
	if !hasMethod {
		method, path = http.MethodGet, pattern
	}
	query := url.Values{}
	for end, needed := range neededQueries {
		if strings.HasSuffix(path, end) {
			query = testenv.Must(url.ParseQuery(needed))
		}
	}
	if key, prefix, isSet := strings.Cut(parameter, "="); isSet {
		query.Set(key, prefix+name)
	}
	fill := strings.NewReplacer("{$}", "", "{month}", "2026-03", "{number}", "3", "{pool}", name, "{name}", "queue")
	body := strings.ReplaceAll(bill, "NAME", name)
	if strings.HasSuffix(path, "/facts") {
		body = "time,pool,used_cu\n2026-03-21T05:00:00Z," + name + ",1\n"
	}
	got := c.send(method, fill.Replace(path)+"?"+query.Encode(), "text/csv", body)
	got.text = strings.ReplaceAll(got.text, name, "NAME")
	return got
}

// TestNoRouteTellsOfOthers asks every route for own names, forbidden ones, and typos that could bring a hint.
func TestNoRouteTellsOfOthers(t *testing.T) {
	r := newRig(t)
	ofZircon := []string{"zircon", "zq-", "zebra", "0.98765", foreignUse, "31337"}
	cases := []struct {
		caller         caller
		own, forbidden []string
		secrets        []string
	}{
		{
			caller:    r.caller(access.Read, amber),
			own:       []string{"amber", "oldname", "leaver", "joiner", "walrus"},
			forbidden: []string{"zircon", "zirconpool", "zirconplans", "zebra"},
			secrets:   ofZircon,
		},
		{
			caller:    r.caller(access.Read, kestrel),
			own:       []string{"kestrel", "zirconpool", "amber"},
			forbidden: []string{"walrus", "zebra", "leaver"},
			secrets: []string{
				"walrus", "zebra", "aq-", "zq-other", "zirconplans", "leaver", "joiner", foreignUse, "24.681", "31337",
			},
		},
		{
			caller:    r.caller(access.Ingest, access.Scope{Pools: names("oldname")}),
			forbidden: []string{"zirconpool", "leaver"},
			secrets:   append([]string{"leaver", "joiner"}, ofZircon...),
		},
	}
	for _, c := range cases {
		for _, pattern := range r.patterns {
			ways := waysToName
			isRefused := c.caller.ask(pattern, "", "nonesuch").status == http.StatusForbidden
			if isRefused || takesNoNames(pattern) {
				ways = ways[:1]
			}
			for _, way := range ways {
				for _, name := range c.own {
					c.caller.ask(pattern, way, name).lacks(c.secrets...)
				}
				unknown := c.caller.ask(pattern, way, "nonesuch")
				for _, name := range c.forbidden {
					c.caller.ask(pattern, way, name[:len(name)-1]+"x").lacks(c.secrets...)
					got := c.caller.ask(pattern, way, name).lacks(c.secrets...)
					if got.status >= http.StatusInternalServerError || got.status != unknown.status || got.text != unknown.text {
						t.Errorf("%s differs from the answer for an unknown name:\n%d %s\n%d %s",
							got.request, got.status, got.excerpt(""), unknown.status, unknown.excerpt(""))
					}
				}
			}
		}
	}
}

// takesNoNames spares the test the slow routes that ignore those parameters.
func takesNoNames(pattern string) bool {
	for _, part := range []string{"/query", "/series", "/label", "/metrics", "/openapi"} {
		if strings.Contains(pattern, part) {
			return true
		}
	}
	return false
}

func TestAnAccountSeesAllOfItsOwn(t *testing.T) {
	r := newRig(t)
	reader := r.caller(access.Read, amber)
	whole := r.caller(access.Read, access.Scope{})
	for target, onlyAmber := range map[string]string{
		"/api/v1/invoices/2026-03?":             "account=amber",
		"/api/v1/invoices/2026-03/explanation?": "account=amber",
		"/api/v1/costs?by=pool,queue,day&":      "where=account=amber",
	} {
		testenv.Equal(t, target, reader.get(target).want(http.StatusOK, "leaver").text, whole.get(target+onlyAmber).text)
	}
	reader.get("/").want(http.StatusOK, "amberpool", "joiner", `href="/invoices"`).lacks(`href="/revisions"`)
	// The pool that left is still in the account's total, so it is listed, up to its move.
	reader.get("/?q=leaver").want(http.StatusOK, "Ended 2026-03-20 00:00", "153.60").lacks("zircon")
	reader.get("/queues?pool=leaver").want(http.StatusOK, "aq-early")
	reader.get("/pool?pool=joiner&window=7d").want(http.StatusOK)
	reader.get("/api/v1/status").want(http.StatusOK, "joiner").lacks("leaver")
	reader.get("/api/v1/imports").want(http.StatusOK, `"number":1`).lacks(`"number":3`)
	reader.get("/metrics").want(http.StatusOK, `poolmeter_pool_planned_cu{pool="joiner"}`).
		lacks(`poolmeter_pool_planned_cu{pool="leaver"}`, "go_goroutines")
	reader.get("/api/v1/query?query=poolmeter_pool_used_cu&time=2026-03-19T10:00:00Z").
		want(http.StatusOK, "leaver").lacks("joiner")
	reader.get("/api/v1/query?query=poolmeter_pool_planned_cu&time=2026-03-21T10:00:00Z").
		want(http.StatusOK, "joiner").lacks("leaver")
	ownBill := strings.Replace(bill, "NAME", "joiner", 1)
	reader.send(http.MethodPost, "/api/v1/reconcile?month=2026-03", "text/csv", ownBill).want(http.StatusOK, "joiner")
	reader.get("/api/v1/catalog").want(http.StatusForbidden, "limited to account Amber")
}

func TestATeamSeesItsOwnInEveryAccount(t *testing.T) {
	r := newRig(t)
	reader := r.caller(access.Read, kestrel)
	whole := r.caller(access.Read, access.Scope{})
	const costs = "/api/v1/costs?by=account,pool,queue,day"
	testenv.Equal(t, "costs", reader.get(costs).want(http.StatusOK, "swapped", "zq-kestrel").text,
		whole.get(costs+"&where=team=kestrel").text)
	reader.get("/api/v1/jobs").want(http.StatusOK, "own-job")
	reader.get("/api/v1/budgets").want(http.StatusOK, "kestrel")
	reader.get("/api/v1/label/pool/values").want(http.StatusOK, `["amberpool","zirconpool"]`)
	reader.get("/metrics").want(http.StatusOK, `poolmeter_queue_used_cu{pool="zirconpool",queue="zq-kestrel"} 5`)
	const use = "/api/v1/query?query=poolmeter_queue_used_cu&time="
	reader.get(use+"2026-03-19T10:00:00Z").want(http.StatusOK, "swapped")
	reader.get(use + "2026-03-21T10:00:00Z").want(http.StatusOK).lacks("swapped")
	reader.get("/").want(http.StatusSeeOther, "/teams")
	reader.get("/teams").want(http.StatusSeeOther, "/team?name=kestrel")
	reader.get("/team?name=kestrel").want(http.StatusOK, "zq-kestrel", "own-job", "has spent more than its budget")
	reader.get("/costs").want(http.StatusOK, `href="/teams"`)
	reader.get("/api/v1/statements/2026-03?team=kestrel").want(http.StatusOK, "amber", "zircon")
	reader.get("/invoices").want(http.StatusForbidden).lacks(`href="/invoices"`, `href="/advice"`, `href="/revisions"`)
	reader.get("/api/v1/invoices").want(http.StatusForbidden)
}
