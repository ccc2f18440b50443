package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Writing rows is most of an import of jobs, so a draft would save little. Instead a large import stages its jobs: in
// short writes it fills ranges of start times that have no job yet, and readers skip those ranges. Publishing only
// deletes the ranges' entries. Any other write of jobs may drop a range that is in its way, and the import then stores
// those jobs as it publishes. So what a crash leaves behind is never seen, and is in nobody's way.
//
// The import has no number yet, so its rows have the negative of its origin in place of one.

// StagedRange is the start times of some jobs that are stored but do not count.
type StagedRange struct {
	Pool catalog.Key
	civil.Span
	Origin meter.OriginID
}

// StagedRanges returns those of all imports, by pool and time.
func (t *Tx) StagedRanges() ([]StagedRange, error) {
	return query(t, "StagedRanges", func(scan scanner, r *StagedRange) error {
		var from, to, origin int64
		err := scan(&r.Pool, &from, &to, &origin)
		r.Span = secondsSpan(from, to)
		r.Origin = meter.OriginID(origin)
		return err
	})
}

func (t *Tx) stagedRangesOf(pool catalog.Key) ([]StagedRange, error) {
	if t.staged == nil {
		all, err := t.StagedRanges()
		if err != nil {
			return nil, err
		}
		t.staged = map[catalog.Key][]StagedRange{}
		for _, staged := range all {
			t.staged[staged.Pool] = append(t.staged[staged.Pool], staged)
		}
	}
	return t.staged[pool], nil
}

// StageJobs stores jobs, which are in order, where readers do not see them.
// It does nothing if some job that counts starts among them. It drops the staged ranges that are in the way.
func (t *Tx) StageJobs(pool catalog.Key, jobs []meter.Job, origin meter.OriginID) error {
	starts := meter.StartsOf(jobs)
	if err := t.DropStagedJobs(pool, starts); err != nil {
		return err
	}
	_, taken, err := value[int64](t, "AnyJobStarting", pool, int64(starts.From), int64(starts.To))
	if err != nil || taken {
		return err
	}
	for _, job := range jobs {
		job.Import = -int32(origin)
		if err := t.AddJob(pool, &job); err != nil {
			return err
		}
	}
	t.staged[pool] = append(t.staged[pool], StagedRange{Pool: pool, Span: starts, Origin: origin})
	slices.SortFunc(t.staged[pool], func(a, b StagedRange) int { return int(a.From - b.From) })
	return t.exec("AddStagedRange", pool, int64(starts.From), int64(starts.To), origin)
}

// DropStagedJobs deletes the staged ranges that overlap a span, with their jobs. It must come before any AddJob.
func (t *Tx) DropStagedJobs(pool catalog.Key, span civil.Span) error {
	all, err := t.stagedRangesOf(pool)
	if err != nil || t.trial != nil {
		return err
	}
	for _, staged := range civil.Within(all, span) {
		// Counting sends it at once, ahead of the jobs that take its place.
		if _, err := t.count("DeleteJobsStarting", pool, int64(staged.From), int64(staged.To)); err != nil {
			return err
		}
		if err := t.exec("DeleteStagedRange", pool, int64(staged.From)); err != nil {
			return err
		}
	}
	t.staged[pool] = slices.DeleteFunc(all, func(staged StagedRange) bool { return staged.Overlaps(span) })
	return nil
}

// PublishStagedJobs lets the jobs count that an import has staged under a pool's name, and returns their ranges.
// The import must be on record.
func (t *Tx) PublishStagedJobs(pool catalog.Key, origin meter.OriginID) (map[civil.Span]bool, error) {
	all, err := t.stagedRangesOf(pool)
	if err != nil {
		return nil, err
	}
	published := map[civil.Span]bool{}
	for _, staged := range all {
		if staged.Origin == origin {
			published[staged.Span] = true
		}
	}
	if len(published) == 0 {
		return nil, nil
	}
	t.staged[pool] = slices.DeleteFunc(all, func(staged StagedRange) bool { return staged.Origin == origin })
	return published, t.exec("DeleteStagedRangesOf", pool, origin)
}

// publishedOf leaves out the jobs that are staged, and gives those that once were their import's number.
func (t *Tx) publishedOf(pool catalog.Key, jobs []meter.Job) ([]meter.Job, error) {
	staged, err := t.stagedRangesOf(pool)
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
