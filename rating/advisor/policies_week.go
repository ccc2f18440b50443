package advisor

import (
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

// This file turns a queue's policies into a maximum for each hour of the week, and back.

// HourlyWeek has a size for each hour of each weekday, from Sunday on.
type HourlyWeek [7][24]catalog.CU

var weekFromMonday = []time.Weekday{
	time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday, time.Sunday,
}

// hoursOfWeek yields each weekday and hour, from Monday on.
func hoursOfWeek(yield func(time.Weekday, int) bool) {
	for _, weekday := range weekFromMonday {
		for hour := range 24 {
			if !yield(weekday, hour) {
				return
			}
		}
	}
}

// usualPolicy returns the policy for an hour in a week without exceptions, or else the queue's default.
func usualPolicy(queue *catalog.Queue, weekday time.Weekday, hour int) catalog.TimedPolicy {
	aSunday := civil.NewDate(2023, time.January, 1)
	at := (aSunday + civil.Date(weekday)).Hour(hour)
	for _, policy := range queue.Policies {
		everyWeek := catalog.TimedPolicy{Period: policy.Period, DaysOff: policy.DaysOff}
		if everyWeek.AppliesAt(at) {
			return policy
		}
	}
	return catalog.TimedPolicy{Policy: queue.Default}
}

// UsualMaximums returns a queue's maximums in a week without exceptions.
func UsualMaximums(queue *catalog.Queue) (maximums HourlyWeek) {
	for weekday, hour := range hoursOfWeek {
		maximums[weekday][hour] = usualPolicy(queue, weekday, hour).MaxCU
	}
	return maximums
}

// policiesWithMaximums keeps the queue's minimums, priorities and exceptions. If no maximum changes, it keeps its very
// policies. A policy that raises the default rests on holidays.
func policiesWithMaximums(
	queue *catalog.Queue, maximums HourlyWeek, holidays catalog.Exceptions,
) []catalog.TimedPolicy {
	if maximums == UsualMaximums(queue) {
		return queue.Policies
	}
	var policies []catalog.TimedPolicy
	for weekday, hour := range hoursOfWeek {
		policy := usualPolicy(queue, weekday, hour)
		policy.MaxCU = maximums[weekday][hour]
		if policy.Policy == queue.Default {
			continue
		}
		if policy.MaxCU > queue.Default.MaxCU {
			policy.Except = policy.Except.With(holidays.Calendars...)
		}
		policy.Period = catalog.Period{StartMinute: hour * 60, EndMinute: (hour + 1) * 60}
		policy.DaysOff = catalog.EveryDay &^ (1 << weekday)
		policies = appendHour(policies, policy)
	}
	return joinDays(policies)
}

// appendHour adds a policy for one hour, or lengthens the last one if it only continues that.
func appendHour(policies []catalog.TimedPolicy, next catalog.TimedPolicy) []catalog.TimedPolicy {
	if len(policies) == 0 {
		return append(policies, next)
	}
	last := &policies[len(policies)-1]
	inItsPlace := next
	inItsPlace.Period = last.Period
	if last.Period.EndMinute != next.Period.StartMinute || !last.Equal(inItsPlace) {
		return append(policies, next)
	}
	last.Period.EndMinute = next.Period.EndMinute
	return policies
}

// joinDays makes one of the policies that differ only in their days.
func joinDays(policies []catalog.TimedPolicy) []catalog.TimedPolicy {
	var joined []catalog.TimedPolicy
	for _, policy := range policies {
		same := slices.IndexFunc(joined, func(other catalog.TimedPolicy) bool {
			other.DaysOff = policy.DaysOff
			return other.Period == policy.Period && other.Equal(policy)
		})
		if same < 0 {
			joined = append(joined, policy)
		} else {
			joined[same].DaysOff &= policy.DaysOff
		}
	}
	return joined
}

// rewritePolicies replaces the policies of each queue in which they differ.
func rewritePolicies(editor *yamlfile.Editor, pool yamlfile.Location, current, proposed []catalog.Queue) {
	for i, queue := range proposed {
		if slices.EqualFunc(queue.Policies, current[i].Policies, catalog.TimedPolicy.Equal) {
			continue
		}
		list := pool.Item("queues", queue.Name.Text).Key("policies")
		editor.Remove(list)
		for _, policy := range queue.Policies {
			editor.Add(list, policyAsYAML(policy, queue.Default))
		}
	}
}

func policyAsYAML(policy catalog.TimedPolicy, defaults catalog.Policy) yamlfile.Value {
	fields := []yamlfile.Field{
		{Key: "period", Value: yamlfile.Text(policy.Period.String())},
		{Key: "days", Value: daysAsYAML(policy.Days())},
		{Key: "except", Value: exceptionsAsYAML(policy.Except)},
	}
	if policy.MinCU != defaults.MinCU {
		fields = append(fields, yamlfile.Field{Key: "min_cu", Value: yamlfile.Whole(policy.MinCU)})
	}
	fields = append(fields, yamlfile.Field{Key: "max_cu", Value: yamlfile.Whole(policy.MaxCU)})
	if policy.Priority != defaults.Priority {
		fields = append(fields, yamlfile.Field{Key: "priority", Value: yamlfile.Whole(policy.Priority)})
	}
	return yamlfile.Fields(fields...)
}
