package ledger

import (
	"context"
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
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
		var history []scheduler.Progress
		// A few days at a time, so that memory does not grow with the span.
		for from := span.From; from < min(span.To, s.now+civil.Day); from += 8 * civil.Day {
			part := span.Clip(civil.Span{From: from, To: from + 8*civil.Day})
			if len(plan.Runs(part)) == 0 {
				continue
			}
			m, err := s.facts(plan.Timeline).Measure(plan.Timeline, plan.HistoryContext(part, s.now))
			if err != nil {
				return nil, err
			}
			history = append(history, plan.History(m, part, s.now)...)
		}
		return history, nil
	})
}

// Measure returns what stands for a pool in span.
func (l *Ledger) Measure(ctx context.Context, pool *catalog.Timeline, span civil.Span) (*meter.Measured, error) {
	return read(ctx, l, func(s *session) (*meter.Measured, error) { return s.facts(pool).Measure(pool, span) })
}

// Status returns the state of things now.
func (l *Ledger) Status(ctx context.Context) (*scheduler.Overview, error) {
	return read(ctx, l, func(s *session) (*scheduler.Overview, error) {
		feeds, err := s.tx.Feeds()
		if err != nil {
			return nil, err
		}
		var lagSeconds int64
		for _, feed := range feeds {
			lagSeconds = max(lagSeconds, feed.DueAfterSeconds)
		}
		status := &scheduler.Overview{Now: s.now, Zone: s.history.Zone(), Feeds: feeds}
		lease, err := s.tx.Lease()
		if status.Leader, status.LastPass = lease.Holder, lease.LastPass; err != nil {
			return nil, err
		}
		if status.Holdups, err = s.tx.Holdups(); err != nil {
			return nil, err
		}
		for _, pool := range s.history.Pools() {
			plan := s.plan(pool)
			m, err := s.facts(pool).Measure(pool, plan.StateContext(s.now, lagSeconds))
			if err != nil {
				status.Broken = errors.Join(status.Broken, fmt.Errorf("pool %s: %w", catalog.Quote(pool.Name.Text), err))
				continue
			}
			status.Add(plan, m, lagSeconds)
		}
		return status, ctx.Err()
	})
}
