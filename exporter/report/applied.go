package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/impact"
)

// Applied is what a revision does.
type Applied struct {
	Revision int64        `json:"revision,omitempty"`
	DryRun   bool         `json:"dry_run"`
	At       Time         `json:"at"`
	Until    Time         `json:"until"`
	Replaces int64        `json:"replaces,omitempty"`
	Carried  []Carried    `json:"carried,omitempty"`
	Changes  []Change     `json:"changes"`
	Warnings []string     `json:"warnings"`
	Costs    []CostChange `json:"costs"`
	// Billed has the invoices whose total so far changes, if that was asked for.
	Billed []CostChange `json:"billed,omitempty"`
	// LedgerOnly lists the changed pools that have no driver.
	LedgerOnly []string `json:"ledger_only"`
}

// Carried is a later revision that is stored again with a backdated change.
type Carried struct {
	Revision int64 `json:"revision,omitempty"`
	At       Time  `json:"at"`
	Replaces int64 `json:"replaces"`
}

// Change is one thing that a revision changes.
type Change struct {
	Subject string `json:"subject"`
	Change  string `json:"change"`
	Acts    Time   `json:"acts"`
	Note    string `json:"note,omitempty"`
}

// CostChange is an account's planned cost for a month before tax, without and with a revision.
type CostChange struct {
	Account        string `json:"account"`
	Month          string `json:"month"`
	Currency       string `json:"currency"`
	CurrencyBefore string `json:"currency_before"`
	Before         string `json:"before"`
	After          string `json:"after"`
	Change         string `json:"change,omitempty"` // only within one currency
	// FromUse is true if the amounts have an estimate for a pool that is billed by use.
	FromUse bool `json:"from_use,omitempty"`
}

// NewApplied returns the view of a revision's impact.
func NewApplied(result *impact.Impact, zone *civil.Zone) Applied {
	newCarried := func(carried impact.Carried) Carried {
		return Carried{Revision: carried.Number, At: timeIn(zone, carried.At), Replaces: carried.Replaces}
	}
	return Applied{
		Revision:   result.Number,
		DryRun:     result.Number == 0,
		At:         timeIn(zone, result.At),
		Until:      timeIn(zone, result.Until),
		Replaces:   result.Replaces,
		Carried:    mapList(result.Carried, newCarried),
		Changes:    mapList(result.Changes, newChange),
		Warnings:   append([]string{}, result.Warnings...),
		Costs:      mapList(result.Costs, newCostChange),
		Billed:     mapList(result.Billed, newCostChange),
		LedgerOnly: mapList(result.Undriven, catalog.Name.String),
	}
}

func newChange(change catalog.Change) Change {
	return Change{Subject: change.Subject, Change: change.What, Acts: timeIn(change.Zone, change.At), Note: change.Note}
}

func newCostChange(cost impact.CostChange) CostChange {
	view := CostChange{
		Account:        cost.Account.Text,
		Month:          cost.Month.String(),
		Currency:       cost.After.Currency.Code,
		CurrencyBefore: cost.Before.Currency.Code,
		Before:         cost.Before.String(),
		After:          cost.After.String(),
		FromUse:        cost.FromUse,
	}
	if cost.Before.Currency == cost.After.Currency {
		view.Change = cost.After.Minus(cost.Before).String()
	}
	return view
}
