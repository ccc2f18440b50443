package ingest

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// These bound one write that stages jobs. internal/store/staged.go says how that works.
const (
	jobsPerWrite    = 8000
	batchesPerWrite = 200
)

// batchesOf divides jobs, which are in order, into those that are stored together.
// A batch lies within a day, and has all jobs that start in its seconds.
func batchesOf(jobs []meter.Job) [][]meter.Job {
	var batches [][]meter.Job
	for _, ofDay := range meter.JobsByStart(jobs, civil.Day) {
		for len(ofDay) > 0 {
			count := min(len(ofDay), jobsPerWrite)
			for count < len(ofDay) && ofDay[count].From == ofDay[count-1].From {
				count++
			}
			batches = append(batches, ofDay[:count])
			ofDay = ofDay[count:]
		}
	}
	return batches
}

func (run *importRun) hasManyJobs() bool {
	count := 0
	for _, file := range run.Files.Jobs() {
		count += len(file.Jobs)
	}
	return count > jobsPerWrite
}

// stageJobs takes only the first of a workbook's sheets for a pool, since those share an origin.
func (run *importRun) stageJobs(ctx context.Context, l *ledger.Ledger) error {
	type fileAndPool struct {
		file string
		pool catalog.Key
	}
	seen := map[fileAndPool]bool{}
	for _, file := range run.Files.Jobs() {
		key := fileAndPool{file: file.From, pool: file.Pool}
		if seen[key] {
			continue
		}
		seen[key] = true
		origin := run.origins[slices.Index(run.fileNames, file.From)]
		for waiting := batchesOf(file.Jobs); len(waiting) > 0; {
			some := firstWriteOf(waiting)
			if err := stageBatches(ctx, l, file.Pool, some, origin); err != nil {
				return err
			}
			waiting = waiting[len(some):]
			l.Store().GiveWay()
		}
	}
	return nil
}

func firstWriteOf(batches [][]meter.Job) [][]meter.Job {
	jobCount := 0
	for i, batch := range batches {
		jobCount += len(batch)
		if i > 0 && (jobCount > jobsPerWrite || i == batchesPerWrite) {
			return batches[:i]
		}
	}
	return batches
}

// stageHours stores most of the last try's draft.
func (run *importRun) stageHours(ctx context.Context, l *ledger.Ledger) error {
	for step, err := range run.draft.StagingSteps() {
		if err != nil {
			return err
		}
		stage := func(tx *ledger.Tx) error { return tx.Store.Stage(step, run.origins[0]) }
		if err := l.UpdatePart(ctx, lockingPools(step.Pools...), stage); err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	return nil
}

func lockingPools(keys ...catalog.Key) ledger.Locks {
	return func(tx *ledger.Tx) []store.Subject { return store.PoolSubjects(poolsNamed(tx, keys)...) }
}

func stageBatches(
	ctx context.Context, l *ledger.Ledger, key catalog.Key, batches [][]meter.Job, origin meter.OriginID,
) error {
	return l.UpdatePart(ctx, lockingPools(key), func(tx *ledger.Tx) error {
		pool, err := tx.History.FindPool(string(key))
		if err != nil {
			return err
		}
		for _, batch := range batches {
			if err := tx.Store.StageJobs(pool.StoredAs, batch, origin); err != nil {
				return err
			}
		}
		return nil
	})
}

// DropAllStaged deletes the hours and jobs that crashed imports have left. One under way stores its rows anew.
func DropAllStaged(ctx context.Context, l *ledger.Ledger) error {
	return dropStaged(ctx, l, func(store.StagedRange) bool { return true })
}

func dropStaged(ctx context.Context, l *ledger.Ledger, unwanted func(store.StagedRange) bool) error {
	all, err := ledger.ReadStore(ctx, l, (*store.Tx).StagedRanges)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(staged store.StagedRange) bool { return !unwanted(staged) })
	for len(all) > 0 {
		err := l.Update(ctx, func(tx *ledger.Tx) (err error) {
			all, err = dropSome(tx, all)
			return err
		})
		if err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	return nil
}

// dropSome deletes as many rows as one short write can, and returns the ranges that are left.
func dropSome(tx *ledger.Tx, ranges []store.StagedRange) ([]store.StagedRange, error) {
	const rowsPerRange = 10 // What finding one costs, besides its rows.
	for rowsLeft := int64(jobsPerWrite); rowsLeft > 0 && len(ranges) > 0; ranges = ranges[1:] {
		deleted, err := tx.Store.DropStaged(ranges[0])
		if err != nil {
			return nil, err
		}
		rowsLeft -= deleted + rowsPerRange
	}
	return ranges, nil
}
