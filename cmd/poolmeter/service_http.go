package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v3"

	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/metrics"
	"poolmeter/exporter/promql"
	"poolmeter/internal/api"
	"poolmeter/internal/console"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/signon"
	"poolmeter/meter"
)

// shutdownGrace is how long requests may go on after the service is told to stop.
const shutdownGrace = 10 * time.Second

func (s *service) newHTTPServer() *http.Server {
	return &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       api.ReadTimeout,
		WriteTimeout:      api.ReadTimeout + api.WorkTimeout,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
}

// handler joins the API, the console, the metrics and PromQL.
func (s *service) handler() http.Handler {
	monitor := status.NewMonitor(s.ledger)
	exports := invoicefile.Exports(func() invoicefile.Options { return s.config.Load().files })
	consoleServer := &console.Server{
		Ledger:  s.ledger,
		Monitor: monitor,
		Exports: exports,
		Log:     s.log,
		SignOn:  func() *signon.Provider { return s.config.Load().signOn },
	}
	readers := promql.New(monitor, s.log).Routes()
	readers["GET /metrics"] = metrics.Handler(s.name, monitor.StatusWithCosts, s.log)
	apiServer := api.Server{
		Ledger:  s.ledger,
		Version: version,
		Exports: exports,
		Sources: func() []*meter.Source { return s.config.Load().Sources },
		Readers: readers,
		Console: consoleServer.Handler(),
		Log:     s.log,
	}
	return apiServer.Handler()
}

// serveHTTP serves until stopHTTP, with TLS if the web configuration asks for it.
func (s *service) serveHTTP(server *http.Server) error {
	webFlags := &web.FlagConfig{WebConfigFile: &s.webConfigPath}
	err := web.Serve(s.listener, server, webFlags, slog.New(slog.DiscardHandler))
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// scheme is https if the web configuration has a certificate.
func (s *service) scheme() string {
	var settings web.Config
	text, err := os.ReadFile(s.webConfigPath)
	if err == nil && yaml.Unmarshal(text, &settings) == nil && settings.TLSConfig.IsEnabled() {
		return "https"
	}
	return "http"
}

func (s *service) stopHTTP(ctx context.Context, server *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		s.log.Warn("some requests were cut off", "err", errors.Join(err, server.Close()))
	}
}
