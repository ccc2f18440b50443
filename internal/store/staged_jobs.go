package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Writing rows is most of an import of jobs, so it stages them straight from its files.
// The import has no number yet, so its rows have the negative of its origin in place of one.

// StageJobs stores jobs, which are in order, where readers do not see them.
// It does nothing, and is false, if some job that counts starts among them.
func (t *Tx) StageJobs(pool catalog.Key, jobs []meter.Job, origin meter.OriginID) (bool, error) {
	weight := int64(len(jobs))
	staged := StagedRange{Pool: pool, Span: meter.StartsOf(jobs), Origin: origin, Weight: weight, kind: stagedJobs}
	claimed, err := t.claimRange(staged)
	if err != nil || !claimed {
		return false, err
	}
	for _, job := range jobs {
		job.Import = -int32(origin)
		if err := t.AddJob(pool, &job); err != nil {
			return false, err
		}
	}
	return true, nil
}

// ClearStagedJobs deletes the staged ranges that overlap a span, with their jobs. It must come before any AddJob.
func (t *Tx) ClearStagedJobs(pool catalog.Key, span civil.Span) error {
	if t.trial != nil {
		return nil
	}
	return t.ClearStaged(StagedRange{Pool: pool, Span: span, kind: stagedJobs})
}

// PublishStagedJobs lets the jobs count that an import has staged under a pool's name, and returns their ranges.
// The import must be on record.
func (t *Tx) PublishStagedJobs(pool catalog.Key, origin meter.OriginID) (map[civil.Span]bool, error) {
	all, err := t.stagedRangesOf(stagedJobs, pool)
	if err != nil {
		return nil, err
	}
	published := map[civil.Span]bool{}
	for _, staged := range slices.Clone(all) {
		if staged.Origin != origin {
			continue
		}
		published[staged.Span] = true
		if err := t.endRange(staged); err != nil {
			return nil, err
		}
	}
	return published, nil
}

// publishedOf leaves out the jobs that are staged, and gives those that once were their import's number.
func (t *Tx) publishedOf(pool catalog.Key, jobs []meter.Job) ([]meter.Job, error) {
	staged, err := t.stagedRangesOf(stagedJobs, pool)
	if err != nil {
		return nil, err
	}
	if len(staged) > 0 {
		jobs = slices.DeleteFunc(jobs, func(job meter.Job) bool { return civil.Find(staged, job.From) != nil })
	}
	numbers := map[int32]int32{}
	for i := range jobs {
		stored := jobs[i].Import
		if stored >= 0 {
			continue
		}
		if numbers[stored] == 0 {
			numbers[stored], _, err = value[int32](t, "ImportOfOrigin", -stored)
			if err != nil {
				return nil, err
			}
		}
		jobs[i].Import = numbers[stored]
	}
	return jobs, nil
}
