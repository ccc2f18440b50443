package advisor

import (
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// curveSizes is how many evenly spaced sizes are priced, besides the current and the best one.
// There are fewer where each bills other pools too.
const (
	curveSizes       = 7
	sharedCurveSizes = 4
)

// adviseSubscription says which constant subscription would have cost least in the range as it was.
func (s *study) adviseSubscription() (*Subscription, error) {
	if !s.hasSubscriptionPrice {
		givePrice := refusal.Remedy{Purpose: "to give a subscription price", Option: refusal.SubscriptionPrice}
		return nil, refusal.Invalid.Errorf("the catalog has no subscription price for the pool").With(givePrice)
	}
	last := s.priced.At(s.span.To - 1)
	missingMinutes, err := s.missingUse(last.Pool)
	if err != nil {
		return nil, err
	}
	current := last.SubscribedCU
	problem := s.subscriptionProblem(last.Pool, current, s.present)
	unit := s.costOfOneCU(s.span)
	best := problem.cheapest(unit.subscribed)

	advice := &Subscription{
		Piece:          Piece{Topic: OnSubscription},
		FromCU:         current,
		ToCU:           best,
		Hindsight:      true,
		OfferOverruled: s.offerIsOverruled(),
		Sizing:         last.Pool.Sizing,
		SharesPackages: s.contract.sharesPackages(),
		MissingMinutes: missingMinutes,
	}
	if !s.contract.hasPackagesOrTiers(s.span) {
		advice.BreakEvenPercent = unit.subscribedPerOnDemand(100)
	}
	if last.Pool.Sizing != catalog.ByUsage {
		advice.AssumedSeconds = s.secondsWithout(problem.capacity)
	}
	for _, cu := range problem.sizesForCurve(current, best) {
		point := problem.point(cu)
		advice.Curve = append(advice.Curve, point)
		if cu == current {
			advice.Current = point
		}
		if cu == best {
			advice.Best = point
		}
	}
	advice.MonthlySaving = s.perMonth(advice.Current.Cost.Minus(advice.Best.Cost), s.span)
	advice.Keep = advice.MonthlySaving.IsZero()
	return advice, nil
}

// missingUse counts the minutes without usage of a pool that is billed by use. They are free, so with too many of
// them no subscription would seem to pay.
func (s *study) missingUse(pool *catalog.Pool) (minutes int64, err error) {
	if pool.Sizing != catalog.ByUsage {
		return 0, nil
	}
	metered, all := s.countMinutes(s.measured.Used, s.span)
	if 2*metered < all {
		return 0, refusal.Invalid.Errorf(
			"too little data: it takes usage for half of the range's %d minutes, and %d have it", all, metered)
	}
	return all - metered, nil
}

// secondsWithout counts the seconds of the range that none of some readings covers.
func (s *study) secondsWithout(readings meter.Readings) int64 {
	seconds := s.alive.SecondsIn(s.span)
	for _, reading := range readings {
		seconds -= s.alive.SecondsIn(reading.Clip(s.span))
	}
	return seconds
}

// withSubscription is a scenario with a constant subscription. It takes the readings as they are, and plans the
// time between them again. A plans pool becomes a bare pool, so that it pays on demand for the rest of its capacity.
func (s *study) withSubscription(cu catalog.CU, readings meter.Readings) scenario {
	timeline := s.priced.Rewritten(func(phase *catalog.Phase) {
		pool := phase.Pool
		if pool.Sizing == catalog.ByPlans {
			*pool = barePool(pool.Zone)
		}
		// Rounded down, or an earlier step_cu would plan CUs that nobody asked for.
		subscribedSteps := cu / pool.StepCU * pool.StepCU
		pool.MinCU = max(queuesMinimum(pool), subscribedSteps)
		if s.newest != nil {
			pool.MinCU = max(pool.MinCU, chosenMinimum(s.newest))
		}
		phase.SubscribedCU = cu
	})
	return s.replay(scheduler.Plan{Timeline: timeline, Boosts: s.plan.Boosts}, readings)
}

// queuesMinimum is the least size in which a pool's queues have their minimums.
func queuesMinimum(pool *catalog.Pool) catalog.CU {
	return roundUpToStep(pool.QueuesNeedCU(), pool.StepCU)
}

// chosenMinimum is a queues pool's min_cu if neither its subscription nor its queues ask for as much, or else 0.
// Somebody chose that minimum, so no edit takes it away.
func chosenMinimum(pool *catalog.Pool) catalog.CU {
	if pool.MinCU > max(pool.Subscription.CU, queuesMinimum(pool)) {
		return pool.MinCU
	}
	return 0
}

// unitCost is what one CU costs throughout a span, if it is subscribed and if it is held on demand.
// It is after discounts, but without packages and tiers.
type unitCost struct{ subscribed, onDemand *big.Rat }

// costOfOneCU rates a pool that holds one CU of each kind.
func (s *study) costOfOneCU(span civil.Span) unitCost {
	timeline := s.priced.Rewritten(func(phase *catalog.Phase) {
		*phase.Pool = barePool(phase.Pool.Zone)
		phase.Pool.MinCU = 2
		phase.SubscribedCU = 1
	})
	unit := unitCost{subscribed: new(big.Rat), onDemand: new(big.Rat)}
	for _, day := range daysOf(timeline, s.alive.Clip(span)) {
		for _, quantity := range rating.Planned(scheduler.Plan{Timeline: timeline}, day.Span) {
			sum := unit.onDemand
			if quantity.Kind == rating.Subscription {
				sum = unit.subscribed
			}
			sum.Add(sum, pricing.Discounted(quantity, day.Month.Seconds()))
		}
	}
	return unit
}

// subscribedPerOnDemand is what a subscribed CU costs if one on demand costs scale. It is nil if those are free.
func (u unitCost) subscribedPerOnDemand(scale int64) *big.Rat {
	if u.onDemand.Sign() <= 0 {
		return nil
	}
	ratio := new(big.Rat).Quo(u.subscribed, u.onDemand)
	return ratio.Mul(ratio, big.NewRat(scale, 1))
}

// mostWorthSubscribing returns the largest of some sizes that is reached often enough for its last CU to pay.
// Each size stands for the same time. It sorts them.
func (u unitCost) mostWorthSubscribing(sizes []catalog.CU) catalog.CU {
	count := int64(len(sizes))
	breakEven := u.subscribedPerOnDemand(count)
	if breakEven == nil || breakEven.Cmp(big.NewRat(count, 1)) >= 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[count-1-new(big.Int).Quo(breakEven.Num(), breakEven.Denom()).Int64()]
}

// subscriptionProblem asks for the cheapest constant subscription for a pool that holds a given capacity.
type subscriptionProblem struct {
	study    *study
	span     civil.Span
	capacity meter.Readings
	// allOnDemand is what is billed without any subscription, in the span and its lead-in.
	allOnDemand []rating.Billable
	// The sizes allowed are leastCU, leastCU + stepCU, and so on up to mostCU.
	leastCU, mostCU, stepCU catalog.CU
}

// subscriptionProblem is about the capacity that a pool holds in a scenario, over the whole range.
func (s *study) subscriptionProblem(pool *catalog.Pool, current catalog.CU, held scenario) subscriptionProblem {
	if pool.Sizing == catalog.ByUsage {
		problem := s.problemForCapacity(s.span, nil)
		problem.mostCU = problem.peak()
		return problem
	}
	if pool.Sizing == catalog.ByQueues {
		problem := s.problemForCapacity(s.span, joinEqualReadings(held.readings))
		problem.mostCU = pool.MaxCU
		problem.stepCU = pool.StepCU
		return problem
	}
	problem := s.problemForCapacity(s.span, held.billedCapacity(s.contract.withLeadIn(s.span)))
	peak := problem.peak()
	leastAllowed := max(1, pool.QueuesNeedCU(), pool.Limits.LeastReserved(peak))
	problem.leastCU = min(current, leastAllowed)
	problem.mostCU = peak
	return problem
}

// problemForCapacity leaves it to the caller to set mostCU.
func (s *study) problemForCapacity(span civil.Span, capacity meter.Readings) subscriptionProblem {
	allOnDemand := s.withSubscription(0, capacity).billables(s.contract.withLeadIn(span))
	return subscriptionProblem{study: s, span: span, capacity: capacity, allOnDemand: allOnDemand, stepCU: 1}
}

func (p subscriptionProblem) peak() catalog.CU {
	var peak catalog.CU
	for _, billable := range civil.Within(p.allOnDemand, p.span) {
		peak = max(peak, wholeCUs(billable.MeanCU()))
	}
	return peak
}

func (p subscriptionProblem) point(cu catalog.CU) Point {
	return Point{CU: cu, Cost: p.study.cost(p.study.withSubscription(cu, p.capacity), p.span)}
}

// cheapest returns the smallest size that costs least.
func (p subscriptionProblem) cheapest(costOfSubscribedCU *big.Rat) catalog.CU {
	contract := p.study.contract
	sizeAt := func(step int) catalog.CU { return p.leastCU + catalog.CU(step)*p.stepCU }
	plusSubscription := func(hourly *big.Rat, step int) *big.Rat {
		subscription := new(big.Rat).Mul(costOfSubscribedCU, big.NewRat(int64(sizeAt(step)), 1))
		return subscription.Add(subscription, hourly)
	}
	held := &demand{study: p.study, allOnDemand: p.allOnDemand, periods: map[chargesQuery][]demandPeriod{}}
	cost := func(step int) *big.Rat {
		return plusSubscription(contract.bill(held.chargesAbove(sizeAt(step)), p.span).lines(), step)
	}
	curve := newDurationCurve(p.allOnDemand, contract.withLeadIn(p.span))
	highestPrice := contract.mostSavedPerCUHour(p.span)
	atHighestPrice := func(step int) *big.Rat {
		return plusSubscription(new(big.Rat).Mul(highestPrice, curve.above(sizeAt(step)).CUHours()), step)
	}
	return sizeAt(cheapestStep(int((p.mostCU-p.leastCU)/p.stepCU), cost, atHighestPrice))
}

// sizesForCurve adds evenly spread sizes to some given ones. They end at the peak, above which the cost only rises.
func (p subscriptionProblem) sizesForCurve(sizes ...catalog.CU) []catalog.CU {
	largest := min(p.mostCU, roundUpToStep(p.peak(), p.stepCU))
	allSteps := (largest - p.leastCU) / p.stepCU
	count := catalog.CU(curveSizes)
	if p.study.contract.sharesPackages() {
		count = sharedCurveSizes
	}
	for i := range count {
		steps := allSteps * i / (count - 1)
		sizes = append(sizes, p.leastCU+steps*p.stepCU)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}
