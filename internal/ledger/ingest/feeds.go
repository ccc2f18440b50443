package ingest

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// SetSources records the sources that the daemon runs with.
func SetSources(ctx context.Context, l *ledger.Ledger, sources []*meter.Source) error {
	var feeds []meter.Feed
	for _, source := range sources {
		for _, kind := range source.Kinds() {
			feeds = append(feeds, meter.Feed{
				Source:          source.Name,
				Kind:            kind,
				DueAfterSeconds: source.DueAfter(kind),
				IntervalSeconds: source.Pace.IntervalSeconds,
				IntervalPools:   source.Pace.Pools,
			})
		}
	}
	return l.Update(ctx, func(tx *ledger.Tx) error { return tx.Store.SetFeeds(feeds) })
}

// CursorMove takes a feed's cursor from where it was read to a new place.
type CursorMove = store.CursorMove

// Resume returns a feed's stored cursor as From, and where to fetch from as To.
// A new feed starts where its pools began. While it has no pool, both are civil.Never.
func Resume(ctx context.Context, l *ledger.Ledger, source *meter.Source, kind meter.Kind) (CursorMove, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (CursorMove, error) {
		feeds, err := tx.Store.Feeds()
		if err != nil {
			return CursorMove{}, err
		}
		for _, feed := range feeds {
			if feed.Source.Key == source.Name.Key && feed.Kind == kind && feed.Cursor != civil.Never {
				return CursorMove{From: feed.Cursor, To: feed.Cursor}, nil
			}
		}
		return CursorMove{From: civil.Never, To: cursorAt(feedStart(tx, source, kind))}, nil
	})
}

func feedStart(tx *ledger.Tx, source *meter.Source, kind meter.Kind) civil.Instant {
	start := civil.Never
	if first := tx.History.After(civil.Dawn); first != nil && kind == meter.Scans {
		start = first.At
	}
	for _, pool := range tx.History.Pools() {
		if source.CoversPool(pool) && len(pool.Life) > 0 {
			start = min(start, pool.Life[0].From)
		}
	}
	return start
}

func cursorAt(t civil.Instant) civil.Instant { return max(t, civil.Earliest).Floor(civil.Minute) }

// FetchAgainFrom moves back the cursors that are past an instant.
func FetchAgainFrom(tx *ledger.Tx, from civil.Instant) error {
	return tx.Store.RewindFeeds(cursorAt(from))
}

// RecordFailure notes why a feed could not be fetched, for status to show.
func RecordFailure(ctx context.Context, l *ledger.Ledger, source *meter.Source, kind meter.Kind, cause error) error {
	return l.Update(ctx, func(tx *ledger.Tx) error { return tx.Store.FeedFailed(source.Name.Key, kind, cause.Error()) })
}
