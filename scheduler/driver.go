package scheduler

import (
	"context"
	"maps"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Driver makes a platform match a pool's plan. The daemon decides when to write; a driver only reads and writes.
// Calls for different pools can come at once.
type Driver interface {
	// Target returns the settings that the platform should have. It fails for a pool that the driver cannot serve.
	Target(desired *Desired) (Settings, error)
	// Observe reads the platform, and changes nothing.
	Observe(ctx context.Context, desired *Desired) (Observed, error)
	// Write moves the platform from what was observed to the target. It evicts no work, and never deletes or zeroes
	// what the target leaves out. If it fails halfway, each setting has its old value or its new one.
	Write(ctx context.Context, intent Intent) error
}

// Inspector is a Driver with more to say in a dry run.
type Inspector interface {
	// Cautions describes what writing would break.
	Cautions(ctx context.Context, desired *Desired) ([]string, error)
}

// Hourly is a Driver whose platform changes a pool only on the full hour.
type Hourly interface {
	ActsOnTheHour()
}

// Desired is what a pool should be now.
type Desired struct {
	Now  civil.Instant
	Pool catalog.Name
	// FormerNames and QueueAliases have the other names that the platform or the config may know.
	FormerNames  []catalog.Name
	QueueAliases catalog.Aliases
	PlannedCU    catalog.CU
	// Allocations share the planned CUs by the latest use.
	Allocations []Allocation
	// Upcoming is for a platform that runs policies itself. They are the same every day: see Plan.Upcoming.
	Upcoming *catalog.Pool
	// Why says what sets the size.
	Why string
}

// PoolNames returns the pool's current name, and then its former ones.
func (d *Desired) PoolNames() []catalog.Name { return append([]catalog.Name{d.Pool}, d.FormerNames...) }

// Observed is what a driver read.
type Observed struct {
	// Settings has those of the target's that exist. It is nil if the platform does not show them.
	Settings Settings
	// Busy says why the platform takes no write now, if it does not. That is no failure.
	Busy string
	// Size is nil unless the driver can see real capacity.
	Size *Size
	// Unserved has the parts of the pool that cannot be set now. They are reported, and the rest is still written.
	Unserved []Unserved
}

// Unserved is a part of a pool that a driver cannot set, such as a queue that the platform lacks.
type Unserved struct {
	Why string
	// Settings has the keys of its settings in the target, if it has any there.
	Settings []string
}

// Reachable returns the target without the settings of what is unserved.
func (o Observed) Reachable(target Settings) Settings {
	reachable := maps.Clone(target)
	for _, part := range o.Unserved {
		for _, key := range part.Settings {
			delete(reachable, key)
		}
	}
	return reachable
}

// Problems says why each unserved part is so.
func (o Observed) Problems() []string {
	var problems []string
	for _, part := range o.Unserved {
		problems = append(problems, part.Why)
	}
	return problems
}

// Size is a pool's real capacity. It is stored as a part of Driven.
type Size struct {
	CU catalog.MilliCU `json:"CU"`
	// Since is when the pool reached it, or civil.Never if that is not known.
	Since civil.Instant `json:"Since"`
}

// Intent is one write.
type Intent struct {
	*Desired
	// Key is the same for each retry of one change, and different for any other.
	Key              string
	Observed, Target Settings
}

// Desired returns what a driver should make of the pool at t, the time of the state.
func (s *State) Desired(plan Plan, t civil.Instant) *Desired {
	used := map[catalog.Key]catalog.MilliCU{}
	for _, queue := range s.Queues {
		if queue.Used >= 0 {
			used[queue.Name.Key] = queue.Used
		}
	}
	return &Desired{
		Now:          t,
		Pool:         s.Pool,
		FormerNames:  plan.Names[1:],
		QueueAliases: plan.QueueAliases,
		PlannedCU:    s.PlannedCU,
		Allocations:  plan.StepAt(t).Allocate(s.PlannedCU, used),
		Upcoming:     plan.Upcoming(t),
		Why:          plan.Why(t),
	}
}

// Why says what sets a pool's planned size at t.
func (p Plan) Why(t civil.Instant) string {
	pool := p.Near(t)
	why := "no run, so the subscription"
	if pool.Sizing == catalog.ByQueues {
		why = "the queues' policies at " + pool.Zone.Time(t).Format("15:04")
	} else if run := p.RunAt(t); run != nil {
		why = "the run of " + catalog.Quote(run.Schedule.Text)
	}
	if boosts := p.Boosts.At(t).actingOn(pool); len(boosts) > 0 {
		why += ", with " + boosts.String()
	}
	return why
}
