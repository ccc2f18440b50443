package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Hour is what a pool is billed for in one hour of its account's clock, and who bears it.
type Hour struct {
	civil.Span
	// RatedUntil is the hour's end, or earlier while it is running.
	RatedUntil civil.Instant
	Quantities []Quantity // in order of first use
	Division
	Coverage
}

// Coverage says how well a time was measured. It counts the minutes that start within a pool's life.
type Coverage struct {
	Minutes        int64
	MissingMinutes int64 // without usage
	AssumedMinutes int64 // without a reading at their start, unless the pool is billed by use
	// AboveRangeMinutes start with a reading above the most that the pool can be planned to hold.
	// In a pool that is billed by use, they have use above its max_cu.
	AboveRangeMinutes int64
	// Unbilled is use outside the pool's life, or above the CUs that it pays for.
	Unbilled MilliCUSeconds
}

// Add adds the counts of another time.
func (c *Coverage) Add(other Coverage) {
	c.Minutes += other.Minutes
	c.MissingMinutes += other.MissingMinutes
	c.AssumedMinutes += other.AssumedMinutes
	c.AboveRangeMinutes += other.AboveRangeMinutes
	c.Unbilled += other.Unbilled
}

// hourInProgress is an Hour while it is worked out.
type hourInProgress struct {
	Hour
	billed             MilliCUSeconds // all quantities together
	billedWithoutUsage MilliCUSeconds // the part of that in minutes whose usage is missing
}

func (h *hourInProgress) elapsed() civil.Span { return civil.Span{From: h.From, To: h.RatedUntil} }

func (h *hourInProgress) addBillable(billable Billable, measured *meter.Measured) {
	part := billable.In(h.elapsed())
	if part.Empty() {
		return
	}
	quantity := billable.QuantityIn(part)
	h.Quantities = addQuantity(h.Quantities, quantity)
	h.billed += MilliCUSeconds(quantity.Units)
	for minute := part.From.Floor(civil.Minute); minute < part.To; minute += civil.Minute {
		if measured.UsedAt(minute) == meter.Missing {
			h.billedWithoutUsage += Over(billable.CU, MinuteFrom(minute).Clip(part).Seconds())
		}
	}
}

// countMinutes works out the hour's Coverage.
func (h *hourInProgress) countMinutes(rated *RatedDay) {
	elapsed := h.elapsed()
	steps := civil.Within(rated.Steps, elapsed)
	readings := civil.Within(rated.Measured.Readings, elapsed)
	var step *scheduler.Step
	for minute := elapsed.From.Floor(civil.Minute); minute < elapsed.To; minute += civil.Minute {
		used := rated.Measured.UsedAt(minute)
		if step == nil || !step.Contains(minute) {
			step = civil.Find(steps, minute)
		}
		if step != nil && minute >= elapsed.From {
			h.countMinute(step, used, readings.At(minute))
		}
		if used > 0 {
			part := MinuteFrom(minute).Clip(elapsed)
			unbilled := unbilledUse(steps, rated.Runs, readings, part, used)
			if unbilled > 0 && rated.Measured.JobUse != nil {
				// The use of jobs is a mean that was rounded up.
				unbilled = max(0, unbilled+UseIn(rated.Measured, part)-Over(used, part.Seconds()))
			}
			h.Unbilled += unbilled
		}
	}
}

// countMinute takes the reading at the minute's start, or nil.
func (c *Coverage) countMinute(step *scheduler.Step, used catalog.MilliCU, reading *meter.Reading) {
	c.Minutes++
	if used == meter.Missing {
		c.MissingMinutes++
	}
	if scheduler.UsesImplausiblyMuch(step.Phase.Pool, used) {
		c.AboveRangeMinutes++
	}
	if step.Phase.Pool.Sizing == catalog.ByUsage {
		return // It has no size to assume or to read.
	}
	if reading == nil {
		c.AssumedMinutes++
		return
	}
	_, most := step.SizeRange()
	if reading.CU > most.Milli() {
		c.AboveRangeMinutes++
	}
}

// unbilledUse returns the use in a minute, or in a part of one, that nothing bills.
func unbilledUse(
	steps []scheduler.Step, runs []scheduler.Progress, readings meter.Readings, minute civil.Span, used catalog.MilliCU,
) MilliCUSeconds {
	used = min(used, catalog.MaxCU.Milli())
	steps = civil.Within(steps, minute)
	// Only a minute wholly outside the pool's life counts: the one in which it begins or ends is no sign of a mistake.
	if len(steps) == 0 {
		return Over(used, minute.Seconds())
	}
	var unbilled MilliCUSeconds
	for i := range steps {
		above := scheduler.Unbilled(&steps[i], runs, readings, minute, used)
		unbilled += Over(above, steps[i].Clip(minute).Seconds())
	}
	return unbilled
}
