package billing

import (
	"cmp"
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// ManualRequest asks for a credit or a charge.
type ManualRequest struct {
	// Account is a name, or empty for the default account.
	Account string
	Month   civil.Month
	Entry   invoice.ManualEntry
	// NewTeam accepts a team that neither the catalog nor the account's costs have.
	NewTeam bool
}

func (r ManualRequest) account() string { return cmp.Or(r.Account, catalog.DefaultAccount.Text) }

// AddManual adds a credit or a charge to an account's open month, and returns the draft.
func AddManual(ctx context.Context, l *ledger.Ledger, request ManualRequest) (*invoice.Invoice, error) {
	var entry invoice.ManualEntry
	var draft *invoice.Invoice
	publish := func(tx *ledger.Tx, _ store.Changes) error {
		return eachAccount(tx, request.account(), func(account *accountMonths) error {
			return account.addManual(request.Month, entry)
		})
	}
	err := l.UpdateLong(ctx, nil, func(tx *ledger.Tx) (ledger.Publish, error) {
		return publish, eachAccount(tx, request.account(), func(account *accountMonths) (err error) {
			entry, draft, err = account.draftWithManual(request)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return draft, nil
}

// draftWithManual returns a request's entry as it would be stored, and the month's draft with it.
func (a *accountMonths) draftWithManual(request ManualRequest) (invoice.ManualEntry, *invoice.Invoice, error) {
	entry, err := a.checkedEntry(request)
	if err != nil {
		return entry, nil, err
	}
	if err := a.checkManual(request.Month, entry); err != nil {
		return entry, nil, err
	}
	draft, err := a.invoice(InvoiceQuery{Month: request.Month})
	if err != nil {
		return entry, nil, err
	}
	draft.AddManual([]invoice.ManualEntry{entry})
	return entry, draft, nil
}

// checkedEntry returns a request's entry, with its reason and its team as they are stored.
func (a *accountMonths) checkedEntry(request ManualRequest) (invoice.ManualEntry, error) {
	entry := request.Entry
	reason, err := catalog.ParseName(entry.Reason)
	if err != nil {
		return entry, refusal.Invalid.Errorf("the reason %w", err)
	}
	entry.Reason = reason.Text
	entry.Added = a.Now
	if _, err := catalog.ParseTeam(entry.Team.Text); err != nil {
		return entry, refusal.Invalid.Errorf("the team %w", err)
	}
	entry.Team, err = a.findTeam(entry.Team, request.NewTeam)
	return entry, err
}

// addManual checks the month again, since it may have been closed since it was drafted.
func (a *accountMonths) addManual(month civil.Month, entry invoice.ManualEntry) error {
	if err := a.checkManual(month, entry); err != nil {
		return err
	}
	amount := money.Round(entry.Amount, a.History.Account(a.key, a.Now).Currency)
	return a.Store.AddManualLine(a.key, month, amount, entry.ManualNote)
}

func (a *accountMonths) checkManual(month civil.Month, entry invoice.ManualEntry) error {
	currency := a.History.Account(a.key, a.Now).Currency
	amount := money.Round(entry.Amount, currency)
	span := a.zone.Month(month)
	existed := a.History.Lists(a.key, span.From) || a.History.Lists(a.key, span.To-1)
	switch {
	case a.isClosed(month):
		return refusal.Invalid.Errorf("%s is closed for this account; add the line to an open month", month)
	case month > a.runningMonth():
		return refusal.Invalid.Errorf("%s has not begun", month)
	case month < a.runningMonth() && !existed:
		return refusal.Invalid.Errorf("the account did not exist in %s", month)
	case amount.Rat().Cmp(entry.Amount) != 0:
		return refusal.Invalid.Errorf("the amount has more than the %d decimal places in %s", currency.Digits, currency)
	}
	return nil
}
