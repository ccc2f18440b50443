package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Day is a day on an account's clock, or the part of it in which a pool belongs to the account.
type Day struct {
	civil.Span
	Account catalog.Key
	Zone    *civil.Zone
	Month   civil.Span
}

// Days returns the whole days that overlap span.
func Days(pool *catalog.Timeline, span civil.Span) []Day {
	var days []Day
	for _, tenure := range civil.Within(pool.Tenures, span) {
		for date, day := range tenure.Zone.Days(span.Clip(tenure.Span)) {
			days = append(days, Day{day.Clip(tenure.Span), tenure.Account, tenure.Zone, tenure.Zone.Month(date.Month())})
		}
	}
	return days
}

// Only narrows a day to the whole hours that overlap span.
func (d Day) Only(span civil.Span) Day {
	whole := d.Span
	for hour := range d.Zone.Hours(whole) {
		if hour.To <= span.From {
			d.From = hour.To
		}
		if hour.To >= span.To {
			d.To = hour.To
			break
		}
	}
	return d
}

// Facts loads a pool's blocks for a span of whole hours, in order.
type Facts func(span civil.Span) ([]meter.Block, error)

// Measure loads what is needed to know what stands in span.
func (load Facts) Measure(pool *catalog.Timeline, span civil.Span) (*meter.Measured, error) {
	blocks, err := load(meter.Reach(pool, span))
	if err != nil {
		return nil, err
	}
	return meter.Measure(pool, blocks, span), nil
}

// Rated is a part of one day, with all that went into its hours.
type Rated struct {
	// Hours leaves out those in which the pool neither lived nor was used.
	Hours    []Tally
	Charges  []Charge
	Steps    []scheduler.Step
	Runs     []scheduler.Progress
	Measured *meter.Measured
}

// Rate rates the hours of a day up to the last whole minute before now. Every cost in poolmeter comes from here.
func Rate(plan scheduler.Plan, facts Facts, day Day, now civil.Instant) (*Rated, error) {
	now = now.Floor(civil.Minute)
	span := day.Clip(civil.Until(now))
	if span.Empty() {
		return &Rated{}, nil
	}
	m, err := facts.Measure(plan.Timeline, plan.Context(span, now))
	if err != nil {
		return nil, err
	}
	r := &Rated{Steps: plan.Steps(span), Runs: plan.Follow(m, span, now), Measured: m}
	r.Charges = chargesOf(r.Steps, r.Runs, m)

	var hours []hourSheet
	for hour := range day.Zone.Hours(day.Span) {
		if hour.From < now {
			hours = append(hours, hourSheet{Tally: Tally{Span: hour, RatedUntil: min(hour.To, now), Account: day.Account}, rated: hour.Clip(span)})
		}
	}
	for _, charge := range r.Charges {
		parts := civil.Within(hours, charge.Span)
		for i := range parts {
			parts[i].addCharge(charge, m)
		}
	}
	for i := range hours {
		hour := &hours[i]
		hour.cover(plan, r)
		hour.share(plan, r, day.Month)
		if plan.Life.Overlaps(hour.rated) || hour.Unbilled > 0 {
			r.Hours = append(r.Hours, hour.Tally)
		}
	}
	return r, nil
}

// hourSheet is a Tally while it is worked out.
type hourSheet struct {
	Tally
	rated civil.Span // the hour, up to now
	// billed adds up all quantities, and billedMissing those in minutes without usage.
	billed, billedMissing MilliCUSeconds
}

func (h *hourSheet) addCharge(charge Charge, m *meter.Measured) {
	part := charge.in(h.rated)
	if part.Empty() {
		return
	}
	billed := over(charge.CU, part.Seconds())
	h.addQuantity(Quantity{charge.Kind, charge.Price, billed})
	h.billed += billed
	for minute := part.From.Floor(civil.Minute); minute < part.To; minute += civil.Minute {
		if m.UsedAt(minute) == meter.Missing {
			h.billedMissing += over(charge.CU, minuteSpan(minute).Clip(part).Seconds())
		}
	}
}

func minuteSpan(start civil.Instant) civil.Span {
	return civil.Span{From: start, To: start + civil.Minute}
}

// cover counts the hour's minutes, and the use that nothing bills.
func (h *hourSheet) cover(plan scheduler.Plan, r *Rated) {
	phases := civil.Within(plan.Phases, h.rated)
	for minute := h.rated.From.Floor(civil.Minute); minute < h.rated.To; minute += civil.Minute {
		used, part := r.Measured.UsedAt(minute), minuteSpan(minute).Clip(h.rated)
		if minute == part.From && civil.Find(phases, minute) != nil {
			h.Minutes++
			if used == meter.Missing {
				h.MissingMinutes++
			}
			if r.Measured.Readings.At(minute) == nil {
				h.AssumedMinutes++
			}
		}
		if used <= 0 {
			continue
		}
		used = min(used, catalog.MaxCU.Milli())
		alive := civil.Within(phases, part)
		for _, phase := range alive {
			h.Unbilled += over(scheduler.Unbilled(&phase, r.Runs, part, used), phase.Clip(part).Seconds())
		}
		// The minute in which a pool begins or ends is no sign of a catalog that is out of date.
		if len(alive) == 0 {
			h.Unbilled += over(used, part.Seconds())
		}
	}
}

// WholeHours widens a set to the hours that are rated as one.
func WholeHours(pool *catalog.Timeline, set civil.Set) civil.Set {
	var spans []civil.Span
	for _, span := range set {
		for _, day := range Days(pool, span) {
			spans = append(spans, day.Only(span).Span)
		}
	}
	return civil.NewSet(spans...)
}
