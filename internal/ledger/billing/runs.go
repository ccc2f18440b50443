package billing

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// Runs returns a pool's runs whose plan start lies in span, with what the facts now bill for each.
func Runs(ctx context.Context, l *ledger.Ledger, pool string, span civil.Span) ([]invoice.BilledRun, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]invoice.BilledRun, error) {
		plan, err := tx.FindPlan(pool)
		if err != nil {
			return nil, err
		}
		history, err := rating.Runs(plan, tx.Facts(plan.Timeline), span, tx.Now)
		if err != nil {
			return nil, err
		}
		authors, err := tx.Store.StopAuthors(plan.Names)
		if err != nil {
			return nil, err
		}
		runs := make([]invoice.BilledRun, len(history))
		for i, run := range history {
			runs[i].Progress = run
			if run.Stopped {
				runs[i].StoppedBy = authors[run.StoppedAt]
			}
		}
		err = addRunCharges(tx, plan.Timeline, runs)
		if store.IsDamage(err) {
			return runs, nil // Damage elsewhere in the account hides no run. A condition reports it.
		}
		return runs, err
	})
}

// billedMonth names an invoice.
type billedMonth struct {
	account catalog.Key
	month   civil.Month
}

// monthsThatBill returns the invoices that the runs reach into, as far as the caller may see them.
func monthsThatBill(tx *ledger.Tx, pool *catalog.Timeline, runs []invoice.BilledRun) []billedMonth {
	var months []billedMonth
	isListed := map[billedMonth]bool{}
	for _, run := range runs {
		for _, day := range rating.Days(pool, run.BilledSpan(tx.Now)) {
			billed := billedMonth{account: day.Account, month: day.Zone.Date(day.From).Month()}
			if !isListed[billed] && tx.History.ShowsAccount(day.Account) {
				months = append(months, billed)
			}
			isListed[billed] = true
		}
	}
	return months
}

// addRunCharges drafts closed months too, so that a run's cost goes with the times that it has now.
func addRunCharges(tx *ledger.Tx, pool *catalog.Timeline, runs []invoice.BilledRun) error {
	costs := ratecache.NewReader(tx)
	withDetail := InvoiceQuery{Detailed: true, DetailOnlyFor: &pool.Name.Text}
	for _, billed := range monthsThatBill(tx, pool, runs) {
		account, err := openAccount(tx, costs, billed.account)
		if err != nil {
			return err
		}
		draft, err := withDetail.draft(account.month(billed.month), costs.Source(), tx.Inputs, tx.Now)
		if err != nil {
			return err
		}
		var closed *invoice.Invoice
		if account.isClosed(billed.month) {
			closed, err = account.invoice(InvoiceQuery{Month: billed.month})
			if err != nil {
				return err
			}
		}
		for i := range runs {
			run := &runs[i]
			run.Charges = append(run.Charges, draft.RunCharges(pool.Name.Key, run.BilledSpan(tx.Now), closed)...)
		}
	}
	return nil
}
