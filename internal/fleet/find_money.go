package fleet

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// This file finds what costs more than it should, or soon will.

const (
	expiryNoticeSeconds  = 14 * civil.Day
	poolEndNoticeSeconds = 3 * civil.Day
	// endedPoolShownSeconds is how long a pool that ended with its subscription is reported.
	endedPoolShownSeconds = 14 * civil.Day

	// A day's cost is a spike if it is over spikeFactor times the median of at least minUsualDays days like it.
	spikeFactor  = 2
	minUsualDays = 3
)

// subscription is a pool's subscription as the newest catalog has it, so that a renewal counts at once.
type subscription struct {
	pool    *catalog.Timeline
	lastDay civil.Date
	end     civil.Instant
	// endsPool is true if the pool's life ends with it.
	endsPool bool
}

// subscriptionsWithAnEnd leaves out those of pools that were removed from the catalog.
func (e *Evidence) subscriptionsWithAnEnd() []subscription {
	var subscriptions []subscription
	for _, pool := range e.History.Pools() {
		newest := pool.Near(civil.Never)
		lastDay := newest.Subscription.Until
		if lastDay == civil.NoEnd || len(pool.Life) == 0 {
			continue
		}
		end := newest.Zone.Dates(lastDay, lastDay).To
		endOfLife := pool.Life[len(pool.Life)-1].To
		endsPool := endOfLife == end
		if endsPool || endOfLife == civil.Never {
			subscriptions = append(subscriptions, subscription{pool: pool, lastDay: lastDay, end: end, endsPool: endsPool})
		}
	}
	return subscriptions
}

func expiringSubscriptions(e *Evidence) []Condition {
	var conditions []Condition
	for _, s := range e.subscriptionsWithAnEnd() {
		notice := civil.Span{From: s.end - expiryNoticeSeconds, To: s.end}
		if notice.Contains(e.Now) {
			conditions = append(conditions, found(e.poolSubject(s.pool.Name, ""), notice.From,
				"the subscription of pool %s ends after %s; renew it with the vendor, and move subscription.until",
				quote(s.pool.Name), s.lastDay))
		}
	}
	return conditions
}

func endingPools(e *Evidence) []Condition {
	var conditions []Condition
	for _, s := range e.subscriptionsWithAnEnd() {
		notice := civil.Span{From: s.end - poolEndNoticeSeconds, To: s.end}
		if s.endsPool && notice.Contains(e.Now) {
			conditions = append(conditions, found(e.poolSubject(s.pool.Name, ""), notice.From,
				"pool %s ends with its subscription after %s, and is then neither billed nor resized; "+
					"to keep it, move subscription.until", quote(s.pool.Name), s.lastDay))
		}
	}
	return conditions
}

func lapsedSubscriptions(e *Evidence) []Condition {
	var conditions []Condition
	for _, s := range e.subscriptionsWithAnEnd() {
		shown := civil.Since(s.end)
		effect := "all its " + s.pool.Unit().Plural() + " are billed on demand"
		if s.endsPool {
			shown.To = s.end + endedPoolShownSeconds
			effect = "the pool has ended too"
		}
		if shown.Contains(e.Now) {
			conditions = append(conditions, found(e.poolSubject(s.pool.Name, ""), s.end,
				"the subscription of pool %s ended after %s, so %s; if it was renewed, move subscription.until, backdated",
				quote(s.pool.Name), s.lastDay, effect))
		}
	}
	return conditions
}

func budgetsAtRisk(e *Evidence) []Condition {
	var conditions []Condition
	for _, forecast := range e.Review.Forecasts {
		if !forecast.ExceedsBudget() {
			continue
		}
		over, _ := forecast.OverBudget()
		subject := Subject{Account: forecast.Whole.Account.Name, Detail: forecast.Whole.Month.String()}
		advice := "; plan smaller pools, or raise the budget"
		if len(forecast.RecentUse) > 0 {
			advice = " if its recent use goes on; use less, or raise the budget"
		}
		conditions = append(conditions, found(subject, startUnknown,
			"account %s is forecast to end the month %s %s over its budget for %s%s",
			quote(subject.Account), over, over.Currency.Code, forecast.Whole.Month, advice))
	}
	return conditions
}

