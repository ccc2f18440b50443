// Package rating turns plans and measurements into money: charges, rated hours, invoices and chargeback.
// All of its arithmetic is on integers.
package rating

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Kind is what an invoice line bills. Its values are stored, and order a pool's lines.
type Kind uint8

// The kinds of line.
const (
	Subscription Kind = 0
	OnDemand     Kind = 1
	Elastic      Kind = 2
	ScaleIn      Kind = 3
	Scan         Kind = 4
	Adjustment   Kind = 5
	Manual       Kind = 6
)

func (k Kind) String() string {
	return [...]string{"subscription", "on-demand", "elastic", "scale-in", "scan", "adjustment", "manual"}[k]
}

// Unit names the unit of the kind's quantity.
func (k Kind) Unit() string {
	return [...]string{"CU-months", "CU-hours", "CU-hours", "CU-hours", "GiB", "", ""}[k]
}

// pricedUnits is how much of the kind its price is for.
func (k Kind) pricedUnits(month civil.Span) Units {
	switch k {
	case Subscription:
		return Units(1000 * month.Seconds())
	case Scan:
		return bytesPerGiB
	default:
		return 1000 * civil.Hour
	}
}

// MilliCUSeconds is CUs over time.
type MilliCUSeconds int64

func over(cu catalog.MilliCU, seconds int64) MilliCUSeconds {
	return MilliCUSeconds(int64(cu) * seconds)
}

// Charge is a time in which a pool is billed for the same CUs at the same price.
type Charge struct {
	civil.Span
	Kind    Kind
	CU      catalog.MilliCU
	Price   catalog.Decimal
	Assumed bool // from the plan, since no reading stood
}

// in returns the part of the charge that an hour bills.
// A scale-in minute is never divided, even if the pool changes accounts within it.
func (c Charge) in(hour civil.Span) civil.Span {
	switch {
	case c.Kind != ScaleIn:
		return c.Clip(hour)
	case hour.Contains(c.From):
		return c.Span
	}
	return civil.Span{}
}

// charges lists what a pool is billed for in its steps. Those of one kind are in order of time.
type charges []Charge

func (c *charges) add(charge Charge) {
	if charge.CU > 0 && !charge.Empty() {
		*c = append(*c, charge)
	}
}

func chargesOf(steps []scheduler.Step, runs []scheduler.Progress, m *meter.Measured) charges {
	var c charges
	for _, step := range steps {
		phase := step.Phase
		c.add(Charge{Span: step.Span, Kind: Subscription, CU: phase.SubscribedCU.Milli(), Price: phase.SubscriptionPrice})
		if phase.Pool.Sizing == catalog.ByQueues {
			c.addOnDemand(step, m.Readings)
			continue
		}
		for _, run := range runs {
			if run.ActualStart != civil.Never {
				billed := run.Bounds().Clip(civil.Since(run.ActualStart))
				c.add(Charge{billed.Clip(step.Span), Elastic, run.ElasticCU.Milli(), phase.OnDemandPrice, run.StartAssumed})
				c.addScaleIn(step, run, m)
			}
		}
	}
	return c
}

func (c *charges) addOnDemand(step scheduler.Step, readings meter.Readings) {
	from := step.From
	billUntil := func(to civil.Instant, actual catalog.MilliCU, assumed bool) {
		to = min(max(to, from), step.To)
		c.add(Charge{civil.Span{From: from, To: to}, OnDemand, actual - step.Phase.SubscribedCU.Milli(), step.Phase.OnDemandPrice, assumed})
		from = to
	}
	for _, reading := range civil.Within(readings, step.Span) {
		billUntil(reading.From, step.PlannedCU.Milli(), true)
		billUntil(reading.To, reading.CU, false)
	}
	billUntil(step.To, step.PlannedCU.Milli(), true)
}

// addScaleIn bills the whole minutes of a run's scale-in that start in the step.
func (c *charges) addScaleIn(step scheduler.Step, run scheduler.Progress, m *meter.Measured) {
	for minute := max(run.PlanEnd, step.From.Ceil(civil.Minute)); minute < step.To && minute+civil.Minute <= run.ActualEnd; minute += civil.Minute {
		above := min(m.UsedAt(minute)-step.Phase.SubscribedCU.Milli(), run.ElasticCU.Milli())
		c.add(Charge{Span: civil.Span{From: minute, To: minute + civil.Minute}, Kind: ScaleIn, CU: above, Price: step.Phase.OnDemandPrice})
	}
}
