package notice

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// Message is what goes out in one piece: a digest of notices, or one notice with its invoice or statement.
type Message struct {
	Notices []Notice
	// Zone is the clock on which times are written.
	Zone *civil.Zone
	// Invoice is nil in a digest. It has its Detail.
	Invoice *invoice.Invoice
	// Statement is nil unless the notice is of one.
	Statement *statement.Statement
	// ReplacesEarlier is true if the team has been mailed a statement of that month before.
	ReplacesEarlier bool
	// To lists mail addresses in place of the channel's own, unless it is empty.
	To string
}

// ID is the same whenever the same notices are sent, so that a receiver can drop a repeat.
func (m Message) ID() string {
	hash := sha256.New()
	for _, n := range m.Notices {
		hash.Write([]byte(n.ID))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Sender reaches one mail server or webhook. Its errors name no secret and no server.
type Sender interface {
	Send(ctx context.Context, message Message) error
	// CarriesFiles is false for a sender that takes digests only.
	CarriesFiles() bool
}

// A Sender wraps these. Any other error means that the channel is out of order.
var (
	// ErrRejected means that this message failed, where another may go through.
	ErrRejected = errors.New("rejected")
	// ErrPartlySent means that the message has gone to all recipients but some that never will get it.
	ErrPartlySent = errors.New("sent only to some")
)
