package usagefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// An import's jobs are held in memory, which these limits bound.
const (
	maxJobs         = 10_000_000
	maxJobTextBytes = 1 << 30 // IDs, labels and distinct names
)

// jobReader reads a file of jobs.
type jobReader struct {
	im           *Import
	file         *file
	table        *table
	starts, ends *timeReader
	numbers      numberReader
	labels       *jobLabeler
	pools        []*poolJobs
	byPool       map[*poolState]*poolJobs
	// latest is the latest time in the file that has passed.
	latest civil.Instant
	// unread finds the rows of one job that a skipped column tells apart.
	unread unreadCells
}

// poolJobs is what a file has of one pool.
type poolJobs struct {
	pool *poolState
	// Until the file is finished, a job's Import holds its line.
	jobs   []meter.Job
	owners map[ownerCells]*meter.Owner
	// doubts has the jobs whose size depends on the file's decimal mark.
	doubts []doubtfulJob
	// suspensions has the jobs that were suspended for some of their time.
	suspensions []suspension
}

type suspension struct {
	index   int
	seconds int64
}

type ownerCells struct{ queue, team, user string }

type doubtfulJob struct {
	index int
	mark  mark
}

func newJobReader(im *Import, f *file, t *table) (*jobReader, error) {
	r := &jobReader{
		im:      im,
		file:    f,
		table:   t,
		starts:  newTimeReaderFor(startColumn, im, f, t),
		ends:    newTimeReaderFor(endColumn, im, f, t),
		numbers: numberReader{table: t},
		labels:  newJobLabeler(t.layout),
		byPool:  map[*poolState]*poolJobs{},
	}
	r.ends.now = civil.Never
	if t.has(poolColumn) {
		return r, nil
	}
	// A file without a row still says that its pool was idle.
	_, err := r.poolOf(t.Pool)
	return r, err
}

func (r *jobReader) preview([]row) {}

func (r *jobReader) poolOf(text string) (*poolJobs, error) {
	pool, err := r.im.names.pool(text)
	if err != nil {
		return nil, err
	}
	if r.byPool[pool] == nil {
		r.byPool[pool] = &poolJobs{pool: pool, owners: map[ownerCells]*meter.Owner{}}
		r.pools = append(r.pools, r.byPool[pool])
	}
	return r.byPool[pool], nil
}

// cellOr returns a row's text for a column, or what was given for a file that lacks it.
func (r *jobReader) cellOr(cells []string, c column, given string) string {
	if r.table.has(c) {
		return r.table.cell(cells, c)
	}
	return given
}

// isNoTime reports whether a cell says that a job has not started, or not ended. The last two are Slurm's words.
func isNoTime(text string) bool {
	return text == "" || isNull(text) || text == "Unknown" || text == "None"
}

func (r *jobReader) read(next row) error {
	cells, err := r.fitToHeader(next.cells)
	if err != nil {
		return err
	}
	id := r.table.cell(cells, jobColumn)
	hasStarted := !isNoTime(r.table.cell(cells, startColumn))
	switch {
	case r.table.isSacct && r.table.isStep(cells):
		r.file.JobSteps++
		r.noteSkippedTimes(cells)
		return nil
	case !hasStarted && (id == "" || totalLabel.MatchString(id)):
		return errors.New("it has no job and no start")
	case !hasStarted:
		r.file.UnstartedJobs++
		r.noteSkippedTimes(cells)
		return nil
	}
	poolText := r.cellOr(cells, poolColumn, r.table.Pool)
	into, err := r.poolOf(poolText)
	if err != nil {
		if r.starts.read(cells) == nil {
			r.im.names.dateUnknownPool(poolText, r.starts.stamp)
		}
		return err
	}
	return r.add(into, cells, next.line)
}

// noteSkippedTimes lets a step, or a job that never started, show how far the file reaches.
// Such a row bills nothing, so what cannot be read of it is no reason to refuse the file.
func (r *jobReader) noteSkippedTimes(cells []string) {
	pool, err := r.im.names.pool(r.cellOr(cells, poolColumn, r.table.Pool))
	if err != nil {
		return
	}
	for _, times := range []*timeReader{r.starts, r.ends} {
		if isNoTime(r.table.cell(cells, times.column)) {
			continue
		}
		if at, err := times.readForPool(cells, pool); err == nil {
			r.noteTime(at)
		}
	}
}

// noteTime leaves out the future: an expected end, or a placeholder like 9999-12-31, does not show what still ran.
func (r *jobReader) noteTime(at civil.Instant) {
	if at <= r.im.now {
		r.latest = max(r.latest, at)
	}
}

func (r *jobReader) fitToHeader(cells []string) ([]string, error) {
	t := r.table
	switch {
	case len(cells) == len(t.names):
		return cells, nil
	case t.isSacct && t.separator != 0:
		return t.rejoinFreeText(cells)
	case len(cells) <= max(t.positions[startColumn], t.positions[sizeColumn]):
		return nil, t.wrongWidth(cells)
	}
	return cells, t.checkSurplus(cells, []int{t.positions[sizeColumn]})
}

