package billing

import (
	"cmp"
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/outbox"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
)

// graceSeconds is how long after a month's end late facts are still likely.
const graceSeconds = 48 * civil.Hour

// CloseRequest asks to close a month for one account, or for all if Account is empty.
type CloseRequest struct {
	Month           civil.Month
	Account, Author string
	// Force closes a month while late facts are still likely.
	Force bool
	// Fingerprint, if set, is that of the draft which the author has checked. No other draft is closed.
	Fingerprint *string
}

// Close issues a month's invoices, all or none. It returns those that it issued, and those that were closed before.
func Close(
	ctx context.Context, l *ledger.Ledger, request CloseRequest,
) (issued, earlier []*invoice.Invoice, err error) {
	var c closing
	err = l.UpdateLong(ctx, nil, func(tx *ledger.Tx) (ledger.Publish, error) {
		c = closing{CloseRequest: request}
		return c.prepare(tx)
	})
	if err != nil {
		return nil, nil, err
	}
	return c.issued, c.earlier, nil
}

// closing is a CloseRequest under way.
// An account with nothing to bill stands in no other's way, but a month that no account can close is refused.
type closing struct {
	CloseRequest
	issued, earlier []*invoice.Invoice
	anyClosable     bool
	tooEarly        error

	// firstNumber is that of the first new invoice. noNumber says why there is none.
	firstNumber int64
	noNumber    error
	// monthEnds has the end of the month for each account that has not closed it.
	monthEnds map[catalog.Key]civil.Instant
	draft     *store.Draft
}

func (c *closing) prepare(tx *ledger.Tx) (ledger.Publish, error) {
	c.monthEnds = map[catalog.Key]civil.Instant{}
	c.firstNumber, c.noNumber = nextNumber(tx)
	if ledger.Unavailable(c.noNumber) {
		return nil, c.noNumber
	}
	if err := eachAccount(tx, c.Account, c.closeAccount); err != nil {
		return nil, err
	}
	if !c.anyClosable {
		return nil, c.tooEarly
	}
	if len(c.issued) == 0 {
		return nil, nil
	}
	c.draft = tx.Store.TakeDraft()
	if c.draft == nil {
		return c.announce, nil
	}
	return c.publish, nil
}

// publish stores the invoices, unless another has taken their numbers or their facts have changed.
func (c *closing) publish(tx *ledger.Tx, meanwhile store.Changes) error {
	number, err := nextNumber(tx)
	if err != nil {
		return err
	}
	if number != c.firstNumber {
		return ledger.ErrOutdated
	}
	for account, end := range c.monthEnds {
		if meanwhile.ReachCostsBefore(tx.History, account, end) {
			return ledger.ErrOutdated
		}
	}
	if err := tx.Store.Publish(c.draft); err != nil {
		return err
	}
	return c.announce(tx, meanwhile)
}

// announce does what follows from the new invoices, in the transaction that stores them.
func (c *closing) announce(tx *ledger.Tx, _ store.Changes) error {
	for _, inv := range c.issued {
		name := tx.History.Account(inv.Account.Name.Key, tx.Now).Name
		if err := tx.Store.EndCloseHoldup(name.Text, inv.Month); err != nil {
			return err
		}
		if err := outbox.AwaitStatements(tx, inv); err != nil {
			return err
		}
		if err := outbox.AddInvoice(tx, inv); err != nil {
			return err
		}
	}
	return nil
}

func (c *closing) closeAccount(account *accountMonths) error {
	if account.isClosed(c.Month) {
		inv, err := account.invoice(InvoiceQuery{Month: c.Month})
		c.earlier = append(c.earlier, inv)
		c.anyClosable = true
		return err
	}
	tooEarly := account.checkClosable(c.CloseRequest)
	c.tooEarly = cmp.Or(c.tooEarly, tooEarly)
	c.anyClosable = c.anyClosable || tooEarly == nil
	c.monthEnds[account.key] = account.zone.Month(c.Month).To
	obstacle := cmp.Or(tooEarly, c.noNumber)
	inv, err := account.invoice(InvoiceQuery{Month: c.Month, Detailed: obstacle == nil})
	if err != nil {
		return err
	}
	needed, err := account.needsIssuing(inv)
	if err != nil || !needed {
		return err
	}
	if obstacle != nil {
		return obstacle
	}
	if c.Fingerprint != nil && *c.Fingerprint != inv.Fingerprint() {
		return refusal.Conflict.Errorf("the invoice has changed since it was shown, so it is still open; check it again")
	}
	number := c.firstNumber + int64(len(c.issued))
	c.issued = append(c.issued, inv)
	return account.issue(inv, number, c.Author)
}

// needsIssuing reports whether a draft has a line, or else is held up by unbilled use, which only closing can accept.
func (a *accountMonths) needsIssuing(draft *invoice.Invoice) (bool, error) {
	if len(draft.Lines) > 0 {
		return true, nil
	}
	if !draft.HasUnbilledUse() {
		return false, nil
	}
	months, err := a.poolMonths(draft.Month, true)
	if err != nil {
		return false, err
	}
	tolerancePercent, err := a.Store.TolerancePercent()
	return len(fleet.Doubts(months, tolerancePercent)) > 0, err
}

func (a *accountMonths) checkClosable(request CloseRequest) error {
	end := a.zone.Month(request.Month).To
	name := catalog.Quote(a.name().Text)
	if a.Now < end {
		return refusal.Invalid.Errorf("%s cannot be closed before it ends, which for account %s is at %s (%s)",
			request.Month, name, a.zone.Format(end), a.zone)
	}
	if a.Now < end+graceSeconds && !request.Force {
		return refusal.Invalid.Errorf(
			"%s ended less than 48 hours ago for account %s, so facts may still arrive; wait until %s (%s)",
			request.Month, name, a.zone.Format(end+graceSeconds), a.zone,
		).With(refusal.Remedy{Purpose: "to close it now", Option: refusal.CloseEarly})
	}
	return nil
}

// issue gives a draft its number, and freezes it.
func (a *accountMonths) issue(inv *invoice.Invoice, number int64, author string) error {
	inv.Number = number
	inv.ClosedAt = a.Now
	inv.ClosedBy = author

	adjusted, err := a.adjustedIn(inv.Month)
	if err != nil {
		return err
	}
	for _, month := range adjusted {
		if err := a.Store.ClearAdjustmentMark(a.key, month); err != nil {
			return err
		}
	}
	return a.Store.AddInvoice(inv)
}
