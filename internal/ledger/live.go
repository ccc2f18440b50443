package ledger

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// maxReplay is how far back, in seconds, a source is asked without being told to.
const maxReplay = 35 * civil.Day

func replayFrom(began, now civil.Instant) civil.Instant {
	return max(began, now-maxReplay).Floor(civil.Minute)
}

// SetSources records the sources that the daemon runs with.
func (l *Ledger) SetSources(ctx context.Context, sources []*meter.Source) error {
	var feeds []meter.Feed
	for _, source := range sources {
		for _, kind := range source.Kinds() {
			feeds = append(feeds, meter.Feed{Source: source.Name, Kind: kind, DueAfterSeconds: source.DueAfter(kind)})
		}
	}
	return l.write(ctx, func(s *session) error { return s.tx.SetFeeds(feeds) })
}

// CursorMove takes a feed's cursor from where it was read to a new place.
type CursorMove = store.CursorMove

// Resume returns a feed's stored cursor as From, and where to fetch from as To. A new feed starts where its pools began.
// While it has no pool, both are civil.Never.
func (l *Ledger) Resume(ctx context.Context, source *meter.Source, kind meter.Kind) (CursorMove, error) {
	return read(ctx, l, func(s *session) (CursorMove, error) {
		feeds, err := s.tx.Feeds()
		for _, feed := range feeds {
			if feed.Source.Key == source.Name.Key && feed.Kind == kind && feed.Cursor != civil.Never {
				return CursorMove{From: feed.Cursor, To: feed.Cursor}, nil
			}
		}
		began := civil.Never
		if first := s.history.After(civil.Dawn); first != nil && kind == meter.Scans {
			began = first.At
		}
		for _, pool := range s.history.Pools() {
			if recent := pool.Life.Clip(civil.Since(s.now - maxReplay)); source.Covers(pool.Name.Key) && len(recent) > 0 {
				began = min(began, recent[0].From)
			}
		}
		return CursorMove{From: civil.Never, To: replayFrom(began, s.now)}, err
	})
}

// Fetched is a source's answer about the facts in a span of whole minutes.
type Fetched struct {
	Source *meter.Source
	Kind   meter.Kind
	Span   civil.Span
	Answer meter.Answer
	// Move is nil for a backfill, which leaves the feed alone.
	Move *CursorMove
}

// Recorded is what became of an answer.
type Recorded struct {
	meter.Counts
	Dropped, Doubled int64
	Warning          string
}

// Add adds the counts of another answer.
func (r *Recorded) Add(o Recorded) {
	r.Counts.Add(o.Counts)
	r.Dropped, r.Doubled, r.Warning = r.Dropped+o.Dropped, r.Doubled+o.Doubled, cmp.Or(r.Warning, o.Warning)
}

// Record stores the good series of an answer and moves the cursor, both or neither. sources are all of them, in their order.
func (l *Ledger) Record(ctx context.Context, fetched Fetched, sources []*meter.Source) (recorded Recorded, err error) {
	err = l.write(ctx, func(s *session) error {
		w, from, err := s.newLiveWriter(string(fetched.Source.Name.Key), sources)
		if err != nil {
			return err
		}
		batch := meter.Screen(fetched.Source, fetched.Kind, fetched.Span, fetched.Answer, s.history)
		if err := w.putBatch(batch, from); err != nil {
			return err
		}
		if _, err := w.markTouched(); err != nil {
			return err
		}
		recorded = Recorded{w.counts, batch.Dropped, batch.Doubled, batch.Warning}
		if fetched.Move == nil {
			return nil
		}
		return s.tx.FeedSucceeded(batch, *fetched.Move, s.now)
	})
	return recorded, err
}

func (w *factWriter) putBatch(batch *meter.Batch, from meter.Provenance) error {
	if batch.Kind == meter.Scans {
		return w.putScans(batch.Scans, from)
	}
	pools := slices.DeleteFunc(slices.Clone(w.history.Pools()), func(pool *catalog.Timeline) bool { return !batch.Concerns(pool) })
	return w.eachPreloaded(pools, func(*catalog.Timeline) civil.Span { return batch.Span }, func(pool *catalog.Timeline) error {
		stored, err := w.tx.Blocks(pool.Name.Key, meter.Reach(pool, batch.Span))
		if store.IsDamage(err) {
			batch.DropPool(pool, err)
			return nil
		} else if err != nil {
			return err
		}
		for _, block := range batch.Facts(pool, stored, from) {
			if err := w.put(pool, stored, block, from, meter.Correcting, batch.Span.Clip(block.Bounds()) == block.Bounds()); err != nil {
				return err
			}
		}
		return nil
	})
}

// sealAfterSeconds is how long after an hour's last minute was due it may still be read again.
const sealAfterSeconds = civil.Minute

// Seal packs the hours that the sources have finished with, each into one piece. It changes no fact.
func (l *Ledger) Seal(ctx context.Context) error {
	for {
		sealed, err := change(ctx, l, (*session).sealSome)
		if err != nil || sealed == 0 {
			return err
		}
	}
}

func (s *session) sealSome() (sealed int, err error) {
	feeds, err := s.tx.Feeds()
	if err != nil {
		return 0, err
	}
	hours, err := s.tx.Unsealed(s.now.Add(-max(lagOf(feeds), civil.Minute)-sealAfterSeconds).Floor(civil.Hour), poolsAtOnce)
	if err != nil {
		return 0, err
	}
	if err := s.tx.Preload(hours); err != nil {
		return 0, err
	}
	for pool, hour := range hours {
		blocks, err := s.tx.Blocks(pool, hour)
		if store.IsDamage(err) || err == nil && blocks[0].Sealed {
			continue // Rating and verify report it.
		} else if err != nil {
			return 0, err
		}
		if err := s.tx.PutBlock(pool, blocks[0], blocks[0]); err != nil {
			return 0, err
		}
		sealed++
	}
	return sealed, nil
}

// RecordFailure notes why a feed could not be fetched, for status to show.
func (l *Ledger) RecordFailure(ctx context.Context, source *meter.Source, kind meter.Kind, cause error) error {
	return l.write(ctx, func(s *session) error { return s.tx.FeedFailed(source.Name.Key, kind, cause.Error()) })
}
