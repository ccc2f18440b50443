package stored

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
)

// This file is the only link between the stored types and those that the program works with. Each store function is
// followed by the load function that reverses it.

// EncodeCatalog returns a revision's document. Equal catalogs give equal bytes.
func EncodeCatalog(c *catalog.Catalog) ([]byte, error) {
	return pack(catalogDocument{
		Version:   current,
		Currency:  storeCurrency(c.Currency),
		Timezone:  c.Zone.String(),
		Seller:    storeSeller(c.Seller),
		Teams:     convertAll(c.Teams, storeListedTeam),
		Calendars: convertAll(c.Calendars, storeCalendar),
		Accounts:  convertAll(c.Accounts, storeAccount),
		Pools:     convertAll(c.Pools, storePool),
	})
}

// DecodeCatalog is the reverse of EncodeCatalog.
func DecodeCatalog(packed []byte) (*catalog.Catalog, error) {
	text, _, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	var document catalogDocument
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	load := loader{calendars: convertAll(document.Calendars, loadCalendar)}
	c := &catalog.Catalog{
		Currency:  loadCurrency(document.Currency),
		Zone:      load.zone(document.Timezone),
		Seller:    loadSeller(document.Seller),
		Teams:     convertAll(document.Teams, loadListedTeam),
		Calendars: load.calendars,
		Accounts:  convertAll(document.Accounts, load.account),
		Pools:     convertAll(document.Pools, load.pool),
	}
	return c, load.err
}

// EncodeInvoice returns a closed invoice's document, which lacks its detail.
func EncodeInvoice(inv *invoice.Invoice) ([]byte, error) {
	for _, l := range inv.Lines {
		if storedKinds[l.Kind] == "" {
			return nil, fmt.Errorf("a line of kind %s has no stored form", l.Kind)
		}
	}
	return pack(invoiceDocument{
		Version:       current,
		Number:        inv.Number,
		ClosedAt:      unixSeconds(inv.ClosedAt),
		ClosedBy:      inv.ClosedBy,
		Seller:        storeSeller(inv.Seller),
		Account:       storeAccount(inv.Account),
		Month:         inv.Month.String(),
		From:          unixSeconds(inv.Period.From),
		To:            unixSeconds(inv.Period.To),
		Lines:         convertAll(inv.Lines, storeLine),
		Taxes:         convertAll(inv.Taxes, storeTax),
		Subtotal:      inv.Subtotal.Minor,
		Tax:           inv.Tax.Minor,
		Total:         inv.Total.Minor,
		Chargeback:    convertAll(inv.Chargeback, storeQueueCharge),
		ItemCharges:   convertAll(inv.ItemCharges, storeItemCharge),
		Teams:         convertAll(inv.Teams, storeTeamCharge),
		Coverage:      convertAll(inv.Coverage, storeCoverage),
		UnpricedScans: inv.UnpricedScans,
	})
}

// DecodeInvoice is the reverse of EncodeInvoice. It also reads format 1, which has the zone only in the invoice's row.
func DecodeInvoice(packed []byte, timezoneOfRow string) (*invoice.Invoice, error) {
	document, err := decode[invoiceDocument, format1Invoice](packed)
	if err != nil {
		return nil, err
	}
	document.Account.Timezone = cmp.Or(document.Account.Timezone, timezoneOfRow)
	load := loader{currency: loadCurrency(document.Account.Currency)}
	inv := &invoice.Invoice{
		Number:        document.Number,
		ClosedAt:      civil.Instant(document.ClosedAt),
		ClosedBy:      document.ClosedBy,
		Seller:        loadSeller(document.Seller),
		Account:       load.account(document.Account),
		Month:         load.month(document.Month),
		Period:        loadSpan(document.From, document.To),
		Lines:         convertAll(document.Lines, load.line),
		Taxes:         convertAll(document.Taxes, load.tax),
		Subtotal:      load.amount(document.Subtotal),
		Tax:           load.amount(document.Tax),
		Total:         load.amount(document.Total),
		Chargeback:    convertAll(document.Chargeback, load.queueCharge),
		ItemCharges:   convertAll(document.ItemCharges, load.itemCharge),
		Teams:         convertAll(document.Teams, load.teamCharge),
		Coverage:      convertAll(document.Coverage, loadCoverage),
		UnpricedScans: document.UnpricedScans,
	}
	return inv, load.err
}

// EncodeDetail returns the document of a closed invoice's detail.
func EncodeDetail(detail *invoice.Detail) ([]byte, error) {
	return pack(detailDocument{
		Version: current,
		Lines:   convertAll(detail.Lines, storeLineDetail),
		Labels:  convertAll(detail.Labels, storeLabelShare),
	})
}

// DecodeDetail is the reverse of EncodeDetail. It also reads format 1.
func DecodeDetail(packed []byte) (*invoice.Detail, error) {
	document, err := decode[detailDocument, format1Detail](packed)
	if err != nil {
		return nil, err
	}
	return &invoice.Detail{
		Lines:  convertAll(document.Lines, loadLineDetail),
		Labels: convertAll(document.Labels, loadLabelShare),
	}, nil
}

// CurrencyOfRow returns the currency of an invoice's row, whose total is written with every digit in all formats.
func CurrencyOfRow(code, total string) catalog.Currency {
	_, decimals, _ := strings.Cut(total, ".")
	return catalog.Currency{Code: code, Digits: len(decimals)}
}

// loader has the load functions that can fail, and keeps the first failure.
type loader struct {
	currency  catalog.Currency   // of an invoice's amounts
	calendars []catalog.Calendar // of a catalog
	err       error
}

func (l *loader) fail(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}
