package outbox

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// AwaitStatements belongs in the transaction that closes the invoice. If a channel mails statements, it notes that
// those of the invoice's teams are to be mailed once they are final. One that was mailed before lacks this invoice,
// and so is mailed again.
func AwaitStatements(tx *ledger.Tx, inv *invoice.Invoice) error {
	channels, err := tx.Store.Channels()
	if err != nil || !slices.ContainsFunc(channels, func(channel notice.Channel) bool { return channel.Statements }) {
		return err
	}
	for _, charge := range inv.Teams {
		if tx.History.TeamEmail(charge.Team.Key) == "" || !statement.HasCharges(inv, charge) {
			continue
		}
		if err := tx.Store.AwaitStatement(notice.TeamMonth{Team: charge.Team, Month: inv.Month}); err != nil {
			return err
		}
	}
	return nil
}

// AddStatement ends the wait for a statement, and writes its notices unless that is done already.
// They are held if the ledger was restored after the month had ended, since the lost ledger may have mailed it.
func AddStatement(tx *ledger.Tx, s *statement.Statement) error {
	of := notice.TeamMonth{Team: s.Team, Month: s.Month}
	wasAwaited, err := tx.Store.EndStatementWait(of)
	if err != nil || !wasAwaited {
		return err
	}
	// A notice's statement is read when it is sent, so an earlier one that still waits would be the same mail.
	if _, err := tx.Store.DeleteStatementNotices(of); err != nil {
		return err
	}
	n := notice.OfStatement(of, tx.Now)
	ended := civil.Dawn
	for _, account := range s.Accounts {
		ended = max(ended, account.Period.To)
	}
	n.Held, err = tx.Store.RestoredSince(ended)
	if err != nil {
		return err
	}
	_, err = add(tx, []notice.Notice{n})
	return err
}

// SendStatement makes due what waits of a statement, or else has it sent anew. It returns the number of notices.
func SendStatement(ctx context.Context, l *ledger.Ledger, of notice.TeamMonth) (int64, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (int64, error) {
		if tx.History.TeamEmail(of.Team.Key) == "" {
			return 0, refusal.Invalid.Errorf("team %s has no email in the catalog's teams", catalog.Quote(of.Team.Text))
		}
		released, err := tx.Store.ReleaseStatementNotices(of)
		if err != nil || released > 0 {
			return released, err
		}
		if _, err := tx.Store.EndStatementWait(of); err != nil {
			return 0, err
		}
		added, err := add(tx, []notice.Notice{notice.OfStatement(of, tx.Now)})
		if err == nil && added == 0 {
			return 0, refusal.Invalid.Errorf("no channel in the daemon's config mails statements")
		}
		return added, err
	})
}

// SkipStatement gives up a statement that waits to be sent, or to become final. It returns the number of notices.
func SkipStatement(ctx context.Context, l *ledger.Ledger, of notice.TeamMonth) (int64, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (int64, error) {
		wasAwaited, err := tx.Store.GiveUpStatement(of)
		if err != nil {
			return 0, err
		}
		skipped, err := tx.Store.DeleteStatementNotices(of)
		if err == nil && skipped == 0 && !wasAwaited {
			return 0, refusal.NotFound.Errorf("%s is not waiting to be sent", of)
		}
		return skipped, err
	})
}
