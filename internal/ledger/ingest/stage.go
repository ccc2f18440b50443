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

// stageDraft stores most of a draft, which may be nil.
func stageDraft(ctx context.Context, l *ledger.Ledger, draft *store.Draft, origin meter.OriginID) error {
	for step, err := range draft.StagingSteps() {
		if err != nil {
			return err
		}
		stage := func(tx *ledger.Tx) error { return tx.Store.Stage(step, origin) }
		if err := l.UpdatePart(ctx, lockingPools(step.Pools...), stage); err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	return nil
}

func lockingPools(keys ...catalog.Key) ledger.Locks {
	return func(tx *ledger.Tx) []store.Subject {
		subjects := store.PoolSubjects(poolsNamed(tx, keys)...)
		for _, key := range keys {
			subjects = append(subjects, store.NameSubject(key))
		}
		return subjects
	}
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

// ClearAllStaged clears what crashed imports and retractions have left. One under way stores its rows anew.
func ClearAllStaged(ctx context.Context, l *ledger.Ledger) error {
	return clearStaged(ctx, l, func(store.StagedRange) bool { return true })
}

// movePublished begins a large write, which might otherwise have to move what a crash has left as it publishes.
func movePublished(ctx context.Context, l *ledger.Ledger) error {
	return clearStaged(ctx, l, store.StagedRange.IsPublished)
}

// clearOwnStaged ends a large write: it moves the changes that were published into place, and deletes other staged
// rows. If this fails, the ledger reads the same, and a repair or the next write of those times does it.
func clearOwnStaged(ctx context.Context, l *ledger.Ledger, origins []meter.OriginID) {
	isOwn := func(staged store.StagedRange) bool { return slices.Contains(origins, staged.Origin) }
	_ = clearStaged(context.WithoutCancel(ctx), l, isOwn)
}

func clearStaged(ctx context.Context, l *ledger.Ledger, wanted func(store.StagedRange) bool) error {
	waiting, err := ledger.ReadStore(ctx, l, (*store.Tx).StagedRanges)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(staged store.StagedRange) bool { return !wanted(staged) })
	for len(waiting) > 0 {
		some := firstToClear(waiting)
		err := l.UpdatePart(ctx, lockingRanges(some), func(tx *ledger.Tx) error {
			for _, staged := range some {
				if err := tx.Store.ClearStaged(staged); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		waiting = waiting[len(some):]
		l.Store().GiveWay()
	}
	return nil
}

func lockingRanges(ranges []store.StagedRange) ledger.Locks {
	var pools []catalog.Key
	var accounts []store.Subject
	for _, staged := range ranges {
		if staged.HasScans() {
			accounts = append(accounts, store.AccountSubject(staged.Pool))
		} else {
			pools = append(pools, staged.Pool)
		}
	}
	return func(tx *ledger.Tx) []store.Subject { return append(lockingPools(pools...)(tx), accounts...) }
}

// firstToClear returns as many ranges as one short write can clear.
func firstToClear(ranges []store.StagedRange) []store.StagedRange {
	const weightOfFinding = 40
	var weight int64
	for i, staged := range ranges {
		weight += staged.Weight + weightOfFinding
		if i > 0 && weight > store.StagingWeightPerWrite {
			return ranges[:i]
		}
	}
	return ranges
}
