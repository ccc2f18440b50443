package report

import (
	"cmp"
	"fmt"

	"poolmeter/rating"
)

// Invoices are the invoices of one month.
type Invoices []Invoice

// Invoice is one account's bill for one month.
type Invoice struct {
	Account    string        `json:"account"`
	Month      string        `json:"month"`
	Status     string        `json:"status"`
	Currency   string        `json:"currency"`
	From       Time          `json:"from"`
	To         Time          `json:"to"`
	Subtotal   string        `json:"subtotal"`
	TaxPercent string        `json:"tax_percent"`
	Tax        string        `json:"tax"`
	Total      string        `json:"total"`
	Lines      []Line        `json:"lines"`
	Chargeback []QueueCharge `json:"chargeback"`
	Teams      []TeamCharge  `json:"teams"`
	Coverage   []Coverage    `json:"coverage"`
}

// Line is one line of an invoice.
type Line struct {
	Pool      string `json:"pool"`
	Kind      string `json:"kind"`
	Quantity  string `json:"quantity"`
	Unit      string `json:"unit"`
	UnitPrice string `json:"unit_price"`
	Amount    string `json:"amount"`
}

// QueueCharge is what one queue bears.
type QueueCharge struct {
	Pool        string `json:"pool"`
	Queue       string `json:"queue"`
	Team        string `json:"team,omitempty"`
	UsedCUHours string `json:"used_cu_hours"`
	Amount      string `json:"amount"`
}

// TeamCharge is what one team bears. Queues without a team have an empty one.
type TeamCharge struct {
	Team   string `json:"team"`
	Amount string `json:"amount"`
}

// Coverage says how well a pool was measured.
type Coverage struct {
	Pool            string `json:"pool"`
	Minutes         int64  `json:"minutes"`
	MissingMinutes  int64  `json:"missing_minutes"`
	AssumedMinutes  int64  `json:"assumed_minutes"`
	UnbilledCUHours string `json:"unbilled_cu_hours,omitempty"`
}

// NewInvoices shapes invoices.
func NewInvoices(invoices []*rating.Invoice) Invoices { return each(invoices, newInvoice) }

func newInvoice(inv *rating.Invoice) Invoice {
	zone := inv.Account.Zone
	return Invoice{
		Account: inv.Account.Name.Text, Month: inv.Month.String(), Status: "draft", Currency: string(inv.Account.Currency),
		From: Time{inv.Period.From, zone}, To: Time{inv.Period.To, zone},
		Subtotal: inv.Subtotal.String(), TaxPercent: inv.Account.TaxPercent.String(), Tax: inv.Tax.String(), Total: inv.Total.String(),
		Lines: each(inv.Lines, func(l rating.Line) Line {
			return Line{l.Pool.Text, l.Kind.String(), quantity(l.Quantity), l.Kind.Unit(), l.UnitPrice.String(), l.Amount.String()}
		}),
		Chargeback: each(inv.Chargeback, func(c rating.QueueCharge) QueueCharge {
			return QueueCharge{c.Pool.Text, c.Queue.Text, c.TeamNames(), quantity(c.Used.CUHours()), c.Amount.String()}
		}),
		Teams: each(inv.Teams, func(c rating.TeamCharge) TeamCharge { return TeamCharge{c.Team.Text, c.Amount.String()} }),
		Coverage: each(inv.Coverage, func(c rating.PoolCoverage) Coverage {
			coverage := Coverage{c.Pool.Text, c.Minutes, c.MissingMinutes, c.AssumedMinutes, ""}
			if c.Unbilled > 0 {
				coverage.UnbilledCUHours = quantity(c.Unbilled.CUHours())
			}
			return coverage
		}),
	}
}

// Text implements View.
func (invoices Invoices) Text() string {
	if len(invoices) == 0 {
		return "No account has anything to bill in that month.\n"
	}
	var p Page
	for _, inv := range invoices {
		p.Gap()
		p.Linef("Invoice %s for %s (%s)", inv.Month, inv.Account, inv.Status)
		p.Linef("%s to %s", inv.From, inv.To.Zoned())
		inv.writeLines(&p)
		inv.writeChargeback(&p)
		inv.writeCoverage(&p)
	}
	return p.String()
}

func (inv Invoice) writeLines(p *Page) {
	rows := each(inv.Lines, func(l Line) []string {
		return []string{l.Pool, l.Kind, Grouped(l.Quantity), l.Unit, Grouped(l.UnitPrice), Grouped(l.Amount)}
	})
	sum := func(label, amount string) []string { return []string{label, 5: Grouped(amount)} }
	rows = append(rows, nil, sum("Subtotal", inv.Subtotal), sum(fmt.Sprintf("Tax %s%%", inv.TaxPercent), inv.Tax), sum("Total", inv.Total))
	p.Table([]string{"Pool", "Kind", ">Quantity", "Unit", ">Price", ">" + inv.Currency}, rows)
}

func (inv Invoice) writeChargeback(p *Page) {
	if len(inv.Chargeback) == 0 {
		return
	}
	p.Table([]string{"Chargeback by pool", "Queue", "Team", ">Used CU-hours", ">" + inv.Currency}, each(inv.Chargeback, func(c QueueCharge) []string {
		return []string{c.Pool, c.Queue, c.Team, Grouped(c.UsedCUHours), Grouped(c.Amount)}
	}))
	p.Table([]string{"Chargeback by team", ">" + inv.Currency}, each(inv.Teams, func(c TeamCharge) []string {
		return []string{cmp.Or(c.Team, "(no team)"), Grouped(c.Amount)}
	}))
}

func (inv Invoice) writeCoverage(p *Page) {
	if len(inv.Coverage) == 0 {
		return
	}
	p.Table([]string{"Coverage by pool", ">Minutes", ">Usage missing", ">Size assumed"}, each(inv.Coverage, func(c Coverage) []string {
		return []string{c.Pool, Count(c.Minutes), Count(c.MissingMinutes), Count(c.AssumedMinutes)}
	}))
	for _, c := range inv.Coverage {
		if c.UnbilledCUHours != "" {
			p.Gap()
			p.Linef("Warning: %s used %s CU-hours that nothing bills, outside its life or above its subscription with no run.\n"+
				"The catalog is out of date: apply --at backdates a correction.", c.Pool, Grouped(c.UnbilledCUHours))
		}
	}
}
