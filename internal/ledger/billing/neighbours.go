package billing

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
)

// This file relates an invoice to the others of its account.

// Months returns the first month in which an account can have an invoice, and the running one.
func Months(ctx context.Context, l *ledger.Ledger, accountName string) (first, running civil.Month, err error) {
	err = l.View(ctx, func(tx *ledger.Tx) error {
		return eachAccount(tx, accountName, func(account *accountMonths) error {
			running = account.runningMonth()
			first, err = account.firstMonth()
			return err
		})
	})
	return first, running, err
}

// OpenMonthsBefore returns the months before a draft's that have something to bill, and are not closed.
func OpenMonthsBefore(ctx context.Context, l *ledger.Ledger, draft *invoice.Invoice) ([]civil.Month, error) {
	var open []civil.Month
	err := l.View(ctx, func(tx *ledger.Tx) error {
		return eachAccount(tx, draft.Account.Name.Text, func(account *accountMonths) error {
			first, err := account.firstMonth()
			if err != nil {
				return err
			}
			for month := first; month < draft.Month; month++ {
				if account.isClosed(month) {
					continue
				}
				earlier, err := account.invoice(InvoiceQuery{Month: month})
				if err != nil && !store.IsDamage(err) {
					return err
				}
				if err != nil || len(earlier.Lines) > 0 {
					open = append(open, month)
				}
			}
			return nil
		})
	})
	return open, err
}

// BilledLine is a line of a closed invoice, by its index.
type BilledLine struct {
	Invoice *invoice.Invoice
	Index   int
}

// BilledBefore returns the lines that an invoice's adjustment corrects. They add up to what it takes as billed.
func BilledBefore(
	ctx context.Context, l *ledger.Ledger, inv *invoice.Invoice, adjustment invoice.Line,
) ([]BilledLine, error) {
	var lines []BilledLine
	err := l.View(ctx, func(tx *ledger.Tx) error {
		return eachAccount(tx, inv.Account.Name.Text, func(account *accountMonths) error {
			billed, err := account.invoicesThatBilled(adjustment.Adjusts.Month)
			for _, earlier := range billed {
				if inv.Closed() && earlier.Number >= inv.Number {
					break
				}
				for _, index := range earlier.LinesCorrectedBy(tx.History, adjustment) {
					lines = append(lines, BilledLine{Invoice: earlier, Index: index})
				}
			}
			return err
		})
	})
	return lines, err
}
