package rating

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// RatedDay is a day, or some hours of it, with all that went into them.
type RatedDay struct {
	Day Day
	// Hours leaves out those in which the pool neither existed nor was used.
	Hours     []Hour
	Billables []Billable
	Steps     []scheduler.Step
	Runs      []scheduler.Progress
	Measured  *meter.Measured

	// resumed has the start of the hour, if it was rated from a Checkpoint. The fields above then begin there.
	resumed *hourSums
}

// Rate rates the hours of a day, up to the last whole minute before now.
func Rate(plan scheduler.Plan, facts Facts, day Day, now civil.Instant) (*RatedDay, error) {
	now = now.Floor(civil.Minute)
	span := day.Clip(civil.Until(now))
	if span.Empty() {
		return &RatedDay{Day: day}, nil
	}
	measured, err := facts.Measure(plan.Timeline, plan.Context(span, now))
	if err != nil {
		return nil, err
	}
	rated := &RatedDay{Day: day, Steps: plan.Steps(span), Runs: plan.Follow(measured, span, now), Measured: measured}
	if len(rated.Steps) == 0 && slices.Max(measured.Used) <= 0 {
		return rated, nil
	}
	rated.Billables = billablesOf(nil, rated.Steps, rated.Runs, measured)

	var hours []hourInProgress
	for hour := range day.Zone.Hours(day.Span) {
		if hour.From < now {
			hours = append(hours, hourInProgress{Hour: Hour{Span: hour, RatedUntil: min(hour.To, now)}})
		}
	}
	for _, billable := range rated.Billables {
		overlapping := civil.Within(hours, billable.Span)
		for i := range overlapping {
			overlapping[i].addBillable(billable, measured)
		}
	}
	for i := range hours {
		hour := &hours[i]
		hour.countMinutes(rated)
		hour.divide(plan, rated)
		if plan.Life.Overlaps(hour.elapsed()) || hour.Unbilled > 0 {
			rated.Hours = append(rated.Hours, hour.Hour)
		}
	}
	return rated, nil
}

// RateFromFacts rates the whole hours that overlap span, a day at a time so that memory stays small.
func RateFromFacts(plan scheduler.Plan, facts Facts, span civil.Span, now civil.Instant, visit func(*RatedDay)) error {
	for _, day := range Days(plan.Timeline, span.Clip(civil.Until(now))) {
		rated, err := Rate(plan, facts, day.Only(span), now)
		if err != nil {
			return err
		}
		visit(rated)
	}
	return nil
}

// Planned returns what a span bills if the pool holds exactly its planned CUs, which is what Rate assumes
// without facts. It skips the minutes and the shares, and so is fast enough for months.
// It adds the plan's expected use, if any.
func Planned(plan scheduler.Plan, span civil.Span) []Quantity {
	plan.Known = nil // It sums up facts.
	noFacts := &meter.Measured{}
	runs := plan.Follow(noFacts, span, span.To+civil.Day)
	var quantities []Quantity
	steps := plan.Steps(span)
	for _, billable := range billablesOf(nil, steps, runs, noFacts) {
		quantities = addQuantity(quantities, billable.QuantityIn(billable.Span))
	}
	for _, expected := range civil.Within(plan.Expected, span) {
		for _, step := range civil.Within(steps, expected.Span) {
			above := expected.Above(step.Phase.SubscribedCU.Milli())
			if above > 0 && step.Phase.Pool.Sizing == catalog.ByUsage {
				used := Over(above, step.Clip(expected.Span).Seconds())
				quantities = addQuantity(quantities, Quantity{Kind: Usage, Phase: step.Phase, Units: Units(used)})
			}
		}
	}
	return quantities
}
