// Package pricing turns quantities into cost rows. Invoices, cost queries, metrics and SQL views all read those rows.
//
// Each hour is priced by itself at list prices, so that the result can be stored. A Month then gathers an account's
// hours, and takes them through the steps that depend on more than one: packages, tiers, discounts and fees.
// A ratecache.Reader gives it its Source and its Charges. For a what-if, pass other Charges, such as PlannedCharges.
//
//   - [Month.Bill] says what each pool is billed when, as a vendor would list it.
//   - [Month.Each] and [Month.Totals] say who bears what, with the steps spread over the month.
//   - [Month.Pool] is a pool at list prices, and [Month.Spread] takes a few hours of that through the steps.
//   - [Balances] says what is left of each package.
package pricing

import (
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
)

// Period is what a pool, or an account's scans, cost in an hour or in several hours of one month.
// It holds its cost rows as a table, with a column for each charge and a line for each bearer.
type Period struct {
	civil.Span
	// RatedUntil is the end of the last hour in the period, or earlier if that was still running.
	RatedUntil civil.Instant
	Account    catalog.Key
	// MonthSeconds is the length of the month, which a subscription's price is for.
	MonthSeconds int64
	Charges      []Charge // by kind, then in order of first use
	Shares       []Share  // in order of bearer
	rating.Coverage
	// Profile is empty, except in a day's sum that was stored while its account had a package.
	Profile Profile
}

// Rated returns the period's span, less the rest of a running hour.
func (p *Period) Rated() civil.Span {
	if p.RatedUntil == 0 {
		return p.Span
	}
	return p.Clip(civil.Until(p.RatedUntil))
}

// Charge is what is billed of one kind at one price.
type Charge struct {
	Kind  rating.Kind
	Price catalog.Decimal
	Units rating.Units
	// Flat is the cost of a kind that has no price and no units, or of a charge that is spread, whose Units are rounded.
	// A discount's counts as below zero.
	Flat money.Cost
}

// Quantity converts the charge to the unit that its price is for.
func (c Charge) Quantity(monthSeconds int64) *big.Rat {
	return big.NewRat(int64(c.Units), int64(c.Kind.UnitSize(monthSeconds)))
}

// Exact returns what the charge costs, before any rounding.
func (c Charge) Exact(monthSeconds int64) *big.Rat {
	// As one fraction, since reducing it is most of the work.
	value := big.NewInt(int64(c.Units))
	value.Mul(value, big.NewInt(int64(c.Price)))
	scale := big.NewInt(int64(c.Kind.UnitSize(monthSeconds)))
	scale.Mul(scale, big.NewInt(int64(catalog.DecimalOne)))
	return new(big.Rat).SetFrac(value, scale)
}

// Cost is Exact, rounded down to a ten-billionth.
func (c Charge) Cost(monthSeconds int64) money.Cost {
	if c.Kind.IsFlat() || !c.Flat.IsZero() {
		return c.Flat
	}
	return money.Weight(c.Units).Mul64(uint64(c.Price)).Div64(uint64(c.Kind.UnitSize(monthSeconds)))
}

// Share is what one bearer used and bears.
type Share struct {
	rating.Bearer
	Part
	// ByCharge has one part for each of the period's charges. They add up to the share, with a discount's taken off,
	// except for use in hours that bill nothing.
	ByCharge []Part
}

// Part is some use, and the cost that goes with it.
type Part struct {
	Used rating.MilliCUSeconds
	Cost money.Cost
}

// Add adds another part.
func (p *Part) Add(other Part) {
	p.Used += other.Used
	p.Cost = p.Cost.Add(other.Cost)
}

// Used adds up the use of all bearers.
func (p *Period) Used() rating.MilliCUSeconds {
	var used rating.MilliCUSeconds
	for i := range p.Shares {
		used += p.Shares[i].Used
	}
	return used
}

// findCharge returns the position of the charge with the same kind and price, or else where it would go.
func (p *Period) findCharge(charge Charge) (at int, found bool) {
	for ; at < len(p.Charges) && p.Charges[at].Kind <= charge.Kind; at++ {
		if p.Charges[at].Kind == charge.Kind && p.Charges[at].Price == charge.Price {
			return at, true
		}
	}
	return at, false
}

// addCharge must come before the period's shares, since it moves their columns.
func (p *Period) addCharge(charge Charge) {
	at, found := p.findCharge(charge)
	if found {
		p.Charges[at].Units += charge.Units
		p.Charges[at].Flat = p.Charges[at].Flat.Add(charge.Flat)
		return
	}
	p.Charges = slices.Insert(p.Charges, at, charge)
}

// Sum adds up periods of one account and month, which must be in order of time.
func Sum(periods []Period) Period {
	if len(periods) == 0 {
		return Period{}
	}
	first := periods[0]
	sum := Period{Span: first.Span, Account: first.Account, MonthSeconds: first.MonthSeconds}
	for i := range periods {
		period := &periods[i]
		sum.Span = sum.Hull(period.Span)
		sum.RatedUntil = period.RatedUntil
		sum.Add(period.Coverage)
		for _, charge := range period.Charges {
			sum.addCharge(charge)
		}
	}
	sum.Shares = slices.Grow(sum.Shares, len(first.Shares))
	for i := range periods {
		sum.addShares(&periods[i])
	}
	return sum
}

// ByBearerOnly returns a smaller copy, for keeping. Its shares are not divided by charge.
func (p *Period) ByBearerOnly() Period {
	small := *p
	small.Shares = slices.Clone(p.Shares)
	for i := range small.Shares {
		small.Shares[i].ByCharge = nil
	}
	return small
}

// addShares adds the shares of another period, whose charges p has already.
func (p *Period) addShares(other *Period) {
	columns := make([]int, len(other.Charges))
	for i, charge := range other.Charges {
		columns[i], _ = p.findCharge(charge)
	}
	// Both lists are in order, so one walk pairs them. New bearers go to the end, and are sorted in afterwards.
	sorted := len(p.Shares)
	next := 0
	for i := range other.Shares {
		share := &other.Shares[i]
		order := 1
		for ; next < sorted; next++ {
			order = p.Shares[next].Compare(share.Bearer)
			if order >= 0 {
				break
			}
		}
		if order == 0 {
			p.Shares[next].add(share, columns)
			next++
			continue
		}
		p.Shares = append(p.Shares, Share{Bearer: share.Bearer, ByCharge: make([]Part, len(p.Charges))})
		p.Shares[len(p.Shares)-1].add(share, columns)
	}
	if len(p.Shares) > sorted {
		slices.SortFunc(p.Shares, func(a, b Share) int { return a.Compare(b.Bearer) })
	}
}

func (s *Share) add(other *Share, columns []int) {
	if s.Bearer != other.Bearer {
		s.Bearer = s.Respell(other.Bearer)
	}
	s.Add(other.Part)
	for i, part := range other.ByCharge {
		s.ByCharge[columns[i]].Add(part)
	}
}
