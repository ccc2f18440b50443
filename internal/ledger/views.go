package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Plan returns the plan of a pool that a user named.
func (l *Ledger) Plan(ctx context.Context, pool string) (scheduler.Plan, error) {
	return read(ctx, l, func(s *session) (scheduler.Plan, error) { return s.findPlan(pool) })
}

// History returns a pool's runs whose plan start lies in span.
func (l *Ledger) History(ctx context.Context, pool string, span civil.Span) ([]scheduler.Progress, error) {
	return read(ctx, l, func(s *session) ([]scheduler.Progress, error) {
		plan, err := s.findPlan(pool)
		if err != nil {
			return nil, err
		}
		return rating.Runs(plan, s.facts(plan.Timeline), span, s.now)
	})
}

// Measure returns what stands for a pool in span.
func (l *Ledger) Measure(ctx context.Context, pool *catalog.Timeline, span civil.Span) (*meter.Measured, error) {
	return read(ctx, l, func(s *session) (*meter.Measured, error) { return s.facts(pool).Measure(pool, span) })
}

// Status returns the state of things now, with each pool's next change.
func (l *Ledger) Status(ctx context.Context) (*scheduler.Overview, error) {
	return read(ctx, l, func(s *session) (*scheduler.Overview, error) {
		status, err := s.statusOf(s.history.Pools())
		for i := 0; err == nil && i < len(status.Pools); i++ {
			status.Pools[i].Next = s.plan(s.history.Pool(status.Pools[i].Pool.Key)).NextChange(s.now)
		}
		return status, err
	})
}

// Current is Status without the look ahead.
func (l *Ledger) Current(ctx context.Context) (*scheduler.Overview, error) {
	return read(ctx, l, func(s *session) (*scheduler.Overview, error) { return s.statusOf(s.history.Pools()) })
}

func (s *session) statusOf(pools []*catalog.Timeline) (status *scheduler.Overview, err error) {
	status = &scheduler.Overview{Now: s.now, Zone: s.history.Zone()}
	if status.Feeds, err = s.tx.Feeds(); err != nil {
		return nil, err
	}
	lease, err := s.tx.Lease()
	if status.Leader, status.LastPass = lease.Holder, lease.LastPass; err != nil {
		return nil, err
	}
	if status.Holdups, err = s.tx.Holdups(); err != nil {
		return nil, err
	}
	if status.Drift, err = s.tx.Drift(); err != nil {
		return nil, err
	}
	status.Drift = slices.DeleteFunc(status.Drift, func(d scheduler.Drift) bool {
		return !slices.ContainsFunc(status.Feeds, func(feed meter.Feed) bool { return feed.Source.Text == d.Source })
	})
	driven, err := s.tx.Driven()
	if err != nil {
		return nil, err
	}
	lagSeconds := lagOf(status.Feeds)
	context := func(pool *catalog.Timeline) civil.Span { return s.plan(pool).StateContext(s.now, lagSeconds) }
	err = s.eachPreloaded(pools, context, func(pool *catalog.Timeline) error {
		if state := driven[pool.Name.Key].State; pool.Driver.Key != "" && pool.At(s.now) != nil {
			state.Pool, state.Driver = pool.Name.Text, pool.Driver.Text
			status.Drivers = append(status.Drivers, state)
		}
		m, err := s.facts(pool).Measure(pool, context(pool))
		if store.IsDamage(err) {
			status.Broken = errors.Join(status.Broken, fmt.Errorf("pool %s: %w", catalog.Quote(pool.Name.Text), err))
			return nil
		} else if err == nil {
			status.Add(s.plan(pool), m, lagSeconds)
		}
		return err
	})
	return status, err
}

func lagOf(feeds []meter.Feed) (seconds int64) {
	for _, feed := range feeds {
		seconds = max(seconds, feed.DueAfterSeconds)
	}
	return seconds
}
