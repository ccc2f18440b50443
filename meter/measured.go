package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Missing is the use in a minute for which no sample is valid. It is never the same as zero.
const Missing catalog.MilliCU = -1

// Measured is one pool's usage and capacity over a span of whole minutes, with the holds applied.
type Measured struct {
	civil.Span
	// Used is the pool's use in each minute: its own sample, else the sum of its queues', else Missing.
	Used []catalog.MilliCU
	// Unassigned is what the pool used in each minute beyond its queues.
	Unassigned []catalog.MilliCU
	Queues     []QueueMeasured // by name
	Readings   Readings
	// JobUse is nil unless the pool has jobs. Where it has, the minutes above are means, rounded up.
	JobUse *JobUse

	// hasOwnSample says for each minute whether Used is a sample of the whole pool. It is nil if none is.
	hasOwnSample []bool
}

// QueueMeasured is one queue's part of a Measured.
type QueueMeasured struct {
	Name     catalog.Name
	Used     Usage
	Readings Readings
}

// Reading is a capacity reading. Its span is the time for which it is valid.
type Reading struct {
	civil.Span
	CU catalog.MilliCU
}

// Readings are in order.
type Readings []Reading

// At returns the reading that is valid at t, or nil.
func (r Readings) At(t civil.Instant) *Reading { return civil.Find(r, t) }

// TakenIn returns the readings that were taken in span.
func (r Readings) TakenIn(span civil.Span) Readings {
	taken := civil.Within(r, span)
	if len(taken) > 0 && taken[0].From < span.From {
		return taken[1:]
	}
	return taken
}

// Index returns the position in Used of the minute that contains t.
func (m *Measured) Index(t civil.Instant) int { return int((t - m.From) / civil.Minute) }

// UsedAt returns the pool's use in the minute that contains t.
func (m *Measured) UsedAt(t civil.Instant) catalog.MilliCU {
	if !m.Contains(t) {
		return Missing
	}
	return m.Used[m.Index(t)]
}

// UsedByQueue returns the use of the queues that have any in the minute that contains t.
func (m *Measured) UsedByQueue(t civil.Instant) map[catalog.Key]catalog.MilliCU {
	used := make(map[catalog.Key]catalog.MilliCU, min(len(m.Queues), catalog.MaxQueuesPerPool))
	for _, queue := range m.Queues {
		if cu := queue.Used.At(t); cu != Missing {
			used[queue.Name.Key] = cu
		}
	}
	return used
}

// Queue returns what was measured of a queue, or nil if nothing was.
func (m *Measured) Queue(name catalog.Name) *QueueMeasured {
	if i, found := findQueue(m.Queues, name); found {
		return &m.Queues[i]
	}
	return nil
}

func findQueue(queues []QueueMeasured, name catalog.Name) (index int, found bool) {
	return slices.BinarySearchFunc(queues, name, func(queue QueueMeasured, name catalog.Name) int {
		return queue.Name.Compare(name)
	})
}

// Measure works out which facts are valid in span. The blocks must be in order, and have all that can be.
// The room may be nil.
func Measure(room *Room, pool *catalog.Timeline, blocks []Block, span civil.Span) *Measured {
	all := underCurrentNames(pool, Join(room, blocks))
	m := &Measured{Span: span.Widen(civil.Minute), Queues: take(&room.orNew().queues, len(all))}
	m.Used = Usage{}.ByMinute(m.Span)
	m.Unassigned = make([]catalog.MilliCU, len(m.Used))
	usages := newUsageRoom(room, all, m.Span)
	var poolSamples []Point
	var queueReadings []Series
	for _, series := range all {
		switch {
		case series.Queue.Key != "" && series.Kind == Used:
			m.addQueueUsage(series.Queue, usages.usageIn(pool, series.Points, m.Span))
		case series.Queue.Key != "":
			queueReadings = append(queueReadings, series)
		case series.Kind == Used:
			poolSamples = series.Points
		default:
			m.Readings = m.validReadings(pool, series.Points)
		}
	}
	m.addQueueReadings(pool, queueReadings)
	m.applyPoolSamples(pool, poolSamples)
	return m
}

// addQueueUsage adds the queue that is next by name. Its usage also adds to the pool's.
func (m *Measured) addQueueUsage(queue catalog.Name, usage Usage) {
	m.Queues = append(m.Queues, QueueMeasured{Name: queue, Used: usage})
	for _, stretch := range usage {
		ofPool := m.Used[m.Index(stretch.From):m.Index(stretch.To)]
		for minute := range ofPool {
			ofPool[minute] = max(ofPool[minute], 0) + stretch.inMinute(minute)
		}
	}
}

// addQueueReadings comes after all samples. It sorts new queues in at the end, since inserting each would be slow.
func (m *Measured) addQueueReadings(pool *catalog.Timeline, all []Series) {
	sorted := len(m.Queues)
	for _, series := range all {
		i, found := findQueue(m.Queues[:sorted], series.Queue)
		if !found {
			i = len(m.Queues)
			m.Queues = append(m.Queues, QueueMeasured{Name: series.Queue})
		}
		m.Queues[i].Readings = m.validReadings(pool, series.Points)
	}
	if len(m.Queues) > sorted {
		slices.SortFunc(m.Queues, func(a, b QueueMeasured) int { return a.Name.Compare(b.Name) })
	}
}

// applyPoolSamples puts the samples of the whole pool in place of the sum of its queues, which Used must hold.
func (m *Measured) applyPoolSamples(pool *catalog.Timeline, samples []Point) {
	if len(samples) > 0 {
		m.hasOwnSample = make([]bool, len(m.Used))
	}
	for i, sample := range samples {
		valid := validSpan(pool, sample, samples[i+1:]).Clip(m.Span)
		for minute := m.Index(valid.From); minute < m.Index(valid.To); minute++ {
			ofQueues := max(m.Used[minute], 0)
			if sample.CU == Absent {
				m.Used[minute] = ofQueues
				continue
			}
			m.Used[minute] = sample.CU
			m.hasOwnSample[minute] = true
			m.Unassigned[minute] = max(0, sample.CU-ofQueues)
		}
	}
}

// validReadings returns the readings that are valid at some time in m's span.
func (m *Measured) validReadings(pool *catalog.Timeline, points []Point) Readings {
	var readings Readings
	for i, point := range points {
		valid := validSpan(pool, point, skipOutranked(point, points[i+1:]))
		if len(readings) > 0 {
			valid.From = max(valid.From, readings[len(readings)-1].To)
		}
		if valid.Overlaps(m.Span) {
			readings = append(readings, Reading{Span: valid, CU: point.CU})
		}
	}
	return readings
}

// skipOutranked drops the next points that cannot end a live source's reading. Two sources read at different seconds,
// and the readings of the one listed later count only where none of the other's is valid.
func skipOutranked(reading Point, later []Point) []Point {
	if reading.Imported() {
		return later
	}
	for len(later) > 0 && (later[0].Rank > reading.Rank || later[0].isForeignEnd(reading.Origin)) {
		later = later[1:]
	}
	return later
}
