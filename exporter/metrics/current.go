package metrics

import (
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
)

// Current emits every series' value now, apart from Leader.
func (emit Emit) Current(status *fleet.StatusWithCosts) {
	for _, state := range status.Pools {
		account := status.History.Account(state.Phase.Pool.Account, status.Now)
		emit.Phase(state.Pool.Text, account.Name, state.Phase, state.BoostCU)
		emit.poolState(state)
	}
	for _, use := range status.Unbilled {
		emit(PoolUnbilled, CU(use.CU), use.Pool.Text)
	}
	for i := range status.Spending {
		spending := &status.Spending[i]
		labels := NewCostLabels(spending.Account, spending.Pool)
		emit.MonthCosts(labels, &spending.Month)
		emit.HourCosts(labels, &spending.Hour)
	}
	for _, forecast := range status.Forecasts {
		emit.forecast(forecast)
	}
	emit.accounts(status)
	emit.teamsAndPackages(status.Figures)
	emit.counters(status.Counters, status.Leader)
	emit.health(status)
}

func (emit Emit) health(status *fleet.StatusWithCosts) {
	for _, c := range status.Conditions {
		emit(Condition, 1, string(c.Kind), string(c.Severity()), c.Account.Text, c.Pool.Text, c.Detail)
	}
	emit(Broken, Flag(status.IsDamaged()))
	if status.LastPass != civil.Never {
		emit(LastPass, float64(status.LastPass))
		emit(RatingLag, float64(status.RatingLagSeconds()))
	}
	for _, holdup := range status.Holdups {
		emit(HeldUp, 1, holdup.Account, holdup.Month.String(), holdup.Step)
	}
	for _, driven := range status.Drivers {
		emit(DriverUp, Flag(driven.Error == ""), driven.Pool, driven.Driver)
		emit(DriverPaused, Flag(driven.Paused != ""), driven.Pool, driven.Driver)
	}
	emit.drift(status.Drift)
	for _, feed := range status.Feeds {
		emit.feed(feed, status.Now)
	}
}

func (emit Emit) drift(differences []fleet.Drift) {
	type poolAndSource struct{ pool, source string }
	counts := map[poolAndSource]int{}
	for _, difference := range differences {
		counts[poolAndSource{pool: difference.Pool, source: difference.Source}]++
	}
	for key, count := range counts {
		emit(Drift, float64(count), key.pool, key.source)
	}
}

func (emit Emit) feed(feed meter.Feed, now civil.Instant) {
	source := feed.Source.Text
	kind := feed.Kind.String()
	wasTried := feed.Error != "" || feed.LastSuccess != civil.Never
	if wasTried {
		emit(SourceUp, Flag(feed.Error == ""), source, kind)
	}
	if feed.Cursor != civil.Never {
		due := feed.Cursor.Add(feed.LagSeconds())
		emit(SourceAge, float64(max(0, now-due)), source, kind)
	}
	emit(SourceDropped, float64(feed.Dropped), source, kind)
	emit(SourceDoubled, float64(feed.Doubled), source, kind)
}
