package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A series without a queue label stands for the whole pool, which is often just what is meant.
// This file tells when it is not.

// labelChangeMinutes is how long a series can still be seen after its labels have changed.
const labelChangeMinutes = 10

// LabelCheck looks for use that a batch brought without its queue's name.
type LabelCheck struct {
	pool *catalog.Timeline
	// minutes are those to judge.
	minutes civil.Span
	// renamed is a queue whose name is in another label, or the zero Name.
	renamed catalog.Name
	// expectsQueues is true if both the source's settings and the catalog speak of queues.
	expectsQueues bool
	known         *Fault
}

// LabelCheck returns the check that a pool needs once the batch is stored, or nil if it needs none.
// known is the pool's recorded fault of the kind QueueLabelLost, or nil.
// hadQueues says whether the pool has lately had usage by queue.
func (b *Batch) LabelCheck(pool *catalog.Timeline, known *Fault, hadQueues bool) *LabelCheck {
	answered := b.pools[pool.Name.Key]
	if b.Kind != Used || len(answered) == 0 || b.Span.Empty() {
		return nil
	}
	check := LabelCheck{
		pool:          pool,
		minutes:       b.Span,
		renamed:       b.renamed[pool.Name.Key],
		expectsQueues: b.Source.NamesQueues && len(pool.Near(b.Span.To-1).Queues) > 0,
		known:         known,
	}
	shouldHaveQueues := hadQueues || answered.queueCount() > 0 || check.expectsQueues
	lacksLabel := shouldHaveQueues && answered.has("")
	mayHaveTargetsLabel := check.expectsQueues && check.unlistedCount(answered) == 1
	needed := check.renamed.Key != "" || lacksLabel || mayHaveTargetsLabel
	if known != nil {
		// Older data, as from a backfill, says nothing of a later fault.
		needed = b.Span.To > known.Since
	}
	if !needed {
		return nil
	}
	return new(check)
}

// unlistedCount returns how many of the queues the catalog lacks.
func (c *LabelCheck) unlistedCount(answered seriesByQueue) int {
	count := answered.queueCount()
	for _, listed := range c.pool.Near(c.minutes.To - 1).Queues {
		if answered.has(listed.Name.Key) {
			count--
		}
	}
	return count
}

// HasQueueUsage reports whether any of the blocks has samples of a queue.
func HasQueueUsage(blocks []Block) bool {
	isQueueUsage := func(series Series) bool { return series.Kind == Used && series.Queue.Key != "" }
	return slices.ContainsFunc(blocks, func(block Block) bool { return slices.ContainsFunc(block.Series, isQueueUsage) })
}

// Known returns the fault that the check began with, or nil.
func (c *LabelCheck) Known() *Fault { return c.known }

// Minutes returns the time that Run measures.
func (c *LabelCheck) Minutes() civil.Span {
	return civil.Span{From: c.minutes.From - labelChangeMinutes*civil.Minute, To: c.minutes.To}
}

// Run returns the pool's fault as of the batch's end, or nil if it has none.
// The stored blocks must cover the Reach of its Minutes.
func (c *LabelCheck) Run(stored []Block) *Fault {
	if c.renamed.Key != "" {
		if c.known != nil {
			return c.known
		}
		return c.lostAt(c.minutes.From, c.renamed)
	}
	m := Measure(nil, c.pool, stored, c.Minutes())
	unlabelled := new(usageRoom).usageIn(c.pool, wholePoolSamples(stored), m.Span).ByMinute(m.Span)
	fault := c.known
	sawQueues := false
	lastWithout := -labelChangeMinutes // the latest minute with no sample for the whole pool
	for minute := range m.Used {
		at := m.From.Add(int64(minute) * civil.Minute)
		hasQueues := slices.ContainsFunc(m.Queues, func(queue QueueMeasured) bool { return queue.hasSample(at) })
		hasTargetsLabel := c.expectsQueues && c.onlyQueueIsUnlisted(m, at)
		sawQueues = sawQueues || hasQueues
		if unlabelled[minute] == Missing {
			lastWithout = minute
		}
		switch {
		case at < c.minutes.From:
		case fault != nil:
			lostQueue := c.pool.QueueAliases.Current(fault.Queue)
			if at >= fault.Since && hasQueues && !hasTargetsLabel && labelIsBack(m, at, unlabelled[minute], lostQueue) {
				fault = nil
			}
		case hasTargetsLabel && m.Used[minute] > 0:
			fault = c.lostAt(at, catalog.Name{})
		case unlabelled[minute] <= 0:
		case !hasQueues:
			if sawQueues || c.expectsQueues {
				fault = c.lostAt(at, catalog.Name{})
			}
		case minute-lastWithout <= labelChangeMinutes:
			// The series for the whole pool is new. It may be a queue that has left since.
			if queue := queueThatLeft(m, m.From.Add(int64(lastWithout)*civil.Minute), at); queue != nil {
				fault = c.lostAt(at, queue.Name)
			}
		}
	}
	return fault
}

// onlyQueueIsUnlisted reports whether just one queue has a sample in a minute, and the catalog lacks it.
// That is what a sum by queue gives once the scraped target's own queue label has pushed the exporter's aside.
func (c *LabelCheck) onlyQueueIsUnlisted(m *Measured, at civil.Instant) bool {
	var only catalog.Key
	for _, queue := range m.Queues {
		if !queue.hasSample(at) {
			continue
		}
		if only != "" {
			return false
		}
		only = queue.Name.Key
	}
	return only != "" && !listsQueue(c.pool, only, at)
}

func listsQueue(pool *catalog.Timeline, queue catalog.Key, at civil.Instant) bool {
	current := pool.QueueAliases.Current(catalog.Name{Key: queue}).Key
	return pool.Near(at).Queue(current) != nil
}

func (c *LabelCheck) lostAt(since civil.Instant, queue catalog.Name) *Fault {
	return &Fault{Pool: c.pool.Name, Kind: QueueLabelLost, Since: since, Queue: queue}
}

// labelIsBack reports whether a fault is over, in a minute in which some queue has a sample.
func labelIsBack(m *Measured, minute civil.Instant, unlabelled catalog.MilliCU, lostQueue catalog.Name) bool {
	if lostQueue.Key == "" || unlabelled < 0 {
		return true
	}
	queue := m.Queue(lostQueue)
	return queue != nil && queue.hasSample(minute)
}

// queueThatLeft returns a queue with a sample in the earlier minute and none in the later, or nil.
func queueThatLeft(m *Measured, earlier, later civil.Instant) *QueueMeasured {
	for i, queue := range m.Queues {
		if queue.hasSample(earlier) && !queue.hasSample(later) {
			return &m.Queues[i]
		}
	}
	return nil
}

func (q QueueMeasured) hasSample(minute civil.Instant) bool { return q.Used.At(minute) != Missing }

func wholePoolSamples(blocks []Block) []Point {
	var samples []Point
	for _, block := range blocks {
		if i, found := block.findSeries(Series{Kind: Used}); found {
			samples = append(samples, block.Series[i].Points...)
		}
	}
	return samples
}

// noteRenamed remembers a series whose queue is named by its ExportedQueue alone.
func (b *Batch) noteRenamed(pool *catalog.Timeline, queue, exportedQueue string, at civil.Instant) {
	if exportedQueue == "" || exportedQueue == queue {
		return
	}
	if !listsQueue(pool, catalog.NameOf(queue).Key, at) {
		b.renamed[pool.Name.Key] = catalog.NameOf(exportedQueue)
	}
}
