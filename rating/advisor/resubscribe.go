package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/rating/money"
)

// recommendStep turns advice about the range as it was into a step from the newest catalog.
func (s *study) recommendStep(advice *Subscription, catalogChanged bool) {
	advice.Hindsight = false
	advice.FromCU = s.subscribedNow()
	advice.KeptMinCU = chosenMinimum(s.newest)
	// For an unchanged queues pool, the range has already been priced under this very catalog.
	// With packages or tiers, a change before the range or to another pool counts too.
	unchanged := !catalogChanged && advice.FromCU == advice.Current.CU && !s.contract.hasPackagesOrTiers(s.span)
	alreadyPriced := unchanged && s.newest.Sizing != catalog.ByPlans && advice.KeptMinCU == 0
	mostCU := s.mostUsefulCU()
	advice.UseIsUnknown = mostCU == catalog.Unlimited && s.newest.Sizing != catalog.ByUsage
	if advice.Best.CU > mostCU {
		advice.UsefulCU = &mostCU
	}
	if !alreadyPriced || advice.UsefulCU != nil {
		advice.ToCU, advice.MonthlySaving = s.bestStep(mostCU)
	}
	advice.Keep = advice.MonthlySaving.IsZero()
	if !advice.Keep && s.canResubscribe(advice.ToCU) {
		advice.edit = s.marked(s.subscriptionEdit(advice.ToCU), s.newest.Advised.CoverPercent)
	}
}

// mostUsefulCU bounds a step, so that it commits to no further CU that is held but idle.
// There is no bound without usage for a day, or for half of a shorter range.
func (s *study) mostUsefulCU() catalog.CU {
	used := s.usualUse()
	neededSeconds := max(civil.Minute, min(civil.Day, s.alive.SecondsIn(s.span)/2))
	if s.newest.Sizing == catalog.ByUsage || int64(len(used))*civil.Minute < neededSeconds {
		return catalog.Unlimited
	}
	useful := s.costOfOneCU(s.span).mostWorthSubscribing(used)
	if s.newest.Sizing == catalog.ByQueues {
		useful = roundUpToStep(useful, s.newest.StepCU)
	}
	return max(useful, s.subscribedNow())
}

// bestStep returns the size to move to, and its monthly saving. If no move saves anything, it returns the present size.
func (s *study) bestStep(mostCU catalog.CU) (catalog.CU, money.Amount) {
	from := s.subscribedNow()
	current := s.present
	problem := s.subscriptionProblem(s.newest, from, current)
	problem.mostCU = min(problem.mostCU, mostCU)
	to := problem.cheapest(s.costOfOneCU(s.span).subscribed)
	if to == from {
		return from, money.Zero(s.currency)
	}
	var proposed scenario
	if s.newest.Sizing == catalog.ByPlans && s.canResubscribe(to) {
		proposed = s.withPool(resubscribed(*s.newest, to), to)
	} else {
		// The readings stay: a larger subscription does not make a pool hold less.
		proposed = s.withSubscription(to, problem.capacity)
	}
	saving := s.cost(current, s.span).Minus(s.cost(proposed, s.span))
	if !isPositive(saving) {
		return from, money.Zero(s.currency)
	}
	return to, s.perMonth(saving, s.span)
}

// canResubscribe is false for a smaller subscription of a plans pool,
// which would need schedules around the clock to hold what it holds now.
func (s *study) canResubscribe(cu catalog.CU) bool {
	return s.newest.Sizing != catalog.ByPlans || cu >= s.newest.Subscription.CU
}

// resubscribed returns a plans pool as subscriptionEdit leaves it.
func resubscribed(pool catalog.Pool, cu catalog.CU) catalog.Pool {
	gain := cu - pool.Subscription.CU
	pool.Subscription.CU = cu
	pool.Schedules = slices.DeleteFunc(slices.Clone(pool.Schedules), func(schedule catalog.Schedule) bool {
		return isNeedless(&pool, schedule, gain)
	})
	pool.Plans = slices.Clone(pool.Plans)
	for i := range pool.Plans {
		pool.Plans[i].ElasticCU = max(0, pool.Plans[i].ElasticCU-gain)
	}
	return pool
}

// isNeedless reports whether a schedule adds no more than the subscription gains.
func isNeedless(pool *catalog.Pool, schedule catalog.Schedule, gain catalog.CU) bool {
	return pool.Plan(schedule.Plan.Key).ElasticCU <= gain
}

// subscriptionEdit returns the edit that sets the subscription.
func (s *study) subscriptionEdit(cu catalog.CU) func(*yamlfile.Editor) {
	pool := s.newest
	at := s.poolLocation()
	if pool.Sizing == catalog.ByPlans {
		return func(editor *yamlfile.Editor) { reserveMore(editor, at, pool, cu) }
	}
	price := s.priced.At(s.span.To - 1).SubscriptionPrice
	expired := s.subscriptionHasExpired()
	return func(editor *yamlfile.Editor) {
		subscription := at.Key("subscription")
		editor.Set(subscription.Key("cu"), yamlfile.Whole(cu))
		if !statesSubscription(pool) {
			editor.Set(subscription.Key("price"), yamlfile.Literal(price.String()))
		}
		if expired {
			editor.Remove(subscription.Key("until"))
		}
		minimum := max(chosenMinimum(pool), queuesMinimum(pool))
		if minimum > cu && pool.Sizing == catalog.ByQueues {
			editor.Set(at.Key("min_cu"), yamlfile.Whole(minimum))
		} else {
			editor.Remove(at.Key("min_cu"))
		}
	}
}

// reserveMore takes from each plan what the subscription gains, so that runs reach the same size.
func reserveMore(editor *yamlfile.Editor, at yamlfile.Location, pool *catalog.Pool, cu catalog.CU) {
	editor.Set(at.Key("subscription").Key("cu"), yamlfile.Whole(cu))
	gain := cu - pool.Subscription.CU
	for _, plan := range pool.Plans {
		if plan.ElasticCU > gain {
			setElasticCU(editor, at, plan, plan.ElasticCU-gain)
		}
	}
	for _, schedule := range pool.Schedules {
		if !schedule.Disabled && isNeedless(pool, schedule, gain) {
			disableSchedule(editor, at, schedule)
		}
	}
}
