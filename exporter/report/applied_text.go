package report

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// LedgerOnly says that a change to pools without a driver does not reach their platform.
func LedgerOnly(pools ...string) string {
	return "This changes the ledger alone for pools without a driver (" + scheduler.Brief(pools) +
		"): make the same change on their platform."
}

// When says when the change acts, for a revision made at a time.
func (c Change) When(revised Time) string {
	switch {
	case c.Acts.At == revised.At:
		return "at once"
	case c.Acts.Zone != revised.Zone:
		return c.Acts.Zoned()
	}
	return c.Acts.String()
}

// What is the change with its note.
func (c Change) What() string {
	if c.Note == "" {
		return c.Change
	}
	return c.Change + " (" + c.Note + ")"
}

// CostNote says what the costs rest on besides the plans, if anything.
func (a Applied) CostNote() string {
	if !slices.ContainsFunc(a.Costs, func(cost CostChange) bool { return cost.FromUse }) {
		return ""
	}
	return "Pools that are billed by use are estimated from their recorded use, and from now on from their recent use."
}

// Text implements View.
func (a Applied) Text() string {
	var p Page
	a.writeRevision(&p)
	a.writeChanges(&p)
	billedHeadings := []string{"Invoice so far, with tax", "Month", ">Before", ">After", ">Change"}
	p.tableIfAny(billedHeadings, mapList(a.Billed, CostChange.cells))
	p.tableIfAny(costChangeHeadings, mapList(a.Costs, CostChange.cells))
	if note := a.CostNote(); note != "" {
		p.Gap()
		p.Linef("%s", note)
	}
	if len(a.LedgerOnly) > 0 {
		p.Gap()
		p.Linef("%s", LedgerOnly(a.LedgerOnly...))
	}
	if len(a.Warnings) > 0 {
		p.Gap()
	}
	for _, warning := range a.Warnings {
		p.Linef("Warning: %s", warning)
	}
	return p.String()
}

func (a Applied) writeRevision(p *Page) {
	if a.DryRun {
		p.Linef("Dry run: nothing is stored. The revision would count from %s.", a.At.Zoned())
	} else {
		p.Linef("Stored revision %d, which counts from %s.", a.Revision, a.At.Zoned())
	}
	if a.Replaces != 0 {
		p.Linef("It takes the place of revision %d, which has the same time.", a.Replaces)
	}
	for _, carried := range a.Carried {
		p.Linef("The change is carried to revision %d, which counts from %s.", carried.Replaces, carried.At)
	}
	if a.Until.At != civil.Never {
		p.Linef("A later revision takes over at %s.", a.Until)
	}
}

func (a Applied) writeChanges(p *Page) {
	if len(a.Changes) == 0 {
		p.Linef("It changes no account or pool.")
		return
	}
	var rows [][]string
	for _, change := range a.Changes {
		rows = append(rows, []string{change.When(a.At), change.Subject, change.What()})
	}
	p.Table([]string{"Acts", "On", "Change"}, rows)
}

var costChangeHeadings = []string{"Planned cost before tax", "Month", ">Before", ">After", ">Change"}

func (c CostChange) cells() []string {
	before := c.CurrencyBefore + " " + Grouped(c.Before)
	after := c.Currency + " " + Grouped(c.After)
	return []string{c.Account, c.Month, before, after, Signed(c.Change)}
}
