package metrics

import (
	"context"
	"log/slog"
	"math"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"poolmeter/rating"
)

// Handler serves /metrics for the daemon with a name. Only the lease holder has the ledger's series, so replicas double no sum.
func Handler(name string, outlook func(context.Context) (*rating.Outlook, error), log *slog.Logger) http.Handler {
	runtime := prometheus.NewRegistry()
	runtime.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	descriptions := map[*Metric]*prometheus.Desc{}
	for _, m := range All {
		descriptions[m] = prometheus.NewDesc(m.Name, m.Help, m.Labels, nil)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current, err := outlook(r.Context())
		if err != nil {
			log.Error("cannot serve metrics", "err", err)
			http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
			return
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(scrape{current, current.Leader == name, descriptions})
		promhttp.HandlerFor(prometheus.Gatherers{runtime, registry}, promhttp.HandlerOpts{
			ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError), ErrorHandling: promhttp.ContinueOnError,
		}).ServeHTTP(w, r)
	})
}

// scrape is a collector that describes nothing beforehand, as its series come and go.
type scrape struct {
	outlook      *rating.Outlook
	leading      bool
	descriptions map[*Metric]*prometheus.Desc
}

func (scrape) Describe(chan<- *prometheus.Desc) {}

func (s scrape) Collect(out chan<- prometheus.Metric) {
	emit := Emit(func(m *Metric, value float64, labels ...string) {
		kind := prometheus.GaugeValue
		if m.Counter {
			kind = prometheus.CounterValue
		}
		if !math.IsNaN(value) {
			out <- prometheus.MustNewConstMetric(s.descriptions[m], kind, value, labels...)
		}
	})
	if emit(Leader, Flag(s.leading)); s.leading {
		emit.Current(s.outlook)
	}
}
