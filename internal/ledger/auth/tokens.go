package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
)

// hashOf is all that is stored of a secret. At 130 random bits, a secret needs no salt or slow hash.
func hashOf(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

// CreateToken returns the secret of a new token for the whole ledger.
func CreateToken(ctx context.Context, l *ledger.Ledger, name catalog.Name, role Role, author string) (string, error) {
	return CreateScopedToken(ctx, l, name, role, Scope{}, author)
}

// CreateScopedToken returns a new token's secret.
func CreateScopedToken(
	ctx context.Context, l *ledger.Ledger, name catalog.Name, role Role, scope Scope, author string,
) (string, error) {
	if err := scope.Check(role); err != nil {
		return "", err
	}
	secret := "pm_" + rand.Text()
	token := store.Token{Name: name.Text, Role: role, Scope: scope, Author: author, Created: l.Now()}
	err := l.Store().Write(ctx, func(tx *store.Tx) error {
		added, err := tx.AddToken(hashOf(secret), token)
		if err == nil && !added {
			return refusal.Invalid.Errorf(
				"there is already a token named %s; revoke it first, or choose another name", catalog.Quote(name.Text))
		}
		return err
	})
	return secret, err
}

// Tokens lists all tokens, revoked ones too.
func Tokens(ctx context.Context, l *ledger.Ledger) ([]store.Token, error) {
	return ledger.ReadStore(ctx, l, (*store.Tx).Tokens)
}

// RevokeToken ends a token at once, in running daemons too.
func RevokeToken(ctx context.Context, l *ledger.Ledger, name string) error {
	return l.Store().Write(ctx, func(tx *store.Tx) error {
		revoked, err := tx.RevokeToken(catalog.NameOf(name).Key, l.Now())
		if err == nil && !revoked {
			return refusal.NotFound.Errorf(
				"there is no valid token named %s; token list shows the names", catalog.Quote(name))
		}
		return err
	})
}

// BearerSecret returns the secret in an Authorization header, if it has one.
func BearerSecret(header string) (secret string, found bool) {
	scheme, secret, _ := strings.Cut(header, " ")
	return strings.TrimSpace(secret), strings.EqualFold(scheme, "Bearer")
}

// Authenticate returns the caller who has a token's secret, or nil if it is not valid.
func Authenticate(ctx context.Context, l *ledger.Ledger, secret string) (*Principal, error) {
	token, err := ledger.ReadStore(ctx, l, func(tx *store.Tx) (*store.Token, error) {
		return tx.FindToken(hashOf(secret))
	})
	return principalOf(token), err
}
