package store

import (
	"crypto/sha256"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
)

// Role says what a token may do.
type Role = access.Role

// Token is all that is kept of a token besides its hash.
type Token struct {
	Name             string
	Role             Role
	Scope            access.Scope
	Author           string
	Created, Revoked civil.Instant // Revoked is civil.Never for a valid one
	// Suspended is when a restore suspended it, or civil.Never. A revoked one is not suspended.
	Suspended civil.Instant
}

func scanToken(scan scanner, token *Token) error {
	token.Suspended = civil.Never
	var scope string
	err := scan(&token.Name, &token.Role, &token.Author, &token.Created, &token.Revoked, &scope)
	if err != nil {
		return err
	}
	token.Scope, err = decodeScope(scope)
	return err
}

// AddToken stores a token, unless a valid one has its name.
func (t *Tx) AddToken(hash [sha256.Size]byte, token Token) (added bool, err error) {
	key := catalog.NameOf(token.Name).Key
	scope, err := encodeScope(token.Scope)
	if err != nil {
		return false, err
	}
	count, err := t.count("AddToken", hash[:], key, token.Name, token.Role, token.Author, token.Created, scope)
	return count > 0, err
}

// Tokens returns all tokens, oldest first.
func (t *Tx) Tokens() ([]Token, error) {
	tokens, err := query(t, "Tokens", scanToken)
	if err != nil {
		return nil, err
	}
	err = t.each("SuspendedTokens", func(scan scanner) error {
		var name catalog.Key
		var since civil.Instant
		err := scan(&name, &since)
		for i, token := range tokens {
			if token.Revoked == civil.Never && catalog.NameOf(token.Name).Key == name {
				tokens[i].Suspended = since
			}
		}
		return err
	})
	return tokens, err
}

// FindToken returns the valid token with a hash, or nil if there is none or it is suspended.
func (t *Tx) FindToken(hash [sha256.Size]byte) (*Token, error) {
	tokens, err := query(t, "FindToken", scanToken, hash[:])
	if len(tokens) == 0 {
		return nil, err
	}
	return &tokens[0], nil
}

// RevokeToken revokes the valid token with a name, if there is one.
func (t *Tx) RevokeToken(name catalog.Key, now civil.Instant) (revoked bool, err error) {
	count, err := t.count("RevokeToken", name, now)
	return count > 0, err
}

// SuspendToken suspends the valid token with a name. No sign-in can have been made with it yet.
func (t *Tx) SuspendToken(name catalog.Key, now civil.Instant) error {
	return t.exec("SuspendToken", name, now)
}

// ResumeToken ends the suspension of the valid token with a name, if there is one.
func (t *Tx) ResumeToken(name catalog.Key) (resumed bool, err error) {
	count, err := t.count("ResumeToken", name)
	return count > 0, err
}
