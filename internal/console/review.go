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
	// Costs are only those of the pool's account, unless the edit is shared.
	Costs    []reviewedCost
	CostNote string
	Warnings []string
	// LedgerOnly says that the platform will not follow by itself. It is empty if a driver sees to that.
	LedgerOnly string
	// Digest identifies the review. It is posted back, so that nothing is stored that the user has not seen.
	Digest string
}

type reviewedChange struct {
	catalog.Change
	When   string
	AtOnce bool
}

type reviewedCost struct {
	Month civil.Month
	Text  report.CostChange
}

// newReview describes the dry run of a catalog's text in which one pool was edited.
func newReview(catalogText string, tried *impact.Impact, pool *catalog.Pool, shared bool) *review {
	worded := report.NewApplied(tried, pool.Zone)
	r := &review{Warnings: tried.Warnings, CostNote: worded.CostNote()}
	for i, change := range tried.Changes {
		when := worded.Changes[i].When(worded.At)
		r.Changes = append(r.Changes, reviewedChange{Change: change, When: when, AtOnce: change.At == tried.At})
	}
	for i, cost := range tried.Costs {
		if cost.Account.Key == pool.Account || shared && cost.Differs() {
			r.Costs = append(r.Costs, reviewedCost{Month: cost.Month, Text: worded.Costs[i]})
		}
	}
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
