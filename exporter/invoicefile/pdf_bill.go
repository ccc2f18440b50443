package invoicefile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile/typeset"
	"poolmeter/exporter/report"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// addParties sets the seller, if the catalog has one, beside the buyer.
func (p *invoicePages) addParties() {
	account := p.inv.Account.Name.Text
	buyer := p.inv.Account.Buyer
	buyer.Name = cmp.Or(buyer.Name, account)
	billTo := partyBlock("BILL TO", buyer)
	if buyer.Name != account {
		billTo = append(billTo, styledText{style: bodyStyle, text: "Account: " + typeset.Isolated(account)})
	}
	seller := p.inv.Seller.Party
	if seller.Name == "" && seller.Email == "" && seller.TaxID == "" && len(seller.Address) == 0 {
		p.addSideBySide(billTo)
		return
	}
	p.addSideBySide(partyBlock("FROM", seller), billTo)
}

func partyBlock(caption string, party catalog.Party) []styledText {
	block := []styledText{
		{style: captionStyle, text: caption},
		{style: nameStyle, text: party.Name},
	}
	for _, line := range party.Address {
		block = append(block, styledText{style: bodyStyle, text: line})
	}
	block = append(block, styledText{style: bodyStyle, text: party.Email})
	if party.TaxID != "" {
		block = append(block, styledText{style: bodyStyle, text: "Tax ID: " + typeset.Isolated(party.TaxID)})
	}
	return block
}

// addKeyFacts is a band with the period, the dates and the total.
func (p *invoicePages) addKeyFacts() {
	const height, margin, padding, maxTotalWidth = 46, 14, 12, 165
	p.y += margin
	p.makeRoom(height)
	p.page.Box(bodyLeft, p.y, bodyWidth, height, paleBlue)
	addFact := func(x float64, caption, value string) {
		p.page.Text(x, p.y+9, typeset.Left, captionStyle, caption)
		p.page.Text(x, p.y+23, typeset.Left, bodyStyle, value)
	}
	issued, due := issueAndDueDates(p.inv)
	addFact(bodyLeft+padding, "PERIOD", p.periodText())
	addFact(bodyLeft+170, "ISSUE DATE", cmp.Or(issued, "Not yet issued"))
	if due != "" {
		addFact(bodyLeft+bodyWidth/2+6, "DUE DATE", due)
	}

	total := p.inv.Account.Currency.Code + " " + groupedAmount(p.inv.Total)
	totalStyle := typeset.Style{Size: 14, Bold: true, Color: navy}
	totalStyle.Size *= min(1, maxTotalWidth/p.Width(totalStyle, total))
	p.page.Text(bodyRight-padding, p.y+9, typeset.Right, captionStyle, p.totalCaption())
	p.page.Text(bodyRight-padding, p.y+19, typeset.Right, totalStyle, total)
	p.y += height + margin
}

func (p *invoicePages) periodText() string {
	zone := p.inv.Account.Zone
	until := p.inv.Month.Last().String()
	if p.inv.Period != zone.Month(p.inv.Month) {
		until = zone.Time(p.inv.Period.To).Format("2006-01-02 15:04")
	}
	return p.inv.Month.First().String() + " to " + until
}

func (p *invoicePages) totalCaption() string {
	switch {
	case !p.inv.Closed():
		return "DRAFT TOTAL"
	case p.inv.IsCreditNote():
		return "TOTAL CREDIT"
	}
	return "TOTAL DUE"
}

func (p *invoicePages) amountColumn() gridColumn { return amountColumn(p.inv.Account.Currency.Code) }

func (p *invoicePages) addLines() {
	lines := grid{title: "Lines", columns: []gridColumn{
		{title: "#", align: typeset.Left},
		nameColumn("DESCRIPTION", 1),
		numberColumn("QUANTITY"),
		{title: "UNIT", align: typeset.Left},
		numberColumn("UNIT PRICE"),
		numberColumn("TAX"),
		p.amountColumn(),
	}}
	for i, line := range p.printed.Lines {
		lines.addRow(
			strconv.Itoa(line.Line),
			lineDescription(line),
			report.Grouped(line.Quantity),
			line.Unit,
			p.unitPrice(p.inv.Lines[i]),
			line.TaxPercent+"%",
			report.Grouped(line.Amount),
		)
	}
	if len(lines.rows) == 0 {
		p.addParagraph(bodyStyle, "There is nothing to bill in this period.")
		return
	}
	p.addGrid(lines)
}

