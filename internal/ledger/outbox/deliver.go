package outbox

import (
	"context"
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
)

// maxDigestConditions bounds one message. The rest wait for the next.
const maxDigestConditions = 1000

// Backlog is what waits for one channel, the oldest first.
type Backlog struct {
	// Documents are the invoices and statements.
	Conditions, Documents []notice.Notice
	Zone                  *civil.Zone
}

// Waiting returns a channel's backlog, without what is held.
func Waiting(ctx context.Context, l *ledger.Ledger, channel catalog.Key) (Backlog, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (Backlog, error) {
		conditions, err := tx.Store.WaitingConditions(channel, maxDigestConditions)
		if err != nil {
			return Backlog{}, err
		}
		documents, err := tx.Store.WaitingDocuments(channel)
		return Backlog{Conditions: conditions, Documents: documents, Zone: tx.History.Zone()}, err
	})
}

// ErrNotWanted means that a notice was skipped meanwhile, or that its audience no longer has an address.
var ErrNotWanted = errors.New("the notice is no longer wanted")

// Addressed returns a notice's message, still without its invoice or statement.
func Addressed(tx *ledger.Tx, n notice.Notice) (notice.Message, error) {
	message := notice.Message{Notices: []notice.Notice{n}, Zone: tx.History.Zone()}
	waits, err := tx.Store.HasNotice(n.ID)
	if err != nil {
		return message, err
	}
	switch n.Audience {
	case notice.ForBuyer:
		message.To = buyerNow(tx, n.Account).Email
	case notice.ForTeam:
		message.To = tx.History.TeamEmail(n.Statement.Team.Key)
	case notice.ForChannel:
	}
	if !waits || n.Audience != notice.ForChannel && message.To == "" {
		return message, ErrNotWanted
	}
	return message, nil
}

// InvoiceMessage returns the message that carries a notice's invoice.
func InvoiceMessage(ctx context.Context, l *ledger.Ledger, n notice.Notice) (notice.Message, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (notice.Message, error) {
		message, err := Addressed(tx, n)
		if err != nil {
			return message, err
		}
		message.Invoice, err = tx.Store.Invoice(n.InvoiceNumber, true)
		if store.IsDamage(err) {
			return message, fmt.Errorf("%w: %w", notice.ErrRejected, err)
		}
		return message, err
	})
}

// buyerNow goes by the newest catalog and not by the invoice, so that a mistyped address can be corrected.
func buyerNow(tx *ledger.Tx, account catalog.Name) catalog.Party {
	key := tx.History.AccountKey(account.Key) // The outbox keeps only the name that the invoice has.
	if !tx.History.HasAccount(key) {
		return catalog.Party{}
	}
	return tx.History.Account(key, civil.Never).Buyer
}

// ConfirmLease fails unless the leader could still record that it has sent something.
func ConfirmLease(ctx context.Context, l *ledger.Ledger) error {
	return l.Update(ctx, func(*ledger.Tx) error { return nil })
}

// Remove takes notices out of the outbox, and notes the statements that were mailed for them.
func Remove(ctx context.Context, l *ledger.Ledger, notices []notice.Notice, mailed []notice.TeamMonth) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		for _, n := range notices {
			if err := tx.Store.DeleteNotice(n.ID); err != nil {
				return err
			}
		}
		for _, statement := range mailed {
			if err := tx.Store.NoteStatementMailed(statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// Reject records why a notice failed. It stays in the outbox.
func Reject(ctx context.Context, l *ledger.Ledger, n notice.Notice, cause error) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		return tx.Store.RejectNotice(n.ID, n.Rejection.Again(tx.Now, cause))
	})
}

// NoteHealth records why a channel failed, or with nil that it works.
func NoteHealth(ctx context.Context, l *ledger.Ledger, channel catalog.Key, cause error) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		if cause == nil {
			return tx.Store.ClearChannelFailure(channel)
		}
		return tx.Store.NoteChannelFailure(channel, tx.Now, cause.Error())
	})
}
