package meter

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Precedence ranks the live sources from 1 on. The lower rank wins, and files and pushes, which it leaves out, have rank 0.
type Precedence map[OriginID]int

// Counts says what became of arriving values.
type Counts struct {
	New       int64 `json:"new"`
	Repeated  int64 `json:"repeated"`
	Corrected int64 `json:"corrected"`
	// Outranked values differ from one that came from a file, a push or a source listed earlier. They are not stored.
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
	Correcting  Mode = iota // it replaces it, and the old one stays on record
	Superseding             // it is a later value for the same minute, and no correction
	Filling                 // it gives way
)

// Merged is a block after facts arrived for it.
type Merged struct {
	Block    Block
	Replaced Block // the values that corrections replaced
	Counts   Counts
	// Rewritten is false if Block is just what was stored.
	Rewritten bool
	// Changed spans the times of the facts that now differ, by Kind.
	Changed [2]civil.Span

	mode Mode
}

// Merge adds arriving facts to the stored ones of the same hour. It changes neither argument.
func Merge(stored, arriving Block, ranks Precedence) Merged {
	return Correcting.Merge(stored, arriving, ranks)
}

// Merge is the function Merge in a mode.
func (mode Mode) Merge(stored, arriving Block, ranks Precedence) Merged {
	m := Merged{mode: mode, Block: Block{Hour: arriving.Hour}, Replaced: Block{Hour: arriving.Hour}}
	m.Block.Series = make([]Series, 0, max(len(stored.Series), len(arriving.Series)))
	rest := stored.Series
	for _, series := range arriving.Series {
		for len(rest) > 0 && CompareSeries(rest[0], series) < 0 {
			m.Block.Series, rest = append(m.Block.Series, rest[0]), rest[1:]
		}
		old := Series{Kind: series.Kind, Queue: series.Queue}
		if len(rest) > 0 && CompareSeries(rest[0], series) == 0 {
			old, rest = rest[0], rest[1:]
		}
		m.Block.Series = append(m.Block.Series, m.mergeSeries(old, series, ranks))
	}
	m.Block.Series = append(m.Block.Series, rest...)
	return m
}

func (m *Merged) mergeSeries(old, arriving Series, ranks Precedence) Series {
	merged := Series{old.Kind, old.Queue.Respell(arriving.Queue), make([]Point, 0, len(old.Points)+len(arriving.Points))}
	if merged.Queue != old.Queue {
		m.touch(old.Kind, m.Block.Hour)
		m.touch(old.Kind, m.Block.Hour+civil.Hour-1)
	}
	var replaced []Point
	rest := old.Points
	for _, point := range arriving.Points {
		for len(rest) > 0 && rest[0].At < point.At {
			merged.Points, rest = append(merged.Points, rest[0]), rest[1:]
		}
		if len(rest) == 0 || rest[0].At > point.At {
			merged.Points = append(merged.Points, m.add(old.Kind, point))
			continue
		}
		was := rest[0]
		winner := m.settle(old.Kind, was, point, ranks)
		if was.CU >= 0 && winner.CU != was.CU && (m.mode == Correcting || winner.Origin != was.Origin) {
			replaced = append(replaced, was)
		}
		merged.Points, rest = append(merged.Points, winner), rest[1:]
	}
	merged.Points = slices.Clip(append(merged.Points, rest...))
	if len(replaced) > 0 {
		m.Replaced.Series = append(m.Replaced.Series, Series{old.Kind, old.Queue, replaced})
	}
	return merged
}

func (m *Merged) add(kind Kind, point Point) Point {
	if point.CU >= 0 {
		m.Counts.New++
	}
	m.touch(kind, point.At)
	return point
}

// settle picks one of two facts for the same time.
func (m *Merged) settle(kind Kind, was, point Point, ranks Precedence) Point {
	switch {
	case was.CU < 0 || point.CU < 0:
		// A value beats Absent, which beats Ended, whoever said it: a source that lacks a series cannot erase it.
		if point.CU > was.CU || point.CU == was.CU && ranks[point.Origin] < ranks[was.Origin] {
			return m.add(kind, point)
		}
	case point.CU == was.CU:
		m.Counts.Repeated++
		// The better origin takes the value over, so that a lesser one can neither replace it nor end it.
		if ranks[point.Origin] < ranks[was.Origin] {
			m.touch(kind, point.At)
			return point
		}
	case ranks[point.Origin] > ranks[was.Origin]:
		m.Counts.Outranked++
	case m.mode == Filling && point.Origin == was.Origin:
	case m.mode == Superseding && point.Origin == was.Origin:
		m.touch(kind, point.At)
		return point
	default:
		m.Counts.Corrected++
		m.touch(kind, point.At)
		return point
	}
	return was
}

func (m *Merged) touch(kind Kind, at civil.Instant) {
	second := civil.Span{From: at, To: at + 1}
	if m.Changed[kind].Empty() {
		m.Changed[kind] = second
	}
	m.Changed[kind], m.Rewritten = m.Changed[kind].Hull(second), true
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
	CU       catalog.MilliCU
	Origin   string
	Recorded civil.Instant
}
