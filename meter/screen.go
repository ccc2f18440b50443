package meter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Batch is an Answer after screening: what one source said of one kind over a span of whole minutes.
type Batch struct {
	Source *Source
	Kind   Kind
	Span   civil.Span
	// Dropped counts the series that were left out, whole or in part. Doubled counts those that repeat another.
	Dropped, Doubled int64
	// Warning describes the first of them.
	Warning string
	Scans   []Scan

	repeats bool
	pools   map[catalog.Key]map[catalog.Key]*Series
}

// Screen keeps the good series of an answer, and counts the rest.
func Screen(source *Source, kind Kind, span civil.Span, answer Answer, history *catalog.History) *Batch {
	b := &Batch{Source: source, Kind: kind, Span: span, repeats: answer.Repeats, pools: map[catalog.Key]map[catalog.Key]*Series{}}
	for _, raw := range answer.Series {
		if pool := catalog.NameOf(raw.Pool).Key; pool == "" || source.Covers(pool) {
			if problem := b.take(raw, pool, history); problem != "" {
				b.Dropped++
				b.warn(raw, problem)
			}
		}
	}
	for _, scan := range answer.Scans {
		err := scan.Priced(history)
		if scan.JobID == "" || scan.Bytes < 0 || scan.Bytes > MaxScanBytes {
			err = errors.New("it has no id, or a size below 0 or above 1 PiB")
		}
		if err == nil {
			b.Scans = append(b.Scans, scan)
		} else if scan.Status.Pays() {
			b.Dropped, b.Warning = b.Dropped+1, cmp.Or(b.Warning, fmt.Sprintf("job %s: %v", catalog.Quote(scan.JobID), err))
		}
	}
	return b
}

// DropPool notes that a pool's series could not be stored.
func (b *Batch) DropPool(pool *catalog.Timeline, cause error) {
	b.Dropped += max(1, int64(len(b.pools[pool.Name.Key])))
	b.Warning = cmp.Or(b.Warning, fmt.Sprintf("pool %s: %v", catalog.Quote(pool.Name.Text), cause))
}

func (b *Batch) warn(raw RawSeries, problem string) {
	if b.Warning == "" {
		b.Warning = fmt.Sprintf("the series of pool %s, queue %s %s", catalog.Quote(raw.Pool), catalog.Quote(raw.Queue), problem)
	}
}

// take adds what it can of a series, and says why if that is not all.
func (b *Batch) take(raw RawSeries, pool catalog.Key, history *catalog.History) (problem string) {
	if pool == "" {
		return "has no pool label"
	}
	if history.Pool(pool) == nil {
		return "names a pool that is not in the catalog"
	}
	var queue catalog.Name
	if raw.Queue != "" {
		var err error
		if queue, err = catalog.ParseQueueName(raw.Queue); err != nil {
			return "has a queue name that " + err.Error()
		}
	}
	if b.pools[pool] == nil {
		b.pools[pool] = map[catalog.Key]*Series{}
	}
	series := b.pools[pool][queue.Key]
	if series == nil {
		if queue.Key != "" && QueueCount(b.pools[pool]) >= catalog.MaxQueuesPerPool {
			return fmt.Sprintf("is over the limit of %d queues in a pool", catalog.MaxQueuesPerPool)
		}
		series = &Series{Kind: b.Kind, Queue: queue, Points: make([]Point, 0, len(raw.Points))}
		b.pools[pool][queue.Key] = series
	}
	earlier := len(series.Points)
	for _, point := range raw.Points {
		if point.CU == Unusable {
			problem = cmp.Or(raw.Problem, "has a value that is NaN, infinite, negative or too large")
		}
		if b.Kind == Used {
			point.At = point.At.Floor(civil.Minute)
		}
		if b.Span.Contains(point.At) {
			series.Points = append(series.Points, Point{At: point.At, CU: point.CU})
		}
	}
	series.Queue = series.Queue.Respell(queue)
	if keepLargest(series) && earlier > 0 {
		b.Doubled++
		b.warn(raw, "is in the answer more than once; the largest value counts, never the sum")
	}
	return problem
}

