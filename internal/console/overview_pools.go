package console

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/internal/fleet"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// poolRow is a pool in the overview.
type poolRow struct {
	// poolState is empty for a pool that has ended.
	poolState
	Name    catalog.Name
	Account string
	// Ended is nil for a pool that exists.
	Ended *report.Time
	// Cost is what the pool has cost its latest account in Month. It is nil before its first line.
	Cost      *money.Amount
	Month     civil.Month
	UsedShare string
	Sparkline *chart.Chart
}

// poolRows lists the pools that exist, and then those that ended in the running month or have a cost in it.
// withAllEnded adds those that ended earlier.
func poolRows(status *fleet.StatusWithCosts, forecasts []invoice.Forecast, withAllEnded bool) []poolRow {
	costsByAccount := map[catalog.Key]map[catalog.Key]money.Amount{}
	months := map[catalog.Key]civil.Month{}
	for _, forecast := range forecasts {
		account := forecast.SoFar.Account.Name.Key
		costsByAccount[account] = forecast.SoFar.TotalsByPool()
		months[account] = forecast.SoFar.Month
	}
	newRow := func(name catalog.Name, account catalog.Key) poolRow {
		row := poolRow{Name: name, Account: status.History.Account(account, status.Now).Name.Text, Month: months[account]}
		if cost, ok := costsByAccount[account][name.Key]; ok {
			row.Cost = &cost
		}
		return row
	}
	var rows []poolRow
	for _, state := range status.Pools {
		row := newRow(state.Pool, state.Phase.Pool.Account)
		row.poolState = newPoolState(state)
		row.UsedShare = chart.Share(float64(state.Used), float64(state.Actual))
		rows = append(rows, row)
	}
	for _, pool := range endedPools(status.History, status.Now) {
		last := pool.Phases[len(pool.Phases)-1]
		row := newRow(pool.Name, last.Pool.Account)
		row.Ended = &report.Time{At: last.To, Zone: last.Pool.Zone}
		accountZone := pool.Tenure(last.From).Zone
		endedThisMonth := accountZone.Date(last.To-1).Month() == accountZone.Date(status.Now).Month()
		if withAllEnded || endedThisMonth || row.Cost != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// endedPools returns the pools that were once the caller's, and are over.
func endedPools(history *catalog.History, now civil.Instant) []*catalog.Timeline {
	var ended []*catalog.Timeline
	for _, whole := range history.Pools() {
		pool := history.ShownPart(whole)
		if pool != nil && len(pool.Phases) > 0 && pool.Phases[len(pool.Phases)-1].To <= now {
			ended = append(ended, pool)
		}
	}
	return ended
}

// addTrends gives rows their last 24 hours and their next change. That is too slow for every pool of a large fleet.
func (v *visit) addTrends(history *catalog.History, rows []poolRow) error {
	const slotSeconds = 20 * civil.Minute
	end := v.now.Floor(civil.Minute)
	lastDay := civil.Span{From: end - civil.Day, To: end}
	return v.Monitor.Snapshot(v.ctx, func(snapshot *fleet.Snapshot) error {
		for i := range rows {
			if rows[i].Ended != nil {
				continue
			}
			pool := history.ShownPart(history.Pool(rows[i].Name.Key))
			plan, _ := snapshot.Inputs(pool)
			rows[i].Next = plan.NextChange(snapshot.Now)
			// A pool whose facts are damaged goes without a chart, and keeps no other from showing.
			if series, err := readUsage(snapshot, pool, lastDay, slotSeconds); err == nil {
				rows[i].Sparkline = series.sparkline()
			}
		}
		return nil
	})
}
