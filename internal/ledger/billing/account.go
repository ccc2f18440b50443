// Package billing reads, closes and adjusts invoices, and answers questions about cost.
package billing

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// accountMonths is one account's months, open and closed, within a transaction.
type accountMonths struct {
	*ledger.Tx
	costs  *ratecache.Reader
	key    catalog.Key
	zone   *civil.Zone
	closed map[civil.Month]store.InvoiceSummary
}

func openAccount(tx *ledger.Tx, costs *ratecache.Reader, key catalog.Key) (*accountMonths, error) {
	summaries, err := tx.Store.InvoiceSummariesOf(key)
	if err != nil {
		return nil, err
	}
	closed := map[civil.Month]store.InvoiceSummary{}
	for _, summary := range summaries {
		closed[summary.Month] = summary
	}
	zone := tx.History.Account(key, tx.Now).Zone
	return &accountMonths{Tx: tx, costs: costs, key: key, zone: zone, closed: closed}, nil
}

// accountsNamed returns the account with a name, or for an empty one all that the caller may see.
func accountsNamed(history *catalog.History, name string) ([]catalog.Key, error) {
	if name == "" {
		return history.ShownAccounts(), nil
	}
	key, err := history.FindAccount(name)
	return []catalog.Key{key}, err
}

// eachAccount visits the account with a name, or all for an empty one.
func eachAccount(tx *ledger.Tx, name string, visit func(*accountMonths) error) error {
	keys, err := accountsNamed(tx.History, name)
	if err != nil {
		return err
	}
	costs := ratecache.NewReader(tx)
	for _, key := range keys {
		account, err := openAccount(tx, costs, key)
		if err != nil {
			return err
		}
		if err := visit(account); err != nil {
			return err
		}
	}
	return nil
}

func (a *accountMonths) name() catalog.Name { return a.History.Account(a.key, a.Now).Name }

func (a *accountMonths) isClosed(month civil.Month) bool { return a.closed[month].Number != 0 }

func (a *accountMonths) runningMonth() civil.Month { return a.zone.Date(a.Now).Month() }

func (a *accountMonths) month(month civil.Month) pricing.Month {
	return pricing.NewMonth(a.History, a.key, month, a.Now)
}

// invoice returns a closed invoice as it was frozen, or else the draft as the facts give it now.
func (a *accountMonths) invoice(q InvoiceQuery) (*invoice.Invoice, error) {
	if a.isClosed(q.Month) {
		return a.Store.Invoice(a.closed[q.Month].Number, q.Detailed)
	}
	month := a.month(q.Month)
	source := a.costs.Source()
	if !q.Detailed {
		source = a.costs.TotalsSource(month)
	}
	draft, err := q.draft(month, source, a.Inputs, a.Now)
	if err != nil {
		return nil, err
	}
	if q.Detailed {
		draft.Detail.NumberRevisions(a.Log)
	}
	if q.wantsLabels() {
		draft.Detail.Labels, err = a.labelShares(month)
		if err != nil {
			return nil, err
		}
	}
	return draft, a.addAdjustmentsAndManualLines(draft)
}

// adjustedIn returns the closed months that are marked for adjustment, and whose first open successor is a month.
func (a *accountMonths) adjustedIn(month civil.Month) ([]civil.Month, error) {
	first := month
	for a.isClosed(first - 1) {
		first--
	}
	if first == month {
		return nil, nil
	}
	marked, err := a.Store.MarkedForAdjustment(a.key)
	return slices.DeleteFunc(marked, func(m civil.Month) bool { return m < first || m >= month }), err
}

// addAdjustmentsAndManualLines completes drafts of one month.
func (a *accountMonths) addAdjustmentsAndManualLines(drafts ...*invoice.Invoice) error {
	month := drafts[0].Month
	closedMonths, err := a.adjustedIn(month)
	if err != nil {
		return err
	}
	for _, closed := range closedMonths {
		if err := a.addAdjustments(closed, drafts...); err != nil {
			return err
		}
	}
	manual, err := a.Store.ManualLines(a.key, month)
	if err != nil {
		return err
	}
	for _, draft := range drafts {
		draft.AddManual(manual)
	}
	return nil
}

// addAdjustments rates a closed month again, and gives drafts what has not been billed of that.
func (a *accountMonths) addAdjustments(closed civil.Month, drafts ...*invoice.Invoice) error {
	rerated, err := invoice.Draft(a.month(closed), a.costs.Source())
	if err != nil {
		return err
	}
	billed, err := a.invoicesThatBilled(closed)
	if err != nil {
		return err
	}
	causes, err := a.Store.Causes(a.key, closed)
	if err != nil {
		return err
	}
	for _, draft := range drafts {
		draft.AddAdjustments(a.History, invoice.ClosedMonth{Rerated: rerated, Billed: billed, Causes: causes})
	}
	return nil
}

// invoicesThatBilled returns a closed month's own invoice, and then those that adjusted it.
func (a *accountMonths) invoicesThatBilled(closed civil.Month) ([]*invoice.Invoice, error) {
	adjusters, err := a.Store.Adjusters(a.key, closed)
	if err != nil {
		return nil, err
	}
	var billed []*invoice.Invoice
	for _, number := range append([]int64{a.closed[closed].Number}, adjusters...) {
		frozen, err := a.Store.Invoice(number, false)
		if err != nil {
			return nil, err
		}
		billed = append(billed, frozen)
	}
	return billed, nil
}

// firstMonth returns the first month that can have a line, or the running one.
func (a *accountMonths) firstMonth() (civil.Month, error) {
	first, err := a.Store.FirstScan(a.key)
	if err != nil {
		return 0, err
	}
	for _, pool := range a.History.PoolsOf(a.key) {
		if len(pool.Life) > 0 {
			first = min(first, pool.Life[0].From)
		}
	}
	account := a.History.Account(a.key, a.Now)
	month := a.zone.Date(min(first, account.ContractStart(), a.Now)).Month()
	for closed := range a.closed {
		month = min(month, closed)
	}
	manual, found, err := a.Store.FirstManualMonth(a.key)
	if found {
		month = min(month, manual)
	}
	return month, err
}
