package invoicefile

import (
	"fmt"
	"io"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/invoicefile/typeset"
	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// StatementFileName is such as statement-2026-03-bi.pdf.
func StatementFileName(s *statement.Statement, format string) string {
	prefix := "statement"
	if !s.Final {
		prefix = "draft-statement"
	}
	return baseName(prefix, s.Month, s.Team) + "." + format
}

func writeStatementPDF(w io.Writer, s *statement.Statement, options Options) error {
	document, err := newDocument(options)
	if err != nil {
		return err
	}
	pages := statementPages{pageFlow: pageFlow{Document: document}, statement: s, printed: report.NewStatement(s)}
	pages.layOut()
	return document.Write(w, typeset.Info{Title: pages.printed.Title(), Author: s.Seller})
}

// statementPages lays out one statement.
type statementPages struct {
	pageFlow
	statement *statement.Statement
	// printed is the same statement, with its figures as text.
	printed report.Statement
}

func (p *statementPages) layOut() {
	s := p.statement
	frame := pageFrame{
		title: "Statement", isDraft: !s.Final, number: "Final", subject: s.Team.Text, month: monthName(s.Month),
		reference: capitalized(s.Status()) + " statement", footnote: "Not an invoice, and no request for payment",
	}
	p.newPage()
	p.addTitle(frame)
	p.addTeam()
	p.addTotals()
	p.addAccounts()
	p.addUsers()
	for i, account := range p.printed.Accounts {
		p.addCharges(account)
		for j, section := range s.Accounts[i].Sections() {
			p.addQueues(account, account.Charges[j], section.Queues)
		}
	}
	p.decoratePages(frame)
}

func (p *statementPages) addTeam() {
	blocks := [][]styledText{{{style: captionStyle, text: "TEAM"}, {style: nameStyle, text: p.printed.Team}}}
	if p.statement.Seller != "" {
		from := []styledText{{style: captionStyle, text: "FROM"}, {style: nameStyle, text: p.statement.Seller}}
		blocks = append(blocks, from)
	}
	p.addSideBySide(blocks...)
	p.y += bodyStyle.Size
	for _, note := range p.printed.Notes() {
		p.addParagraph(bodyStyle, typeset.LeftToRight(note))
	}
}

func monthColumn(month civil.Month) gridColumn {
	return numberColumn(strings.ToUpper(monthName(month)))
}

func (p *statementPages) addTotals() {
	month := p.statement.Month
	totals := grid{title: "Total", columns: []gridColumn{
		nameColumn("CURRENCY", 1), monthColumn(month), monthColumn(month - 1), numberColumn("CHANGE"),
	}}
	if p.statement.Budget != nil {
		totals.columns = append(totals.columns, numberColumn("BUDGET"), numberColumn("AGAINST BUDGET"))
	}
	for _, total := range p.printed.Totals {
		totals.addRow(total.Cells()[:len(totals.columns)]...)
	}
	p.addGridSection(totals, "")
}

func (p *statementPages) addAccounts() {
	month := p.statement.Month
	accounts := grid{title: "By account", columns: []gridColumn{
		nameColumn("ACCOUNT", 1),
		{title: "STATE", align: typeset.Left},
		{title: "CURRENCY", align: typeset.Left},
		monthColumn(month),
		monthColumn(month - 1),
	}}
	for _, account := range p.printed.Accounts {
		accounts.addRow(account.Cells()...)
	}
	p.addGridSection(accounts, "")
}

func (p *statementPages) addUsers() {
	users := grid{title: "Dearest users", columns: []gridColumn{
		nameColumn("USER", 1), {title: "CURRENCY", align: typeset.Left}, numberColumn("AMOUNT"),
	}}
	for _, user := range p.printed.Users {
		users.addRow(user.Cells()...)
	}
	p.addGridSection(users, report.UsersNote)
}

func (p *statementPages) addCharges(account report.StatementAccount) {
	charges := grid{
		title:   "Account " + typeset.Isolated(account.Account),
		columns: []gridColumn{nameColumn("DESCRIPTION", 1), amountColumn(account.Currency)},
		total:   []string{"Sum", report.Grouped(account.Amount)},
	}
	for _, charge := range account.Charges {
		charges.addRow(chargeDescription(charge), report.Grouped(charge.Amount))
	}
	p.addGridSection(charges, fmt.Sprintf("%s to %s.", account.From, account.To.Zoned()))
}

func chargeDescription(charge report.StatementCharge) string {
	for _, text := range []*string{&charge.Pool, &charge.Package, &charge.Fee, &charge.Reason} {
		if *text != "" {
			*text = typeset.Isolated(*text)
		}
	}
	return capitalized(charge.Description())
}

func (p *statementPages) addQueues(
	account report.StatementAccount, section report.StatementCharge, charges []statement.Charge,
) {
	queues := grid{
		title:   chargeDescription(section) + ", by queue",
		columns: []gridColumn{nameColumn("QUEUE", 1), amountColumn(account.Currency)},
		total:   []string{"Sum", report.Grouped(section.Amount)},
	}
	amounts := make([]invoice.QueueCharge, len(charges))
	for i, charge := range charges {
		amounts[i].Amount = charge.Amount
	}
	rows := largestQueues(amounts, maxPrintedQueues)
	for _, i := range rows.indexes {
		queues.addRow(charges[i].Queue.Text, groupedAmount(charges[i].Amount))
	}
	if rows.otherCount > 0 {
		queues.addRow(rows.othersLabel(), groupedAmount(rows.otherSum))
	}
	p.addGridSection(queues, "In account "+typeset.Isolated(account.Account)+".")
}
