package billing

import (
	"context"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/rating/costs"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// InvoiceQuery asks for a month's invoices.
type InvoiceQuery struct {
	Month civil.Month
	// Account is a name, or empty for all accounts that have anything on their invoice.
	Account string
	// Detailed asks for the Detail, which takes rating a draft from its facts.
	Detailed bool
	// DetailOnlyFor, if set, lets a draft leave out the Detail of all other pools. An empty name leaves out every pool's.
	DetailOnlyFor *string
}

func (q InvoiceQuery) draft(
	month pricing.Month, source pricing.Source, inputs rating.Inputs, now civil.Instant,
) (*invoice.Invoice, error) {
	if !q.Detailed {
		return invoice.Draft(month, source)
	}
	itemizing := invoice.Itemizing{Inputs: inputs, Now: now}
	if q.DetailOnlyFor != nil {
		wanted := catalog.NameOf(*q.DetailOnlyFor).Key
		itemizing.Skips = func(pool *catalog.Timeline) bool { return !pool.KnownAs(wanted) }
	}
	return itemizing.Draft(month, source)
}

func (q InvoiceQuery) wants(inv *invoice.Invoice) bool { return q.Account != "" || !inv.Empty() }

// Invoices returns closed invoices as they were frozen, and drafts as the facts give them now.
// Among all accounts' invoices without Detail, one that cannot be read is marked as Damaged.
func Invoices(ctx context.Context, l *ledger.Ledger, q InvoiceQuery) ([]*invoice.Invoice, error) {
	var invoices []*invoice.Invoice
	err := l.View(ctx, func(tx *ledger.Tx) error {
		return eachAccount(tx, q.Account, func(account *accountMonths) error {
			inv, err := account.invoice(q)
			if store.IsDamage(err) && q.Account == "" {
				if q.Detailed {
					return fmt.Errorf("the invoice of account %s cannot be read, so ask for the others one by one: %w",
						catalog.Quote(account.name().Text), err)
				}
				invoices = append(invoices, account.unreadable(q.Month))
				return nil
			}
			if err == nil && q.wants(inv) {
				invoices = append(invoices, inv)
			}
			return err
		})
	})
	return invoices, err
}

// ListInvoices returns the invoices of every month that has one, up to the running one, by account and month.
func ListInvoices(ctx context.Context, l *ledger.Ledger, accountName string) ([]*invoice.Invoice, error) {
	var invoices []*invoice.Invoice
	err := l.View(ctx, func(tx *ledger.Tx) error {
		return eachAccount(tx, accountName, func(account *accountMonths) error {
			first, err := account.firstMonth()
			if err != nil {
				return err
			}
			for month := first; month <= account.runningMonth(); month++ {
				inv, err := account.invoice(InvoiceQuery{Month: month})
				if store.IsDamage(err) {
					invoices = append(invoices, account.unreadable(month))
					continue
				}
				if err != nil {
					return err
				}
				if len(inv.Lines) > 0 || inv.Closed() {
					invoices = append(invoices, inv)
				}
			}
			return nil
		})
	})
	return invoices, err
}

// unreadable stands in a list for a month whose data is damaged, so that the others can be shown.
func (a *accountMonths) unreadable(month civil.Month) *invoice.Invoice {
	inv := invoice.New(a.month(month))
	inv.Damaged = true
	return inv
}

// Costs answers a question about cost from the facts as they stand now, in closed months too.
func Costs(ctx context.Context, l *ledger.Ledger, request costs.Request) (*costs.Result, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*costs.Result, error) {
		query, err := request.Query(tx.History.Zone().Date(tx.Now))
		if err != nil {
			return nil, err
		}
		return costs.Run(costSource(tx, ratecache.NewReader(tx)), query)
	})
}

// DearestJobs lists the jobs and scans that cost most.
func DearestJobs(ctx context.Context, l *ledger.Ledger, request costs.JobsRequest) (*costs.JobList, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*costs.JobList, error) {
		return costs.DearestJobs(costSource(tx, ratecache.NewReader(tx)), request)
	})
}

func costSource(tx *ledger.Tx, reader *ratecache.Reader) costs.Source {
	return costs.Source{
		History:     tx.History,
		Now:         tx.Now,
		Periods:     reader.Periods,
		Charges:     reader.Charges,
		Scans:       tx.Store.Scans,
		Jobs:        tx.Jobs,
		HasJobs:     tx.HasJobs,
		ManualLines: tx.Store.ManualLines,
		Narrow:      tx.Scope.Narrow,

		RecordedTeams: func(account catalog.Key) ([]catalog.Name, error) { return recordedTeams(tx, account) },
	}
}
