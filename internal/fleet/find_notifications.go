package fleet

import (
	"strconv"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// FailingChannel is a channel of notifications whose last attempt failed.
type FailingChannel struct {
	Name  catalog.Name
	Since civil.Instant
	Cause string
}

// UnsentInvoice is a closed invoice that waits in the outbox for another reason than an outage.
type UnsentInvoice struct {
	Number           int64
	Account, Channel catalog.Name
	// Held is true if it may have been sent before a restore. Otherwise it has a Cause.
	Held  bool
	Cause string
}

func failingChannels(e *Evidence) []Condition {
	var conditions []Condition
	for _, channel := range e.FailingChannels {
		conditions = append(conditions, found(Subject{Detail: channel.Name.Text}, channel.Since,
			"the notification channel %s is failing; check its server and its config: %s",
			quote(channel.Name), channel.Cause))
	}
	return conditions
}

// unsentInvoices makes one condition for an invoice, however many channels it waits for.
func unsentInvoices(e *Evidence) []Condition {
	var conditions []Condition
	seen := map[int64]bool{}
	for _, unsent := range e.UnsentInvoices {
		if seen[unsent.Number] {
			continue
		}
		seen[unsent.Number] = true
		subject := Subject{Account: unsent.Account, Detail: strconv.FormatInt(unsent.Number, 10)}
		if unsent.Held {
			conditions = append(conditions, found(subject, startUnknown,
				"invoice %d for account %s is not sent, as its month may have been billed before the ledger was "+
					"restored; send it or skip it", unsent.Number, quote(unsent.Account)))
			continue
		}
		conditions = append(conditions, found(subject, startUnknown,
			"invoice %d for account %s cannot be sent through %s; mend the cause, or skip the invoice: %s",
			unsent.Number, quote(unsent.Account), quote(unsent.Channel), unsent.Cause))
	}
	return conditions
}

// UnsentStatement is a team's statement that waits in the outbox for another reason than an outage.
type UnsentStatement struct {
	Team, Channel catalog.Name
	Month         string
	// Held is true if it may have been sent before a restore. Otherwise it has a Cause.
	Held  bool
	Cause string
}

// unsentStatements makes one condition for a statement, however many channels it waits for.
func unsentStatements(e *Evidence) []Condition {
	var conditions []Condition
	seen := map[Subject]bool{}
	for _, unsent := range e.UnsentStatements {
		subject := Subject{Detail: unsent.Month + " " + unsent.Team.Text}
		if seen[subject] {
			continue
		}
		seen[subject] = true
		if unsent.Held {
			conditions = append(conditions, found(subject, startUnknown,
				"the statement of team %s for %s is not sent, as it may have been mailed before the ledger was "+
					"restored; send it or skip it", quote(unsent.Team), unsent.Month))
			continue
		}
		conditions = append(conditions, found(subject, startUnknown,
			"the statement of team %s for %s cannot be sent through %s; mend the cause, or skip it: %s",
			quote(unsent.Team), unsent.Month, quote(unsent.Channel), unsent.Cause))
	}
	return conditions
}

// AwaitedStatement is one whose month some of the team's accounts have closed, and that is not yet in the outbox.
type AwaitedStatement struct {
	Team  catalog.Name
	Month civil.Month
}

// statementDueDays is how long after a month's end its accounts may take to close it.
const statementDueDays = 10

func overdueStatements(e *Evidence) []Condition {
	var conditions []Condition
	for _, awaited := range e.AwaitedStatements {
		if e.Now < e.Zone.Month(awaited.Month).To.Add(statementDueDays*civil.Day) {
			continue
		}
		subject := Subject{Detail: awaited.Month.String() + " " + awaited.Team.Text}
		conditions = append(conditions, found(subject, startUnknown,
			"the statement of team %s for %s has not been mailed; close the month in the accounts that it names "+
				"as open, or skip it", quote(awaited.Team), awaited.Month))
	}
	return conditions
}
