package catalog

import (
	"fmt"
	"iter"
)

func (p place) queue(pool *Pool, index int) place {
	return p.enter("queues", index, named("queue", pool.Queues[index].Name, index))
}

func (p place) policy(queue *Queue, index int) place {
	if period := queue.Policies[index].Period; period != (Period{}) {
		return p.enter("policies", index, "policy "+period.String())
	}
	return p.enter("policies", index, named("policy", Name{}, index))
}

func checkPolicies(queueAt place, queue *Queue) {
	checkBounds := func(at place, policy Policy) {
		if policy.MinCU > policy.MaxCU && at.has("min_cu", "max_cu") {
			at.report("min_cu", "min_cu %d is above max_cu %d", policy.MinCU, policy.MaxCU)
		}
	}
	checkBounds(queueAt, queue.Default)
	for i, timed := range queue.Policies {
		at := queueAt.policy(queue, i)
		if timed.MinCU != queue.Default.MinCU || timed.MaxCU != queue.Default.MaxCU {
			checkBounds(at, timed.Policy)
		}
		for _, earlier := range queue.Policies[:i] {
			if at.full() {
				return
			}
			for hours := range hoursWhere(func(hour int) bool { return timed.Period.Covers(hour) && earlier.Period.Covers(hour) }) {
				at.report("period", "it overlaps policy %s in %s", earlier.Period, hours)
			}
		}
	}
}

// hoursWhere yields each longest stretch of the day's hours over which value stays the same and is not zero.
func hoursWhere[T comparable](value func(hour int) T) iter.Seq2[Period, T] {
	return func(yield func(Period, T) bool) {
		var zero T
		start, current := 0, value(0)
		for hour := 1; hour <= 24; hour++ {
			next := zero
			if hour < 24 {
				next = value(hour)
			}
			if next == current {
				continue
			}
			if current != zero && !yield(Period{start * 60, hour * 60}, current) {
				return
			}
			start, current = hour, next
		}
	}
}

// totalsAbove yields the hours in which the queues' claims add up to more than limit, with the total.
func totalsAbove(pool *Pool, limit CU, claim func(*Queue, Policy) CU) iter.Seq2[Period, CU] {
	return hoursWhere(func(hour int) CU {
		var total CU
		for i := range pool.Queues {
			total += claim(&pool.Queues[i], pool.Queues[i].PolicyAt(hour))
		}
		if total > limit {
			return total
		}
		return 0
	})
}

func checkRange(at place, pool *Pool) {
	if pool.MinCU > pool.MaxCU && at.has("min_cu", "max_cu") {
		at.report("max_cu", "%s is above max_cu %d", minimumOf(pool), pool.MaxCU)
	}
	if pool.MinCU < pool.Subscription.CU && at.has("min_cu", "subscription/cu") {
		at.report("min_cu", "min_cu %d is below subscription.cu %d", pool.MinCU, pool.Subscription.CU)
	}
	checkStep := func(key, name string, value CU) {
		if value%pool.StepCU != 0 && at.has(key, "step_cu") {
			below := value - value%pool.StepCU
			at.report(key, "%s %d is not a multiple of step_cu %d; the nearest are %d and %d", name, value, pool.StepCU, below, below+pool.StepCU)
		}
	}
	checkStep("max_cu", "max_cu", pool.MaxCU)
	checkStep("subscription/cu", "subscription.cu", pool.Subscription.CU)
	if pool.MinCU != pool.Subscription.CU {
		checkStep("min_cu", "min_cu", pool.MinCU)
	}
}

func minimumOf(pool *Pool) string {
	if pool.MinCU == pool.Subscription.CU && pool.MinCU > 0 {
		return fmt.Sprintf("min_cu %d (the size of the subscription)", pool.MinCU)
	}
	return fmt.Sprintf("min_cu %d", pool.MinCU)
}

func checkQueuesFitRange(at place, pool *Pool) {
	if at.has("min_cu", "subscription/cu") {
		for hours, total := range totalsAbove(pool, pool.MinCU, func(_ *Queue, p Policy) CU { return p.MinCU }) {
			at.report("min_cu", "in %s the queues' minimums add up to %d, above the pool's %s", hours, total, minimumOf(pool))
		}
	}
	if !at.has("max_cu") {
		return
	}
	for i := range pool.Queues {
		queue := &pool.Queues[i]
		tooHigh := func(hour int) CU {
			if most := queue.PolicyAt(hour).MaxCU; most > pool.MaxCU && most != Unlimited {
				return most
			}
			return 0
		}
		for hours, most := range hoursWhere(tooHigh) {
			key := "max_cu"
			for j, timed := range queue.Policies {
				if timed.Period.Covers(hours.StartMinute/60) && most != queue.Default.MaxCU {
					key = fmt.Sprintf("policies/%d/max_cu", j)
				}
			}
			at.queue(pool, i).report(key, "in %s its max_cu %d is above the pool's max_cu %d", hours, most, pool.MaxCU)
		}
	}
}

func checkQueuesFitSubscription(at place, pool *Pool) {
	if !at.has("subscription/cu") {
		return
	}
	reserved := pool.Subscription.CU
	for i := range pool.Queues {
		queue := &pool.Queues[i]
		if queue.Purpose.MayUseElastic() || !at.queue(pool, i).has("max_cu") {
			continue
		}
		for hours := range hoursWhere(func(hour int) bool { return queue.PolicyAt(hour).MaxCU == Unlimited }) {
			at.queue(pool, i).report("max_cu", "it has no max_cu in %s, but a %s queue cannot use elastic CUs and must fit in subscription.cu %d",
				hours, queue.Purpose, reserved)
		}
	}
	claim := func(queue *Queue, policy Policy) CU {
		if queue.Purpose.MayUseElastic() || policy.MaxCU == Unlimited {
			return policy.MinCU
		}
		return policy.MaxCU
	}
	for hours, total := range totalsAbove(pool, reserved, claim) {
		at.report("queues", "in %s the queues need %d reserved CUs, above subscription.cu %d "+
			"(the maximums of service, development and model queues, plus the minimums of the others)", hours, total, reserved)
	}
}

// queuesFit reports whether a ByQueues pool's queues keep the rules that tie them to its range.
func queuesFit(pool *Pool) bool {
	at := newPlace()
	checkQueuesFitRange(at, pool)
	return len(at.problems) == 0
}
