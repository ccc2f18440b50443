package rating

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Impact is what a revision of the catalog does.
type Impact struct {
	catalog.LogEntry       // Number is 0 in a dry run
	Replaces         int64 // the number of the revision with the same time, or 0
	// Until is the time of the next revision, or civil.Never.
	Until    civil.Instant
	Changes  []catalog.Change
	Warnings []string
	// Undriven lists the changed pools that have no driver.
	Undriven []catalog.Name
	Costs    []CostChange
}

// CostChange is an account's planned cost for a month, before tax, without and with a revision.
type CostChange struct {
	Account       catalog.Name
	Month         civil.Month
	Before, After Amount // in different currencies if the revision changes that
}

// CompareCosts prices the month of a revision at t, which it may affect in part, and the next, which shows it in full.
// It adds every other month up to now that changes.
func CompareCosts(before, after *catalog.History, plan func(*catalog.Timeline) scheduler.Plan, t, now civil.Instant) ([]CostChange, error) {
	planned := func(pool *catalog.Timeline, span civil.Span) ([]Tally, error) {
		return []Tally{Planned(plan(pool), span)}, nil
	}
	accounts := slices.Compact(slices.Sorted(slices.Values(append(before.Accounts(), after.Accounts()...))))
	var changes []CostChange
	for _, key := range accounts {
		newest := after
		if len(after.PoolsOf(key)) == 0 {
			if newest = before; len(before.PoolsOf(key)) == 0 {
				continue
			}
		}
		account := newest.Account(key, t)
		first := account.Zone.Date(t).Month()
		for month := account.Zone.Date(min(t, firstChange(before, after, key))).Month(); month <= max(first+1, account.Zone.Date(now).Month()); month++ {
			costs := [2]Amount{Zero(account.Currency), Zero(account.Currency)}
			for i, history := range []*catalog.History{before, after} {
				if len(history.PoolsOf(key)) == 0 {
					continue
				}
				invoice, err := Draft(history, key, month, civil.Never, planned)
				if err != nil {
					return nil, err
				}
				costs[i] = invoice.Subtotal
			}
			if always := month == first || month == first+1; always && !costs[0].IsZero() || costs[0].String() != costs[1].String() {
				changes = append(changes, CostChange{account.Name, month, costs[0], costs[1]})
			}
		}
	}
	return changes, nil
}

// firstChange returns the first instant in the life of an account's pools from which one can cost differently.
func firstChange(before, after *catalog.History, account catalog.Key) civil.Instant {
	first := civil.Never
	for _, pool := range slices.Concat(before.PoolsOf(account), after.PoolsOf(account)) {
		if len(pool.Life) > 0 {
			first = min(first, max(pool.Life[0].From, catalog.FirstDifference(before.Pool(pool.Name.Key), after.Pool(pool.Name.Key))))
		}
	}
	return first
}
