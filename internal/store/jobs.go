package store

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// longJobSeconds is the length above which a job is in the index long_jobs.
const longJobSeconds = civil.Day

// JobDetail says how much is read of each job.
type JobDetail int

const (
	// JobUse is a job's time, CUs and owner, which is much quicker to read.
	JobUse JobDetail = iota
	// WholeJobs is all that is stored.
	WholeJobs
)

// jobReader reads rows of jobs, and lets those with the same owner share it.
type jobReader struct {
	owners map[[3]string]*meter.Owner
}

func (r *jobReader) owner(queue, team, user string) *meter.Owner {
	key := [3]string{queue, team, user}
	owner := r.owners[key]
	if owner == nil {
		owner = &meter.Owner{Queue: catalog.NameOf(queue), Team: catalog.NameOf(team), User: catalog.NameOf(user)}
		r.owners[key] = owner
	}
	return owner
}

func (t *Tx) readJobs(name string, detail JobDetail, pool catalog.Key, args ...any) ([]meter.Job, error) {
	var (
		reader                        = jobReader{owners: map[[3]string]*meter.Owner{}}
		jobs                          []meter.Job
		start, end, milliCU, number   int64
		queue, team, user, id, labels string
		running                       bool
	)
	columns := []any{&start, &end, &milliCU, &queue, &team, &user}
	if detail == WholeJobs {
		columns = append(columns, &id, &labels, &running, &number)
	}
	err := t.each(name, func(scan scanner) error {
		if err := scan(columns...); err != nil {
			return err
		}
		jobs = append(jobs, meter.Job{
			Span: secondsSpan(start, end), CU: catalog.MilliCU(milliCU), Owner: reader.owner(queue, team, user),
			ID: id, Labels: meter.Labels(labels), Running: running, Import: int32(number),
		})
		return nil
	}, append([]any{pool}, args...)...)
	if err != nil {
		return nil, err
	}
	return t.publishedOf(pool, jobs)
}

func secondsSpan(from, to int64) civil.Span {
	return civil.Span{From: civil.Instant(from), To: civil.Instant(to)}
}

// JobsStarting returns the jobs that are stored under a pool's name and start in span, in order.
func (t *Tx) JobsStarting(pool catalog.Key, span civil.Span) ([]meter.Job, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || !bounds.Overlaps(span) {
		return nil, err
	}
	jobs, err := t.readJobs("JobsStarting", WholeJobs, pool, int64(span.From), int64(span.To))
	jobs = t.trial.showJobs(pool, jobs, span, civil.Dawn)
	slices.SortFunc(jobs, meter.CompareJobs)
	return jobs, err
}

// JobsRunning returns the jobs that are stored under a pool's name and run at some time in span, in any order.
func (t *Tx) JobsRunning(pool catalog.Key, span civil.Span, detail JobDetail) ([]meter.Job, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || !bounds.Overlaps(span) {
		return nil, err
	}
	if t.trial.hasJobs(pool) {
		detail = WholeJobs
	}
	name := "UseOfJobsRunning"
	if detail == WholeJobs {
		name = "JobsRunning"
	}
	jobs, err := t.readJobs(name, detail, pool, int64(span.From), int64(span.To), int64(span.From-longJobSeconds))
	return t.trial.showJobs(pool, jobs, civil.Until(span.To), span.From), err
}

// FindJob returns the version of a job that is stored under a pool's name, or none.
func (t *Tx) FindJob(pool catalog.Key, like meter.Job) ([]meter.Job, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || !bounds.Contains(like.From) {
		return nil, err
	}
	jobs, err := t.readJobs("FindJob", WholeJobs, pool, int64(like.From), like.ID)
	jobs = t.trial.showJobs(pool, jobs, civil.Span{From: like.From, To: like.From + 1}, civil.Dawn)
	return slices.DeleteFunc(jobs, func(job meter.Job) bool { return job.ID != like.ID }), err
}

// TeamsOfJobs returns those that the jobs under a pool's name give, which start in a span.
func (t *Tx) TeamsOfJobs(pool catalog.Key, span civil.Span) ([]catalog.Name, error) {
	return query(t, "TeamsOfJobs", func(scan scanner, team *catalog.Name) error {
		var text string
		err := scan(&text)
		*team = catalog.NameOf(text)
		return err
	}, pool, int64(span.From), int64(span.To))
}

