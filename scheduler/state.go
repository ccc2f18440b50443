package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// State is a pool at one moment.
type State struct {
	Pool      catalog.Name
	Unit      catalog.Unit
	Phase     *catalog.Phase
	PlannedCU catalog.CU
	Actual    catalog.MilliCU
	Assumed   bool            // no reading is valid, so Actual is the planned CUs
	Used      catalog.MilliCU // or meter.Missing
	Queues    []QueueState    // the catalog's, then the unlisted ones that have facts
	Runs      []Progress      // from the last one that is over to the next, once that is initializing
	Schedules []ScheduleState
	Boosts    Boosts     // those in effect or to come
	BoostCU   catalog.CU // as in Step
	Next      *Range     // as NextChange, if it was asked for
}

// QueueState is a queue at one moment.
type QueueState struct {
	Name       catalog.Name
	Allocation *Allocation // nil for a queue that the catalog does not list
	// Both can be meter.Missing.
	Used, Actual catalog.MilliCU
}

// ScheduleState is a schedule at one moment.
type ScheduleState struct {
	*catalog.Schedule
	Status ScheduleStatus
}

// Split divides a pool's actual CUs into four.
type Split struct{ ReservedUsed, ReservedIdle, ElasticUsed, ElasticIdle catalog.MilliCU }

// SplitCUs lets use fill the reserved CUs first. Use beyond the actual CUs has no part in it.
func SplitCUs(actual, subscribed, used catalog.MilliCU) Split {
	reserved := min(actual, subscribed)
	reservedUsed := min(used, reserved)
	elasticUsed := min(used, actual) - reservedUsed
	return Split{
		ReservedUsed: reservedUsed, ReservedIdle: reserved - reservedUsed,
		ElasticUsed: elasticUsed, ElasticIdle: actual - reserved - elasticUsed,
	}
}

// SplitIn is SplitCUs for a pool in a phase.
// What a pool that is billed by use takes beyond its subscription is elastic.
func SplitIn(phase *catalog.Phase, actual, used catalog.MilliCU) Split {
	if phase.Pool.Sizing == catalog.ByUsage {
		actual = max(actual, used)
	}
	return SplitCUs(actual, phase.SubscribedCU.Milli(), used)
}

// Split returns the state's four parts, unless its use is missing.
func (s *State) Split() (Split, bool) {
	return SplitIn(s.Phase, s.Actual, s.Used), s.Used != meter.Missing
}

// SizeRange returns the least and the most that the pool can now be planned to hold.
func (s *State) SizeRange() (least, most catalog.CU) {
	return Step{Phase: s.Phase, BoostCU: s.BoostCU}.SizeRange()
}

// BilledByUse reports whether the pool has sizing: usage.
func (s *State) BilledByUse() bool { return s.Phase.Pool.Sizing == catalog.ByUsage }

// LatestRuns returns the last run of each schedule that has one.
func (s *State) LatestRuns() []Progress {
	if len(s.Runs) <= 1 {
		return s.Runs
	}
	var latest []Progress
	for _, run := range s.Runs {
		latest = slices.DeleteFunc(latest, func(earlier Progress) bool { return earlier.Schedule.Key == run.Schedule.Key })
		latest = append(latest, run)
	}
	return latest
}

// stateSpan goes back to the newest minute that a source may lag, and ahead to the runs that are initializing.
func stateSpan(now civil.Instant, lagSeconds int64) civil.Span {
	oldest := now.Add(-max(lagSeconds, civil.Minute)).Floor(civil.Minute)
	return civil.Span{From: oldest, To: now + initializing + 1}
}

// StateContext returns the time that must be measured for StateAt.
func (p Plan) StateContext(now civil.Instant, lagSeconds int64) civil.Span {
	return p.Context(stateSpan(now, lagSeconds), now).Clip(civil.Until(now + 1))
}

