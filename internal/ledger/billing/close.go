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
	c := closing{CloseRequest: request}
	err = l.Update(ctx, func(tx *ledger.Tx) error {
		if err := eachAccount(tx, request.Account, c.closeAccount); err != nil {
			return err
		}
		if !c.anyClosable {
			return c.tooEarly
		}
		return nil
	})
	return c.issued, c.earlier, err
}

// closing is a CloseRequest under way.
// An account with nothing to bill stands in no other's way, but a month that no account can close is refused.
type closing struct {
	CloseRequest
	issued, earlier []*invoice.Invoice
	anyClosable     bool
	tooEarly        error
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
	inv, err := account.invoice(InvoiceQuery{Month: c.Month, Detailed: tooEarly == nil})
	if err != nil {
		return err
	}
	needed, err := account.needsIssuing(inv)
	if err != nil || !needed {
		return err
	}
	if tooEarly != nil {
		return tooEarly
	}
	if c.Fingerprint != nil && *c.Fingerprint != inv.Fingerprint() {
		return refusal.Conflict.Errorf("the invoice has changed since it was shown, so it is still open; check it again")
	}
	c.issued = append(c.issued, inv)
	return account.issue(inv, c.Author)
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

// issue gives a draft the next number, and freezes it.
func (a *accountMonths) issue(inv *invoice.Invoice, author string) error {
	number, err := nextNumber(a.Tx)
	if err != nil {
		return err
	}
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
	if err := a.Store.AddInvoice(inv); err != nil {
		return err
	}
	if err := a.Store.EndCloseHoldup(a.name().Text, inv.Month); err != nil {
		return err
	}
	if err := outbox.AwaitStatements(a.Tx, inv); err != nil {
		return err
	}
	return outbox.AddInvoice(a.Tx, inv)
}
