package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// InvoiceList is invoices without their lines.
type InvoiceList []Head

// Invoices are the invoices of one month.
type Invoices []Invoice

// Head is an invoice without its lines.
type Head struct {
	Account  string `json:"account"`
	Month    string `json:"month"`
	Status   string `json:"status"`
	Number   int64  `json:"number,omitempty"`
	ClosedAt *Time  `json:"closed_at,omitempty"`
	ClosedBy string `json:"closed_by,omitempty"`
	From     Time   `json:"from"`
	To       Time   `json:"to"`
	Currency string `json:"currency"`
	Subtotal string `json:"subtotal"`
	Tax      string `json:"tax"`
	Total    string `json:"total"`
	// These are set only for a credit note.
	CreditNote bool    `json:"credit_note,omitempty" doc:"True if the total is below zero."`
	Corrects   []int64 `json:"corrects,omitempty" doc:"The numbers of the invoices that a credit note corrects."`
	// Doubts is set only in the answer to closing.
	Doubts []Condition `json:"doubts,omitempty"`

	CorrectsInWords string `json:"-"`
}

// Invoice is one account's bill for one month.
type Invoice struct {
	Head
	Lines         []Line        `json:"lines"`
	Taxes         []Tax         `json:"taxes"`
	Chargeback    []QueueCharge `json:"chargeback"`
	Teams         []TeamCharge  `json:"teams"`
	Coverage      []Coverage    `json:"coverage"`
	UnpricedScans int64         `json:"unpriced_scans,omitempty"`
}

// Line is one line of an invoice.
type Line struct {
	Line int    `json:"line"` // from 1
	Pool string `json:"pool,omitempty"`
	Kind string `json:"kind"`
	// One of these names what the line bills or adjusts, if that is a package or a fee.
	Package    string `json:"package,omitempty"`
	Fee        string `json:"fee,omitempty"`
	Quantity   string `json:"quantity,omitempty"`
	Unit       string `json:"unit,omitempty"`
	UnitPrice  string `json:"unit_price,omitempty"`
	Amount     string `json:"amount"`
	TaxPercent string `json:"tax_percent"`
	// These are for adjustments.
	ForMonth string        `json:"for_month,omitempty"`
	Effects  []QueueCharge `json:"effects,omitempty"`
	Changes  *Changes      `json:"changes,omitempty"`
	// These are for manual lines.
	Reason string `json:"reason,omitempty"`
	Author string `json:"author,omitempty"`
	Team   string `json:"team,omitempty"`
}

// Tax is the tax on all lines of one rate.
type Tax struct {
	Percent string `json:"percent"`
	Base    string `json:"base"`
	Amount  string `json:"amount"`
}

// QueueCharge is what one queue bears. Scans and fees have no pool, and their team stands in for the queue.
type QueueCharge struct {
	Pool        string `json:"pool,omitempty"`
	Queue       string `json:"queue"`
	Team        string `json:"team,omitempty"`
	UsedCUHours string `json:"used_cu_hours,omitempty"`
	Amount      string `json:"amount"`
	// Teams is set only if several teams share the amount.
	Teams []TeamCharge `json:"teams,omitempty" doc:"What each team bears, if the queue had several."`

	// NotOnlyScans is true if a row without a pool can be for a package or a fee.
	NotOnlyScans bool `json:"-"`
}

// TeamCharge is what one team bears. Queues without a team have an empty one.
type TeamCharge struct {
	Team   string `json:"team"`
	Amount string `json:"amount"`
}

// Coverage says how well a pool was measured.
type Coverage struct {
	Pool            string       `json:"pool"`
	Unit            catalog.Unit `json:"unit,omitempty"` // if the pool counts something else than CUs
	Minutes         int64        `json:"minutes"`
	MissingMinutes  int64        `json:"missing_minutes"`
	AssumedMinutes  int64        `json:"assumed_minutes"`
	UnbilledCUHours string       `json:"unbilled_cu_hours,omitempty"`
}

// NewInvoiceList returns the view of invoices without their lines.
func NewInvoiceList(invoices []*invoice.Invoice) InvoiceList { return mapList(invoices, newHead) }

// NewInvoices returns the view of invoices.
func NewInvoices(invoices []*invoice.Invoice) Invoices { return mapList(invoices, NewInvoice) }

