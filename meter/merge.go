package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Counts says what became of arriving values.
type Counts struct {
	New       int64 `json:"new"`
	Repeated  int64 `json:"repeated"`
	Corrected int64 `json:"corrected"`
	// Outranked values differ from one that came from a file, a push or a source listed earlier. They do not count.
	Outranked int64 `json:"outranked"`
}

// Add adds o's counts.
func (c *Counts) Add(o Counts) {
	c.New += o.New
	c.Repeated += o.Repeated
	c.Corrected += o.Corrected
	c.Outranked += o.Outranked
}

// Mode says what an arriving value does to another from the same origin.
type Mode int

// The modes.
const (
	Correcting  Mode = iota // The new value replaces the old one, which stays on record.
	Superseding             // The new value replaces the old one, which was provisional.
	Filling                 // The old value stays.
)

// Merged is a block after facts arrived for it.
type Merged struct {
	Block    Block
	Replaced Block // the values that corrections replaced
	// Repeated has the arriving values of an import that another import had brought, and Displaced all else that
	// gave way to an import without being corrected. Both stand again if that import is retracted.
	Repeated, Displaced Block
	Counts              Counts
	// Rewritten is false if Block is just what was stored.
	Rewritten bool
	// Changed spans the times of the facts that now differ, by Kind.
	Changed [2]civil.Span
	// ChangedValues counts the values among them that are new, different or gone.
	ChangedValues [2]int64
}

// Merging says how facts are merged. The zero value takes all of them for corrections by imports.
type Merging struct {
	Mode  Mode
	Ranks Precedence
	// Queues has the pool's queues that may have facts under several names.
	Queues catalog.Aliases
	// Room may be nil.
	Room *Room
}

// Merge adds arriving facts to the stored ones of the same hour. It changes no point of either, but like append it
// may use the memory after the stored ones. So only one result for the same stored facts can be kept.
func (how Merging) Merge(stored, arriving Block) Merged {
	m := merger{how: how, stored: stored}
	m.Block.Hour = arriving.Hour
	m.Replaced.Hour = arriving.Hour
	m.Repeated.Hour = arriving.Hour
	m.Displaced.Hour = arriving.Hour
	merged := how.Room.Series(max(len(stored.Series), len(arriving.Series)))
	remaining := stored.Series
	for _, series := range arriving.Series {
		for len(remaining) > 0 && CompareSeries(remaining[0], series) < 0 {
			merged = append(merged, remaining[0])
			remaining = remaining[1:]
		}
		old := Series{Kind: series.Kind, Queue: series.Queue}
		if len(remaining) > 0 && CompareSeries(remaining[0], series) == 0 {
			old = remaining[0]
			remaining = remaining[1:]
		}
		merged = append(merged, m.mergeSeries(old, series))
	}
	m.Block.Series = append(merged, remaining...)
	return m.Merged
}

// merger builds a Merged.
type merger struct {
	Merged
	how    Merging
	stored Block
}

func (m *merger) mergeSeries(stored, arriving Series) Series {
	kind := stored.Kind
	queue := stored.Queue.Respell(arriving.Queue)
	if queue != stored.Queue {
		// The new spelling shows in the whole hour.
		m.markChanged(kind, m.Block.Hour)
		m.markChanged(kind, m.Block.Hour+civil.Hour-1)
	}
	if len(stored.Points) == 0 {
		m.noteNew(kind, arriving.Points)
		return Series{Kind: kind, Queue: queue, Points: slices.Clip(arriving.Points)}
	}
	return Series{Kind: kind, Queue: queue, Points: m.mergePoints(stored, arriving.Points)}
}

// mergePoints copies the stored points only if one of them has to change or move, which a live minute seldom needs.
func (m *merger) mergePoints(stored Series, arriving []Point) []Point {
	points := stored.Points
	isCopy := false
	copyOnce := func() {
		if !isCopy {
			points = slices.Clone(points)
			isCopy = true
		}
	}
	at := stored.countBefore(arriving[0].At)
	for i, point := range arriving {
		for at < len(points) && points[at].At < point.At {
			at++
		}
		switch {
		case at == len(points):
			m.noteNew(stored.Kind, arriving[i:i+1])
			points = append(points, point)
		case points[at].At > point.At:
			m.noteNew(stored.Kind, arriving[i:i+1])
			copyOnce()
			points = slices.Insert(points, at, point)
		default:
			if chosen := m.choose(stored, points[at], point); chosen != points[at] {
				copyOnce()
				points[at] = chosen
			}
		}
	}
	return points
}

