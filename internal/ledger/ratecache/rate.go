package ratecache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

const (
	// maxBrokenPools is how many pools can fail before the cause is taken to be the database, such as a full disk.
	maxBrokenPools = 100

	// poolsPerTurn is how many pools are brought up to now in one minute. The SQL dashboards look back accordingly.
	poolsPerTurn = 1000
)

// Wanted is the time that is to be rated of each pool, as far as it is stale.
type Wanted = map[catalog.Key]civil.Set

// RateAll brings every pool's rated hours up to now, and with them the SQL views.
func RateAll(ctx context.Context, l *ledger.Ledger) error { return rateInTurns(ctx, l, math.MaxInt, 0) }

// RateDue is RateAll for the daemon, which counts up the turn. In a large fleet, the pools whose turn it is not leave
// out the hours that will change again. Only SQL views and metrics see that.
func RateDue(ctx context.Context, l *ledger.Ledger, turn int) error {
	return rateInTurns(ctx, l, poolsPerTurn, turn)
}

func rateInTurns(ctx context.Context, l *ledger.Ledger, perTurn, turn int) error {
	wanted, err := ledger.Read(ctx, l, func(tx *ledger.Tx) (Wanted, error) { return wantedInTurn(tx, perTurn, turn) })
	if err != nil {
		return err
	}
	err = Rate(ctx, l, wanted)
	if errors.Is(err, ledger.ErrFenced) || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, priceMonths(ctx, l))
}

func wantedInTurn(tx *ledger.Tx, perTurn, turn int) (Wanted, error) {
	feeds, err := tx.Store.Feeds()
	if err != nil {
		return nil, err
	}
	arrivedUntil := tx.Now.Add(-max(0, meter.LagSeconds(feeds)-civil.Minute))

	// Only pools that exist now fill a turn.
	pools := tx.History.Pools()
	turnOf := make([]int, len(pools))
	existing := 0
	for i, pool := range pools {
		if pool.At(tx.Now) != nil {
			existing++
		}
		turnOf[i] = max(0, existing-1) / perTurn
	}
	turnCount := max(0, existing-1)/perTurn + 1

	wanted := make(Wanted, len(pools))
	for i, pool := range pools {
		span := civil.Always
		if turnOf[i] != turn%turnCount {
			span.To = pool.Tenure(tx.Now).Zone.HourStart(tx.Plan(pool).Settled(arrivedUntil))
		}
		wanted[pool.Name.Key] = civil.Set{span}
	}
	return wanted, nil
}

// Rate rebuilds the stale hours in some times of some pools. A pool that fails does not hold up the others.
func Rate(ctx context.Context, l *ledger.Ledger, wanted Wanted) error {
	wanted = maps.Clone(wanted)
	waiting := slices.Sorted(maps.Keys(wanted))
	var failures []error
	// A write's error can surface with a later pool. So after a failure, pools go singly until the cause is found.
	singly := false
	for len(waiting) > 0 && len(failures) < maxBrokenPools {
		group := waiting[:min(len(waiting), poolsPerStep)]
		if singly {
			group = waiting[:1]
		}
		err := rateOneStep(ctx, l, group, wanted)
		switch {
		case err == nil:
			for len(waiting) > 0 && len(wanted[waiting[0]]) == 0 {
				waiting = waiting[1:]
			}
		case errors.Is(err, ledger.ErrFenced) || !isReadable(ctx, l):
			return errors.Join(append(failures, err)...)
		case singly:
			failures = append(failures, fmt.Errorf("rating pool %s: %w", catalog.Quote(string(waiting[0])), err))
			waiting = waiting[1:]
			singly = false
		default:
			singly = true
		}
	}
	return errors.Join(failures...)
}

func isReadable(ctx context.Context, l *ledger.Ledger) bool {
	_, err := l.Catalog(ctx)
	return err == nil
}

// shortNeed returns the time that must be measured to rate a pool, if only a little of it is due, as in a live minute.
func shortNeed(tx *ledger.Tx, pool *catalog.Timeline, due civil.Set) civil.Span {
	now := tx.Now.Floor(civil.Minute)
	due = due.Clip(civil.Until(now))
	if len(due) != 1 || due[0].Seconds() > 2*civil.Hour {
		return civil.Span{}
	}
	zone := pool.Tenure(due[0].From).Zone
	hours := civil.Span{From: zone.HourStart(due[0].From), To: min(zone.FullHour(due[0].To), now)}
	return tx.Plan(pool).Context(hours, now)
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
