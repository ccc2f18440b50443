package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// A log that overlaps an earlier one mostly repeats it, and finding that out is most of the work. So a large import
// merges its batches on the snapshot. Under the locks it merges again only those whose stored jobs have changed since.

// batchID tells the batches of an import apart by their first job.
type batchID *meter.Job

func idOf(batch []meter.Job) batchID { return &batch[0] }

// mergedJobs is what a batch does to the stored jobs.
type mergedJobs struct {
	// added and corrected point into the batch.
	added, corrected []*meter.Job
	repeatedCount    int64
	// spare has the versions that do not stand.
	spare  []store.PackedJobs
	change changedFacts
}

// mergeJobsAhead merges the batches that were not staged.
func (im *importer) mergeJobsAhead(staged map[batchID]bool) error {
	for _, file := range im.files.Jobs() {
		pool, err := im.History.FindPool(string(file.Pool))
		if err != nil {
			return err
		}
		for _, batch := range batchesOf(file.Jobs) {
			if staged[idOf(batch)] {
				continue
			}
			im.mergedAhead[idOf(batch)], err = im.mergeJobs(pool, batch, store.ArrivingImport)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeJobs compares a batch with the stored jobs, and writes nothing. number is that of its import.
func (w *writer) mergeJobs(pool *catalog.Timeline, batch []meter.Job, number int32) (*mergedJobs, error) {
	stored, err := w.Store.JobsStarting(pool.StoredAs, meter.StartsOf(batch))
	if err != nil {
		return nil, err
	}
	merged := &mergedJobs{change: changedFacts{kind: meter.Jobs}}
	var spare []meter.Job
	for i, job := range batch {
		job.Import = number
		at, found := slices.BinarySearchFunc(stored, job, meter.CompareJobs)
		if !found {
			merged.added = append(merged.added, &batch[i])
			merged.change.add(job.Span)
			continue
		}
		standing := stored[at]
		if job.Same(&standing) || meter.CompareJobClaims(job, standing) < 0 {
			merged.repeatedCount++
			spare = append(spare, job)
			continue
		}
		if err := checkOwnTime(w.Tx, pool, standing.Span); err != nil {
			return nil, err
		}
		merged.corrected = append(merged.corrected, &batch[i])
		merged.change.add(job.DiffersFrom(&standing))
		spare = append(spare, standing)
	}
	merged.spare, err = store.PackSpareJobs(spare)
	return merged, err
}

// putJobs merges a batch into the stored jobs. Each version that does not stand is kept.
func (im *importer) putJobs(pool *catalog.Timeline, batch []meter.Job, by *meter.Import) (err error) {
	key := pool.StoredAs
	starts := meter.StartsOf(batch)
	if err := im.Store.ClearStagedJobs(key, starts); err != nil {
		return err
	}
	merged := im.mergedAhead[idOf(batch)]
	if merged == nil || im.meanwhile.Under(key).Overlaps(starts) || im.jobsWritten[key].Overlaps(starts) {
		merged, err = im.mergeJobs(pool, batch, int32(by.Number))
		if err != nil {
			return err
		}
	}
	return im.storeJobs(key, starts, merged, by)
}

func (w *writer) storeJobs(pool catalog.Key, starts civil.Span, merged *mergedJobs, by *meter.Import) error {
	number := int32(by.Number)
	numbered := func(job meter.Job) *meter.Job {
		job.Import = number
		return &job
	}
	for _, job := range merged.added {
		if err := w.Store.AddJob(pool, numbered(*job)); err != nil {
			return err
		}
	}
	for _, job := range merged.corrected {
		if err := w.Store.ReplaceJob(pool, numbered(*job)); err != nil {
			return err
		}
	}
	if len(merged.added)+len(merged.corrected) > 0 {
		w.noteJobsWritten(pool, starts)
	}
	w.counts.New += int64(len(merged.added))
	w.counts.Corrected += int64(len(merged.corrected))
	w.counts.Repeated += merged.repeatedCount
	merged.change.origin = by.From.Origin
	if err := w.noteJobChange(pool, merged.change); err != nil {
		return err
	}
	return w.Store.AddSpareJobs(pool, merged.spare, number)
}

// noteJobsWritten outdates what this write or another has merged ahead with the jobs that start in a span.
func (w *writer) noteJobsWritten(pool catalog.Key, starts civil.Span) {
	w.Store.NotePoolChange(pool, starts)
	w.jobsWritten[pool] = w.jobsWritten[pool].With(starts)
}
