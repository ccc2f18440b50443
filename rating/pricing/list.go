package pricing

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/scheduler"
)

// ListPrice returns a pool's price for a kind of quantity in a phase, and the time of the revision that set it.
func ListPrice(kind rating.Kind, phase *catalog.Phase) (price catalog.Decimal, revised civil.Instant) {
	price, undated := phase.OnDemandPrice, phase.Pool.OnDemandPrice
	if kind == rating.Subscription {
		price, undated = phase.SubscriptionPrice, phase.Pool.Subscription.Price
	}
	if price != undated {
		return price, phase.Repriced
	}
	return price, phase.Revised
}

// ChargeFor gives a quantity its list price.
func ChargeFor(quantity rating.Quantity) Charge {
	price, _ := ListPrice(quantity.Kind, quantity.Phase)
	return Charge{Kind: quantity.Kind, Price: price, Units: quantity.Units}
}

// Hours prices each hour of a rated day.
func Hours(rated *rating.RatedDay) []Period {
	periods := make([]Period, len(rated.Hours))
	for i := range periods {
		periods[i].SetToHour(rated.Day, &rated.Hours[i])
		periods[i].DivideByCharge()
	}
	return periods
}

// SetToHour prices one of a day's hours, without DivideByCharge. It reuses the memory of the period's lists.
func (p *Period) SetToHour(day rating.Day, hour *rating.Hour) {
	*p = Period{
		Span: hour.Span, RatedUntil: hour.RatedUntil, Coverage: hour.Coverage,
		Account: day.Account, MonthSeconds: day.Month.Seconds(), Charges: p.Charges[:0], Shares: p.Shares[:0],
	}
	for _, quantity := range hour.Quantities {
		p.addCharge(ChargeFor(quantity))
	}
	p.shareCost(hour.Division)
}

// FromFacts rates and prices the whole hours that overlap span.
func FromFacts(plan scheduler.Plan, facts rating.Facts, span civil.Span, now civil.Instant) ([]Period, error) {
	var hours []Period
	err := rating.RateFromFacts(plan, facts, span, now, func(rated *rating.RatedDay) {
		rated.Measured = nil // Half of the day's memory, which pricing does not need.
		hours = append(hours, Hours(rated)...)
	})
	return hours, err
}

// Planned prices a span within one month and account as if the pool held its planned CUs. It has no shares.
func Planned(plan scheduler.Plan, span civil.Span) Period {
	tenure := plan.Tenure(span.From)
	month := tenure.Zone.MonthAt(span.From)
	period := Period{Span: span, Account: tenure.Account, MonthSeconds: month.Seconds()}
	for _, quantity := range rating.Planned(plan, span) {
		period.addCharge(ChargeFor(quantity))
	}
	return period
}

// shareCost spreads an hour's cost over its division.
func (p *Period) shareCost(division rating.Division) {
	if len(division.Shares) == 0 {
		return
	}
	var cost money.Cost
	for _, charge := range p.Charges {
		cost = cost.Add(charge.Cost(p.MonthSeconds))
	}
	var idleWeights rating.MilliCUSeconds
	for _, share := range division.Shares {
		idleWeights += share.IdleWeight
	}
	whole := money.Weight(division.Whole)
	idleCost := money.Fraction(cost, money.Weight(division.Idle), whole)
	p.Shares = slices.Grow(p.Shares, len(division.Shares))
	for i := range division.Shares {
		share := &division.Shares[i]
		borne := money.Fraction(cost, money.Weight(share.Part), whole)
		if share.IdleWeight > 0 {
			borne = borne.Add(money.Fraction(idleCost, money.Weight(share.IdleWeight), money.Weight(idleWeights)))
		}
		p.Shares = append(p.Shares, Share{Bearer: share.Bearer, Part: Part{Used: share.Used, Cost: borne}})
	}
}

// DivideByCharge fills in each share's ByCharge, for one hour of a pool. Within an hour everyone has the same mix of
// charges: cost is divided by what they cost, and use by what they bill. So a stored hour can leave ByCharge out.
func (p *Period) DivideByCharge() {
	costs := make([]money.Cost, len(p.Charges))
	var allCost money.Cost
	var allUnits rating.Units
	for i, charge := range p.Charges {
		costs[i] = charge.Cost(p.MonthSeconds)
		allCost = allCost.Add(costs[i])
		allUnits += charge.Units
	}
	count := len(p.Charges)
	parts := make([]Part, len(p.Shares)*count)
	for i := range p.Shares {
		share := &p.Shares[i]
		share.ByCharge = parts[i*count : (i+1)*count]
		if count == 0 {
			continue
		}
		// The last charge takes what rounding leaves.
		rest := share.Part
		for j, charge := range p.Charges[:count-1] {
			part := &share.ByCharge[j]
			used := money.Fraction(money.Weight(share.Used), money.Weight(charge.Units), money.Weight(allUnits))
			part.Used = rating.MilliCUSeconds(used.Lo)
			if !allCost.IsZero() {
				part.Cost = money.Fraction(share.Cost, costs[j], allCost)
			}
			rest.Used -= part.Used
			rest.Cost = rest.Cost.Sub(part.Cost)
		}
		share.ByCharge[count-1] = rest
	}
}