func (r *jobReader) add(into *poolJobs, cells []string, line int) (err error) {
	job := meter.Job{Import: int32(line)}
	idText := r.table.cell(cells, jobColumn)
	job.ID, err = parseJobID(strings.Clone(idText)) // A job outlives its row, whose cells share one string.
	if err != nil {
		return fmt.Errorf("%s %s %w", jobColumn, catalog.Quote(idText), err)
	}
	if err := r.readTimes(&job, into.pool, cells); err != nil {
		return err
	}
	sizeText := r.sizeText(cells)
	var doubt mark
	job.CU, doubt, err = r.numbers.read(sizeText, line)
	if err != nil {
		return fmt.Errorf("%s %s %w", sizeColumn, catalog.Quote(sizeText), err)
	}
	job.Owner, err = r.ownerOf(into, cells)
	if err != nil {
		return err
	}
	job.Labels, err = r.labels.of(cells)
	if err != nil {
		return err
	}
	suspendedSeconds, err := r.table.suspendedSeconds(cells)
	if err != nil {
		return err
	}
	if err := r.im.countJob(len(job.ID) + r.labels.takeNewBytes()); err != nil {
		return err
	}
	if doubt != noMark {
		into.doubts = append(into.doubts, doubtfulJob{index: len(into.jobs), mark: doubt})
	}
	if suspendedSeconds > 0 {
		into.suspensions = append(into.suspensions, suspension{index: len(into.jobs), seconds: suspendedSeconds})
	}
	into.jobs = append(into.jobs, job)
	r.unread.add(r.table, cells, line)
	return nil
}

func (im *Import) countJob(textBytes int) error {
	im.jobCount++
	im.jobTextBytes += textBytes
	switch {
	case im.jobCount > maxJobs:
		return fmt.Errorf("it is %w of %d jobs in one import", meter.ErrOverLimit, maxJobs)
	case im.jobTextBytes > maxJobTextBytes:
		return fmt.Errorf("it is %w of %d MiB of jobs' names and labels in one import",
			meter.ErrOverLimit, maxJobTextBytes>>20)
	}
	return nil
}

// readTimes leaves a running job to end at its start. An end in the future is only expected, so that job is running.
func (r *jobReader) readTimes(job *meter.Job, pool *poolState, cells []string) (err error) {
	job.From, err = r.starts.readForPool(cells, pool)
	if err != nil {
		return err
	}
	job.To = job.From
	job.Running = isNoTime(r.table.cell(cells, endColumn))
	if !job.Running {
		job.To, err = r.ends.readForPool(cells, pool)
		if err != nil {
			return err
		}
	}
	if job.To < job.From {
		return fmt.Errorf("its end %s is before its start %s",
			catalog.Quote(r.table.cell(cells, endColumn)), catalog.Quote(r.table.cell(cells, startColumn)))
	}
	r.noteTime(job.From)
	r.noteTime(job.To)
	if job.To > r.im.now {
		job.To = job.From
		job.Running = true
	}
	return nil
}

func (r *jobReader) sizeText(cells []string) string {
	if r.table.has(sizeColumn) {
		return r.table.cell(cells, sizeColumn)
	}
	amount, found := pickResource(r.table.cell(cells, tresColumn), r.table.resource())
	if !found {
		r.file.JobsWithoutResource++
		return "0"
	}
	return amount
}

func (r *jobReader) ownerOf(into *poolJobs, cells []string) (*meter.Owner, error) {
	key := ownerCells{
		queue: r.cellOr(cells, queueColumn, r.table.Queue),
		team:  r.table.cell(cells, teamColumn),
		user:  r.table.cell(cells, userColumn),
	}
	if owner, known := into.owners[key]; known {
		return owner, nil
	}
	key = ownerCells{queue: strings.Clone(key.queue), team: strings.Clone(key.team), user: strings.Clone(key.user)}
	samples, err := r.im.names.queue(into.pool, key.queue)
	if err != nil {
		return nil, err
	}
	owner := &meter.Owner{Queue: r.im.names.series[samples].queue}
	owner.Team, err = r.im.names.team(key.team)
	if err != nil {
		return nil, fmt.Errorf("%s %s %w", teamColumn, catalog.Quote(key.team), err)
	}
	if !isNull(key.user) {
		owner.User, err = catalog.ParseLabel(key.user)
		if err != nil {
			return nil, fmt.Errorf("%s %s %w", userColumn, catalog.Quote(key.user), err)
		}
	}
	const ownerBytes = 200 // besides its text
	r.im.jobTextBytes += ownerBytes + len(key.queue) + len(key.team) + len(key.user)
	into.owners[key] = owner
	return owner, nil
}

func (r *jobReader) finish() error {
	if err := r.numbers.finish(r.file); err != nil {
		return err
	}
	if name := r.table.Pool; name != "" && len(r.pools) == 0 {
		if _, err := r.poolOf(name); err != nil {
			return r.file.at(0, err)
		}
	}
	for _, of := range r.pools {
		finished, err := r.finishPool(of)
		if err != nil {
			return err
		}
		r.im.jobs = append(r.im.jobs, finished)
		r.noteUnknownQueues(of)
	}
	return nil
}

func (r *jobReader) noteUnknownQueues(of *poolJobs) {
	var unknown []catalog.Name
	for _, owner := range of.owners {
		if owner.Queue.Key != "" && !of.pool.listed[owner.Queue.Key] {
			unknown = append(unknown, owner.Queue)
		}
	}
	slices.SortFunc(unknown, func(a, b catalog.Name) int { return cmp.Or(a.Compare(b), cmp.Compare(b.Text, a.Text)) })
	for _, queue := range slices.CompactFunc(unknown, func(a, b catalog.Name) bool { return a.Key == b.Key }) {
		r.file.noteUnknownQueue(of.pool, queue)
	}
}
