package access_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/metrics"
	"poolmeter/exporter/promql"
	"poolmeter/internal/access"
	"poolmeter/internal/api"
	"poolmeter/internal/console"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/meter/remotewrite"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

// On 20 March, leaver goes from amber to zircon and joiner the other way, oldname is renamed,
// and the queue swapped goes from kestrel to walrus.
const (
	commonYAML = `currency: USD
timezone: UTC
teams: [{name: kestrel, budget: 1}, {name: walrus, budget: 31337}, {name: zebra, budget: 2}]
accounts: [{name: amber, scan_price: 1}, {name: zircon, budget: 3, scan_price: 1}]
pools:
  - {name: zirconpool, account: zircon, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.98765, queues: [
      {name: zq-kestrel, team: kestrel, min_cu: 16, max_cu: 32}, {name: zq-other, team: zebra, min_cu: 16, max_cu: 32}]}
  - {name: zirconplans, account: zircon, sizing: plans, on_demand_price: 0.98765, subscription: {cu: 10, price: 31}}
`
	beforeYAML = commonYAML + `
  - {name: oldname, account: amber, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.1, queues: [
      {name: swapped, team: kestrel, min_cu: 16, max_cu: 32}, {name: aq-other, team: walrus, min_cu: 16, max_cu: 32}]}
  - {name: leaver, account: amber, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.1, queues: [
      {name: aq-early, team: walrus, min_cu: 16, max_cu: 32}]}
  - {name: joiner, account: zircon, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.98765, queues: [
      {name: zq-early, team: zebra, min_cu: 16, max_cu: 32}]}
`
	afterYAML = commonYAML + `
  - {name: amberpool, formerly: [oldname], account: amber, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.1, queues: [
      {name: swapped, team: walrus, min_cu: 16, max_cu: 32}, {name: aq-other, team: walrus, min_cu: 16, max_cu: 32}]}
  - {name: leaver, account: zircon, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.98765, queues: [
      {name: zq-late, team: zebra, min_cu: 16, max_cu: 32}]}
  - {name: joiner, account: amber, sizing: queues, min_cu: 32, max_cu: 64,
      on_demand_price: 0.1, queues: [
      {name: aq-late, team: walrus, min_cu: 16, max_cu: 32}]}
`
	// foreignUse is a figure that neither amber nor kestrel has.
	foreignUse = "13.579"
)

// rig is all that the daemon serves, on 22 March 2026.
type rig struct {
	*ledgertest.Fixture
	t        *testing.T
	handler  http.Handler
	patterns []string
}

func newRig(t *testing.T) *rig {
	r := &rig{Fixture: ledgertest.New(t, testenv.SQLite, "2026-03-22T00:00:00Z"), t: t}
	r.MustApply(beforeYAML, "2026-03-18T00:00:00Z")
	r.MustApply(afterYAML, "2026-03-20T00:00:00Z")
	r.MustImport("2026-03-19T10:00:00Z,oldname,swapped,7,", "2026-03-21T10:00:00Z,amberpool,swapped,24.681,",
		"2026-03-21T23:59:00Z,amberpool,aq-other,24.681,")
	r.MustImport("2026-03-19T10:00:00Z,leaver,aq-early,9,", "2026-03-21T10:00:00Z,joiner,aq-late,9,")
	r.MustImport("2026-03-21T23:59:00Z,zirconpool,zq-kestrel,5,", "2026-03-21T23:59:00Z,zirconpool,zq-other,13.579,",
		"2026-03-21T23:59:00Z,leaver,zq-late,13.579,", "2026-03-19T10:00:00Z,joiner,zq-early,13.579,")
	_, err := r.TryImport("job_id,pool,queue,user,start,end,cu\n" +
		"own-job,zirconpool,zq-kestrel,own-user,2026-03-19T01:00:00Z,2026-03-19T02:00:00Z,4\n" +
		"zebra-job,zirconpool,zq-other,zebra-user,2026-03-19T01:00:00Z,2026-03-19T02:00:00Z,13.579\n")
	testenv.Check(t, err)
	r.MustRate()
	r.serve()
	return r
}

func (r *rig) serve() {
	log := slog.Default()
	receiver := testenv.Must(remotewrite.New(remotewrite.Config{Used: "cores"}))
	sources := []*meter.Source{{Name: catalog.NameOf("zircon-source"), Receiver: receiver}}
	testenv.Check(r.t, ingest.SetSources(r.t.Context(), r.Ledger, sources))
	monitor := status.NewMonitor(r.Ledger)
	exports := invoicefile.Exports(func() invoicefile.Options { return invoicefile.Options{} })
	pages := &console.Server{Ledger: r.Ledger, Monitor: monitor, Exports: exports, Log: log}
	readers := promql.New(monitor, log).Routes()
	// No daemon holds the lease, so the one without a name leads.
	readers["GET /metrics"] = metrics.Handler("", monitor.StatusWithCosts, log)
	server := &api.Server{
		Ledger:  r.Ledger,
		Exports: exports,
		Sources: func() []*meter.Source { return sources },
		Readers: readers,
		Console: pages.Handler(),
		Log:     log,
	}
	r.patterns = slices.Concat(server.Patterns(), pages.Patterns())
	r.handler = server.Handler()
}

func names(texts ...string) []catalog.Name {
	var all []catalog.Name
	for _, text := range texts {
		all = append(all, catalog.NameOf(text))
	}
	return all
}

// caller sends requests with one token.
type caller struct {
	*rig
	secret string
}

func (r *rig) caller(role access.Role, scope access.Scope) caller {
	name := catalog.NameOf(string(role) + " " + scope.String())
	secret, err := auth.CreateScopedToken(r.t.Context(), r.Ledger, name, role, scope, "test")
	testenv.Check(r.t, err)
	return caller{rig: r, secret: secret}
}

type answer struct {
	t       *testing.T
	request string
	status  int
	// text is the body, after where a redirect leads.
	text string
}

func (c caller) send(method, target, mediaType, body string) answer {
	request := httptest.NewRequestWithContext(c.t.Context(), method, target, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+c.secret)
	request.Header.Set("Content-Type", mediaType)
	response := httptest.NewRecorder()
	c.handler.ServeHTTP(response, request)
	text := response.Header().Get("Location") + response.Body.String()
	return answer{t: c.t, request: method + " " + target, status: response.Code, text: text}
}

func (c caller) get(target string) answer { return c.send(http.MethodGet, target, "", "") }

func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Errorf("%s: status %d, want %d\n%s", a.request, a.status, status, a.excerpt(""))
		return a
	}
	for _, text := range texts {
		if !strings.Contains(a.text, text) {
			a.t.Errorf("%s lacks %q:\n%s", a.request, text, a.excerpt(""))
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.text, text) {
			a.t.Errorf("%s tells of %q:\n%s", a.request, text, a.excerpt(text))
		}
	}
	return a
}

// excerpt returns what is around a text, or else the start of the content.
func (a answer) excerpt(text string) string {
	at := max(strings.Index(a.text, text), strings.Index(a.text, "<main"))
	return a.text[max(0, at-150):min(len(a.text), at+450)]
}
