// Package metrics serves the state of the pools and sources to Prometheus. A missing value is absent, never zero.
package metrics

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("poolmeter_"+name, help, labels, nil)
}

var (
	poolActual     = describe("pool_actual_cu", "CUs that the pool holds: read, or else assumed to be the planned CUs.", "pool")
	poolAssumed    = describe("pool_actual_assumed", "1 if no capacity reading stands, so that the actual CUs are assumed.", "pool")
	poolPlanned    = describe("pool_planned_cu", "CUs that the catalog plans for the pool.", "pool")
	poolSubscribed = describe("pool_subscribed_cu", "CUs prepaid by the month.", "pool")
	poolUsed       = describe("pool_used_cu", "CUs that jobs occupy in the pool.", "pool")
	poolSplit      = describe("pool_split_cu", "The actual CUs, as reserved or elastic and as used or idle.", "pool", "capacity", "state")
	poolUnbilled   = describe("pool_unbilled_cu", "Used CUs that nothing bills, which means that the catalog is out of date.", "pool")
	queueUsed      = describe("queue_used_cu", "CUs that the queue's jobs occupy.", "pool", "queue")
	queueActual    = describe("queue_actual_cu", "CUs that the queue was read to hold. They are never billed.", "pool", "queue")
	queueAllocated = describe("queue_allocated_cu", "CUs of the pool that go to the queue.", "pool", "queue")
	runStatus      = describe("run_status", "1 for the status of the schedule's latest run, from its initializing until a day after its plan end.", "pool", "schedule", "status")

	heldUp = describe("month_end_held_up", "1 if a month that is due has not been closed or exported. The log and status say why.", "account", "month", "step")

	sourceUp      = describe("source_up", "1 if the last fetch succeeded.", "source", "kind")
	sourceCursor  = describe("source_cursor_timestamp_seconds", "The time up to which the source has been fetched for good.", "source", "kind")
	sourceDropped = describe("source_dropped_series_total", "Series left out of answers, whole or in part.", "source", "kind")
	sourceDoubled = describe("source_doubled_series_total", "Series that an answer held more than once.", "source", "kind")
)

// Handler serves what overview returns at the time of each scrape, and the Go runtime's own metrics.
func Handler(overview func(context.Context) (*scheduler.Overview, error), log *slog.Logger) http.Handler {
	runtime := prometheus.NewRegistry()
	runtime.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current, err := overview(r.Context())
		if err != nil {
			log.Error("cannot serve metrics", "err", err)
			http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
			return
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(snapshot{current})
		promhttp.HandlerFor(prometheus.Gatherers{runtime, registry}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

// snapshot is a collector that describes nothing beforehand, as its series come and go.
type snapshot struct{ *scheduler.Overview }

func (snapshot) Describe(chan<- *prometheus.Desc) {}

func (s snapshot) Collect(out chan<- prometheus.Metric) {
	for _, pool := range s.Pools {
		sink(out).pool(pool)
	}
	for _, use := range s.Unbilled {
		sink(out).cu(poolUnbilled, use.CU, use.Pool.Text)
	}
	for _, h := range s.Holdups {
		sink(out).gauge(heldUp, 1, h.Account, h.Month.String(), h.Step)
	}
	for _, feed := range s.Feeds {
		sink(out).feed(feed)
	}
}

type sink chan<- prometheus.Metric

func (s sink) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (s sink) flag(desc *prometheus.Desc, set bool, labels ...string) {
	if set {
		s.gauge(desc, 1, labels...)
	} else {
		s.gauge(desc, 0, labels...)
	}
}

func (s sink) cu(desc *prometheus.Desc, cu catalog.MilliCU, labels ...string) {
	if cu != meter.Missing {
		s.gauge(desc, float64(cu)/1000, labels...)
	}
}

func (s sink) pool(state *scheduler.State) {
	pool := state.Pool.Text
	s.cu(poolActual, state.Actual, pool)
	s.flag(poolAssumed, state.Assumed, pool)
	s.cu(poolPlanned, state.PlannedCU.Milli(), pool)
	s.cu(poolSubscribed, state.Phase.SubscribedCU.Milli(), pool)
	s.cu(poolUsed, state.Used, pool)
	if split, known := state.Split(); known {
		s.cu(poolSplit, split.ReservedUsed, pool, "reserved", "used")
		s.cu(poolSplit, split.ReservedIdle, pool, "reserved", "idle")
		s.cu(poolSplit, split.ElasticUsed, pool, "elastic", "used")
		s.cu(poolSplit, split.ElasticIdle, pool, "elastic", "idle")
	}
	for _, queue := range state.Queues {
		s.cu(queueUsed, queue.Used, pool, queue.Name.Text)
		s.cu(queueActual, queue.Actual, pool, queue.Name.Text)
		if queue.Allocation != nil {
			s.cu(queueAllocated, queue.Allocation.CU.Milli(), pool, queue.Name.Text)
		}
	}
	latest := map[catalog.Key]scheduler.Progress{}
	for _, run := range state.Runs {
		latest[run.Schedule.Key] = run
	}
	for _, run := range latest {
		s.gauge(runStatus, 1, pool, run.Schedule.Text, string(run.Status))
	}
}

func (s sink) feed(feed meter.Feed) {
	labels := []string{feed.Source.Text, feed.Kind.String()}
	if feed.Error != "" || feed.LastSuccess != civil.Never {
		s.flag(sourceUp, feed.Error == "", labels...)
	}
	if feed.Cursor != civil.Never {
		s.gauge(sourceCursor, float64(feed.Cursor), labels...)
	}
	s <- prometheus.MustNewConstMetric(sourceDropped, prometheus.CounterValue, float64(feed.Dropped), labels...)
	s <- prometheus.MustNewConstMetric(sourceDoubled, prometheus.CounterValue, float64(feed.Doubled), labels...)
}
