package invoice

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// Itemizing says how to make an invoice with its Detail, which takes rating from the facts.
type Itemizing struct {
	Inputs rating.Inputs
	Now    civil.Instant
	// Skips, if set, names the pools whose Detail is not wanted. Their costs come from the source.
	Skips func(pool *catalog.Timeline) bool
}

// Draft is the function Draft with the Detail.
func (it Itemizing) Draft(month pricing.Month, source pricing.Source) (*Invoice, error) {
	details := lineDetails{}
	withoutDetail := source.Periods
	source.Periods = func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		if it.Skips != nil && it.Skips(pool) {
			return withoutDetail(pool, span)
		}
		var days []pricing.Period
		plan, facts := it.Inputs(pool)
		err := rating.RateFromFacts(plan, facts, span, it.Now, func(rated *rating.RatedDay) {
			if len(rated.Hours) > 0 {
				days = append(days, pricing.Sum(pricing.Hours(rated)))
			}
			details.addDay(pool.Name.Key, rated)
		})
		return days, err
	}

	inv := New(month)
	err := month.Totals(source, func(costs pricing.Costs) error {
		inv.AddCosts(month, costs)
		details.addSteps(month, costs)
		for _, scans := range costs.Scans {
			details.of(lineKey{kind: rating.Scan, price: scans.Price}).addScans(scans)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	inv.AddUp()
	inv.Detail = &Detail{}
	for _, line := range inv.Lines {
		key := lineKey{pool: line.Pool.Key, item: line.Item.Name.Key, kind: line.Kind, price: line.UnitPrice}
		inv.Detail.Lines = append(inv.Detail.Lines, *details.of(key))
	}
	return inv, nil
}

type lineKey struct {
	pool, item catalog.Key
	kind       rating.Kind
	price      catalog.Decimal
}

type lineDetails map[lineKey]*LineDetail

func (details lineDetails) of(key lineKey) *LineDetail {
	if details[key] == nil {
		details[key] = &LineDetail{}
	}
	return details[key]
}

func (details lineDetails) addDay(pool catalog.Key, rated *rating.RatedDay) {
	for _, billable := range rated.Billables {
		price, revised := pricing.ListPrice(billable.Kind, billable.Phase)
		detail := details.of(lineKey{pool: pool, kind: billable.Kind, price: price})
		detail.addReason(Reason{
			Span: billable.Span, Units: billable.QuantityIn(billable.Span).Units,
			Assumed: billable.Assumed, Boosts: billable.Boosts, Revised: revised,
		})
		for _, hour := range civil.Within(rated.Hours, billable.Span) {
			part := billable.In(hour.Span)
			if part.Empty() {
				continue
			}
			row := Hour{Span: hour.Span, Units: billable.QuantityIn(part).Units, ListPrice: billable.Phase.OnDemandPrice}
			if billable.Kind == rating.Subscription {
				row.Used = occupied(billable.CU, part, rated)
			}
			detail.addHour(row)
		}
	}
}

// occupied returns how much of some CUs was in use in a span.
func occupied(cu catalog.MilliCU, span civil.Span, rated *rating.RatedDay) rating.Units {
	var sum rating.MilliCUSeconds
	for minute := span.From.Floor(civil.Minute); minute < span.To; minute += civil.Minute {
		part := rating.MinuteFrom(minute).Clip(span)
		sum += min(rating.UseIn(rated.Measured, part), rating.Over(cu, part.Seconds()))
	}
	return rating.Units(sum)
}

func (d *LineDetail) addHour(next Hour) {
	if last := lastOf(d.Hours); last != nil && last.Span == next.Span {
		last.Units += next.Units
		last.Used += next.Used
		return
	}
	d.Hours = append(d.Hours, next)
}

// addReason lengthens the last reason if the next one only continues it.
func (d *LineDetail) addReason(next Reason) {
	last := lastOf(d.Reasons)
	if last == nil || last.To != next.From {
		d.Reasons = append(d.Reasons, next)
		return
	}
	sameGrounds := last.Assumed == next.Assumed && last.Boosts == next.Boosts && last.Revised == next.Revised
	if last.CU() != next.CU() || !sameGrounds {
		d.Reasons = append(d.Reasons, next)
		return
	}
	last.To = next.To
	last.Units += next.Units
}

func (d *LineDetail) addScans(scans pricing.PricedScans) {
	d.addHour(Hour{Span: scans.Hour, Units: scans.Bytes})
	if last := lastOf(d.Reasons); last != nil && last.Span == scans.Hour && last.Revised == scans.Revised {
		last.Units += scans.Bytes
		last.Jobs += scans.Jobs
		return
	}
	d.Reasons = append(d.Reasons, Reason{Span: scans.Hour, Units: scans.Bytes, Jobs: scans.Jobs, Revised: scans.Revised})
}

func lastOf[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[len(items)-1]
}
