package statement

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// Kind says what a charge is for. Users see its values.
type Kind string

// The kinds, in the order of an account's charges.
const (
	Compute    Kind = "compute" // a queue's part of its pool, with packages and discounts
	Scans      Kind = "scans"
	Package    Kind = "package" // of one that no pool drew from
	Fee        Kind = "fee"
	Adjustment Kind = "adjustment"
	Manual     Kind = "manual"
)

// Charge is one thing that the team bears.
type Charge struct {
	Kind Kind
	// Pool and Queue are zero for what belongs to no pool.
	Pool, Queue catalog.Name
	Item        pricing.Item // the package or the fee that it bills or adjusts
	// Corrects is the month of an adjustment.
	Corrects civil.Month
	// Reason is that of a manual line. An adjustment's reason is left out, since it tells of the whole pool.
	Reason string
	Amount money.Amount
}

// HasCharges reports whether a team bears anything on an invoice, even if that adds up to zero.
func HasCharges(inv *invoice.Invoice, team invoice.TeamCharge) bool {
	return !team.Amount.IsZero() || len(chargesOf(inv, team.Team.Key)) > 0
}

// chargesOf returns a team's parts of an invoice, which add up to its entry in the invoice's Teams.
func chargesOf(inv *invoice.Invoice, team catalog.Key) []Charge {
	var charges []Charge
	add := func(charge Charge, row invoice.QueueCharge) {
		if row.Pool.Key != "" {
			charge.Pool = row.Pool
			charge.Queue = row.Queue
		}
		for _, part := range row.Teams {
			if part.Team.Key == team && !part.Amount.IsZero() {
				charge.Amount = part.Amount
				charges = append(charges, charge)
			}
		}
	}
	for _, row := range inv.Chargeback {
		if row.Pool.Key != "" {
			add(Charge{Kind: Compute}, row)
		}
	}
	for _, row := range inv.ChargebackWithoutItems() {
		if row.Pool.Key == "" {
			add(Charge{Kind: Scans}, row)
		}
	}
	for _, row := range inv.ItemCharges {
		if row.Pool.Key == "" {
			add(Charge{Kind: Kind(row.Item.Kind.String()), Item: row.Item}, row.QueueCharge)
		}
	}
	for _, line := range inv.Lines {
		for _, row := range line.Effects() {
			if line.Adjusts != nil {
				add(Charge{Kind: Adjustment, Item: line.Item, Corrects: line.Adjusts.Month}, row)
			} else {
				add(Charge{Kind: Manual, Reason: line.Manual.Reason}, row)
			}
		}
	}
	return charges
}

func sum(charges []Charge, currency catalog.Currency) money.Amount {
	total := money.Zero(currency)
	for _, charge := range charges {
		total = total.Plus(charge.Amount)
	}
	return total
}

// Section is the charges of one pool, or of one adjustment of a pool. Any other charge is a section of its own.
type Section struct {
	// Charge has their sum, and no queue.
	Charge
	// Queues has the dearest first. It is empty without a pool.
	Queues []Charge
}

// Sections groups the account's charges.
func (a Account) Sections() []Section {
	var sections []Section
	for _, charge := range a.Charges {
		if len(sections) == 0 || !sections[len(sections)-1].takes(charge) {
			head := charge
			head.Queue = catalog.Name{}
			head.Amount = money.Zero(charge.Amount.Currency)
			sections = append(sections, Section{Charge: head})
		}
		section := &sections[len(sections)-1]
		section.Amount = section.Amount.Plus(charge.Amount)
		if charge.Pool.Key != "" {
			section.Queues = append(section.Queues, charge)
		}
	}
	for _, section := range sections {
		slices.SortStableFunc(section.Queues, func(a, b Charge) int { return b.Amount.Minor.Cmp(a.Amount.Minor) })
	}
	return sections
}

func (s Section) takes(charge Charge) bool {
	samePool := charge.Pool.Key != "" && charge.Pool.Key == s.Pool.Key
	return samePool && charge.Kind == s.Kind && charge.Item == s.Item && charge.Corrects == s.Corrects
}
