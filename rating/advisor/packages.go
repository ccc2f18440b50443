package advisor

import (
	"errors"
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// mostPackageSizes is how many round sizes are tried. Each bills all pools that share a package.
const mostPackageSizes = 12

// minPackageRangeSeconds is the shortest range that stands for a cycle.
const minPackageRangeSeconds = 28*civil.Day - clockChangeSeconds

var errNoWholeCycle = errors.New("too little data: it takes a range of four weeks, and a pool that is a month old")

// Package is advice on one more package, for this pool alone.
type Package struct {
	Piece
	// Span is the whole cycles over which it is judged, and Months is their number.
	civil.Span
	Months int
	// CUHours is the size that saves most or, if none saves anything, the largest that pays at BreakEvenPrice.
	// It is 0 if no package would pay at any price.
	CUHours int64
	// BreakEvenPrice is the price of a CU-hour below which a package of that size pays.
	BreakEvenPrice *big.Rat
	// HourPrice is the price of a CU-hour in a package, or nil if none is known.
	// PricedLike names the package of the catalog that it is taken from, if any.
	HourPrice  *big.Rat
	PricedLike catalog.Name
	// Price is that of a cycle, and Saving is for Span. Both are zero if Keep is true.
	Price, Saving money.Amount
}

// trialPackage returns a package of no size yet, with as many cycles as fit in a range, and its account's clock.
// A part of a cycle would bring all its CU-hours for a part of the price, so the first may start before the range.
// It returns false if the range or the pool's life is too short.
func trialPackage(
	newest *catalog.History, pool *catalog.Timeline, span civil.Span,
) (catalog.Package, *civil.Zone, bool) {
	listed := newest.At(civil.Never).Catalog.Pool(pool.Name.Key)
	if listed == nil || span.Seconds() < minPackageRangeSeconds {
		return catalog.Package{}, nil, false
	}
	zone := newest.Account(listed.Account, civil.Never).Zone
	trial := catalog.Package{
		Name: catalog.NameOf("advised"), From: zone.Date(span.From-1) + 1, Months: 1, Pools: []catalog.Name{pool.Name},
	}
	for trial.Span(zone).To > span.To {
		trial.From--
	}
	for trial.Cycle(trial.Months, zone).To <= span.To {
		trial.Months++
	}
	cycles := trial.Span(zone)
	return trial, zone, pool.Life.SecondsIn(cycles) == cycles.Seconds()
}

// packageSize is a size, and what it takes off the lines of all pools.
type packageSize struct {
	cuHours int64
	saved   *big.Rat
}

// advisePackage says whether a package would pay under the newest catalog. offered is a CU-hour's price, or nil.
func (s *study) advisePackage(offered *catalog.Decimal) (*Package, error) {
	trial, zone, ok := trialPackage(s.contract.world.history, s.plan.Timeline, s.span)
	if !ok {
		return nil, errNoWholeCycle
	}
	zero := money.Zero(s.currency)
	advice := &Package{
		Piece: Piece{Topic: OnPackage, MonthlySaving: zero, Keep: true},
		Span:  trial.Span(zone), Months: trial.Months,
		BreakEvenPrice: new(big.Rat), Price: zero, Saving: zero,
	}
	advice.HourPrice, advice.PricedLike = s.packageHourPrice(offered)
	sizes := s.tryPackageSizes(trial, zone)
	for _, size := range sizes {
		if size.saved.Sign() > 0 && advice.breakEvenOf(size).Cmp(advice.BreakEvenPrice) >= 0 {
			advice.choose(size)
		}
	}
	if advice.HourPrice != nil {
		advice.chooseByPrice(sizes, s.currency)
		advice.MonthlySaving = s.perMonth(advice.Saving, advice.Span)
	}
	return advice, nil
}

func (p *Package) breakEvenOf(size packageSize) *big.Rat {
	return new(big.Rat).Quo(size.saved, big.NewRat(size.cuHours*int64(p.Months), 1))
}

func (p *Package) choose(size packageSize) {
	p.CUHours = size.cuHours
	p.BreakEvenPrice = p.breakEvenOf(size)
}

// chooseByPrice takes the smallest size that saves most, if any saves anything.
func (p *Package) chooseByPrice(sizes []packageSize, currency catalog.Currency) {
	for _, size := range sizes {
		price := money.Round(new(big.Rat).Mul(p.HourPrice, big.NewRat(size.cuHours, 1)), currency)
		paid := new(big.Rat).Mul(price.Rat(), big.NewRat(int64(p.Months), 1))
		saving := money.Round(new(big.Rat).Sub(size.saved, paid), currency)
		if isPositive(saving.Minus(p.Saving)) {
			p.choose(size)
			p.Price = price
			p.Saving = saving
			p.Keep = false
		}
	}
}

// packageHourPrice returns the offered price, or else that of the pool's package that starts last and was not free.
func (s *study) packageHourPrice(offered *catalog.Decimal) (*big.Rat, catalog.Name) {
	if offered != nil {
		return offered.Rat(), catalog.Name{}
	}
	var last *catalog.Package
	for _, bought := range s.contract.world.history.Account(s.newest.Account, civil.Never).Packages {
		if bought.Covers(s.contract.pool) && bought.Price > 0 && (last == nil || bought.From > last.From) {
			last = &bought
		}
	}
	if last == nil || last.CUHours == 0 {
		return nil, catalog.Name{}
	}
	return new(big.Rat).Quo(last.Price.Rat(), big.NewRat(int64(last.CUHours), 1000)), last.Name
}

// tryPackageSizes prices the multiples of a round number, up to one that holds the busiest cycle.
func (s *study) tryPackageSizes(trial catalog.Package, zone *civil.Zone) []packageSize {
	var busiest rating.Units
	for cycle := range trial.Months {
		busiest = max(busiest, hourlyUnits(s.present.charges(trial.Cycle(cycle, zone), pricing.Daily)))
	}
	oneHour := rating.OnDemand.UnitSize(0)
	mostHours := int64((busiest + oneHour - 1) / oneHour)
	step := roundStep(mostHours)
	span := trial.Span(zone)
	without := s.presentBill(span).lines()
	var sizes []packageSize
	for cuHours := step; cuHours < mostHours+step; cuHours += step {
		trial.CUHours = catalog.MilliCUHours(1000 * cuHours)
		with := s.contract.bill(s.present.charges, span, trial).lines()
		sizes = append(sizes, packageSize{cuHours: cuHours, saved: new(big.Rat).Sub(without, with)})
	}
	return sizes
}

// roundStep returns the least of 1, 2, 5, 10, 20 and so on that reaches some CU-hours in few enough sizes.
func roundStep(cuHours int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if step*mostPackageSizes >= cuHours {
				return step
			}
		}
	}
}

func hourlyUnits(periods []pricing.Period) rating.Units {
	var units rating.Units
	for _, period := range periods {
		for _, charge := range period.Charges {
			if charge.Kind.IsHourly() {
				units += charge.Units
			}
		}
	}
	return units
}
