// Package meter holds usage samples and capacity readings, and says which of them are valid at each moment.
package meter

import (
	"sort"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Kind tells usage samples from capacity readings. Its values are stored.
type Kind uint8

// The kinds of fact.
const (
	Used   Kind = 0 // a sample: the CUs that were used in a minute
	Actual Kind = 1 // a reading: the CUs that were there, from a second on
	// Scans is the kind of a source's feed of jobs. No series has it.
	Scans Kind = 2
	// Jobs is the kind of changes to a pool's jobs. No series has it either.
	Jobs Kind = 3
)

func (k Kind) String() string { return [...]string{"used", "actual", "scans", "jobs"}[k] }

// The marks that a live source can put in a series instead of a value. They are stored in place of CUs.
const (
	// Ended cuts short the hold of the value before it, if that has the same origin.
	Ended catalog.MilliCU = -2
	// Absent says that a pool was idle, unless its queues have samples.
	Absent catalog.MilliCU = -1
)

// OriginID names the file, push or live source that a fact came from.
type OriginID int32

// Provenance says where a fact came from, and when.
type Provenance struct {
	Origin OriginID
	// Rank is the origin's Precedence at that time.
	Rank     int32
	Recorded civil.Instant
}

// Imported reports whether the origin is a file or a push.
func (p Provenance) Imported() bool { return p.Rank == 0 }

// Point is one fact.
type Point struct {
	At civil.Instant
	CU catalog.MilliCU
	// StepSeconds is how long the value stands unless another follows. If it is 0, that is the pool's hold.
	StepSeconds int32
	// StepInherited is true if the value came without a step, and has that of the value that it corrected.
	StepInherited bool
	Provenance
}

// ownStepSeconds returns the step that the value came with, or 0.
func (p Point) ownStepSeconds() int32 {
	if p.StepInherited {
		return 0
	}
	return p.StepSeconds
}

// inheriting gives a value without a step of its own that of an earlier one for the same time.
// So one corrected row of an hourly file still stands for its hour.
func (p Point) inheriting(stepSeconds int32) Point {
	if p.ownStepSeconds() == 0 {
		p.StepSeconds = stepSeconds
		p.StepInherited = stepSeconds != 0
	}
	return p
}

// isValue is false for a mark.
func (p Point) isValue() bool { return p.CU >= 0 }

// Series is the facts of one kind about a queue, or about the whole pool if Queue is the zero Name.
type Series struct {
	Kind   Kind
	Queue  catalog.Name
	Points []Point // in order, at most one for each time
}

// QueueCount counts the queues in a map whose empty key stands for the whole pool.
func QueueCount[T any](byQueue map[catalog.Key]T) int {
	if _, hasOwn := byQueue[""]; hasOwn {
		return len(byQueue) - 1
	}
	return len(byQueue)
}

// CompareSeries is the order of a Block's series.
func CompareSeries(a, b Series) int {
	if a.Kind != b.Kind {
		return int(a.Kind) - int(b.Kind)
	}
	return a.Queue.Compare(b.Queue)
}

// countBefore returns how many of the series' points are earlier than t.
func (s Series) countBefore(t civil.Instant) int {
	// Most callers want one of the last few, and a search would touch memory that they do not need.
	const recentCount = 3
	count := len(s.Points)
	for ; count > 0 && count > len(s.Points)-recentCount; count-- {
		if s.Points[count-1].At < t {
			return count
		}
	}
	return sort.Search(count, func(i int) bool { return s.Points[i].At >= t })
}

func sameTime(a, b Point) bool { return a.At == b.At }
