package report_test

import (
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
)

// shortIn is a queue that lacks 60 CUs in some of 3,000 minutes.
func shortIn(queue string, minutes int64) advisor.QueueUnfit {
	unfit := advisor.Unfit{MeteredMinutes: 3000, Minutes: minutes, Use: cuHours(minutes)}
	return advisor.QueueUnfit{Queue: name(queue), Unfit: unfit}
}

// poolShortIn is shortIn for a whole pool.
func poolShortIn(minutes int64, queues ...advisor.QueueUnfit) advisor.Shortfall {
	return advisor.Shortfall{Unfit: shortIn("", minutes).Unfit, Queues: queues}
}

func simulatedPool(pool string, recorded, simulated money.Amount) advisor.PoolSimulation {
	return advisor.PoolSimulation{
		Pool:      name(pool),
		Kinds:     []advisor.KindCost{{Kind: rating.OnDemand, Recorded: recorded, Simulated: simulated}},
		Recorded:  advisor.Outcome{Cost: recorded, Shortfall: poolShortIn(0)},
		Simulated: advisor.Outcome{Cost: simulated, Shortfall: poolShortIn(0)},
	}
}

func simulationOf(pools ...advisor.PoolSimulation) report.Simulation {
	simulation := &advisor.Simulation{Span: span("03-02 00:00", "03-09 00:00"), Pools: pools}
	return report.NewSimulation(simulation, civil.UTC)
}

func TestASimulationAddsUpEachCurrencyAndNamesWhatWouldNotFit(t *testing.T) {
	etl := simulatedPool("etl", usd("1000"), usd("800"))
	etl.Simulated.Shortfall = poolShortIn(1, shortIn("loads", 1))
	etl.Recorded.Shortfall = poolShortIn(6, shortIn("loads", 6))
	unused := simulatedPool("web", usd("50"), usd("75"))
	unused.Simulated.Shortfall = advisor.Shortfall{}
	view := simulationOf(etl, simulatedPool("tokyo", amount("900", yen), amount("900", yen)), unused)

	// 2,999 of 3,000 minutes are 99.967%, which is rounded down.
	wantJSON(t, view.Pools[0], `{
		"pool": "etl", "currency": "USD", "recorded": "1000.00", "simulated": "800.00", "difference": "-200.00",
		"kinds": [
			{"kind": "on-demand", "currency": "USD", "recorded": "1000.00", "simulated": "800.00", "difference": "-200.00"}],
		"shortfall": {
			"cu_hours": "1.000", "minutes": 1, "metered_minutes": 3000, "covered_percent": "99.96",
			"queues": [
				{"queue": "loads", "cu_hours": "1.000", "minutes": 1, "metered_minutes": 3000, "covered_percent": "99.96"}]},
		"recorded_shortfall": {
			"cu_hours": "6.000", "minutes": 6, "metered_minutes": 3000, "covered_percent": "99.80",
			"queues": [
				{"queue": "loads", "cu_hours": "6.000", "minutes": 6, "metered_minutes": 3000, "covered_percent": "99.80"}]}}`)
	wantText(t, view, `
		From 2026-03-02 00:00 to 2026-03-09 00:00 (UTC), before tax.

		Pool | Kind | Currency | Recorded | Simulated | Difference
		--
		etl | on-demand | USD | 1,000.00 | 800.00 | -200.00
		tokyo | on-demand | JPY | 900 | 900 | 0
		web | on-demand | USD | 50.00 | 75.00 | +25.00
		--
		Total | USD | 1,050.00 | 875.00 | -175.00
		Total | JPY | 900 | 900 | 0

		This use would not have fitted:

		Pool | Queue | CU-hours | Minutes | Of metered | Minutes as recorded
		--
		etl | loads | 1.000 | 1 | 3,000 | 6
		Pool "web" has no usage in the range, so nothing says what would have fitted there.`)
}

func TestASimulationSaysThatAllFitsOnlyIfThereWasUse(t *testing.T) {
	const allFits = "All recorded use would have fitted."
	pool := simulatedPool("etl", usd("1"), usd("1"))
	testenv.Equal(t, "with use", strings.Contains(simulationOf(pool).Text(), allFits), true)
	pool.Simulated.Shortfall = advisor.Shortfall{}
	testenv.Equal(t, "without", strings.Contains(simulationOf(pool).Text(), allFits), false)

	wantText(t, simulationOf(), "Neither catalog has a pool in that range.")
	wantJSON(t, simulationOf(), `{
		"from": "2026-03-02T00:00:00Z", "to": "2026-03-09T00:00:00Z", "pools": [], "totals": []}`)
}
