package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"poolmeter/internal/ledger"
)

type tokenKey struct{}

func tokenOf(ctx context.Context) *ledger.Token { return ctx.Value(tokenKey{}).(*ledger.Token) }

// authorOf signs what a request stores.
func authorOf(ctx context.Context) string { return "token " + tokenOf(ctx).Name }

func (s *Server) authenticate(routes *http.ServeMux) http.Handler {
	next := asProblems(routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var token *ledger.Token
		if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			var err error
			if token, err = s.Ledger.Authenticate(ctx, strings.TrimSpace(secret)); err != nil {
				writeProblem(w, s.problem(err))
				return
			}
		}
		if token == nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="poolmeter"`)
			writeProblem(w, newProblem(http.StatusUnauthorized, "send a valid token as Authorization: Bearer TOKEN; poolmeter token create makes one"))
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, token)))
	})
}

// forbid returns nil if the request's token may do what a role may.
func forbid(ctx context.Context, role ledger.Role) *problem {
	if token := tokenOf(ctx); token.Role != role && token.Role != ledger.RoleAdmin {
		return newProblem(http.StatusForbidden, fmt.Sprintf("this needs a token with the role %s, not %s", role, token.Role))
	}
	return nil
}

func allow(role ledger.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := forbid(r.Context(), role); refusal != nil {
			writeProblem(w, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}
