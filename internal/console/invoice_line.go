package console

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
)

type lineRow struct {
	invoice.Line
	// Text is the line as every output prints it.
	Text report.Line
	// ID names the line among those of its pool, and Link leads to its explanation.
	ID, Link string
}

// lineRows gives each line an ID that says what it is, since a draft's lines are renumbered as it grows.
// Manual lines can be alike, but are only ever added, so they are counted.
func lineRows(inv *invoice.Invoice, worded []report.Line) []lineRow {
	rows := make([]lineRow, len(inv.Lines))
	manualLines := 0
	for i, text := range worded {
		id := lineID(text)
		if inv.Lines[i].Manual != nil {
			manualLines++
			id += " " + strconv.Itoa(manualLines)
		}
		link := invoiceLink(inv, "/invoice/line", "pool", text.Pool, "line", id)
		rows[i] = lineRow{Line: inv.Lines[i], Text: text, ID: id, Link: link}
	}
	return rows
}

func lineID(line report.Line) string {
	return strings.Join(strings.Fields(line.Kind+" "+line.UnitPrice+" "+line.ForMonth+" "+line.Item()), " ")
}

type linePage struct {
	invoiceFrame
	Line        lineRow
	Explanation report.Explanation
	// Day is the date that the reasons are limited to, or empty.
	Day     string
	Reasons paged[report.Reason]
	// These are for an adjustment.
	Corrected    monthLink
	BilledBefore []billedLine
}

// billedLine is a line of an earlier invoice.
type billedLine struct {
	lineRow
	Invoice     *invoice.Invoice
	InvoiceLink string
}

func (v *visit) line() error {
	pool := v.query.Get("pool")
	inv, err := v.askedInvoice(billing.InvoiceQuery{Detailed: true, DetailOnlyFor: &pool})
	if err != nil {
		return err
	}
	rows := lineRows(inv, report.NewLines(inv))
	at := slices.IndexFunc(rows, func(row lineRow) bool { return row.Text.Pool == pool && row.ID == v.query.Get("line") })
	if at < 0 {
		return notFound("the invoice has no such line; if it is a draft, it may have changed, so open it again")
	}
	p := linePage{invoiceFrame: v.invoiceFrame(inv), Line: rows[at], Day: v.query.Get("day")}
	p.Explanation = report.Explain(inv, func(line report.Line) bool { return line.Line == p.Line.Text.Line })[0]

	reasons, err := reasonsOn(p.Day, inv.Account.Zone, p.Explanation.Rows)
	if err != nil {
		return err
	}
	p.Reasons = pageOf(v, "reasons", rowsPerPage, reasons)
	if p.Line.Adjusts != nil {
		p.Corrected = p.linkToMonth(p.Line.Adjusts.Month)
		p.BilledBefore, err = v.billedBefore(inv, p.Line.Line)
		if err != nil {
			return err
		}
	}
	return v.show(http.StatusOK, "line", p)
}

// reasonsOn returns the reasons that reach into a day, or all without one.
func reasonsOn(day string, zone *civil.Zone, all []report.Reason) ([]report.Reason, error) {
	if day == "" {
		return all, nil
	}
	date, err := civil.ParseDate(day, civil.UnknownOrder)
	if err != nil {
		return nil, failf(http.StatusBadRequest, "%w", err)
	}
	return slices.DeleteFunc(slices.Clone(all), func(reason report.Reason) bool {
		return zone.Date(reason.From.At) > date || zone.Date(reason.To.At-1) < date
	}), nil
}

func (v *visit) billedBefore(inv *invoice.Invoice, adjustment invoice.Line) ([]billedLine, error) {
	found, err := billing.BilledBefore(v.ctx, v.Ledger, inv, adjustment)
	if err != nil {
		return nil, err
	}
	lines := make([]billedLine, len(found))
	var rows []lineRow
	for i, line := range found {
		if i == 0 || line.Invoice != found[i-1].Invoice {
			rows = lineRows(line.Invoice, report.NewLines(line.Invoice))
		}
		row := rows[line.Index]
		lines[i] = billedLine{lineRow: row, Invoice: line.Invoice, InvoiceLink: invoiceLink(line.Invoice, "/invoice")}
	}
	return lines, nil
}
