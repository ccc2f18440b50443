package rating

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Checkpoint is where the rating of a pool stood at a whole minute. Rating goes on from it without the earlier facts,
// and gives just what Rate gives. It is never changed.
//
// It can be used while the plan, and the facts up to and including that minute's start, stay the same.
type Checkpoint struct {
	Known *scheduler.Known
	// Hour is the one that it lies in.
	Hour civil.Span

	// runs are those that the earlier time was rated with.
	runs []scheduler.Progress
	// sums cover the hour up to the checkpoint. They are nil if the hour has jobs, or began outside the pool's life.
	sums *hourSums
}

// Until returns the checkpoint's time.
func (c *Checkpoint) Until() civil.Instant { return c.Known.Until }

// HasSumsFor reports whether Resume can be expected to rate the hour that is running at now.
func (c *Checkpoint) HasSumsFor(now civil.Instant) bool { return c.sums != nil && c.Hour.Contains(now) }

// NewCheckpoint returns the checkpoint at a whole minute of a rating, which must come before its last minute.
// plan is the one that it was rated with. The result is nil if the rating does not have that minute.
func NewCheckpoint(plan scheduler.Plan, rated *RatedDay, at civil.Instant) *Checkpoint {
	if rated.Measured == nil || !rated.Day.Contains(at) || at < rated.FirstMeasured() {
		return nil
	}
	hour := rated.Day.Only(civil.Span{From: at, To: at + 1}).Span
	soFar := civil.Span{From: hour.From, To: at}
	checkpoint := &Checkpoint{Known: plan.Know(rated.Measured, soFar), Hour: hour, runs: rated.Runs}
	if rated.Measured.JobUse != nil || plan.At(hour.From) == nil {
		return checkpoint
	}
	earlier := &hourSums{hourInProgress: hourInProgress{Hour: Hour{Span: hour, RatedUntil: hour.From}}}
	if rated.resumed != nil {
		earlier = rated.resumed
	}
	checkpoint.sums = new(earlier.extendedTo(at, plan, rated, nil))
	return checkpoint
}

// FirstMeasured returns the start of the time that the rating has facts, steps and billables for.
func (r *RatedDay) FirstMeasured() civil.Instant {
	if r.resumed != nil {
		return r.resumed.RatedUntil
	}
	return r.Day.From
}

// Resumed is what came of going on from a checkpoint.
type Resumed struct {
	// Holds is false if later facts, or time itself, have changed a run before the checkpoint.
	Holds bool
	// Rated has the running hour. It is nil unless the checkpoint holds, and its sums are all that the hour needs.
	Rated *RatedDay
}

// Resume rates from the checkpoint up to the last whole minute before now, which must be later.
// It writes over rated, and reuses the memory of an earlier result there.
func (c *Checkpoint) Resume(plan scheduler.Plan, facts Facts, now civil.Instant, rated *RatedDay) (Resumed, error) {
	now = now.Floor(civil.Minute)
	plan.Known = c.Known
	span := civil.Span{From: c.Until(), To: now}
	measured, err := facts.Measure(plan.Timeline, plan.Context(span, now))
	if err != nil {
		return Resumed{}, err
	}
	runs := plan.Follow(measured, span, now)
	if !c.agreesWith(runs) {
		return Resumed{}, nil
	}
	if !c.HasSumsFor(now) || measured.JobUse != nil {
		return Resumed{Holds: true}, nil
	}
	if len(rated.Hours) != 1 {
		rated.Hours = make([]Hour, 1)
	}
	rated.Day = c.sums.day
	rated.Runs = runs
	rated.Measured = measured
	rated.resumed = c.sums
	steps := plan.Steps(civil.Span{From: c.Hour.From, To: now})
	rated.Steps = stepsWithin(steps, span)
	rated.Billables = billablesOf(rated.Billables, rated.Steps, runs, measured)

	sums := c.sums.extendedTo(now, plan, rated, rated.Hours[0].Shares)
	sums.divideAmongShares(steps, sums.unassigned)
	rated.Hours[0] = sums.Hour
	return Resumed{Holds: true, Rated: rated}, nil
}

// agreesWith reports whether some runs are, up to the checkpoint, what the time before it was rated with.
func (c *Checkpoint) agreesWith(runs []scheduler.Progress) bool {
	same := func(a, b civil.Instant) bool { return a == b || min(a, b) > c.Until() }
	for i := range runs {
		for j := range c.runs {
			is, was := &runs[i], &c.runs[j]
			if is.Run == was.Run && (!same(is.ActualStart, was.ActualStart) || !same(is.ActualEnd, was.ActualEnd)) {
				return false
			}
		}
	}
	return true
}

func stepsWithin(steps []scheduler.Step, span civil.Span) []scheduler.Step {
	within := slices.Clone(civil.Within(steps, span))
	for i := range within {
		within[i].Span = within[i].Clip(span)
	}
	return within
}

// hourSums is an hour up to its RatedUntil, before it is divided. Its shares have only the use of each queue.
type hourSums struct {
	hourInProgress
	unassigned MilliCUSeconds
	// day is narrowed to the hour.
	day Day
}

// extendedTo returns new sums, which also have a rating's minutes up to an instant. It writes over spare.
func (s *hourSums) extendedTo(until civil.Instant, plan scheduler.Plan, rated *RatedDay, spare []Share) hourSums {
	more := civil.Span{From: s.RatedUntil, To: until}
	sums := *s
	sums.day = rated.Day
	sums.day.Span = s.Span
	if more.Empty() {
		sums.Shares = append(spare[:0], s.Shares...)
		return sums
	}
	// While it counts, the hour is cut down to the new minutes.
	sums.From = more.From
	sums.RatedUntil = more.To
	sums.Quantities = slices.Clone(s.Quantities)
	for _, billable := range rated.Billables {
		sums.addBillable(billable, rated.Measured)
	}
	sums.countMinutes(rated)
	sums.From = s.From

	shares, unassigned := sampledShares(spare, rated.Measured, more, plan.Life.Clip(more))
	sums.Shares = addUse(shares, s.Shares)
	sums.unassigned += unassigned
	return sums
}

// addUse adds the use of other shares. Both lists are in order.
func addUse(shares, others []Share) []Share {
	sorted := len(shares)
	at := 0
	for i := range others {
		other := &others[i]
		for at < sorted && shares[at].Queue.Key < other.Queue.Key {
			at++
		}
		if at == sorted || shares[at].Queue.Key != other.Queue.Key {
			shares = append(shares, *other)
			continue
		}
		shares[at].Queue = shares[at].Queue.Respell(other.Queue)
		shares[at].Used += other.Used
		shares[at].Part += other.Part
	}
	if len(shares) > sorted {
		slices.SortFunc(shares, func(a, b Share) int { return a.Compare(b.Bearer) })
	}
	return shares
}
