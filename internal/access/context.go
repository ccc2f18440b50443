package access

import "context"

type scopeKey struct{}

// With returns a context in which the ledger and the exporters keep to a scope.
func With(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// Unlimited is for work that needs the whole ledger, and limits its result by itself.
func Unlimited(ctx context.Context) context.Context { return With(ctx, Scope{}) }

// ScopeOf returns the scope of a request. Commands and the daemon's own jobs have the whole ledger.
func ScopeOf(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}
