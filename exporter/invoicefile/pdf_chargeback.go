package invoicefile

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile/typeset"
	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// rowExplanations has a sentence for each row of a chargeback that is no real queue.
var rowExplanations = map[catalog.Key]string{
	catalog.Idle.Key:       "(idle) is what was billed and not used.",
	catalog.Unassigned.Key: "(unassigned) is use outside any queue.",
	catalog.Unmetered.Key:  "(unmetered) is the time without usage data.",
}

func (p *invoicePages) addTeams() {
	teams := grid{
		title:   "Chargeback by team",
		columns: []gridColumn{nameColumn("TEAM", 1), numberColumn("SHARE"), p.amountColumn()},
		total:   []string{"Subtotal", "", groupedAmount(p.inv.Subtotal)},
	}
	if p.inv.Subtotal.Minor.Sign() <= 0 {
		teams.columns[1].title = "" // There are no shares of it.
	}
	for i, charge := range p.inv.Teams {
		teams.addRow(p.printed.Teams[i].Label(), percentOf(charge.Amount, p.inv.Subtotal), groupedAmount(charge.Amount))
	}
	p.addGridSection(teams, "Before tax, with adjustments and manual lines.")
}

// percentOf is empty unless the whole is above zero.
func percentOf(part, whole money.Amount) string {
	if whole.Minor.Sign() <= 0 {
		return ""
	}
	percent := new(big.Rat).Quo(part.Rat(), whole.Rat())
	percent.Mul(percent, big.NewRat(100, 1))
	return percent.FloatString(1) + "%"
}

// addQueues gives each pool a grid, so that a long pool name is not repeated in every row.
func (p *invoicePages) addQueues() {
	charges := p.inv.Chargeback
	units := p.printed.UnitsByPool()
	start := 0
	for i, charge := range charges {
		poolGoesOn := i+1 < len(charges) && charges[i+1].Pool.Key == charge.Pool.Key
		if poolGoesOn {
			continue
		}
		if charge.Pool.Key == "" {
			p.addChargesWithoutPool(charges[start : i+1])
		} else {
			p.addQueuesOfPool(charges[start:i+1], p.printed.Chargeback[start:i+1], units[charge.Pool.Text])
		}
		start = i + 1
	}
}

func (p *invoicePages) addQueuesOfPool(charges []invoice.QueueCharge, printed []report.QueueCharge, unit catalog.Unit) {
	usedTitle := "USED " + typeset.Isolated(strings.ToUpper(unit.Hours()))
	queues := grid{
		title: "Chargeback by queue: " + typeset.Isolated(charges[0].Pool.Text),
		columns: []gridColumn{
			nameColumn("QUEUE", 3), nameColumn("TEAM", 2), numberColumn(usedTitle), p.amountColumn(),
		},
		total: []string{"Sum", "", "", p.sumOf(charges)},
	}
	note := "Before tax."
	rows := largestQueues(charges, maxPrintedQueues)
	for _, i := range rows.indexes {
		charge := charges[i]
		used := report.Grouped(printed[i].UsedCUHours)
		queues.addRow(charge.Queue.Text, report.NewQueueCharge(charge).TeamsInWords(), used, groupedAmount(charge.Amount))
		if explanation, ok := rowExplanations[charge.Queue.Key]; ok {
			note += " " + explanation
		}
	}
	if rows.otherCount > 0 {
		queues.addRow(rows.othersLabel(), "", "", groupedAmount(rows.otherSum))
	}
	p.addGridSection(queues, note)
}

// addChargesWithoutPool says of each row what it is for, unless all are for scans.
func (p *invoicePages) addChargesWithoutPool(charges []invoice.QueueCharge) {
	if !p.printed.HasItems() {
		p.addScans(charges)
		return
	}
	rows := grid{
		title:   "Chargeback without a pool",
		columns: []gridColumn{nameColumn("FOR", 1), nameColumn("TEAM", 1), p.amountColumn()},
		total:   []string{"Sum", "", p.sumOf(charges)},
	}
	add := func(what string, charge invoice.QueueCharge) {
		if charge.Pool.Key != "" {
			return
		}
		for _, part := range charge.Teams {
			team := report.TeamCharge{Team: part.Team.Text}
			rows.addRow(what, team.Label(), groupedAmount(part.Amount))
		}
	}
	for _, charge := range p.inv.ChargebackWithoutItems() {
		add("Scans", charge)
	}
	for _, charge := range p.inv.ItemCharges {
		add(capitalized(charge.Item.Kind.String())+": "+typeset.Isolated(charge.Item.Name.Text), charge.QueueCharge)
	}
	p.addGridSection(rows, "")
}

func (p *invoicePages) addScans(charges []invoice.QueueCharge) {
	scans := grid{
		title:   "Chargeback of scans",
		columns: []gridColumn{nameColumn("TEAM", 1), p.amountColumn()},
		total:   []string{"Sum", p.sumOf(charges)},
	}
	for _, charge := range charges {
		team := report.TeamCharge{Team: charge.TeamNames()}
		scans.addRow(team.Label(), groupedAmount(charge.Amount))
	}
	p.addGridSection(scans, "")
}

func (p *invoicePages) sumOf(charges []invoice.QueueCharge) string {
	sum := money.Zero(p.inv.Account.Currency)
	for _, charge := range charges {
		sum = sum.Plus(charge.Amount)
	}
	return groupedAmount(sum)
}

func (p *invoicePages) addAdjustments() {
	for i, line := range p.inv.Lines {
		if line.Adjusts != nil {
			p.addAdjustment(p.printed.Lines[i], line.Adjusts)
		}
	}
}

func (p *invoicePages) addAdjustment(line report.Line, adjusts *invoice.Adjusts) {
	pool, _ := report.QueueCharge{Pool: line.Pool}.Where()
	pool = cmp.Or(line.Item(), pool)
	effects := grid{
		title:   fmt.Sprintf("Adjustment for %s: %s", line.ForMonth, typeset.Isolated(pool)),
		columns: []gridColumn{nameColumn("QUEUE", 3), nameColumn("TEAM", 2), p.amountColumn()},
		total:   []string{"Sum", "", report.Signed(line.Amount)},
	}
	rows := largestQueues(adjusts.Effects, maxPrintedQueues)
	for _, i := range rows.indexes {
		effect := line.Effects[i]
		effects.addRow(effect.Queue, effect.Team, report.Signed(effect.Amount))
	}
	if rows.otherCount > 0 {
		effects.addRow(rows.othersLabel(), "", report.Signed(rows.otherSum.String()))
	}
	note := fmt.Sprintf("Line %d. Rated again, that month costs %s, and %s had been billed for it.",
		line.Line, groupedAmount(adjusts.Rerated), groupedAmount(adjusts.Billed))
	p.addGridSection(effects, strings.TrimSpace(note+" "+adjusts.Reason))
}

// addCoverage says which pools the minutes in the notes belong to, if there is more than one pool.
func (p *invoicePages) addCoverage() {
	missing, assumed := p.minutesNotMeasured()
	if missing+assumed == 0 || len(p.inv.Coverage) < 2 {
		return
	}
	pools := grid{title: "Minutes measured", columns: []gridColumn{
		nameColumn("POOL", 1), numberColumn("MINUTES"), numberColumn("USAGE MISSING"), numberColumn("SIZE ASSUMED"),
	}}
	for _, coverage := range p.inv.Coverage {
		pools.addRow(
			coverage.Pool.Text,
			report.Count(coverage.Minutes),
			report.Count(coverage.MissingMinutes),
			report.Count(coverage.AssumedMinutes),
		)
	}
	p.addGridSection(pools, "")
}
