package report

import (
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating/impact"
)

// Imports are files and pushes.
type Imports []Import

// Import is a file or a push. Its first and last time are null if it had no value.
type Import struct {
	Number     int64       `json:"number"`
	ImportedAt Time        `json:"imported_at"`
	Author     string      `json:"author"`
	File       string      `json:"file"`
	Values     int64       `json:"values"`
	First      Time        `json:"first"`
	Last       Time        `json:"last"`
	Pools      []string    `json:"pools"`
	Accounts   []string    `json:"accounts" doc:"Those that it has scans of."`
	Retraction *Retraction `json:"retraction,omitempty"`
}

// NewImports returns the view of some imports, with the current names of their pools and accounts.
func NewImports(imports []meter.Import, history *catalog.History) Imports {
	zone := history.Zone()
	poolName := func(key catalog.Key) string { return history.CurrentPoolName(catalog.NameOf(string(key))).Text }
	return mapList(imports, func(im meter.Import) Import {
		view := Import{
			Number:     im.Number,
			ImportedAt: timeIn(zone, im.From.Recorded),
			Author:     im.Author,
			File:       im.File,
			Values:     im.Values,
			First:      timeIn(zone, civil.Never),
			Last:       timeIn(zone, civil.Never),
			Pools:      sortedNames(im.Extent.PoolKeys(), poolName),
			Accounts:   sortedNames(slices.Collect(maps.Keys(im.Extent.Accounts)), history.AccountName),
		}
		if times := im.Extent.Times; !times.Empty() {
			view.First.At = times.From
			view.Last.At = times.To - 1
		}
		if im.Retraction != nil {
			view.Retraction = new(newRetraction(*im.Retraction, zone))
		}
		return view
	})
}

// sortedNames has each name once, since a file may have called a pool by two.
func sortedNames(keys []catalog.Key, nameOf func(catalog.Key) string) []string {
	names := mapList(keys, nameOf)
	slices.Sort(names)
	return slices.Compact(names)
}

// Retractions are what has been taken back.
type Retractions []Retraction

// Retraction has either an import, or a pool with a range.
type Retraction struct {
	Number      int64  `json:"number"`
	RetractedAt Time   `json:"retracted_at"`
	Author      string `json:"author"`
	Values      int64  `json:"values" doc:"Those that counted until then."`
	Import      int64  `json:"import,omitempty"`
	Pool        string `json:"pool,omitempty"`
	From        *Time  `json:"from,omitempty"`
	To          *Time  `json:"to,omitempty"`
	Queue       string `json:"queue,omitempty"`
	Source      string `json:"source,omitempty"`
}

// NewRetractions returns the view of some retractions.
func NewRetractions(retractions []meter.Retraction, zone *civil.Zone) Retractions {
	return mapList(retractions, func(r meter.Retraction) Retraction { return newRetraction(r, zone) })
}

func newRetraction(r meter.Retraction, zone *civil.Zone) Retraction {
	view := Retraction{
		Number:      r.Number,
		RetractedAt: timeIn(zone, r.By.Recorded),
		Author:      r.Author,
		Values:      r.Values,
		Import:      r.Import,
		Pool:        string(r.Pool),
		Queue:       r.Queue.Text,
		Source:      string(r.Source),
	}
	if r.Import == 0 {
		view.From = new(timeIn(zone, r.Span.From))
		view.To = new(timeIn(zone, r.Span.To))
	}
	return view
}

// Retracted is what a retraction did, or in a dry run would do.
type Retracted struct {
	Retraction
	Restored int64 `json:"restored" doc:"The values in whose place another stands now."`
	Effects
}

// NewRetracted returns the view of a retraction's result.
func NewRetracted(retracted *meter.Retracted, preview *impact.Preview, zone *civil.Zone) Retracted {
	return Retracted{
		Retraction: newRetraction(retracted.Retraction, zone),
		Restored:   retracted.Restored,
		Effects:    newEffects(retracted.Touched, preview),
	}
}

// Effects is what a change of the facts means for invoices.
type Effects struct {
	ClosedMonths []ClosedMonth   `json:"closed_months" doc:"The next open invoice bills any difference in these."`
	DryRun       bool            `json:"dry_run,omitempty"`
	Invoices     []InvoiceChange `json:"invoices,omitzero" doc:"Only in a dry run, for who may read costs."`
}

// ClosedMonth names a closed invoice.
type ClosedMonth struct {
	Account string `json:"account,omitempty" doc:"Left out, with the invoice, for a token that is limited to pools."`
	Month   string `json:"month"`
	Invoice int64  `json:"invoice,omitempty"`
}

// InvoiceChange is what a month's pools and scans cost, before tax, without and with a change.
type InvoiceChange struct {
	Account  string       `json:"account"`
	Month    string       `json:"month"`
	Invoice  int64        `json:"invoice,omitempty" doc:"Its number, if the month is closed."`
	Currency string       `json:"currency"`
	Before   string       `json:"before"`
	After    string       `json:"after"`
	Change   string       `json:"change"`
	Teams    []TeamChange `json:"teams" doc:"Those whose part changes."`
}

// TeamChange is a team's part of an InvoiceChange.
type TeamChange struct {
	Team   string `json:"team,omitempty"`
	Before string `json:"before"`
	After  string `json:"after"`
	Change string `json:"change"`
}

// newEffects takes a preview only for a dry run.
func newEffects(touched meter.Touched, preview *impact.Preview) Effects {
	effects := Effects{ClosedMonths: mapList(touched.ClosedMonths, func(closed meter.ClosedMonth) ClosedMonth {
		return ClosedMonth{Account: closed.Account.Text, Month: closed.Month.String(), Invoice: closed.Invoice}
	})}
	if preview != nil {
		effects.DryRun = true
		for _, change := range preview.Invoices {
			effects.Invoices = append(effects.Invoices, newInvoiceChange(change))
		}
	}
	return effects
}

func newInvoiceChange(change impact.InvoiceChange) InvoiceChange {
	before, after := change.Before.Subtotal, change.After.Subtotal
	return InvoiceChange{
		Account:  change.After.Account.Name.Text,
		Month:    change.After.Month.String(),
		Invoice:  change.Invoice,
		Currency: after.Currency.Code,
		Before:   before.String(),
		After:    after.String(),
		Change:   after.Minus(before).String(),
		Teams:    mapList(change.Teams(), newTeamChange),
	}
}

func newTeamChange(change impact.TeamChange) TeamChange {
	return TeamChange{
		Team:   change.Team.Text,
		Before: change.Before.String(),
		After:  change.After.String(),
		Change: change.After.Minus(change.Before).String(),
	}
}
