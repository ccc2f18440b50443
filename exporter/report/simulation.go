package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
)

// Simulation is what recorded use cost, and would have cost under another catalog. Amounts are before tax.
type Simulation struct {
	From   Time             `json:"from"`
	To     Time             `json:"to"`
	Pools  []PoolSimulation `json:"pools"`
	Totals []SimulatedCost  `json:"totals"` // by currency
	// WithoutPool has the fees, the scans, and the packages that no pool drew from. The totals include them.
	WithoutPool []SimulatedCost `json:"without_pool,omitempty"`
}

// PoolSimulation is one pool's part.
type PoolSimulation struct {
	Pool string       `json:"pool"`
	Unit catalog.Unit `json:"unit,omitempty"`
	SimulatedCost
	Kinds []SimulatedCost `json:"kinds"`
	// Shortfall is under the other catalog, and RecordedShortfall by the same measure under the real one.
	Shortfall         Shortfall `json:"shortfall"`
	RecordedShortfall Shortfall `json:"recorded_shortfall"`
}

// SimulatedCost compares two amounts.
type SimulatedCost struct {
	Kind       string `json:"kind,omitempty"`
	Currency   string `json:"currency"`
	Recorded   string `json:"recorded"`
	Simulated  string `json:"simulated"`
	Difference string `json:"difference"`
}

// NewSimulation returns the view of a simulation.
func NewSimulation(simulation *advisor.Simulation, zone *civil.Zone) Simulation {
	totals := mapList(simulation.Totals(), func(total advisor.SimulationTotal) SimulatedCost {
		return newSimulatedCost(total.Recorded, total.Simulated)
	})
	var withoutPool []SimulatedCost
	for _, ofCurrency := range simulation.WithoutPool {
		withoutPool = append(withoutPool, mapList(ofCurrency.Kinds, newSimulatedKind)...)
	}
	return Simulation{
		From:   timeIn(zone, simulation.From),
		To:     timeIn(zone, simulation.To),
		Pools:  mapList(simulation.Pools, newPoolSimulation),
		Totals: totals,

		WithoutPool: withoutPool,
	}
}

func newPoolSimulation(pool advisor.PoolSimulation) PoolSimulation {
	return PoolSimulation{
		Pool:              pool.Pool.Text,
		Unit:              pool.Unit,
		SimulatedCost:     newSimulatedCost(pool.Recorded.Cost, pool.Simulated.Cost),
		Kinds:             mapList(pool.Kinds, newSimulatedKind),
		Shortfall:         newShortfall(pool.Simulated.Shortfall),
		RecordedShortfall: newShortfall(pool.Recorded.Shortfall),
	}
}

func newSimulatedKind(cost advisor.KindCost) SimulatedCost {
	view := newSimulatedCost(cost.Recorded, cost.Simulated)
	view.Kind = cost.Kind.String()
	return view
}

func newSimulatedCost(recorded, simulated money.Amount) SimulatedCost {
	return SimulatedCost{
		Currency:   recorded.Currency.Code,
		Recorded:   recorded.String(),
		Simulated:  simulated.String(),
		Difference: simulated.Minus(recorded).String(),
	}
}
