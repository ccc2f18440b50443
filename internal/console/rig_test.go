package console

import (
	"cmp"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/api"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/signon"
	"poolmeter/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

const (
	monday = "2026-04-13T03:20:00Z" // 11:20 in Shanghai
	yaml   = `currency: USD
timezone: Asia/Shanghai
pools:
  # This comment outlives every edit.
  - name: etl
    sizing: queues
    max_cu: 256
    on_demand_price: 0.05
    subscription: {cu: 32, price: 30}
    queues:
      - {name: reports, min_cu: 16, max_cu: 64, policies: [{period: 00-06, max_cu: 32}]}
  - name: ../a b&c
    sizing: plans
    on_demand_price: 0.1
    subscription: {cu: 10, price: 31}
    plans: [{name: peak, elastic_cu: 20}]
    schedules: [{name: noon, plan: peak, from: 2026-03-01, period: "11:00-12:00"}]
`
	planned = "../a b&c"
)

// rig is the console, mounted in the API as the daemon does it, on a loopback port.
type rig struct {
	*ledgertest.Fixture
	t      *testing.T
	server *httptest.Server
	tokens map[auth.Role]string
}

// usualFlavor is the database of the tests that name none: SQLite, unless POOLMETER_TEST_CONSOLE_DB names another.
func usualFlavor() testenv.Flavor {
	return cmp.Or(testenv.Flavor(os.Getenv("POOLMETER_TEST_CONSOLE_DB")), testenv.SQLite)
}

func emptyRig(t *testing.T, flavor testenv.Flavor, now string) *rig {
	r := &rig{Fixture: ledgertest.New(t, flavor, now), t: t, tokens: map[auth.Role]string{}}
	for role, name := range map[auth.Role]string{auth.Admin: "ops", auth.Read: "viewer", auth.Ingest: "pusher"} {
		r.tokens[role] = testenv.Must(auth.CreateToken(t.Context(), r.Ledger, catalog.NameOf(name), role, "test"))
	}
	r.server = httptest.NewServer(routes(r.Ledger))
	t.Cleanup(r.server.Close)
	return r
}

func routes(l *ledger.Ledger) http.Handler { return routesWith(l, nil, slog.Default()) }

func routesWith(l *ledger.Ledger, signOn func() *signon.Provider, log *slog.Logger) http.Handler {
	pages := &Server{
		Ledger:  l,
		Monitor: status.NewMonitor(l),
		Exports: invoicefile.Exports(func() invoicefile.Options { return invoicefile.Options{} }),
		Log:     log,
		SignOn:  signOn,
	}
	metrics := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	server := &api.Server{
		Ledger:  l,
		Log:     log,
		Console: pages.Handler(),
		Readers: map[string]http.Handler{"GET /metrics": metrics},
	}
	return server.Handler()
}

func newRig(t *testing.T) *rig {
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply(yaml, "2026-02-28T16:00:00Z")
	return r
}

// tick keeps a revision from taking the place of the one before.
func (r *rig) tick() { r.Clock.Set(r.Clock.Now() + 1) }

func (r *rig) log() catalog.Log { return testenv.Must(revisions.Log(r.t.Context(), r.Ledger)) }

func (r *rig) catalogText() string {
	return testenv.Must(revisions.YAML(r.t.Context(), r.Ledger, r.log().At(civil.Never).Number))
}

type answer struct {
	t       *testing.T
	path    string
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

// send posts a form, or without one gets a page. Headers come in pairs.
func (r *rig) send(path string, form url.Values, headers ...string) answer {
	r.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	body := strings.NewReader(form.Encode())
	request := testenv.Must(http.NewRequestWithContext(r.t.Context(), method, r.server.URL+path, body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := r.server.Client().Transport.RoundTrip(request)
	testenv.Check(r.t, err)
	defer response.Body.Close()
	return answer{
		t:       r.t,
		path:    path,
		status:  response.StatusCode,
		header:  response.Header,
		cookies: response.Cookies(),
		body:    string(testenv.Must(io.ReadAll(response.Body))),
	}
}

func (r *rig) as(role auth.Role, path string, form url.Values) answer {
	r.t.Helper()
	return r.send(path, form, "Authorization", "Bearer "+r.tokens[role])
}

func (r *rig) get(path string) answer {
	r.t.Helper()
	return r.as(auth.Admin, path, nil)
}

// follow gets the page that an answer redirects to.
func (r *rig) follow(redirect answer) answer {
	r.t.Helper()
	location := redirect.want(http.StatusSeeOther).header.Get("Location")
	var cookies []string
	for _, cookie := range redirect.cookies {
		cookies = append(cookies, cookie.Name+"="+cookie.Value)
	}
	return r.send(location, nil, "Authorization", "Bearer "+r.tokens[auth.Admin], "Cookie", strings.Join(cookies, "; "))
}

// signIn returns the value of a Cookie header.
func (r *rig) signIn(role auth.Role) string {
	signedIn := r.send("/signin", url.Values{"token": {r.tokens[role]}}).want(http.StatusSeeOther)
	return cookieName + "=" + signedIn.cookies[0].Value
}

// want ends the test unless the answer has a status, and fails it unless it holds some texts.
func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	_, content, _ := strings.Cut(a.body, "</head>")
	if a.status != status {
		a.t.Fatalf("%s: status %d, want %d\n%s", a.path, a.status, status, content)
	}
	// A template may break a line wherever a space can stand.
	page := strings.Join(strings.Fields(html.UnescapeString(a.body)), " ")
	for _, text := range texts {
		if !strings.Contains(page, text) {
			a.t.Errorf("%s lacks %q:\n%s", a.path, text, content)
		}
	}
	return a
}

var hiddenPattern = regexp.MustCompile(`<input type="hidden" name="([^"]*)" value="([^"]*)">`)

// submit posts a page's form as a browser would, with some fields typed over, in pairs.
func (r *rig) submit(page answer, step string, typed ...string) answer {
	r.t.Helper()
	form := url.Values{"step": {step}}
	for _, input := range hiddenPattern.FindAllStringSubmatch(page.body, -1) {
		key := html.UnescapeString(input[1])
		value := html.UnescapeString(input[2])
		form.Set(key, value)
		form.Set(strings.TrimPrefix(key, "was:"), value)
	}
	for i := 0; i < len(typed); i += 2 {
		form.Set(typed[i], typed[i+1])
	}
	return r.as(auth.Admin, page.path, form)
}

// edit takes a form through its review to a revision.
func (r *rig) edit(path string, typed ...string) {
	r.t.Helper()
	r.tick()
	form := r.get(path).want(http.StatusOK)
	review := r.submit(form, "review", typed...).want(http.StatusOK)
	r.submit(review, "apply").want(http.StatusSeeOther)
}
