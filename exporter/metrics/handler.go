package metrics

import (
	"context"
	"io"
	"log/slog"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"poolmeter/internal/access"
	"poolmeter/internal/fleet"
)

// StatusReader returns the fleet as it is now.
type StatusReader func(context.Context) (*fleet.StatusWithCosts, error)

// Handler serves /metrics for the daemon with a name.
// Only the leader has the ledger's series, so that a sum over all replicas counts nothing twice.
func Handler(daemonName string, readStatus StatusReader, log *slog.Logger) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector())
	process.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return gzhttp.GzipHandler(&handler{daemonName: daemonName, readStatus: readStatus, process: process, log: log})
}

type handler struct {
	daemonName string
	readStatus StatusReader
	process    prometheus.Gatherer // the series of the Go runtime and of the process
	log        *slog.Logger
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, err := h.readStatus.ReadFor(r.Context())
	if err != nil {
		h.log.Error("cannot serve metrics", "err", err)
		http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
		return
	}
	page := textPage{}
	scope := access.ScopeOf(r.Context())
	emit := NewViewer(scope, status.History).At(status.Now, page.add)
	isLeader := status.Leader == h.daemonName
	emit(Leader, Flag(isLeader))
	if isLeader {
		emit.Current(status)
	}
	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	page.write(w)
	if scope.IsAll() {
		h.writeProcessSeries(w)
	}
}

func (h *handler) writeProcessSeries(w io.Writer) {
	families, _ := h.process.Gather() // After an error it still returns what it could gather.
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(w, family) // The client may have gone.
	}
}
