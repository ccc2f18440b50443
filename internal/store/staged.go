package store

import (
	"cmp"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Writing a large import's rows takes too long for one transaction. So it stages them: in short writes it fills ranges
// of a pool's time that have no such rows yet, and readers skip those ranges. Publishing only deletes the ranges'
// entries. Any other write may drop a range that is in its way, and the import then stores those rows as it publishes.
// So what a crash leaves behind is never seen, and is in nobody's way.

// stagedTable says what a range holds. Its values are stored.
type stagedTable string

const (
	stagedJobs  stagedTable = "jobs"
	stagedHours stagedTable = "blocks"
)

// StagedRange is the start times of some jobs, or hours of facts, that are stored but do not count.
type StagedRange struct {
	Pool catalog.Key
	civil.Span
	Origin meter.OriginID

	table stagedTable
}

type stagedKey struct {
	table stagedTable
	pool  catalog.Key
}

func (r StagedRange) key() stagedKey { return stagedKey{table: r.table, pool: r.Pool} }

// StagedRanges returns those of all imports, by pool and time.
func (t *Tx) StagedRanges() ([]StagedRange, error) {
	return query(t, "StagedRanges", func(scan scanner, r *StagedRange) error {
		var from, to, origin int64
		var table string
		err := scan(&table, &r.Pool, &from, &to, &origin)
		r.table = stagedTable(table)
		r.Span = secondsSpan(from, to)
		r.Origin = meter.OriginID(origin)
		return err
	})
}

func (t *Tx) stagedRangesOf(table stagedTable, pool catalog.Key) ([]StagedRange, error) {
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
	return t.staged[stagedKey{table: table, pool: pool}], nil
}

// claimRange starts a range, after dropping those in its way. It is false if a row that counts lies in that time.
func (t *Tx) claimRange(r StagedRange) (bool, error) {
	if _, err := t.DropStaged(r); err != nil {
		return false, err
	}
	var taken bool
	var err error
	if r.table == stagedJobs {
		_, taken, err = value[int64](t, "AnyJobStarting", r.Pool, int64(r.From), int64(r.To))
	} else {
		_, taken, err = value[civil.Instant](t, "AnyFactRow", r.Pool, r.From, r.To)
	}
	if err != nil || taken {
		return false, err
	}
	ranges := append(t.staged[r.key()], r)
	slices.SortFunc(ranges, func(a, b StagedRange) int { return cmp.Compare(a.From, b.From) })
	t.staged[r.key()] = ranges
	return true, t.exec("AddStagedRange", string(r.table), r.Pool, int64(r.From), int64(r.To), r.Origin)
}

// DropStaged deletes the ranges that overlap one, and returns how many rows they had.
func (t *Tx) DropStaged(r StagedRange) (rows int64, err error) {
	all, err := t.stagedRangesOf(r.table, r.Pool)
	if err != nil {
		return 0, err
	}
	for _, staged := range slices.Clone(civil.Within(all, r.Span)) {
		deleted, err := t.deleteRowsOf(staged)
		if err != nil {
			return 0, err
		}
		if err := t.endRange(staged); err != nil {
			return 0, err
		}
		rows += deleted
	}
	return rows, nil
}

// deleteRowsOf is sent at once, ahead of the rows that take their place.
func (t *Tx) deleteRowsOf(r StagedRange) (int64, error) {
	if r.table == stagedJobs {
		return t.count("DeleteJobsStarting", r.Pool, int64(r.From), int64(r.To))
	}
	return t.count("DeleteBlocks", r.Pool, r.From, r.To)
}

// endRange lets any rows in a range count.
func (t *Tx) endRange(r StagedRange) error {
	t.staged[r.key()] = slices.DeleteFunc(t.staged[r.key()], func(other StagedRange) bool { return other == r })
	return t.exec("DeleteStagedRange", string(r.table), r.Pool, int64(r.From))
}
