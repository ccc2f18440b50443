package billing

import (
	"context"

	"poolmeter/internal/ledger"
	"poolmeter/rating/invoice"
)

// ManualReview is what adding a credit or a charge would do.
type ManualReview struct {
	Before, After *invoice.Invoice
	// Entry is as it would be stored.
	Entry invoice.ManualEntry
	// EqualLines counts the month's lines that have the same amount, reason and team already.
	EqualLines int
}

// ReviewManual is AddManual that stores nothing.
func ReviewManual(ctx context.Context, l *ledger.Ledger, request ManualRequest) (*ManualReview, error) {
	review := &ManualReview{}
	fill := func(account *accountMonths) error { return review.fill(account, request) }
	if err := l.View(ctx, func(tx *ledger.Tx) error { return eachAccount(tx, request.account(), fill) }); err != nil {
		return nil, err
	}
	return review, nil
}

func (r *ManualReview) fill(account *accountMonths, request ManualRequest) (err error) {
	r.Entry, r.After, err = account.draftWithManual(request)
	if err != nil {
		return err
	}
	lines, err := account.Store.ManualLines(account.key, request.Month)
	if err != nil {
		return err
	}
	r.EqualLines = countLinesLike(lines, r.Entry)
	r.Before, err = account.invoice(InvoiceQuery{Month: request.Month})
	return err
}

func countLinesLike(lines []invoice.ManualEntry, entry invoice.ManualEntry) int {
	count := 0
	for _, line := range lines {
		if line.Amount.Cmp(entry.Amount) == 0 && line.Reason == entry.Reason && line.Team.Key == entry.Team.Key {
			count++
		}
	}
	return count
}
