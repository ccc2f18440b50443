package usagefile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

// ReadBill hands the rows of a vendor's bill to a collector. The file is FOCUS, or any table that the options explain.
func ReadBill(name string, r io.Reader, options Options, collector meter.BillCollector) error {
	_, err := ReadBillWithHeads(name, r, options, collector)
	return err
}

// ReadBillWithHeads is ReadBill that also says how the file was read, even if it is refused.
func ReadBillWithHeads(name string, r io.Reader, options Options, collector meter.BillCollector) ([]Head, error) {
	options.ofBill = true
	im := New(nil, civil.Never, options)
	defer im.Close()
	im.bill = collector
	collector.StartFile(name)
	err := im.Read(name, r)
	return im.Heads(), err
}

// billReader reads a vendor's bill.
type billReader struct {
	table     *table
	file      *file
	collector meter.BillCollector
	periods   *periodReader
	figures   figureReader
}

func newBillReader(im *Import, f *file, t *table) *billReader {
	return &billReader{
		table:     t,
		file:      f,
		collector: im.bill,
		periods:   newPeriodReader(im, f, t),
		figures:   figureReader{numberReader: numberReader{table: t}},
	}
}

// preview learns the decimal mark. A row's faults are reported when it is read.
func (r *billReader) preview(rows []row) {
	for _, next := range rows {
		r.figures.learnFrom(r.table.cell(next.cells, costColumn))
		r.figures.learnFrom(r.table.cell(next.cells, quantityColumn))
	}
}

func (r *billReader) read(next row) (err error) {
	t := r.table
	if err := t.checkSurplus(next.cells, []int{t.positions[costColumn]}); err != nil {
		return err
	}
	if len(next.cells) < len(t.names) {
		return t.wrongWidth(next.cells)
	}
	text := func(c column) string { return withoutNull(t.cell(next.cells, c)) }
	billed := meter.BillRow{
		Resource: meter.Resource{ID: text(resourceIDColumn), Name: text(resourceNameColumn)},
		Currency: strings.ToUpper(text(currencyColumn)),
		Unit:     text(unitColumn),
	}
	if !t.has(resourceIDColumn) && !t.has(resourceNameColumn) {
		billed.Resource.Name = t.Pool
	}
	billed.Span, err = r.periods.read(next.cells, billed.Resource)
	if err != nil {
		return err
	}
	billed.Category, err = r.category(text(categoryColumn))
	if err != nil {
		return err
	}
	billed.Cost, err = r.figures.read(text(costColumn), next.line)
	if err != nil {
		return fmt.Errorf("%s %s %w", costColumn, catalog.Quote(t.cell(next.cells, costColumn)), err)
	}
	if text(quantityColumn) != "" {
		// A quantity only helps to name a cause, so one that cannot be read counts as not given.
		billed.Quantity, _ = r.figures.read(text(quantityColumn), next.line)
	}
	return r.collector.Add(billed)
}

func (r *billReader) finish() error { return r.figures.finish(r.file) }

func withoutNull(text string) string {
	if isNull(text) {
		return ""
	}
	return text
}

var categories = []struct {
	name     string
	category meter.ChargeCategory
}{
	{name: "Usage", category: meter.UsageCharge},
	{name: "", category: meter.UsageCharge},
	{name: "Purchase", category: meter.PurchaseCharge},
	{name: "Tax", category: meter.TaxCharge},
	{name: "Credit", category: meter.CreditOrAdjustment},
	{name: "Adjustment", category: meter.CreditOrAdjustment},
	{name: "Refund", category: meter.CreditOrAdjustment},
}

var errNoCategory = errors.New("is not Usage, Purchase, Tax, Credit or Adjustment")

func (r *billReader) category(text string) (meter.ChargeCategory, error) {
	for _, known := range categories {
		if strings.EqualFold(text, known.name) {
			return known.category, nil
		}
	}
	refused := refusal.Invalid.Errorf("%s %s %w", categoryColumn, catalog.Quote(text), errNoCategory)
	if r.table.isNamedByOption(categoryColumn) {
		return 0, refused
	}
	return 0, refused.With(ignore(r.table.headerAt(r.table.positions[categoryColumn])))
}
