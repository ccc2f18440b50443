package advisor

import (
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// hoursPerMonth is the length of an average month, which savings are stated for.
const hoursPerMonth = 730

// costByKind is the exact cost of each kind of line.
type costByKind map[rating.Kind]*big.Rat

func (c costByKind) of(kind rating.Kind) *big.Rat {
	if c[kind] == nil {
		return new(big.Rat)
	}
	return c[kind]
}

// rate rates exactly the seconds of a span, even where it starts or ends within an hour.
func (s scenario) rate(span civil.Span, visit func(*rating.RatedDay)) {
	for _, day := range daysOf(s.plan.Timeline, s.alive.Clip(span)) {
		rated, _ := rating.Rate(s.plan, s.facts, day, s.now) // Facts in memory cannot fail.
		visit(rated)
	}
}

// listCosts is before packages, tiers and discounts.
func (s scenario) listCosts(span civil.Span) costByKind {
	costs := costByKind{}
	for _, day := range s.charges(span, pricing.Daily) {
		for _, charge := range day.Charges {
			costs[charge.Kind] = new(big.Rat).Add(costs.of(charge.Kind), charge.Exact(day.MonthSeconds))
		}
	}
	return costs
}

// cost is what the pool bears at present, with its part of the packages, plus all that a scenario changes in the
// account's bill. So the difference of two costs is what the account saves, even if that falls to another pool.
// It rounds once, so it can differ from the sum of an invoice's lines by their rounding.
func (s *study) cost(of scenario, span civil.Span) money.Amount {
	var cost *big.Rat
	if of.plan.Timeline == s.present.plan.Timeline {
		cost = s.presentBill(span).lines()
	} else {
		cost = s.contract.bill(of.charges, span).lines()
	}
	if s.contract.hasPackagesOrTiers(span) {
		present := s.presentBill(span)
		cost.Sub(cost, present.others)
		cost.Add(cost, present.packages)
	}
	return money.Round(cost, s.currency)
}

func (s *study) presentBill(span civil.Span) spanBill {
	bill, known := s.presentBills[span]
	if !known {
		bill = s.contract.bill(s.present.charges, span)
		s.presentBills[span] = bill
	}
	return bill
}

func (s scenario) billables(span civil.Span) []rating.Billable {
	var billables []rating.Billable
	s.rate(span, func(rated *rating.RatedDay) { billables = append(billables, rated.Billables...) })
	return billables
}

// billedCapacity returns the CUs that are paid for in a span, of whatever kind, as readings.
func (s scenario) billedCapacity(span civil.Span) meter.Readings {
	changes := map[civil.Instant]catalog.MilliCU{}
	var times []civil.Instant
	for _, billable := range s.billables(span) {
		changes[billable.From] += billable.MeanCU()
		changes[billable.To] -= billable.MeanCU()
		times = append(times, billable.From, billable.To)
	}
	slices.Sort(times)
	times = slices.Compact(times)

	var readings meter.Readings
	var held catalog.MilliCU
	for i := 1; i < len(times); i++ {
		between := civil.Span{From: times[i-1], To: times[i]}
		held += changes[between.From]
		if held > 0 {
			readings = append(readings, meter.Reading{Span: between, CU: held})
		}
	}
	return readings
}

// perMonth scales what is saved in a span to a month.
func (r *recording) perMonth(saving money.Amount, span civil.Span) money.Amount {
	scale := big.NewRat(hoursPerMonth*civil.Hour, max(1, r.alive.SecondsIn(span)))
	return money.Round(new(big.Rat).Mul(scale, saving.Rat()), r.currency)
}

func isPositive(amount money.Amount) bool { return amount.Minor.Sign() > 0 }
