package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// rewindMarginSeconds covers a smaller error that the clock had before, and a fetch that was under way.
const rewindMarginSeconds = civil.Hour

// RewindFutureCursors moves back the cursors that a clock which was ahead has left in the future.
// rightUntil is the last time at which the clock was surely right.
func RewindFutureCursors(tx *ledger.Tx, sources []*meter.Source, rightUntil civil.Instant) error {
	feeds, err := tx.Store.Feeds()
	if err != nil {
		return err
	}
	isFuture := func(t civil.Instant) bool { return t != civil.Never && t > tx.Now+ledger.ClockToleranceSeconds }
	for _, feed := range feeds {
		if isFuture(feed.RefetchUntil) {
			if err := tx.Store.EndRefetchAt(feed.Source.Key, feed.Kind, cursorAt(rightUntil)); err != nil {
				return err
			}
		}
		if !isFuture(feed.Cursor) {
			continue
		}
		var source *meter.Source // nil if the daemon no longer has it
		if i := slices.IndexFunc(sources, func(s *meter.Source) bool { return s.Name.Key == feed.Source.Key }); i >= 0 {
			source = sources[i]
		}
		if err := rewindFutureCursor(tx, feed, source, rightUntil); err != nil {
			return err
		}
	}
	return nil
}

func rewindFutureCursor(tx *ledger.Tx, feed meter.Feed, source *meter.Source, rightUntil civil.Instant) error {
	cursor := rightUntil.Add(-feed.DueAfterSeconds - rewindMarginSeconds)
	if source == nil {
		return tx.Store.SetCursor(feed.Source.Key, feed.Kind, cursorAt(cursor))
	}
	// Not even a clock that is before the pools' beginning may have earlier usage fetched.
	start := min(feedStart(tx, source, feed.Kind), feed.Cursor)
	if err := tx.Store.SetCursor(feed.Source.Key, feed.Kind, cursorAt(max(cursor, start))); err != nil {
		return err
	}
	keepsSeconds, limited := source.KeepsSeconds[feed.Kind]
	if !limited {
		return nil
	}
	// The cursor has skipped what the source would have forgotten by then, which may include a backlog.
	return tx.Store.RewindFeed(feed.Source.Key, feed.Kind, cursorAt(max(tx.Now.Add(-keepsSeconds), start)))
}

// DropFutureFacts removes what was fetched or read from a driver for times that have not come. Values that were sent
// or imported stay: their times are not from this clock.
func DropFutureFacts(tx *ledger.Tx, sources []*meter.Source) error {
	origins, err := tx.Store.LiveOrigins()
	if err != nil {
		return err
	}
	asked := map[meter.OriginID]bool{}
	for _, origin := range origins {
		sends := func(source *meter.Source) bool { return string(source.Name.Key) == origin.Name && source.Poller == nil }
		asked[origin.ID] = !slices.ContainsFunc(sources, sends)
	}
	w, err := newWriter(tx, sources)
	if err != nil {
		return err
	}
	// This clock may be a little behind. Only a cursor that is past this time goes back for what is dropped.
	future := tx.Now + ledger.ClockToleranceSeconds
	isGuess := func(point meter.Point) bool { return point.At > future && asked[point.Origin] }
	for _, pool := range tx.History.Pools() {
		hours, err := tx.Store.FactHours(pool.StoredAs, civil.Since(future))
		if err != nil {
			return err
		}
		for _, hour := range hours {
			if err := w.dropPoints(pool, hour, isGuess); err != nil && !store.IsDamage(err) {
				return err
			}
		}
	}
	_, err = w.markChanged()
	return err
}

func (w *writer) dropPoints(pool *catalog.Timeline, hour civil.Instant, unwanted func(meter.Point) bool) error {
	kept := meter.Block{Hour: hour}
	stored, err := w.Store.Facts(pool.StoredAs, kept.Bounds())
	if err != nil {
		return err
	}
	for _, series := range stored.Hour(hour).Series {
		series.Points = slices.DeleteFunc(slices.Clone(series.Points), unwanted)
		if len(series.Points) > 0 {
			kept.Series = append(kept.Series, series)
		}
	}
	if kept.PointCount() == stored.Hour(hour).PointCount() {
		return nil
	}
	w.noteAllChanged(pool, kept.Bounds())
	return w.Store.PutHour(stored, kept)
}
