package store

import (
	"cmp"
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// trial has what a dry run does to jobs and scans, so that its later reads see that. Its draft has the samples.
// A nil job or scan is one that it has deleted.
type trial struct {
	// jobs are by the day on which they start.
	jobs map[catalog.Key]map[civil.Instant]map[jobIdentity]*meter.Job
	// coverage is true for what it has added, and false for what it has deleted.
	coverage map[catalog.Key]map[JobCoverage]bool
	scans    map[catalog.Key]map[string]*StoredScan
}

type jobIdentity struct {
	start civil.Instant
	id    string
}

// Try is Prepare for writes that will never be published. It takes those of jobs and scans too.
func (s *Store) Try(ctx context.Context, fn func(*Tx) error) error {
	return s.Prepare(ctx, func(tx *Tx) error {
		tx.draft.forTrial = true
		tx.trial = &trial{
			jobs:     map[catalog.Key]map[civil.Instant]map[jobIdentity]*meter.Job{},
			coverage: map[catalog.Key]map[JobCoverage]bool{},
			scans:    map[catalog.Key]map[string]*StoredScan{},
		}
		return fn(tx)
	})
}

// inner returns the map under a key, which it makes if there is none.
func inner[Outer, Inner comparable, V any](outer map[Outer]map[Inner]V, key Outer) map[Inner]V {
	if outer[key] == nil {
		outer[key] = map[Inner]V{}
	}
	return outer[key]
}

// The methods of a nil trial change nothing.

func (tr *trial) putJob(pool catalog.Key, like, job *meter.Job) {
	if tr == nil {
		return
	}
	ofDay := inner(inner(tr.jobs, pool), like.From.Floor(civil.Day))
	if job != nil {
		job = new(*job)
	}
	ofDay[jobIdentity{start: like.From, id: like.ID}] = job
}

func (tr *trial) hasJobs(pool catalog.Key) bool { return tr != nil && len(tr.jobs[pool]) > 0 }

// showJobs corrects the stored jobs that a query found, which must have their IDs.
// The query asks for those that start in a span, and end after an instant.
func (tr *trial) showJobs(pool catalog.Key, found []meter.Job, starts civil.Span, endsAfter civil.Instant) []meter.Job {
	if !tr.hasJobs(pool) {
		return found
	}
	found = slices.DeleteFunc(found, func(job meter.Job) bool {
		_, changed := tr.jobs[pool][job.From.Floor(civil.Day)][jobIdentity{start: job.From, id: job.ID}]
		return changed
	})
	for day, jobs := range tr.jobs[pool] {
		if !starts.Overlaps(civil.Span{From: day, To: day + civil.Day}) {
			continue
		}
		for _, job := range jobs {
			if job != nil && starts.Contains(job.From) && job.To > endsAfter {
				found = append(found, *job)
			}
		}
	}
	return found
}

func (tr *trial) putCoverage(pool catalog.Key, coverage JobCoverage, exists bool) {
	if tr != nil {
		inner(tr.coverage, pool)[coverage] = exists
	}
}

func (tr *trial) showCoverage(pool catalog.Key, found []JobCoverage, span civil.Span) []JobCoverage {
	if tr == nil {
		return found
	}
	found = slices.DeleteFunc(found, func(coverage JobCoverage) bool {
		_, changed := tr.coverage[pool][coverage]
		return changed
	})
	for coverage, exists := range tr.coverage[pool] {
		if exists && coverage.Overlaps(span) {
			found = append(found, coverage)
		}
	}
	return found
}

func (tr *trial) putScan(account catalog.Key, jobID string, scan *StoredScan) {
	if tr != nil {
		inner(tr.scans, account)[jobID] = scan
	}
}

func (tr *trial) scansOf(account catalog.Key) map[string]*StoredScan {
	if tr == nil {
		return nil
	}
	return tr.scans[account]
}

// scansInTrial is Scans for an account whose scans the trial has changed.
func (t *Tx) scansInTrial(account catalog.Key, span civil.Span, visit func(meter.Scan) error) error {
	scans, err := query(t, "Scans", scanScan(account), account, span.From, span.To)
	if err != nil {
		return err
	}
	changed := t.trial.scansOf(account)
	scans = slices.DeleteFunc(scans, func(scan StoredScan) bool {
		_, isChanged := changed[scan.JobID]
		return isChanged
	})
	for _, scan := range changed {
		if scan != nil && span.Contains(scan.At) {
			scans = append(scans, *scan)
		}
	}
	slices.SortFunc(scans, func(a, b StoredScan) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.JobID, b.JobID))
	})
	for _, scan := range scans {
		if err := visit(scan.Scan); err != nil {
			return err
		}
	}
	return nil
}
