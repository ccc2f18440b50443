package report

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// Status is every pool and source at one moment.
type Status struct {
	Now         Time            `json:"now"`
	Leader      string          `json:"leader,omitempty"`
	LastPass    Time            `json:"last_pass"`
	Pools       []PoolStatus    `json:"pools"`
	Sources     []SourceStatus  `json:"sources"`
	Drivers     []DriverStatus  `json:"drivers"`
	Packages    []PackageStatus `json:"packages,omitempty"`
	TeamBudgets []TeamBudget    `json:"team_budgets,omitempty"`
	Conditions  []Condition     `json:"conditions"`
	// Warnings has the messages of the conditions that are critical or warnings.
	Warnings []string `json:"warnings"`

	// Detailed adds the queues and schedules to the text.
	Detailed bool `json:"-"`
}

// PoolStatus is one pool now.
type PoolStatus struct {
	Pool          string           `json:"pool"`
	Sizing        catalog.Sizing   `json:"sizing"`
	Unit          catalog.Unit     `json:"unit,omitempty"`
	SubscribedCU  catalog.CU       `json:"subscribed_cu"`
	PlannedCU     catalog.CU       `json:"planned_cu"`
	ActualCU      CU               `json:"actual_cu"`
	ActualAssumed bool             `json:"actual_assumed"`
	UsedCU        CU               `json:"used_cu"`
	Split         *Split           `json:"split"`
	Queues        []QueueStatus    `json:"queues"`
	Schedules     []ScheduleStatus `json:"schedules"`
	Runs          History          `json:"runs"`
	Boosts        Boosts           `json:"boosts,omitempty"` // in effect or to come
	Next          *Range           `json:"next_change"`
}

// Split divides the actual CUs into four.
type Split struct {
	ReservedUsedCU CU `json:"reserved_used_cu"`
	ReservedIdleCU CU `json:"reserved_idle_cu"`
	ElasticUsedCU  CU `json:"elastic_used_cu"`
	ElasticIdleCU  CU `json:"elastic_idle_cu"`
}

// QueueStatus is one queue now. A queue that the catalog does not list has no allocation.
type QueueStatus struct {
	Queue       string      `json:"queue"`
	AllocatedCU *catalog.CU `json:"allocated_cu"`
	UsedCU      CU          `json:"used_cu"`
	ActualCU    CU          `json:"actual_cu"`
}

// ScheduleStatus is one schedule now.
type ScheduleStatus struct {
	Schedule string `json:"schedule"`
	Plan     string `json:"plan"`
	Period   string `json:"period"`
	Days     string `json:"days"`
	Status   string `json:"status"`
}

// DriverStatus is a pool that names a driver.
type DriverStatus struct {
	Pool   string `json:"pool"`
	Driver string `json:"driver"`
	// State is ok, waiting, failing or paused, and Detail says why.
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
}

// SourceStatus is one kind of fact from one source.
type SourceStatus struct {
	Source        string `json:"source"`
	Kind          string `json:"kind"`
	FetchedUntil  Time   `json:"fetched_until"`
	LastSuccess   Time   `json:"last_success"`
	Error         string `json:"error,omitempty"`
	Warning       string `json:"warning,omitempty"`
	DroppedSeries int64  `json:"dropped_series"`
	DoubledSeries int64  `json:"doubled_series"`
	// NextPoll is only there for a source that has an interval.
	NextPoll *Time `json:"next_poll,omitempty"`
}

// NewStatus returns the view of a fleet's status.
func NewStatus(status *fleet.Status) Status {
	zone := status.Zone
	poolStatus := func(state *scheduler.State) PoolStatus { return newPoolStatus(state, status.Now) }
	return Status{
		Now:         timeIn(zone, status.Now),
		Leader:      status.Leader,
		LastPass:    timeIn(zone, status.LastPass),
		Pools:       mapList(status.Pools, poolStatus),
		Sources:     mapList(status.Feeds, func(feed meter.Feed) SourceStatus { return newSourceStatus(feed, status) }),
		Drivers:     mapList(status.Drivers, newDriverStatus),
		Packages:    mapList(status.Packages, newPackageStatus),
		TeamBudgets: mapList(status.TeamBudgets, newTeamBudget),
		Conditions:  NewConditions(status.Conditions, zone),
		Warnings:    warningsOf(status.Conditions),
	}
}

func newSourceStatus(feed meter.Feed, status *fleet.Status) SourceStatus {
	zone := status.Zone
	view := SourceStatus{
		Source:        feed.Source.Text,
		Kind:          feed.Kind.String(),
		FetchedUntil:  timeIn(zone, feed.Cursor),
		LastSuccess:   timeIn(zone, feed.LastSuccess),
		Error:         feed.Error,
		Warning:       feed.Warning,
		DroppedSeries: feed.Dropped,
		DoubledSeries: feed.Doubled,
	}
	nextPoll := feed.NextPoll(status.Now)
	if nextPoll != civil.Never {
		view.NextPoll = new(timeIn(zone, nextPoll))
	}
	return view
}

func newPoolStatus(state *scheduler.State, now civil.Instant) PoolStatus {
	pool := state.Phase.Pool
	view := PoolStatus{
		Pool:          state.Pool.Text,
		Sizing:        pool.Sizing,
		Unit:          state.Unit,
		SubscribedCU:  state.Phase.SubscribedCU,
		PlannedCU:     state.PlannedCU,
		ActualCU:      CU(state.Actual),
		ActualAssumed: state.Assumed,
		UsedCU:        CU(state.Used),
		Queues:        mapList(state.Queues, newQueueStatus),
		Schedules:     mapList(state.Schedules, newScheduleStatus),
		Runs:          NewHistory(state.Runs, pool.Zone).In(state.Unit),
		Boosts:        NewBoosts(state.Boosts, pool.Zone, state.Unit, now),
	}
	if split, known := state.Split(); known {
		view.Split = newSplit(split)
	}
	if state.Next != nil {
		view.Next = new(newRange(*state.Next, pool.Zone))
	}
	return view
}

func newSplit(split scheduler.Split) *Split {
	return &Split{
		ReservedUsedCU: CU(split.ReservedUsed),
		ReservedIdleCU: CU(split.ReservedIdle),
		ElasticUsedCU:  CU(split.ElasticUsed),
		ElasticIdleCU:  CU(split.ElasticIdle),
	}
}

func newQueueStatus(queue scheduler.QueueState) QueueStatus {
	view := QueueStatus{Queue: queue.Name.Text, UsedCU: CU(queue.Used), ActualCU: CU(queue.Actual)}
	if queue.Allocation != nil {
		view.AllocatedCU = &queue.Allocation.CU
	}
	return view
}

func newScheduleStatus(schedule scheduler.ScheduleState) ScheduleStatus {
	return ScheduleStatus{
		Schedule: schedule.Name.Text,
		Plan:     schedule.Plan.Text,
		Period:   schedule.Period.String(),
		Days:     schedule.Days.String(),
		Status:   string(schedule.Status),
	}
}
