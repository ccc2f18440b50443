package scheduler

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Overview is every living pool and every source at one moment.
type Overview struct {
	Now   civil.Instant
	Zone  *civil.Zone // the catalog's
	Pools []*State
	Feeds []meter.Feed
	// Unbilled has the pools whose use is known, ended ones too.
	Unbilled []UnbilledUse
	Holdups  []Holdup
	Drivers  []Driven
	Drift    []Drift
	// Leader names the daemon that holds the lease, if any. LastPass is civil.Never before the first.
	Leader   string
	LastPass civil.Instant
	// Broken says why pools are left out, if any are.
	Broken error
}

// Drift is one way in which a vendor's settings differ from the catalog.
type Drift struct{ Source, Pool, Difference string }

// Holdup says why a month that is due has not been closed, or not exported.
type Holdup struct {
	Account     string
	Month       civil.Month
	Step, Cause string
}

// UnbilledUse is the part of a pool's latest use that nothing bills.
type UnbilledUse struct {
	Pool catalog.Name
	CU   catalog.MilliCU
}

// State is a pool at one moment.
type State struct {
	Pool      catalog.Name
	Phase     *catalog.Phase
	PlannedCU catalog.CU
	Actual    catalog.MilliCU
	Assumed   bool            // no reading stands, so Actual is the planned CUs
	Used      catalog.MilliCU // or meter.Missing
	Queues    []QueueState    // the catalog's, then the unlisted ones that have facts
	Runs      []Progress      // from the last one that is over to the next, once that is initializing
	Schedules []ScheduleState
	Next      *Range // as NextChange, if it was asked for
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
	return Split{reservedUsed, reserved - reservedUsed, elasticUsed, actual - reserved - elasticUsed}
}

// Split returns the state's four parts, unless its use is missing.
func (s *State) Split() (Split, bool) {
	return SplitCUs(s.Actual, s.Phase.SubscribedCU.Milli(), s.Used), s.Used != meter.Missing
}

// stateSpan reaches back to the newest minute that a source may lag, and ahead to the runs that are initializing.
func stateSpan(now civil.Instant, lagSeconds int64) civil.Span {
	return civil.Span{From: now.Add(-max(lagSeconds, civil.Minute)).Floor(civil.Minute), To: now + initializing + 1}
}

// StateContext returns the time that must be measured for Overview.Add.
func (p Plan) StateContext(now civil.Instant, lagSeconds int64) civil.Span {
	return p.Context(stateSpan(now, lagSeconds), now).Clip(civil.Until(now + 1))
}

// Add adds a pool as it is at o.Now. Its use is that of the latest minute which has any,
// of those that start at most lagSeconds ago.
func (o *Overview) Add(p Plan, m *meter.Measured, lagSeconds int64) {
	span, minute := stateSpan(o.Now, lagSeconds), o.Now.Floor(civil.Minute)
	for minute > span.From && m.UsedAt(minute) == meter.Missing {
		minute -= civil.Minute
	}
	used, runs, step := m.UsedAt(minute), p.Follow(m, span, o.Now), p.StepAt(o.Now)
	if used != meter.Missing {
		whole := civil.Span{From: minute, To: minute + civil.Minute}
		o.Unbilled = append(o.Unbilled, UnbilledUse{p.Name, Unbilled(p.At(whole.To-1), runs, whole, used)})
	}
	if step == nil {
		return
	}
	s := &State{Pool: p.Name, Phase: step.Phase, PlannedCU: step.PlannedCU, Used: used, Runs: runs}
	s.Actual, s.Assumed = ActualCU(step, m.Readings, o.Now)
	s.Queues = queueStates(step, s.Actual.Floor(), m, minute, o.Now)
	for pool, i := step.Phase.Pool, 0; i < len(pool.Schedules); i++ {
		s.Schedules = append(s.Schedules, ScheduleState{&pool.Schedules[i], scheduleStatus(&pool.Schedules[i], pool.Zone, runs, o.Now)})
	}
	o.Pools = append(o.Pools, s)
}

// Unbilled returns the part of a minute's use that nothing bills: all of it outside the pool's life, where phase is nil,
// and what a plans pool uses above its subscription in a minute that no run touches.
func Unbilled(phase *catalog.Phase, runs []Progress, minute civil.Span, used catalog.MilliCU) catalog.MilliCU {
	if phase == nil {
		return used
	}
	if phase.Pool.Sizing == catalog.ByQueues || slices.ContainsFunc(runs, func(run Progress) bool { return run.InEffect().Overlaps(minute) }) {
		return 0
	}
	return max(0, used-phase.SubscribedCU.Milli())
}

// ActualCU returns what a pool holds at an instant of a step: the reading that stands, or else the planned CUs.
func ActualCU(step *Step, readings meter.Readings, t civil.Instant) (cu catalog.MilliCU, assumed bool) {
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
		if queue.Used != nil {
			state.Used = queue.Used[m.Index(minute)]
		}
		if reading := queue.Readings.At(now); reading != nil {
			state.Actual = reading.CU
		}
		return state
	}
	allocations := Allocate(step.Phase.Pool, step.Hour, size, m.UsedByQueue(minute))
	states, listed := make([]QueueState, len(allocations)), 0
	for i, a := range allocations {
		queue := m.Queue(a.Queue.Name)
		if states[i] = stateOf(a.Queue.Name, queue); queue != nil {
			listed++
		}
		states[i].Allocation = &allocations[i]
	}
	if listed == len(m.Queues) {
		return states
	}
	isListed := step.Phase.Pool.QueueKeys()
	for i, queue := range m.Queues {
		if state := stateOf(queue.Name, &m.Queues[i]); !isListed[queue.Name.Key] && (state.Used != meter.Missing || state.Actual != meter.Missing) {
			states = append(states, state)
		}
	}
	return states
}
