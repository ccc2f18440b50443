package costs

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// queueTotals has what the causes of a change are worked out from. It keeps a queue's teams together,
// also those that the query leaves out, so that a move between teams can be told from a change in use.
// Of a team that the caller may not see it keeps no amount, since the causes would give that away.
type queueTotals map[queueKey]*queueTotal

type queueKey struct {
	currency catalog.Currency
	names    nameKeys // with no team, and a kind only if the query groups by it
	job      string
	at       when
}

// queueTotal is what one queue used and cost in a range.
type queueTotal struct {
	names    names
	byCharge map[chargeKey]*pricing.Part
	byTeam   map[catalog.Key]*teamCost
	// flat has the kinds that are not in byCharge.
	flat map[rating.Kind]money.Cost
	// prepaid is the queue's part of what packages paid for, used or not.
	prepaid rating.Units
	// hasHiddenTeam is true if a team that the caller may not see bore some of the queue.
	hasHiddenTeam bool
}

type chargeKey struct {
	kind         rating.Kind
	price        catalog.Decimal
	monthSeconds int64
}

type teamCost struct {
	team           catalog.Name
	cost, discount money.Cost
}

func (c *teamCost) net() *big.Rat {
	return difference(money.CostRat(c.cost), money.CostRat(c.discount))
}

// signed returns a cost of some kind with its sign.
func signed(kind rating.Kind, cost money.Cost) *big.Rat {
	value := money.CostRat(cost)
	if kind == rating.Discount {
		value.Neg(value)
	}
	return value
}

func (q queueTotals) addPeriod(
	query Query, month pricing.Month, costs pricing.Costs, period *pricing.Period, split *jobSplit, at when,
) {
	for job, row := range split.divide(period.Rows()) {
		all := namesOf(month, costs, row).with(Team, catalog.Name{})
		if !row.Charged || !query.allows(Kind, all.of(Kind)) {
			continue
		}
		grouped := all
		if !query.groupsBy(Kind) {
			grouped = all.with(Kind, catalog.Name{})
		}
		key := queueKey{currency: month.Account.Currency, names: grouped.keys(), job: job.id(), at: at}
		if q[key] == nil {
			q[key] = &queueTotal{
				names: all, byCharge: map[chargeKey]*pricing.Part{}, byTeam: map[catalog.Key]*teamCost{},
				flat: map[rating.Kind]money.Cost{},
			}
		}
		if query.hides(Team, row.Team) {
			q[key].hasHiddenTeam = q[key].hasHiddenTeam || !row.Cost.IsZero()
			continue
		}
		q[key].add(row, period.MonthSeconds)
		if row.Kind == rating.Package && !row.Cost.IsZero() {
			q[key].prepaid += prepaidBehind(period, row.Cost)
		}
	}
}

// prepaidBehind returns the prepaid units that go with a part of a period's package cost.
func prepaidBehind(period *pricing.Period, part money.Cost) rating.Units {
	var units rating.Units
	var whole money.Cost
	for _, charge := range period.Charges {
		if charge.Kind == rating.Prepaid {
			units = charge.Units
		}
		if charge.Kind == rating.Package {
			whole = charge.Flat
		}
	}
	return rating.Units(money.Fraction(money.Weight(units), part, whole).Lo)
}

func (t *queueTotal) add(row pricing.Row, monthSeconds int64) {
	if t.byTeam[row.Team.Key] == nil {
		t.byTeam[row.Team.Key] = &teamCost{team: row.Team}
	}
	team := t.byTeam[row.Team.Key]
	if row.Kind == rating.Discount {
		team.discount = team.discount.Add(row.Cost)
	} else {
		team.cost = team.cost.Add(row.Cost)
	}
	if row.Kind.IsFlat() {
		t.flat[row.Kind] = t.flat[row.Kind].Add(row.Cost)
		return
	}
	charge := chargeKey{kind: row.Kind, price: row.Price, monthSeconds: monthSeconds}
	if t.byCharge[charge] == nil {
		t.byCharge[charge] = &pricing.Part{}
	}
	t.byCharge[charge].Add(row.Part)
}

// cost returns all that the queue bears.
func (t *queueTotal) cost() *big.Rat {
	sum := new(big.Rat)
	for _, team := range t.byTeam {
		sum.Add(sum, team.net())
	}
	return sum
}

// bearers says which kinds of team bore a queue in a range.
type bearers struct{ shown, hidden bool }

func (t *queueTotal) bearers() bearers {
	return bearers{shown: t.cost().Sign() != 0, hidden: t.hasHiddenTeam}
}

// costOfTeam returns what one team bears.
func (t *queueTotal) costOfTeam(team catalog.Key) *big.Rat {
	if t.byTeam[team] == nil {
		return new(big.Rat)
	}
	return t.byTeam[team].net()
}

// measures is a cost with the quantities behind it.
type measures struct {
	cost big.Rat
	// priced is in the unit that the price is for, such as CU-months. billed and used are in rating.Units.
	priced, billed, used big.Rat
}

func (m *measures) add(other *measures) {
	m.cost.Add(&m.cost, &other.cost)
	m.priced.Add(&m.priced, &other.priced)
	m.billed.Add(&m.billed, &other.billed)
	m.used.Add(&m.used, &other.used)
}

// measure returns the queue's measures in all, and for each kind. It leaves out the flat kinds.
func (t *queueTotal) measure() (all *measures, byKind map[rating.Kind]*measures) {
	all = &measures{}
	byKind = map[rating.Kind]*measures{}
	for charge, part := range t.byCharge {
		var m measures
		unitSize := big.NewRat(int64(charge.kind.UnitSize(charge.monthSeconds)), 1)
		m.cost.Set(money.CostRat(part.Cost))
		m.used.SetInt64(int64(part.Used))
		if charge.price > 0 {
			m.priced.Quo(&m.cost, charge.price.Rat())
			m.billed.Mul(&m.priced, unitSize)
		} else {
			// Nobody bears a part of what is free, so its use has to stand for it.
			m.billed.Set(&m.used)
			m.priced.Quo(&m.billed, unitSize)
		}
		if byKind[charge.kind] == nil {
			byKind[charge.kind] = &measures{}
		}
		byKind[charge.kind].add(&m)
		all.add(&m)
	}
	if prepaid := byKind[rating.Prepaid]; prepaid != nil && t.prepaid > 0 {
		var unused measures
		unused.billed.Sub(big.NewRat(int64(t.prepaid), 1), &prepaid.billed)
		prepaid.add(&unused)
		all.add(&unused)
	}
	return all, byKind
}

// teamFraction returns the part of the queue's cost that a team bears, or nil if the queue cost nothing.
func (t *queueTotal) teamFraction(team catalog.Key) *big.Rat {
	all := t.cost()
	if all.Sign() == 0 {
		return nil
	}
	return quotient(t.costOfTeam(team), all)
}
