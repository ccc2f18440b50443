package fleet

import "fmt"

// outdatedAdvice finds the pools that have outgrown the advice that they follow, or shrunk far below it.
func outdatedAdvice(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		fit := e.Review.Pools[state.Pool.Key].Advice
		var cause string
		switch {
		case fit == nil:
			continue
		case fit.FallsShort():
			cause = fmt.Sprintf("it was to cover %s%% of the minutes, and use did not fit in %d of the last %d",
				fit.CoverPercent, fit.Shortfall.Minutes, fit.Shortfall.MeteredMinutes)
		case fit.IsOversized():
			cause = fmt.Sprintf("for a week it has used at most %d of its %d subscribed %s",
				fit.PeakCU, fit.SubscribedCU, state.Unit.Plural())
		default:
			continue
		}
		conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
			"the advice that pool %s has followed since %s no longer fits: %s; ask the advisor again",
			quote(state.Pool), state.Phase.Pool.Zone.Date(fit.Applied), cause))
	}
	return conditions
}
