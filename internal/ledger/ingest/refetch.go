package ingest

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

// refetch is the time that a feed fetches once more, for a backdated pool or for what a wrong clock has skipped. Unlike
// a backfill, that only fills gaps: the source may have thinned out its old data, and some may have been retracted.
type refetch struct {
	until  civil.Instant
	source catalog.Key
	// retracted has the retractions of a pool's time, cut to end by until.
	retracted map[catalog.Key][]meter.Retraction
}

// refetchOf returns the refetch that an answer is part of. For any other answer it ends at civil.Dawn.
func refetchOf(tx *ledger.Tx, fetched Fetched) (refetch, error) {
	r := refetch{until: civil.Dawn, source: fetched.Source.Name.Key, retracted: map[catalog.Key][]meter.Retraction{}}
	if fetched.isBackfill() {
		return r, nil
	}
	feeds, err := tx.Store.Feeds()
	if err != nil {
		return r, err
	}
	for _, feed := range feeds {
		isOwn := feed.Source.Key == r.source && feed.Kind == fetched.Kind
		if isOwn && feed.RefetchUntil != civil.Never && fetched.Span.From < feed.RefetchUntil {
			r.until = feed.RefetchUntil
		}
	}
	if r.until == civil.Dawn {
		return r, nil
	}
	retractions, err := tx.Store.Retractions()
	for _, retraction := range retractions {
		retraction.Span = retraction.Span.Clip(civil.Until(r.until))
		if retraction.Import == 0 && retraction.Span.Overlaps(fetched.Span) {
			pool := tx.History.CurrentPoolName(catalog.Name{Key: retraction.Pool}).Key
			r.retracted[pool] = append(r.retracted[pool], retraction)
		}
	}
	return r, err
}

// restrain leaves out what was retracted, and keeps the source's earlier values in the hours that are refetched.
func (r refetch) restrain(arriving arrival) arrival {
	if arriving.block.Bounds().To <= r.until {
		arriving.mode = meter.Filling
	}
	for _, retraction := range r.retracted[arriving.pool.Name.Key] {
		arriving.block = retraction.Spared(arriving.block, r.source, arriving.pool.QueueAliases)
	}
	return arriving
}
