package ingest

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// stagedWrite is an import or a retraction that may be too large for one transaction.
// internal/store/staged.go says how that works.
type stagedWrite struct {
	origins []meter.OriginID
	// draft is that of the last try, or nil.
	draft *store.Draft
}

// startStaging first moves what a crash has left, which the write might otherwise have to do as it publishes.
func (s *stagedWrite) startStaging(ctx context.Context, l *ledger.Ledger, originCount int) (err error) {
	if err := clearStaged(ctx, l, store.StagedRange.IsPublished); err != nil {
		return err
	}
	s.origins, err = reserveOrigins(ctx, l, originCount)
	return err
}

// takeDraft ends a try's work on its snapshot.
func (s *stagedWrite) takeDraft(tx *ledger.Tx) {
	s.draft.Discard()
	s.draft = tx.Store.TakeDraft()
}

// stageDraft stores most of the draft.
func (s *stagedWrite) stageDraft(ctx context.Context, l *ledger.Ledger) error {
	for step, err := range s.draft.StagingSteps() {
		if err != nil {
			return err
		}
		stage := func(tx *ledger.Tx) error { return tx.Store.Stage(step, s.origins[0]) }
		if err := l.UpdatePart(ctx, lockingPools(step.Pools...), stage); err != nil {
			return err
		}
		l.Store().GiveWay()
	}
	return nil
}

// endStaging moves the changes that were published into place, and deletes the write's other staged rows.
// If this fails, the ledger reads the same, and a repair or the next write of those times does it.
func (s *stagedWrite) endStaging(ctx context.Context, l *ledger.Ledger) {
	s.draft.Discard()
	isOwn := func(staged store.StagedRange) bool { return slices.Contains(s.origins, staged.Origin) }
	_ = clearStaged(context.WithoutCancel(ctx), l, isOwn)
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

// ClearAllStaged clears what crashed imports and retractions have left. One under way stores its rows anew.
func ClearAllStaged(ctx context.Context, l *ledger.Ledger) error {
	return clearStaged(ctx, l, func(store.StagedRange) bool { return true })
}

func clearStaged(ctx context.Context, l *ledger.Ledger, wanted func(store.StagedRange) bool) error {
	waiting, err := ledger.ReadStore(ctx, l, (*store.Tx).StagedRanges)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(staged store.StagedRange) bool { return !wanted(staged) })
	return inShortWrites(ctx, l, waiting, func(tx *ledger.Tx, some []store.StagedRange) error {
		for _, staged := range some {
			if err := tx.Store.ClearStaged(staged); err != nil {
				return err
			}
		}
		return nil
	})
}

// inShortWrites fills or clears ranges in their order, a few in each write, under their locks.
func inShortWrites(
	ctx context.Context, l *ledger.Ledger, waiting []store.StagedRange, write func(*ledger.Tx, []store.StagedRange) error,
) error {
	for len(waiting) > 0 {
		some := firstForOneWrite(waiting)
		err := l.UpdatePart(ctx, lockingRanges(some), func(tx *ledger.Tx) error { return write(tx, some) })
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

// firstForOneWrite returns as many ranges as one short write can fill or clear.
func firstForOneWrite(ranges []store.StagedRange) []store.StagedRange {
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
