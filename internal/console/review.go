package console

import (
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/rating/impact"
)

// review is what an edit would do.
type review struct {
	Changes []reviewedChange
	// Backdated is true if the edit counts from an earlier time.
	Backdated bool
	// HasTimes is true if a change waits for a time on the page's clock.
	HasTimes bool
	// Costs are those of the pool's account, and any other that changes.
	Costs    []reviewedCost
	CostNote string
	// Billed are the invoices whose total so far changes.
	Billed   []reviewedCost
	Warnings []string
	// LedgerOnly says that the platform will not follow by itself. It is empty if a driver sees to that.
	LedgerOnly string
	// Digest identifies the review. It is posted back, so that nothing is stored that the user has not seen.
	Digest string
}

type reviewedChange struct {
	changeRow
	Subject, When, Note string
	AtOnce              bool
}

// newReviewedChange takes the change's time in words. It never says "at once" of a change that spares the next run.
func newReviewedChange(change catalog.Change, when string, actsNow bool) reviewedChange {
	reviewed := reviewedChange{changeRow: newChangeRow(change), Subject: change.Subject}
	if actsNow && change.IsForLaterRuns() {
		reviewed.When = change.Note
		return reviewed
	}
	reviewed.When = when
	reviewed.Note = change.Note
	reviewed.AtOnce = actsNow
	return reviewed
}

type reviewedCost struct {
	Month civil.Month
	Text  report.CostChange
}

func reviewedCosts(costs []impact.CostChange, texts []report.CostChange) []reviewedCost {
	var reviewed []reviewedCost
	for i, cost := range costs {
		reviewed = append(reviewed, reviewedCost{Month: cost.Month, Text: texts[i]})
	}
	return reviewed
}

// newReview describes the dry run of a catalog's text after an edit. The pool is nil unless the edit is about one.
func newReview(catalogText string, tried *impact.Impact, zone *civil.Zone, pool *catalog.Pool) *review {
	worded := report.NewApplied(tried, zone)
	r := &review{Warnings: tried.Warnings, CostNote: worded.CostNote(), Backdated: tried.At < tried.AppliedAt}
	for i, change := range tried.Changes {
		when := worded.Changes[i].When(worded.At)
		if r.Backdated {
			when = "from " + worded.Changes[i].Acts.Zoned()
		}
		actsNow := change.At == tried.At && !r.Backdated
		r.HasTimes = r.HasTimes || !actsNow && !r.Backdated
		r.Changes = append(r.Changes, newReviewedChange(change, when, actsNow))
	}
	for i, cost := range tried.Costs {
		if cost.Differs() || pool != nil && cost.Account.Key == pool.Account {
			r.Costs = append(r.Costs, reviewedCost{Month: cost.Month, Text: worded.Costs[i]})
		}
	}
	r.Billed = reviewedCosts(tried.Billed, worded.Billed)
	if len(worded.LedgerOnly) > 0 {
		r.LedgerOnly = report.LedgerOnly(worded.LedgerOnly...)
	}
	r.Digest = r.digestWith(catalogText)
	return r
}

// digestWith covers the edit, and what time alone can change: an hour may pass, or a run come too near.
// Costs drift by the second, and are left out.
func (r *review) digestWith(catalogText string) string {
	parts := append([]string{catalogText}, r.Warnings...)
	for _, change := range r.Changes {
		parts = append(parts, change.When)
	}
	return digest(strings.Join(parts, "\n"))
}
