// Package status reads the fleet as it is now, and the past of single pools. It changes nothing.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Current returns the state of things now, and what needs attention.
func Current(ctx context.Context, l *ledger.Ledger) (*fleet.Status, error) {
	return readLimited(ctx, l, withConditions)
}

// readLimited assesses the whole fleet, so that a condition is the same for all who may see it.
func readLimited(
	ctx context.Context, l *ledger.Ledger, read func(*ledger.Tx) (*fleet.Status, error),
) (*fleet.Status, error) {
	return ledger.Read(access.Unlimited(ctx), l, func(tx *ledger.Tx) (*fleet.Status, error) {
		status, err := read(tx)
		if err != nil {
			return nil, err
		}
		return status.LimitedTo(access.ScopeOf(ctx), tx.History), nil
	})
}

// WithNextChanges is Current with each pool's next change, the packages and the teams' budgets.
func WithNextChanges(ctx context.Context, l *ledger.Ledger) (*fleet.Status, error) {
	return readLimited(ctx, l, func(tx *ledger.Tx) (*fleet.Status, error) {
		status, err := withConditions(tx)
		if err != nil {
			return nil, err
		}
		for _, state := range status.Pools {
			state.Next = tx.Plan(tx.History.Pool(state.Pool.Key)).NextChange(tx.Now)
		}
		status.Packages, err = packageBalances(tx)
		if err != nil {
			return nil, err
		}
		status.TeamBudgets, err = billing.TeamBudgets(tx)
		return status, err
	})
}

// OfPools is Current for some pools, without the conditions.
func OfPools(tx *ledger.Tx, pools []*catalog.Timeline) (*fleet.Status, error) {
	status, err := withoutPools(tx)
	if err != nil {
		return nil, err
	}
	if err := addRecovery(tx, status); err != nil {
		return nil, err
	}
	driven, err := tx.Store.Driven()
	if err != nil {
		return nil, err
	}
	type poolToMeasure struct {
		plan       scheduler.Plan
		lagSeconds int64
		context    civil.Span
	}
	toMeasure := make([]poolToMeasure, len(pools))
	needs := make([]store.Need, len(pools))
	for i, pool := range pools {
		next := poolToMeasure{plan: tx.Plan(pool), lagSeconds: meter.PoolLagSeconds(status.Feeds, pool)}
		next.context = next.plan.StateContext(tx.Now, next.lagSeconds)
		toMeasure[i] = next
		needs[i] = ledger.FactsNeeded(pool, next.context)
	}
	facts := tx.Store.FactBatch(needs)
	var room meter.Room
	for i, pool := range pools {
		next := toMeasure[i]
		if pool.Driver.Key != "" && pool.At(tx.Now) != nil {
			driver := driven[pool.Name.Key].State
			driver.Pool = pool.Name.Text
			driver.Driver = pool.Driver.Text
			status.Drivers = append(status.Drivers, driver)
		}
		measured, err := tx.FactsFrom(facts, pool).Reusing(&room).Measure(pool, next.context)
		if store.IsDamage(err) {
			status.Broken = errors.Join(status.Broken, fmt.Errorf("pool %s: %w", catalog.Quote(pool.Name.Text), err))
			continue
		}
		if err != nil {
			return nil, err
		}
		status.AddPool(next.plan, measured, next.lagSeconds)
	}
	return status, nil
}

func withoutPools(tx *ledger.Tx) (*fleet.Status, error) {
	feeds, err := tx.Store.Feeds()
	if err != nil {
		return nil, err
	}
	lease, err := tx.Store.Lease()
	if err != nil {
		return nil, err
	}
	holdups, err := tx.Store.Holdups()
	if err != nil {
		return nil, err
	}
	drift, err := tx.Store.Drift()
	if err != nil {
		return nil, err
	}
	faults, err := currentFaults(tx, feeds)
	if err != nil {
		return nil, err
	}
	ratingFailure, err := tx.Store.RatingFailure()
	if err != nil {
		return nil, err
	}
	failingChannels, err := tx.Store.FailingChannels()
	if err != nil {
		return nil, err
	}
	unsentInvoices, err := tx.Store.UnsentInvoices()
	if err != nil {
		return nil, err
	}
	unsentStatements, err := tx.Store.UnsentStatements()
	if err != nil {
		return nil, err
	}
	awaited, err := awaitedStatements(tx)
	if err != nil {
		return nil, err
	}
	// A source that has left the config can no longer take back what it found.
	drift = slices.DeleteFunc(drift, func(d fleet.Drift) bool {
		return !slices.ContainsFunc(feeds, func(feed meter.Feed) bool { return feed.Source.Text == d.Source })
	})
	return &fleet.Status{
		Now: tx.Now, Zone: tx.History.Zone(), Feeds: feeds, SourceFaults: faults, Holdups: holdups, Drift: drift,
		Leader: lease.Holder, LastPass: lease.LastPass, RatingFailure: ratingFailure,
		FailingChannels: failingChannels, UnsentInvoices: unsentInvoices, UnsentStatements: unsentStatements,
		AwaitedStatements: awaited,
	}, nil
}

func awaitedStatements(tx *ledger.Tx) ([]fleet.AwaitedStatement, error) {
	stored, err := tx.Store.AwaitedStatements()
	var awaited []fleet.AwaitedStatement
	for _, one := range stored {
		awaited = append(awaited, fleet.AwaitedStatement{Team: one.Team, Month: one.Month})
	}
	return awaited, err
}

// Measure returns a pool's valid samples and readings in span.
func Measure(ctx context.Context, l *ledger.Ledger, pool *catalog.Timeline, span civil.Span) (*meter.Measured, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*meter.Measured, error) { return tx.Facts(pool).Measure(pool, span) })
}
