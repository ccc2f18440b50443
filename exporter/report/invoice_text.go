package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"poolmeter/rating/invoice"
)

// Title names an invoice and its state.
func (h Head) Title() string {
	state := h.Status
	if h.Number != 0 {
		state = fmt.Sprintf("number %d, closed %s by %s", h.Number, h.ClosedAt, h.ClosedBy)
	}
	return fmt.Sprintf("%s %s for %s (%s)", invoice.Title(h.CreditNote), h.Month, h.Account, state)
}

// Description says what a line is for, apart from its pool.
func (l Line) Description() string {
	switch {
	case l.ForMonth != "" && l.Item() != "":
		return "adjustment for " + l.ForMonth + ": " + l.Item()
	case l.Item() != "":
		return l.Item()
	case l.ForMonth != "":
		return "adjustment for " + l.ForMonth
	case l.Reason != "":
		return "manual: " + l.Reason
	}
	return l.Kind
}

// Item is such as "fee platform", or empty for a line that is about no package or fee.
func (l Line) Item() string {
	switch {
	case l.Package != "":
		return "package " + l.Package
	case l.Fee != "":
		return "fee " + l.Fee
	}
	return ""
}

// HasItems reports whether the invoice bills a package or a fee.
func (inv Invoice) HasItems() bool {
	return slices.ContainsFunc(inv.Lines, func(line Line) bool { return line.Item() != "" && line.ForMonth == "" })
}

// Where names the pool and the queue of a row for people.
func (c QueueCharge) Where() (pool, queue string) {
	if c.Pool == "" && c.NotOnlyScans {
		return "(no pool)", c.Queue
	}
	if c.Pool == "" {
		return "(scans)", c.Queue
	}
	return c.Pool, c.Queue
}

// TeamsInWords names the queue's team, or else each of several with its part.
func (c QueueCharge) TeamsInWords() string {
	if len(c.Teams) == 0 {
		return c.Team
	}
	parts := mapList(c.Teams, func(part TeamCharge) string { return part.Label() + " " + Grouped(part.Amount) })
	return strings.Join(parts, " + ")
}

// Label is the team's name for people.
func (c TeamCharge) Label() string { return cmp.Or(c.Team, "(no team)") }

// Warnings describes the use that the invoice does not bill.
func (inv Invoice) Warnings() []string {
	const (
		unbilledUse = "%s used %s %s that nothing bills, outside its life or above what it pays for."
		unpricedJob = "%s ran at a time that no longer has a scan price, and nothing bills that."
	)
	var warnings []string
	for _, coverage := range inv.Coverage {
		if coverage.UnbilledCUHours != "" {
			amount := Grouped(coverage.UnbilledCUHours)
			warnings = append(warnings, fmt.Sprintf(unbilledUse, coverage.Pool, amount, coverage.Unit.Hours()))
		}
	}
	if inv.UnpricedScans > 0 {
		warnings = append(warnings, fmt.Sprintf(unpricedJob, Plural(inv.UnpricedScans, "scan")))
	}
	return warnings
}

// Text implements View.
func (invoices Invoices) Text() string {
	if len(invoices) == 0 {
		return "No account has anything to bill in that month.\n"
	}
	var p Page
	for _, inv := range invoices {
		inv.write(&p)
	}
	return p.String()
}

func (inv Invoice) write(p *Page) {
	p.Gap()
	p.Linef("%s", inv.Title())
	p.Linef("%s to %s", inv.From, inv.To.Zoned())
	if inv.Status == invoice.DamagedStatus {
		p.Linef("Its stored data cannot be read.")
		return
	}
	if inv.CorrectsInWords != "" {
		p.Linef("%s", inv.CorrectsInWords)
	}
	inv.writeLines(p)
	inv.writeChargeback(p)
	for _, line := range inv.Lines {
		line.writeEffects(p, inv.Currency)
		line.writeAdjustmentReason(p)
	}
	inv.writeTeams(p)
	inv.writeCoverage(p)
	for _, warning := range inv.Warnings() {
		p.Gap()
		p.Linef("Warning: %s", warning)
		p.Linef("The catalog is out of date: apply --at backdates a correction.")
	}
}

