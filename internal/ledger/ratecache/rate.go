package ratecache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
)

// maxBrokenPools is how many pools can fail before the cause is taken to be the database, such as a full disk.
const maxBrokenPools = 100

// Wanted is the time that is to be rated of each pool, as far as it is stale.
type Wanted = map[catalog.Key]civil.Set

// RateAll brings every pool's rated hours up to now, and with them the SQL views.
func RateAll(ctx context.Context, l *ledger.Ledger) error { return RateLive(ctx, l, nil) }

// RateLive is RateAll for the leader, which goes on from its checkpoints and keeps new ones.
func RateLive(ctx context.Context, l *ledger.Ledger, checkpoints *Checkpoints) error {
	history, err := l.Catalog(ctx)
	if err != nil {
		return err
	}
	pools := make([]catalog.Key, len(history.Pools()))
	for i, pool := range history.Pools() {
		pools[i] = pool.Name.Key
	}
	allTime := civil.Set{civil.Always}
	pools = store.InOrderOfLocks(pools) // So few steps write to the same rows.
	err = rateWanted(ctx, l, pools, func(catalog.Key) civil.Set { return allTime }, checkpoints)
	if errors.Is(err, ledger.ErrFenced) || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, priceMonths(ctx, l))
}

// Rate rebuilds the stale hours in some times of some pools. A pool that fails does not hold up the others.
func Rate(ctx context.Context, l *ledger.Ledger, wanted Wanted) error {
	timeOf := func(pool catalog.Key) civil.Set { return wanted[pool] }
	return rateWanted(ctx, l, slices.Sorted(maps.Keys(wanted)), timeOf, nil)
}

// rateWanted goes through the pools of each part in the order given.
func rateWanted(
	ctx context.Context, l *ledger.Ledger, pools []catalog.Key, timeOf func(catalog.Key) civil.Set,
	checkpoints *Checkpoints,
) error {
	var failures failureList
	err := ledger.InParts(pools, 1, func(part []catalog.Key) error {
		return ratePart(ctx, l, part, timeOf, checkpoints, &failures)
	})
	return errors.Join(append(failures.errors, err)...)
}

// failureList has the errors of single pools. It is safe for concurrent use.
type failureList struct {
	lock   sync.Mutex
	errors []error
}

func (f *failureList) add(pool catalog.Key, err error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.errors = append(f.errors, fmt.Errorf("rating pool %s: %w", catalog.Quote(string(pool)), err))
}

func (f *failureList) isFull() bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	return len(f.errors) >= maxBrokenPools
}

// ratePart returns only an error that stops all rating.
func ratePart(
	ctx context.Context, l *ledger.Ledger, waiting []catalog.Key, timeOf func(catalog.Key) civil.Set,
	checkpoints *Checkpoints, failures *failureList,
) error {
	wanted := make(Wanted, len(waiting))
	for _, pool := range waiting {
		wanted[pool] = timeOf(pool)
	}
	// A write's error can surface with a later pool. So after a failure, pools go singly until the cause is found.
	singly := false
	for len(waiting) > 0 && !failures.isFull() {
		group := waiting[:min(len(waiting), poolsPerStep)]
		if singly {
			group = waiting[:1]
		}
		err := rateOneStep(ctx, l, group, wanted, checkpoints)
		switch {
		case err == nil:
			for len(waiting) > 0 && len(wanted[waiting[0]]) == 0 {
				waiting = waiting[1:]
			}
		case errors.Is(err, ledger.ErrFenced) || !isReadable(ctx, l):
			return err
		case singly:
			failures.add(waiting[0], err)
			waiting = waiting[1:]
			singly = false
		default:
			singly = true
		}
	}
	return nil
}

func isReadable(ctx context.Context, l *ledger.Ledger) bool {
	_, err := l.Catalog(ctx)
	return err == nil
}

// ViewsNeedRating reports whether SQL views depend on the rated hours, and no daemon keeps those up to date.
func ViewsNeedRating(ctx context.Context, l *ledger.Ledger) (bool, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) (bool, error) {
		lease, err := tx.Lease()
		hasPassed := lease.Holder != "" && lease.LastPass != civil.Never
		daemonRuns := hasPassed && l.Now()-lease.LastPass < 5*civil.Minute
		return tx.HasReports() && !daemonRuns, err
	})
}
