package billing

import (
	"context"
	"errors"
	"slices"

	"poolmeter/internal/ledger"
	"poolmeter/rating/invoice"
)

// ManualReview is what adding a credit or a charge would do.
type ManualReview struct {
	Before, After *invoice.Invoice
	// Entry is as it would be stored.
	Entry invoice.ManualEntry
	// Lines counts the month's manual lines so far. It is for ManualRequest.LinesSeen.
	Lines int
	// Repeats is true if one of them has the same amount, reason and team.
	Repeats bool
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
		r.Lines = len(lines)
		r.Repeats = hasLineLike(lines, r.Entry)
		r.Before, err = account.invoice(InvoiceQuery{Month: request.Month})
		return err
	}
}

// addedSinceReview reports whether the very line has come since the request's review.
func (a *accountMonths) addedSinceReview(request ManualRequest, entry invoice.ManualEntry) (bool, error) {
	if request.LinesSeen == nil {
		return false, nil
	}
	lines, err := a.Store.ManualLines(a.key, request.Month)
	if err != nil {
		return false, err
	}
	seen := max(0, min(*request.LinesSeen, len(lines)))
	return hasLineLike(lines[seen:], entry), nil
}

func hasLineLike(lines []invoice.ManualEntry, entry invoice.ManualEntry) bool {
	return slices.ContainsFunc(lines, func(line invoice.ManualEntry) bool {
		return line.Amount.Cmp(entry.Amount) == 0 && line.Reason == entry.Reason && line.Team.Key == entry.Team.Key
	})
}
