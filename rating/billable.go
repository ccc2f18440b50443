package rating

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Billable is a time in which a pool is billed for the same CUs on the same terms.
type Billable struct {
	civil.Span
	Kind  Kind
	Phase *catalog.Phase
	CU    catalog.MilliCU
	// Used takes the place of CU for the kinds that bill use, since what jobs use in a minute is no even number of CUs.
	Used MilliCUSeconds
	// Assumed is true if the CUs are the planned ones, since no reading was valid.
	Assumed bool
	// Boosts names those that had a part in the CUs, with their reasons.
	Boosts string
}

// MeanCU returns the CUs that are billed on average, whether they are held or used.
func (b Billable) MeanCU() catalog.MilliCU {
	if b.Used > 0 {
		return catalog.MilliCU(int64(b.Used) / b.Seconds())
	}
	return b.CU
}

// In returns the part of the billable time that an hour bills.
// A scale-in minute is never divided, even if the pool changes accounts within it.
func (b Billable) In(hour civil.Span) civil.Span {
	switch {
	case b.Kind != ScaleIn:
		return b.Clip(hour)
	case hour.Contains(b.From):
		return b.Span
	}
	return civil.Span{}
}

// QuantityIn returns what is billed for a part of the time.
func (b Billable) QuantityIn(part civil.Span) Quantity {
	units := Units(Over(b.CU, part.Seconds()))
	if b.Used > 0 {
		units = Units(int64(b.Used) * part.Seconds() / b.Seconds())
	}
	return Quantity{Kind: b.Kind, Phase: b.Phase, Units: units}
}

// billables lists what a pool is billed for. Those of one kind are in order of time.
type billables []Billable

// billablesOf decides what is billed, for the past and for a forecast alike. It writes over spare.
func billablesOf(
	spare billables, steps []scheduler.Step, runs []scheduler.Progress, measured *meter.Measured,
) billables {
	list := slices.Grow(spare[:0], 2*len(steps))
	for _, step := range steps {
		list.add(Billable{Span: step.Span, Kind: Subscription, Phase: step.Phase, CU: step.Phase.SubscribedCU.Milli()})
		switch step.Phase.Pool.Sizing {
		case catalog.ByQueues:
			list.addOnDemand(step, measured.Readings, 0, catalog.Unlimited.Milli())
		case catalog.ByUsage:
			list.addUsage(step, measured)
		case catalog.ByPlans:
			list.addBoosts(step, runs, measured.Readings)
			for i := range runs {
				if mayBillIn(&runs[i], step.Span, measured) {
					list.addElastic(step, runs[i])
					list.addScaleIn(step, steps, runs[i], measured)
				}
			}
		}
	}
	return list
}

// mayBillIn is false for a run that never started. It also saves a month's steps from looking at all the month's runs.
func mayBillIn(run *scheduler.Progress, span civil.Span, measured *meter.Measured) bool {
	scaledIn := min(run.ActualEnd, measured.To)
	return run.ActualStart < span.To && span.From < max(run.PlanEnd, scaledIn)
}

func (list *billables) add(billable Billable) {
	if (billable.CU > 0 || billable.Used > 0) && !billable.Empty() {
		*list = append(*list, billable)
	}
}

// addOnDemand bills what a pool holds above its subscription and the CUs of a run, up to most:
// as read, or as planned between readings.
func (list *billables) addOnDemand(step scheduler.Step, readings meter.Readings, run, most catalog.MilliCU) {
	boosts := step.Boosts.String()
	from := step.From
	billUntil := func(to civil.Instant, held catalog.MilliCU, assumed bool) {
		span := civil.Span{From: from, To: min(max(to, from), step.To)}
		above := min(held-step.Phase.SubscribedCU.Milli()-run, most)
		list.add(Billable{Span: span, Kind: OnDemand, Phase: step.Phase, CU: above, Assumed: assumed, Boosts: boosts})
		from = span.To
	}
	for _, reading := range civil.Within(readings, step.Span) {
		billUntil(reading.From, step.PlannedCU.Milli(), true)
		billUntil(reading.To, reading.CU, false)
	}
	billUntil(step.To, step.PlannedCU.Milli(), true)
}

