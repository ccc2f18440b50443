package meter

import (
	"cmp"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Job holds some CUs of a pool from one second to another. Its pool, its ID and its start identify it.
type Job struct {
	// Span ends, for a running job, where its import knew no further.
	civil.Span
	ID string
	CU catalog.MilliCU
	// Owner is shared by many jobs, and never changed.
	*Owner
	Labels Labels
	// Import is the number of the import that brought these values.
	Import  int32
	Running bool
}

// Owner says where a job ran and for whom. Any part may be the zero Name.
type Owner struct {
	Queue, Team, User catalog.Name
	// formerQueue is what Queue was before it was given its current name, if it was.
	formerQueue string
}

// StoredQueue returns the queue's name as it was imported.
func (o *Owner) StoredQueue() string { return cmp.Or(o.formerQueue, o.Queue.Text) }

// UseIn returns what the job uses in a span, in thousandths of a CU times seconds.
func (j *Job) UseIn(span civil.Span) int64 { return int64(j.CU) * j.Clip(span).Seconds() }

// Same reports whether two versions of a job say the same.
func (j *Job) Same(other *Job) bool {
	sameEnd := j.To == other.To && j.Running == other.Running
	return sameEnd && j.Labels == other.Labels && j.User.Key == other.User.Key && j.billsAlike(other)
}

// Continues reports whether a version only says how long a job went on that an earlier one had as running.
func (j *Job) Continues(earlier *Job) bool {
	return earlier.Running && j.Labels == earlier.Labels && j.User.Key == earlier.User.Key && j.billsAlike(earlier)
}

// billsAlike reports whether two versions of a job do the same to an invoice for as long as both last.
func (j *Job) billsAlike(other *Job) bool {
	return j.CU == other.CU && j.Queue.Key == other.Queue.Key && j.Team.Key == other.Team.Key
}

// DiffersFrom returns the time in which two versions of a job do not do the same to an invoice.
// So news of a job that has run for months reaches only the time that is new.
func (j *Job) DiffersFrom(other *Job) civil.Span {
	// Rated hours keep the spelling of a job's queue and team, and SQL finds the job by it.
	speltAlike := j.Queue == other.Queue && j.Team == other.Team
	if j.billsAlike(other) && speltAlike {
		return civil.Span{From: min(j.To, other.To), To: max(j.To, other.To)}
	}
	return j.Hull(other.Span)
}

// CompareJobs orders a pool's jobs by start and then by ID. It is zero for two versions of one job.
func CompareJobs(a, b Job) int {
	if a.From != b.From {
		return cmp.Compare(a.From, b.From)
	}
	return strings.Compare(a.ID, b.ID)
}

// CompareJobClaims orders the versions of one job so that the last is the one that stands. One that has ended beats
// one that is running. Of two that are running, the one that reaches further counts. Otherwise the later import does.
func CompareJobClaims(a, b Job) int {
	switch {
	case a.Running && !b.Running:
		return -1
	case b.Running && !a.Running:
		return 1
	case a.Running && a.To != b.To:
		return cmp.Compare(a.To, b.To)
	}
	// Two sheets of a workbook are one import.
	return cmp.Or(cmp.Compare(a.Import, b.Import), cmp.Compare(a.To, b.To), cmp.Compare(a.CU, b.CU))
}

// StartsOf spans the starts of some jobs, which are in order.
func StartsOf(jobs []Job) civil.Span {
	return civil.Span{From: jobs[0].From, To: jobs[len(jobs)-1].From + 1}
}

// StandingJobs sorts versions of jobs in place, and keeps the one that stands of each job.
func StandingJobs(versions []Job) []Job {
	slices.SortFunc(versions, func(a, b Job) int {
		if order := CompareJobs(a, b); order != 0 {
			return order
		}
		return CompareJobClaims(b, a)
	})
	return slices.CompactFunc(versions, func(a, b Job) bool { return CompareJobs(a, b) == 0 })
}

// JobsByStart cuts jobs, which are in order, into those that start in each hour or day of UTC.
func JobsByStart(jobs []Job, seconds int64) [][]Job {
	var groups [][]Job
	for len(jobs) > 0 {
		end := jobs[0].From.Floor(seconds).Add(seconds)
		count, _ := slices.BinarySearchFunc(jobs, end, func(j Job, t civil.Instant) int { return cmp.Compare(j.From, t) })
		groups = append(groups, jobs[:count])
		jobs = jobs[count:]
	}
	return groups
}

// JobLog is some of a pool's jobs, and the time of which it is known that it had no others.
type JobLog struct {
	Jobs    []Job
	Covered civil.Set
}

// Only returns what the log says of a span.
func (l JobLog) Only(span civil.Span) JobLog {
	part := JobLog{Covered: l.Covered.Clip(span)}
	for i := range l.Jobs {
		if l.Jobs[i].Overlaps(span) {
			part.Jobs = append(part.Jobs, l.Jobs[i])
		}
	}
	return part
}

// JobFile is one pool's jobs in a file or a push.
type JobFile struct {
	From string
	Pool catalog.Key
	// Jobs are in order, each at most once. They have no Import yet.
	Jobs    []Job
	Covered civil.Span
	// Repeated counts the rows that added nothing to another row of their job.
	Repeated int64
}
