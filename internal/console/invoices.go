package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
)

type invoicesPage struct {
	frame
	Invoices paged[*invoice.Invoice]
}

// Link leads to an invoice.
func (invoicesPage) Link(inv *invoice.Invoice) string { return invoiceLink(inv, "/invoice") }

func (v *visit) invoices() error {
	all, err := billing.ListInvoices(v.ctx, v.Ledger, "")
	if err != nil {
		return err
	}
	found := search(v, all, func(inv *invoice.Invoice) string {
		return strings.Join([]string{
			inv.Account.Name.Text, inv.Month.String(), monthName(inv.Month), inv.Status(), inv.Title(),
			strconv.FormatInt(inv.Number, 10),
		}, " ")
	})
	slices.SortStableFunc(found, func(a, b *invoice.Invoice) int { return cmp.Compare(b.Month, a.Month) })
	return v.show(http.StatusOK, "invoices", invoicesPage{
		frame:    v.frame("invoices", "Invoices"),
		Invoices: pageOf(v, "invoices", rowsPerPage, found),
	})
}

// askedInvoice returns the invoice of the query's account and month, with the detail that q asks for.
func (v *visit) askedInvoice(q billing.InvoiceQuery) (*invoice.Invoice, error) {
	month, err := civil.ParseMonth(v.query.Get("month"))
	if err != nil {
		return nil, failf(http.StatusBadRequest, "%w", err)
	}
	q.Month = month
	q.Account = cmp.Or(v.query.Get("account"), catalog.DefaultAccount.Text)
	invoices, err := billing.Invoices(v.ctx, v.Ledger, q)
	if isServerFault(err) {
		return nil, err
	}
	if err != nil {
		return nil, notFound("%w", err)
	}
	return invoices[0], nil
}

// invoiceLink leads to a page about an invoice.
func invoiceLink(inv *invoice.Invoice, path string, pairs ...string) string {
	return href(path, append(pairs, "account", inv.Account.Name.Text, "month", inv.Month.String())...)
}

// invoiceFrame is what the pages of one invoice share.
type invoiceFrame struct {
	frame
	Invoice *invoice.Invoice
}

func (v *visit) invoiceFrame(inv *invoice.Invoice) invoiceFrame {
	title := inv.Title() + " " + inv.Month.String() + " · " + inv.Account.Name.Text
	return invoiceFrame{frame: v.frame("invoices", title), Invoice: inv}
}

// Link leads to a page about this invoice.
func (p invoiceFrame) Link(path string, pairs ...string) string {
	return invoiceLink(p.Invoice, path, pairs...)
}

// Time puts an instant on the account's clock.
func (p invoiceFrame) Time(at civil.Instant) report.Time {
	return report.Time{At: at, Zone: p.Invoice.Account.Zone}
}

type invoicePage struct {
	invoiceFrame
	Text report.Invoice
	// Previous and Next are nil at the ends of the account's months.
	Previous, Next *monthLink
	// Closable is whether to offer closing the invoice.
	Closable bool
	// Amendable is whether to offer adding a credit or a charge.
	Amendable  bool
	Downloads  []downloadLink
	Lines      paged[lineRow]
	Used       report.UseColumn
	Chargeback paged[chargebackRow]
	Teams      paged[teamRow]
	Coverage   paged[invoice.PoolCoverage]
}

func (v *visit) invoice() error {
	inv, err := v.askedInvoice(billing.InvoiceQuery{})
	if err != nil {
		return err
	}
	first, running, err := billing.Months(v.ctx, v.Ledger, inv.Account.Name.Text)
	if err != nil {
		return err
	}
	worded := report.NewInvoice(inv)
	allLines := lineRows(inv, worded.Lines)
	lines := search(v, allLines, func(l lineRow) string { return l.Text.Pool + " " + l.Text.Description() })
	chargeback := search(v, chargebackRows(worded, allLines), chargebackRow.searchText)
	teams := search(v, teamRows(inv), func(team teamRow) string { return team.Label })
	coverage := search(v, inv.Coverage, func(c invoice.PoolCoverage) string { return c.Pool.Text })
	p := invoicePage{
		invoiceFrame: v.invoiceFrame(inv),
		Text:         worded,
		Closable:     v.offersClosing(inv),
		Amendable:    v.offersManualLines(inv),
		Used:         worded.UseColumn(),
		Downloads:    v.downloadLinks(),
		Lines:        pageOf(v, "lines", rowsPerPage, lines),
		Chargeback:   pageOf(v, "chargeback", rowsPerPage, chargeback),
		Teams:        pageOf(v, "teams", rowsPerSideList, teams),
		Coverage:     pageOf(v, "coverage", rowsPerSideList, coverage),
	}
	if inv.Month > first {
		p.Previous = new(p.linkToMonth(inv.Month - 1))
	}
	if inv.Month < running {
		p.Next = new(p.linkToMonth(inv.Month + 1))
	}
	return v.show(http.StatusOK, "invoice", p)
}

func (v *visit) offersClosing(inv *invoice.Invoice) bool {
	monthHasEnded := inv.Account.Zone.Month(inv.Month).To <= v.now
	hasContent := len(inv.Lines) > 0 || inv.HasUnbilledUse()
	return v.caller.May(auth.CloseInvoices) && monthHasEnded && hasContent && !inv.Closed()
}
