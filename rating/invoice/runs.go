package invoice

import (
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/scheduler"
)

// BilledRun is a run with its parts of the invoices' lines.
type BilledRun struct {
	scheduler.Progress
	// StoppedBy is the author of its stop, if it had one.
	StoppedBy string
	Charges   []RunCharge
}

// RunCharge is a run's part of one line. Its Quantity and Amount are the run's, before discounts and tax.
type RunCharge struct {
	Line
	Account catalog.Name
	Month   civil.Month
	// IsAdjusted is true if the month is closed, and its invoice has no such line or one of another quantity.
	IsAdjusted bool
}

// BilledSpan returns the time in which a run has been billed, up to now.
func (r BilledRun) BilledSpan(now civil.Instant) civil.Span {
	return civil.Span{From: r.ActualStart, To: min(r.ActualEnd, now)}
}

// RunCharges returns what a draft with Detail bills a pool for the run that lasts a span.
// closed is the month's closed invoice, or nil.
func (inv *Invoice) RunCharges(pool catalog.Key, run civil.Span, closed *Invoice) []RunCharge {
	var charges []RunCharge
	for i, line := range inv.Lines {
		billsRuns := line.Kind == rating.Elastic || line.Kind == rating.ScaleIn || line.Kind == rating.Prepaid
		if line.Pool.Key != pool || !billsRuns {
			continue
		}
		units := inv.Detail.Lines[i].unitsOfRun(run)
		if units == 0 {
			continue
		}
		charge := RunCharge{Line: line, Account: inv.Account.Name, Month: inv.Month}
		charge.IsAdjusted = closed != nil && !slices.ContainsFunc(closed.Lines, line.billsTheSameAs)
		charge.Quantity = rating.MilliCUSeconds(units).CUHours()
		charge.Amount = money.Round(inv.ExactCost(line, units), inv.Account.Currency)
		charges = append(charges, charge)
	}
	return charges
}

func (l Line) billsTheSameAs(other Line) bool {
	sameCharge := l.Pool.Key == other.Pool.Key && l.Kind == other.Kind && l.UnitPrice == other.UnitPrice
	return sameCharge && l.Text().Quantity == other.Text().Quantity
}

// unitsOfRun leaves out boosts, which share a prepaid line with the runs.
func (d LineDetail) unitsOfRun(run civil.Span) rating.Units {
	var units rating.Units
	for _, reason := range d.Reasons {
		part := reason.Clip(run)
		switch {
		case reason.Boosts != "":
		case part == reason.Span:
			units += reason.Units
		default: // One reason can cover runs of one size that follow each other.
			units += rating.Units(rating.Over(reason.CU(), part.Seconds()))
		}
	}
	return units
}

// Quantity returns all the run's billed CU-hours.
func (r BilledRun) Quantity() *big.Rat {
	sum := new(big.Rat)
	for _, charge := range r.Charges {
		sum.Add(sum, charge.Quantity)
	}
	return sum
}

// Costs adds up the charges by currency. There are two only if the pool changed accounts during the run.
func (r BilledRun) Costs() []money.Amount {
	var costs []money.Amount
	for _, charge := range r.Charges {
		i := slices.IndexFunc(costs, func(cost money.Amount) bool { return cost.Currency == charge.Amount.Currency })
		if i < 0 {
			costs = append(costs, charge.Amount)
		} else {
			costs[i] = costs[i].Plus(charge.Amount)
		}
	}
	return costs
}
