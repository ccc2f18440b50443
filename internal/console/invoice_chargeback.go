package console

import (
	"slices"
	"strings"

	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/rating/invoice"
)

// chargebackRow is what a queue bears of the month or of an adjustment, or a team of a manual line.
// An invoice's rows add up to its subtotal, as its teams do.
type chargebackRow struct {
	report.QueueCharge
	// Line is set for a part of an adjustment or of a manual line.
	Line *lineRow
}

func chargebackRows(worded report.Invoice, lines []lineRow) []chargebackRow {
	var rows []chargebackRow
	for _, charge := range worded.Chargeback {
		rows = append(rows, chargebackRow{QueueCharge: charge})
	}
	for i, line := range lines {
		for _, effect := range line.Text.Effects {
			rows = append(rows, chargebackRow{QueueCharge: effect, Line: &lines[i]})
		}
		if line.Manual != nil {
			borne := report.QueueCharge{Team: line.Text.Team, Amount: line.Text.Amount}
			rows = append(rows, chargebackRow{QueueCharge: borne, Line: &lines[i]})
		}
	}
	return rows
}

// PoolLabel also names what has no pool.
func (r chargebackRow) PoolLabel() string {
	if r.Line != nil && r.Line.Manual != nil {
		return "(no pool)"
	}
	pool, _ := r.Where()
	return pool
}

func (r chargebackRow) searchText() string {
	words := []string{r.PoolLabel(), r.Queue, r.Team}
	if r.Line != nil {
		words = append(words, r.Line.Text.Description())
	}
	return strings.Join(words, " ")
}

type teamRow struct {
	invoice.TeamCharge
	Label string
	// Share is the length of the team's bar.
	Share string
	// StatementLink is empty for the cost that no team bears.
	StatementLink string
}

// teamRows puts the team that bears the most first.
func teamRows(inv *invoice.Invoice) []teamRow {
	rows := make([]teamRow, len(inv.Teams))
	for i, team := range inv.Teams {
		rows[i] = teamRow{
			TeamCharge: team,
			Label:      report.TeamCharge{Team: team.Team.Text}.Label(),
			Share:      chart.Share(chart.PlotAmount(team.Amount), chart.PlotAmount(inv.Subtotal)),
		}
		if team.Team.Key != "" && !team.Team.IsChargebackRow() {
			rows[i].StatementLink = href("/team/statement", "team", team.Team.Text, "month", inv.Month.String(), "format", "pdf")
		}
	}
	slices.SortStableFunc(rows, func(a, b teamRow) int { return b.Amount.Minor.Cmp(a.Amount.Minor) })
	return rows
}
