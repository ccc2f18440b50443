package dashboards_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/exporter/promql"
	"poolmeter/internal/access"
	"poolmeter/internal/demo"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/ledger/watch"
	"poolmeter/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

const (
	demoAccount = "Generated demo data"
	// These names hold what is special to SQL, PromQL and regular expressions.
	oddAccount = `O'Neil "R&D" \ 100% (北京)`
	oddPool    = `a.b|c/d, [e]+ $5 -- f`
	// macroPool is what Grafana's variables cannot carry in PromQL.
	macroPool = "`x` $__timeTo() $__interval %24"
)

// demoLedger is the demo with scans, a closed month, a leader, and an account with another clock and currency.
func demoLedger(t *testing.T) *Fixture {
	f := New(t, testenv.Timescale, "2026-04-03T11:58:10Z")
	_, _, err := demo.Load(t.Context(), f.Ledger)
	testenv.Check(t, err)
	f.MustApply(extendedDemoCatalog(), "2026-03-01T00:00:00Z")
	f.MustImport("2026-03-02T10:00:00Z," + csvQuoted(oddPool) + ",loads,20,")
	f.MustImport("2026-04-01T02:00:00Z,gpus,,4,")
	testenv.Must(f.TryImport(scansCSV()))
	testenv.Must(f.TryImport(`job_id,pool,queue,user,start,end,cu
1,gpus,train,u1,2026-04-02T09:00:00Z,2026-04-02T11:00:00Z,4
2,gpus,train,u2,2026-04-02T10:00:00Z,2026-04-02T11:00:00Z,2`))
	f.MustClose("2026-03")
	lease := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
	testenv.Must(control.TakeLease(t.Context(), f.Ledger, lease, "leader"))
	return f
}

// extendedDemoCatalog gives the demo's account a scan price, and adds oddAccount with two pools, and a pool of GPUs.
func extendedDemoCatalog() string {
	additions := fmt.Sprintf(`
    scan_price: 0.5
  - {name: %[1]q, currency: EUR, timezone: Asia/Kolkata, budget: 500, scan_price: 2,
     packages: [{name: small, cu_hours: 1000, price: 50, from: 2026-04-01, months: 1}]}
pools:
  - name: %[2]q
    account: %[1]q
    sizing: queues
    max_cu: 64
    on_demand_price: 0.5
    subscription: {cu: 16, price: 31, until: 2026-12-31}
    queues: [{name: loads, max_cu: 32}]
  - {name: %[3]q, account: %[1]q, sizing: plans, on_demand_price: 0.1, subscription: {cu: 10, price: 31}}
  - {name: gpus, account: Generated demo data, sizing: usage, unit: GPU, on_demand_price: 2,
     subscription: {cu: 1, price: 30}}
`, oddAccount, oddPool, macroPool)
	firstMonth := testenv.Must(civil.ParseMonth("2026-02"))
	return strings.Replace(demo.Catalog(firstMonth), "\npools:\n", additions, 1)
}

func csvQuoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// scansCSV has scans of both accounts, also just before and after March ends in Kolkata.
func scansCSV() string {
	const gigabyte = 1 << 30
	times := []string{"2026-03-05T09:10:00Z", "2026-03-31T18:20:00Z", "2026-03-31T18:40:00Z", "2026-04-03T11:30:00Z"}
	var text strings.Builder
	text.WriteString("time,job_id,bytes,status,account,team\n")
	for i, at := range times {
		fmt.Fprintf(&text, "%s,a%d,%d,succeeded,%s,bi\n", at, i, 5*gigabyte, demoAccount)
		fmt.Fprintf(&text, "%s,b%d,%d,succeeded,%s,\n", at, i, gigabyte, csvQuoted(oddAccount))
		fmt.Fprintf(&text, "%s,c%d,%d,failed,%s,ops\n", at, i, gigabyte, demoAccount)
	}
	return text.String()
}

// platformSeries are series that only a real platform gives. The demo has none, so they are added to each scrape.
const platformSeries = `poolmeter_driver_up{driver="k8s",pool="nightly"} 1
poolmeter_driver_paused{driver="k8s",pool="nightly"} 0
poolmeter_catalog_drift{pool="nightly",source="dli"} 2
`

// scrapedSource moves the ledger past a full hour, and gives a real Prometheus each minute's /metrics.
// That holds every series twice, as it may for a moment when the leader changes.
func scrapedSource(t *testing.T, f *Fixture) source {
	var samples []string
	for range 3 {
		f.Clock.Set(f.Now() + civil.Minute)
		f.MustRate()
		review(t, f)
		for line := range strings.Lines(metricsPage(f, "leader") + platformSeries) {
			if strings.HasPrefix(line, "poolmeter_") {
				samples = append(samples, asScraped(line, "old", f.Now()), asScraped(line, "new", f.Now()))
			}
		}
	}
	return prometheusWith(t, samples)
}

func prometheusWith(t *testing.T, samples []string) source {
	// OpenMetrics wants the samples of a metric together.
	slices.SortStableFunc(samples, func(a, b string) int {
		return strings.Compare(metricName.FindString(a), metricName.FindString(b))
	})
	prometheus := testenv.StartPrometheus(t, "", strings.Join(samples, ""))
	return promQLSource("Prometheus", prometheus.URL)
}

// review ends a pass as a leader does that has a review due.
func review(t *testing.T, f *Fixture) {
	testenv.Check(t, control.NotePass(t.Context(), f.Ledger))
	watcher := &watch.Watcher{Ledger: f.Ledger}
	_, _, err := watcher.Check(t.Context())
	testenv.Check(t, err)
	testenv.Check(t, watcher.StoreFigures(t.Context()))
}

func metricsPage(f *Fixture, daemonName string) string {
	handler := metrics.Handler(daemonName, status.NewMonitor(f.Ledger).StatusWithCosts, slog.New(slog.DiscardHandler))
	page := httptest.NewRecorder()
	handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

// asScraped adds to a line of /metrics what Prometheus adds: the target's labels, and the time.
func asScraped(line, instance string, at civil.Instant) string {
	name := metricName.FindString(line)
	rest := strings.TrimSpace(strings.TrimPrefix(line, name))
	targetLabels := fmt.Sprintf(`job="poolmeter",instance=%q`, instance)
	if labelsAndValue, ok := strings.CutPrefix(rest, "{"); ok {
		return fmt.Sprintf("%s{%s,%s %d\n", name, targetLabels, labelsAndValue, at)
	}
	return fmt.Sprintf("%s{%s} %s %d\n", name, targetLabels, rest, at)
}

// directSource is poolmeter's own PromQL endpoint.
func directSource(t *testing.T, f *Fixture) source { return scopedSource(t, f, access.Scope{}) }

func scopedSource(t *testing.T, f *Fixture, scope access.Scope) source {
	mux := http.NewServeMux()
	for pattern, handler := range promql.New(status.NewMonitor(f.Ledger), slog.New(slog.DiscardHandler)).Routes() {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mux.ServeHTTP(w, r.WithContext(access.With(r.Context(), scope)))
	}))
	t.Cleanup(server.Close)
	return promQLSource("poolmeter", server.URL)
}
