package advisor

import (
	"errors"
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/rating/advisor/forecast"
)

// queueNeeds is what the queues of a pool will need in each hour of the week.
type queueNeeds struct {
	// maximums has one for each queue. A queue with too little usage keeps its own.
	maximums []HourlyWeek
	// unlisted is for the use outside the catalog's queues, which needs room although it has no maximum.
	unlisted HourlyWeek
	// all adds up what rests on use.
	all HourlyWeek
}

// proposePolicies chooses a maximum for each queue and hour of a queues pool, and the subscription that suits them.
func (s *study) proposePolicies(advice *Reshaping, past *history) (scenario, error) {
	if s.queuesTooLarge != nil {
		return scenario{}, s.queuesTooLarge
	}
	needs := s.forecastQueues(advice, past)
	if len(advice.Forecasts) == 0 {
		return scenario{}, errors.New("too little data: no queue of the catalog has usage in half of the minutes, " +
			"and at every time of the day")
	}
	pool := s.poolWithMaximums(needs.maximums, advice.Holidays)
	subscribed := s.subscriptionFor(pool, needs.all)
	resubscribes := subscribed != s.subscribedNow()
	minCU := pool.MinCU
	if resubscribes {
		minCU = max(subscribed, chosenMinimum(s.newest), queuesMinimum(s.newest))
	}
	advice.currentIsReady = s.maximumsSuffice(needs.maximums)
	needed := slices.Clone(needs.maximums)
	for weekday, hour := range hoursOfWeek {
		needs.undoUselessCuts(s.newest, minCU, weekday, hour)
	}
	for i := range needed {
		needs.maximums[i] = keepDaysAlike(needs.maximums[i], needed[i], UsualMaximums(&s.newest.Queues[i]))
	}
	pool = s.poolWithMaximums(needs.maximums, advice.Holidays)
	pool.Subscription.CU = subscribed
	pool.MinCU = minCU

	advice.Proposed = &pool
	advice.Idlest, advice.IdleUse = s.present.idlestQueue(s.span)
	advice.edit = func(editor *yamlfile.Editor) {
		rewritePolicies(editor, s.poolLocation(), s.newest.Queues, pool.Queues)
		if resubscribes {
			s.subscriptionEdit(subscribed)(editor)
		}
	}
	return s.withPool(pool, pool.Subscription.CU), nil
}

// forecastQueues gives each queue an equal part of the misses, so that the pool keeps the cover even if none coincide.
func (s *study) forecastQueues(advice *Reshaping, past *history) queueNeeds {
	meteredQueues := 0
	isMetered := make([]bool, len(s.newest.Queues))
	for i, queue := range s.newest.Queues {
		if used := s.queueUse(queue.Name); used != nil {
			metered, all := s.countMinutes(used, advice.Fitted.Hull(advice.HeldOut.Span))
			isMetered[i] = 2*metered >= all
			meteredQueues++
		}
	}
	misses := s.missesPerMillion() / int64(max(1, meteredQueues))

	var needs queueNeeds
	for i, queue := range s.newest.Queues {
		var coming forecast.Forecast
		known := false
		if isMetered[i] {
			use := func(r *recording) []catalog.MilliCU { return r.queueUse(queue.Name) }
			coming, known = past.forecast(use, advice.Holidays, misses)
		}
		if !known {
			advice.Unmetered = append(advice.Unmetered, queue.Name)
			needs.maximums = append(needs.maximums, UsualMaximums(&queue))
			continue
		}
		advice.Forecasts = append(advice.Forecasts, Forecast{Queue: queue.Name, Forecast: coming})
		needs.addQueue(&queue, &coming.Need, s.newest.MaxCU)
	}
	if coming, known := past.forecast(s.unlistedUse, advice.Holidays, misses); known {
		for weekday, hour := range hoursOfWeek {
			needs.unlisted[weekday][hour] = coming.Need.InHour(weekday, hour)
			needs.all[weekday][hour] += needs.unlisted[weekday][hour]
		}
	}
	return needs
}

func (n *queueNeeds) addQueue(queue *catalog.Queue, need *forecast.Week, poolMaxCU catalog.CU) {
	var maximums HourlyWeek
	for weekday, hour := range hoursOfWeek {
		needed := need.InHour(weekday, hour)
		maximums[weekday][hour] = min(max(needed, usualPolicy(queue, weekday, hour).MinCU), poolMaxCU)
		n.all[weekday][hour] += needed
	}
	n.maximums = append(n.maximums, maximums)
}

