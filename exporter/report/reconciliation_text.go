package report

import (
	"cmp"
	"io"
	"strings"

	"poolmeter/rating/reconcile"
)

var causeInWords = map[reconcile.Cause]string{
	reconcile.AssumedSize:       "we assumed the pool's size",
	reconcile.OtherQuantity:     "another quantity",
	reconcile.OtherPrice:        "another price",
	reconcile.MissingFromBill:   "the bill lacks this period",
	reconcile.MissingFromLedger: "the ledger lacks this period",
	reconcile.Adjustment:        "a credit or an adjustment",
	reconcile.Rounding:          "the bill's rows are rounded",
}

// CauseInWords says why a range of a bill likely differs.
func CauseInWords(cause reconcile.Cause) string { return causeInWords[cause] }

// Text implements View.
func (r Reconciliation) Text() string {
	var p Page
	p.Linef("The vendor's bill for %s beside our costs, before tax", r.Month)
	within := "Within " + r.TolerancePercent.String() + "%"
	headings := []string{"Pool", "Currency", ">Ours", ">Theirs", ">Difference", within}
	p.Table(headings, mapList(r.Comparisons, comparisonCells))
	for _, c := range r.Comparisons {
		writeRanges(&p, c)
	}
	p.tableIfAny([]string{"Left out", ">Rows", "Currency", ">Theirs"}, mapList(r.LeftOut, LeftOutCells))
	return p.String()
}

// ComparedName names the pool or the package of a comparison.
func ComparedName(c reconcile.Comparison) string {
	if c.Pool.Key == "" {
		return "package " + c.Package.Text
	}
	return c.Pool.Text
}

func comparisonCells(c reconcile.Comparison) []string {
	within := "yes"
	if c.BeyondTolerance {
		within = "no"
	}
	return []string{
		ComparedName(c), c.Ours.Currency.Code,
		Grouped(c.Ours.String()), Grouped(c.Theirs.String()), Signed(c.Difference().String()), within,
	}
}

func writeRanges(p *Page, c reconcile.Comparison) {
	if len(c.Ranges) == 0 {
		return
	}
	p.Gap()
	p.Linef("Where %s differs (%s)", ComparedName(c), c.Zone)
	headings := []string{"From", "To", "Charges", ">Ours", ">Theirs", ">Difference", "Likely cause"}
	p.Table(headings, mapList(c.Ranges, func(r reconcile.Range) []string {
		return []string{
			c.Zone.Format(r.From), c.Zone.Format(r.To), string(r.Charges),
			Grouped(r.Ours.String()), Grouped(r.Theirs.String()), Signed(r.Theirs.Minus(r.Ours).String()),
			causeInWords[r.Cause],
		}
	}))
}

// LeftOutCells words the reason, the rows, the currency and the amount.
func LeftOutCells(total reconcile.LeftOut) []string {
	row := newLeftOutRow(total)
	return []string{strings.ReplaceAll(row.LeftOut, "-", " "), Count(total.Rows), row.Currency, Grouped(row.Theirs)}
}

// WriteCSV writes a record for each row, and after it one for each of its ranges.
func (r Reconciliation) WriteCSV(w io.Writer) error {
	out, err := NewSpreadsheetCSV(w)
	if err != nil {
		return err
	}
	records := [][]string{
		{"part", "pool", "package", "currency", "from", "to", "charges", "ours", "theirs", "difference", "cause"},
	}
	for _, row := range r.rows() {
		records = append(records, row.records()...)
	}
	return out.WriteAll(records)
}

func (r ReconciledRow) records() [][]string {
	orEmpty := func(text *string) string { return *cmp.Or(text, new("")) }
	record := func(part string, figures ...string) []string {
		names := mapList([]string{part, orEmpty(r.Pool), r.Package, r.Currency}, AsSpreadsheetText)
		return append(names, figures...)
	}
	total := record(cmp.Or(r.LeftOut, "total"), "", "", "", orEmpty(r.Ours), r.Theirs, orEmpty(r.Difference), "")
	records := [][]string{total}
	for _, d := range r.Ranges {
		from := d.From.rfc3339()
		records = append(records, record("range", from, d.To.rfc3339(), d.Charges, d.Ours, d.Theirs, d.Difference, d.Cause))
	}
	return records
}
