package ingest

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/invalidate"
	"poolmeter/meter"
	"poolmeter/rating/invoice"
)

var factKinds = map[meter.Kind]invoice.FactKind{
	meter.Used:   invoice.UsageFacts,
	meter.Actual: invoice.ReadingFacts,
	meter.Scans:  invoice.ScanFacts,
	meter.Jobs:   invoice.JobFacts,
}

// markChanged marks stale all the time whose cost the changed facts can affect, and returns it.
// It tells the closed months in that time what has changed.
func (w *writer) markChanged() (map[catalog.Key]civil.Set, error) {
	if err := w.queues.save(); err != nil {
		return nil, err
	}
	byPool := make(map[catalog.Key]civil.Set, len(w.changed))
	var times []invalidate.PoolTime
	var explained []invalidate.Change
	for pool, changes := range w.changed {
		if pool == nil {
			continue // No revision has it any more, so nothing is billed for it.
		}
		affected, ofClosedTime, err := w.affectedBy(pool, changes)
		if err != nil {
			return nil, err
		}
		byPool[pool.Name.Key] = affected
		times = append(times, invalidate.PoolTime{Pool: pool, Time: affected, FirstFact: new(firstFact(changes))})
		explained = append(explained, ofClosedTime...)
	}
	for account, changes := range w.changedScans {
		for _, change := range changes {
			explained = append(explained, invalidate.Change{Account: account, Affected: change.span, Cause: w.causeOf(change)})
		}
	}
	if err := w.marker.Pools(times...); err != nil {
		return nil, err
	}
	return byPool, w.marker.Explain(explained...)
}

func firstFact(changes []changedFacts) civil.Instant {
	first := civil.Never
	for _, change := range changes {
		first = min(first, change.span.From)
	}
	return first
}

// affectedBy returns the time that a pool's changes can affect, and those of them that may reach a closed month.
func (w *writer) affectedBy(pool *catalog.Timeline, changes []changedFacts) (civil.Set, []invalidate.Change, error) {
	steps, err := w.LongSteps(pool)
	if err != nil {
		return nil, nil, err
	}
	plan := w.Plan(pool)
	affected := make([]civil.Span, len(changes))
	var ofClosedTime []invalidate.Change
	for i, change := range changes {
		affected[i] = plan.Affected(change.kind, steps.Following(change.span))
		reaches, err := w.marker.MayReachClosedMonth(affected[i].From)
		if err != nil {
			return nil, nil, err
		}
		if reaches {
			ofClosedTime = append(ofClosedTime, invalidate.ChangesOfPool(pool, affected[i], w.causeOf(change))...)
		}
	}
	return civil.NewSet(affected...), ofClosedTime, nil
}

func (w *writer) causeOf(change changedFacts) invoice.Cause {
	return invoice.Cause{
		Facts: factKinds[change.kind], Origin: w.originNames[change.origin], Times: change.span, Values: change.values,
	}
}

// finish is markChanged for a write whose author is told what it touched.
func (w *writer) finish() (meter.Touched, error) {
	pools, err := w.markChanged()
	if err != nil {
		return meter.Touched{}, err
	}
	touched := meter.Touched{Pools: pools, Scans: map[catalog.Key]civil.Set{}, ClosedMonths: w.marker.Marked()}
	for account, changes := range w.changedScans {
		var times []civil.Span
		for _, change := range changes {
			times = append(times, change.span)
		}
		touched.Scans[account] = civil.NewSet(times...)
	}
	return touched, nil
}
