package control

import (
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/scheduler"
)

// Stop ends the run that is under way at a time, which nil makes now. It returns the run with its new plan end.
func Stop(ctx context.Context, l *ledger.Ledger, pool string, at *civil.Instant, author string) (scheduler.Run, error) {
	return ledger.Write(ctx, l, func(tx *ledger.Tx) (scheduler.Run, error) {
		plan, err := tx.FindPlan(pool)
		if err != nil {
			return scheduler.Run{}, err
		}
		stop, err := tx.PastOrNow(at, plan.Near(tx.Now).Zone)
		if err != nil {
			return scheduler.Run{}, err
		}
		stopped, err := runStoppedAt(plan, stop)
		if err != nil {
			return scheduler.Run{}, err
		}
		if slices.Contains(plan.Stops, stop) {
			return stopped, nil
		}
		if err := tx.Store.AddStop(plan.Name.Key, stop, tx.Now, author); err != nil {
			return scheduler.Run{}, err
		}
		affected := invalidate.PoolTime{Pool: plan.Timeline, Time: invalidate.SincePlanChange(stop)}
		marker := invalidate.In(tx)
		if err := marker.Pools(affected); err != nil {
			return scheduler.Run{}, err
		}
		origin := fmt.Sprintf("%.200s", author)
		cause := invoice.Cause{Facts: invoice.StopFacts, Origin: origin, Times: rating.MinuteFrom(stop)}
		restOfRun := civil.Span{From: stop, To: stop + civil.Day}
		return stopped, marker.Explain(invalidate.ChangesOfPool(plan.Timeline, restOfRun, cause)...)
	})
}

// runStoppedAt returns the run that a stop ends, whether or not the plan has that stop already.
func runStoppedAt(plan scheduler.Plan, stop civil.Instant) (scheduler.Run, error) {
	plan.Stops = slices.DeleteFunc(slices.Clone(plan.Stops), func(other civil.Instant) bool { return other == stop })
	run := plan.RunAt(stop)
	if run == nil {
		return scheduler.Run{}, refusal.Invalid.Errorf(
			"pool %s has no run between its plan start and plan end at %s, so there is nothing to stop",
			catalog.Quote(plan.Name.Text), plan.Near(stop).Zone.Format(stop))
	}
	position, _ := slices.BinarySearch(plan.Stops, stop)
	plan.Stops = slices.Insert(plan.Stops, position, stop)
	for _, after := range plan.Runs(civil.Span{From: run.PlanStart, To: run.PlanStart + 1}) {
		if after.Stopped {
			return after, nil
		}
	}
	return *run, nil
}
