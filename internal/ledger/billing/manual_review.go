package billing

import (
	"context"
	"errors"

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

var errOnlyReview = errors.New("the line was only reviewed")

// ReviewManual is AddManual that stores nothing.
func ReviewManual(ctx context.Context, l *ledger.Ledger, request ManualRequest) (*ManualReview, error) {
	var review ManualReview
	err := l.Update(ctx, func(tx *ledger.Tx) error {
		if err := eachAccount(tx, request.account(), review.beginWith(request)); err != nil {
			return err
		}
		after, err := addManual(tx, request)
		if err != nil {
			return err
		}
		review.After = after
		return errOnlyReview
	})
	if errors.Is(err, errOnlyReview) {
		return &review, nil
	}
	return nil, err
}

// beginWith returns a visit that fills in what is known before the line is added.
func (r *ManualReview) beginWith(request ManualRequest) func(*accountMonths) error {
	return func(account *accountMonths) (err error) {
		r.Entry, err = account.checkedEntry(request)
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
