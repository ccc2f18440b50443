// Package impact says what a revision of the catalog, or a change of the facts, does:
// what it changes, and what that costs.
package impact

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// Impact is what a revision does.
type Impact struct {
	catalog.LogEntry // Number is 0 in a dry run
	// Replaces is the number of the revision with the same time, or 0.
	Replaces int64
	// Carried has the later revisions that get the same change, and so are stored again.
	Carried []Carried
	// Until is the time of the next revision, or civil.Never if there is none or the change is carried through all.
	Until    civil.Instant
	Changes  []catalog.Change
	Warnings []string
	// Undriven lists the pools whose capacity changes, and that have no driver.
	Undriven []catalog.Name
	Costs    []CostChange
	// Billed has the invoices whose total so far changes, with tax. It is worked out only on request.
	Billed []CostChange
}

// Carried is a revision that takes the place of another, to keep a change that was backdated past it.
type Carried struct {
	Number   int64 // 0 in a dry run
	At       civil.Instant
	Replaces int64
}

// CostChange is an account's planned cost for a month, before tax, without and with a revision.
type CostChange struct {
	Account       catalog.Name
	Month         civil.Month
	Before, After money.Amount // in different currencies if the revision changes that
	// FromUse is true if the amounts have an estimate for a pool that is billed by use.
	FromUse bool
}

// Differs reports whether the revision changes the amount.
func (c CostChange) Differs() bool {
	inAnotherCurrency := c.Before.Currency != c.After.Currency && !c.After.IsZero()
	return inAnotherCurrency || c.Before.String() != c.After.String()
}

// Comparison is the catalog's history without and with a revision.
type Comparison struct {
	Before, After *catalog.History
	Plans         scheduler.Plans
	// Days serves the rated days of Before. It is read only for pools that are billed by use.
	Days pricing.Periods
	// At is the time from which the revision counts.
	At, Now civil.Instant
}

// Costs prices the revision's own month, which it may affect in part, and the next, which shows it in full.
// It adds every other month up to now that changes.
func (c Comparison) Costs() ([]CostChange, error) {
	accounts := slices.Concat(c.Before.Accounts(), c.After.Accounts())
	slices.Sort(accounts)
	var changes []CostChange
	for _, account := range slices.Compact(accounts) {
		more, err := c.costsOf(account)
		if err != nil {
			return nil, err
		}
		changes = append(changes, more...)
	}
	return changes, nil
}

func (c Comparison) costsOf(key catalog.Key) ([]CostChange, error) {
	var account catalog.Account
	switch {
	case c.After.HasAccount(key):
		account = c.After.Account(key, c.At)
	case c.Before.HasAccount(key):
		account = c.Before.Account(key, c.At)
	default:
		return nil, nil
	}
	own := account.Zone.Date(c.At).Month()
	first := account.Zone.Date(min(c.At, c.FirstChange(key))).Month()
	last := max(own+1, account.Zone.Date(c.Now).Month())

	var changes []CostChange
	for month := first; month <= last; month++ {
		change, err := c.costIn(account, month, c.Plans)
		if err != nil {
			return nil, err
		}
		alwaysShown := (month == own || month == own+1) && !change.Before.IsZero()
		if alwaysShown || change.Differs() {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// costIn prices one month. plansAfter are the plans that go with After.
func (c Comparison) costIn(
	account catalog.Account, month civil.Month, plansAfter scheduler.Plans,
) (CostChange, error) {
	expected, err := c.expectedUse(account, month)
	if err != nil {
		return CostChange{}, err
	}
	before, err := plannedCost(c.Before, c.Plans.Expecting(expected), account, month)
	if err != nil {
		return CostChange{}, err
	}
	after, err := plannedCost(c.After, plansAfter.Expecting(expected), account, month)
	return CostChange{Account: account.Name, Month: month, Before: before, After: after, FromUse: len(expected) > 0}, err
}

func plannedCost(
	history *catalog.History, plans scheduler.Plans, account catalog.Account, month civil.Month,
) (money.Amount, error) {
	if !history.HasAccount(account.Name.Key) {
		return money.Zero(account.Currency), nil
	}
	planned := func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		if !pool.Life.Overlaps(span) {
			return nil, nil
		}
		return []pricing.Period{pricing.Planned(plans(pool), span)}, nil
	}
	whole := pricing.NewMonth(history, account.Name.Key, month, civil.Never)
	source := pricing.Source{Periods: planned, Charges: pricing.PlannedCharges(plans), Scans: rating.NoScans}
	draft, err := invoice.Draft(whole, source)
	if err != nil {
		return money.Amount{}, err
	}
	return draft.Subtotal, nil
}

// FirstChange returns the first instant from which one of an account's pools, packages or fees can cost differently.
func (c Comparison) FirstChange(account catalog.Key) civil.Instant {
	first := civil.Never
	if changed := pricing.ChangedByContract(c.Before, c.After, account); len(changed) > 0 {
		first = changed[0].From
	}
	for _, pool := range slices.Concat(c.Before.PoolsOf(account), c.After.PoolsOf(account)) {
		if len(pool.Life) == 0 {
			continue
		}
		differs := catalog.FirstDifference(c.Before.Counterpart(pool), c.After.Counterpart(pool))
		first = min(first, max(pool.Life[0].From, differs))
	}
	return first
}
