package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// retractJobs goes through the jobs that are stored under one of a pool's names and start in a span.
func (r *retractor) retractJobs(pool catalog.Key, span civil.Span) error {
	bounds, err := r.Store.JobBounds(pool)
	if err != nil {
		return err
	}
	span = span.Clip(bounds)
	for from := span.From; from < span.To; from += civil.Day {
		if err := r.retractJobsOfDay(pool, span.Clip(civil.Span{From: from, To: from + civil.Day})); err != nil {
			return err
		}
	}
	return nil
}

func (r *retractor) retractJobsOfDay(pool catalog.Key, day civil.Span) error {
	retracting := r.retractingIn(pool)
	jobs, err := r.Store.JobsStarting(pool, day)
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(job meter.Job) bool { return !retracting.TakesJob(&job) })
	if len(jobs) == 0 {
		return nil
	}
	// The day may reach into a second month.
	for _, job := range []meter.Job{jobs[0], jobs[len(jobs)-1]} {
		if err := r.queues.restart(pool, job.From); err != nil {
			return err
		}
	}
	spare, err := r.Store.SpareJobs(pool, day)
	if err != nil {
		return err
	}
	successors := successorsAmong(spare, retracting)
	change := changedFacts{kind: meter.Jobs, origin: r.result.By.Origin}
	for _, job := range jobs {
		r.result.Values++
		if at, found := slices.BinarySearchFunc(successors, job, meter.CompareJobs); found {
			r.result.Restored++
			change.add(job.DiffersFrom(&successors[at]))
			err = r.Store.ReplaceJob(pool, &successors[at])
		} else {
			change.add(job.Span)
			err = r.Store.DeleteJob(pool, &job)
		}
		if err != nil {
			return err
		}
	}
	if err := r.noteJobChange(pool, change); err != nil {
		return err
	}
	r.noteJobsWritten(pool, meter.StartsOf(jobs))
	retracted, err := store.PackSpareJobs(jobs)
	if err != nil {
		return err
	}
	return r.Store.AddSpareJobs(pool, retracted, 0)
}

// successorsAmong returns, for each job, the spare version with the best claim that is not retracted.
func successorsAmong(spare []store.SpareJobs, retracting meter.Retracting) []meter.Job {
	var versions []meter.Job
	for _, some := range spare {
		slices.Sort(some.Imports)
		for _, job := range some.Jobs {
			for _, number := range slices.Backward(some.Imports) {
				job.Import = number
				if !retracting.IsJobRetracted(&job) {
					versions = append(versions, job)
					break
				}
			}
		}
	}
	return meter.StandingJobs(versions)
}

// retractCoverage takes a span out of what the retracted import, or else any import, covers under a pool's name.
func (r *retractor) retractCoverage(pool catalog.Key, span civil.Span) error {
	all, err := r.Store.JobCoverage(pool, span)
	if err != nil {
		return err
	}
	var taken []civil.Span
	for _, coverage := range all {
		if r.result.Import != 0 && coverage.Import != r.result.Import {
			continue
		}
		taken = append(taken, coverage.Clip(span))
		if err := r.cutCoverage(pool, coverage, span); err != nil {
			return err
		}
	}
	for _, part := range civil.NewSet(taken...) {
		if err := r.noteCoverageChange(r.History.Pool(pool), part, r.result.By.Origin); err != nil {
			return err
		}
	}
	return nil
}

func (r *retractor) cutCoverage(pool catalog.Key, coverage store.JobCoverage, span civil.Span) error {
	if err := r.Store.DeleteJobCoverage(pool, coverage); err != nil {
		return err
	}
	for _, rest := range (civil.Set{coverage.Span}).Without(span) {
		if err := r.Store.AddJobCoverage(pool, store.JobCoverage{Span: rest, Import: coverage.Import}); err != nil {
			return err
		}
	}
	return nil
}

// retractJobsOfImport takes back an import's jobs and its coverage.
func (r *retractor) retractJobsOfImport(extent meter.Extent) error {
	for pool, days := range extent.Jobs {
		for _, span := range days {
			if err := r.retractJobs(pool, span); err != nil {
				return err
			}
		}
		if err := r.retractCoverage(pool, extent.Times); err != nil {
			return err
		}
	}
	return nil
}

// retractJobsOfTime takes back the jobs that start in the retraction's span. No live source brings any.
func (r *retractor) retractJobsOfTime(pool catalog.Key) error {
	if r.result.Source != "" {
		return nil
	}
	if err := r.retractJobs(pool, r.result.Span); err != nil || r.result.Queue.Key != "" {
		return err
	}
	return r.retractCoverage(pool, r.result.Span)
}