func lineDescription(line report.Line) string {
	if line.Reason != "" {
		line.Reason = typeset.Isolated(line.Reason)
	}
	description := capitalized(line.Description())
	switch {
	case line.Kind == rating.Prepaid.String():
		return "Prepaid by packages: " + typeset.Isolated(line.Pool)
	case line.Kind == rating.Package.String():
		return "Package: " + typeset.Isolated(line.Package)
	case line.Kind == rating.Fee.String():
		return "Fee: " + typeset.Isolated(line.Fee)
	case line.Kind == rating.Manual.String() && strings.HasPrefix(line.Amount, "-"):
		return "Credit: " + line.Reason
	case line.Kind == rating.Manual.String():
		return "Charge: " + line.Reason
	case line.Pool != "":
		return description + ": " + typeset.Isolated(line.Pool)
	case line.ForMonth != "" && line.Item() == "":
		return description + ": scans"
	}
	return description
}

// unitPrice has at least the decimals of an amount.
func (p *invoicePages) unitPrice(line invoice.Line) string {
	if line.Quantity == nil {
		return ""
	}
	price := line.UnitPrice.Rat()
	places, _ := price.FloatPrec()
	return report.Grouped(price.FloatString(max(places, p.inv.Account.Currency.Digits)))
}

func (p *invoicePages) addTotals() {
	const labelLeft, rowHeight = bodyLeft + bodyWidth/2, 16
	p.makeRoom(rowHeight*float64(len(p.inv.Taxes)+2) + 14)
	addRow := func(style typeset.Style, label, amount string) {
		p.page.Text(labelLeft, p.y, typeset.Left, style, label)
		p.page.Text(bodyRight, p.y, typeset.Right, style, amount)
		p.y += rowHeight
	}
	p.y += 7
	addRow(bodyStyle, "Subtotal", groupedAmount(p.inv.Subtotal))
	for _, tax := range p.inv.Taxes {
		addRow(bodyStyle, fmt.Sprintf("Tax %s%% on %s", tax.Percent, groupedAmount(tax.Base)), groupedAmount(tax.Amount))
	}
	p.y++
	p.addRule(labelLeft, thickRule, navy)
	p.y += 5
	totalStyle := typeset.Style{Size: 11, Bold: true, Color: navy}
	addRow(totalStyle, "Total "+p.inv.Account.Currency.Code, groupedAmount(p.inv.Total))
}

// minutesNotMeasured adds up the minutes of all pools without usage, and those without a reading.
func (p *invoicePages) minutesNotMeasured() (missing, assumed int64) {
	for _, coverage := range p.inv.Coverage {
		missing += coverage.MissingMinutes
		assumed += coverage.AssumedMinutes
	}
	return missing, assumed
}

func (p *invoicePages) notes() []string {
	const (
		draftNote   = "This is a draft, and no request for payment. Its figures can change until the month is closed."
		missingNote = "Usage is missing for %s. In chargeback, what that leaves unexplained is %s."
		assumedNote = "For %s there was no reading of the pool's size, so it was assumed from the plan."
	)
	var notes []string
	if !p.inv.Closed() {
		notes = append(notes, draftNote)
	}
	onlyMovesCost := func(line invoice.Line) bool { return line.Adjusts != nil && line.Amount.IsZero() }
	if slices.ContainsFunc(p.inv.Lines, onlyMovesCost) {
		notes = append(notes, "An adjustment of zero only moves cost between queues or teams.")
	}
	missing, assumed := p.minutesNotMeasured()
	if missing > 0 {
		notes = append(notes, fmt.Sprintf(missingNote, report.Plural(missing, "pool-minute"), catalog.Unmetered))
	}
	if assumed > 0 {
		notes = append(notes, fmt.Sprintf(assumedNote, report.Plural(assumed, "pool-minute")))
	}
	if missing+assumed == 0 && len(p.inv.Coverage) > 0 {
		notes = append(notes, "Every minute of every pool was measured.")
	}
	for _, warning := range p.printed.Warnings() {
		notes = append(notes, typeset.LeftToRight(warning))
	}
	return notes
}
