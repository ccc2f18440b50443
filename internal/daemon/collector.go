package daemon

import (
	"cmp"
	"context"
	"errors"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

const (
	// A range is fetched in parts of about this many values, and of at most a day: Prometheus refuses 11,000 points a series.
	valuesPerPart    = 500_000
	maxPartMinutes   = 24 * 60
	firstPartMinutes = 5

	// settleSeconds is how long a source may take to show all that it read at an instant: a scrape can still be under way.
	// The cursor stays before a younger minute, so that the next pass reads it once more.
	settleSeconds = 30
)

// Collector fetches one kind of fact from one source into the ledger.
type Collector struct {
	Source *meter.Source
	Kind   meter.Kind

	ledger      *ledger.Ledger
	sources     []*meter.Source
	partMinutes int64
	mostSeries  int
}

// Collectors returns one for each kind of fact that each source has. The sources are in order of precedence.
func Collectors(l *ledger.Ledger, sources []*meter.Source) []*Collector {
	var collectors []*Collector
	for _, source := range sources {
		if source.Poller == nil {
			continue
		}
		for _, kind := range source.Kinds() {
			collectors = append(collectors, &Collector{source, kind, l, sources, firstPartMinutes, 0})
		}
	}
	return collectors
}

// dueBefore returns the end of the facts that can be fetched at t.
func (c *Collector) dueBefore(t civil.Instant) civil.Instant {
	return t.Add(-c.Source.DueAfter(c.Kind)).Floor(civil.Minute) + civil.Minute
}

// CatchUp fetches from the stored cursor up to now. Closing stop ends it after the part in hand.
func (c *Collector) CatchUp(ctx context.Context, stop <-chan struct{}) (total ledger.Recorded, err error) {
	// ahead is where to go on from while something unfinished or unsettled holds the cursor back.
	for now, ahead := c.ledger.Now(), civil.Dawn; ; {
		move, err := c.ledger.Resume(ctx, c.Source, c.Kind)
		wanted := civil.Span{From: max(move.To, ahead), To: c.dueBefore(now)}
		if err != nil || wanted.Empty() {
			return total, err
		}
		fetched, err := c.fetch(ctx, wanted)
		if err != nil {
			return total, errors.Join(err, c.ledger.RecordFailure(ctx, c.Source, c.Kind, err))
		}
		settled := c.dueBefore(min(now, cmp.Or(fetched.Answer.AsOf, now)) - settleSeconds)
		open := cmp.Or(fetched.Answer.OpenFrom, civil.Never).Floor(civil.Minute)
		if wanted.From == move.To {
			move.To = max(move.To, min(fetched.Span.To, settled, open))
		}
		if move.To < fetched.Span.To {
			ahead = fetched.Span.To
		}
		fetched.Move = &move
		if err := c.record(ctx, fetched, &total); err != nil || fetched.Span.To >= min(wanted.To, c.dueBefore(cmp.Or(fetched.Answer.AsOf, now))) {
			return total, err
		}
		select {
		case <-stop:
			return total, nil
		default:
		}
	}
}

// Backfill fetches the due part of span again. It leaves the cursor alone.
func (c *Collector) Backfill(ctx context.Context, span civil.Span) (total ledger.Recorded, err error) {
	span = span.Widen(civil.Minute).Clip(civil.Until(c.dueBefore(c.ledger.Now())))
	for !span.Empty() {
		fetched, err := c.fetch(ctx, span)
		if err != nil || fetched.Span.Empty() {
			return total, err
		}
		if err := c.record(ctx, fetched, &total); err != nil {
			return total, err
		}
		span.From = fetched.Span.To
	}
	return total, nil
}

// fetch asks for the first part of span, and sizes the next part by the answer.
func (c *Collector) fetch(ctx context.Context, span civil.Span) (ledger.Fetched, error) {
	span.To = min(span.To, span.From.Add(c.partMinutes*civil.Minute))
	answer, err := c.Source.Fetch(ctx, c.Kind, span)
	if err != nil {
		// The part may have been too large for the source.
		c.partMinutes = max(2, c.partMinutes/4)
		return ledger.Fetched{}, err
	}
	// An empty answer says nothing of the next: the source's records may begin there.
	listed, err := c.listedSeries(ctx)
	if err != nil {
		return ledger.Fetched{}, err
	}
	c.mostSeries = max(c.mostSeries, len(answer.Series))
	c.partMinutes = min(max(2, valuesPerPart/int64(max(c.mostSeries, listed)+1)), 8*c.partMinutes, maxPartMinutes)
	if answer.AsOf != 0 {
		// What a source says of its own future is a guess.
		span.To = max(span.From, min(span.To, c.dueBefore(answer.AsOf)))
	}
	return ledger.Fetched{Source: c.Source, Kind: c.Kind, Span: span, Answer: answer}, nil
}

// listedSeries is how many series the catalog leads one to expect in an answer.
func (c *Collector) listedSeries(ctx context.Context) (count int, err error) {
	history, err := c.ledger.Catalog(ctx)
	if err != nil || c.Kind == meter.Scans {
		return 0, err
	}
	now := c.ledger.Now()
	for _, pool := range history.Pools() {
		if phase := pool.At(now); phase != nil && c.Source.Covers(pool.Name.Key) {
			if count++; c.Kind == meter.Used {
				count += max(0, len(phase.Pool.Queues)-1)
			}
		}
	}
	return count, nil
}

func (c *Collector) record(ctx context.Context, fetched ledger.Fetched, total *ledger.Recorded) error {
	recorded, err := c.ledger.Record(ctx, fetched, c.sources)
	if err == nil {
		total.Add(recorded)
	}
	return err
}
