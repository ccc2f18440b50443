package scheduler

import (
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Known is what the facts up to an instant show of a pool's recent runs. With it, following them needs only the later
// facts, and not the two days that a run can reach over. It is never changed.
//
// It holds while the plan, and the facts up to and including that instant, stay the same.
type Known struct {
	Until civil.Instant
	runs  []knownRun
}

type knownRun struct {
	Run
	until        civil.Instant
	start        civil.Instant
	startAssumed bool
	// release is the actual end if no later run cuts that short, or civil.Never.
	release civil.Instant
}

// Know sums up the runs that can cost money in a span, as of the whole minute at which it ends.
// m must cover the Context of the span and that minute.
func (p Plan) Know(m *meter.Measured, span civil.Span) *Known {
	until := span.To
	known := &Known{Until: until}
	for _, run := range p.runsBillableIn(civil.Span{From: span.From, To: until + 1}) {
		earlier := p.Known.of(run, until)
		each := knownRun{Run: run, until: until, release: civil.Never}
		each.start, each.startAssumed = p.actualStart(run, earlier, m.Readings, until)
		if each.start != civil.Never && until >= run.Bounds().To {
			each.release = p.actualEnd(run, earlier, m, run.latestEnd(), until)
		}
		known.runs = append(known.runs, each)
	}
	return known
}

// of returns what is known of a run for following it at now, or nil.
func (k *Known) of(run Run, now civil.Instant) *knownRun {
	if k == nil || now < k.Until {
		return nil
	}
	for i := range k.runs {
		if k.runs[i].Run == run {
			return &k.runs[i]
		}
	}
	return nil
}

// startIsFinal is true once a reading has shown the start, or the run's time is over.
func (r *knownRun) startIsFinal() bool {
	isShown := r.start != civil.Never && !r.startAssumed
	return isShown || r.Bounds().To <= r.until
}

// isFinal is true if no later fact can say anything of the run.
func (r *knownRun) isFinal() bool {
	return r.startIsFinal() && (r.start == civil.Never || r.release != civil.Never)
}
