package advisor

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// listCharges returns what one pool is billed in a span at list prices.
type listCharges func(span civil.Span, grain pricing.Grain) []pricing.Period

type chargesQuery struct {
	span  civil.Span
	grain pricing.Grain
}

// pricedDay is a day, or a part of one, at list prices and without shares.
type pricedDay struct{ hours, whole []pricing.Period }

func (d pricedDay) at(grain pricing.Grain) []pricing.Period {
	if grain == pricing.Hourly {
		return d.hours
	}
	return d.whole
}

// daysOf cuts some of a pool's time into days, of which some are only parts.
func daysOf(pool *catalog.Timeline, times civil.Set) []rating.Day {
	var days []rating.Day
	for _, span := range times {
		for _, day := range rating.Days(pool, span) {
			day.Span = day.Clip(span)
			days = append(days, day)
		}
	}
	return days
}

func (s scenario) priceDay(day rating.Day) pricedDay {
	rated, _ := rating.Rate(s.plan, s.facts, day, s.now) // Facts in memory cannot fail.
	hours := pricing.Hours(rated)
	if len(hours) == 0 {
		return pricedDay{}
	}
	for i := range hours {
		hours[i].Shares = nil
	}
	whole := pricing.Sum(hours)
	whole.Profile = pricing.NewProfile(hours, day.Zone)
	return pricedDay{hours: hours, whole: []pricing.Period{whole}}
}

// charges is the scenario's listCharges.
func (s scenario) charges(span civil.Span, grain pricing.Grain) []pricing.Period {
	var periods []pricing.Period
	for _, day := range daysOf(s.plan.Timeline, s.alive.Clip(span)) {
		priced, known := s.pricedDays[day.Span]
		if !known {
			priced = s.priceDay(day)
			s.pricedDays[day.Span] = priced
		}
		periods = append(periods, priced.at(grain)...)
	}
	return periods
}

// world is the recorded use of all pools under the real history, or under a catalog that has always been in force.
// It keeps the charges of the days that it has rated, but not their facts.
type world struct {
	records    *Records
	history    *catalog.History
	pricedDays map[poolDay]pricedDay
}

type poolDay struct {
	pool, source *catalog.Timeline
	civil.Span
}

func newWorld(records *Records, history *catalog.History) *world {
	return &world{records: records, history: history, pricedDays: map[poolDay]pricedDay{}}
}

// sourceOf returns the pool whose life and facts count for one of the world's: the real one, if it existed in a span.
func (w *world) sourceOf(pool *catalog.Timeline, span civil.Span) *catalog.Timeline {
	actual := w.records.History.Pool(pool.Name.Key)
	if w.isReal() || actual == nil || len(lifeWithin(actual, span, w.records.Now)) == 0 {
		return pool
	}
	return actual
}

func (w *world) isReal() bool { return w.history == w.records.History }

// charges returns what a pool is billed in a span at list prices, for the use of its source.
func (w *world) charges(
	pool, source *catalog.Timeline, span civil.Span, grain pricing.Grain,
) ([]pricing.Period, error) {
	var periods []pricing.Period
	var rest *scenario // from the first day that has to be rated
	for _, day := range daysOf(pool, lifeWithin(source, span, w.records.Now)) {
		key := poolDay{pool: pool, source: source, Span: day.Span}
		priced, known := w.pricedDays[key]
		if !known {
			if rest == nil {
				var err error
				rest, err = w.scenario(pool, source, span.Clip(civil.Since(day.From)))
				if err != nil {
					return nil, err
				}
			}
			priced = rest.priceDay(day)
			w.pricedDays[key] = priced
		}
		periods = append(periods, priced.at(grain)...)
	}
	return periods, nil
}

func (w *world) scenario(pool, source *catalog.Timeline, span civil.Span) (*scenario, error) {
	use, err := record(w.records, source, lifeWithin(source, span, w.records.Now), catalog.Currency{})
	if err != nil {
		return nil, err
	}
	if w.isReal() {
		return new(use.asRecorded()), nil
	}
	return new(use.under(pool)), nil
}

// months returns those of an account that overlap a span. The last one stops where the span does.
func (w *world) months(account catalog.Key, span civil.Span) []pricing.Month {
	zone := w.history.Account(account, civil.Never).Zone
	var months []pricing.Month
	last := zone.Date(span.To - 1).Month()
	for each := zone.Date(max(span.From, civil.Earliest)).Month(); each <= last; each++ {
		month := pricing.NewMonth(w.history, account, each, w.records.Now)
		month.Elapsed.To = min(month.Elapsed.To, span.To)
		months = append(months, month)
	}
	return months
}

// cutAt returns charges of which no period straddles an instant.
func cutAt(t civil.Instant, charges pricing.Charges) pricing.Charges {
	return charges.FollowedBy(charges, func(*catalog.Timeline) civil.Instant { return t })
}
