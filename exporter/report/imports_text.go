package report

import (
	"fmt"
	"strconv"
	"strings"

	"poolmeter/catalog"
)

// Text implements View.
func (imports Imports) Text() string {
	if len(imports) == 0 {
		return "No imports were found.\n"
	}
	headings := []string{
		">Import", zonedHeading("On", imports[0].ImportedAt), "By", "File", ">Values", "From", "To", "For", "Retracted",
	}
	return tableText(headings, mapList(imports, Import.cells))
}

func (im Import) cells() []string {
	retracted := ""
	if im.Retraction != nil {
		retracted = fmt.Sprintf("%s by %s", im.Retraction.RetractedAt, im.Retraction.Author)
	}
	return []string{
		strconv.FormatInt(im.Number, 10), im.ImportedAt.String(), im.Author, im.File, Count(im.Values),
		im.First.String(), im.Last.String(), im.Subjects(), retracted,
	}
}

// Subjects says in short what the import has values of.
func (im Import) Subjects() string {
	const mostNamed = 3
	var subjects []string
	if len(im.Pools) > mostNamed {
		subjects = append(subjects, Plural(len(im.Pools), "pool"))
	} else {
		subjects = append(subjects, im.Pools...)
	}
	if len(im.Accounts) > 0 {
		subjects = append(subjects, "scans")
	}
	return strings.Join(subjects, ", ")
}

// Text implements View.
func (retractions Retractions) Text() string {
	if len(retractions) == 0 {
		return "Nothing has been retracted.\n"
	}
	headings := []string{">Retraction", zonedHeading("On", retractions[0].RetractedAt), "By", "Of", ">Values"}
	return tableText(headings, mapList(retractions, func(r Retraction) []string {
		return []string{strconv.FormatInt(r.Number, 10), r.RetractedAt.String(), r.Author, r.subject(), Count(r.Values)}
	}))
}

func (r Retraction) subject() string {
	if r.Import != 0 {
		return fmt.Sprintf("import %d", r.Import)
	}
	subject := "pool " + catalog.Quote(r.Pool)
	if r.Queue != "" {
		subject += ", queue " + catalog.Quote(r.Queue)
	}
	if r.Source != "" {
		subject += ", source " + catalog.Quote(r.Source)
	}
	return fmt.Sprintf("%s, %s to %s", subject, r.From, r.To.Zoned())
}

// Text implements View.
func (r Retracted) Text() string {
	var p Page
	verb, stand := "Retracted", "stands"
	if r.DryRun {
		verb, stand = "Would retract", "would stand"
	}
	p.Linef("%s %s: %s that counted.", verb, r.subject(), Plural(r.Values, "value"))
	if r.Restored > 0 {
		p.Linef("For %s of them, a value from another import or source %s instead.", Count(r.Restored), stand)
	}
	r.write(&p)
	return p.String()
}

func (e Effects) write(p *Page) {
	if e.DryRun {
		e.writeInvoices(p)
	}
	for _, closed := range e.ClosedMonths {
		p.Gap()
		p.Linef("This reaches %s of account %s, which is closed as invoice %d. That invoice stays as it is,",
			closed.Month, catalog.Quote(closed.Account), closed.Invoice)
		p.Linef("and the next open month gets an adjustment for any difference.")
	}
	if e.DryRun {
		p.Gap()
		p.Linef("This was a dry run, and nothing was stored.")
	}
}

func (e Effects) writeInvoices(p *Page) {
	if len(e.Invoices) == 0 {
		p.Gap()
		p.Linef("No invoice would change.")
		return
	}
	var rows [][]string
	for _, c := range e.Invoices {
		whole := []string{c.Account, c.Month, "", Grouped(c.Before), Grouped(c.After), Signed(c.Change), c.Currency}
		rows = append(rows, whole)
		for _, team := range c.Teams {
			name := TeamCharge{Team: team.Team}.Label()
			rows = append(rows, []string{"", "", name, Grouped(team.Before), Grouped(team.After), Signed(team.Change), ""})
		}
	}
	p.Table([]string{"Account", "Month", "Team", ">Now", ">Would be", ">Change", "Before tax"}, rows)
}
