package report

import (
	"cmp"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/statement"
)

// UsersNote goes with a statement's dearest users.
const UsersNote = "From the jobs as they are known now, without adjustments, fees and manual lines."

// Title names a statement and its state.
func (s Statement) Title() string {
	return fmt.Sprintf("Statement %s for team %s (%s)", s.Month, s.Team, s.Status)
}

// Notes say how far the figures can be relied on.
func (s Statement) Notes() []string {
	var notes []string
	switch {
	case s.Status == "final":
		notes = append(notes, "This statement is final. Later corrections appear in a later month, as adjustments.")
	case len(s.OpenAccounts) > 0:
		notes = append(notes, "This is a draft. Its figures can change until these accounts have closed the month: "+
			strings.Join(mapList(s.OpenAccounts, catalog.Quote), ", ")+".")
	default:
		notes = append(notes, "This is a draft. Its figures can change until the month has ended and is closed.")
	}
	if s.Partial {
		notes = append(notes, "It covers only the accounts that you may see. The team may have costs in others.")
	}
	if len(s.Accounts) == 0 {
		notes = append(notes, "The team has no costs in this month, and had none in the month before.")
	}
	if s.PreviousIsDraft {
		notes = append(notes, fmt.Sprintf("%s is not closed, so its figures can still change.", s.PreviousMonth))
	}
	if len(s.Totals) > 1 {
		return append(notes, "Amounts are before tax. Currencies are neither added nor converted.")
	}
	return append(notes, "Amounts are before tax.")
}

// AgainstBudget is such as "120.00 over", or empty without a budget.
func (t StatementTotal) AgainstBudget() string {
	if t.Budget == "" {
		return ""
	}
	if left, isUnder := strings.CutPrefix(t.OverBudget, "-"); isUnder {
		return Grouped(left) + " under"
	}
	if t.Amount == t.Budget {
		return "on budget"
	}
	return Grouped(t.OverBudget) + " over"
}

// State is such as "invoice 7", or else the status.
func (a StatementAccount) State() string {
	if a.Invoice == 0 {
		return a.Status
	}
	return fmt.Sprintf("invoice %d", a.Invoice)
}

// Description says what a charge is for.
func (c StatementCharge) Description() string {
	var parts []string
	if item := (Line{Package: c.Package, Fee: c.Fee}).Item(); item != "" {
		parts = append(parts, item)
	}
	if c.Pool != "" {
		parts = append(parts, "pool "+c.Pool)
	}
	what := cmp.Or(strings.Join(parts, ", "), "scans")
	switch {
	case c.ForMonth != "":
		return "adjustment for " + c.ForMonth + ": " + what
	case c.Kind != string(statement.Manual):
		return what
	case strings.HasPrefix(c.Amount, "-"):
		return "credit: " + c.Reason
	}
	return "charge: " + c.Reason
}

// Text implements View.
func (s Statement) Text() string {
	var p Page
	p.Linef("%s", s.Title())
	for _, note := range s.Notes() {
		p.Linef("%s", note)
	}
	p.tableIfAny([]string{"Currency", ">" + s.Month, ">" + s.PreviousMonth, ">Change", ">Budget", ">Against budget"},
		mapList(s.Totals, StatementTotal.Cells))
	p.tableIfAny([]string{"Account", "State", "Currency", ">" + s.Month, ">" + s.PreviousMonth},
		mapList(s.Accounts, StatementAccount.Cells))
	for _, account := range s.Accounts {
		var rows [][]string
		for _, charge := range account.Charges {
			rows = append(rows, []string{charge.Description(), "", "", Grouped(charge.Amount)})
			for _, queue := range charge.Queues {
				rows = append(rows, []string{"", queue.Queue, Grouped(queue.Amount), ""})
			}
		}
		p.tableIfAny([]string{"Account " + account.Account, "Queue", ">Of which", ">" + account.Currency}, rows)
	}
	p.tableIfAny([]string{"Dearest users", "Currency", ">Amount"}, mapList(s.Users, StatementUser.Cells))
	if len(s.Users) > 0 {
		p.Linef("%s", UsersNote)
	}
	return p.String()
}

// Cells is its row in a table: the currency, this month, the one before, the change, the budget and how it compares.
func (t StatementTotal) Cells() []string {
	return []string{
		t.Currency, Grouped(t.Amount), Grouped(t.Previous), Signed(t.Change), Grouped(t.Budget), t.AgainstBudget(),
	}
}

// Cells is its row in a table: the account, its state, the currency, this month and the one before.
func (a StatementAccount) Cells() []string {
	return []string{a.Account, a.State(), a.Currency, Grouped(a.Amount), Grouped(a.Previous)}
}

// Cells is its row in a table: the user, the currency and the amount.
func (u StatementUser) Cells() []string { return []string{u.User, u.Currency, Grouped(u.Amount)} }
