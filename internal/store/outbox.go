package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/fleet/notice"
)

// AddNotice puts a notice that has its ID at the end of a channel's outbox.
func (t *Tx) AddNotice(channel catalog.Key, n notice.Notice) error {
	return t.exec("AddNotice", n.ID, channel, string(n.Event), string(n.Audience), n.At,
		n.Account.Text, n.Pool.Text, n.Detail, n.Text, string(n.Kind), orNull(n.Since), n.InvoiceNumber, n.Held,
		n.Statement.Team.Key, n.Statement.Team.Text)
}

func scanNotice(scan scanner, n *notice.Notice) error {
	var event, audience, account, pool, kind, team string
	var rejection notice.Failure
	err := scan(&n.ID, &event, &audience, &n.At, &account, &pool, &n.Detail, &n.Text, &kind, &n.Since,
		&n.InvoiceNumber, &team, &rejection.Since, &rejection.Last, &rejection.Cause)
	n.Event = notice.Event(event)
	n.Audience = notice.Audience(audience)
	n.Account = catalog.NameOf(account)
	n.Pool = catalog.NameOf(pool)
	n.Kind = fleet.ConditionKind(kind)
	if rejection.Last != civil.Never {
		n.Rejection = &rejection
	}
	if err != nil || team == "" {
		return err
	}
	return parseTeamMonth(team, n.Detail, &n.Statement)
}

// WaitingConditions returns a channel's oldest notices of conditions.
func (t *Tx) WaitingConditions(channel catalog.Key, limit int64) ([]notice.Notice, error) {
	return query(t, "WaitingConditions", scanNotice, channel, limit)
}

// WaitingDocuments returns a channel's notices of invoices and statements, but for those that are held.
func (t *Tx) WaitingDocuments(channel catalog.Key) ([]notice.Notice, error) {
	return query(t, "WaitingDocuments", scanNotice, channel)
}

// HasNotice reports whether a notice is still in the outbox.
func (t *Tx) HasNotice(id string) (bool, error) {
	_, found, err := value[int64](t, "HasNotice", id)
	return found, err
}

// RejectNotice records why a notice was not sent.
func (t *Tx) RejectNotice(id string, rejection *notice.Failure) error {
	return t.exec("RejectNotice", id, rejection.Since, rejection.Last, rejection.Cause)
}

// DeleteNotice takes a notice out of the outbox.
func (t *Tx) DeleteNotice(id string) error { return t.exec("DeleteNotice", id) }

// DeleteInvoiceNotices takes an invoice out of the outbox, and returns how many notices it had.
func (t *Tx) DeleteInvoiceNotices(number int64) (int64, error) {
	return t.count("DeleteInvoiceNotices", number)
}

// ReleaseInvoiceNotices makes an invoice's notices due, and returns how many it has.
func (t *Tx) ReleaseInvoiceNotices(number int64) (int64, error) {
	return t.count("ReleaseInvoiceNotices", number)
}

// UnsentInvoices returns the notices of invoices that are held or were rejected.
func (t *Tx) UnsentInvoices() ([]fleet.UnsentInvoice, error) {
	return query(t, "UnsentInvoices", func(scan scanner, unsent *fleet.UnsentInvoice) error {
		var account, channel string
		err := scan(&unsent.Number, &account, &channel, &unsent.Held, &unsent.Cause)
		unsent.Account = catalog.NameOf(account)
		unsent.Channel = catalog.NameOf(channel)
		return err
	})
}

// NoteRestore records for good that the ledger came from a backup.
func (t *Tx) NoteRestore(now civil.Instant) error { return t.exec("NoteRestore", now) }

// RestoredSince reports whether the ledger came from a backup at a time, or later.
func (t *Tx) RestoredSince(since civil.Instant) (bool, error) {
	_, found, err := value[civil.Instant](t, "RestoreSince", since)
	return found, err
}