// noteNew takes points, in order, for times that had none.
func (m *merger) noteNew(kind Kind, points []Point) {
	var values int64
	for i := range points {
		if points[i].isValue() {
			values++
		}
	}
	m.Counts.New += values
	m.ChangedValues[kind] += values
	m.markChanged(kind, points[0].At)
	m.markChanged(kind, points[len(points)-1].At)
}

// choose returns which of a series' two facts for the same time stands, and keeps the other where that is needed.
func (m *merger) choose(series Series, old, arriving Point) Point {
	if m.reinstates(series, old, arriving) {
		m.Counts.Corrected++
		m.ChangedValues[series.Kind]++
		m.markChanged(series.Kind, arriving.At)
		m.Displaced.append(series, old)
		return arriving.inheriting(old.StepSeconds)
	}
	takesOver, corrects := m.resolve(old, arriving)
	if !takesOver {
		switch {
		case !m.isImport(old) || old.Origin == arriving.Origin:
		case m.isImport(arriving):
			m.Repeated.append(series, arriving)
		default:
			m.Displaced.append(series, arriving)
		}
		return old
	}
	m.markChanged(series.Kind, arriving.At)
	m.countChange(series.Kind, old, arriving)
	switch {
	case corrects:
		m.Replaced.append(series, old)
	case m.isImport(arriving) && old.Origin != arriving.Origin:
		m.Displaced.append(series, old)
	}
	return arriving.inheriting(old.StepSeconds)
}

// reinstates reports whether an import repeats a value that an import contradicts under another name of the queue.
// Of those two the later counts, so the repeat has to be stored as a new fact.
func (m *merger) reinstates(series Series, old, arriving Point) bool {
	if len(m.how.Queues) == 0 || arriving.CU != old.CU || !m.isImport(old) || !m.isImport(arriving) {
		return false
	}
	for _, name := range m.how.Queues[series.Queue.Key] {
		rival, found := m.stored.Find(Series{Kind: series.Kind, Queue: name}, old.At)
		if found && rival.CU != old.CU && m.isImport(rival) {
			return true
		}
	}
	return false
}

// resolve decides between two facts for the same time, and counts the outcome.
// It reports whether the arriving one takes the place of the old one, and whether that is a correction.
func (m *merger) resolve(old, arriving Point) (takesOver, corrects bool) {
	switch {
	case arriving.Origin == old.Origin && m.how.Mode == Superseding && arriving.CU == Ended:
		return old.CU != Ended, false
	case !old.isValue() || !arriving.isValue():
		order := compareMarks(arriving, old)
		takesOver = order > 0 || order == 0 && m.outranks(arriving, old)
		if takesOver {
			m.countNew(arriving)
		}
		return takesOver, false
	case arriving.CU == old.CU:
		m.Counts.Repeated++
		// The better origin takes the value over, so that a lesser one can neither replace it nor end it.
		bringsStep := arriving.StepSeconds != 0 && arriving.StepSeconds != old.ownStepSeconds()
		return m.outranks(arriving, old) || bringsStep, false
	case m.outranks(old, arriving):
		m.Counts.Outranked++
		return false, false
	case arriving.Origin == old.Origin && m.how.Mode != Correcting:
		return m.how.Mode == Superseding, false
	default:
		m.Counts.Corrected++
		return true, true
	}
}

func (m *merger) outranks(a, b Point) bool { return m.how.Ranks.Outranks(a.Origin, b.Origin) }

func (m *merger) isImport(point Point) bool { return m.how.Ranks[point.Origin] == 0 }

func (m *merger) countNew(point Point) {
	if point.isValue() {
		m.Counts.New++
	}
}

func (m *Merged) markChanged(kind Kind, at civil.Instant) {
	second := civil.Span{From: at, To: at + 1}
	if m.Changed[kind].Empty() {
		m.Changed[kind] = second
	}
	m.Changed[kind] = m.Changed[kind].Hull(second)
	m.Rewritten = true
}

func (m *Merged) countChange(kind Kind, was, is Point) {
	if was.CU != is.CU && (was.isValue() || is.isValue()) {
		m.ChangedValues[kind]++
	}
}

// Correction is a value that was replaced.
type Correction struct {
	Kind     Kind
	Queue    catalog.Name
	At       civil.Instant
	Old, New Version
}

// Version is one value that a fact has had.
type Version struct {
	// CU is Missing where a retraction left no value.
	CU       catalog.MilliCU
	Origin   string
	Recorded civil.Instant
	// Job is set for a version of a job.
	Job *Job
}
