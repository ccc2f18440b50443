package invoicefile

import (
	"fmt"
	"io"
	"strings"

	"poolmeter/exporter/invoicefile/typeset"
	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
)

func writePDF(w io.Writer, invoices []*invoice.Invoice, options Options) error {
	document, err := newDocument(options)
	if err != nil {
		return err
	}
	info := typeset.Info{Title: fileTitle(invoices)}
	for _, inv := range invoices {
		pages := invoicePages{pageFlow: pageFlow{Document: document}, inv: inv, printed: report.NewInvoice(inv)}
		pages.layOut()
		info.Author = inv.Seller.Name
		if inv.Closed() {
			info.Created = inv.ClosedAt.Time().UTC()
		}
	}
	if len(invoices) == 0 {
		nothingToBill := strings.TrimSpace(report.Invoices{}.Text())
		document.AddPage().Text(bodyLeft, bodyTop, typeset.Left, bodyStyle, nothingToBill)
	}
	return document.Write(w, info)
}

// invoicePages lays out one invoice.
type invoicePages struct {
	pageFlow
	inv *invoice.Invoice
	// printed is the same invoice, with its figures as text.
	printed report.Invoice
}

func (p *invoicePages) layOut() {
	frame := pageFrame{
		title: p.inv.Title(), number: fmt.Sprintf("No. %06d", p.inv.Number), isDraft: !p.inv.Closed(),
		subject: p.inv.Account.Name.Text, month: monthName(p.inv.Month),
		reference: reference(p.inv), footnote: "Dates and times: " + p.inv.Account.Zone.String(),
	}
	p.newPage()
	p.addTitle(frame)
	p.addParties()
	p.addKeyFacts()
	if corrects := p.inv.CorrectsInWords(); corrects != "" {
		p.addParagraph(bodyStyle, corrects)
		p.y += bodyStyle.Size
	}
	p.addLines()
	p.addTotals()
	if !p.inv.IsCreditNote() {
		p.addTextSection("Payment", p.inv.Seller.Payment)
	}
	p.addTextSection("Notes", p.notes())
	p.addChart()
	p.addTeams()
	p.addQueues()
	p.addAdjustments()
	p.addCoverage()
	p.decoratePages(frame)
}
