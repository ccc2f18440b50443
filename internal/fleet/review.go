package fleet

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating"
	"poolmeter/rating/advisor"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

const (
	daysPerWeek = 7
	// reviewedDays reach from yesterday back to the same weekday four weeks before.
	reviewedDays = 4*daysPerWeek + 1
	// measuredPercent of a day's minutes must have usage for its use to be judged.
	measuredPercent = 95
)

// Review is the evidence that is too costly to gather for every reader, or that only the daemon has.
type Review struct {
	// Sources are the daemon's. Nobody else knows which pools they cover.
	Sources []*meter.Source
	// Pools has the pools that exist and can be read.
	Pools map[catalog.Key]PoolPast
	// Forecasts are those of the accounts with a budget.
	Forecasts []invoice.Forecast
	Teams     invoice.TeamForecasts
	Packages  []pricing.Balance
	// Months has each account's last month while it is open, and the months that are held up.
	Months           []PoolMonth
	TolerancePercent catalog.Decimal
	// Broken says why accounts are left out, if any are.
	Broken error
}

// PoolPast is a pool's last weeks.
type PoolPast struct {
	// Days are in order, have no gap, and end with yesterday.
	Days []PoolDay
	// UnlistedQueues had use without being in the catalog, then or now. UnlistedSince is when the first had.
	UnlistedQueues []catalog.Name
	UnlistedSince  civil.Instant
	// AlwaysOnDemand is true if a subscribed pool was metered yesterday, and paid for more CUs in every hour.
	AlwaysOnDemand bool
	// HasJobLog is true if imports of jobs cover any of the last week.
	HasJobLog bool
	// Advice is nil unless the pool follows any.
	Advice *advisor.Fit
}

// PoolDay is one day of a pool, on its account's clock.
type PoolDay struct {
	civil.Span
	rating.Coverage
	Cost         money.Cost
	Used, Billed rating.MilliCUSeconds
}

func (d PoolDay) isWhole() bool { return d.Minutes*civil.Minute >= d.Seconds() }

func (d PoolDay) wasRead() bool { return 2*d.AssumedMinutes < d.Minutes }

func (d PoolDay) hasUsage() bool {
	return d.isWhole() && (d.Minutes-d.MissingMinutes)*100 >= d.Minutes*measuredPercent
}

// lastWeek is nil if there are fewer than seven days.
func (p PoolPast) lastWeek() []PoolDay {
	if len(p.Days) < daysPerWeek {
		return nil
	}
	return p.Days[len(p.Days)-daysPerWeek:]
}

// NewPoolPast sums up the last weeks of a pool that exists, as far as it has belonged to its present account.
func NewPoolPast(
	pool *catalog.Timeline, now civil.Instant, periodsBy func(pricing.Grain) pricing.Periods,
) (PoolPast, error) {
	tenure := pool.Tenure(now)
	today := tenure.Zone.Date(now)
	weeks := tenure.Zone.Dates(today-reviewedDays, today-1).Clip(tenure.Span)
	if !pool.Life.Overlaps(weeks) {
		return PoolPast{}, nil
	}
	periods, err := periodsBy(pricing.Daily)(pool, weeks)
	if err != nil {
		return PoolPast{}, err
	}
	var past PoolPast
	for _, day := range tenure.Zone.Days(weeks) {
		past.Days = append(past.Days, newPoolDay(day, civil.Within(periods, day)))
	}
	past.findUnlistedQueues(pool, periods)

	yesterday := past.Days[len(past.Days)-1]
	if pool.At(now).SubscribedCU == 0 || !yesterday.hasUsage() {
		return past, nil
	}
	hours, err := periodsBy(pricing.Hourly)(pool, yesterday.Span)
	past.AlwaysOnDemand = len(hours) > 0 && !slices.ContainsFunc(hours, billsOnlySubscription)
	return past, err
}

func newPoolDay(span civil.Span, periods []pricing.Period) PoolDay {
	day := PoolDay{Span: span}
	for i := range periods {
		period := &periods[i]
		day.Add(period.Coverage)
		day.Used += period.Used()
		for _, charge := range period.Charges {
			day.Cost = day.Cost.Add(charge.Cost(period.MonthSeconds))
			day.Billed += rating.MilliCUSeconds(charge.Units)
		}
	}
	return day
}

func billsOnlySubscription(hour pricing.Period) bool {
	isHourly := func(charge pricing.Charge) bool { return charge.Kind != rating.Subscription }
	return !slices.ContainsFunc(hour.Charges, isHourly)
}

// findUnlistedQueues passes over a queue that any of the pool's versions in those weeks lists, or its newest.
func (p *PoolPast) findUnlistedQueues(pool *catalog.Timeline, periods []pricing.Period) {
	known := map[catalog.Key]bool{}
	for _, phase := range civil.Within(pool.Phases, civil.Since(p.Days[0].From)) {
		for i := range phase.Pool.Queues {
			known[phase.Pool.Queues[i].Name.Key] = true
		}
	}
	for i := range periods {
		for _, share := range periods[i].Shares {
			if share.Used == 0 || share.Queue.IsChargebackRow() || known[share.Queue.Key] {
				continue
			}
			if len(p.UnlistedQueues) == 0 {
				p.UnlistedSince = periods[i].From
			}
			p.UnlistedQueues = append(p.UnlistedQueues, share.Queue)
			known[share.Queue.Key] = true
		}
	}
}
