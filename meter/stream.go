package meter

import (
	"cmp"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

const (
	// failoverMillis is how long a series' replica can be silent before another takes its place.
	failoverMillis = 90_000
	// skewSeconds is how far a sender's clock may be ahead.
	skewSeconds = civil.Minute
)

// Streamed is a part of a series that was sent to poolmeter, not yet checked.
type Streamed struct {
	Kind        Kind
	Pool, Queue string
	// Replica tells apart the senders that report the same pool and queue.
	Replica uint64
	Samples []StreamedSample // in order
}

// StreamedSample is one value. It can be Ended or Unusable.
type StreamedSample struct {
	Millis int64
	CU     catalog.MilliCU
}

// Speaker is the replica whose values count for a series, and the time of its last one.
type Speaker struct {
	Replica uint64
	Millis  int64
}

// Speakers are those of one pool's series, by kind and queue. They are stored as JSON.
type Speakers map[string]Speaker

// ScreenStream groups the good series by pool, and counts the rest in a batch for each kind. Its span covers the good values.
func ScreenStream(source *Source, all []Streamed, history *catalog.History, now civil.Instant) (map[catalog.Key][]Streamed, map[Kind]*Batch) {
	byPool, batches := map[catalog.Key][]Streamed{}, map[Kind]*Batch{}
	for _, s := range all {
		pool, raw := catalog.NameOf(s.Pool).Key, RawSeries{Pool: s.Pool, Queue: s.Queue}
		if pool != "" && !source.Covers(pool) {
			continue
		}
		if batches[s.Kind] == nil {
			batches[s.Kind] = &Batch{Source: source, Kind: s.Kind, pools: map[catalog.Key]map[catalog.Key]*Series{}}
		}
		b, count := batches[s.Kind], len(s.Samples)
		problem := b.take(raw, pool, history)
		if problem == "" {
			s.Samples = slices.DeleteFunc(slices.Clone(s.Samples), func(v StreamedSample) bool {
				return v.CU == Unusable || v.Millis/1000 < int64(civil.Earliest+2*civil.Day) || v.Millis/1000 > int64(now+skewSeconds)
			})
			if len(s.Samples) < count {
				problem = "has a value that is NaN, infinite, negative, too large or in the future"
			}
			slices.SortStableFunc(s.Samples, func(a, b StreamedSample) int { return cmp.Compare(a.Millis, b.Millis) })
			if len(s.Samples) > 0 {
				byPool[pool] = append(byPool[pool], s)
				b.Span.To = max(b.Span.To, source.streamedAt(s.Kind, s.Samples[len(s.Samples)-1].Millis))
			}
		}
		if problem != "" {
			b.Dropped++
			b.warn(raw, problem)
		}
	}
	return byPool, batches
}

// streamedAt returns a value's time as a fact. What is read at a minute's very end still belongs to that minute.
func (s *Source) streamedAt(kind Kind, millis int64) civil.Instant {
	if kind == Used {
		return civil.Instant((millis-1)/1000 - s.ShiftSeconds).Floor(civil.Minute)
	}
	return civil.Instant(millis / 1000)
}

// Hear turns one pool's screened series into facts, and updates the speakers. The latest are a speaker's newest values,
// which supersede its earlier ones. The spare ones are late or from other replicas, and only fill gaps.
func (speakers Speakers) Hear(source *Source, all []Streamed, from Provenance) (latest, spare []Block) {
	var sets [2]pointSet
	var newest int64
	for _, s := range all {
		queue := catalog.NameOf(s.Queue)
		key := s.Kind.String() + " " + string(queue.Key)
		for _, sample := range s.Samples {
			point := Point{source.streamedAt(s.Kind, sample.Millis), sample.CU, from}
			newest = max(newest, sample.Millis)
			speaker, known := speakers[key]
			speaks := !known || sample.Millis > speaker.Millis && (s.Replica == speaker.Replica || speaker.Replica == 0) || sample.Millis > speaker.Millis+failoverMillis
			switch {
			case speaks && sample.CU == Ended:
				speakers[key] = Speaker{Millis: sample.Millis}
				sets[0].put(s.Kind, queue, point)
				// A value that the minute has already stays, so the end is marked in the next one too.
				if s.Kind == Used {
					sets[0].put(s.Kind, queue, Point{point.At + civil.Minute, Ended, from})
				}
			case speaks:
				speakers[key] = Speaker{s.Replica, sample.Millis}
				sets[0].put(s.Kind, queue, point)
			// Another replica's readings would fall between the speaker's.
			case sample.CU != Ended && (s.Kind == Used || s.Replica == speaker.Replica):
				sets[1].put(s.Kind, queue, point)
			}
		}
	}
	maps.DeleteFunc(speakers, func(_ string, s Speaker) bool { return s.Millis < newest-civil.Day*1000 })
	return sets[0].blocks(), sets[1].blocks()
}

type seriesKey struct {
	kind  Kind
	queue catalog.Key
}

// pointSet gathers points in any order. Of those for one time, the last value counts.
type pointSet struct {
	series []Series
	index  map[seriesKey]int
}

func (set *pointSet) put(kind Kind, queue catalog.Name, point Point) {
	i, known := set.index[seriesKey{kind, queue.Key}]
	if !known {
		if set.index == nil {
			set.index = map[seriesKey]int{}
		}
		i = len(set.series)
		set.index[seriesKey{kind, queue.Key}], set.series = i, append(set.series, Series{Kind: kind, Queue: queue})
	}
	set.series[i].Points = append(set.series[i].Points, point)
}

func (set *pointSet) blocks() []Block {
	for i := range set.series {
		points := set.series[i].Points
		slices.Reverse(points)
		slices.SortStableFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(min(b.CU, 0), min(a.CU, 0))) })
		set.series[i].Points = slices.CompactFunc(points, func(a, b Point) bool { return a.At == b.At })
	}
	return Split(set.series)
}
