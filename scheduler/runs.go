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
	minNotice      = 5 * civil.Minute
	initializing   = 30 * civil.Minute
	advisedNotice  = 3 * civil.Hour
	advisedGap     = 10 * civil.Minute
	scaleInTimeout = civil.Hour
	maxScaleIn     = civil.Day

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
	// Dropped is Skipped or Cancelled for a run that does not take place, and Reason says why.
	Dropped Status
	Reason  string

	submitted civil.Instant
	overlaps  bool
}

// Bounds returns the time for which the run adds to the planned CUs.
func (r Run) Bounds() civil.Span { return civil.Span{From: r.PlanStart, To: min(r.PlanEnd, r.PoolEnd)} }

// Runs returns the runs whose plan start lies in span, dropped ones too, in order.
func (p Plan) Runs(span civil.Span) []Run {
	if !p.hasPlans(span) {
		return nil
	}
	// Whether a run is skipped depends on the one before, so look back until no run there overlaps another.
	for lookback := civil.Instant(2 * longestRun); ; lookback *= 2 {
		runs := p.sequence(p.submitted(civil.Span{From: span.From - lookback, To: span.To}))
		first, _ := slices.BinarySearchFunc(runs, span.From, func(r Run, t civil.Instant) int { return cmp.Compare(r.PlanStart, t) })
		settled := !slices.ContainsFunc(runs[:first], func(r Run) bool { return r.overlaps })
		if settled || span.From-lookback <= max(p.Life[0].From, civil.Earliest) {
			return runs[first:]
		}
	}
}

// submitted returns each schedule's runs that start in span, before any thought of their neighbours.
func (p Plan) submitted(span civil.Span) []Run {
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
				if run := p.replay(phases, schedule.Name.Key, date); run != nil && span.Contains(run.PlanStart) {
					runs = append(runs, *run)
				}
			}
		}
	}
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.PlanStart, b.PlanStart), cmp.Compare(a.submitted, b.submitted), a.Schedule.Compare(b.Schedule))
	})
	return runs
}

// replay takes one schedule's run on one date through the edits of the catalog.
func (p Plan) replay(phases []catalog.Phase, key catalog.Key, date civil.Date) *Run {
	var run *Run
	for _, phase := range phases {
		schedule := phase.Pool.Schedule(key)
		switch {
		case run.waiting() && phase.From >= run.PlanStart:
			return run
		case schedule != nil && schedule.Disabled:
			run = run.cancel(phase.From, "the schedule was disabled")
		case run.waiting() && phase.From >= run.PlanStart-initializing:
			// Edits leave it alone.
		case schedule != nil && schedule.RunsOn(date):
			run = submit(run, phase, schedule, date)
		case run.waiting():
			run = nil
		}
		if life := civil.Find(p.Life, phase.From); run.waiting() {
			if run.PoolEnd = life.To; phase.To == life.To && life.To <= run.PlanStart {
				run = run.cancel(life.To, "the pool ended")
			}
		}
	}
	return run
}

func (r *Run) waiting() bool { return r != nil && r.Dropped == "" }

// cancel drops a waiting run. One that was more than a day away leaves no trace, or a disabled schedule would fill the history.
func (r *Run) cancel(at civil.Instant, reason string) *Run {
	if !r.waiting() {
		return r
	}
	if r.PlanStart-at > civil.Day {
		return nil
	}
	r.Dropped, r.Reason = Cancelled, reason+" before its start"
	return r
}

func submit(previous *Run, phase catalog.Phase, schedule *catalog.Schedule, date civil.Date) *Run {
	zone, plan := phase.Pool.Zone, phase.Pool.Plan(schedule.Plan.Key)
	period := schedule.Period.On(date, zone)
	run := &Run{
		Schedule: schedule.Name, Plan: plan.Name, Date: date, ElasticCU: plan.ElasticCU,
		PlanStart: period.From, PlanEnd: period.To, submitted: phase.From,
	}
	if previous.waiting() && previous.PlanStart == run.PlanStart {
		run.submitted = previous.submitted
	}
	switch {
	case phase.From >= max(period.To, zone.Dates(date, date).To):
		return previous // The date was over before this phase knew of it.
	case period.Empty():
		run.Dropped, run.Reason = Skipped, "its period lies in an hour that the clock skips"
	case period.From-phase.From >= minNotice:
	case previous != nil && previous.Dropped == Skipped && previous.PlanStart == run.PlanStart:
		return previous
	case period.From < phase.From:
		run.Dropped, run.Reason = Skipped, "it was submitted after its start"
	default:
		run.Dropped, run.Reason = Skipped, "it was submitted less than 5 minutes before its start"
	}
	return run
}

// sequence skips the runs that would start within another, and applies the stops.
func (p Plan) sequence(runs []Run) []Run {
	var previous *Run
	stops := p.Stops
	for i := range runs {
		run := &runs[i]
		if run.Dropped != "" {
			continue
		}
		if previous != nil && run.PlanStart < previous.Bounds().To {
			run.Dropped, run.overlaps = Skipped, true
			run.Reason = fmt.Sprintf("it would start before the run of %s ends", catalog.Quote(previous.Schedule.Text))
			continue
		}
		if next, _ := slices.BinarySearch(stops, run.PlanStart); next < len(stops) && run.Bounds().Contains(stops[next]) {
			run.PlanEnd, run.Stopped = stops[next].Ceil(civil.Minute), true
			stops = stops[next+1:] // One stop ends one run, even if another starts at that instant.
		}
		previous = run
	}
	return runs
}

// RunAt returns the run that is between its plan start and plan end at t, or nil.
func (p Plan) RunAt(t civil.Instant) *Run {
	for _, run := range p.Runs(civil.Span{From: t - longestRun, To: t + 1}) {
		if run.Dropped == "" && run.Bounds().Contains(t) {
			return &run
		}
	}
	return nil
}
