package promql

import (
	"slices"

	"poolmeter/exporter/metrics"
)

// The metrics with a history, by what they are made from. A selection skips the work for a group that it does not want.
var (
	planMetrics = []*metrics.Metric{
		metrics.PoolInfo, metrics.PoolPlanned, metrics.PoolSubscribed, metrics.PoolMin, metrics.PoolMax,
		metrics.PoolUnit, metrics.PoolExpiry, metrics.QueueMin, metrics.QueueMax,
	}
	// capacityMetrics need both the plan and the facts.
	capacityMetrics = []*metrics.Metric{
		metrics.PoolActual, metrics.PoolAssumed, metrics.PoolSplit, metrics.PoolUnbilled, metrics.QueueAllocated,
	}
	factMetrics = slices.Concat(capacityMetrics, []*metrics.Metric{
		metrics.PoolUsed, metrics.QueueUsed, metrics.QueueActual,
	})
	monthSoFarMetrics = []*metrics.Metric{
		metrics.MonthCost, metrics.QueueMonthCost, metrics.MonthMissing, metrics.MonthAssumed, metrics.MonthUnbilled,
	}
	costMetrics = slices.Concat(monthSoFarMetrics, []*metrics.Metric{metrics.HourlyCost, metrics.QueueHourlyCost})
	// calendarMetrics follow an account's days and months.
	calendarMetrics = []*metrics.Metric{metrics.AccountDate, metrics.MonthEnd, metrics.RatedUntil, metrics.UserMonthCost}

	historyMetrics = slices.Concat(planMetrics, factMetrics, costMetrics, calendarMetrics, []*metrics.Metric{
		metrics.RunStatus, metrics.Budget, metrics.CostTotal,
	})
	presentOnlyMetrics = slices.DeleteFunc(slices.Clone(metrics.All), HasHistory)
)

// HasHistory reports whether the query API has a metric's past, and not only its value now.
func HasHistory(metric *metrics.Metric) bool { return slices.Contains(historyMetrics, metric) }
