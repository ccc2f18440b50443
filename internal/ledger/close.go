package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// graceSeconds is how long after a month's end late facts are still likely.
const graceSeconds = 48 * civil.Hour

// CloseRequest asks to close a month for one account, or for all if Account is empty.
type CloseRequest struct {
	Month           civil.Month
	Account, Author string
	Force           bool
}

// Close issues a month's invoices, all or none. It returns those that it issued, and those that were closed before.
func (l *Ledger) Close(ctx context.Context, request CloseRequest) (issued, earlier []*rating.Invoice, err error) {
	err = l.write(ctx, func(s *session) error {
		// An account with nothing to bill stands in no other's way, but a month that none can close is refused.
		var tooEarly error
		ripe := false
		err := s.eachBook(request.Account, func(b *book) error {
			if b.isClosed(request.Month) {
				inv, err := b.invoice(request.Month, false)
				earlier, ripe = append(earlier, inv), true
				return err
			}
			refusal := b.checkRipe(request)
			inv, err := b.invoice(request.Month, refusal == nil)
			if tooEarly, ripe = cmp.Or(tooEarly, refusal), ripe || refusal == nil; err != nil || len(inv.Lines) == 0 {
				return err
			} else if refusal != nil {
				return refusal
			}
			issued = append(issued, inv)
			return b.issue(inv, request.Author)
		})
		if err == nil && !ripe {
			return tooEarly
		}
		return err
	})
	return issued, earlier, err
}

func (b *book) checkRipe(request CloseRequest) error {
	end, name := b.zone.Month(request.Month).To, catalog.Quote(b.history.Account(b.key, b.now).Name.Text)
	switch {
	case b.now < end:
		return fmt.Errorf("%s cannot be closed before it ends, which for account %s is at %s (%s)", request.Month, name, b.zone.Format(end), b.zone)
	case b.now < end+graceSeconds && !request.Force:
		return fmt.Errorf("%s ended less than 48 hours ago for account %s, so facts may still arrive; wait until %s (%s), or pass --force",
			request.Month, name, b.zone.Format(end+graceSeconds), b.zone)
	}
	return nil
}

func (b *book) issue(inv *rating.Invoice, author string) error {
	last, _, err := b.tx.LastInvoice()
	if err != nil {
		return err
	}
	inv.Number, inv.ClosedAt, inv.ClosedBy = last+1, b.now, author
	carried, err := b.carried(inv.Month)
	for i := 0; i < len(carried) && err == nil; i++ {
		err = b.tx.Settle(b.key, carried[i])
	}
	if err != nil {
		return err
	}
	return b.tx.AddInvoice(inv)
}

// invoiced returns the accounts that have a closed invoice.
func (s *session) invoiced() (map[catalog.Key]catalog.Account, error) {
	issued, err := s.tx.Issued()
	accounts := map[catalog.Key]catalog.Account{}
	for _, head := range issued {
		accounts[head.Account.Name.Key] = head.Account
	}
	return accounts, err
}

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