// keepLargest sorts the points and leaves one for each time. It reports whether any had to go.
func keepLargest(series *Series) bool {
	slices.SortFunc(series.Points, func(a, b Point) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(b.CU, a.CU)) })
	count := len(series.Points)
	series.Points = slices.CompactFunc(series.Points, func(a, b Point) bool { return a.At == b.At })
	return len(series.Points) < count
}

// Concerns reports whether the batch says anything of a pool, if only by its silence.
func (b *Batch) Concerns(pool *catalog.Timeline) bool {
	silenceCounts := b.repeats || b.zeroWhenAbsent()
	return b.pools[pool.Name.Key] != nil || silenceCounts && b.Source.Covers(pool.Name.Key) && pool.Life.Overlaps(b.Span)
}

func (b *Batch) zeroWhenAbsent() bool { return b.Source.AbsentIsZero && b.Kind == Used }

// Facts returns what the batch adds to a pool: its values, and the ends of the series that left the answer.
// The stored blocks must cover the Reach of the batch's span.
func (b *Batch) Facts(pool *catalog.Timeline, stored []Block, from Provenance) []Block {
	answered := b.pools[pool.Name.Key]
	holdsPool := make([]bool, b.Span.Seconds()/civil.Minute)
	facts := make([]Series, 0, len(answered)+1)
	for _, series := range answered {
		facts = append(facts, *series)
		for _, point := range series.Points {
			holdsPool[(point.At-b.Span.From)/civil.Minute] = true
		}
	}
	if b.zeroWhenAbsent() && answered[""] == nil {
		facts = append(facts, Series{Kind: b.Kind})
	}
	slices.SortFunc(facts, CompareSeries)
	for _, block := range stored {
		for _, series := range block.Series {
			if i, found := slices.BinarySearchFunc(facts, series, CompareSeries); !found && series.Kind == b.Kind {
				facts = slices.Insert(facts, i, Series{Kind: b.Kind, Queue: series.Queue})
			}
		}
	}
	for i := range facts {
		standsUntil := civil.Dawn
		if last := b.lastBefore(stored, facts[i]); last != nil && last.Origin == from.Origin && last.CU != Ended {
			standsUntil = heldUntil(pool, last.At)
		}
		facts[i].Points = b.complete(pool, &facts[i], holdsPool, standsUntil, from)
	}
	return Split(facts)
}

func heldUntil(pool *catalog.Timeline, t civil.Instant) civil.Instant {
	return t.Add(pool.Near(t).HoldSeconds)
}

// lastBefore returns a series' last stored fact before the batch, or nil.
func (b *Batch) lastBefore(stored []Block, series Series) *Point {
	for _, block := range slices.Backward(stored) {
		if i, found := slices.BinarySearchFunc(block.Series, series, CompareSeries); found {
			if count := block.Series[i].countBefore(b.Span.From); count > 0 {
				return &block.Series[i].Points[count-1]
			}
		}
	}
	return nil
}

// complete walks a series through the batch's minutes, and fills in what its absence means.
func (b *Batch) complete(pool *catalog.Timeline, series *Series, holdsPool []bool, standsUntil civil.Instant, from Provenance) []Point {
	points, rest := make([]Point, 0, len(series.Points)+1), series.Points
	for i, held := range holdsPool {
		point := Point{At: b.Span.From.Add(int64(i) * civil.Minute), Provenance: from}
		idle := !held && b.zeroWhenAbsent() && pool.At(point.At) != nil
		// A reading can be at any second of its minute. A series with an unusable value has not left, so its last good one stands on.
		answered := false
		for ; len(rest) > 0 && rest[0].At < point.At+civil.Minute; rest = rest[1:] {
			if answered = true; rest[0].CU != Unusable {
				points, standsUntil = append(points, Point{rest[0].At, rest[0].CU, from}), heldUntil(pool, rest[0].At)
			}
		}
		switch {
		case answered:
			continue
		case idle && series.Queue.Key == "":
			point.CU = Absent
		case (held || idle || b.repeats) && point.At < standsUntil:
			point.CU = Ended
		default:
			continue
		}
		points, standsUntil = append(points, point), civil.Dawn
		if point.CU != Ended {
			standsUntil = heldUntil(pool, point.At)
		}
	}
	return points
}
