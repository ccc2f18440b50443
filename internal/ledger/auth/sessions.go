package auth

import (
	"context"
	"crypto/rand"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
)

// SignInSeconds is how long a sign-in, or a link that has not been used, lasts at most.
const SignInSeconds = 12 * civil.Hour

// The refusals of a sign-in.
var (
	ErrBadToken  = refusal.Invalid.Errorf("that token is not valid, or has been revoked or suspended")
	ErrIngestor  = refusal.Invalid.Errorf("a token with the role ingest cannot sign in; use one with read or admin")
	ErrSpentLink = refusal.Invalid.Errorf("that link has been used or has expired; sign in with a token")
)

// SignIn trades a token's secret for that of a cookie.
func SignIn(ctx context.Context, l *ledger.Ledger, token string) (string, error) {
	return addSession(ctx, l, token, store.CookieSession)
}

// CreateSignInLink returns a secret that UseSignInLink accepts once.
func CreateSignInLink(ctx context.Context, l *ledger.Ledger, token string) (string, error) {
	return addSession(ctx, l, token, store.LinkSession)
}

func addSession(ctx context.Context, l *ledger.Ledger, token string, kind store.SessionKind) (string, error) {
	// Reading first keeps strangers away from the write lock.
	caller, err := Authenticate(ctx, l, token)
	switch {
	case err != nil:
		return "", err
	case caller == nil:
		return "", ErrBadToken
	case !caller.May(View):
		return "", ErrIngestor
	}
	secret := rand.Text()
	now := l.Now()
	err = l.Store().Write(ctx, func(tx *store.Tx) error {
		return tx.AddSession(hashOf(secret), hashOf(token), kind, now, now+SignInSeconds)
	})
	return secret, err
}

// UseSignInLink trades a link's secret for that of a cookie. The rules are nil without single sign-on.
func UseSignInLink(ctx context.Context, l *ledger.Ledger, link string, rules *GroupRules) (string, error) {
	caller, err := findSession(ctx, l, link, store.LinkSession, rules)
	if err != nil {
		return "", err
	}
	if caller == nil {
		return "", ErrSpentLink
	}
	cookie := rand.Text()
	err = l.Store().Write(ctx, func(tx *store.Tx) error {
		traded, err := tx.TradeLink(hashOf(link), hashOf(cookie), l.Now()+SignInSeconds)
		if err == nil && !traded {
			return ErrSpentLink
		}
		return err
	})
	return cookie, err
}

// SignedIn returns the caller behind a cookie, or nil once the token is revoked or the sign-in is over.
// A person has the rights that the rules give now. The rules are nil without single sign-on.
func SignedIn(ctx context.Context, l *ledger.Ledger, cookie string, rules *GroupRules) (*Principal, error) {
	return findSession(ctx, l, cookie, store.CookieSession, rules)
}

func findSession(
	ctx context.Context, l *ledger.Ledger, secret string, kind store.SessionKind, rules *GroupRules,
) (*Principal, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) (*Principal, error) {
		token, err := tx.FindSession(hashOf(secret), kind, l.Now())
		if err != nil || token != nil {
			return principalOf(token), err
		}
		person, err := tx.FindPersonSession(hashOf(secret), kind, l.Now())
		if err != nil || person == nil {
			return nil, err
		}
		return principalOfPerson(tx, person, rules)
	})
}

// SignOut ends the sign-ins of some cookies, on every replica.
func SignOut(ctx context.Context, l *ledger.Ledger, cookies []string) error {
	return l.Store().Write(ctx, func(tx *store.Tx) error {
		for _, cookie := range cookies {
			if err := tx.DeleteSession(hashOf(cookie)); err != nil {
				return err
			}
		}
		return nil
	})
}
