package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// The vendor's times around a run, in seconds.
const (
	minNotice      = 5 * civil.Minute  // a run submitted closer to its start is skipped
	initializing   = 30 * civil.Minute // this close to its start, edits no longer change a run
	advisedNotice  = 3 * civil.Hour    // with less, the vendor may not be ready
	advisedGap     = 10 * civil.Minute // between runs, for the first to scale in
	scaleInTimeout = civil.Hour        // a slower scale-in is called a timeout
	maxScaleIn     = civil.Day         // a scale-in is billed for no longer

	// longestRun is a day on which the clock goes back.
	longestRun = civil.Day + 2*civil.Hour
)

// Run is one schedule on one date, as planned.
type Run struct {
	Schedule, Plan     catalog.Name
	Date               civil.Date
	ElasticCU          catalog.CU
	PlanStart, PlanEnd civil.Instant
	// PoolEnd is the end of the life in which the run starts.
	PoolEnd civil.Instant
	Stopped bool
	// These are for a run that was stopped: the time of the stop, and the plan end that it had before.
	StoppedAt, OriginalEnd civil.Instant
	// Dropped is Skipped or Cancelled for a run that does not take place, and Reason says why.
	Dropped Status
	Reason  string

	// submitted is when the catalog first planned this start.
	submitted civil.Instant
	// overlaps is true if it was skipped because another run was under way.
	overlaps bool
}

// Bounds returns the time for which the run adds to the planned CUs.
func (r Run) Bounds() civil.Span { return civil.Span{From: r.PlanStart, To: min(r.PlanEnd, r.PoolEnd)} }

// Runs returns the runs whose plan start lies in span, dropped ones too, in order.
func (p Plan) Runs(span civil.Span) []Run { return slices.Clone(p.sharedRuns(span)) }

// without leaves some runs out. It changes none, and copies them only if it must.
func without(runs []Run, isLeftOut func(Run) bool) []Run {
	for len(runs) > 0 && isLeftOut(runs[0]) {
		runs = runs[1:]
	}
	if !slices.ContainsFunc(runs, isLeftOut) {
		return runs
	}
	return slices.DeleteFunc(slices.Clone(runs), isLeftOut)
}

// sharedRuns is Runs for a caller that does not change the result.
func (p Plan) sharedRuns(span civil.Span) []Run {
	if !p.hasPlans(span) {
		return nil
	}
	return p.Memo.runsOf(p, span)
}

func (p Plan) workOutRuns(span civil.Span) []Run {
	// Whether a run is skipped depends on the one before, so look back until no run there overlaps another.
	for lookback := civil.Instant(2 * longestRun); ; lookback *= 2 {
		widened := civil.Span{From: span.From - lookback, To: span.To}
		runs := p.submittedRuns(widened)
		p.applyOverlapsAndStops(runs)
		overlapBefore := slices.ContainsFunc(startingIn(runs, civil.Until(span.From)), func(r Run) bool { return r.overlaps })
		nothingEarlier := widened.From <= max(p.Life[0].From, civil.Earliest)
		if !overlapBefore || nothingEarlier {
			return startingIn(runs, span)
		}
	}
}

// submittedRuns returns each schedule's runs that start in span, before any thought of their neighbours.
func (p Plan) submittedRuns(span civil.Span) []Run {
	span = span.Clip(civil.Span{From: p.Life[0].From - civil.Day, To: p.Life[len(p.Life)-1].To + 2*civil.Day})
	var runs []Run
	for date := civil.UTC.Date(span.From) - 1; date <= civil.UTC.Date(span.To)+1; date++ {
		// In any zone, only these phases can change what an earlier one planned for the date.
		midnight := civil.UTC.At(date, 0)
		phases := civil.Within(p.Phases, civil.Span{From: midnight - 2*civil.Day, To: midnight + 3*civil.Day})
		seen := map[catalog.Key]bool{}
		for _, phase := range phases {
			for i := range phase.Pool.Schedules {
				schedule := &phase.Pool.Schedules[i]
				if !schedule.RunsOn(date) || seen[schedule.Name.Key] {
					continue
				}
				seen[schedule.Name.Key] = true
				run := p.runAfterEdits(phases, schedule.Name.Key, date)
				if run != nil && span.Contains(run.PlanStart) {
					runs = append(runs, *run)
				}
			}
		}
	}
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(
			cmp.Compare(a.PlanStart, b.PlanStart),
			cmp.Compare(a.submitted, b.submitted),
			a.Schedule.Compare(b.Schedule),
		)
	})
	return runs
}

