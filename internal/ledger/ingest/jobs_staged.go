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

// These bound one write that stages jobs.
const (
	jobsPerWrite    = store.StagingWeightPerWrite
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
	run.stagedBatches = map[batchID]bool{}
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
			if err := run.stageBatches(ctx, l, file.Pool, some, origin); err != nil {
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

func (run *importRun) stageBatches(
	ctx context.Context, l *ledger.Ledger, key catalog.Key, batches [][]meter.Job, origin meter.OriginID,
) error {
	return l.UpdatePart(ctx, lockingPools(key), func(tx *ledger.Tx) error {
		pool, err := tx.History.FindPool(string(key))
		if err != nil {
			return err
		}
		for _, batch := range batches {
			run.stagedBatches[idOf(batch)], err = tx.Store.StageJobs(pool.StoredAs, batch, origin)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