func (inv Invoice) writeLines(p *Page) {
	var rows [][]string
	for _, line := range inv.Lines {
		rows = append(rows, []string{
			Count(line.Line), line.Pool, line.Description(),
			Grouped(line.Quantity), line.Unit, Grouped(line.UnitPrice), Grouped(line.Amount),
		})
	}
	rows = append(rows, ruleRow, invoiceSumRow("Subtotal", inv.Subtotal))
	for _, tax := range inv.Taxes {
		rows = append(rows, invoiceSumRow(inv.TaxLabel(tax), tax.Amount))
	}
	rows = append(rows, invoiceSumRow("Total", inv.Total))
	p.Table([]string{">#", "Pool", "Kind", ">Quantity", "Unit", ">Price", ">" + inv.Currency}, rows)
}

// TaxLabel names a tax, with its base unless that is the subtotal.
func (inv Invoice) TaxLabel(tax Tax) string {
	if len(inv.Taxes) == 1 {
		return "Tax " + tax.Percent + "%"
	}
	return "Tax " + tax.Percent + "% on " + Grouped(tax.Base)
}

func invoiceSumRow(label, amount string) []string {
	return []string{"", "", label, "", "", "", Grouped(amount)}
}

func (inv Invoice) writeChargeback(p *Page) {
	used := inv.UseColumn()
	var rows [][]string
	for _, charge := range inv.Chargeback {
		pool, queue := charge.Where()
		rows = append(rows, []string{pool, queue, charge.TeamsInWords(), used.Cell(charge), Grouped(charge.Amount)})
	}
	p.tableIfAny([]string{"Chargeback by pool", "Queue", "Team", ">" + used.Heading, ">" + inv.Currency}, rows)
}

// writeEffects shows who bears an adjustment. Other lines have no effects.
func (l Line) writeEffects(p *Page, currency string) {
	var rows [][]string
	for _, effect := range l.Effects {
		pool, queue := effect.Where()
		rows = append(rows, []string{pool, queue, effect.Team, Signed(effect.Amount)})
	}
	p.tableIfAny([]string{"Adjustment for " + l.ForMonth, "Queue", "Team", ">" + currency}, rows)
}

func (l Line) writeAdjustmentReason(p *Page) {
	if l.ForMonth != "" && l.Reason != "" {
		p.Gap()
		p.Linef("Line %d: %s", l.Line, l.Reason)
	}
}

func (inv Invoice) writeTeams(p *Page) {
	var rows [][]string
	for _, charge := range inv.Teams {
		rows = append(rows, []string{charge.Label(), Grouped(charge.Amount)})
	}
	p.tableIfAny([]string{"Chargeback by team", ">" + inv.Currency}, rows)
}

func (inv Invoice) writeCoverage(p *Page) {
	var rows [][]string
	for _, c := range inv.Coverage {
		rows = append(rows, []string{c.Pool, Count(c.Minutes), Count(c.MissingMinutes), Count(c.AssumedMinutes)})
	}
	p.tableIfAny([]string{"Coverage by pool", ">Minutes", ">Usage missing", ">Size assumed"}, rows)
}

// Text implements View.
func (list InvoiceList) Text() string {
	if len(list) == 0 {
		return "There is no invoice with a line.\n"
	}
	headings := []string{"Account", "Month", "Status", ">Number", "Closed", "Currency", ">Total"}
	return tableText(headings, mapList(list, Head.cells))
}

func (h Head) cells() []string {
	number := ""
	closedAt := "-"
	if h.ClosedAt != nil {
		number = strconv.FormatInt(h.Number, 10)
		closedAt = h.ClosedAt.String()
	}
	status := h.Status
	if h.CreditNote {
		status += ", credit note"
	}
	return []string{h.Account, h.Month, status, number, closedAt, h.Currency, Grouped(h.Total)}
}