// FirstJobStart returns when the first job under a pool's name started, or civil.Never.
func (t *Tx) FirstJobStart(pool catalog.Key) (civil.Instant, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || bounds.Empty() {
		return civil.Never, err
	}
	start, found, err := value[int64](t, "FirstJobStart", pool)
	if !found {
		return civil.Never, err
	}
	return civil.Instant(start), nil
}

func jobRow(pool catalog.Key, job *meter.Job) []any {
	return []any{
		pool, int64(job.From), job.ID, int64(job.To), job.Running, int64(job.CU),
		job.Queue.Text, job.Team.Text, job.User.Text, string(job.Labels), int64(job.Import),
	}
}

// AddJob stores a job of which no version is stored. Widen the pool's bounds to it before it is read.
func (t *Tx) AddJob(pool catalog.Key, job *meter.Job) error {
	t.trial.putJob(pool, job, job)
	return t.exec("AddJob", jobRow(pool, job)...)
}

// ReplaceJob stores a job in place of its stored version.
func (t *Tx) ReplaceJob(pool catalog.Key, job *meter.Job) error {
	t.trial.putJob(pool, job, job)
	return t.exec("ReplaceJob", jobRow(pool, job)...)
}

// DeleteJob leaves a job without a version that counts.
func (t *Tx) DeleteJob(pool catalog.Key, job *meter.Job) error {
	t.trial.putJob(pool, job, nil)
	return t.exec("DeleteJob", pool, int64(job.From), job.ID)
}

// JobBounds returns a span that has all jobs and coverage under a pool's name. It is empty if there are none.
func (t *Tx) JobBounds(pool catalog.Key) (civil.Span, error) {
	if t.jobBounds != nil {
		return t.jobBounds[pool], nil
	}
	byPool := map[catalog.Key]civil.Span{}
	err := t.each("JobBounds", func(scan scanner) error {
		var key catalog.Key
		var from, to int64
		err := scan(&key, &from, &to)
		byPool[key] = secondsSpan(from, to)
		return err
	})
	if err != nil {
		return civil.Span{}, err
	}
	t.jobBounds = byPool
	return byPool[pool], nil
}

// WidenJobBounds makes a pool's JobBounds include a span.
func (t *Tx) WidenJobBounds(pool catalog.Key, span civil.Span) error {
	bounds, err := t.JobBounds(pool)
	if err != nil || span.Empty() {
		return err
	}
	if !bounds.Empty() {
		span = span.Hull(bounds)
	}
	t.jobBounds[pool] = span
	return t.exec("PutJobBounds", pool, int64(span.From), int64(span.To))
}

// JobCoverage is a time of a pool whose jobs an import has listed.
type JobCoverage struct {
	civil.Span
	Import int64
}

// JobCoverage returns the coverage under a pool's name that overlaps span.
func (t *Tx) JobCoverage(pool catalog.Key, span civil.Span) ([]JobCoverage, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || !bounds.Overlaps(span) {
		return nil, err
	}
	found, err := query(t, "JobCoverage", func(scan scanner, coverage *JobCoverage) error {
		var from, to int64
		err := scan(&from, &to, &coverage.Import)
		coverage.Span = secondsSpan(from, to)
		return err
	}, pool, int64(span.From), int64(span.To))
	return t.trial.showCoverage(pool, found, span), err
}

// AddJobCoverage stores a coverage, unless it is empty.
func (t *Tx) AddJobCoverage(pool catalog.Key, coverage JobCoverage) error {
	if coverage.Empty() {
		return nil
	}
	t.trial.putCoverage(pool, coverage, true)
	return t.exec("AddJobCoverage", pool, int64(coverage.From), int64(coverage.To), coverage.Import)
}

// DeleteJobCoverage removes a stored coverage.
func (t *Tx) DeleteJobCoverage(pool catalog.Key, coverage JobCoverage) error {
	t.trial.putCoverage(pool, coverage, false)
	return t.exec("DeleteJobCoverage", pool, int64(coverage.From), int64(coverage.To), coverage.Import)
}
