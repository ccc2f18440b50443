package meter

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// maxSkewSeconds is how far a sender's clock may be ahead.
const maxSkewSeconds = civil.Minute

// Streamed is a part of a series that was sent to poolmeter, not yet checked.
type Streamed struct {
	Kind        Kind
	Pool, Queue string
	// ExportedQueue is as in a RawSeries.
	ExportedQueue string
	// Replica tells apart the senders that report the same pool and queue.
	Replica uint64
	Samples []StreamedSample // in order
}

// StreamedSample is one value. It can be Ended or Unusable.
type StreamedSample struct {
	Millis int64
	CU     catalog.MilliCU
}

// ScreenStream groups the good series by pool, and counts the rest in a batch for each kind.
// A batch's span is the minutes of its good samples, up to an hour of them.
func ScreenStream(
	source *Source, all []Streamed, history *catalog.History, now civil.Instant,
) (map[catalog.Key][]Streamed, map[Kind]*Batch) {
	byPool := map[catalog.Key][]Streamed{}
	batches := map[Kind]*Batch{}
	for _, series := range all {
		pool := source.findPool(series.Pool, history)
		if pool.ignored {
			continue
		}
		if batches[series.Kind] == nil {
			batches[series.Kind] = newBatch(source, series.Kind)
		}
		batch := batches[series.Kind]
		timeline := pool.timeline
		byQueue := batch.pools[pool.key]
		if _, problem := byQueue.seriesFor(pool, series.Queue); problem != "" {
			batch.drop(series.Pool, series.Queue, problem)
			continue
		}
		batch.pools[pool.key] = byQueue
		usable := usableSamples(series.Samples, now)
		if len(usable) < len(series.Samples) {
			batch.drop(series.Pool, series.Queue, "has a value that is NaN, infinite, negative, too large or in the future")
		}
		count := len(usable)
		usable = slices.DeleteFunc(usable, func(sample StreamedSample) bool {
			at := source.streamedAt(series.Kind, sample.Millis)
			return series.Kind == Actual && batch.isImplausible(timeline, at, sample.CU)
		})
		if len(usable) < count {
			batch.drop(series.Pool, series.Queue, tooLargeForPool)
		}
		if len(usable) == 0 {
			continue
		}
		series.Samples = usable
		byPool[pool.key] = append(byPool[pool.key], series)
		batch.noteStreamed(timeline, series)
	}
	return byPool, batches
}

// noteStreamed extends the batch over a screened series.
func (b *Batch) noteStreamed(pool *catalog.Timeline, series Streamed) {
	first := b.Source.streamedAt(b.Kind, series.Samples[0].Millis)
	last := b.Source.streamedAt(b.Kind, series.Samples[len(series.Samples)-1].Millis)
	minutes := civil.Span{From: first, To: last + 1}.Widen(civil.Minute)
	b.Span = minutes.Hull(cmp.Or(b.Span, minutes))
	// However far apart a request's samples are, a pool's labels are judged by its latest minutes.
	b.Span.From = max(b.Span.From, b.Span.To-civil.Hour)
	b.LatestStreamed = max(b.LatestStreamed, last)
	b.noteRenamed(pool, series.Queue, series.ExportedQueue, last)
}

// usableSamples returns, in order, the samples whose value and time can be stored.
func usableSamples(samples []StreamedSample, now civil.Instant) []StreamedSample {
	// The margin leaves room for a source's shift.
	allowed := civil.Span{From: civil.Earliest + 2*civil.Day, To: now + maxSkewSeconds + 1}
	usable := slices.DeleteFunc(slices.Clone(samples), func(sample StreamedSample) bool {
		return sample.CU == Unusable || !allowed.Contains(civil.Instant(sample.Millis/1000))
	})
	slices.SortStableFunc(usable, func(a, b StreamedSample) int { return cmp.Compare(a.Millis, b.Millis) })
	return usable
}

// TimesOf spans the times that a series' samples have as facts.
func (s *Source) TimesOf(series Streamed) civil.Span {
	var times civil.Span
	for _, sample := range series.Samples {
		at := s.streamedAt(series.Kind, sample.Millis)
		second := civil.Span{From: at, To: at + 1}
		times = second.Hull(cmp.Or(times, second))
	}
	return times
}

// streamedAt returns a sample's time as a fact.
func (s *Source) streamedAt(kind Kind, millis int64) civil.Instant {
	if kind == Used {
		return civil.Instant(minuteStart(millis)/1000 - s.ShiftSeconds)
	}
	return civil.Instant(millis / 1000)
}