func teamBudgetsAtRisk(e *Evidence) []Condition {
	var conditions []Condition
	for _, forecast := range e.Review.Teams {
		if !forecast.ExceedsBudget() {
			continue
		}
		over := forecast.OverBudget()
		conditions = append(conditions, found(teamSubject(forecast), startUnknown,
			"team %s is forecast to end the month %s %s over its budget for %s; use less, or raise the budget",
			quote(forecast.Team), over, over.Currency.Code, forecast.Month))
	}
	return conditions
}

func teamBudgetsSpent(e *Evidence) []Condition {
	var conditions []Condition
	for _, forecast := range e.Review.Teams {
		if forecast.HasSpentBudget() {
			conditions = append(conditions, found(teamSubject(forecast), startUnknown,
				"team %s has spent more than its budget of %s %s for %s; use less, or raise the budget",
				quote(forecast.Team), forecast.Budget, forecast.Budget.Currency.Code, forecast.Month))
		}
	}
	return conditions
}

func teamSubject(forecast invoice.TeamForecast) Subject {
	return Subject{Detail: forecast.Team.Text + " " + forecast.Month.String()}
}

// BudgetedTeam returns the team whose budget a condition is about, or the zero Name.
func (c Condition) BudgetedTeam() catalog.Name {
	beforeMonth := strings.LastIndex(c.Detail, " ")
	if !strings.HasPrefix(string(c.Kind), "team-budget-") || beforeMonth < 0 {
		return catalog.Name{}
	}
	return catalog.NameOf(c.Detail[:beforeMonth])
}

func costSpikes(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		days := e.Review.Pools[state.Pool.Key].Days
		usual, known := usualCostOfLastDay(days, state.BilledByUse())
		if !known {
			continue
		}
		yesterday := days[len(days)-1]
		if yesterday.Cost.Cmp(usual.Mul64(spikeFactor)) <= 0 {
			continue
		}
		currency := e.History.Account(state.Phase.Pool.Account, e.Now).Currency
		date := state.Phase.Pool.Zone.Date(yesterday.From)
		conditions = append(conditions, found(e.poolSubject(state.Pool, ""), yesterday.From,
			"pool %s cost %s %s on %s, where %s is usual for a %s; see its cost by queue and hour for the cause",
			quote(state.Pool), money.Round(money.CostRat(yesterday.Cost), currency), currency.Code, date,
			money.Round(money.CostRat(usual), currency), date.Weekday()))
	}
	return conditions
}

// usualCostOfLastDay returns the median cost of the same weekday in the weeks before. A day that is billed from its
// plan is not compared with days that were read, since its readings may yet come in a file. Where use is billed,
// a day that lacks usage is too cheap to compare with.
func usualCostOfLastDay(days []PoolDay, billedByUse bool) (usual money.Cost, known bool) {
	last := len(days) - 1
	var costs []money.Cost
	for i := last - daysPerWeek; i >= 0; i -= daysPerWeek {
		if billedByUse && !days[i].hasUsage() {
			continue
		}
		if days[i].isWhole() && days[i].wasRead() == days[last].wasRead() {
			costs = append(costs, days[i].Cost)
		}
	}
	if len(costs) < minUsualDays {
		return money.Cost{}, false
	}
	slices.SortFunc(costs, money.Cost.Cmp)
	median := costs[len(costs)/2]
	return median, !median.IsZero()
}

func sustainedOnDemand(e *Evidence) []Condition {
	var conditions []Condition
	for _, state := range e.Pools {
		past := e.Review.Pools[state.Pool.Key]
		if past.AlwaysOnDemand {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), past.Days[len(past.Days)-1].From,
				"pool %s paid for %s beyond its subscription in every hour of yesterday; "+
					"ask the advisor whether a larger one is cheaper", quote(state.Pool), state.Unit.Plural()))
		}
	}
	return conditions
}