// NewInvoice returns the view of an invoice.
func NewInvoice(inv *invoice.Invoice) Invoice {
	view := Invoice{
		Head:          newHead(inv),
		Lines:         NewLines(inv),
		Taxes:         mapList(inv.Taxes, newTax),
		Chargeback:    mapList(inv.Chargeback, NewQueueCharge),
		Teams:         mapList(inv.Teams, newTeamCharge),
		Coverage:      mapList(inv.Coverage, newCoverage),
		UnpricedScans: inv.UnpricedScans,
	}
	markItems(view.Chargeback, view.HasItems())
	return view
}

func markItems(rows []QueueCharge, hasItems bool) {
	for i := range rows {
		rows[i].NotOnlyScans = hasItems
	}
}

func newHead(inv *invoice.Invoice) Head {
	zone := inv.Account.Zone
	head := Head{
		Account:  inv.Account.Name.Text,
		Month:    inv.Month.String(),
		Status:   inv.Status(),
		Number:   inv.Number,
		ClosedBy: inv.ClosedBy,
		From:     timeIn(zone, inv.Period.From),
		To:       timeIn(zone, inv.Period.To),
		Currency: inv.Account.Currency.Code,
	}
	if inv.IsCreditNote() {
		head.CreditNote = true
		head.Corrects = inv.Corrects()
		head.CorrectsInWords = inv.CorrectsInWords()
	}
	if inv.Damaged {
		return head
	}
	head.Subtotal = inv.Subtotal.String()
	head.Tax = inv.Tax.String()
	head.Total = inv.Total.String()
	if inv.Closed() {
		head.ClosedAt = new(timeIn(zone, inv.ClosedAt))
	}
	return head
}

// NewLines returns the view of an invoice's lines.
func NewLines(inv *invoice.Invoice) []Line {
	lines := make([]Line, len(inv.Lines))
	for i, line := range inv.Lines {
		lines[i] = newLine(i+1, line, inv.Account.Zone)
	}
	return lines
}

func newLine(number int, line invoice.Line, zone *civil.Zone) Line {
	text := line.Text()
	view := Line{
		Line:       number,
		Pool:       line.Pool.Text,
		Kind:       line.Kind.String(),
		Quantity:   text.Quantity,
		Unit:       line.Unit(),
		UnitPrice:  text.UnitPrice,
		Amount:     line.Amount.String(),
		TaxPercent: line.TaxPercent.String(),
		ForMonth:   text.ForMonth,
		Reason:     text.Reason,
	}
	if line.Item.Kind == rating.Package {
		view.Package = line.Item.Name.Text
	}
	if line.Item.Kind == rating.Fee {
		view.Fee = line.Item.Name.Text
	}
	switch {
	case line.Adjusts != nil:
		view.Effects = mapList(line.Adjusts.Effects, NewQueueCharge)
		markItems(view.Effects, !line.Item.None())
		view.Changes = newChanges(line.Adjusts.Changes, zone, line.PoolUnit)
	case line.Manual != nil:
		view.Author = line.Manual.Author
		view.Team = line.Manual.Team.Text
	}
	return view
}

func newTax(tax invoice.Tax) Tax {
	return Tax{Percent: tax.Percent.String(), Base: tax.Base.String(), Amount: tax.Amount.String()}
}

// NewQueueCharge returns the view of a row of the chargeback.
func NewQueueCharge(charge invoice.QueueCharge) QueueCharge {
	view := QueueCharge{
		Pool:        charge.Pool.Text,
		Queue:       charge.Queue.Text,
		Team:        charge.TeamNames(),
		UsedCUHours: cuHoursIfAny(charge.Used),
		Amount:      charge.Amount.String(),
	}
	if len(charge.Teams) > 1 {
		view.Teams = mapList(charge.Teams, newTeamCharge)
	}
	return view
}

func newTeamCharge(charge invoice.TeamCharge) TeamCharge {
	return TeamCharge{Team: charge.Team.Text, Amount: charge.Amount.String()}
}

func newCoverage(coverage invoice.PoolCoverage) Coverage {
	return Coverage{
		Pool:            coverage.Pool.Text,
		Unit:            coverage.Unit,
		Minutes:         coverage.Minutes,
		MissingMinutes:  coverage.MissingMinutes,
		AssumedMinutes:  coverage.AssumedMinutes,
		UnbilledCUHours: cuHoursIfAny(coverage.Unbilled),
	}
}
