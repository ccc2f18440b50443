// Package api is the daemon's HTTP surface. Only the two health paths answer without a token.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/uploads"
	"poolmeter/meter"
)

// The limits of a request.
const (
	// ReadTimeout bounds the reading of a request, and WorkTimeout all that follows.
	ReadTimeout = 2 * time.Minute
	WorkTimeout = 3 * time.Minute

	maxBodyBytes         = uploads.MaxBytes
	maxDecompressedBytes = uploads.MaxDecompressedBytes
	// lookupTimeout is how long reading one row, or starting a write, may take before the database counts as down.
	lookupTimeout = 5 * time.Second
)

// Server routes requests to the ledger and the exporters.
type Server struct {
	Ledger  *ledger.Ledger
	Version string
	// Sources returns those in force, in order of precedence.
	Sources func() []*meter.Source
	Exports []invoicefile.Export
	// Readers are more routes that only read, by pattern.
	Readers map[string]http.Handler
	// Console, if set, gets every path but /metrics and those under /api/, and checks who asks by itself.
	Console http.Handler
	Log     *slog.Logger

	pushes, uploadMiB *semaphore.Weighted
}

// Handler returns the routes.
func (s *Server) Handler() http.Handler {
	s.pushes = semaphore.NewWeighted(maxPushes)
	s.uploadMiB = semaphore.NewWeighted(maxUploadMiB)

	mux := http.NewServeMux()
	mux.HandleFunc("/-/healthy", healthy)
	mux.HandleFunc("/-/ready", s.ready)
	behindToken := s.authenticate(keepToScope(s.tokenRoutes()))
	for _, pattern := range []string{"/api", "/api/", "/metrics"} {
		mux.Handle(pattern, behindToken)
	}
	if s.Console != nil {
		mux.Handle("/", s.Console)
	} else {
		mux.Handle("/", behindToken)
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), WorkTimeout)
		defer cancel()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Patterns lists the routes that need a token.
func (s *Server) Patterns() []string { return s.tokenRoutes().Patterns }

// tokenRoutes returns the routes that need a token.
func (s *Server) tokenRoutes() *access.Mux {
	mux := &access.Mux{}
	for pattern, handler := range s.Readers {
		mux.Handle(pattern, allow(auth.View, handler))
	}
	mux.Handle("POST "+prefix+"/write", allow(auth.PushFacts, http.HandlerFunc(s.remoteWrite)))
	s.addOperations(mux)
	return mux
}

func healthy(w http.ResponseWriter, _ *http.Request) {
	_, _ = fmt.Fprintln(w, "poolmeter is healthy")
}

// ready answers with success only if the database can be read and written.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), lookupTimeout)
	defer cancel()
	_, err := control.CurrentLease(ctx, s.Ledger)
	if err == nil {
		err = s.Ledger.Store().CheckWritable(r.Context(), lookupTimeout)
	}
	if err != nil {
		writeProblem(w, s.problem(err))
		return
	}
	_, _ = fmt.Fprintln(w, "poolmeter is ready")
}
