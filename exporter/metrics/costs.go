package metrics

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// CostLabels say whose costs a series has: those of a pool for an account, or those without a pool.
type CostLabels struct {
	account, currency string
	pool              string // empty for scans, fees and unused packages
	queues            QueueLabels
}

// NewCostLabels takes a nil pool for the costs that have none.
func NewCostLabels(account catalog.Account, pool *catalog.Timeline) CostLabels {
	labels := CostLabels{account: account.Name.Text, currency: account.Currency.Code}
	if pool != nil {
		labels.pool = pool.Name.Text
		labels.queues = NewQueueLabels(pool)
	}
	return labels
}

// MonthCosts emits what a period adds to its month: its cost, and how well a pool was measured in it.
func (emit Emit) MonthCosts(labels CostLabels, period *pricing.Period) {
	emit.costsByKind(MonthCost, labels, period, 1)
	emit.costsByQueue(QueueMonthCost, labels, period, 1)
	if labels.pool == "" || period.Empty() {
		return
	}
	emit(MonthMissing, float64(period.MissingMinutes*civil.Minute), labels.account, labels.pool)
	emit(MonthAssumed, float64(period.AssumedMinutes*civil.Minute), labels.account, labels.pool)
	emit(MonthUnbilled, cuSeconds(period.Unbilled), labels.account, labels.pool)
}

// TeamCosts emits what a period adds to each team's counter.
func (emit Emit) TeamCosts(labels CostLabels, period *pricing.Period) {
	byTeam := map[string]money.Cost{}
	for row := range period.RowsByBearer() {
		byTeam[row.Team.Text] = byTeam[row.Team.Text].Add(row.Cost)
	}
	for team, cost := range byTeam {
		emit(CostTotal, costValue(cost), labels.account, labels.pool, team, labels.currency)
	}
}

// HourCosts emits the cost of an hour. That of a pool's running hour is scaled up to a whole one.
func (emit Emit) HourCosts(labels CostLabels, hour *pricing.Period) {
	factor := scaleToWholeHour(hour)
	emit.costsByKind(HourlyCost, labels, hour, factor)
	emit.costsByQueue(QueueHourlyCost, labels, hour, factor)
}

// scaleToWholeHour is 1 for an hour that is over. It is also 1 for costs without a pool, which have no RatedUntil.
func scaleToWholeHour(hour *pricing.Period) float64 {
	ratedSeconds := hour.RatedUntil - hour.From
	if ratedSeconds <= 0 {
		return 1
	}
	return float64(hour.Seconds()) / float64(ratedSeconds)
}

func (emit Emit) costsByKind(metric *Metric, labels CostLabels, period *pricing.Period, factor float64) {
	for kind, cost := range period.CostsByKind() {
		value := costValue(cost) * factor
		if kind == rating.Discount {
			value = -value
		}
		emit(metric, value, labels.account, labels.pool, kind.String(), labels.currency)
	}
}

func (emit Emit) costsByQueue(metric *Metric, labels CostLabels, period *pricing.Period, factor float64) {
	for row := range period.RowsByBearer() {
		queue := labels.queues.Of(row.Queue)
		emit(metric, costValue(row.Cost)*factor, labels.account, labels.pool, queue, row.Team.Text, labels.currency)
	}
}

func (emit Emit) forecast(forecast invoice.Forecast) {
	account := forecast.Whole.Account
	subtotal, _ := forecast.Whole.Subtotal.Rat().Float64()
	emit(Forecast, subtotal, account.Name.Text, account.Currency.Code)
	emit.Budget(account)
}

// Budget emits an account's budget, if it has one.
func (emit Emit) Budget(account catalog.Account) {
	if account.Budget == nil {
		return
	}
	budget, _ := account.Budget.Float64()
	emit(Budget, budget, account.Name.Text, account.Currency.Code)
}
