package advisor

import (
	"cmp"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// simulatedSteps is what packages, tiers, discounts, fees and scans change in a simulation's costs at list prices.
type simulatedSteps struct{ recorded, simulated stepChanges }

// stepChanges can have amounts below zero.
type stepChanges map[payer]costByKind

// payer has no pool for fees and scans, and for packages that none of the simulated pools drew from.
type payer struct {
	pool     catalog.Key
	currency catalog.Currency
}

// simulateSteps takes each month through the steps from its start, so that a span late in a month finds the packages
// used and the tiers reached.
func simulateSteps(
	records *Records, imagined *catalog.History, pools []*catalog.Timeline, span civil.Span,
) (simulatedSteps, error) {
	side := stepsSide{span: span, compared: map[catalog.Key]*catalog.Timeline{}}
	for _, pool := range pools {
		side.compared[pool.Name.Key] = pool
	}
	side.world = newWorld(records, records.History)
	recorded, err := side.changes()
	if err != nil {
		return simulatedSteps{}, err
	}
	side.world = newWorld(records, imagined)
	simulated, err := side.changes()
	return simulatedSteps{recorded: recorded, simulated: simulated}, err
}

// stepsSide is the recorded or the imagined side of a simulation.
type stepsSide struct {
	*world
	span     civil.Span
	compared map[catalog.Key]*catalog.Timeline
}

func (s stepsSide) changes() (stepChanges, error) {
	changes := stepChanges{}
	for _, key := range s.history.Accounts() {
		for _, month := range s.months(key, s.span) {
			if err := s.addScans(changes, month); err != nil {
				return nil, err
			}
			if !month.HasSteps() {
				continue
			}
			bill, err := month.Bill(cutAt(s.span.From, s.allCharges), pricing.Daily)
			if err != nil {
				return nil, err
			}
			for _, pool := range bill.Pools {
				s.addPool(changes, month, pool)
			}
			for _, item := range bill.Items {
				s.addItem(changes, month.Account.Currency, item)
			}
		}
	}
	return changes, nil
}

// addScans counts the scans of the span, which belong to an account and to no pool.
func (s stepsSide) addScans(changes stepChanges, month pricing.Month) error {
	return s.records.Scans(month.Account.Name.Key, month.Elapsed.Clip(s.span), func(scan meter.Scan) error {
		if charge, priced := pricing.ScanCharge(s.history, scan); priced {
			changes.add(payer{currency: month.Account.Currency}, rating.Scan, charge.Exact(month.Whole.Seconds()))
		}
		return nil
	})
}

// allCharges is a pricing.Charges.
func (s stepsSide) allCharges(grain pricing.Grain) pricing.Periods {
	return func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		return s.charges(pool, s.sourceOf(pool, s.span), span, grain)
	}
}

func (s stepsSide) addPool(changes stepChanges, month pricing.Month, bill *pricing.PoolBill) {
	to := payer{pool: bill.Pool.Name.Key, currency: month.Account.Currency}
	monthSeconds := month.Whole.Seconds()
	for _, slice := range civil.Within(bill.Slices, s.span) {
		for _, charge := range slice.Charges {
			exact := charge.Exact(monthSeconds)
			if charge.Repriced() {
				listed := pricing.Charge{Kind: charge.ListKind, Price: charge.ListPrice, Units: charge.Units}
				changes.add(to, charge.ListKind, new(big.Rat).Neg(listed.Exact(monthSeconds)))
				changes.add(to, charge.Kind, exact)
			}
			if discount := new(big.Rat).Sub(slice.AfterDiscount(charge, monthSeconds), exact); discount.Sign() != 0 {
				changes.add(to, rating.Discount, discount)
			}
		}
	}
}

// addItem counts a package or a fee by the second.
func (s stepsSide) addItem(changes stepChanges, currency catalog.Currency, item *pricing.ItemBill) {
	inSpan := item.ExactIn(s.span)
	if inSpan.Sign() == 0 {
		return
	}
	if len(item.Draws) == 0 {
		changes.add(payer{currency: currency}, item.Kind, inSpan)
	}
	for _, draw := range item.Draws {
		to := payer{currency: currency}
		if s.compared[draw.Pool.Name.Key] != nil {
			to.pool = draw.Pool.Name.Key
		}
		changes.add(to, item.Kind, item.PartIn(s.span, draw))
	}
}

func (c stepChanges) add(to payer, kind rating.Kind, amount *big.Rat) {
	if c[to] == nil {
		c[to] = costByKind{}
	}
	c[to][kind] = new(big.Rat).Add(c[to].of(kind), amount)
}

// plus adds more costs in place.
func (c costByKind) plus(more costByKind) costByKind {
	for kind, amount := range more {
		c[kind] = new(big.Rat).Add(c.of(kind), amount)
	}
	return c
}

func (s simulatedSteps) withoutPool() []PoolSimulation {
	var payers []payer
	for _, changes := range []stepChanges{s.recorded, s.simulated} {
		for each := range changes {
			if each.pool == "" && !slices.Contains(payers, each) {
				payers = append(payers, each)
			}
		}
	}
	slices.SortFunc(payers, func(a, b payer) int { return cmp.Compare(a.currency.Code, b.currency.Code) })
	var rows []PoolSimulation
	for _, each := range payers {
		rows = append(rows, compareKinds(s.recorded[each], s.simulated[each], each.currency))
	}
	return rows
}
