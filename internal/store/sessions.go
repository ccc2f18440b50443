package store

import (
	"crypto/sha256"

	"poolmeter/catalog/civil"
)

// SessionKind says how a session's secret is presented.
type SessionKind string

// The kinds of session.
const (
	CookieSession SessionKind = "cookie"
	LinkSession   SessionKind = "link"
)

// AddSession stores a session of a token, and drops those that have expired.
func (t *Tx) AddSession(hash, tokenHash [sha256.Size]byte, kind SessionKind, now, expires civil.Instant) error {
	if err := t.exec("DeleteExpiredSessions", now); err != nil {
		return err
	}
	return t.exec("AddSession", hash[:], tokenHash[:], kind, expires)
}

// FindSession returns the token of a session, or nil unless both are valid.
func (t *Tx) FindSession(hash [sha256.Size]byte, kind SessionKind, now civil.Instant) (*Token, error) {
	token, found, err := first(t, "FindSession", scanToken, hash[:], kind, now)
	if !found {
		return nil, err
	}
	return &token, nil
}

// TradeLink turns a link into a cookie's session. It reports whether the link was still there.
func (t *Tx) TradeLink(link, cookie [sha256.Size]byte, expires civil.Instant) (traded bool, err error) {
	count, err := t.count("TradeLink", link[:], cookie[:], expires)
	if err == nil && count == 0 {
		count, err = t.count("TradePersonLink", link[:], cookie[:], expires)
	}
	return count > 0, err
}

// DeleteSession ends a session, if there is one.
func (t *Tx) DeleteSession(hash [sha256.Size]byte) error {
	if err := t.exec("DeleteSession", hash[:]); err != nil {
		return err
	}
	return t.exec("DeletePersonSession", hash[:])
}
