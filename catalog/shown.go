package catalog

import (
	"slices"

	"poolmeter/catalog/civil"
)

// This file limits a history to what one caller may know of. Rating still sees all of it, so no cost changes.

// shownNames are the accounts, with their pools, and the single pools that a caller may know of.
type shownNames struct{ accounts, pools []Name }

// Showing returns the history for a caller who may know of only some accounts and pools.
// Its FindAccount and FindPool treat any other as unknown, and suggest no other.
func (h *History) Showing(accounts, pools []Name) *History {
	limited := *h
	limited.shown = &shownNames{accounts: accounts, pools: pools}
	return &limited
}

// ShowsAccount reports whether the caller may know of an account, by any of its names.
func (h *History) ShowsAccount(key Key) bool {
	isSame := func(shown Name) bool { return h.AccountKey(shown.Key) == h.AccountKey(key) }
	return h.shown == nil || slices.ContainsFunc(h.shown.accounts, isSame)
}

// ShownAccounts is Accounts without those that the caller may not know of.
func (h *History) ShownAccounts() []Key {
	return slices.DeleteFunc(h.Accounts(), func(key Key) bool { return !h.ShowsAccount(key) })
}

// ShownTime returns the time in which a pool is the caller's. It is empty for a nil pool.
func (h *History) ShownTime(pool *Timeline) civil.Set {
	if pool == nil {
		return nil
	}
	isNamed := func(name Name) bool { return pool.KnownAs(name.Key) }
	if h.shown == nil || slices.ContainsFunc(h.shown.pools, isNamed) {
		return civil.NewSet(civil.Since(civil.Dawn))
	}
	var spans []civil.Span
	for _, tenure := range pool.Tenures {
		if h.ShowsAccount(tenure.Account) {
			spans = append(spans, tenure.Span)
		}
	}
	return civil.NewSet(spans...)
}

// ShowsThroughout reports whether a pool is the caller's in all of a span.
func (h *History) ShowsThroughout(pool *Timeline, span civil.Span) bool {
	return h.shown == nil || h.ShownTime(pool).SecondsIn(span) == span.Seconds()
}

// ShowsAt reports whether a pool is the caller's at an instant.
func (h *History) ShowsAt(pool *Timeline, t civil.Instant) bool {
	return h.ShowsThroughout(pool, civil.Span{From: t, To: t + 1})
}

func (h *History) showsPool(pool *Timeline) bool { return h.ShownPart(pool) != nil }

// ShownPart returns a pool as if it existed only while it is the caller's, or nil if it never does.
// That is for showing its settings and its use. Costs must come from the whole timeline.
func (h *History) ShownPart(pool *Timeline) *Timeline {
	if h.ShowsThroughout(pool, civil.Since(civil.Dawn)) {
		return pool
	}
	part := *pool
	part.Only = h.ShownTime(pool)
	part.Phases = nil
	for _, phase := range pool.Phases {
		for _, span := range part.Only.Clip(phase.Span) {
			phase.Span = span
			part.Phases = append(part.Phases, phase)
		}
	}
	if len(part.Phases) == 0 {
		return nil
	}
	if newestOwner := pool.Tenures[len(pool.Tenures)-1].Account; !h.ShowsAccount(newestOwner) {
		part.Driver = Name{}
		part.Prices = nil
		part.VendorID = ""
	}
	return part.Rewritten(func(*Phase) {})
}

// whereMissing words where a name was not found. For a limited caller it is true of a forbidden name too.
func (h *History) whereMissing() string {
	if h.shown == nil {
		return "in the catalog"
	}
	return "in the part of the catalog that you have access to"
}
