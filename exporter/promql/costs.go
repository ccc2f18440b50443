package promql

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/rating/pricing"
)

// addPoolCosts adds what a pool cost each account that it has belonged to.
func (r pastReader) addPoolCosts(pool *catalog.Timeline, first civil.Instant) error {
	added := map[catalog.Key]bool{}
	for _, tenure := range pool.Tenures {
		if added[tenure.Account] {
			continue
		}
		added[tenure.Account] = true
		if err := r.addCosts(tenure.Account, pool, first.Floor(civil.Minute)); err != nil {
			return err
		}
	}
	return nil
}

// addAccount adds the series that have no pool: an account's budget, calendar and users, and the cost of its scans,
// fees and unused packages.
func (r pastReader) addAccount(account catalog.Key) error {
	if r.wants(metrics.Budget) {
		r.addBudgets(account)
	}
	first := min(r.History.After(civil.Dawn).At, r.History.FirstStep(account))
	if r.wants(calendarMetrics...) {
		if err := r.addCalendarAndUsers(account, first); err != nil {
			return err
		}
	}
	if !r.allows("pool", "") {
		return nil
	}
	return r.addCosts(account, nil, first)
}

func (r pastReader) addBudgets(account catalog.Key) {
	revision := r.History.After(civil.Dawn)
	for revision != nil {
		inForce := civil.Since(revision.At)
		next := r.History.After(revision.At)
		if next != nil {
			inForce.To = next.At
		}
		if r.History.Lists(account, revision.At) {
			r.during(inForce).Budget(r.History.Account(account, revision.At))
		}
		revision = next
	}
}

// addCosts adds what a pool cost an account from its first instant on. A nil pool stands for the costs that have none.
func (r pastReader) addCosts(key catalog.Key, pool *catalog.Timeline, first civil.Instant) error {
	if r.wants(metrics.CostTotal) {
		if err := r.addCounters(key, pool, first); err != nil {
			return err
		}
	}
	if !r.wants(costMetrics...) {
		return nil
	}
	return r.addHoursAndMonths(key, pool, r.span.Clip(civil.Since(first)))
}

func (r pastReader) addHoursAndMonths(key catalog.Key, pool *catalog.Timeline, span civil.Span) error {
	account := r.History.Account(key, r.Now)
	span = span.Clip(civil.Until(r.Now.Floor(civil.Minute)))
	if span.Empty() || !r.allows("account", account.Name.Text) {
		return nil
	}
	firstDay := account.Zone.Date(span.From)
	lastDay := account.Zone.Date(span.To - 1)
	daysToRead := account.Zone.Dates(firstDay, lastDay)
	if r.wants(monthSoFarMetrics...) {
		daysToRead.From = civil.Dawn // A month's sum needs all its earlier days.
	}
	labels := metrics.NewCostLabels(account, pool)
	for calendarMonth := firstDay.Month(); calendarMonth <= lastDay.Month(); calendarMonth++ {
		month := pricing.NewMonth(r.History, key, calendarMonth, r.Now)
		hours, err := r.costsIn(month, daysToRead, pool, r.Hours)
		if err != nil {
			return err
		}
		r.addHourlyCosts(labels, month, hours)
		if r.wants(monthSoFarMetrics...) {
			r.addMonthSoFar(labels, month, hours)
		}
		if err := r.checkLimits(); err != nil {
			return err
		}
	}
	return nil
}

// costsIn reads some days only. What the steps make of them comes from the month's totals.
func (r pastReader) costsIn(
	month pricing.Month, days civil.Span, pool *catalog.Timeline, source pricing.Source,
) ([]pricing.Period, error) {
	totals, err := r.totalsOf(month)
	if err != nil {
		return nil, err
	}
	if pool == nil {
		scans, err := month.Only(days).Scans(source.Scans)
		return month.HoursWithoutPool(scans.Periods, totals.items, days), err
	}
	listed, err := month.Only(days).Pool(pool, source.Periods)
	return month.Spread(totals.pools[pool], listed.Periods), err
}

