package console

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/questions"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
)

// dating lets an edit count from an earlier date. The change is then carried through the later revisions.
type dating struct {
	*field
	// began is the start of what is edited, or 0 if that has none. Its date stands for that very instant.
	began civil.Instant
	// beforeBeginning refuses an earlier date, and has a %s for the first. If it is empty, they all mean began.
	beforeBeginning string
	// zoneIn finds the date's clock in the edited catalog. If it is nil, that is the page's.
	zoneIn func(*catalog.Catalog) *civil.Zone
}

func newDating(group, label, hint string) *dating {
	return &dating{field: &field{
		Key: "counts_from", Group: group, Label: label, Hint: hint,
		Kind: dateField, Optional: true, Aside: true, Wide: true,
	}}
}

func newChangeDating() *dating {
	return newDating("When", "Counts from",
		"If empty, from now on. An earlier date corrects the past too, and the changes made since then stay.")
}

// dateEdit lets a form about a pool count from an earlier date. While the pool is being set up, that is its
// beginning unless the user says otherwise: what is added piece by piece was there from the start.
func (e *poolEdit) dateEdit(f *form) error {
	if f.Undated || f.dating != nil {
		return nil
	}
	beginning, err := revisions.BeginningOf(e.ctx, e.Ledger, e.pool.Name.Text)
	if err != nil {
		return err
	}
	f.dating = newChangeDating()
	f.dating.began = beginning.At
	f.dating.beforeBeginning = "the pool began on %s; to reach further back, backdate it first, under its Settings"
	if beginning.InSetup && !f.neverSetsUp || beginning.AwaitsQueues && f.addsQueue {
		f.dating.suggestBeginning("pool", e.zone)
		if f.firstDate != nil {
			f.firstDate.Was = f.dating.Was
		}
	}
	return nil
}

func (d *dating) suggestBeginning(noun string, zone *civil.Zone) {
	d.Was = zone.Date(d.began).String()
	d.Hint = "The " + noun + " is being set up, so this counts from the day it began. Empty it to count from now on."
}

// firstDay is the date that was typed, or else today. countsFrom refuses one that cannot be read.
func (e *catalogEdit) firstDay(d *dating) civil.Date {
	today := e.zone.Date(e.now)
	date, err := questions.ParseFirstDay(d.Value, today)
	if err != nil {
		return today
	}
	return date
}

// countsFrom returns the time from which an edit counts, or nil for now.
func (e *catalogEdit) countsFrom(d *dating, edited *yamlfile.Document) (*civil.Instant, error) {
	if d == nil || d.Value == "" && d.Optional {
		return nil, nil
	}
	zone := e.zone
	if d.zoneIn != nil {
		checked, err := edited.Check(e.now, e.history.Currencies())
		if err != nil {
			return nil, err
		}
		zone = d.zoneIn(checked)
	}
	date, err := questions.ParseFirstDay(d.Value, zone.Date(e.now))
	if err != nil {
		return nil, d.refuse("%v", err)
	}
	if d.beforeBeginning != "" && date < zone.Date(d.began) {
		return nil, d.refuse(d.beforeBeginning, zone.Date(d.began))
	}
	return new(max(zone.At(date, 0), d.began)), nil
}
