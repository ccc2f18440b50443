package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
)

// A large import merges its hours into those of a snapshot, and must start again if another write changes one of them.
// So it holds back the hours that others are likely to write, and merges those as it publishes.
const (
	// liveSeconds is how far back live sources usually write.
	liveSeconds = 2 * civil.Hour
	// maxHeldBackValues keeps publishing short.
	maxHeldBackValues = 250_000
)

// contestedHours has, by the name that a pool is stored under, the time that others wrote during earlier tries.
type contestedHours map[catalog.Key]civil.Set

// draftedHours sorts the hours of one try. A nil one stands for a try that needs no draft.
type draftedHours struct {
	contested contestedHours
	liveSince civil.Instant

	drafted        map[catalog.Key][]civil.Span
	heldBack       []arrival
	heldBackValues int64
}

func newDraftedHours(contested contestedHours, now civil.Instant) *draftedHours {
	return &draftedHours{contested: contested, liveSince: now - liveSeconds, drafted: map[catalog.Key][]civil.Span{}}
}

// holdBack keeps an hour for later, or else notes that it is drafted.
func (h *draftedHours) holdBack(arriving arrival) bool {
	if h == nil {
		return false
	}
	key := arriving.pool.StoredAs
	hour := arriving.block.Bounds()
	isContested := hour.To > h.liveSince || h.contested[key].Overlaps(hour)
	if isContested && h.heldBackValues < maxHeldBackValues || h.followsHeldBack(arriving) {
		h.heldBack = append(h.heldBack, arriving)
		h.heldBackValues += arriving.block.PointCount()
		return true
	}
	h.noteDrafted(key, hour)
	return false
}

// noteDrafted joins hours that follow each other, since there can be millions.
func (h *draftedHours) noteDrafted(key catalog.Key, hour civil.Span) {
	spans := h.drafted[key]
	if last := len(spans) - 1; last >= 0 && spans[last].To == hour.From {
		spans[last].To = hour.To
		return
	}
	h.drafted[key] = append(spans, hour)
}

// followsHeldBack is true for the same hour from a later file, which must not be merged before it.
func (h *draftedHours) followsHeldBack(arriving arrival) bool {
	if len(h.heldBack) == 0 {
		return false
	}
	last := h.heldBack[len(h.heldBack)-1]
	return last.pool == arriving.pool && last.block.Hour == arriving.block.Hour
}

// clashWith reports whether others have changed a drafted hour. If so, the next try holds back what they changed.
func (h *draftedHours) clashWith(meanwhile store.Changes) bool {
	if h == nil {
		return false
	}
	clashes := false
	for key, hours := range h.drafted {
		changed := meanwhile.Under(key)
		if len(changed) > 0 && slices.ContainsFunc(hours, changed.Overlaps) {
			h.contested[key] = h.contested[key].With(changed...)
			clashes = true
		}
	}
	return clashes
}
