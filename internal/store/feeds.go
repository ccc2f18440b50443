package store

import (
	"cmp"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Feeds returns the feeds that the daemon is configured with, in its order.
func (t *Tx) Feeds() ([]meter.Feed, error) {
	return query(t, "Feeds", func(scan scanner, f *meter.Feed) error {
		var name, pools string
		err := scan(&name, &f.Kind, &f.Cursor, &f.RefetchUntil, &f.DueAfterSeconds,
			&f.LastSuccess, &f.Error, &f.Warning, &f.Dropped, &f.Doubled,
			&f.IntervalSeconds, &pools, &f.LastPoll)
		f.Source = catalog.NameOf(name)
		for line := range strings.Lines(pools) {
			f.IntervalPools = append(f.IntervalPools, catalog.Key(strings.TrimSuffix(line, "\n")))
		}
		return err
	})
}

// SetFeeds makes these the configured feeds. One that leaves and comes back keeps its cursor.
func (t *Tx) SetFeeds(feeds []meter.Feed) error {
	if err := t.exec("RetireFeeds"); err != nil {
		return err
	}
	for position, f := range feeds {
		var pools strings.Builder
		for _, pool := range f.IntervalPools {
			pools.WriteString(string(pool) + "\n")
		}
		err := t.exec("PutFeed", f.Source.Key, f.Kind, f.Source.Text, position, f.DueAfterSeconds,
			f.IntervalSeconds, pools.String())
		if err != nil {
			return err
		}
	}
	return nil
}

// CursorMove takes a feed's cursor from where it was read to a new place.
type CursorMove struct{ From, To civil.Instant }

// FeedSucceeded notes a batch, and moves the cursor unless another writer has.
func (t *Tx) FeedSucceeded(batch *meter.Batch, move CursorMove, now civil.Instant) error {
	return t.exec("FeedSucceeded", batch.Source.Name.Key, batch.Kind, orNull(move.From), move.To,
		now, batch.Warning, batch.Dropped, batch.Doubled)
}

// FeedReceived notes a batch that a source sent. Its cursor is the time of its latest value.
func (t *Tx) FeedReceived(batch *meter.Batch, now civil.Instant) error {
	cursor := orNull(cmp.Or(batch.LatestStreamed, civil.Never))
	return t.exec("FeedReceived", batch.Source.Name.Key, batch.Kind, cursor, now, batch.Warning, batch.Dropped)
}

// FeedPolled notes that a poll begins.
func (t *Tx) FeedPolled(source catalog.Key, kind meter.Kind, now civil.Instant) error {
	return t.exec("FeedPolled", source, kind, now)
}

// FeedFailed notes why a fetch failed.
func (t *Tx) FeedFailed(source catalog.Key, kind meter.Kind, cause string) error {
	return t.exec("FeedFailed", source, kind, cause)
}

// RewindFeeds moves back the cursors that are past an instant, also those of sources that have left the config.
func (t *Tx) RewindFeeds(to civil.Instant) error { return t.exec("RewindFeeds", to) }

// RewindFeed is RewindFeeds for one feed.
func (t *Tx) RewindFeed(source catalog.Key, kind meter.Kind, to civil.Instant) error {
	return t.exec("RewindFeed", source, kind, to)
}

// EndRefetchAt says from when on a feed that was rewound replaces what the source said before.
func (t *Tx) EndRefetchAt(source catalog.Key, kind meter.Kind, at civil.Instant) error {
	return t.exec("EndRefetchAt", source, kind, at)
}

// SetCursor moves a feed's cursor. Unlike after RewindFeeds, what is then fetched replaces what the source said before.
func (t *Tx) SetCursor(source catalog.Key, kind meter.Kind, to civil.Instant) error {
	return t.exec("SetCursor", source, kind, to)
}
