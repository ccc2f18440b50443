package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store/stored"
	"poolmeter/rating/invoice"
)

// InvoiceSummary is a closed invoice without its document. Its account has only a name, a zone and a currency.
type InvoiceSummary struct {
	Number  int64
	Account catalog.Account
	Month   civil.Month
	Total   string
}

// monthColumn reads a month's text.
type monthColumn civil.Month

func (c *monthColumn) Scan(source any) error {
	text, _ := source.(string)
	month, err := civil.ParseMonth(text)
	*c = monthColumn(month)
	return err
}

func scanSummary(scan scanner, summary *InvoiceSummary) error {
	var zone, currency string
	account := &summary.Account
	month := (*monthColumn)(&summary.Month)
	err := scan(&summary.Number, &account.Name.Key, month, &account.Name.Text, &zone, &currency, &summary.Total)
	if err != nil {
		return err
	}
	account.Currency = stored.CurrencyOfRow(currency, summary.Total)
	account.Zone, err = civil.LoadZone(zone)
	return err
}

// InvoiceSummaries returns all closed invoices, by number.
func (t *Tx) InvoiceSummaries() ([]InvoiceSummary, error) {
	return query(t, "InvoiceSummaries", scanSummary)
}

// InvoiceSummariesOf returns an account's closed invoices, by number.
func (t *Tx) InvoiceSummariesOf(account catalog.Key) ([]InvoiceSummary, error) {
	return query(t, "InvoiceSummariesOf", scanSummary, account)
}

// LastInvoice returns the highest number, or 0, and the latest end of a closed month, or civil.Dawn.
func (t *Tx) LastInvoice() (number int64, closedUntil civil.Instant, err error) {
	err = t.each("LastInvoice", func(scan scanner) error { return scan(&number, &closedUntil) })
	if number == 0 {
		closedUntil = civil.Dawn
	}
	return number, closedUntil, err
}

// Invoice returns a closed invoice, with its Detail if that is asked for.
func (t *Tx) Invoice(number int64, detailed bool) (*invoice.Invoice, error) {
	var zone string
	var document []byte
	if err := t.each("Invoice", func(scan scanner) error { return scan(&zone, &document) }, number); err != nil {
		return nil, err
	}
	inv, err := stored.DecodeInvoice(document, zone)
	if err == nil && detailed {
		if document, _, err = value[[]byte](t, "InvoiceDetail", number); err != nil {
			return nil, err
		}
		inv.Detail, err = stored.DecodeDetail(document)
	}
	if err != nil {
		return nil, fmt.Errorf("invoice %d: %w: %w", number, errDamaged, err)
	}
	return inv, nil
}

// AddInvoice freezes an invoice that has its number and its Detail.
func (t *Tx) AddInvoice(inv *invoice.Invoice) error {
	document, err := stored.EncodeInvoice(inv)
	if err != nil {
		return err
	}
	detail, err := stored.EncodeDetail(inv.Detail)
	if err != nil {
		return err
	}
	account := inv.Account
	err = t.exec("AddInvoice", inv.Number, account.Name.Key, inv.Month.String(), inv.Period.From, inv.Period.To,
		account.Name.Text, account.Zone.String(), account.Currency.Code,
		inv.Subtotal.String(), inv.Tax.String(), inv.Total.String(),
		len(inv.Lines), inv.ClosedAt, inv.ClosedBy, document, detail)
	if err != nil {
		return err
	}
	return t.addInvoiceLines(inv)
}

// addInvoiceLines takes one statement, since every other writer waits for it.
func (t *Tx) addInvoiceLines(inv *invoice.Invoice) error {
	rows := make([][]string, len(inv.Lines))
	for i, line := range inv.Lines {
		text := line.Text()
		rows[i] = []string{
			line.Pool.Text, line.Kind.String(), text.Quantity, text.UnitPrice, line.Amount.String(),
			line.TaxPercent.String(), text.ForMonth, strings.ReplaceAll(text.Reason, "\x00", "\ufffd"),
		}
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return t.exec("AddInvoiceLines", inv.Number, string(encoded))
}

// Adjusters returns the numbers of an account's invoices that have an adjustment for a month.
func (t *Tx) Adjusters(account catalog.Key, month civil.Month) ([]int64, error) {
	scanNumber := func(scan scanner, number *int64) error { return scan(number) }
	return query(t, "Adjusters", scanNumber, account, month.String())
}

// MarkForAdjustment marks an account's closed months that overlap span.
func (t *Tx) MarkForAdjustment(account catalog.Key, span civil.Span) error {
	return t.exec("MarkForAdjustment", account, span.From, span.To)
}

func scanMonth(scan scanner, month *civil.Month) error { return scan((*monthColumn)(month)) }

// MarkedForAdjustment returns an account's marked months, in order.
func (t *Tx) MarkedForAdjustment(account catalog.Key) ([]civil.Month, error) {
	return query(t, "MarkedForAdjustment", scanMonth, account)
}

// ClearAdjustmentMark removes a month's mark, and its causes.
func (t *Tx) ClearAdjustmentMark(account catalog.Key, month civil.Month) error {
	if err := t.exec("ClearCauses", account, month.String()); err != nil {
		return err
	}
	return t.exec("ClearAdjustmentMark", account, month.String())
}
