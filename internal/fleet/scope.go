package fleet

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// LimitedTo returns what a scope may see of the status. It copies only what it can tell the owner of, so the sources,
// the channels and any field that it does not know stay out.
func (s *Status) LimitedTo(scope access.Scope, history *catalog.History) *Status {
	if scope.IsAll() {
		return s
	}
	history = scope.Limit(history)
	showsPool := func(name string) bool { return history.ShowsAt(history.Pool(catalog.NameOf(name).Key), s.Now) }
	showsAccount := func(name string) bool { return history.ShowsAccount(catalog.NameOf(name).Key) }
	limited := &Status{
		Now:      s.Now,
		Zone:     s.Zone,
		Leader:   s.Leader,
		LastPass: s.LastPass,
		Unbilled: only(s.Unbilled, func(use UnbilledUse) bool { return showsPool(use.Pool.Text) }),
		Holdups:  only(s.Holdups, func(holdup Holdup) bool { return showsAccount(holdup.Account) }),
		Drivers:  only(s.Drivers, func(driven scheduler.Driven) bool { return showsPool(driven.Pool) }),
		Drift:    only(s.Drift, func(drift Drift) bool { return showsPool(drift.Pool) }),
		Damage:   only(s.Damage, func(damage Damage) bool { return showsPool(damage.Pool.Text) }),
		Packages: only(s.Packages, func(left pricing.Balance) bool { return showsAccount(left.Account.Name.Text) }),
		Conditions: only(s.Conditions, func(c Condition) bool {
			return scope.SeesTeam(c.BudgetedTeam().Key) || c.isShownBy(history)
		}),
	}
	for _, state := range s.Pools {
		if showsPool(state.Pool.Text) {
			limited.Pools = append(limited.Pools, withShownRuns(*state, history))
		}
	}
	if s.RatingFailure != nil {
		limited.RatingFailure = &RatingFailure{Since: s.RatingFailure.Since, Cause: "an admin can see why"}
	}
	return limited
}

// isShownBy is false for a condition that began while its pool was another account's, since it tells of that time.
func (c Condition) isShownBy(history *catalog.History) bool {
	if c.Pool.Key != "" && c.Since != civil.Never && !history.ShowsAt(history.Pool(c.Pool.Key), c.Since) {
		return false
	}
	return history.ShowsAccount(c.Account.Key)
}

func withShownRuns(state scheduler.State, history *catalog.History) *scheduler.State {
	pool := history.Pool(state.Pool.Key)
	state.Runs = only(state.Runs, func(run scheduler.Progress) bool { return history.ShowsAt(pool, run.PlanStart) })
	return &state
}

// LimitedTo returns what a scope may see of the status and the costs.
func (s *StatusWithCosts) LimitedTo(scope access.Scope) *StatusWithCosts {
	if scope.IsAll() {
		return s
	}
	history := scope.Limit(s.History)
	limited := &StatusWithCosts{
		Status:     s.Status.LimitedTo(scope, s.History),
		History:    history,
		RatedUntil: s.RatedUntil,
		Spending:   only(s.Spending, func(spent Spending) bool { return history.ShowsAccount(spent.Account.Name.Key) }),
	}
	limited.Forecasts = only(s.Forecasts, func(forecast invoice.Forecast) bool {
		return history.ShowsAccount(forecast.Whole.Account.Name.Key)
	})
	return limited
}

// only returns a new list, since the old one may be cached.
func only[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
