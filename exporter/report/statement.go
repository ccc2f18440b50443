package report

import (
	"poolmeter/catalog"
	"poolmeter/rating"
	"poolmeter/rating/statement"
)

// Statement is a team's month across accounts, before tax.
type Statement struct {
	Team            string             `json:"team"`
	Month           string             `json:"month"`
	Status          string             `json:"status" enum:"final,draft"`
	OpenAccounts    []string           `json:"open_accounts"`
	Partial         bool               `json:"partial,omitempty"`
	PreviousMonth   string             `json:"previous_month"`
	PreviousIsDraft bool               `json:"previous_is_draft,omitempty"`
	Totals          []StatementTotal   `json:"totals"`
	Accounts        []StatementAccount `json:"accounts"`
	Users           []StatementUser    `json:"dearest_users"`
}

// StatementTotal is a team's cost in one currency.
type StatementTotal struct {
	Currency   string `json:"currency"`
	Amount     string `json:"amount"`
	Previous   string `json:"previous"`
	Change     string `json:"change"`
	Budget     string `json:"budget,omitempty"`
	OverBudget string `json:"over_budget,omitempty"`
}

// StatementAccount is a team's part of one invoice.
type StatementAccount struct {
	Account  string `json:"account"`
	Status   string `json:"status" enum:"closed,open,no costs"`
	Invoice  int64  `json:"invoice,omitempty"`
	From     Time   `json:"from"`
	To       Time   `json:"to"`
	Currency string `json:"currency"`
	Amount   string `json:"amount"`
	Previous string `json:"previous"`
	// Charges add up to the amount.
	Charges []StatementCharge `json:"charges"`
}

// StatementCharge is what a team bears of one pool, or of something else. The queues of a pool add up to it.
type StatementCharge struct {
	Kind     string           `json:"kind"`
	Pool     string           `json:"pool,omitempty"`
	Package  string           `json:"package,omitempty"`
	Fee      string           `json:"fee,omitempty"`
	ForMonth string           `json:"for_month,omitempty"`
	Reason   string           `json:"reason,omitempty"`
	Amount   string           `json:"amount"`
	Queues   []StatementQueue `json:"queues,omitempty"`
}

// StatementQueue is a team's part of one queue.
type StatementQueue struct {
	Queue  string `json:"queue"`
	Amount string `json:"amount"`
}

// StatementUser is what one user's jobs cost a team.
type StatementUser struct {
	User     string `json:"user"`
	Currency string `json:"currency"`
	Amount   string `json:"amount"`
}

// NewStatement shows a statement.
func NewStatement(s *statement.Statement) Statement {
	return Statement{
		Team:            s.Team.Text,
		Month:           s.Month.String(),
		Status:          s.Status(),
		OpenAccounts:    mapList(s.OpenAccounts(), catalog.Name.String),
		Partial:         s.Partial,
		PreviousMonth:   (s.Month - 1).String(),
		PreviousIsDraft: s.PreviousIsDraft,
		Totals:          mapList(s.Totals(), newStatementTotal),
		Accounts:        mapList(s.Accounts, newStatementAccount),
		Users: mapList(s.Users, func(user statement.User) StatementUser {
			return StatementUser{User: user.Name, Currency: user.Amount.Currency.Code, Amount: user.Amount.String()}
		}),
	}
}

func newStatementTotal(total statement.Total) StatementTotal {
	view := StatementTotal{
		Currency: total.Amount.Currency.Code,
		Amount:   total.Amount.String(),
		Previous: total.Previous.String(),
		Change:   total.Change().String(),
	}
	if total.Budget != nil {
		view.Budget = total.Budget.String()
		view.OverBudget = total.OverBudget().String()
	}
	return view
}

func newStatementAccount(account statement.Account) StatementAccount {
	status := "no costs"
	switch {
	case account.Open:
		status = "open"
	case account.InvoiceNumber != 0:
		status = "closed"
	}
	return StatementAccount{
		Account:  account.Name.Text,
		Status:   status,
		Invoice:  account.InvoiceNumber,
		From:     timeIn(account.Zone, account.Period.From),
		To:       timeIn(account.Zone, account.Period.To),
		Currency: account.Amount.Currency.Code,
		Amount:   account.Amount.String(),
		Previous: account.Previous.String(),
		Charges:  mapList(account.Sections(), newStatementCharge),
	}
}

func newStatementCharge(section statement.Section) StatementCharge {
	view := StatementCharge{
		Kind:   string(section.Kind),
		Pool:   section.Pool.Text,
		Reason: section.Reason,
		Amount: section.Amount.String(),
		Queues: mapList(section.Queues, func(charge statement.Charge) StatementQueue {
			return StatementQueue{Queue: charge.Queue.Text, Amount: charge.Amount.String()}
		}),
	}
	if section.Item.Kind == rating.Package {
		view.Package = section.Item.Name.Text
	} else {
		view.Fee = section.Item.Name.Text
	}
	if section.Kind == statement.Adjustment {
		view.ForMonth = section.Corrects.String()
	}
	return view
}
