package report

import (
	"fmt"
	"strconv"
	"strings"

	"poolmeter/rating"
)

// Size is the row's CUs or jobs.
func (r Reason) Size() string {
	if r.CU == nil && r.Jobs == 0 {
		return ""
	}
	if r.CU == nil {
		return Plural(r.Jobs, "job")
	}
	return r.CU.String() + " " + r.poolUnit.Plural()
}

// Summary says in a sentence where the line's amount comes from.
func (e Explanation) Summary() string {
	switch {
	case e.ForMonth != "":
		return strings.TrimSpace(fmt.Sprintf("Rated again, %s costs %s, and %s was billed for it before. %s",
			e.ForMonth, Grouped(e.Rerated), Grouped(e.BilledBefore), e.Reason))
	case e.Kind == rating.Discount.String():
		return "Each row's quantity is the value that the discount is taken off."
	case e.Reason != "":
		return e.manualSummary()
	}
	return fmt.Sprintf("%s %s at %s.", Grouped(e.Quantity), e.Unit, Grouped(e.UnitPrice))
}

func (e Explanation) manualSummary() string {
	added := fmt.Sprintf("%s added it by hand on %s.", e.Author, e.added)
	if e.Team == "" {
		return added + " No team bears it."
	}
	return added + " Team " + e.Team + " bears it."
}

// Text implements View.
func (explanations Explanations) Text() string {
	var p Page
	for _, explanation := range explanations {
		explanation.write(&p)
	}
	return p.String()
}

func (e Explanation) write(p *Page) {
	subject := strings.TrimSpace(e.Pool + " " + e.Description())
	p.Gap()
	p.Linef("%s, %s, line %d: %s, %s %s", e.Account, e.Month, e.Line.Line, subject, e.Currency, Grouped(e.Amount))
	p.Linef("%s", e.Summary())
	e.writeEffects(p, e.Currency)
	e.writeDays(p)
	if len(e.Rows) > 0 {
		e.writeRows(p)
	}
}

func (e Explanation) writeRows(p *Page) {
	headings := []string{
		zonedHeading("From", e.Rows[0].From), "To", ">Billed", "Basis",
		">" + e.Unit, ">Price", ">Revision", ">" + e.Currency,
	}
	rounding := []string{"Rounding", "", "", "", "", "", "", e.Rounding}
	sum := []string{"Line", "", "", "", Grouped(e.Quantity), "", "", Grouped(e.Amount)}
	rows := mapList(e.Rows, Reason.cells)
	rows = append(rows, rounding, ruleRow, sum)
	p.Table(headings, rows)
}

func (r Reason) grounds() string {
	if r.Boosts == "" {
		return r.Basis
	}
	return r.Basis + ", with " + r.Boosts
}

func (r Reason) cells() []string {
	return []string{
		r.From.String(), r.To.shortAfter(r.From), r.Size(), r.grounds(),
		Grouped(r.Quantity), Grouped(r.UnitPrice), strconv.FormatInt(r.Revision, 10), Grouped(r.Amount),
	}
}
