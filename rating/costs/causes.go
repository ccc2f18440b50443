package costs

import (
	"cmp"
	"iter"
	"maps"
	"math/big"

	"poolmeter/catalog"
	"poolmeter/rating"
)

// Cause is a reason why a cost changed.
type Cause string

// The causes.
const (
	Use          Cause = "use"           // more or less was used, at what a CU-hour cost before
	IdleCapacity Cause = "idle"          // more or less idle capacity was borne
	Unmetered    Cause = "unmetered"     // more or less capacity was held while usage was missing
	Price        Cause = "price"         // a price changed
	CapacityMix  Cause = "capacity-mix"  // more or less of the capacity was subscribed or prepaid, at unchanged prices
	MonthLength  Cause = "month-length"  // a subscription's price was spread over more or fewer hours
	QueueAdded   Cause = "queue-added"   // a queue is new
	QueueRemoved Cause = "queue-removed" // a queue is gone
	TeamChange   Cause = "team-change"   // a queue moved to or from the team
	Packages     Cause = "package"       // more or less of the packages was borne
	Discounts    Cause = "discount"      // more or less was taken off
	Fees         Cause = "fee"           // more or less of the fees was borne
	ManualLines  Cause = "manual"        // credits and charges that people added
	Rounding     Cause = "rounding"      // nothing but the rounding of the invoices
)

// Causes lists them all.
var Causes = []Cause{
	Use, IdleCapacity, Unmetered, Price, CapacityMix, MonthLength, QueueAdded, QueueRemoved, TeamChange,
	Packages, Discounts, Fees, ManualLines, Rounding,
}

// flatCauses has the cause for each kind of cost that has no quantity and price to explain it by.
var flatCauses = map[rating.Kind]Cause{rating.Package: Packages, rating.Discount: Discounts, rating.Fee: Fees}

// queueChange is one queue in the two ranges that are compared.
type queueChange struct {
	queue                   catalog.Name
	before, now             *queueTotal
	listedBefore, listedNow bool
	isScans                 bool
}

// byTeam yields what the change means for each team that has the queue in either range.
// A team that takes over the queue gets its former cost as a TeamChange, and then all of the queue's other causes.
func (c queueChange) byTeam() iter.Seq2[catalog.Name, exactCauses] {
	teams := map[catalog.Key]*teamCost{}
	maps.Copy(teams, c.before.byTeam)
	maps.Copy(teams, c.now.byTeam)
	if c.movedToOrFromHiddenTeam() {
		return c.wholeChangeAsTeamChange(teams)
	}
	before := c.before.cost()
	ofQueue := c.causes()
	return func(yield func(catalog.Name, exactCauses) bool) {
		for key, each := range teams {
			had, has := c.before.teamFraction(key), c.now.teamFraction(key)
			if had == nil && has == nil {
				return
			}
			had, has = cmp.Or(had, has), cmp.Or(has, had)
			ofTeam := exactCauses{TeamChange: product(difference(has, had), before)}
			for cause, amount := range ofQueue {
				ofTeam.add(cause, product(amount, has))
			}
			if !yield(each.team, ofTeam) {
				return
			}
		}
	}
}

func (c queueChange) movedToOrFromHiddenTeam() bool {
	if !c.before.hasHiddenTeam && !c.now.hasHiddenTeam {
		return false
	}
	before := c.before.bearers()
	now := c.now.bearers()
	var nobody bearers
	return before != now && before != nobody && now != nobody
}

// wholeChangeAsTeamChange stands in where the queue's former or new cost is another team's secret.
func (c queueChange) wholeChangeAsTeamChange(teams map[catalog.Key]*teamCost) iter.Seq2[catalog.Name, exactCauses] {
	return func(yield func(catalog.Name, exactCauses) bool) {
		for key, each := range teams {
			change := difference(c.now.costOfTeam(key), c.before.costOfTeam(key))
			if !yield(each.team, exactCauses{TeamChange: change}) {
				return
			}
		}
	}
}

// causes goes from the queue's former cost to its new one in steps, each of which changes one thing.
func (c queueChange) causes() exactCauses {
	before, beforeByKind := c.before.measure()
	now, nowByKind := c.now.measure()
	isQueue := !c.isScans && !c.queue.IsChargebackRow()
	switch {
	case isQueue && !c.listedBefore && len(c.before.byTeam) == 0:
		return exactCauses{QueueAdded: c.now.cost()}
	case isQueue && !c.listedNow && len(c.now.byTeam) == 0:
		return exactCauses{QueueRemoved: new(big.Rat).Neg(c.before.cost())}
	}

	// What the new quantities would have cost: at the former prices, and at the former cost of an hour of each kind.
	atFormerPrices, atFormerHourlyCosts := new(big.Rat), new(big.Rat)
	for kind, is := range nowByKind {
		was := beforeByKind[kind]
		if was == nil || was.billed.Sign() == 0 {
			was = is
		}
		atFormerPrices.Add(atFormerPrices, product(quotient(&was.cost, &was.priced), &is.priced))
		atFormerHourlyCosts.Add(atFormerHourlyCosts, product(quotient(&was.cost, &was.billed), &is.billed))
	}
	formerRate := quotient(&before.cost, &before.billed)
	if before.billed.Sign() == 0 {
		formerRate = quotient(&now.cost, &now.billed)
	}
	moreUse := difference(c.inUse(now), c.inUse(before))
	moreUnused := difference(difference(&now.billed, &before.billed), moreUse)
	unused := IdleCapacity
	if c.queue.Key == catalog.Unmetered.Key {
		unused = Unmetered
	}
	causes := exactCauses{
		Use:         product(moreUse, formerRate),
		unused:      product(moreUnused, formerRate),
		CapacityMix: difference(atFormerHourlyCosts, product(&now.billed, formerRate)),
		MonthLength: difference(atFormerPrices, atFormerHourlyCosts),
		Price:       difference(&now.cost, atFormerPrices),
	}
	for kind, cause := range flatCauses {
		causes[cause] = difference(signed(kind, c.now.flat[kind]), signed(kind, c.before.flat[kind]))
	}
	return causes
}

// inUse returns the part of what was billed that is not idle capacity.
func (c queueChange) inUse(m *measures) *big.Rat {
	if c.isScans || m.used.Cmp(&m.billed) > 0 {
		return &m.billed
	}
	return &m.used
}

func product(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

func difference(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

// quotient is zero where the divisor is.
func quotient(a, b *big.Rat) *big.Rat {
	if b.Sign() == 0 {
		return new(big.Rat)
	}
	return new(big.Rat).Quo(a, b)
}
