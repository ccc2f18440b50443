package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
)

type callerKey struct{}

// callerOf returns who made an authenticated request.
func callerOf(ctx context.Context) *auth.Principal { return ctx.Value(callerKey{}).(*auth.Principal) }

// authenticate turns away a request without a valid token. For any other, it makes callerOf work.
func (s *Server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.identify(r)
		if err != nil {
			writeProblem(w, s.problem(err))
			return
		}
		if caller == nil {
			const advice = "send a valid token as Authorization: Bearer TOKEN; poolmeter token create makes one"
			w.Header().Set("WWW-Authenticate", `Bearer realm="poolmeter"`)
			writeProblem(w, newProblem(http.StatusUnauthorized, advice))
			return
		}
		ctx := context.WithValue(r.Context(), callerKey{}, caller)
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// identify returns nil for a request without a valid token.
func (s *Server) identify(r *http.Request) (*auth.Principal, error) {
	secret, found := auth.BearerSecret(r.Header.Get("Authorization"))
	if !found {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), lookupTimeout)
	defer cancel()
	return auth.Authenticate(ctx, s.Ledger, secret)
}

// keepToScope turns away a caller whose scope a route is not open to, and has the ledger keep any other to its scope.
func keepToScope(mux *access.Mux) http.Handler {
	next := explainUnknownRoutes(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scope := callerOf(r.Context()).Scope
		_, pattern := mux.Handler(r)
		if err := scope.Admit(pattern); err != nil && pattern != "" {
			writeProblem(w, newProblem(http.StatusForbidden, err.Error()))
			return
		}
		next.ServeHTTP(w, r.WithContext(access.With(r.Context(), scope)))
	})
}

// allow passes a request on only if its caller may take an action.
func allow(action auth.Action, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := callerOf(r.Context()).Require(action); err != nil {
			writeProblem(w, newProblem(http.StatusForbidden, err.Error()))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// allowOperation is allow as a middleware of huma, which runs it before it reads the body.
func allowOperation(action auth.Action) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		proceed := func(http.ResponseWriter, *http.Request) { next(ctx) }
		request, writer := humago.Unwrap(ctx)
		allow(action, http.HandlerFunc(proceed)).ServeHTTP(writer, request)
	}
}
