package advisor

import (
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/scheduler"
)

// Simulation is what the recorded use would have cost under another catalog.
type Simulation struct {
	civil.Span
	Pools []PoolSimulation // by name
	// WithoutPool has the fees, the scans, and the packages that none of the pools drew from, for each currency.
	WithoutPool []PoolSimulation
}

// PoolSimulation is one pool's part. Each outcome's cost is the sum of its kinds.
type PoolSimulation struct {
	Pool                catalog.Name
	Unit                catalog.Unit
	Kinds               []KindCost
	Recorded, Simulated Outcome
}

// KindCost is what one kind of line cost, and would have.
type KindCost struct {
	Kind                rating.Kind
	Recorded, Simulated money.Amount
}

// Simulate rates a span as if a catalog had always been in force.
// A pool that really existed in the span is compared only for as long as it did.
func Simulate(records *Records, other *catalog.Catalog, span civil.Span) (*Simulation, error) {
	imagined := alwaysInForce(other)
	simulation := &Simulation{Span: span.Clip(civil.Until(records.Now.Floor(civil.Minute)))}
	pools := poolsToSimulate(records, imagined, span)
	steps, err := simulateSteps(records, imagined, pools, simulation.Span)
	if err != nil {
		return nil, err
	}
	simulation.WithoutPool = steps.withoutPool()
	for _, pool := range pools {
		result, err := simulatePool(records, imagined, pool, span, steps)
		if err != nil {
			return nil, fmt.Errorf("pool %s: %w", catalog.Quote(pool.Name.Text), err)
		}
		result.Unit = pool.Unit()
		simulation.Pools = append(simulation.Pools, result)
	}
	return simulation, nil
}

// poolsToSimulate returns a timeline for each name, in order: the real one if that pool existed in the span,
// and else the imagined one.
func poolsToSimulate(records *Records, imagined *catalog.History, span civil.Span) []*catalog.Timeline {
	pools := slices.Concat(records.History.Pools(), imagined.Pools())
	pools = slices.DeleteFunc(pools, func(pool *catalog.Timeline) bool {
		return len(lifeWithin(pool, span, records.Now)) == 0
	})
	slices.SortStableFunc(pools, func(a, b *catalog.Timeline) int { return a.Name.Compare(b.Name) })
	return slices.CompactFunc(pools, func(a, b *catalog.Timeline) bool { return a.Name.Key == b.Name.Key })
}

func simulatePool(
	records *Records, imagined *catalog.History, pool *catalog.Timeline, span civil.Span, steps simulatedSteps,
) (PoolSimulation, error) {
	imaginedPool := imagined.Pool(pool.Name.Key)
	existed := pool != imaginedPool
	history := imagined
	if existed {
		history = records.History
	}
	alive := lifeWithin(pool, span, records.Now)
	currency, err := poolCurrency(history, pool, hull(alive))
	if err != nil {
		return PoolSimulation{}, err
	}
	if imaginedPool != nil {
		other := accountCurrency(imagined, imaginedPool.Near(span.From).Account)
		if other != currency {
			err := refusal.Invalid.Errorf("it was billed in %s, which cannot be compared with %s", currency, other)
			return PoolSimulation{}, err
		}
	}
	use, err := record(records, pool, alive, currency)
	if err != nil {
		return PoolSimulation{}, err
	}
	if use.queuesTooLarge != nil {
		return PoolSimulation{}, use.queuesTooLarge
	}
	switch {
	case !existed:
		return compare(use.withoutCUs(pool), use.under(imaginedPool), span, steps), nil
	case imaginedPool == nil:
		return compare(use.asRecorded(), use.withoutCUs(pool), span, steps), nil
	}
	return compare(use.asRecorded(), use.under(imaginedPool), span, steps), nil
}

// withoutCUs stands in for a pool that one side lacks: it costs nothing, and no use fits.
func (r *recording) withoutCUs(pool *catalog.Timeline) scenario {
	timeline := pool.Rewritten(func(phase *catalog.Phase) {
		*phase.Pool = barePool(phase.Pool.Zone)
		phase.SubscribedCU = 0
	})
	return r.replay(scheduler.Plan{Timeline: timeline}, nil)
}

func compare(recorded, simulated scenario, span civil.Span, steps simulatedSteps) PoolSimulation {
	payer := payer{pool: recorded.plan.Name.Key, currency: recorded.currency}
	recordedCosts := recorded.listCosts(span).plus(steps.recorded[payer])
	simulatedCosts := simulated.listCosts(span).plus(steps.simulated[payer])
	result := compareKinds(recordedCosts, simulatedCosts, recorded.currency)
	result.Pool = recorded.plan.Name
	result.Recorded.Shortfall = recorded.queueShortfall(span)
	result.Simulated.Shortfall = simulated.queueShortfall(span)
	return result
}

func compareKinds(recordedCosts, simulatedCosts costByKind, currency catalog.Currency) PoolSimulation {
	result := PoolSimulation{Recorded: Outcome{Cost: money.Zero(currency)}, Simulated: Outcome{Cost: money.Zero(currency)}}
	for _, kind := range rating.Kinds() {
		if recordedCosts[kind] == nil && simulatedCosts[kind] == nil {
			continue
		}
		cost := KindCost{
			Kind:      kind,
			Recorded:  money.Round(recordedCosts.of(kind), currency),
			Simulated: money.Round(simulatedCosts.of(kind), currency),
		}
		result.Kinds = append(result.Kinds, cost)
		result.Recorded.Cost = result.Recorded.Cost.Plus(cost.Recorded)
		result.Simulated.Cost = result.Simulated.Cost.Plus(cost.Simulated)
	}
	return result
}
