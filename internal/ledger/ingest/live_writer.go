package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// answerWriter stores what a source has answered.
type answerWriter struct {
	*writer
	fetched Fetched
	from    meter.Provenance
	again   refetch
}

// newAnswerWriter takes all sources, in order of precedence.
func newAnswerWriter(tx *ledger.Tx, fetched Fetched, sources []*meter.Source) (*answerWriter, error) {
	w, from, err := newLiveWriter(tx, string(fetched.Source.Name.Key), sources)
	if err != nil {
		return nil, err
	}
	w.room = &meter.Room{}
	again, err := refetchOf(tx, fetched)
	return &answerWriter{writer: w, fetched: fetched, from: from, again: again}, err
}

// maxRecentSeconds bounds the memory of the facts that are kept for a pool's next live minute.
const maxRecentSeconds = 30 * civil.Minute

// spanToRead widens the span of a live answer to what rating and the next answer will need: from the start of its
// chunk, where the checkpoint is, to the end of the running hour.
func spanToRead(answered civil.Span, now civil.Instant) (span civil.Span, isLive bool) {
	if answered.From < now-maxRecentSeconds {
		return answered, false
	}
	end := max(answered.To, now+1).Ceil(civil.Hour)
	return civil.Span{From: answered.From.Floor(meter.ChunkSeconds), To: end}, true
}

// putPools stores a batch's facts of some pools, and returns the checks that those need afterwards.
func (w *answerWriter) putPools(batch *meter.Batch, pools []*catalog.Timeline) (labelChecks, error) {
	lostLabels, err := lostQueueLabels(w.Tx, batch)
	if err != nil {
		return nil, err
	}
	checks := labelChecks{}
	span, isLive := spanToRead(batch.Span, w.Now)
	askedAgain := w.askedAgain()
	atHand := batch.Around(span, askedAgain)
	facts := w.FactBatch(pools, func(*catalog.Timeline) civil.Span { return atHand })
	for _, pool := range pools {
		w.room.Reset()
		// The process keeps a live answer's facts for the next minute, unless a long hold makes them too many.
		if isLive && meter.Reach(pool, span).From >= w.Now-maxRecentSeconds {
			if err := facts.KeepRecent(w.room, pool.StoredAs, meter.Reach(pool, atHand), span.From); err != nil {
				return nil, err
			}
		}
		answer := batch.Of(pool, w.room, askedAgain)
		answered := answer.Hours()
		reach := answer.Needs(atHand)
		stored, err := w.readToWrite(facts, w.room, pool, reach, answered)
		if err != nil {
			return nil, err
		}
		checks.add(pool, batch.LabelCheck(pool, lostLabels[pool.Name.Key], meter.HasQueueUsage(stored.Blocks)))
		arriving := arrival{pool: pool, from: w.from, mode: meter.Correcting}
		if w.fetched.isBackfill() {
			arriving.backfill = answer.AsBackfill(stored.Blocks, w.from)
		}
		blocks := answer.Facts(stored.Blocks, w.from)
		if slices.ContainsFunc(blocks, stored.HasOnlyPartOf) {
			stored, err = w.readToWrite(w.Store, w.room, pool, reach, answered)
			if err != nil {
				return nil, err
			}
		}
		if err := w.mergeAll(stored, blocks, arriving); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

// askedAgain is nil for a time that is fetched for the first time.
func (w *answerWriter) askedAgain() *meter.AskedAgain {
	if !w.fetched.isBackfill() && w.again.until == civil.Dawn {
		return nil
	}
	return &meter.AskedAgain{FillsUntil: w.again.until}
}

// mergeAll has each block arrive in the same way.
func (w *answerWriter) mergeAll(stored store.Facts, blocks []meter.Block, arriving arrival) error {
	for _, block := range blocks {
		if stored.IsDamaged(block.Times()) {
			continue // These only fill gaps, and must not pass for what was lost.
		}
		arriving.block = block
		arriving.wholeHour = w.fetched.Span.Clip(block.Bounds()) == block.Bounds()
		if err := w.merge(stored, w.again.restrain(arriving)); err != nil {
			return err
		}
	}
	return nil
}
