package store

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Writing the rows of a large import or retraction takes too long for one transaction. So it stages them: in short
// writes it fills ranges of a pool's time, and readers skip the rows of those ranges. Publishing only changes the
// ranges' entries. Any other write may clear a range that is in its way, and the import then stores those rows as it
// publishes. So what a crash leaves unpublished is never seen, and is in nobody's way.

// stagedKind says what a range holds. Its values are stored.
type stagedKind string

const (
	stagedJobs       stagedKind = "jobs"              // with start times that no other job has
	stagedScans      stagedKind = "scans"             // of jobs that had none
	stagedHours      stagedKind = "blocks"            // that had no facts
	stagedChanges    stagedKind = "changes"           // to hours that have facts
	publishedChanges stagedKind = "published changes" // which count, and have yet to be moved into place
)

// StagingWeightPerWrite is the weight of as many rows as take some tens of milliseconds to write. A job weighs 1.
const StagingWeightPerWrite = 8000

// StagedRange is the times of some jobs or scans, or hours of facts, for which rows have been staged.
type StagedRange struct {
	// Pool is the account, for scans.
	Pool catalog.Key
	civil.Span
	Origin meter.OriginID
	// Weight measures how long clearing it takes.
	Weight int64

	kind stagedKind
}

// IsPublished reports whether its rows count already.
func (r StagedRange) IsPublished() bool { return r.kind == publishedChanges }

// HasScans reports whether its rows are an account's, and not a pool's.
func (r StagedRange) HasScans() bool { return r.kind == stagedScans }

// Meets reports whether claiming it would clear another range.
func (r StagedRange) Meets(other StagedRange) bool {
	return r.key() == other.key() && r.Overlaps(other.Span)
}

type stagedKey struct {
	kind stagedKind
	pool catalog.Key
}

func (r StagedRange) key() stagedKey { return stagedKey{kind: r.kind, pool: r.Pool} }

// StagedRanges returns all of them, by pool and time.
func (t *Tx) StagedRanges() ([]StagedRange, error) {
	return query(t, "StagedRanges", func(scan scanner, r *StagedRange) error {
		var from, to, origin int64
		var kind string
		err := scan(&kind, &r.Pool, &from, &to, &origin, &r.Weight)
		r.kind = stagedKind(kind)
		r.Span = secondsSpan(from, to)
		r.Origin = meter.OriginID(origin)
		return err
	})
}

func (t *Tx) stagedRangesOf(kind stagedKind, pool catalog.Key) ([]StagedRange, error) {
	if t.staged == nil {
		all, err := t.StagedRanges()
		if err != nil {
			return nil, err
		}
		t.staged = map[stagedKey][]StagedRange{}
		for _, staged := range all {
			t.staged[staged.key()] = append(t.staged[staged.key()], staged)
		}
	}
	return t.staged[stagedKey{kind: kind, pool: pool}], nil
}

// claimRange starts a range, after clearing those in its way. It is false if its rows would hide one that counts.
func (t *Tx) claimRange(r StagedRange) (bool, error) {
	if err := t.ClearStaged(r); err != nil {
		return false, err
	}
	var taken bool
	var err error
	switch r.kind {
	case stagedJobs:
		_, taken, err = value[int64](t, "AnyJobStarting", r.Pool, int64(r.From), int64(r.To))
	case stagedHours:
		_, taken, err = value[civil.Instant](t, "AnyFactRow", r.Pool, r.From, r.To)
	default:
		err = t.ClearStaged(StagedRange{Pool: r.Pool, Span: r.Span, kind: publishedChanges})
	}
	if err != nil || taken {
		return false, err
	}
	return true, t.addRange(r)
}

func (t *Tx) addRange(r StagedRange) error {
	ranges := append(t.staged[r.key()], r)
	slices.SortFunc(ranges, func(a, b StagedRange) int { return cmp.Compare(a.From, b.From) })
	t.staged[r.key()] = ranges
	return t.exec("AddStagedRange", string(r.kind), r.Pool, int64(r.From), int64(r.To), r.Origin, r.Weight)
}

// ClearStaged ends the ranges of one's kind that overlap it. It moves rows that count into place, and deletes others.
func (t *Tx) ClearStaged(r StagedRange) error {
	all, err := t.stagedRangesOf(r.kind, r.Pool)
	if err != nil {
		return err
	}
	for _, staged := range slices.Clone(civil.Within(all, r.Span)) {
		if err := t.clearRowsOf(staged); err != nil {
			return err
		}
		if err := t.endRange(staged); err != nil {
			return err
		}
	}
	return nil
}

// clearingStatements take a pool and the ends of a range, and for scans its origin.
var clearingStatements = map[stagedKind][]string{
	stagedJobs:    {"DeleteJobsStarting"},
	stagedScans:   {"DeleteScansOfOrigin"},
	stagedHours:   {"DeleteBlocks"},
	stagedChanges: {"DeleteNextBlocks", "DeleteNextReplacedBlocks"},
	publishedChanges: {
		"ApplyNextBlocks", "ApplyNextDeletions", "ApplyNextReplacedBlocks", "DeleteNextBlocks", "DeleteNextReplacedBlocks",
	},
}

func (t *Tx) clearRowsOf(r StagedRange) error {
	args := []any{r.Pool, r.From, r.To}
	if r.kind == stagedJobs {
		args = []any{r.Pool, int64(r.From), int64(r.To)}
	}
	if r.kind == stagedScans {
		args = append(args, r.Origin)
	}
	for _, name := range clearingStatements[r.kind] {
		// Counting sends it at once, ahead of the rows that take their place.
		if _, err := t.count(name, args...); err != nil {
			return err
		}
	}
	return nil
}

// endRange deletes a range's entry, and leaves its rows.
func (t *Tx) endRange(r StagedRange) error {
	t.staged[r.key()] = slices.DeleteFunc(t.staged[r.key()], func(other StagedRange) bool { return other == r })
	return t.exec("DeleteStagedRange", string(r.kind), r.Pool, int64(r.From))
}
