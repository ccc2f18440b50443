package report

import (
	"poolmeter/catalog"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// Explanations say why lines have their amounts.
type Explanations []Explanation

// Explanation is a line with the rows behind it. Their amounts and the rounding add up to the line's.
type Explanation struct {
	Account  string `json:"account"`
	Month    string `json:"month"`
	Currency string `json:"currency"`
	Line
	Rows     []Reason `json:"rows"`
	Rounding string   `json:"rounding,omitempty"`
	// These are for adjustments.
	Rerated      string `json:"rerated,omitempty"`
	BilledBefore string `json:"billed_before,omitempty"`

	// Days sums up rows that are too many to read.
	Days []DaySum `json:"-"`
	// added is when a manual line was.
	added Time
}

// Reason is a time that was billed on the same grounds.
type Reason struct {
	From      Time   `json:"from"`
	To        Time   `json:"to"`
	CU        *CU    `json:"cu,omitempty"`
	Jobs      int64  `json:"jobs,omitempty"`
	Basis     string `json:"basis"` // subscribed, measured or assumed; or else a pricing.Basis
	Boosts    string `json:"boosts,omitempty"`
	Quantity  string `json:"quantity"`
	UnitPrice string `json:"unit_price"`
	Revision  int64  `json:"revision,omitempty"`
	Amount    string `json:"amount"`

	poolUnit catalog.Unit
}

// Explain explains the lines that keep accepts. The invoice must have its Detail.
func Explain(inv *invoice.Invoice, keep func(Line) bool) Explanations {
	explanations := Explanations{}
	for i, view := range NewLines(inv) {
		if !keep(view) {
			continue
		}
		explanation := Explanation{
			Account:  inv.Account.Name.Text,
			Month:    inv.Month.String(),
			Currency: inv.Account.Currency.Code,
			Line:     view,
			Rows:     []Reason{},
		}
		line := inv.Lines[i]
		switch {
		case line.Adjusts != nil:
			explanation.Rerated = line.Adjusts.Rerated.String()
			explanation.BilledBefore = line.Adjusts.Billed.String()
		case line.Manual != nil:
			explanation.added = timeIn(inv.Account.Zone, line.Manual.Added)
		case line.Kind.IsFlat():
			explanation.addPortions(inv, line, inv.Detail.Lines[i].Portions)
		case line.Quantity != nil:
			explanation.addRows(inv, line, inv.Detail.Lines[i])
		}
		explanations = append(explanations, explanation)
	}
	return explanations
}

func (e *Explanation) addRows(inv *invoice.Invoice, line invoice.Line, detail invoice.LineDetail) {
	reasons := detail.Reasons
	if len(reasons) > maxRowsWithoutDays {
		e.Days = sumsByDay(inv, line, detail.Hours)
	}
	units := mapList(reasons, func(reason invoice.Reason) rating.Units { return reason.Units })
	quantities, costs, rounding := inv.Parts(line, units)
	e.Rounding = rounding.FloatString(invoice.CostPlaces)
	for i, reason := range reasons {
		row := Reason{
			From:      timeIn(inv.Account.Zone, reason.From),
			To:        timeIn(inv.Account.Zone, reason.To),
			Jobs:      reason.Jobs,
			Basis:     basisOf(line.Kind, reason),
			Boosts:    reason.Boosts,
			Quantity:  quantities[i].FloatString(invoice.QuantityPlaces),
			UnitPrice: e.UnitPrice,
			Revision:  reason.Revision,
			Amount:    costs[i].FloatString(invoice.CostPlaces),
			poolUnit:  line.PoolUnit,
		}
		if line.Kind != rating.Scan {
			row.CU = new(CU(reason.CU()))
		}
		e.Rows = append(e.Rows, row)
	}
}

func basisOf(kind rating.Kind, reason invoice.Reason) string {
	switch {
	case kind == rating.Subscription:
		return "subscribed"
	case reason.Assumed:
		return "assumed"
	}
	return "measured"
}
