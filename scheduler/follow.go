package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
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

// notStarted returns the progress of a run whose CUs have not arrived.
func notStarted(run Run) Progress {
	return Progress{Run: run, ActualStart: civil.Never, ActualEnd: civil.Never}
}

// InEffect returns the time from the plan start to the actual end, or to the plan end if the CUs never arrived.
func (p Progress) InEffect() civil.Span {
	if p.ActualStart == civil.Never {
		return p.Bounds()
	}
	return civil.Span{From: p.PlanStart, To: p.ActualEnd}
}

// billableSpan is the longest time in which a run can cost money: its period, and the slowest scale-in.
func (r Run) billableSpan() civil.Span {
	return civil.Span{From: r.PlanStart, To: r.PlanEnd + maxScaleIn}
}

// latestEnd is when the run's CUs count as released, if nothing shows that they were.
func (r Run) latestEnd() civil.Instant { return min(r.PoolEnd, r.billableSpan().To) }

// runsBillableIn returns the runs that take place and can cost money in span.
func (p Plan) runsBillableIn(span civil.Span) []Run {
	runs := p.sharedRuns(civil.Span{From: span.From - longestRun - maxScaleIn, To: span.To})
	return without(runs, func(r Run) bool { return r.Dropped != "" || !r.billableSpan().Overlaps(span) })
}

// Context returns the time that must be measured to follow the runs in span.
func (p Plan) Context(span civil.Span, now civil.Instant) civil.Span {
	needed := span
	for _, run := range p.runsBillableIn(span) {
		lastKnown := max(run.PlanStart, min(run.PlanEnd, now))
		switch known := p.Known.of(run, now); {
		case known == nil:
			// One second earlier, since a run stopped at its very start is judged by the second before.
			needed = needed.Hull(civil.Span{From: run.PlanStart - 1, To: lastKnown + 1})
		case !known.isFinal():
			needed = needed.Hull(civil.Span{From: known.until, To: max(known.until, lastKnown) + 1})
		}
	}
	return needed
}

// Affected returns the time whose cost can change with facts of one kind that were taken in span.
// A fact is valid for the pool's hold, and can move the start or the end of any run that overlaps that time.
func (p Plan) Affected(kind meter.Kind, span civil.Span) civil.Span {
	valid := civil.Span{From: span.From, To: span.To.Add(p.LongestHold(span))}
	// A reading can void the scale-in minute it falls in, whose start may lie in another account's hour.
	affected := civil.Span{From: valid.From.Floor(civil.Minute), To: valid.To}
	for _, run := range p.runsBillableIn(civil.Span{From: valid.From, To: valid.To + 1}) {
		affected.To = max(affected.To, run.billableSpan().To)
		canMoveStart := kind == meter.Actual && valid.From <= run.PlanEnd
		if canMoveStart {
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
	runs := p.runsBillableIn(span)
	followed := make([]Progress, len(runs))
	// The last run comes first, since a run's start ends the scale-in of the one before.
	nextStart := civil.Never
	for i, run := range slices.Backward(runs) {
		progress := notStarted(run)
		known := p.Known.of(run, now)
		if now >= run.PlanStart {
			progress.ActualStart, progress.StartAssumed = p.actualStart(run, known, m.Readings, now)
		}
		if progress.ActualStart != civil.Never && now >= run.Bounds().To {
			progress.ActualEnd = p.actualEnd(run, known, m, min(nextStart, run.latestEnd()), min(now, m.To))
		}
		progress.Status = progress.status(now)
		followed[i] = progress
		nextStart = min(nextStart, progress.ActualStart)
	}
	return followed
}

func (p Plan) subscribedAt(t civil.Instant) catalog.MilliCU { return p.Near(t).Subscription.CU.Milli() }

// boostedAt returns what boosts add at t, while no run does.
func (p Plan) boostedAt(t civil.Instant) catalog.MilliCU {
	if len(p.Boosts) == 0 {
		return 0
	}
	return p.Boosts.At(t).addedTo(p.Near(t), 0).Milli()
}

// actualStart returns when a run's CUs arrived, or civil.Never if the readings show that they have not.
// It goes on from what is known, which may be nil.
func (p Plan) actualStart(
	run Run, known *knownRun, readings meter.Readings, now civil.Instant,
) (at civil.Instant, assumed bool) {
	if known != nil && known.startIsFinal() {
		return known.start, known.startAssumed
	}
	showsFullSize := func(r meter.Reading) bool { return r.CU >= p.subscribedAt(r.From)+run.ElasticCU.Milli() }
	elapsed := run.Bounds().Clip(civil.Until(now + 1))
	withoutReadings := run.PlanStart
	if known != nil {
		elapsed.From = known.until
		withoutReadings = known.start
	} else if r := readings.At(run.PlanStart); r != nil && showsFullSize(*r) {
		return run.PlanStart, false
	}
	for _, r := range readings.TakenIn(elapsed) {
		if showsFullSize(r) {
			return r.From, false
		}
	}
	if readings.At(elapsed.To-1) != nil {
		return civil.Never, false
	}
	// The plan is assumed from where the readings stop.
	if valid := civil.Within(readings, elapsed); len(valid) > 0 {
		return valid[len(valid)-1].To, true
	}
	return withoutReadings, true
}

// actualEnd returns when a run's CUs were released, or civil.Never if that is after knownUntil.
// A reading shows it. Without one, it is when use falls to the subscription and the boosts, or goes missing.
// It goes on from what is known, which may be nil.
func (p Plan) actualEnd(
	run Run, known *knownRun, m *meter.Measured, latestEnd, knownUntil civil.Instant,
) civil.Instant {
	p.Boosts = p.Boosts.In(run.billableSpan())
	from := run.PlanEnd
	end := latestEnd
	if known != nil {
		from = max(from, known.until)
		end = min(end, known.release)
	}
	for _, r := range m.Readings.TakenIn(civil.Span{From: from, To: end}) {
		if r.CU <= p.subscribedAt(r.From)+p.boostedAt(r.From) {
			end = r.From
			break
		}
	}
	// A minute that is not over is not yet missing.
	for minute := from; minute < end && minute+civil.Minute <= knownUntil; minute += civil.Minute {
		boosted := p.boostedAt(minute)
		if r := m.Readings.At(minute); r != nil && r.CU > p.subscribedAt(r.From)+boosted {
			continue
		}
		used := m.UsedAt(minute)
		if used == meter.Missing {
			end = minute
		} else if used <= p.subscribedAt(minute)+boosted {
			end = min(end, minute+civil.Minute)
		}
	}
	if end > knownUntil {
		return civil.Never
	}
	return end
}
