package promql

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/rating"
)

func (s *selection) addPoolCosts(pool *catalog.Timeline, span civil.Span) error {
	seen := map[catalog.Key]bool{}
	for _, tenure := range pool.Tenures {
		if seen[tenure.Account] {
			continue
		}
		seen[tenure.Account] = true
		err := s.addCosts(s.History.Account(tenure.Account, s.Now), pool, span, func(days civil.Span) (hours []rating.Tally, err error) {
			for _, t := range civil.Within(pool.Tenures, days) {
				if t.Account == tenure.Account && err == nil {
					var part []rating.Tally
					part, err = s.Hours(pool, t.Clip(days))
					hours = append(hours, part...)
				}
			}
			return hours, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *selection) addAccount(key catalog.Key) error {
	first := s.History.After(civil.Dawn)
	for revision := first; revision != nil && s.wants(metrics.Budget); {
		span := civil.Since(revision.At)
		if revision = s.History.After(revision.At); revision != nil {
			span.To = revision.At
		}
		if s.History.Lists(key, span.From) {
			s.during(span).Budget(s.History.Account(key, span.From))
		}
	}
	if !s.wants(rated...) || !s.allows("pool", "") {
		return nil
	}
	return s.addCosts(s.History.Account(key, s.Now), nil, s.span.Clip(civil.Since(first.At)), func(days civil.Span) ([]rating.Tally, error) {
		return rating.ScanHours(s.History, key, days, s.Scans(key))
	})
}

// addCosts adds what a pool, or else scans, cost an account in span.
func (s *selection) addCosts(account catalog.Account, pool *catalog.Timeline, span civil.Span, load func(days civil.Span) ([]rating.Tally, error)) error {
	zone, until := account.Zone, s.Now.Floor(civil.Minute)
	if span.To = min(span.To, until); span.Empty() || !s.allows("account", account.Name.Text) {
		return nil
	}
	payer := metrics.NewPayer(account, pool)
	for m := zone.Date(span.From).Month(); zone.Month(m).From < span.To; m++ {
		month := zone.Month(m)
		days := zone.Dates(zone.Date(span.From), zone.Date(span.To-1)).Clip(month).Clip(civil.Until(until))
		if s.wants(monthly...) {
			days.From = month.From
		}
		hours, err := load(days)
		if err != nil {
			return err
		}
		sums := runningSums{s, map[identity]*runningSum{}}
		for i := range hours {
			hour := &hours[i]
			// Even a part of an hour stands for all of it, so that one sample an hour adds up to the cost.
			whole := civil.Span{From: min(hour.From, zone.HourStart(hour.From)), To: min(zone.FullHour(hour.From+1), until)}
			s.during(whole).Costs(metrics.HourlyCost, metrics.QueueHourlyCost, payer, hour, month, metrics.PerHour(hour))
			if s.wants(monthly...) {
				add := sums.over(hour.Clip(civil.Until(until)))
				add.Costs(metrics.MonthCost, metrics.QueueMonthCost, payer, hour, month, 1)
				add.Coverage(payer, hour)
			}
		}
		for id, sum := range sums.all {
			sums.hold(id, sum, min(month.To, until))
		}
		if err := s.check(); err != nil {
			return err
		}
	}
	return nil
}

// runningSums turns the hours of one month into sums so far. A sample includes its own minute, and an hour's minutes share it evenly.
type runningSums struct {
	*selection
	all map[identity]*runningSum
}

type runningSum struct {
	total float64
	until civil.Instant
}

func (r runningSums) over(hour civil.Span) metrics.Emit {
	return func(m *metrics.Metric, value float64, labels ...string) {
		if !r.wanted[m] {
			return
		}
		id := identity{metric: m}
		copy(id.labels[:], labels)
		if r.all[id] == nil {
			r.all[id] = &runningSum{until: hour.From}
		}
		sum := r.all[id]
		r.hold(id, sum, hour.From)
		slope := value / float64(max(1, (hour.To.Ceil(civil.Minute)-hour.From.Ceil(civil.Minute))/civil.Minute))
		r.add(m, labels, stretch{Span: hour, start: sum.total + slope, slope: slope})
		sum.total, sum.until = sum.total+value, hour.To
	}
}

// hold carries a sum through the hours that add nothing to it.
func (r runningSums) hold(id identity, sum *runningSum, until civil.Instant) {
	r.add(id.metric, id.labels[:], stretch{Span: civil.Span{From: sum.until, To: until}, start: sum.total})
}
