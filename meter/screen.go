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
	// LatestStreamed is the time of the latest good sample that a source sent, or zero.
	LatestStreamed civil.Instant
	// Implausible has a fault for each pool with a reading that was dropped as too large.
	Implausible map[catalog.Key]Fault

	lookbackSeconds int64 // see Answer
	pointsPerMinute int   // see Answer
	pools           map[catalog.Key]seriesByQueue
	renamed         map[catalog.Key]catalog.Name // by pool, a queue whose label was renamed
}

// seriesByQueue holds one pool's series, in order. The empty key stands for the whole pool, and so comes first.
type seriesByQueue []answeredSeries

// find returns the place that a queue has, or would have.
func (all seriesByQueue) find(queue catalog.Key) (at int, found bool) {
	// Sources mostly answer in order.
	if len(all) == 0 || all[len(all)-1].Queue.Key < queue {
		return len(all), false
	}
	return slices.BinarySearchFunc(all, queue, func(series answeredSeries, queue catalog.Key) int {
		return cmp.Compare(series.Queue.Key, queue)
	})
}

func (all seriesByQueue) has(queue catalog.Key) bool {
	_, found := all.find(queue)
	return found
}

func (all seriesByQueue) queueCount() int {
	if len(all) > 0 && all[0].Queue.Key == "" {
		return len(all) - 1
	}
	return len(all)
}

// answeredSeries has raw points in order, at most one for each time. They may be the answer's own.
type answeredSeries struct {
	Queue catalog.Name
	raw   []RawPoint
}

func newBatch(source *Source, kind Kind) *Batch {
	return &Batch{
		Source:      source,
		Kind:        kind,
		Implausible: map[catalog.Key]Fault{},
		pools:       map[catalog.Key]seriesByQueue{},
		renamed:     map[catalog.Key]catalog.Name{},
	}
}

// Screen keeps the good series and scans of an answer, and counts the rest.
func Screen(source *Source, kind Kind, span civil.Span, answer Answer, history *catalog.History) *Batch {
	b := newBatch(source, kind)
	b.Span = span
	b.lookbackSeconds = answer.LookbackSeconds
	b.pointsPerMinute = answer.PointsPerMinute
	// A pool's series mostly follow each other.
	for rest := answer.Series; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].Pool == rest[0].Pool {
			count++
		}
		if pool := source.findPool(rest[0].Pool, history); !pool.ignored {
			b.addSeries(pool, rest[:count])
		}
		rest = rest[count:]
	}
	for _, scan := range answer.Scans {
		b.addScan(scan, history)
	}
	return b
}

// addSeries takes some that have the same pool label.
func (b *Batch) addSeries(pool labelledPool, all []RawSeries) {
	byQueue := slices.Grow(b.pools[pool.key], min(len(all), catalog.MaxQueuesPerPool))
	for i := range all {
		raw := &all[i]
		series, problem := byQueue.seriesFor(pool, raw.Queue)
		if problem == "" {
			b.noteRenamed(pool.timeline, raw.Queue, raw.ExportedQueue, b.Span.From)
			problem = b.addPoints(pool.timeline, series, raw)
		}
		if problem != "" {
			b.drop(raw.Pool, raw.Queue, problem)
		}
	}
	if len(byQueue) > 0 {
		b.pools[pool.key] = byQueue
	}
}

// PastQueueLimit follows the name of a queue that is one too many.
var PastQueueLimit = fmt.Sprintf(
	"is over the limit of %d names in a month that the catalog lacks; name queues, and not jobs or pods",
	catalog.MaxUnlistedQueues)

// DropPastQueueLimit notes that a queue's series was not stored.
func (b *Batch) DropPastQueueLimit(pool *catalog.Timeline, queue catalog.Name) {
	b.drop(pool.Name.Text, queue.Text, PastQueueLimit)
}

// drop counts a series that is left out, whole or in part.
func (b *Batch) drop(pool, queue, problem string) {
	b.Dropped++
	b.warn(pool, queue, problem)
}

func (b *Batch) warn(pool, queue, problem string) {
	if b.Warning == "" {
		b.Warning = fmt.Sprintf("the series of pool %s, queue %s %s", catalog.Quote(pool), catalog.Quote(queue), problem)
	}
}