// runAfterEdits takes one schedule's run on one date through the edits of the catalog. It returns nil if none is left.
func (p Plan) runAfterEdits(phases []catalog.Phase, key catalog.Key, date civil.Date) *Run {
	var run *Run
	for _, phase := range phases {
		schedule := phase.Pool.Schedule(key)
		switch {
		case run.takesPlace() && phase.From >= run.PlanStart:
			return run
		case schedule != nil && schedule.Disabled:
			run = run.cancel(phase.From, "the schedule was disabled")
		case run.takesPlace() && phase.From >= run.PlanStart-initializing:
			// It is initializing, so edits leave it alone.
		case schedule != nil && schedule.RunsOn(date):
			run = submit(run, phase, schedule, date)
		case run.takesPlace():
			run = nil
		}
		if !run.takesPlace() {
			continue
		}
		run.PoolEnd = civil.Find(p.Life, phase.From).To
		if phase.To == run.PoolEnd && run.PoolEnd <= run.PlanStart {
			run = run.cancel(run.PoolEnd, "the pool ended")
		}
	}
	return run
}

func (r *Run) takesPlace() bool { return r != nil && r.Dropped == "" }

// cancel drops a run that has not started. One that was more than a day away leaves no trace,
// or a disabled schedule would fill the history.
func (r *Run) cancel(at civil.Instant, reason string) *Run {
	if !r.takesPlace() {
		return r
	}
	if r.PlanStart-at > civil.Day {
		return nil
	}
	r.Dropped = Cancelled
	r.Reason = reason + " before its start"
	return r
}

func (r *Run) skip(reason string) {
	r.Dropped = Skipped
	r.Reason = reason
}

// submit returns the run that a phase plans for a date. previous is what earlier phases planned for it, or nil.
func submit(previous *Run, phase catalog.Phase, schedule *catalog.Schedule, date civil.Date) *Run {
	zone := phase.Pool.Zone
	period := schedule.Period.On(date, zone)
	dateIsOver := phase.From >= max(period.To, zone.Dates(date, date).To)
	if dateIsOver {
		return previous
	}
	plan := phase.Pool.Plan(schedule.Plan.Key)
	run := &Run{
		Schedule:  schedule.Name,
		Plan:      plan.Name,
		Date:      date,
		ElasticCU: plan.ElasticCU,
		PlanStart: period.From,
		PlanEnd:   period.To,
		submitted: phase.From,
	}
	sameStart := previous != nil && previous.PlanStart == run.PlanStart
	if sameStart && previous.takesPlace() {
		run.submitted = previous.submitted
	}
	switch {
	case period.Empty():
		run.skip("its period lies in an hour that the clock skips")
	case period.From-phase.From >= minNotice:
		// It is in time.
	case sameStart && previous.Dropped == Skipped:
		return previous
	case previous != nil && previous.Dropped == Cancelled && previous.PlanStart <= phase.From:
		return previous // It was still cancelled when its start passed.
	case period.From < phase.From:
		run.skip("it was submitted after its start")
	default:
		run.skip("it was submitted less than 5 minutes before its start")
	}
	return run
}

// applyOverlapsAndStops skips the runs that would start within another, and shortens those that were stopped.
func (p Plan) applyOverlapsAndStops(runs []Run) {
	var previous *Run
	stops := p.Stops
	for i := range runs {
		run := &runs[i]
		if run.Dropped != "" {
			continue
		}
		if previous != nil && run.PlanStart < previous.Bounds().To {
			run.skip(fmt.Sprintf("it would start before the run of %s ends", catalog.Quote(previous.Schedule.Text)))
			run.overlaps = true
			continue
		}
		next, _ := slices.BinarySearch(stops, run.PlanStart)
		if next < len(stops) && run.Bounds().Contains(stops[next]) {
			run.StoppedAt = stops[next]
			run.OriginalEnd = run.PlanEnd
			run.PlanEnd = stops[next].Ceil(civil.Minute)
			run.Stopped = true
			stops = stops[next+1:] // One stop ends one run, even if another starts at that instant.
		}
		previous = run
	}
}

// HasBegunRun reports whether a run that starts at since or later is initializing by now, or further.
func (p Plan) HasBegunRun(since, now civil.Instant) bool {
	runs := p.Runs(civil.Span{From: since, To: now + initializing + 1})
	return slices.ContainsFunc(runs, func(run Run) bool { return run.takesPlace() })
}

// RunAt returns the run that is between its plan start and plan end at t, or nil.
func (p Plan) RunAt(t civil.Instant) *Run {
	for _, run := range p.sharedRuns(civil.Span{From: t - longestRun, To: t + 1}) {
		if run.Dropped == "" && run.Bounds().Contains(t) {
			return new(run)
		}
	}
	return nil
}
