package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Missing is the use in a minute for which no sample stands. It is never the same as zero.
const Missing catalog.MilliCU = -1

// Measured is what stands for one pool over a span of whole minutes.
type Measured struct {
	civil.Span
	// Used is the pool's use in each minute: its own sample, else the sum of its queues', else Missing.
	Used []catalog.MilliCU
	// Unassigned is what the pool used in each minute beyond its queues.
	Unassigned []catalog.MilliCU
	Queues     []QueueMeasured // by name
	Readings   Readings
}

// QueueMeasured is what stands for one queue.
type QueueMeasured struct {
	Name     catalog.Name
	Used     []catalog.MilliCU // in each minute; nil if it has only readings
	Readings Readings
}

// Reading is a capacity reading. Its span is the time for which it stands.
type Reading struct {
	civil.Span
	CU catalog.MilliCU
}

// Readings are in order.
type Readings []Reading

// At returns the reading that stands at t, or nil.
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
	used := make(map[catalog.Key]catalog.MilliCU, len(m.Queues))
	for _, queue := range m.Queues {
		if queue.Used != nil && queue.Used[m.Index(t)] != Missing {
			used[queue.Name.Key] = queue.Used[m.Index(t)]
		}
	}
	return used
}

// Reach returns the slices whose facts can stand in span.
func Reach(pool *catalog.Timeline, span civil.Span) civil.Span {
	return civil.Span{From: span.From.Add(-pool.LongestHold(span)), To: span.To}.Widen(SliceSeconds)
}

// Measure works out what stands in span. The blocks must be in order and cover its Reach.
func Measure(pool *catalog.Timeline, blocks []Block, span civil.Span) *Measured {
	m := &Measured{Span: span.Widen(civil.Minute)}
	m.Used, m.Unassigned = m.missingMinutes(), make([]catalog.MilliCU, m.Seconds()/civil.Minute)
	var own Series
	all := Join(civil.Within(blocks, Reach(pool, span)))
	m.Queues = make([]QueueMeasured, 0, len(all))
	for _, series := range all {
		if series.Queue.Key == "" {
			if series.Kind == Used {
				own = series
			} else {
				m.Readings = m.readings(pool, series)
			}
			continue
		}
		i, seen := m.find(series.Queue)
		if !seen {
			m.Queues = slices.Insert(m.Queues, i, QueueMeasured{Name: series.Queue})
		}
		if series.Kind == Used {
			m.Queues[i].Used = m.addQueue(pool, series)
		} else {
			m.Queues[i].Readings = m.readings(pool, series)
		}
	}
	m.addOwn(pool, own)
	return m
}

func (m *Measured) find(queue catalog.Name) (int, bool) {
	return slices.BinarySearchFunc(m.Queues, queue, func(q QueueMeasured, name catalog.Name) int { return q.Name.Compare(name) })
}

// Queue returns what stands for a queue, or nil if nothing does.
func (m *Measured) Queue(name catalog.Name) *QueueMeasured {
	if i, found := m.find(name); found {
		return &m.Queues[i]
	}
	return nil
}

func (m *Measured) missingMinutes() []catalog.MilliCU {
	minutes := make([]catalog.MilliCU, m.Seconds()/civil.Minute)
	for i := range minutes {
		minutes[i] = Missing
	}
	return minutes
}

func (m *Measured) addQueue(pool *catalog.Timeline, series Series) []catalog.MilliCU {
	minutes := m.missingMinutes()
	for i, point := range series.Points {
		// Nearly every sample has the next in the next minute.
		if next := series.Points[i+1:]; len(next) > 0 && next[0].At == point.At+civil.Minute && next[0].CU >= 0 && point.CU >= 0 {
			if m.Contains(point.At) {
				minutes[m.Index(point.At)] = point.CU
			}
		} else if span := stands(pool, point, next).Clip(m.Span); !span.Empty() {
			for j := m.Index(span.From); j < m.Index(span.To); j++ {
				minutes[j] = point.CU
			}
		}
	}
	for i, cu := range minutes {
		if cu != Missing {
			m.Used[i] = max(m.Used[i], 0) + cu
		}
	}
	return minutes
}

func (m *Measured) addOwn(pool *catalog.Timeline, series Series) {
	for j, point := range series.Points {
		span, cu := stands(pool, point, series.Points[j+1:]).Clip(m.Span), point.CU
		for i := m.Index(span.From); i < m.Index(span.To); i++ {
			ofQueues := max(m.Used[i], 0)
			if cu == Absent {
				m.Used[i] = ofQueues
			} else {
				m.Used[i], m.Unassigned[i] = cu, max(0, cu-ofQueues)
			}
		}
	}
}

func (m *Measured) readings(pool *catalog.Timeline, series Series) Readings {
	var readings Readings
	for i, point := range series.Points {
		// A lesser source's readings fall on other seconds than a better one's. They count only where none of those stands.
		later := series.Points[i+1:]
		for point.Rank > 0 && len(later) > 0 && (later[0].Rank > point.Rank || later[0].CU == Ended && later[0].Origin != point.Origin) {
			later = later[1:]
		}
		span := stands(pool, point, later)
		if len(readings) > 0 {
			span.From = max(span.From, readings[len(readings)-1].To)
		}
		if span.Overlaps(m.Span) {
			readings = append(readings, Reading{span, point.CU})
		}
	}
	return readings
}

// stands returns the time for which a point stands, given the later ones. It is empty for the end of a series.
func stands(pool *catalog.Timeline, point Point, later []Point) civil.Span {
	if point.CU == Ended {
		return civil.Span{}
	}
	span := civil.Span{From: point.At, To: cutShortAt(point, later)}
	// No hold is shorter than a minute, so dense series need no look-up.
	if span.Seconds() > civil.Minute {
		span.To = min(span.To, heldUntil(pool, point.At))
	}
	return span
}

// cutShortAt returns the time of the first later fact that ends a value. A source's Ended counts only against its own
// values: whether it is written after another origin's depends on which of the two arrived first.
func cutShortAt(value Point, later []Point) civil.Instant {
	for _, next := range later {
		if next.CU != Ended || next.Origin == value.Origin {
			return next.At
		}
	}
	return civil.Never
}
