package report

import (
	"slices"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/scheduler"
)

// RunStop is the forced stop of a run.
type RunStop struct {
	At          Time   `json:"at"`
	By          string `json:"by,omitempty" doc:"Only a history has it."`
	OriginalEnd Time   `json:"original_end"`
}

func newRunStop(run scheduler.Run, zone *civil.Zone) *RunStop {
	if !run.Stopped {
		return nil
	}
	return &RunStop{At: timeIn(zone, run.StoppedAt), OriginalEnd: timeIn(zone, run.OriginalEnd)}
}

// words leaves out the date where it is that of the run's start.
func (s RunStop) words(start Time) string {
	words := "stopped at " + s.At.shortAfter(start)
	if s.By != "" {
		words += " by " + s.By
	}
	return words + "; it was to end at " + s.OriginalEnd.shortAfter(start)
}

// RunCharge is a run's part of one invoice line, before discounts and tax.
type RunCharge struct {
	Account   string `json:"account"`
	Month     string `json:"month"`
	Kind      string `json:"kind"`
	Quantity  string `json:"quantity"`
	Unit      string `json:"unit"`
	UnitPrice string `json:"unit_price"`
	Amount    string `json:"amount"`
	Currency  string `json:"currency"`
	Adjusted  bool   `json:"adjusted,omitempty" doc:"The line has changed since its month was closed."`
}

func newRunCharge(charge invoice.RunCharge) RunCharge {
	text := charge.Text()
	return RunCharge{
		Account:   charge.Account.Text,
		Month:     charge.Month.String(),
		Kind:      charge.Kind.String(),
		Quantity:  text.Quantity,
		Unit:      charge.Unit(),
		UnitPrice: text.UnitPrice,
		Amount:    charge.Amount.String(),
		Currency:  charge.Amount.Currency.Code,
		Adjusted:  charge.IsAdjusted,
	}
}

// NewBilledHistory is NewHistory with what each run is billed, and who stopped it.
func NewBilledHistory(runs []invoice.BilledRun, zone *civil.Zone) History {
	history := NewHistory(mapList(runs, func(run invoice.BilledRun) scheduler.Progress { return run.Progress }), zone)
	for i, run := range runs {
		view := &history[i]
		if view.Stop != nil {
			view.Stop.By = run.StoppedBy
		}
		if len(run.Charges) > 0 {
			view.Billed = mapList(run.Charges, newRunCharge)
			view.billedQuantity = Grouped(run.Quantity().FloatString(invoice.QuantityPlaces))
			view.cost = strings.Join(mapList(run.Costs(), withCurrency), " + ")
		}
	}
	return history
}

func (runs History) anyIsBilled() bool {
	return slices.ContainsFunc(runs, func(run Run) bool { return len(run.Billed) > 0 })
}

// Notes says what the costs and the statuses in Text mean. It starts with an empty line, unless there are no runs.
func (runs History) Notes() string {
	if len(runs) == 0 {
		return ""
	}
	var p Page
	for _, known := range scheduler.StatusMeanings {
		if slices.ContainsFunc(runs, func(run Run) bool { return run.Status == string(known.Status) }) {
			p.Linef("%s: %s", known.Status, known.Meaning)
		}
	}
	if runs.anyIsBilled() {
		p.Linef("Costs are before discounts and tax. Hours that a package paid for cost nothing here.")
	}
	return "\n" + p.String()
}