// StateAt returns the pool as it is at now, or nil outside its life. Its use is that of the latest minute which has
// any, of those that start at most lagSeconds ago. unbilled is the part of that use that nothing bills,
// or meter.Missing.
func (p Plan) StateAt(now civil.Instant, m *meter.Measured, lagSeconds int64) (state *State, unbilled catalog.MilliCU) {
	span := stateSpan(now, lagSeconds)
	minute := now.Floor(civil.Minute)
	for minute > span.From && m.UsedAt(minute) == meter.Missing {
		minute -= civil.Minute
	}
	used := m.UsedAt(minute)
	runs := p.Follow(m, span, now)
	steps := p.Steps(civil.Span{From: minute, To: now.Floor(civil.Minute) + civil.Minute})
	unbilled = meter.Missing
	if used != meter.Missing {
		whole := civil.Span{From: minute, To: minute + civil.Minute}
		unbilled = Unbilled(civil.Find(steps, whole.To-1), runs, m.Readings, whole, used)
	}
	step := civil.Find(steps, now)
	if step == nil {
		return nil, unbilled
	}
	state = &State{Pool: p.Name, Phase: step.Phase, PlannedCU: step.PlannedCU, Used: used, Runs: runs}
	state.Unit = p.Unit()
	state.Boosts = p.Boosts.In(civil.Since(now))
	state.BoostCU = step.BoostCU
	state.Actual, state.Assumed = ActualCU(step, m.Readings, now)
	state.Queues = queueStates(step, state.Actual.Floor(), m, minute, now)
	pool := step.Phase.Pool
	for i := range pool.Schedules {
		schedule := &pool.Schedules[i]
		state.Schedules = append(state.Schedules, ScheduleState{schedule, scheduleStatus(schedule, pool.Zone, runs, now)})
	}
	return state, unbilled
}

// Unbilled returns the part of a minute's use that nothing bills: all of it outside the pool's life, where step is
// nil, and else what is above the most CUs that the pool pays for at any time in the minute.
func Unbilled(
	step *Step, runs []Progress, readings meter.Readings, minute civil.Span, used catalog.MilliCU,
) catalog.MilliCU {
	if step == nil {
		return used
	}
	subscribed := step.Phase.SubscribedCU.Milli()
	switch {
	case used <= subscribed || step.Phase.Pool.Sizing == catalog.ByUsage:
		return 0
	case step.Phase.Pool.Sizing == catalog.ByQueues:
		return max(0, used-max(subscribed, mostHeld(step, readings, minute)))
	}
	return max(0, used-subscribed-step.BoostCU.Milli()-mostElastic(runs, minute))
}

// mostHeld returns the largest ActualCU in a span.
func mostHeld(step *Step, readings meter.Readings, span civil.Span) catalog.MilliCU {
	var most catalog.MilliCU
	var secondsRead int64
	for _, reading := range civil.Within(readings, span) {
		most = max(most, reading.CU)
		secondsRead += reading.Clip(span).Seconds()
	}
	if secondsRead < span.Seconds() {
		return max(most, step.PlannedCU.Milli())
	}
	return most
}

// mostElastic returns the CUs of the largest run that is in effect in a span.
func mostElastic(runs []Progress, span civil.Span) catalog.MilliCU {
	var most catalog.CU
	for i := range runs {
		if runs[i].InEffect().Overlaps(span) {
			most = max(most, runs[i].ElasticCU)
		}
	}
	return most.Milli()
}

// ActualCU returns what a pool holds at an instant of a step: the valid reading, or else the planned CUs.
// A pool that is billed by use holds its subscription, whatever is read.
func ActualCU(step *Step, readings meter.Readings, t civil.Instant) (cu catalog.MilliCU, assumed bool) {
	if step.Phase.Pool.Sizing == catalog.ByUsage {
		return step.PlannedCU.Milli(), false
	}
	if reading := readings.At(t); reading != nil {
		return reading.CU, false
	}
	return step.PlannedCU.Milli(), true
}

func queueStates(step *Step, size catalog.CU, m *meter.Measured, minute, now civil.Instant) []QueueState {
	stateOf := func(name catalog.Name, queue *meter.QueueMeasured) QueueState {
		state := QueueState{Name: name, Used: meter.Missing, Actual: meter.Missing}
		if queue == nil {
			return state
		}
		state.Used = queue.Used.At(minute)
		if reading := queue.Readings.At(now); reading != nil {
			state.Actual = reading.CU
		}
		return state
	}
	allocations := step.allocate(size, func(queue *catalog.Queue) catalog.MilliCU {
		return stateOf(queue.Name, m.Queue(queue.Name)).Used
	})
	states := make([]QueueState, len(allocations))
	listedWithFacts := 0
	for i, allocation := range allocations {
		queue := m.Queue(allocation.Queue.Name)
		if queue != nil {
			listedWithFacts++
		}
		states[i] = stateOf(allocation.Queue.Name, queue)
		states[i].Allocation = &allocations[i]
	}
	if listedWithFacts == len(m.Queues) {
		return states
	}
	isListed := step.Phase.Pool.QueueKeys()
	for i, queue := range m.Queues {
		state := stateOf(queue.Name, &m.Queues[i])
		hasFacts := state.Used != meter.Missing || state.Actual != meter.Missing
		if hasFacts && !isListed[queue.Name.Key] {
			states = append(states, state)
		}
	}
	return states
}
