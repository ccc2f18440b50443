package dashboards_test

import (
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// counterCatalog has a pool that costs 60 an hour.
const counterCatalog = `
currency: USD
timezone: UTC
pools:
  - name: etl
    sizing: usage
    hold: 24h
    on_demand_price: 1
    queues: [{name: loads, team: bi}]
`

func counterLedger(t *testing.T, now string) *Fixture {
	f := New(t, testenv.SQLite, now)
	f.MustApply(counterCatalog, "2026-11-30T00:00:00Z")
	f.MustImport("2026-11-30T00:00:00Z,etl,loads,60,", "2026-11-30T20:00:00Z,etl,loads,60,")
	return f
}

func valueAt(t *testing.T, src source, expr string, at civil.Instant) float64 {
	answer := view{source: src, to: at.Time()}.queryInstant(t, expr)
	if len(answer) != 1 {
		t.Fatalf("%s is %v", expr, answer)
	}
	return answer[0].values[0]
}

func TestIncreaseIsTheCostInTheQueryAPI(t *testing.T) {
	f := counterLedger(t, "2026-12-01T10:00:00Z")
	f.MustImport("2026-11-30T20:00:00Z,etl,loads,30,") // A correction.
	direct := directSource(t, f)
	for expr, want := range map[string]float64{
		`sum(increase(poolmeter_cost_total[30d]))`:            20*60 + 14*30,
		`sum(increase(poolmeter_cost_total{team="bi"}[12h]))`: 12 * 30,
		`sum(increase(poolmeter_cost_total[1h]))`:             30,
		`sum(poolmeter_cost_total)`:                           20*60 + 14*30,
		`sum(resets(poolmeter_cost_total[30d]))`:              0,
	} {
		checkNear(t, expr, valueAt(t, direct, expr, f.Now()), want, floatTolerance)
	}
}

func TestIncreaseIsTheCostInAPrometheus(t *testing.T) {
	f := counterLedger(t, "2026-11-30T22:00:00Z")
	lead := func(name string) {
		lease := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
		testenv.Must(control.TakeLease(t.Context(), f.Ledger, lease, name))
	}
	// The month ends at the 12th review.
	before := map[int]func(){
		0:  func() { lead("a") },
		4:  func() { f.MustImport("2026-11-30T10:00:00Z,etl,loads,57,") }, // This takes back 10 hours of 3.
		9:  func() { lead("b") },
		14: func() { lead("a") },
		17: func() {
			f.MustApply(strings.Replace(counterCatalog, "team: bi", "team: ml", 1), "2026-11-30T00:00:00Z")
		},
	}
	const reviews = 22
	start := f.Now()
	var samples []string
	for i := range reviews {
		f.Clock.Set(start.Add(int64(i) * 10 * civil.Minute))
		if event := before[i]; event != nil {
			event()
		}
		f.MustRate()
		review(t, f)
		for _, daemon := range []string{"a", "b"} {
			samples = append(samples, scrapesOfCounter(f, daemon)...)
		}
	}
	const want = (reviews-1)*10 - 30
	got := valueAt(t, prometheusWith(t, samples), "sum(increase(poolmeter_cost_total[1d]))", f.Now()+10*civil.Minute)
	// Prometheus extends a series that ends by half a scrape.
	checkNear(t, "the increase", got, want, 1.5)
}

// scrapesOfCounter are those of a daemon until the next review, every 30 seconds.
func scrapesOfCounter(f *Fixture, daemon string) []string {
	var samples []string
	for line := range strings.Lines(metricsPage(f, daemon)) {
		if !strings.HasPrefix(line, "poolmeter_cost_total") {
			continue
		}
		for at := f.Now(); at < f.Now()+10*civil.Minute; at += 30 {
			samples = append(samples, asScraped(line, daemon, at))
		}
	}
	return samples
}
