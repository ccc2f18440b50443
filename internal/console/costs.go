package console

import (
	"bytes"
	"fmt"
	"net/http"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/costs"
)

type costsPage struct {
	frame
	View        costsView
	QuickRanges []viewChoice
	// Period names the range, and Before what it is compared with, if anything.
	Period, Before string
	// Team is set if the view is about one team, whose page the caller may see.
	Team string
	// Problem says why a view that can be mended has no answer.
	Problem  string
	Sections []costSection
}

// catalogZone returns the clock that says which day it is.
func (v *visit) catalogZone() (*civil.Zone, error) {
	return ledger.Read(v.ctx, v.Ledger, func(tx *ledger.Tx) (*civil.Zone, error) { return tx.History.Zone(), nil })
}

func (v *visit) costs() error {
	zone, err := v.catalogZone()
	if err != nil {
		return err
	}
	today := zone.Date(v.now)
	view, err := v.askedCostsView(today)
	if err != nil {
		return err
	}
	if v.query.Has("through") || v.query.Has("filter") || v.query.Has("label") {
		return v.redirect(view.Link()) // A form was sent, and a view has one address.
	}
	p := costsPage{
		frame:       v.frame("costs", "Costs"),
		View:        view,
		QuickRanges: view.quickRanges(today),
		Period:      rangeLabel(view.Range),
	}
	breakdown, err := v.breakDown(view)
	if isServerFault(err) {
		return err
	}
	if err != nil {
		var status int
		status, p.Problem = v.explain(err)
		return v.show(status, "costs", p)
	}
	p.Before = beforeLabel(breakdown, zone)
	p.Team = v.onlyTeamOf(view)
	p.Sections = v.costSections(view, breakdown.Result, rowsPerPage)
	return v.show(http.StatusOK, "costs", p)
}

// breakDown is the one place where the Costs page and its download read.
func (v *visit) breakDown(view costsView) (*costs.Breakdown, error) {
	query, err := view.query()
	if err != nil {
		return nil, err
	}
	before, err := view.before()
	if err != nil {
		return nil, err
	}
	return billing.BreakDownCosts(v.ctx, v.Ledger, query, before)
}

func (v *visit) onlyTeamOf(view costsView) string {
	var teams []catalog.Name
	for _, condition := range view.Where {
		if dimension, value := splitCondition(condition); dimension == costs.Team {
			teams = append(teams, catalog.NameOf(value))
		}
	}
	if len(teams) != 1 || !v.hasTeamPage(teams[0]) {
		return ""
	}
	return teams[0].Text
}

// downloadCosts has all rows of the table, as `cost -o csv` writes them.
func (v *visit) downloadCosts() error {
	zone, err := v.catalogZone()
	if err != nil {
		return err
	}
	view, err := v.askedCostsView(zone.Date(v.now))
	if err != nil {
		return err
	}
	breakdown, err := v.breakDown(view)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := (report.Costs{Result: breakdown.Result}).WriteCSV(&file); err != nil {
		return err
	}
	disposition := fmt.Sprintf(`attachment; filename="costs-%s-%s.csv"`, view.Range.From, view.LastDay())
	v.writer.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.writer.Header().Set("Content-Disposition", disposition)
	_, _ = file.WriteTo(v.writer) // The client may have gone.
	return nil
}
