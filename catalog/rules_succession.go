package catalog

import (
	"fmt"
	"slices"
	"sync"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// Succession has the rules between one revision and the next, and what they need to know.
type Succession struct {
	AllowRemove bool
	// SamePrices lets a pool's prices stay the same numbers in another currency.
	SamePrices bool
	// Invoiced has the accounts with a closed invoice, with the currency and zone of that invoice.
	Invoiced map[Key]Account
	// ActualCU returns what a pool holds at t if it follows this timeline.
	ActualCU func(pool *Timeline, t civil.Instant) (MilliCU, error)
}

// Check lists the rules that a new revision breaks toward the one before it and, if it is backdated, the one after.
// The histories are those without it and with it.
func (s Succession) Check(before, after *History, revision Revision) ([]Problem, error) {
	top := Top()
	s.checkRenames(top, before, after, revision.Catalog)
	if len(top.Problems()) > 0 {
		return top.Problems(), nil // The other rules need to know which pool is which.
	}
	s.checkInvoicedAccounts(top, revision.Catalog)
	s.checkCurrencies(top, before, after, revision)
	if err := s.checkStep(top, revision.Catalog, after, revision); err != nil {
		return nil, err
	}
	if next := after.After(revision.At); next != nil {
		againstNext := top.about(fmt.Sprintf("against the later revision of %s", next.At))
		if err := s.checkStep(againstNext, revision.Catalog, after, *next); err != nil {
			return nil, err
		}
	}
	return withoutRepeats(top.Problems()), nil
}

// withoutRepeats drops a problem that two comparisons have found.
func withoutRepeats(problems []Problem) []Problem {
	seen := map[string]bool{}
	return slices.DeleteFunc(problems, func(problem Problem) bool {
		repeated := seen[problem.Message]
		seen[problem.Message] = true
		return repeated
	})
}

func (s Succession) checkInvoicedAccounts(top Place, c *Catalog) {
	const fixed = "its %s cannot change from %s to %s, since it has a closed invoice; add a new account instead"
	for i, account := range c.Accounts {
		invoiced, ok := s.Invoiced[account.Name.Key]
		if !ok {
			continue
		}
		at := top.Item("accounts", i, "account", account.Name)
		if invoiced.Currency != account.Currency {
			at.Report("currency", fixed, "currency", invoiced.Currency, account.Currency)
		}
		if invoiced.Zone != account.Zone {
			at.Report("timezone", fixed, "timezone", invoiced.Zone, account.Zone)
		}
	}
}

// checkStep checks the step to next from the revision before it. One of the two is the catalog that is being applied,
// and problems point into that.
func (s Succession) checkStep(top Place, applied *Catalog, h *History, next Revision) error {
	earlier := h.revisions[:h.countBefore(next.At)]
	if len(earlier) == 0 {
		return nil
	}
	indexInApplied := make(map[Key]int, len(applied.Pools))
	for i, pool := range applied.Pools {
		indexInApplied[h.CurrentPoolName(pool.Name).Key] = i
	}
	// Few steps need this history, and building it is slow.
	history := sync.OnceValue(func() *History { return resolve(earlier, h.renames) })
	nextPools := h.WithCurrentNames(next.Catalog).poolsByKey()
	for _, before := range h.WithCurrentNames(earlier[len(earlier)-1].Catalog).Pools {
		key := before.Name.Key
		index, inApplied := indexInApplied[key]
		if !inApplied {
			index = len(applied.Pools) // Past the last pool, so it points at the list.
		}
		at := top.Item("pools", index, "pool", before.Name)
		after := nextPools[key]
		if after != nil {
			s.checkRepriced(at, h.priced(before), h.priced(after), next.At)
		}
		switch {
		case after == nil:
			if !s.AllowRemove {
				at.add("name", removedPoolProblem(inApplied, next.At))
			}
		case after.Sizing != before.Sizing:
			at.Report("sizing", "sizing cannot change from %s to %s; add a new pool instead", before.Sizing, after.Sizing)
		case after.Sizing == ByPlans:
			checkRemovedSchedules(at, before, after, next.At)
		case after.MinCU > max(before.MinCU, after.Subscription.CU):
			actual, err := s.ActualCU(history().Pool(key), next.At)
			if err != nil {
				return err
			}
			if after.MinCU.Milli() > actual {
				fault := MinAboveActual{MinCU: after.MinCU, Actual: actual}
				at.Breaks(fault).Report("min_cu",
					"min_cu cannot be raised from %d to %d, above the %s actual %s at %s; let the pool grow first",
					before.MinCU, after.MinCU, actual, after.Unit.Plural(), next.At)
			}
		}
	}
	return nil
}

// removedPoolProblem is about a pool that ends at t, because the applied catalog lacks it or a later revision does.
func removedPoolProblem(byLaterRevision bool, t civil.Instant) Problem {
	allow := refusal.Remedy{Purpose: "if the pool is meant to end", Option: refusal.AllowRemove}
	if !byLaterRevision {
		return Problem{Message: "it would be removed, which ends its billing", Remedies: []refusal.Remedy{allow}}
	}
	keep := refusal.Remedy{
		Purpose: "to keep the pool by applying that revision again with it",
		Option:  refusal.Backdate,
		Value:   t.String(),
	}
	return Problem{
		Message:  "that revision lacks the pool, so its billing would end there",
		Remedies: []refusal.Remedy{keep, allow},
	}
}

func checkRemovedSchedules(at Place, before, after *Pool, t civil.Instant) {
	for i := range before.Schedules {
		schedule := &before.Schedules[i]
		if after.Schedule(schedule.Name.Key) == nil && schedule.active(t, before.Zone) {
			fault := ActiveScheduleRemoved{Schedule: schedule.Name}
			at.Breaks(fault).Report("schedules",
				"schedule %s can be removed only once it is disabled or expired; apply it with disabled: true first",
				Quote(schedule.Name.Text))
		}
	}
}
