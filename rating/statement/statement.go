// Package statement gathers what one team bears of a month's invoices. It takes every amount from their chargeback,
// so it rounds nothing, and it keeps nothing that would tell of another team.
package statement

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// Statement is one team's month across accounts, before tax.
type Statement struct {
	Team   catalog.Name
	Month  civil.Month
	Seller string
	// Final is true once the month has ended on every account's clock, and the team's accounts have closed it.
	Final bool
	// Partial is true if it is made for a reader who sees only some accounts. It then has no budget.
	Partial bool
	// Accounts are those in which the team has a part in the month or the one before.
	Accounts []Account
	// PreviousIsDraft is true if the month before has a cost that is on no closed invoice.
	PreviousIsDraft bool
	Budget          *money.Amount // nil without one
	// Users are the dearest of each currency. They go by the facts, which may have changed since an invoice was closed.
	Users []User
}

// Account is the team's part of one account's invoice.
type Account struct {
	Name   catalog.Name
	Zone   *civil.Zone
	Period civil.Span
	// InvoiceNumber is 0 until the month is closed.
	InvoiceNumber int64
	// Open is true if the team has a part in an invoice that is still a draft.
	Open    bool
	Charges []Charge
	// Amount is the sum of the charges, and Previous that of the month before.
	Amount, Previous money.Amount
}

// Invoices are those of one month, one for each account that the reader sees. Empty drafts are among them.
type Invoices struct {
	Month civil.Month
	All   []*invoice.Invoice
}

// New returns a team's statement, without its budget, its users and the month before.
func New(history *catalog.History, team catalog.Name, invoices Invoices) *Statement {
	s := &Statement{Team: team, Month: invoices.Month, Seller: history.Seller().Name}
	anyClosed := false
	anyRunning := false
	for _, inv := range invoices.All {
		anyClosed = anyClosed || inv.Closed()
		anyRunning = anyRunning || inv.Period != inv.Account.Zone.Month(inv.Month)
		charges := chargesOf(inv, team.Key)
		// Its usage may still be on the way, so a queue that has cost nothing yet keeps the statement open.
		awaited := !inv.Closed() && len(inv.Lines) > 0 && hasQueue(history, inv, team.Key)
		if len(charges) == 0 && !awaited {
			continue
		}
		account := emptyAccount(inv)
		account.Open = !inv.Closed()
		account.Charges = charges
		account.Amount = sum(charges, inv.Account.Currency)
		s.Accounts = append(s.Accounts, account)
	}
	s.Final = anyClosed && !anyRunning && len(s.OpenAccounts()) == 0
	return s
}

func emptyAccount(inv *invoice.Invoice) Account {
	zero := money.Zero(inv.Account.Currency)
	return Account{
		Name: inv.Account.Name, Zone: inv.Account.Zone, Period: inv.Period, InvoiceNumber: inv.Number,
		Amount: zero, Previous: zero,
	}
}

// hasQueue reports whether the catalog gives a team a queue in an invoice's account and month.
func hasQueue(history *catalog.History, inv *invoice.Invoice, team catalog.Key) bool {
	isOfTeam := func(queue catalog.Queue) bool { return queue.Team.Key == team }
	for _, pool := range history.PoolsOf(inv.Account.Name.Key) {
		for _, phase := range civil.Within(pool.Phases, inv.Period) {
			if phase.Pool.Account == inv.Account.Name.Key && slices.ContainsFunc(phase.Pool.Queues, isOfTeam) {
				return true
			}
		}
	}
	return false
}

// AddPrevious adds what the team bore in the month before, also in accounts where it now has nothing.
func (s *Statement) AddPrevious(previous Invoices) {
	for _, inv := range previous.All {
		charges := chargesOf(inv, s.Team.Key)
		if len(charges) == 0 {
			continue
		}
		s.PreviousIsDraft = s.PreviousIsDraft || !inv.Closed()
		at := slices.IndexFunc(s.Accounts, func(account Account) bool {
			return account.Name.Key == inv.Account.Name.Key && account.Amount.Currency == inv.Account.Currency
		})
		if at < 0 {
			left := emptyAccount(inv)
			left.InvoiceNumber = 0
			left.Period = left.Zone.Month(s.Month)
			at = len(s.Accounts)
			s.Accounts = append(s.Accounts, left)
		}
		s.Accounts[at].Previous = sum(charges, inv.Account.Currency)
	}
	slices.SortStableFunc(s.Accounts, func(a, b Account) int { return a.Name.Compare(b.Name) })
}

// AddBudget adds the budget that stood at the month's end on the catalog's clock, or stands now if that is earlier.
func (s *Statement) AddBudget(history *catalog.History, now civil.Instant) {
	lastSecond := history.Zone().Month(s.Month).To - 1
	for _, team := range history.TeamsWithBudget(min(lastSecond, now)) {
		if team.Name.Key == s.Team.Key {
			s.Budget = new(money.Round(team.Budget, team.Currency))
		}
	}
}

// Status is "final" or "draft".
func (s *Statement) Status() string {
	if s.Final {
		return "final"
	}
	return "draft"
}

// OpenAccounts returns those that the statement waits for.
func (s *Statement) OpenAccounts() []catalog.Name {
	var names []catalog.Name
	for _, account := range s.Accounts {
		if account.Open {
			names = append(names, account.Name)
		}
	}
	return names
}

// Total is the team's cost in one currency.
type Total struct {
	Amount, Previous money.Amount
	Budget           *money.Amount // nil in any other currency than the budget's
}

// Totals has one for each currency of the accounts and the budget, by its code.
func (s *Statement) Totals() []Total {
	var totals []Total
	totalIn := func(currency catalog.Currency) *Total {
		at := slices.IndexFunc(totals, func(total Total) bool { return total.Amount.Currency == currency })
		if at < 0 {
			at = len(totals)
			totals = append(totals, Total{Amount: money.Zero(currency), Previous: money.Zero(currency)})
		}
		return &totals[at]
	}
	for _, account := range s.Accounts {
		total := totalIn(account.Amount.Currency)
		total.Amount = total.Amount.Plus(account.Amount)
		total.Previous = total.Previous.Plus(account.Previous)
	}
	if s.Budget != nil {
		totalIn(s.Budget.Currency).Budget = s.Budget
	}
	slices.SortFunc(totals, func(a, b Total) int { return cmp.Compare(a.Amount.Currency.Code, b.Amount.Currency.Code) })
	return totals
}

// Change is how much more it is than in the month before.
func (t Total) Change() money.Amount { return t.Amount.Minus(t.Previous) }

// OverBudget is how far it lies above the budget, or below. The total must have one.
func (t Total) OverBudget() money.Amount { return t.Amount.Minus(*t.Budget) }
