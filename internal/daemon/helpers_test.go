package daemon_test

import (
	"context"
	"log/slog"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
)

func TestMain(m *testing.M) {
	defer testenv.StopShared()
	m.Run()
}

const simulatedCatalog = `
currency: USD
timezone: UTC
pools:
  - {name: q, sizing: queues, max_cu: 64, on_demand_price: 60, subscription: {cu: 16, price: 28500},
     queues: [{name: a, max_cu: 32}, {name: b, max_cu: 16}]}
  - {name: p, sizing: plans, on_demand_price: 77, subscription: {cu: 10, price: 37150},
     plans: [{name: peak, elastic_cu: 20}],
     schedules: [{name: late, plan: peak, from: 2026-01-01, period: "23:20-00:20"}]}
`

var noLog = slog.New(slog.DiscardHandler)

// pollerFunc is a source that has usage only.
type pollerFunc func(ctx context.Context, span civil.Span) (meter.Answer, error)

func (pollerFunc) Kinds() []meter.Kind { return []meter.Kind{meter.Used} }

func (f pollerFunc) Poll(ctx context.Context, _ meter.Kind, span civil.Span) (meter.Answer, error) {
	return f(ctx, span)
}

func source(name string, poll pollerFunc) *meter.Source {
	return &meter.Source{Name: catalog.NameOf(name), Poller: poll}
}

// steady says that a pool used 8 CUs in each minute of span.
func steady(pool string, span civil.Span) meter.Answer { return steadyAt(8000, pool, span) }

func steadyAt(cu catalog.MilliCU, pool string, span civil.Span) meter.Answer {
	series := meter.RawSeries{Pool: pool}
	for t := span.From; t < span.To; t += civil.Minute {
		series.Points = append(series.Points, meter.RawPoint{At: t, CU: cu})
	}
	return meter.Answer{Series: []meter.RawSeries{series}}
}

// alwaysAt is a source by which a pool always uses the same.
func alwaysAt(cu catalog.MilliCU, pool string) pollerFunc {
	return func(_ context.Context, span civil.Span) (meter.Answer, error) { return steadyAt(cu, pool, span), nil }
}

// pass runs every job once, as a daemon that has just started.
func pass(t *testing.T, f *Fixture, settings *daemon.Settings) {
	t.Helper()
	testenv.Check(t, tryPass(t.Context(), f, settings))
}

// tryPass fails if the jobs cannot be started.
func tryPass(ctx context.Context, f *Fixture, settings *daemon.Settings) error {
	seen, err := control.CurrentLease(ctx, f.Ledger)
	if err != nil {
		return err
	}
	lease, err := control.TakeLease(ctx, f.Ledger, seen, "test")
	if err != nil {
		return err
	}
	jobs, err := daemon.NewLeaderJobs(ctx, f.Ledger, *lease, settings, noLog)
	if err != nil {
		return err
	}
	for _, job := range jobs.All {
		job.Run(ctx, ctx)
	}
	return nil
}

func statusOf(t *testing.T, f *Fixture) *fleet.Status {
	return testenv.Must(status.WithNextChanges(t.Context(), f.Ledger))
}