// unlistedUse is the series of the use outside the newest catalog's queues. It is nil if there is none.
func (s *study) unlistedUse(r *recording) []catalog.MilliCU {
	rest := slices.Clone(r.measured.Used)
	for _, queue := range s.newest.Queues {
		for i, used := range r.queueUse(queue.Name) {
			if used > 0 && rest[i] > 0 {
				rest[i] = max(0, rest[i]-used)
			}
		}
	}
	if slices.Max(rest) <= 0 {
		return nil
	}
	return rest
}

// maximumsSuffice reports whether the newest catalog's maximums reach those that are needed, in enough of the hours.
func (s *study) maximumsSuffice(needed []HourlyWeek) bool {
	var hours Unfit
	for weekday, hour := range hoursOfWeek {
		var lacking catalog.CU
		for i := range needed {
			lacking = max(lacking, needed[i][weekday][hour]-usualPolicy(&s.newest.Queues[i], weekday, hour).MaxCU)
		}
		hours.addMinute(lacking.Milli())
	}
	return hours.Covers(s.coverPercent)
}

// subscriptionFor returns the cheapest subscription for a pool that holds its planned sizes.
// It adds no CU that is held only because of a minimum, or for a queue without usage.
func (s *study) subscriptionFor(pool catalog.Pool, needed HourlyWeek) catalog.CU {
	current := s.subscribedNow()
	if !s.hasSubscriptionPrice {
		return current
	}
	var sizes []catalog.CU
	for weekday, hour := range hoursOfWeek {
		sizes = append(sizes, needed[weekday][hour])
	}
	unit := s.costOfOneCU(s.span)
	reshaped := *s
	reshaped.priced = s.priced.Rewritten(func(phase *catalog.Phase) { *phase.Pool = pool })
	problem := reshaped.problemForCapacity(s.span, nil)
	problem.stepCU = pool.StepCU
	problem.mostCU = min(pool.MaxCU, max(current, roundUpToStep(unit.mostWorthSubscribing(sizes), pool.StepCU)))
	return problem.cheapest(unit.subscribed)
}

// undoUselessCuts raises the maximums of an hour back towards the present ones, as far as that costs nothing.
// There is room for that because the pool grows in whole steps, and only between its own minimum and maximum.
func (n *queueNeeds) undoUselessCuts(pool *catalog.Pool, minCU catalog.CU, weekday time.Weekday, hour int) {
	var total catalog.CU
	for i := range n.maximums {
		total += n.maximums[i][weekday][hour]
	}
	size := roundUpToStep(max(total+n.unlisted[weekday][hour], minCU), pool.StepCU)
	room := size - total
	if size >= pool.MaxCU {
		room = catalog.Unlimited
	}
	for {
		roomBefore := room
		evenShare := max(1, room/catalog.CU(len(n.maximums)))
		for i := range n.maximums {
			maximum := &n.maximums[i][weekday][hour]
			cut := usualPolicy(&pool.Queues[i], weekday, hour).MaxCU - *maximum
			raise := max(0, min(evenShare, room, cut))
			*maximum += raise
			room -= raise
		}
		if room == roomBefore {
			return
		}
	}
}

// keepDaysAlike gives one set of maximums to the workdays, or weekend days, that need the same and have the same now.
// Else the spare room, which follows the other queues, would give a queue other policies on each day for a few CUs.
func keepDaysAlike(raised, needed, current HourlyWeek) HourlyWeek {
	isWeekend := func(day time.Weekday) bool { return day == time.Saturday || day == time.Sunday }
	for weekday, hour := range hoursOfWeek {
		for _, other := range weekFromMonday {
			isAlike := needed[other] == needed[weekday] && current[other] == current[weekday]
			if isAlike && isWeekend(other) == isWeekend(weekday) {
				raised[weekday][hour] = min(raised[weekday][hour], raised[other][hour])
			}
		}
	}
	return raised
}

func (s *study) poolWithMaximums(maximums []HourlyWeek, holidays catalog.Exceptions) catalog.Pool {
	pool := *s.newest
	pool.Queues = slices.Clone(pool.Queues)
	for i := range pool.Queues {
		pool.Queues[i].Policies = policiesWithMaximums(&pool.Queues[i], maximums[i], holidays)
	}
	return pool
}
