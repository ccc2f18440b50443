package pricing

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// Charges serves what pools are billed at list prices, with no period longer than a grain. The periods may lack shares.
// At the Hourly grain they cover exactly the seconds that are asked for, even a part of an hour.
type Charges func(grain Grain) Periods

// SourceFromFacts rates all that it is asked for.
func SourceFromFacts(inputs rating.Inputs, scans rating.Scans, now civil.Instant) Source {
	hours := func(pool *catalog.Timeline, span civil.Span) ([]Period, error) {
		plan, facts := inputs(pool)
		return FromFacts(plan, facts, span, now)
	}
	charges := func(Grain) Periods { return ToTheSecond(hours, inputs, now) }
	return Source{Periods: hours, Grain: Hourly, Charges: charges, Scans: scans}
}

// ToTheSecond makes a reader of whole hours serve any span. It rates the hours that the span cuts through.
func ToTheSecond(hours Periods, inputs rating.Inputs, now civil.Instant) Periods {
	return func(pool *catalog.Timeline, span civil.Span) ([]Period, error) {
		wholeHours := rating.WholeHours(pool, civil.Set{span})
		if len(wholeHours) == 0 {
			return nil, nil
		}
		periods, err := hours(pool, wholeHours[0])
		if err != nil {
			return nil, err
		}
		for i := range periods {
			whole := periods[i].Rated()
			if whole.Clip(span) == whole {
				continue
			}
			day := rating.Days(pool, whole)[0]
			day.Span = whole.Clip(span)
			plan, facts := inputs(pool)
			rated, err := rating.Rate(plan, facts, day, now)
			if err != nil {
				return nil, err
			}
			periods[i] = Sum(Hours(rated))
		}
		return slices.DeleteFunc(periods, func(period Period) bool { return period.Empty() }), nil
	}
}

// PlannedCharges serves what pools are billed if they hold their planned CUs.
func PlannedCharges(plans scheduler.Plans) Charges {
	return func(grain Grain) Periods {
		return func(pool *catalog.Timeline, span civil.Span) ([]Period, error) {
			plan := plans(pool)
			var periods []Period
			for _, part := range grain.cut(span, pool.Tenure(span.From).Zone) {
				if pool.Life.Overlaps(part) {
					periods = append(periods, Planned(plan, part))
				}
			}
			return periods, nil
		}
	}
}

// FollowedBy serves c up to an instant for each pool, and later from then on.
func (c Charges) FollowedBy(later Charges, from func(*catalog.Timeline) civil.Instant) Charges {
	return func(grain Grain) Periods {
		return func(pool *catalog.Timeline, span civil.Span) ([]Period, error) {
			first, err := c(grain).unlessEmpty(pool, span.Clip(civil.Until(from(pool))))
			if err != nil {
				return nil, err
			}
			rest, err := later(grain).unlessEmpty(pool, span.Clip(civil.Since(from(pool))))
			if len(first) == 0 {
				return rest, err // Advice asks this for every pool in every bill, so the copy would count.
			}
			return append(first, rest...), err
		}
	}
}

func (read Periods) unlessEmpty(pool *catalog.Timeline, span civil.Span) ([]Period, error) {
	if span.Empty() {
		return nil, nil
	}
	return read(pool, span)
}

// cut divides a span into hours or days.
func (g Grain) cut(span civil.Span, zone *civil.Zone) []civil.Span {
	if g == Hourly {
		return slices.Collect(zone.Hours(span))
	}
	var days []civil.Span
	for _, day := range zone.Days(span) {
		days = append(days, day.Clip(span))
	}
	return days
}
