// Package notice says what people are told, and through which channel. It knows no server and no database.
package notice

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/rating/invoice"
)

// Event is what has happened. Its values are stored, and users see them.
type Event string

// The events.
const (
	ConditionStarted Event = "condition.started"
	ConditionEnded   Event = "condition.ended"
	InvoiceClosed    Event = "invoice.closed"
	StatementFinal   Event = "statement.final"
	Test             Event = "test"
)

// Audience is whom a notice is for. Its values are stored.
type Audience string

// The audiences.
const (
	// ForChannel is whoever the channel's own settings reach.
	ForChannel Audience = "channel"
	// ForBuyer is the address that the catalog gives for the account's buyer when the notice is sent.
	ForBuyer Audience = "buyer"
	// ForTeam is likewise the address of a statement's team.
	ForTeam Audience = "team"
)

// Notice is one event for one audience.
type Notice struct {
	// ID stays the same however often the notice is tried.
	ID       string
	Event    Event
	Audience Audience
	At       civil.Instant
	fleet.Subject
	Text string

	// Kind and Since are a condition's.
	Kind  fleet.ConditionKind
	Since civil.Instant
	// InvoiceNumber is 0 unless the event is InvoiceClosed.
	InvoiceNumber int64
	// Statement is zero unless the event is StatementFinal.
	Statement TeamMonth

	// Held is true while a person must say whether to send it.
	Held bool
	// Rejection is nil unless this notice has failed in a channel that works.
	Rejection *Failure
}

// OfCondition returns the notice of a condition's start or end.
func OfCondition(event Event, condition fleet.Condition, at civil.Instant) Notice {
	return Notice{
		Event: event, Audience: ForChannel, At: at,
		Subject: condition.Subject, Text: condition.Message, Kind: condition.Kind, Since: condition.Since,
	}
}

// OfInvoice returns the notices of a closed invoice, one for each audience that it has.
func OfInvoice(inv *invoice.Invoice, buyer catalog.Party) []Notice {
	forChannel := Notice{
		Event: InvoiceClosed, Audience: ForChannel, At: inv.ClosedAt, Since: civil.Never, InvoiceNumber: inv.Number,
		Subject: fleet.Subject{Account: inv.Account.Name, Detail: inv.Month.String()},
		Text: fmt.Sprintf("%s %d for account %s, %s: %s %s", strings.ToLower(inv.Title()),
			inv.Number, catalog.Quote(inv.Account.Name.Text), inv.Month, inv.Total, inv.Account.Currency.Code),
	}
	if buyer.Email == "" {
		return []Notice{forChannel}
	}
	forBuyer := forChannel
	forBuyer.Audience = ForBuyer
	return []Notice{forChannel, forBuyer}
}

// TeamMonth says which statement is meant.
type TeamMonth struct {
	Team  catalog.Name
	Month civil.Month
}

func (m TeamMonth) String() string {
	return fmt.Sprintf("the statement of team %s for %s", catalog.Quote(m.Team.Text), m.Month)
}

// OfStatement returns the notice of a final statement.
func OfStatement(of TeamMonth, at civil.Instant) Notice {
	return Notice{
		Event: StatementFinal, Audience: ForTeam, At: at, Since: civil.Never, Statement: of,
		Subject: fleet.Subject{Detail: of.Month.String()}, Text: of.String(),
	}
}

// Severity is that of a condition. Any other notice is only information.
func (n Notice) Severity() fleet.Severity {
	if n.Kind == "" {
		return fleet.Info
	}
	return fleet.Condition{Kind: n.Kind}.Severity()
}

// Channel is a name, and what is to be sent there. How to get there is its Sender's secret.
type Channel struct {
	Name catalog.Name
	// LeastSeverity is empty for a channel that takes no conditions.
	LeastSeverity fleet.Severity
	Invoices      bool
	Buyers        bool
	Statements    bool
}

// ParseLeastSeverity reads a Channel's LeastSeverity, which "none" leaves empty.
func ParseLeastSeverity(text string) (fleet.Severity, error) {
	severity := fleet.Severity(text)
	switch severity {
	case fleet.Critical, fleet.Warning, fleet.Info:
		return severity, nil
	case "none":
		return "", nil
	}
	return "", fmt.Errorf("it is %s, but must be critical, warning, info or none", catalog.Quote(text))
}

// Wants reports whether a notice is to go through the channel.
func (c Channel) Wants(n Notice) bool {
	switch {
	case n.Audience == ForBuyer:
		return c.Buyers
	case n.Audience == ForTeam:
		return c.Statements
	case n.Event == InvoiceClosed:
		return c.Invoices
	default:
		return c.LeastSeverity != "" && n.Severity().Compare(c.LeastSeverity) <= 0
	}
}
