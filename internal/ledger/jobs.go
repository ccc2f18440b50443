package ledger

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// Jobs returns the jobs of a pool that run at some time in span, under whichever of its names they were stored.
// They may lack their IDs and labels unless it is detailed.
func (tx *Tx) Jobs(pool *catalog.Timeline, span civil.Span, detailed bool) ([]meter.Job, error) {
	names, err := tx.namesWithJobs(pool, span)
	switch {
	case err != nil || len(names) == 0:
		return nil, err
	case len(names) > 1:
		return tx.unitedJobs(names, span)
	case detailed:
		return tx.Store.JobsRunning(names[0], span, store.WholeJobs)
	}
	return tx.Store.JobsRunning(names[0], span, store.JobUse)
}

// HasJobs is false only if none of a pool's jobs runs in a span. It reads no job.
func (tx *Tx) HasJobs(pool *catalog.Timeline, span civil.Span) (bool, error) {
	for _, name := range pool.Names {
		bounds, err := tx.Store.JobBounds(name.Key)
		if err != nil {
			return false, err
		}
		if bounds.Overlaps(span) {
			return true, nil
		}
	}
	return false, nil
}

// namesWithJobs returns those of a pool's names under which jobs may be stored that start before a span's end.
func (tx *Tx) namesWithJobs(pool *catalog.Timeline, span civil.Span) ([]catalog.Key, error) {
	var names []catalog.Key
	for _, name := range pool.Names {
		bounds, err := tx.Store.JobBounds(name.Key)
		if err != nil {
			return nil, err
		}
		if bounds.From < span.To && !bounds.Empty() {
			names = append(names, name.Key)
		}
	}
	return names, nil
}

// OutrankedJobs returns the stored versions in span that Jobs leaves out, by the name that they are stored under.
func (tx *Tx) OutrankedJobs(pool *catalog.Timeline, span civil.Span) (map[catalog.Key][]meter.Job, error) {
	names, err := tx.namesWithJobs(pool, span)
	if err != nil || len(names) < 2 {
		return nil, err
	}
	standing, err := tx.unitedJobs(names, span)
	if err != nil {
		return nil, err
	}
	outranked := map[catalog.Key][]meter.Job{}
	placed := make([]bool, len(standing)) // One import may have brought the same version under two names.
	for _, name := range names {
		versions, err := tx.Store.JobsRunning(name, span, store.WholeJobs)
		if err != nil {
			return nil, err
		}
		for _, version := range versions {
			at, _ := slices.BinarySearchFunc(standing, version, meter.CompareJobs)
			if !placed[at] && version.Same(&standing[at]) && version.Import == standing[at].Import {
				placed[at] = true
				continue
			}
			outranked[name] = append(outranked[name], version)
		}
	}
	return outranked, nil
}

// unitedJobs counts a job once, though it is stored under two of its pool's names.
func (tx *Tx) unitedJobs(names []catalog.Key, span civil.Span) ([]meter.Job, error) {
	var versions []meter.Job
	for _, name := range names {
		running, err := tx.Store.JobsRunning(name, span, store.WholeJobs)
		if err != nil {
			return nil, err
		}
		versions = append(versions, running...)
	}
	jobs := meter.StandingJobs(versions)
	// Under another name, a job that began earlier may have a version that stands and ends before the span.
	for i := 0; i < len(jobs) && jobs[i].From < span.From; i++ {
		for _, name := range names {
			others, err := tx.Store.FindJob(name, jobs[i])
			if err != nil {
				return nil, err
			}
			jobs[i] = slices.MaxFunc(append(others, jobs[i]), meter.CompareJobClaims)
		}
	}
	return jobs, nil
}

// JobCoverage returns the part of span for which a pool's jobs have been imported.
func (tx *Tx) JobCoverage(pool *catalog.Timeline, span civil.Span) (civil.Set, error) {
	var spans []civil.Span
	for _, name := range pool.Names {
		all, err := tx.Store.JobCoverage(name.Key, span)
		if err != nil {
			return nil, err
		}
		for _, coverage := range all {
			spans = append(spans, coverage.Clip(span))
		}
	}
	return civil.NewSet(spans...), nil
}

func (tx *Tx) jobLog(pool *catalog.Timeline, span civil.Span) (log meter.JobLog, err error) {
	log.Jobs, err = tx.Jobs(pool, span, false)
	if err != nil {
		return log, err
	}
	log.Covered, err = tx.JobCoverage(pool, span)
	return log, err
}