// seriesFor finds or adds the series with these labels, or says what is wrong with them.
// The result is good until the next call.
func (all *seriesByQueue) seriesFor(pool labelledPool, queueLabel string) (_ *answeredSeries, problem string) {
	if pool.key == "" {
		return nil, "has no pool label"
	}
	if pool.timeline == nil {
		return nil, "names a pool that is not in the catalog"
	}
	var queue catalog.Name
	if queueLabel != "" {
		var err error
		queue, err = catalog.ParseQueueName(queueLabel)
		if err != nil {
			return nil, "has a queue name that " + err.Error()
		}
	}
	byQueue := *all
	at, known := byQueue.find(queue.Key)
	if known {
		byQueue[at].Queue = byQueue[at].Queue.Respell(queue)
		return &byQueue[at], ""
	}
	if queue.Key != "" && byQueue.queueCount() >= catalog.MaxQueuesPerPool {
		return nil, fmt.Sprintf("is over the limit of %d queues in a pool", catalog.MaxQueuesPerPool)
	}
	*all = slices.Insert(byQueue, at, answeredSeries{Queue: queue})
	return &(*all)[at], ""
}

// addPoints adds the points of a raw series, and says why if some are unusable.
func (b *Batch) addPoints(pool *catalog.Timeline, series *answeredSeries, raw *RawSeries) (problem string) {
	points := raw.Points
	if slices.ContainsFunc(points, func(point RawPoint) bool { return point.CU == Unusable }) {
		problem = cmp.Or(raw.Problem, "has a value that is NaN, infinite, negative or too large")
	}
	if b.Kind == Actual {
		points = slices.Clone(points)
		for i, point := range points {
			if b.isImplausible(pool, point.At, point.CU) {
				points[i].CU = Unusable
				problem = tooLargeForPool
			}
		}
	}
	if len(series.raw) == 0 && b.areInDistinctSlots(points) {
		series.raw = points
		return problem
	}
	earlier := len(series.raw)
	series.raw = b.largestInEachSlot(slices.Concat(series.raw, points))
	if earlier > 0 && len(series.raw) < earlier+len(points) {
		b.Doubled++
		b.warn(raw.Pool, raw.Queue, "is in the answer more than once; the largest value counts, never the sum")
	}
	return problem
}

// slot returns the time for which a raw point stands. Of the points in one slot, only one counts.
func (b *Batch) slot(point RawPoint) civil.Instant {
	if b.Kind == Used && b.pointsPerMinute == 0 {
		return point.At.Floor(civil.Minute)
	}
	return point.At
}

// areInDistinctSlots reports whether each point lies in a later slot than the one before.
func (b *Batch) areInDistinctSlots(points []RawPoint) bool {
	for i := 1; i < len(points); i++ {
		if b.slot(points[i]) <= b.slot(points[i-1]) {
			return false
		}
	}
	return true
}

// largestInEachSlot sorts the points and leaves one in each slot.
func (b *Batch) largestInEachSlot(points []RawPoint) []RawPoint {
	slices.SortFunc(points, func(p, q RawPoint) int {
		return cmp.Or(cmp.Compare(b.slot(p), b.slot(q)), cmp.Compare(q.CU, p.CU))
	})
	return slices.CompactFunc(points, func(p, q RawPoint) bool { return b.slot(p) == b.slot(q) })
}

// appendPoints appends the facts in the batch's span that follow from a series' raw points.
func (b *Batch) appendPoints(points, raw []RawPoint) []RawPoint {
	if b.pointsPerMinute > 0 {
		return appendMinuteMeans(points, raw, b.Span, b.pointsPerMinute)
	}
	for _, point := range raw {
		if at := b.slot(point); b.Span.Contains(at) {
			points = append(points, RawPoint{At: at, CU: point.CU})
		}
	}
	return points
}

const tooLargeForPool = "has a reading above ten times what its pool may hold"

// isImplausible reports whether a reading must be dropped, and notes the first of each pool.
func (b *Batch) isImplausible(pool *catalog.Timeline, at civil.Instant, cu catalog.MilliCU) bool {
	fault := CheckReading(pool, at, cu)
	if fault == nil {
		return false
	}
	if _, noted := b.Implausible[pool.Name.Key]; !noted {
		b.Implausible[pool.Name.Key] = *fault
	}
	return true
}

// addScan keeps a good scan. A bad one is counted only if it would have been billed.
func (b *Batch) addScan(scan Scan, history *catalog.History) {
	scan.Account = history.AccountKey(scan.Account)
	err := scan.Priced(history)
	if scan.JobID == "" || scan.Bytes < 0 || scan.Bytes > MaxScanBytes {
		err = errors.New("it has no id, or a size below 0 or above 1 PiB")
	}
	if err == nil {
		b.Scans = append(b.Scans, scan)
	} else if scan.Status.Pays() {
		b.Dropped++
		b.Warning = cmp.Or(b.Warning, fmt.Sprintf("job %s: %v", catalog.Quote(scan.JobID), err))
	}
}
