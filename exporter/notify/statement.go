package notify

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wneessen/go-mail"

	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/report"
	"poolmeter/internal/fleet/notice"
)

// fillWithStatement gives a letter its subject, its text, and the statement in each format that has one.
func fillWithStatement(letter *mail.Msg, message notice.Message, options invoicefile.Options) error {
	s := message.Statement
	for _, format := range invoicefile.StatementFormats() {
		var file bytes.Buffer
		if err := format.WriteStatementUnattended(&file, s, options); err != nil {
			return fmt.Errorf("%w: its %s file cannot be made: %w", notice.ErrRejected, format.Name, err)
		}
		letter.AttachReadSeeker(invoicefile.StatementFileName(s, format.Name), bytes.NewReader(file.Bytes()),
			mail.WithFileContentType(mail.ContentType(format.MediaType)))
	}
	letter.Subject(headerText(statementSubject(message)))
	letter.SetBodyString(mail.TypeTextPlain, statementLetter(message))
	return nil
}

func statementSubject(message notice.Message) string {
	subject := fmt.Sprintf("Statement for team %s, %s", message.Statement.Team.Text, message.Statement.Month)
	if message.ReplacesEarlier {
		subject += " (replaces the earlier one)"
	}
	return subject
}

func statementLetter(message notice.Message) string {
	s := message.Statement
	printed := report.NewStatement(s)
	lines := []string{fmt.Sprintf("The statement of team %s for %s is attached.", printed.Team, printed.Month)}
	if message.ReplacesEarlier {
		lines = append(lines, "It replaces the one that was mailed earlier for this month. Do not add the two.")
	}
	lines = append(lines, "")
	for _, total := range printed.Totals {
		lines = append(lines, fmt.Sprintf("Cost: %s %s (%s against %s)",
			report.Grouped(total.Amount), total.Currency, report.Signed(total.Change), printed.PreviousMonth))
		if total.Budget != "" {
			lines = append(lines,
				fmt.Sprintf("Budget: %s %s (%s)", report.Grouped(total.Budget), total.Currency, total.AgainstBudget()))
		}
	}
	lines = append(lines, "")
	lines = append(lines, printed.Notes()...)
	if s.Seller != "" {
		lines = append(lines, "", s.Seller)
	}
	return strings.Join(lines, "\n") + "\n"
}
