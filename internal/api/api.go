// Package api is the daemon's HTTP surface. Only the two health paths answer without a token.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"poolmeter/internal/ledger"
)

// patience is how long a trivial read may take before the database counts as down.
const patience = 5 * time.Second

// Server routes requests to the ledger and the exporters.
type Server struct {
	Ledger *ledger.Ledger
	// Readers are more routes for the role read, by pattern.
	Readers map[string]http.Handler
	Log     *slog.Logger
}

// Handler returns the routes.
func (s *Server) Handler() http.Handler {
	guarded := http.NewServeMux()
	for pattern, handler := range s.Readers {
		guarded.Handle(pattern, allow(ledger.RoleRead, handler))
	}
	authenticated := s.authenticate(guarded)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/-/healthy":
			_, _ = fmt.Fprintln(w, "poolmeter is healthy")
		case "/-/ready":
			s.ready(w, r)
		default:
			authenticated.ServeHTTP(w, r)
		}
	})
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	if _, err := s.Ledger.Lease(ctx); err != nil {
		s.unavailable(w, err)
		return
	}
	_, _ = fmt.Fprintln(w, "poolmeter is ready")
}

// unavailable logs the cause, and keeps it from a caller who may have no token.
func (s *Server) unavailable(w http.ResponseWriter, err error) {
	s.Log.Error("cannot read the database", "err", err)
	w.Header().Set("Retry-After", "10")
	http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
}

type tokenKey struct{}

func (s *Server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var token *ledger.Token
		if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			var err error
			if token, err = s.Ledger.Authenticate(ctx, strings.TrimSpace(secret)); err != nil {
				s.unavailable(w, err)
				return
			}
		}
		if token == nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="poolmeter"`)
			http.Error(w, "send a valid token as Authorization: Bearer TOKEN; poolmeter token create makes one", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, token)))
	})
}

func allow(role ledger.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := r.Context().Value(tokenKey{}).(*ledger.Token); token.Role != role && token.Role != ledger.RoleAdmin {
			http.Error(w, fmt.Sprintf("this needs a token with the role %s or admin, not %s", role, token.Role), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
