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
	Costs    []CostChange
}

// CostChange is an account's planned cost for a month, before tax, without and with a revision.
type CostChange struct {
	Account       catalog.Name
	Month         civil.Month
	Before, After Amount // in different currencies if the revision changes that
}

// CompareCosts prices the month of a revision at t, which it may affect in part, and the next, which shows it in full.
func CompareCosts(before, after *catalog.History, plan func(*catalog.Timeline) scheduler.Plan, t civil.Instant) ([]CostChange, error) {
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
		for month := first; month <= first+1; month++ {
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
			if !costs[0].IsZero() || !costs[1].IsZero() {
				changes = append(changes, CostChange{account.Name, month, costs[0], costs[1]})
			}
		}
	}
	return changes, nil
}
