package invoice

import (
	"cmp"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// Adjusts says what an adjustment line is for. Its amount is Rerated less Billed.
type Adjusts struct {
	Month           civil.Month
	Rerated, Billed money.Amount
	// Effects divides the amount by queue and team.
	Effects []QueueCharge
	// Changes says why, and Reason has that in words. The first release's adjustments lack both.
	Changes *Changes
	Reason  string
}

// ClosedMonth is a month that has been billed, and may need adjusting.
type ClosedMonth struct {
	// Rerated is its draft as the facts give it now.
	Rerated *Invoice
	// Billed has its own invoice, and then those that adjusted it. They may have former names.
	Billed []*Invoice
	// Causes is what has changed since the last of those.
	Causes []Cause
}

// AddAdjustments bills, for each pool, package and fee and for scans, the difference between a closed month rated again
// and all that was billed for it. A difference that only moves cost between queues or teams gives a line of zero.
func (inv *Invoice) AddAdjustments(history *catalog.History, closed ClosedMonth) {
	month := closed.Rerated.Month
	all := balances{history: history, currency: inv.Account.Currency, byKey: map[balanceKey]*balance{}}
	all.addRerated(closed.Rerated)
	for _, earlier := range closed.Billed {
		all.addBilled(earlier, month)
	}

	for _, pool := range all.sorted() {
		difference := pool.rerated.Minus(pool.billed)
		effects := pool.effects()
		if difference.IsZero() && (len(effects) == 0 || pool.differsOnlyByNames(history, effects)) {
			continue
		}
		pool.changes.Invoice = closed.Billed[0].Number
		pool.changes.Causes = pool.ownCauses(history, closed.Causes)
		reason := pool.changes.words(inv.Account.Zone, pool.name, pool.unit, !difference.IsZero())
		adjusts := &Adjusts{
			Month: month, Rerated: pool.rerated, Billed: pool.billed, Effects: effects,
			Changes: &pool.changes, Reason: reason,
		}
		inv.addLineWithoutDetail(Line{
			Pool: pool.name, PoolUnit: pool.unit, Item: pool.item, Kind: rating.Adjustment, Amount: difference,
			TaxPercent: closed.Rerated.Account.TaxPercent, Adjusts: adjusts,
		})
	}
	inv.AddUp()
}

func (b balances) addRerated(rerated *Invoice) {
	lines, borne := rerated.billedFor(rerated.Month)
	for _, line := range lines {
		pool := b.of(line.Pool, line.Item)
		pool.rerated = pool.rerated.Plus(line.Amount)
		pool.changes.Now.addLine(line)
	}
	for _, row := range borne {
		b.of(row.Pool, row.Item).changes.Now.Used += row.Used
	}
	b.addOwed(borne, func(amount money.Amount) money.Amount { return amount })
}

// addBilled takes the month's own invoice first, and then the others in order.
func (b balances) addBilled(billed *Invoice, month civil.Month) {
	lines, borne := billed.billedFor(month)
	for _, row := range borne {
		b.of(row.Pool, row.Item).changes.Was.Used += row.Used
	}
	for _, line := range lines {
		pool := b.of(line.Pool, line.Item)
		pool.billed = pool.billed.Plus(line.Amount)
		pool.changes.Was.addLine(line)
		if line.Adjusts != nil && line.Adjusts.Changes != nil {
			pool.changes.Was = line.Adjusts.Changes.Now
		}
	}
	b.addOwed(borne, money.Amount.Negated)
}

func (q *Quantities) addLine(line Line) {
	if line.Quantity != nil {
		q.Billed = append(q.Billed, BilledQuantity{Kind: line.Kind, UnitPrice: line.UnitPrice, Quantity: line.Quantity})
	}
}

// billedFor returns the invoice's lines for a month, manual ones aside, and who bears them.
func (inv *Invoice) billedFor(month civil.Month) (lines []Line, borne []ItemCharge) {
	if inv.Month == month {
		borne = slices.Concat(forItem(pricing.Item{}, inv.ChargebackWithoutItems()), inv.ItemCharges)
	}
	for _, line := range inv.Lines {
		if inv.billsFor(line, month) {
			lines = append(lines, line)
			borne = append(borne, forItem(line.Item, line.Effects())...)
		}
	}
	return lines, borne
}

// billsFor reports whether one of the invoice's lines is for a month's costs, or adjusts them.
func (inv *Invoice) billsFor(line Line, month civil.Month) bool {
	if line.Adjusts != nil {
		return line.Adjusts.Month == month
	}
	return inv.Month == month && line.Manual == nil
}

// LinesCorrectedBy returns the indexes of the lines that a later invoice's adjustment takes as billed.
func (inv *Invoice) LinesCorrectedBy(history *catalog.History, adjustment Line) []int {
	wanted := balanceKeyOf(history, adjustment.Pool, adjustment.Item)
	var indexes []int
	for i, line := range inv.Lines {
		if inv.billsFor(line, adjustment.Adjusts.Month) && balanceKeyOf(history, line.Pool, line.Item) == wanted {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// balance is what a pool, the scans, a package or a fee should have cost in a closed month, and what was billed for it.
type balance struct {
	name            catalog.Name
	unit            catalog.Unit
	item            pricing.Item
	rerated, billed money.Amount
	owed            map[debtKey]debt
	changes         Changes
}

type debtKey struct{ pool, queue, team catalog.Key }

// debt is what a bearer should have borne, less what it did.
type debt struct {
	pool catalog.Name
	rating.Bearer
	amount money.Amount
}

type balances struct {
	history  *catalog.History
	currency catalog.Currency
	byKey    map[balanceKey]*balance
}

type balanceKey struct {
	pool, item catalog.Key
	itemKind   rating.Kind
}

func balanceKeyOf(history *catalog.History, pool catalog.Name, item pricing.Item) balanceKey {
	if item.None() {
		return balanceKey{pool: history.CurrentPoolName(pool).Key}
	}
	return balanceKey{item: item.Name.Key, itemKind: item.Kind}
}

// of returns the balance of an item, or without one that of a pool or the scans.
func (b balances) of(pool catalog.Name, item pricing.Item) *balance {
	key := balanceKeyOf(b.history, pool, item)
	pool = b.history.CurrentPoolName(pool)
	if !item.None() {
		pool = catalog.Name{}
	}
	if b.byKey[key] == nil {
		zero := money.Zero(b.currency)
		b.byKey[key] = &balance{name: pool, item: item, rerated: zero, billed: zero, owed: map[debtKey]debt{}}
		if timeline := b.history.Pool(pool.Key); timeline != nil {
			b.byKey[key].unit = timeline.Unit()
		}
	}
	return b.byKey[key]
}

func (b balances) sorted() []*balance {
	return slices.SortedFunc(maps.Values(b.byKey), func(x, y *balance) int {
		return cmp.Or(
			rating.CompareForDisplay(x.name, y.name), cmp.Compare(x.item.Kind, y.item.Kind), x.item.Name.Compare(y.item.Name))
	})
}

// ownCauses picks those of a month's causes that can have changed the balance. A package, a fee and a pool that draws
// from a package depend on other pools' facts too.
func (b *balance) ownCauses(history *catalog.History, causes []Cause) []Cause {
	isPrepaid := func(billed BilledQuantity) bool { return billed.Kind == rating.Prepaid }
	draws := slices.ContainsFunc(slices.Concat(b.changes.Was.Billed, b.changes.Now.Billed), isPrepaid)
	var own []Cause
	for _, cause := range causes {
		isOwn := history.CurrentPoolName(cause.Pool).Key == b.name.Key && b.item.None()
		reachesPackages := (draws || b.item.Kind == rating.Package) && cause.Facts != ScanFacts
		if isOwn || reachesPackages || b.item.Kind == rating.Fee {
			own = append(own, cause)
		}
	}
	return own
}

// addOwed adds rows of a chargeback to what their bearers owe, with the sign that signed gives them.
func (b balances) addOwed(rows []ItemCharge, signed func(money.Amount) money.Amount) {
	for _, row := range rows {
		owed := b.of(row.Pool, row.Item).owed
		pool := b.history.CurrentPoolName(row.Pool)
		queue := b.history.CurrentQueueName(row.Pool, row.Queue)
		for _, part := range row.Teams {
			key := debtKey{pool: pool.Key, queue: queue.Key, team: part.Team.Key}
			sum, known := owed[key]
			if !known {
				sum = debt{pool: pool, Bearer: rating.Bearer{Queue: queue, Team: part.Team}, amount: money.Zero(b.currency)}
			}
			sum.amount = sum.amount.Plus(signed(part.Amount))
			owed[key] = sum
		}
	}
}

func (b *balance) effects() []QueueCharge {
	debts := slices.SortedFunc(maps.Values(b.owed), func(x, y debt) int {
		return cmp.Or(
			rating.CompareForDisplay(x.pool, y.pool), rating.CompareForDisplay(x.Queue, y.Queue), x.Team.Compare(y.Team))
	})
	var rows []QueueCharge
	for _, owed := range debts {
		if !owed.amount.IsZero() {
			teams := []TeamCharge{{owed.Team, owed.amount}}
			rows = append(rows, QueueCharge{Pool: owed.pool, Queue: owed.Queue, Amount: owed.amount, Teams: teams})
		}
	}
	return rows
}
