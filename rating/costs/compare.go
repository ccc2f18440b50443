package costs

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
)

// CauseAmount is what one cause adds to a row's change.
type CauseAmount struct {
	Cause  Cause
	Amount money.Amount
}

// compare returns the cells of both ranges, each with its Comparison.
func compare(previous, current *gatherer) []*cell {
	current.rounded()
	before := map[*cell]*cell{}
	for _, was := range previous.rounded() {
		in := current.table.groups[was.group.key]
		if in == nil {
			in = &group{key: was.group.key, names: was.group.names, job: was.group.job, cells: map[when]*cell{}}
			current.table.groups[in.key] = in
		}
		in.hasPool = in.hasPool || was.group.hasPool
		before[current.table.cell(in, was.at)] = was
	}

	causes := causesByCell(previous, current)
	cells := current.table.sorted()
	for _, now := range cells {
		currency := now.group.key.currency
		was := cmp.Or(before[now], &cell{amount: money.Zero(currency)})
		exact := causes[now]
		if exact == nil {
			exact = exactCauses{}
		}
		exact.add(ManualLines, now.manual().Minus(was.manual()).Rat())
		change := now.amount.Minus(was.amount)
		now.comparison = newComparison(was.amount, change, exact)
	}
	return cells
}

func newComparison(previous, change money.Amount, exact exactCauses) *Comparison {
	comparison := &Comparison{Previous: previous, Change: change, Causes: exact.roundTo(change)}
	comparison.roundedAway = maps.Clone(exact)
	for _, rounded := range comparison.Causes {
		comparison.roundedAway.add(rounded.Cause, rounded.Amount.Negated().Rat())
	}
	return comparison
}

func (c *cell) manual() money.Amount {
	return money.Amount{Minor: cmp.Or(c.manualMinor, new(big.Int)), Currency: c.amount.Currency}
}

// causesByCell explains each queue's change, and adds that to the cells that the queue's teams have.
func causesByCell(previous, current *gatherer) map[*cell]exactCauses {
	causes := map[*cell]exactCauses{}
	listedBefore := previous.listedQueues()
	listedNow := current.listedQueues()
	explain := func(key queueKey, either *queueTotal) {
		queue := poolQueue{pool: key.names[position(Pool)], queue: key.names[position(Queue)]}
		change := queueChange{
			queue:  either.names.of(Queue),
			before: cmp.Or(previous.queues[key], &queueTotal{}), now: cmp.Or(current.queues[key], &queueTotal{}),
			listedBefore: listedBefore[queue], listedNow: listedNow[queue], isScans: queue.pool == "",
		}
		if key.job != "" {
			// Users and jobs come and go in a queue that stays. That is more or less use.
			change.listedBefore = true
			change.listedNow = true
		}
		for team, ofTeam := range change.byTeam() {
			in := current.table.find(key, either.names.with(Team, team))
			if in == nil {
				continue
			}
			if causes[in] == nil {
				causes[in] = exactCauses{}
			}
			for cause, amount := range ofTeam {
				causes[in].add(cause, amount)
			}
		}
	}
	for key, total := range current.queues {
		explain(key, total)
	}
	for key, total := range previous.queues {
		if current.queues[key] == nil {
			explain(key, total)
		}
	}
	return causes
}

// find returns the cell that the rows with some names have gone to, or nil.
func (t *table) find(key queueKey, all names) *cell {
	in := t.groups[groupKey{currency: key.currency, names: all.only(t.query.By).keys(), job: key.job}]
	if in == nil || !t.query.allowsNames(all) {
		return nil
	}
	return in.cells[key.at]
}

type poolQueue struct{ pool, queue catalog.Key }

// listedQueues returns the queues that the catalog has at some time in the range.
func (g *gatherer) listedQueues() map[poolQueue]bool {
	listed := map[poolQueue]bool{}
	for _, pool := range g.History.Pools() {
		span := g.span(pool.Tenure(g.Now).Zone).Clip(civil.Until(g.Now))
		for _, phase := range civil.Within(pool.Phases, span) {
			for i := range phase.Pool.Queues {
				listed[poolQueue{pool.Name.Key, phase.Pool.Queues[i].Name.Key}] = true
			}
		}
	}
	return listed
}

// causePlaces is how finely causes are added up. The sum of many queues' exact fractions would have a denominator that
// grows with each queue.
const causePlaces = 18

// exactCauses has amounts in whole units of a currency.
type exactCauses map[Cause]*big.Rat

func (e exactCauses) add(cause Cause, amount *big.Rat) {
	if amount.Sign() == 0 {
		return
	}
	sum := money.RoundToPlaces(amount, causePlaces)
	if e[cause] != nil {
		sum.Add(sum, e[cause])
	}
	e[cause] = sum
}

// roundTo rounds each cause, and gives the largest whatever they then lack of the change.
func (e exactCauses) roundTo(change money.Amount) []CauseAmount {
	var causes []CauseAmount
	lacking := change
	for cause, exact := range e {
		amount := money.Round(exact, change.Currency)
		if !amount.IsZero() {
			causes = append(causes, CauseAmount{cause, amount})
			lacking = lacking.Minus(amount)
		}
	}
	slices.SortFunc(causes, func(a, b CauseAmount) int {
		return cmp.Or(b.Amount.Minor.CmpAbs(a.Amount.Minor), cmp.Compare(a.Cause, b.Cause))
	})
	if lacking.IsZero() {
		return causes
	}
	// Manual lines and fees are amounts that people know, and so take no rounding.
	largest := slices.IndexFunc(causes, func(c CauseAmount) bool { return c.Cause != ManualLines && c.Cause != Fees })
	if largest < 0 {
		return append(causes, CauseAmount{Rounding, lacking})
	}
	causes[largest].Amount = causes[largest].Amount.Plus(lacking)
	return slices.DeleteFunc(causes, func(c CauseAmount) bool { return c.Amount.IsZero() })
}
