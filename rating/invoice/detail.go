package invoice

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// The decimal places of quantities, and of costs that are finer than a line.
const (
	QuantityPlaces = 6
	CostPlaces     = 8
)

// Detail is what lies behind an invoice's lines.
type Detail struct {
	Lines []LineDetail // one for each line
	// Labels is for the pools whose jobs have any.
	Labels []LabelShare
}

// LabelShare is the part of a queue's and team's chargeback that goes with the jobs that have some labels.
type LabelShare struct {
	Pool, Queue, Team catalog.Key
	// Labels is empty for all other cost.
	Labels meter.Labels
	Used   rating.MilliCUSeconds
	// Weight is its cost in minor units. Those are rounded apart from the chargeback, and may add up to one more or less.
	Weight int64
}

// LineDetail divides a line's quantity in two ways, each in order of time. Adjustments and manual lines have neither.
type LineDetail struct {
	Reasons []Reason
	Hours   []Hour
	// Portions is all that a discount, a package or a fee has.
	Portions []Portion
}

// Portion is a part of a discount, a package or a fee, with the number of its revision, or 0 without a ledger.
type Portion struct {
	pricing.Portion
	Revision int64
}

// Reason is a time in which a pool was billed for the same CUs on the same grounds, or an hour of scans.
type Reason struct {
	civil.Span
	Units rating.Units
	// Assumed is true if the CUs are the planned ones, since no reading was valid.
	Assumed bool
	// Boosts names those that had a part in the CUs, with their reasons.
	Boosts string
	Jobs   int64
	// Revised is the time of the revision that set the price, and Revision its number, or 0 without a ledger.
	Revised  civil.Instant
	Revision int64
}

// CU returns the CUs that were billed on average, for any line but one of scans.
func (r Reason) CU() catalog.MilliCU { return catalog.MilliCU(int64(r.Units) / r.Seconds()) }

// Hour is a line's part in one hour of the account's clock.
type Hour struct {
	civil.Span
	Units rating.Units
	// Used is the part of a subscription that jobs occupied.
	Used rating.Units
	// ListPrice is the on-demand price in the hour. It is zero for scans, and in an invoice of the first release.
	ListPrice catalog.Decimal
}

// NumberRevisions fills in each reason's Revision.
func (d *Detail) NumberRevisions(log catalog.Log) {
	numbers := map[civil.Instant]int64{}
	for _, entry := range log {
		numbers[entry.At] = entry.Number
	}
	for _, line := range d.Lines {
		for i := range line.Reasons {
			line.Reasons[i].Revision = numbers[line.Reasons[i].Revised]
		}
		for i := range line.Portions {
			line.Portions[i].Revision = numbers[line.Portions[i].Revised]
		}
	}
}

// ExactCost returns what some units of a line cost before rounding.
func (inv *Invoice) ExactCost(line Line, units rating.Units) *big.Rat {
	charge := pricing.Charge{Kind: line.Kind, Price: line.UnitPrice, Units: units}
	return charge.Exact(inv.Account.Zone.Month(inv.Month).Seconds())
}

// Parts divides a line among some units that add up to its quantity. The quantities add up to the line's as it is
// printed. Each cost is exact to CostPlaces, and rounding is what the line's amount differs from their sum.
func (inv *Invoice) Parts(line Line, units []rating.Units) (quantities, costs []*big.Rat, rounding *big.Rat) {
	rounding = line.Amount.Rat()
	for _, part := range units {
		cost := money.RoundToPlaces(inv.ExactCost(line, part), CostPlaces)
		costs = append(costs, cost)
		rounding.Sub(rounding, cost)
	}
	return money.SplitToPlaces(line.Quantity, QuantityPlaces, units), costs, rounding
}