// addBoosts bills the boosts of a ByPlans pool. A run takes its CUs first, from its actual start on.
func (list *billables) addBoosts(step scheduler.Step, runs []scheduler.Progress, readings meter.Readings) {
	if step.BoostCU == 0 {
		return
	}
	arrival := step.To
	for _, run := range runs {
		if run.Bounds().Contains(step.From) {
			arrival = min(max(run.ActualStart, step.From), step.To)
		}
	}
	before, after := step, step
	before.To = arrival
	after.From = arrival
	list.addOnDemand(before, readings, 0, step.BoostCU.Milli())
	list.addOnDemand(after, readings, step.RunCU().Milli(), step.BoostCU.Milli())
}

// addUsage bills what each minute, or its part in the step, uses above the subscription. A missing minute is free.
func (list *billables) addUsage(step scheduler.Step, measured *meter.Measured) {
	span := step.Clip(measured.Span)
	for minute := span.From.Floor(civil.Minute); minute < span.To; minute += civil.Minute {
		part := MinuteFrom(minute).Clip(span)
		above := UseIn(measured, part) - Over(step.Phase.SubscribedCU.Milli(), part.Seconds())
		list.add(Billable{Span: part, Kind: Usage, Phase: step.Phase, Used: above})
	}
}

// UseIn returns what a pool used in a minute, or in a part of one. It is zero if the minute is missing.
func UseIn(measured *meter.Measured, part civil.Span) MilliCUSeconds {
	return MilliCUSeconds(measured.UseIn(part))
}

// addElastic bills a run's CUs from its actual start to its plan end.
func (list *billables) addElastic(step scheduler.Step, run scheduler.Progress) {
	span := run.Bounds().Clip(civil.Since(run.ActualStart)).Clip(step.Span)
	list.add(Billable{Span: span, Kind: Elastic, Phase: step.Phase, CU: run.ElasticCU.Milli(), Assumed: run.StartAssumed})
}

// addScaleIn bills the use above the subscription and the boosts, in the whole minutes of a run's scale-in that start
// in the step.
func (list *billables) addScaleIn(
	step scheduler.Step, steps []scheduler.Step, run scheduler.Progress, measured *meter.Measured,
) {
	first := max(run.PlanEnd, step.From.Ceil(civil.Minute))
	end := min(step.To, measured.To) // Without facts a run has no end, and nothing is used.
	for minute := first; minute < end && minute+civil.Minute <= run.ActualEnd; minute += civil.Minute {
		above := UseIn(measured, MinuteFrom(minute)) - Over(step.Phase.SubscribedCU.Milli(), civil.Minute)
		above -= coveredByBoosts(steps, measured, MinuteFrom(minute))
		billed := min(above, Over(run.ElasticCU.Milli(), civil.Minute))
		list.add(Billable{Span: MinuteFrom(minute), Kind: ScaleIn, Phase: step.Phase, Used: billed})
	}
}

// coveredByBoosts returns the part of a minute's use that lies above the subscription, but within the boosts.
func coveredByBoosts(steps []scheduler.Step, measured *meter.Measured, minute civil.Span) MilliCUSeconds {
	var covered MilliCUSeconds
	for _, step := range civil.Within(steps, minute) {
		if step.BoostCU == 0 {
			continue
		}
		part := step.Clip(minute)
		above := UseIn(measured, part) - Over(step.Phase.SubscribedCU.Milli(), part.Seconds())
		covered += max(0, min(above, Over(step.BoostCU.Milli(), part.Seconds())))
	}
	return covered
}

// MinuteFrom returns the minute that starts at an instant.
func MinuteFrom(start civil.Instant) civil.Span {
	return civil.Span{From: start, To: start + civil.Minute}
}
