package ledger

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// DueMonth is an open month with lines that ended long enough ago.
type DueMonth struct {
	Account catalog.Name
	Month   civil.Month
	End     civil.Instant
	Pools   []*catalog.Timeline
}

// DueMonths returns, oldest first, the open months with lines that ended at least some seconds ago, and after the ledger was created.
func (l *Ledger) DueMonths(ctx context.Context, afterSeconds int64) ([]DueMonth, error) {
	return read(ctx, l, func(s *session) (due []DueMonth, err error) {
		err = s.eachBook("", func(b *book) error {
			first, err := b.firstMonth()
			for month := max(first, b.zone.Date(b.log[0].AppliedAt).Month()); err == nil; month++ {
				span := b.zone.Month(month)
				if span.To.Add(afterSeconds) > b.now {
					break
				} else if b.isClosed(month) || b.knownSince(span).Add(afterSeconds) > b.now {
					continue
				}
				// A month that cannot be rated is due too: closing it will say why.
				if inv, failure := b.invoice(month, false); failure != nil || len(inv.Lines) > 0 {
					pools := slices.DeleteFunc(slices.Clone(b.history.PoolsOf(b.key)), func(p *catalog.Timeline) bool { return !p.Life.Overlaps(span) })
					due = append(due, DueMonth{b.history.Account(b.key, b.now).Name, month, span.To, pools})
				}
			}
			return err
		})
		slices.SortStableFunc(due, func(a, b DueMonth) int { return cmp.Compare(a.Month, b.Month) })
		return due, err
	})
}

// knownSince returns when the ledger first learnt that the account had a pool in a month, or civil.Dawn if it had none.
// A backdated account needs as much time for its facts to arrive as any other.
func (b *book) knownSince(month civil.Span) civil.Instant {
	for i, revision := range b.revisions {
		if revision.At < month.To && slices.ContainsFunc(revision.Catalog.Pools, func(p *catalog.Pool) bool { return p.Account == b.key }) {
			return b.log[i].AppliedAt
		}
	}
	return civil.Dawn
}

// Issued is the head of a closed invoice.
type Issued = store.Issued

// Unexported returns the closed invoices that the daemon has not written out.
func (l *Ledger) Unexported(ctx context.Context) ([]Issued, error) {
	return read(ctx, l, func(s *session) ([]Issued, error) { return s.tx.Unexported() })
}

// Closed returns a closed invoice with its Detail.
func (l *Ledger) Closed(ctx context.Context, number int64) (*rating.Invoice, error) {
	return read(ctx, l, func(s *session) (*rating.Invoice, error) { return s.tx.Invoice(number, true) })
}

// NoteExported records which staging of an invoice counts.
func (l *Ledger) NoteExported(ctx context.Context, number int64, ticket string) error {
	return l.write(ctx, func(s *session) error { return s.tx.NoteExported(number, ticket, s.now) })
}

// ExportTicket returns what NoteExported recorded.
func (l *Ledger) ExportTicket(ctx context.Context, number int64) (ticket string, found bool, err error) {
	err = l.store.Read(ctx, func(tx *store.Tx) error {
		ticket, found, err = tx.ExportTicket(number)
		return err
	})
	return ticket, found, err
}

// SetHoldups records why months that are due are not done.
func (l *Ledger) SetHoldups(ctx context.Context, holdups []scheduler.Holdup) error {
	return l.write(ctx, func(s *session) error { return s.tx.SetHoldups(holdups) })
}
