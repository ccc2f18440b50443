package rating

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// QueueCharge is what one queue bears of its pool's lines.
type QueueCharge struct {
	Pool, Queue catalog.Name
	Used        MilliCUSeconds
	Amount      Amount
	// Teams divides the amount. It has several entries if the queue changed teams.
	Teams []TeamCharge
}

// TeamCharge is what one team bears. Queues without a team have the zero Name, and rows such as catalog.Idle their own.
type TeamCharge struct {
	Team   catalog.Name
	Amount Amount
}

// chargeBack scales a pool's shares to the sum of its lines.
func chargeBack(pool *catalog.Timeline, tally Tally, sum Amount) []QueueCharge {
	listed := map[catalog.Key]catalog.Name{}
	for _, phase := range civil.Within(pool.Phases, tally.Span) {
		for i := range phase.Pool.Queues {
			listed[phase.Pool.Queues[i].Name.Key] = phase.Pool.Queues[i].Name
		}
	}
	var byQueue [][]Share
	var weights []Cost
	for _, share := range tally.Shares {
		if last := len(byQueue) - 1; last >= 0 && byQueue[last][0].Queue.Key == share.Queue.Key {
			byQueue[last], weights[last] = append(byQueue[last], share), weights[last].Add(share.Cost)
		} else {
			byQueue, weights = append(byQueue, []Share{share}), append(weights, share.Cost)
		}
	}
	rows := make([]QueueCharge, len(byQueue))
	for i, amount := range apportion(sum, weights) {
		rows[i] = queueCharge(pool.Name, byQueue[i], amount)
		rows[i].Queue = cmp.Or(listed[rows[i].Queue.Key], rows[i].Queue)
	}
	slices.SortStableFunc(rows, func(a, b QueueCharge) int { return cmp.Compare(rank(a.Queue), rank(b.Queue)) })
	return rows
}

func queueCharge(pool catalog.Name, shares []Share, amount Amount) QueueCharge {
	row := QueueCharge{Pool: pool, Queue: shares[0].Queue, Amount: amount}
	weights := make([]Cost, len(shares))
	for i, share := range shares {
		row.Queue, row.Used, weights[i] = row.Queue.Respell(share.Queue), row.Used+share.Used, share.Cost
	}
	for i, part := range apportion(amount, weights) {
		row.Teams = append(row.Teams, TeamCharge{shares[i].Team, part})
	}
	return row
}

// rank puts real names first, then the lack of one, then the rows that chargeback adds.
func rank(name catalog.Name) int {
	switch {
	case name.IsChargebackRow():
		return 2
	case name.Key == "":
		return 1
	}
	return 0
}

func totalByTeam(rows []QueueCharge) []TeamCharge {
	totals := map[catalog.Key]TeamCharge{}
	for _, row := range rows {
		for _, part := range row.Teams {
			if row.Queue.IsChargebackRow() && row.Pool.Key != "" {
				part.Team = row.Queue
			}
			if total, ok := totals[part.Team.Key]; ok {
				part = TeamCharge{total.Team.Respell(part.Team), total.Amount.Plus(part.Amount)}
			}
			totals[part.Team.Key] = part
		}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b TeamCharge) int {
		return cmp.Or(cmp.Compare(rank(a.Team), rank(b.Team)), a.Team.Compare(b.Team))
	})
}

// TeamNames lists the teams that the queue had.
func (c QueueCharge) TeamNames() string {
	var names []string
	for _, part := range c.Teams {
		if part.Team.Key != "" {
			names = append(names, part.Team.Text)
		}
	}
	return strings.Join(names, ", ")
}
