package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Initializing      Status = "initializing"
	ScalingOut        Status = "scaling-out"
	ScaleOutSucceeded Status = "scale-out-succeeded"
	ScalingIn         Status = "scaling-in"
	ScaleInSucceeded  Status = "scale-in-succeeded"
	ForceStopped      Status = "force-stopped"
	ScaleOutTimeout   Status = "scale-out-timeout"
	ScaleInTimeout    Status = "scale-in-timeout"
	Skipped           Status = "skipped"
	Cancelled         Status = "cancelled"
)

// Progress is a run with what the facts show of it.
type Progress struct {
	Run
	Status Status
	// Both are civil.Never until they have happened.
	ActualStart, ActualEnd civil.Instant
	// StartAssumed is true if no reading shows the actual start.
	StartAssumed bool
}

// InEffect returns the time from the plan start to the actual end, or to the plan end for a run that never filled.
func (p Progress) InEffect() civil.Span {
	if p.ActualStart == civil.Never {
		return p.Bounds()
	}
	return civil.Span{From: p.PlanStart, To: p.ActualEnd}
}

// reach is the longest time that a run can cost money in.
func (r Run) reach() civil.Span { return civil.Span{From: r.PlanStart, To: r.PlanEnd + maxScaleIn} }

// runsReaching returns the runs that take place and can cost money in span.
func (p Plan) runsReaching(span civil.Span) []Run {
	return slices.DeleteFunc(p.Runs(civil.Span{From: span.From - longestRun - maxScaleIn, To: span.To}), func(r Run) bool {
		return r.Dropped != "" || !r.reach().Overlaps(span)
	})
}

// Context returns the time that must be measured to follow the runs in span.
func (p Plan) Context(span civil.Span, now civil.Instant) civil.Span {
	context := span
	for _, run := range p.runsReaching(span) {
		// One second earlier, since a run stopped at its very start is judged by the second before.
		context = context.Hull(civil.Span{From: run.PlanStart - 1, To: max(run.PlanStart, min(run.PlanEnd, now)) + 1})
	}
	return context
}

// Affected returns the time whose cost can change with facts of one kind that were taken in span.
func (p Plan) Affected(kind meter.Kind, span civil.Span) civil.Span {
	stands := civil.Span{From: span.From, To: span.To.Add(p.LongestHold(span))}
	// A reading can void the scale-in minute it falls in, whose start may lie in another account's hour.
	affected := civil.Span{From: stands.From.Floor(civil.Minute), To: stands.To}
	for _, run := range p.runsReaching(civil.Span{From: stands.From, To: stands.To + 1}) {
		affected.To = max(affected.To, run.reach().To)
		if kind == meter.Actual && stands.From <= run.PlanEnd {
			affected.From = min(affected.From, run.PlanStart)
		}
	}
	return affected
}

// Settled returns the instant before which the passing of time alone changes no cost.
func (p Plan) Settled(now civil.Instant) civil.Instant {
	if run := p.RunAt(now); run != nil {
		return run.PlanStart
	}
	return now
}

// Follow works out the runs that can cost money in span, as known at now. m must cover the span's Context.
// An actual end is exact if it lies in span, and is otherwise only known to lie on that side of it.
func (p Plan) Follow(m *meter.Measured, span civil.Span, now civil.Instant) []Progress {
	runs := p.runsReaching(span)
	progress := make([]Progress, len(runs))
	nextStart := civil.Never
	for i, run := range slices.Backward(runs) {
		at := Progress{Run: run, ActualStart: civil.Never, ActualEnd: civil.Never}
		if now >= run.PlanStart {
			at.ActualStart, at.StartAssumed = p.actualStart(run, m.Readings, now)
		}
		if at.ActualStart != civil.Never && now >= run.Bounds().To {
			at.ActualEnd = p.actualEnd(run, m, min(nextStart, run.PoolEnd, run.reach().To), min(now, m.To))
		}
		at.Status = at.status(now)
		progress[i], nextStart = at, min(nextStart, at.ActualStart)
	}
	return progress
}

func (p Plan) reserved(t civil.Instant) catalog.MilliCU { return p.Near(t).Subscription.CU.Milli() }

func (p Plan) actualStart(run Run, readings meter.Readings, now civil.Instant) (at civil.Instant, assumed bool) {
	full := func(r meter.Reading) bool { return r.CU >= p.reserved(r.From)+run.ElasticCU.Milli() }
	if r := readings.At(run.PlanStart); r != nil && full(*r) {
		return run.PlanStart, false
	}
	window := run.Bounds().Clip(civil.Until(now + 1))
	for _, r := range readings.TakenIn(window) {
		if full(r) {
			return r.From, false
		}
	}
	if readings.At(window.To-1) != nil {
		return civil.Never, false
	}
	if standing := civil.Within(readings, window); len(standing) > 0 {
		return standing[len(standing)-1].To, true
	}
	return run.PlanStart, true
}

// actualEnd returns civil.Never if the run has not ended by the time known.
func (p Plan) actualEnd(run Run, m *meter.Measured, latest, known civil.Instant) civil.Instant {
	end := latest
	for _, r := range m.Readings.TakenIn(civil.Span{From: run.PlanEnd, To: end}) {
		if r.CU <= p.reserved(r.From) {
			end = r.From
			break
		}
	}
	// A minute that is not over is not yet missing.
	for minute := run.PlanEnd; minute < end && minute+civil.Minute <= known; minute += civil.Minute {
		if r := m.Readings.At(minute); r != nil && r.CU > p.reserved(r.From) {
			continue
		}
		if used := m.UsedAt(minute); used == meter.Missing {
			end = minute
		} else if used <= p.reserved(minute) {
			end = min(end, minute+civil.Minute)
		}
	}
	if end > known {
		return civil.Never
	}
	return end
}

func (p Progress) status(now civil.Instant) Status {
	filled := p.ActualStart != civil.Never
	switch {
	case now < p.PlanStart:
		return Initializing
	case now < p.Bounds().To && filled:
		return ScaleOutSucceeded
	case now < p.Bounds().To:
		return ScalingOut
	case filled && p.ActualEnd == civil.Never:
		return ScalingIn
	case p.Stopped:
		return ForceStopped
	case !filled:
		return ScaleOutTimeout
	case p.ActualEnd-p.PlanEnd > scaleInTimeout:
		return ScaleInTimeout
	}
	return ScaleInSucceeded
}

// Stage is a time in which a run had one status.
type Stage struct {
	civil.Span
	Status Status
}

// Stages lists the run's statuses from its initializing until a day after its plan end, as far as they are known.
func (p Progress) Stages() []Stage {
	end := p.reach().To
	times := []civil.Instant{p.PlanStart - initializing, p.PlanStart, min(p.ActualStart, end), p.Bounds().To, min(p.ActualEnd, end), end}
	slices.Sort(times)
	var stages []Stage
	for i, t := range times[:len(times)-1] {
		then := p
		if t < p.ActualStart {
			then.ActualStart = civil.Never
		}
		if t < p.ActualEnd {
			then.ActualEnd = civil.Never
		}
		stages = append(stages, Stage{civil.Span{From: t, To: times[i+1]}, then.status(t)})
	}
	return stages
}
