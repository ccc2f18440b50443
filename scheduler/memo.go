package scheduler

import (
	"slices"
	"sort"
	"sync/atomic"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// A memo has the runs around the end of the span that was asked for, which serves a pool's live minutes for hours.
const (
	memoSecondsBefore = longestRun + maxScaleIn + 2*civil.Hour
	memoSecondsAfter  = 3 * civil.Hour
	// longestMemoSeconds keeps it small.
	longestMemoSeconds = 4 * civil.Day
)

// RunMemo keeps the runs that were last worked out for a pool. It only saves work, even for a plan that has been
// changed. The zero value has none, and nil keeps none. It is safe for concurrent use.
type RunMemo struct{ last atomic.Pointer[plannedRuns] }

// plannedRuns are all of a plan's that start in a span, in order. They are never changed.
type plannedRuns struct {
	timeline *catalog.Timeline
	stops    []civil.Instant
	span     civil.Span
	runs     []Run
}

// runsOf is Plan.workOutRuns. The result must not be changed.
func (m *RunMemo) runsOf(plan Plan, span civil.Span) []Run {
	if m == nil || span.Seconds() > longestMemoSeconds {
		return plan.workOutRuns(span)
	}
	planned := m.last.Load()
	if planned == nil || !planned.serves(plan, span) {
		wider := span.Hull(civil.Span{From: span.To - memoSecondsBefore, To: span.To + memoSecondsAfter})
		planned = &plannedRuns{
			timeline: plan.Timeline, stops: slices.Clone(plan.Stops), span: wider, runs: slices.Clone(plan.workOutRuns(wider)),
		}
		m.last.Store(planned)
	}
	return startingIn(planned.runs, span)
}

func (r *plannedRuns) serves(plan Plan, span civil.Span) bool {
	return r.timeline == plan.Timeline && slices.Equal(r.stops, plan.Stops) && span.Clip(r.span) == span
}

// startingIn takes runs that are in order.
func startingIn(runs []Run, span civil.Span) []Run {
	countBefore := func(t civil.Instant) int {
		return sort.Search(len(runs), func(i int) bool { return runs[i].PlanStart >= t })
	}
	first := countBefore(span.From)
	return runs[first:max(first, countBefore(span.To))]
}
