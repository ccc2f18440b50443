package promql

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/rating/pricing"
)

// addCounters adds all that a pool has cost an account from its first instant on. A nil pool stands for the costs
// that have none. A correction changes the past too, so the series never falls.
func (r pastReader) addCounters(key catalog.Key, pool *catalog.Timeline, first civil.Instant) error {
	account := r.History.Account(key, r.Now)
	if r.span.Clip(civil.Since(first)).Empty() || !r.allows("account", account.Name.Text) {
		return nil
	}
	labels := metrics.NewCostLabels(account, pool)
	sums := runningSums{into: r.selection, bySeries: map[seriesID]*runningSum{}}
	lastMonth := account.Zone.Date(r.span.To - 1).Month()
	for calendarMonth := account.Zone.Date(first).Month(); calendarMonth <= lastMonth; calendarMonth++ {
		month := pricing.NewMonth(r.History, key, calendarMonth, r.Now)
		source := r.Hours
		if month.Whole.To <= r.span.From {
			source = r.Days // Only its sum matters.
		}
		periods, err := r.costsIn(month, month.Whole, pool, source)
		if err != nil {
			return err
		}
		for i := range periods {
			period := &periods[i]
			sums.risingOver(period.Clip(month.Elapsed)).TeamCosts(labels, period)
		}
		if err := r.checkLimits(); err != nil {
			return err
		}
	}
	for id, sum := range sums.bySeries {
		sums.keepLevel(id, sum, r.span.To)
	}
	return nil
}
