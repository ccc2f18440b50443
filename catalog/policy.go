package catalog

import (
	"math"
	"reflect"
	"slices"

	"poolmeter/catalog/civil"
)

// Unlimited is the MaxCU of a policy with no maximum.
const Unlimited CU = math.MaxInt32

// Policy bounds a queue's allocation. The higher priority wins.
type Policy struct {
	MinCU, MaxCU CU
	Priority     int
}

// TimedPolicy replaces the default policy for a period. DaysOff and Except speak of the date on which that starts.
type TimedPolicy struct {
	Period Period
	// DaysOff are the weekdays that the file's days leave out.
	DaysOff Weekdays
	Except  Exceptions
	Policy
}

// Days returns the weekdays on which the period starts.
func (p TimedPolicy) Days() Weekdays { return EveryDay &^ p.DaysOff }

// Label tells a policy from the others of its queue, as in "08:00-18:00 on sat, sun".
func (p TimedPolicy) Label() string {
	if p.DaysOff == 0 {
		return p.Period.String()
	}
	return p.Period.String() + " on " + p.Days().String()
}

// Equal reports whether two policies say the same.
func (p TimedPolicy) Equal(other TimedPolicy) bool { return reflect.DeepEqual(p, other) }

// AppliesAt reports whether the policy is in force in an hour.
func (p *TimedPolicy) AppliesAt(hour civil.WallHour) bool {
	if !p.Period.Covers(hour.OfDay()) {
		return false
	}
	if p.isDaily() {
		return true
	}
	started := (hour - civil.WallHour(p.Period.StartMinute/60)).Date()
	return !p.DaysOff.Has(started.Weekday()) && !p.Except.Has(started)
}

func (p *TimedPolicy) isDaily() bool { return p.DaysOff == 0 && p.Except.Empty() }

// PolicyAt returns the policy for an hour on the pool's clock.
func (q *Queue) PolicyAt(hour civil.WallHour) Policy {
	for i := range q.Policies {
		if q.Policies[i].AppliesAt(hour) {
			return q.Policies[i].Policy
		}
	}
	return q.Default
}

// SameEveryDay reports whether none of the queue's policies has days or exceptions.
func (q *Queue) SameEveryDay() bool {
	return !slices.ContainsFunc(q.Policies, func(policy TimedPolicy) bool { return !policy.isDaily() })
}

// SameEveryDay reports whether that is so for all of the pool's queues.
func (p *Pool) SameEveryDay() bool {
	for i := range p.Queues {
		if !p.Queues[i].SameEveryDay() {
			return false
		}
	}
	return true
}

// DailyPolicies returns the timed policies that give a queue these policies in the hours of every day.
func DailyPolicies(byHour [24]Policy, byDefault Policy) []TimedPolicy {
	var policies []TimedPolicy
	for period, policy := range hoursByValue(func(hour int) Policy { return byHour[hour] }) {
		if policy != byDefault {
			policies = append(policies, TimedPolicy{Period: period, Policy: policy})
		}
	}
	return policies
}
