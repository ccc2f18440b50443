package console

import (
	"context"
	"net/http"
	"time"

	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
)

// lookupTimeout is how long looking up a token may take before the database counts as down.
const lookupTimeout = 5 * time.Second

// needs lets a visit through if its caller may take an action, and keeps it to the caller's scope.
func needs(action auth.Action, next handler) handler {
	return func(v *visit) error {
		caller, err := v.identify()
		if err != nil {
			return err
		}
		if caller == nil {
			return v.interrupt()
		}
		// A reader who is refused a change still gets the menu.
		if caller.May(auth.View) {
			v.caller = caller
		}
		if err := caller.Require(action); err != nil {
			return failf(http.StatusForbidden, "%w", err)
		}
		if err := caller.Scope.Admit(v.request.Pattern); err != nil {
			return failf(http.StatusForbidden, "%w", err)
		}
		v.ctx = access.With(v.ctx, caller.Scope)
		return next(v)
	}
}

// MayOpen reports whether to offer a link to a page.
func (f frame) MayOpen(path string) bool { return f.Caller.Scope.Reaches("GET " + path) }

// identify returns nil for a visit with neither a valid token nor a valid cookie.
func (v *visit) identify() (*auth.Principal, error) {
	ctx, cancel := context.WithTimeout(v.ctx, lookupTimeout)
	defer cancel()
	if secret, found := auth.BearerSecret(v.request.Header.Get("Authorization")); found {
		return auth.Authenticate(ctx, v.Ledger, secret)
	}
	for _, secret := range v.signInSecrets() {
		caller, err := auth.SignedIn(ctx, v.Ledger, secret, v.provider().Rules())
		if err != nil || caller != nil {
			return caller, err
		}
	}
	return nil, nil
}
