package rating

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Adjusts says what an adjustment line is for. Its amount is Rerated less Billed.
type Adjusts struct {
	Month           civil.Month
	Rerated, Billed Amount
	// Effects divides the amount by queue and team.
	Effects []QueueCharge
}

// balance is what one pool, or scans, should have cost in a closed month, and what was billed for it.
type balance struct {
	pool            catalog.Name
	rerated, billed Amount
	queues          map[[2]catalog.Key]queueBalance // by queue and team
}

type queueBalance struct {
	queue, team catalog.Name
	owed        Amount
}

// AddAdjustments bills the difference between a closed month rated again, and all that was billed for it.
// billed has that month's own invoice, and the later ones that adjusted it.
func (inv *Invoice) AddAdjustments(rerated *Invoice, billed []*Invoice) {
	zero, balances := Zero(inv.Account.Currency), map[catalog.Key]*balance{}
	of := func(pool catalog.Name) *balance {
		if balances[pool.Key] == nil {
			balances[pool.Key] = &balance{pool, zero, zero, map[[2]catalog.Key]queueBalance{}}
		}
		return balances[pool.Key]
	}
	for i, source := range append([]*Invoice{rerated}, billed...) {
		lines, borne := source.billedFor(rerated.Month)
		for _, line := range lines {
			if b := of(line.Pool); i == 0 {
				b.rerated = b.rerated.Plus(line.Amount)
			} else {
				b.billed = b.billed.Plus(line.Amount)
			}
		}
		for _, row := range borne {
			for _, part := range row.Teams {
				if i > 0 {
					part.Amount = zero.Minus(part.Amount)
				}
				of(row.Pool).owe(row.Queue, part)
			}
		}
	}
	byPool := func(a, b *balance) int {
		return cmp.Or(cmp.Compare(rank(a.pool), rank(b.pool)), a.pool.Compare(b.pool))
	}
	for _, b := range slices.SortedFunc(maps.Values(balances), byPool) {
		if difference := b.rerated.Minus(b.billed); !difference.IsZero() {
			inv.addPlainLine(Line{
				Pool: b.pool, Kind: Adjustment, Amount: difference, TaxPercent: rerated.Account.TaxPercent,
				Adjusts: &Adjusts{rerated.Month, b.rerated, b.billed, b.effects()},
			})
		}
	}
	inv.addUp()
}

// billedFor returns the invoice's lines for a month, manual ones aside, and who bears them.
func (inv *Invoice) billedFor(month civil.Month) (lines []Line, borne []QueueCharge) {
	if inv.Month == month {
		borne = slices.Clone(inv.Chargeback)
	}
	for _, line := range inv.Lines {
		if line.Quantity != nil && inv.Month == month || line.Adjusts != nil && line.Adjusts.Month == month {
			lines, borne = append(lines, line), append(borne, line.Effects()...)
		}
	}
	return lines, borne
}

func (b *balance) owe(queue catalog.Name, part TeamCharge) {
	key := [2]catalog.Key{queue.Key, part.Team.Key}
	if known, ok := b.queues[key]; ok {
		queue, part = known.queue, TeamCharge{known.team, known.owed.Plus(part.Amount)}
	}
	b.queues[key] = queueBalance{queue, part.Team, part.Amount}
}

func (b *balance) effects() []QueueCharge {
	var rows []QueueCharge
	for _, q := range slices.SortedFunc(maps.Values(b.queues), func(x, y queueBalance) int {
		return cmp.Or(cmp.Compare(rank(x.queue), rank(y.queue)), x.queue.Compare(y.queue), x.team.Compare(y.team))
	}) {
		if !q.owed.IsZero() {
			rows = append(rows, QueueCharge{Pool: b.pool, Queue: q.queue, Amount: q.owed, Teams: []TeamCharge{{q.team, q.owed}}})
		}
	}
	return rows
}

// ManualNote says why a manual line was added, by whom, and who bears it.
type ManualNote struct {
	Reason, Author string
	Team           catalog.Name
	Added          civil.Instant
}

// ManualEntry is a credit, below zero, or a charge that a person added to an account's month.
type ManualEntry struct {
	Amount *big.Rat
	ManualNote
}

// AddManual adds manual lines.
func (inv *Invoice) AddManual(entries []ManualEntry) {
	for _, entry := range entries {
		inv.addPlainLine(Line{Kind: Manual, Amount: Round(entry.Amount, inv.Account.Currency), TaxPercent: inv.Account.TaxPercent, Manual: &entry.ManualNote})
	}
	inv.addUp()
}

// addPlainLine adds a line that has no quantity, and so no detail.
func (inv *Invoice) addPlainLine(line Line) {
	if inv.Lines = append(inv.Lines, line); inv.Detail != nil {
		inv.Detail.Lines = append(inv.Detail.Lines, LineDetail{})
	}
}