type accountMonth struct {
	account catalog.Key
	month   civil.Month
}

// monthTotals is empty for a month that has only list prices.
type monthTotals struct {
	pools map[*catalog.Timeline]pricing.Costs
	items []pricing.Costs
}

func (r pastReader) totalsOf(month pricing.Month) (*monthTotals, error) {
	key := accountMonth{account: month.Account.Name.Key, month: month.Month}
	if totals, known := r.totals[key]; known {
		return totals, nil
	}
	totals := &monthTotals{pools: map[*catalog.Timeline]pricing.Costs{}}
	r.totals[key] = totals
	if !month.HasSteps() {
		return totals, nil
	}
	return totals, month.Totals(r.Days, func(costs pricing.Costs) error {
		if costs.Bill != nil {
			totals.pools[costs.Pool] = costs
		} else if costs.Item != nil {
			totals.items = append(totals.items, costs)
		}
		return nil
	})
}

func (r pastReader) addHourlyCosts(labels metrics.CostLabels, month pricing.Month, hours []pricing.Period) {
	zone := month.Account.Zone
	for len(hours) > 0 {
		hour := &hours[0]
		wholeHour := civil.Span{From: min(hour.From, zone.HourStart(hour.From)), To: zone.FullHour(hour.From + 1)}
		// A pool that leaves an account and comes back within an hour has several parts of that hour.
		parts := civil.Within(hours, wholeHour)
		if len(parts) > 1 {
			hour = new(pricing.Sum(parts))
		}
		// The cost of a part of an hour is shown through all of it, so that one sample an hour adds up to the cost.
		r.during(wholeHour.Clip(month.Elapsed)).HourCosts(labels, hour)
		hours = hours[len(parts):]
	}
}

func (r pastReader) addMonthSoFar(labels metrics.CostLabels, month pricing.Month, hours []pricing.Period) {
	sums := runningSums{into: r.selection, bySeries: map[seriesID]*runningSum{}, includeOwnMinute: true}
	for i := range hours {
		hour := &hours[i]
		sums.risingOver(hour.Clip(month.Elapsed)).MonthCosts(labels, hour)
	}
	for id, sum := range sums.bySeries {
		sums.keepLevel(id, sum, month.Elapsed.To)
	}
}

// runningSums turns hours into series of their sums so far.
type runningSums struct {
	into     *selection
	bySeries map[seriesID]*runningSum
	// includeOwnMinute makes a sample the sum up to its minute's end, and not up to its start.
	includeOwnMinute bool
}

// runningSum is a series' total up to a time.
type runningSum struct {
	total float64
	until civil.Instant
}

// risingOver returns an Emit for what an hour adds. The hour's minutes share that evenly.
func (s runningSums) risingOver(hour civil.Span) metrics.Emit {
	minutes := max(1, (hour.To.Ceil(civil.Minute)-hour.From.Ceil(civil.Minute))/civil.Minute)
	return func(metric *metrics.Metric, value float64, labelValues ...string) {
		if !s.into.wants(metric) {
			return
		}
		id := newSeriesID(metric, labelValues)
		sum := s.bySeries[id]
		if sum == nil {
			sum = &runningSum{until: hour.From}
			s.bySeries[id] = sum
		}
		s.keepLevel(id, sum, hour.From)
		perMinute := value / float64(minutes)
		rising := segment{Span: hour, first: sum.total, perMinute: perMinute}
		if s.includeOwnMinute {
			rising.first += perMinute
		}
		s.into.add(metric, labelValues, rising)
		sum.total += value
		sum.until = hour.To
	}
}

// keepLevel carries a sum through the hours that add nothing to it.
func (s runningSums) keepLevel(id seriesID, sum *runningSum, until civil.Instant) {
	level := segment{Span: civil.Span{From: sum.until, To: until}, first: sum.total}
	s.into.add(id.metric, id.labelValues[:], level)
}
