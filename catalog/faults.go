package catalog

import "poolmeter/catalog/civil"

// Fault is the kind of a problem, with its figures. A problem's message speaks of a file's keys. With the fault, a
// front end that has forms can speak of its own fields instead.
type Fault interface{ isFault() }

type fault struct{}

func (fault) isFault() {}

// BadValue is a value that cannot be read.
type BadValue struct {
	fault
	// Cause begins with the value.
	Cause error
}

// MissingValue is a key that must be there.
type MissingValue struct{ fault }

// NoDays is an empty list of weekdays.
type NoDays struct{ fault }

// Unlisted is a name that refers to nothing in the catalog.
type Unlisted struct {
	fault
	// Kind is such as "plan".
	Kind string
	Name Name
	// Hint is from the function of that name.
	Hint string
}

// Error follows the name, as the errors of parsers do.
func (u Unlisted) Error() string { return "is not listed under " + u.Kind + "s" + u.Hint }

// DuplicateName is a name that another item of the list has.
type DuplicateName struct{ fault }

// EndBeforeStart is a last date that comes before the first.
type EndBeforeStart struct {
	fault
	From, Until civil.Date
}

// NoPrice is a dated price that sets nothing.
type NoPrice struct{ fault }

// PricesContradict is two dated prices that start on one date.
type PricesContradict struct {
	fault
	From civil.Date
}

// TiersOutOfOrder is a tier that starts no higher than the one before.
type TiersOutOfOrder struct{ fault }

// NoWeights is a fee that is split by weights which are all zero.
type NoWeights struct{ fault }

// VendorIDTaken is a vendor's ID that two pools have.
type VendorIDTaken struct {
	fault
	Other Name
}

// NothingReserved is a pool that is sized by plans, with a subscription of zero.
type NothingReserved struct{ fault }

// PlanTooLarge is a plan above what the subscription allows.
type PlanTooLarge struct {
	fault
	ElasticCU, LimitCU, ReservedCU CU
}

// TooManySchedules counts those that are neither disabled nor expired.
type TooManySchedules struct {
	fault
	Count, Limit int
}

// TooManyPlans counts those that such schedules name.
type TooManyPlans struct {
	fault
	Count, Limit int
}

// SchedulesOverlap is two schedules that would run at once, first on a date.
type SchedulesOverlap struct {
	fault
	Later, Earlier *Schedule // by their place in the list
	Date           civil.Date
}

// ActiveScheduleRemoved is a schedule that is removed before it is disabled or expired.
type ActiveScheduleRemoved struct {
	fault
	Schedule Name
}

// PoliciesOverlap is two policies of a queue that would apply at once.
type PoliciesOverlap struct {
	fault
	Later, Earlier TimedPolicy // by their place in the list
	Hours          string
}

// MinAboveMax is the bounds of a pool or a policy in the wrong order.
type MinAboveMax struct {
	fault
	MinCU, MaxCU CU
}

// MinBelowSubscription is a pool that could shrink below what is subscribed.
type MinBelowSubscription struct {
	fault
	MinCU, ReservedCU CU
}

// MinAboveActual is a pool's minimum that is raised above what the pool holds.
type MinAboveActual struct {
	fault
	MinCU  CU
	Actual MilliCU
}

// OffStep is a size that the pool cannot take.
type OffStep struct {
	fault
	SizeCU, StepCU, BelowCU, AboveCU CU
}

// MinimumsAbovePool is queues whose minimums add up to more than the pool's.
type MinimumsAbovePool struct {
	fault
	Hours             string
	NeedCU, PoolMinCU CU
}

// QueueAbovePool is a queue's maximum above the pool's.
type QueueAbovePool struct {
	fault
	Hours            string
	MaxCU, PoolMaxCU CU
}

// QueueUnbounded is a queue without a maximum, though it cannot use elastic CUs.
type QueueUnbounded struct {
	fault
	Purpose    Purpose
	ReservedCU CU
}

// QueuesAboveSubscription is queues that need more reserved CUs than there are.
type QueuesAboveSubscription struct {
	fault
	Hours              string
	NeedCU, ReservedCU CU
}
