package advisor

import (
	"errors"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/advisor/forecast"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// leastGainPercent is what schedules must save over a fixed size, which is simpler and has no times to get wrong.
const leastGainPercent = 1

// proposeSchedules chooses a reserved size, plans and schedules for a plans pool.
func (s *study) proposeSchedules(advice *Reshaping, past *history) (scenario, error) {
	coming, known := past.forecast(poolUse, advice.Holidays, s.missesPerMillion())
	if !known {
		return scenario{}, errors.New("too little data: some time of the day has no usage on any of the days")
	}
	span := advice.Fitted.Hull(advice.HeldOut.Span)
	unit := s.costOfOneCU(span)
	problem := scheduleProblem{
		need:           &coming.Need,
		reservedWeight: reservedWeight(unit),
		limits:         s.newest.Limits,
		leastReserved:  max(1, s.newest.QueuesNeedCU()),
	}
	// The search only estimates. Rating decides, with scale-in charges, packages and tiers.
	rate := func(table timetable) ratedPool {
		pool := s.poolWithTimetable(table, advice.Holidays)
		rated := s.withPool(*pool, table.reserved)
		return ratedPool{pool: pool, scenario: rated, cost: s.cost(rated, span)}
	}
	best := rate(problem.search())
	if table, ok := s.searchAtPricePaid(problem, best.scenario, span, unit); ok {
		if other := rate(table); isPositive(best.cost.Minus(other.cost)) {
			best = other
		}
	}
	fixed := rate(timetable{reserved: max(problem.leastReserved, coming.FixedCU)})
	toBeat := new(big.Rat).Mul(fixed.cost.Rat(), big.NewRat(100-leastGainPercent, 100))
	if best.cost.Rat().Cmp(toBeat) >= 0 {
		best = fixed
	}

	advice.Proposed = best.pool
	advice.Forecasts = []Forecast{{Forecast: coming}}
	advice.currentIsReady = s.schedulesSuffice(&coming, advice.Holidays)
	advice.Fixed = Point{CU: fixed.pool.Subscription.CU, Cost: s.cost(fixed.scenario, advice.Fitted.Span)}
	advice.Foresight = s.costWithForesight(advice.Fitted.Span)
	advice.edit = schedulesEdit(s.poolLocation(), s.newest, advice.Proposed)
	return best.scenario, nil
}

type ratedPool struct {
	pool     *catalog.Pool
	scenario scenario
	cost     money.Amount
}

// schedulesSuffice reports whether the newest catalog has room for a forecast in enough of the slots after the range.
func (s *study) schedulesSuffice(coming *forecast.Forecast, holidays catalog.Exceptions) bool {
	zone := s.newest.Zone
	first := zone.Date(s.span.To)
	weeks := zone.Dates(first, first+forecast.HorizonDays-1)
	steps := scheduler.Plan{Timeline: s.present.plan.Timeline}.Steps(weeks)
	var slots Unfit
	for date := range zone.Days(weeks) {
		if holidays.Has(date) {
			continue
		}
		for slot, need := range &coming.Need[date.Weekday()] {
			if step := civil.Find(steps, zone.At(date, int64(slot)*forecast.SlotSeconds)); step != nil {
				slots.addMinute((need - step.PlannedCU).Milli())
			}
		}
	}
	isBelowFixed := func(step scheduler.Step) bool { return step.PlannedCU < coming.FixedCU }
	return !slices.ContainsFunc(steps, isBelowFixed) || slots.Covers(s.coverPercent)
}

// searchAtPricePaid searches again if packages or tiers apply, since the search knows only one price for elastic CUs.
// It takes the mean price that the first proposal's CU-hours add to the account's bill.
func (s *study) searchAtPricePaid(
	problem scheduleProblem, first scenario, span civil.Span, unit unitCost,
) (timetable, bool) {
	elastic := hourlyUnits(first.charges(span, pricing.Daily))
	if elastic == 0 || !s.contract.hasPackagesOrTiers(span) {
		return timetable{}, false
	}
	reservedOnly := s.withSubscription(first.plan.At(span.From).SubscribedCU, nil)
	paid := s.cost(first, span).Minus(s.cost(reservedOnly, span)).Rat()
	oneCU := rating.Over(catalog.CU(1).Milli(), s.alive.SecondsIn(span))
	unit.onDemand = new(big.Rat).Mul(paid, big.NewRat(int64(oneCU), int64(elastic)))
	problem.reservedWeight = reservedWeight(unit)
	return problem.search(), true
}

// reservedWeight is what a reserved CU costs in the units of the search.
func reservedWeight(unit unitCost) int64 {
	weight := unit.subscribedPerOnDemand(elasticWeight)
	if weight == nil || weight.Cmp(big.NewRat(maxReservedWeight, 1)) >= 0 {
		return maxReservedWeight
	}
	return new(big.Int).Quo(weight.Num(), weight.Denom()).Int64()
}

// countBackToBack counts the pairs of schedules with no gap between their runs.
func (s scenario) countBackToBack(span civil.Span) int {
	type pair struct{ earlier, later catalog.Key }
	pairs := map[pair]bool{}
	runs := s.plan.Runs(span)
	for i := 1; i < len(runs); i++ {
		if runs[i].PlanStart == runs[i-1].PlanEnd {
			pairs[pair{earlier: runs[i-1].Schedule.Key, later: runs[i].Schedule.Key}] = true
		}
	}
	return len(pairs)
}

// costWithForesight prices a pool that holds just what is used in each minute and nothing in the busiest ones, which it
// may miss, with the best subscription and no limits. Without packages and tiers, no schedules can cost less.
func (s *study) costWithForesight(span civil.Span) money.Amount {
	metered, _ := s.countMinutes(s.measured.Used, span)
	allowedMisses := int(metered * s.missesPerMillion() / 1_000_000)
	leadIn := s.useAsReadings(s.contract.withLeadIn(span).Clip(civil.Until(span.From)))
	readings := s.useAsReadings(span)
	highestKept := zeroHighest(readings, allowedMisses)
	problem := s.problemForCapacity(span, joinEqualReadings(append(leadIn, readings...)))
	problem.mostCU = wholeCUs(highestKept)
	return problem.point(problem.cheapest(s.costOfOneCU(span).subscribed)).Cost
}

func (s *study) useAsReadings(span civil.Span) meter.Readings {
	var readings meter.Readings
	for i, minute := range s.minutesIn(span) {
		used := min(max(0, s.measured.Used[i]), catalog.MaxCU.Milli())
		readings = append(readings, meter.Reading{Span: rating.MinuteFrom(minute), CU: used})
	}
	return readings
}

// zeroHighest sets some of the highest readings to zero, of equal ones the earlier. It returns the highest that stays.
func zeroHighest(readings meter.Readings, count int) catalog.MilliCU {
	sizes := make([]catalog.MilliCU, len(readings))
	for i, reading := range readings {
		sizes[i] = reading.CU
	}
	slices.Sort(sizes)
	highestKept := sizes[len(sizes)-1-count]
	firstAbove, _ := slices.BinarySearch(sizes, highestKept+1)
	equalOnesToZero := count - (len(sizes) - firstAbove)
	for i, reading := range readings {
		switch {
		case reading.CU > highestKept:
			readings[i].CU = 0
		case reading.CU == highestKept && equalOnesToZero > 0:
			readings[i].CU = 0
			equalOnesToZero--
		}
	}
	return highestKept
}
