package ledger

import (
	"context"
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
)

// InvoiceQuery asks for a month's invoices.
type InvoiceQuery struct {
	Month civil.Month
	// Account is a name, or empty for all accounts that have anything on their invoice.
	Account string
	// Detailed asks for the Detail, which takes rating a draft afresh.
	Detailed bool
	// Pool, if it is a name, lets a draft leave out the Detail of other pools.
	Pool string
}

// Invoices returns closed invoices as they were frozen, and drafts as the facts give them now.
func (l *Ledger) Invoices(ctx context.Context, q InvoiceQuery) ([]*rating.Invoice, error) {
	return read(ctx, l, func(s *session) ([]*rating.Invoice, error) {
		accounts, err := s.accounts(q.Account)
		if err != nil {
			return nil, err
		}
		return q.collect(accounts, func(key catalog.Key) (*rating.Invoice, error) {
			book, err := s.book(key)
			if err != nil {
				return nil, err
			}
			book.onlyPool = catalog.NameOf(q.Pool).Key
			return book.invoice(q.Month, q.Detailed)
		})
	})
}

func (q InvoiceQuery) collect(accounts []catalog.Key, get func(catalog.Key) (*rating.Invoice, error)) (invoices []*rating.Invoice, err error) {
	for _, key := range accounts {
		invoice, err := get(key)
		if err != nil {
			return nil, err
		}
		if q.Account != "" || !invoice.Empty() {
			invoices = append(invoices, invoice)
		}
	}
	return invoices, nil
}

func accountsOf(history *catalog.History, name string) ([]catalog.Key, error) {
	if name == "" {
		return history.Accounts(), nil
	}
	key, err := history.FindAccount(name)
	return []catalog.Key{key}, err
}

func (s *session) accounts(name string) ([]catalog.Key, error) { return accountsOf(s.history, name) }

// book is one account's months.
type book struct {
	*session
	key    catalog.Key
	zone   *civil.Zone
	closed map[civil.Month]store.Issued
	// onlyPool, if set, is the one whose Detail is wanted.
	onlyPool catalog.Key
}

func (s *session) book(key catalog.Key) (*book, error) {
	b := &book{s, key, s.history.Account(key, s.now).Zone, map[civil.Month]store.Issued{}, ""}
	issued, err := s.tx.IssuedTo(key)
	for _, head := range issued {
		b.closed[head.Month] = head
	}
	return b, err
}

// eachBook visits one account's book, or all.
func (s *session) eachBook(account string, visit func(*book) error) error {
	keys, err := s.accounts(account)
	for i := 0; i < len(keys) && err == nil; i++ {
		var b *book
		if b, err = s.book(keys[i]); err == nil {
			err = visit(b)
		}
	}
	return err
}

func (b *book) isClosed(month civil.Month) bool { return b.closed[month].Number != 0 }

func (b *book) running() civil.Month { return b.zone.Date(b.now).Month() }

func (b *book) invoice(month civil.Month, detailed bool) (*rating.Invoice, error) {
	if b.isClosed(month) {
		return b.tx.Invoice(b.closed[month].Number, detailed)
	}
	inv, err := b.rate(month, detailed)
	if err != nil {
		return nil, err
	}
	return inv, b.addCarried(inv)
}

// rate returns what a month's own facts cost, whether it is closed or not.
func (b *book) rate(month civil.Month, detailed bool) (inv *rating.Invoice, err error) {
	if detailed {
		inv, err = rating.ItemizePool(b.history, b.key, month, b.now, b.inputs, b.onlyPool, b.tallies)
	} else {
		inv, err = rating.Draft(b.history, b.key, month, b.now, b.tallies)
	}
	if err != nil {
		return nil, err
	}
	if err = inv.AddScans(b.history, b.scans(b.key)); detailed {
		inv.Detail.NumberRevisions(b.log)
	}
	return inv, err
}

func (s *session) scans(account catalog.Key) rating.Scans {
	return func(span civil.Span, visit func(meter.Scan) error) error { return s.tx.Scans(account, span, visit) }
}

// carried returns the disturbed months for which a month is the first open one after them.
func (b *book) carried(month civil.Month) ([]civil.Month, error) {
	first := month
	for b.isClosed(first - 1) {
		first--
	}
	disturbed, err := b.tx.Disturbed(b.key)
	return slices.DeleteFunc(disturbed, func(m civil.Month) bool { return m < first || m >= month }), err
}

// addCarried adds a draft's adjustments and manual lines.
func (b *book) addCarried(inv *rating.Invoice) error {
	months, err := b.carried(inv.Month)
	if err != nil {
		return err
	}
	for _, month := range months {
		if err := b.adjust(inv, month); err != nil {
			return err
		}
	}
	manual, err := b.tx.ManualLines(b.key, inv.Month)
	inv.AddManual(manual)
	return err
}

func (b *book) adjust(inv *rating.Invoice, closed civil.Month) error {
	rerated, err := b.rate(closed, false)
	if err != nil {
		return err
	}
	adjusters, err := b.tx.Adjusters(b.key, closed)
	if err != nil {
		return err
	}
	var billed []*rating.Invoice
	for _, number := range append([]int64{b.closed[closed].Number}, adjusters...) {
		frozen, err := b.tx.Invoice(number, false)
		if err != nil {
			return err
		}
		billed = append(billed, frozen)
	}
	inv.AddAdjustments(rerated, billed)
	return nil
}

// ListInvoices returns the invoices of every month that has one, up to the running one, by account and month.
func (l *Ledger) ListInvoices(ctx context.Context, account string) ([]*rating.Invoice, error) {
	return read(ctx, l, func(s *session) (all []*rating.Invoice, err error) {
		err = s.eachBook(account, func(b *book) error {
			month, err := b.firstMonth()
			for ; err == nil && month <= b.running(); month++ {
				var inv *rating.Invoice
				if inv, err = b.invoice(month, false); err == nil && len(inv.Lines) > 0 {
					all = append(all, inv)
				}
			}
			return err
		})
		return all, err
	})
}

// firstMonth returns the first month that can have a line, or the running one.
func (b *book) firstMonth() (civil.Month, error) {
	first, err := b.tx.FirstScan(b.key)
	for _, pool := range b.history.PoolsOf(b.key) {
		if len(pool.Life) > 0 {
			first = min(first, pool.Life[0].From)
		}
	}
	month := b.zone.Date(min(first, b.now)).Month()
	for closed := range b.closed {
		month = min(month, closed)
	}
	manual, found, failure := b.tx.FirstManualMonth(b.key)
	if found {
		month = min(month, manual)
	}
	return month, errors.Join(err, failure)
}
