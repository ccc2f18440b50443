package catalog

import (
	"fmt"
	"iter"

	"poolmeter/catalog/civil"
)

func (p Place) queue(pool *Pool, index int) Place {
	return p.Item("queues", index, "queue", pool.Queues[index].Name)
}

func (p Place) policy(queue *Queue, index int) Place {
	period := queue.Policies[index].Period
	if period == (Period{}) { // It could not be read.
		return p.Item("policies", index, "policy", Name{})
	}
	label := queue.Policies[index].Label()
	p.item = Item{Kind: "policy", Name: Name{Text: label}}
	return p.at("policies", index).about("policy " + label)
}

func checkPolicies(atQueue Place, queue *Queue) {
	checkBounds(atQueue, queue.Default)
	for i, timed := range queue.Policies {
		at := atQueue.policy(queue, i)
		hasOwnBounds := timed.MinCU != queue.Default.MinCU || timed.MaxCU != queue.Default.MaxCU
		if hasOwnBounds {
			checkBounds(at, timed.Policy)
		}
		for j, earlier := range queue.Policies[:i] {
			if at.Full() {
				return
			}
			if atQueue.Readable(fmt.Sprintf("policies/%d/days", j)) && at.Readable("days") {
				checkNoOverlapOfPolicies(at, timed, earlier)
			}
		}
	}
}

// checkNoOverlapOfPolicies needs to look at no excepted date: what overlaps in one week does so in all others too.
func checkNoOverlapOfPolicies(at Place, policy, earlier TimedPolicy) {
	days := plainWeek()
	if policy.DaysOff == 0 && earlier.DaysOff == 0 {
		days = sampleDays()
	}
	inBoth := func(hour civil.WallHour) bool { return policy.AppliesAt(hour) && earlier.AppliesAt(hour) }
	for hours, overlap := range partsByValue(days, inBoth) {
		if overlap {
			fault := PoliciesOverlap{Later: policy, Earlier: earlier, Hours: hours.String()}
			at.Breaks(fault).Report("period", "it overlaps policy %s in %s", earlier.Label(), hours)
		}
	}
}

func checkBounds(at Place, policy Policy) {
	if policy.MinCU > policy.MaxCU && at.Readable("min_cu", "max_cu") {
		fault := MinAboveMax{MinCU: policy.MinCU, MaxCU: policy.MaxCU}
		at.Breaks(fault).Report("min_cu", "min_cu %d is above max_cu %d", policy.MinCU, policy.MaxCU)
	}
}

// QueuesNeedCU returns the least that the queues allow for a ByQueues pool's min_cu, or a ByPlans pool's subscription.
func (p *Pool) QueuesNeedCU() CU {
	var most CU
	for _, need := range p.queuesNeedByHour() {
		most = max(most, need)
	}
	return most
}

// queuesNeedByHour yields what the queues must be sure of in each part of a day. That is each queue's minimum, or
// in a ByPlans pool the maximum of a queue that cannot use elastic CUs.
func (p *Pool) queuesNeedByHour() iter.Seq2[partOfDay, CU] {
	return partsByValue(sampleDays(p.Queues...), func(hour civil.WallHour) CU {
		var total CU
		for i := range p.Queues {
			policy := p.Queues[i].PolicyAt(hour)
			reservedOnly := p.Sizing == ByPlans && !p.Queues[i].Purpose.MayUseElastic()
			if reservedOnly && policy.MaxCU != Unlimited {
				total += policy.MaxCU
			} else {
				total += policy.MinCU
			}
		}
		return total
	})
}

func (q *Queue) maximumByHour() iter.Seq2[partOfDay, CU] {
	return partsByValue(sampleDays(*q), func(hour civil.WallHour) CU { return q.PolicyAt(hour).MaxCU })
}

func checkRange(at Place, pool *Pool) {
	if pool.MinCU > pool.MaxCU && at.Readable("min_cu", "max_cu") {
		fault := MinAboveMax{MinCU: pool.MinCU, MaxCU: pool.MaxCU}
		at.Breaks(fault).Report("max_cu", "%s is above max_cu %d", minimumInWords(pool), pool.MaxCU)
	}
	if pool.MinCU < pool.Subscription.CU && at.Readable("min_cu", "subscription/cu") {
		fault := MinBelowSubscription{MinCU: pool.MinCU, ReservedCU: pool.Subscription.CU}
		at.Breaks(fault).Report("min_cu", "min_cu %d is below subscription.cu %d", pool.MinCU, pool.Subscription.CU)
	}
	checkStep := func(key, label string, size CU) {
		excess := size % pool.StepCU
		if excess != 0 && at.Readable(key, "step_cu") {
			fault := OffStep{SizeCU: size, StepCU: pool.StepCU, BelowCU: size - excess, AboveCU: size - excess + pool.StepCU}
			at.Breaks(fault).Report(key, "%s %d is not a multiple of step_cu %d; the nearest are %d and %d",
				label, size, pool.StepCU, fault.BelowCU, fault.AboveCU)
		}
	}
	checkStep("max_cu", "max_cu", pool.MaxCU)
	checkStep("subscription/cu", "subscription.cu", pool.Subscription.CU)
	if pool.MinCU != pool.Subscription.CU {
		checkStep("min_cu", "min_cu", pool.MinCU)
	}
}

// minimumInWords says where min_cu comes from, since the file may not have the key.
func minimumInWords(pool *Pool) string {
	if pool.MinCU == pool.Subscription.CU && pool.MinCU > 0 {
		return fmt.Sprintf("min_cu %d (the size of the subscription)", pool.MinCU)
	}
	return fmt.Sprintf("min_cu %d", pool.MinCU)
}

// queuesFitRange reports whether a ByQueues pool's queues keep the rules that tie them to its range.
func queuesFitRange(pool *Pool) bool {
	at := Top()
	checkQueuesFitRange(at, pool)
	return len(at.Problems()) == 0
}

func checkQueuesFitRange(at Place, pool *Pool) {
	for hours, need := range pool.queuesNeedByHour() {
		if need > pool.MinCU && at.Readable("min_cu", "subscription/cu") {
			fault := MinimumsAbovePool{Hours: hours.String(), NeedCU: need, PoolMinCU: pool.MinCU}
			at.Breaks(fault).Report("min_cu", "in %s the queues' minimums add up to %d, above the pool's %s",
				hours, need, minimumInWords(pool))
		}
	}
	if !at.Readable("max_cu") {
		return
	}
	for i := range pool.Queues {
		queue := &pool.Queues[i]
		for hours, maxCU := range queue.maximumByHour() {
			// A queue without a maximum has been reported already.
			if maxCU > pool.MaxCU && maxCU != Unlimited {
				fault := QueueAbovePool{Hours: hours.String(), MaxCU: maxCU, PoolMaxCU: pool.MaxCU}
				at.queue(pool, i).Breaks(fault).Report(keyOfMaximum(queue, hours.firstHour()),
					"in %s its max_cu %d is above the pool's max_cu %d", hours, maxCU, pool.MaxCU)
			}
		}
	}
}

// keyOfMaximum returns the key that sets a queue's maximum in an hour.
func keyOfMaximum(queue *Queue, hour civil.WallHour) string {
	for i, timed := range queue.Policies {
		if timed.AppliesAt(hour) && timed.MaxCU != queue.Default.MaxCU {
			return fmt.Sprintf("policies/%d/max_cu", i)
		}
	}
	return "max_cu"
}

func checkQueuesFitSubscription(at Place, pool *Pool) {
	if !at.Readable("subscription/cu") {
		return
	}
	reserved := pool.Subscription.CU
	for i := range pool.Queues {
		queue := &pool.Queues[i]
		if queue.Purpose.MayUseElastic() {
			continue
		}
		atQueue := at.queue(pool, i)
		for hours, maxCU := range queue.maximumByHour() {
			if maxCU == Unlimited && atQueue.Readable("max_cu") {
				fault := QueueUnbounded{Purpose: queue.Purpose, ReservedCU: reserved}
				atQueue.Breaks(fault).Report("max_cu",
					"it has no max_cu in %s, but a %s queue cannot use elastic %s and must fit in subscription.cu %d",
					hours, queue.Purpose, pool.Unit.Plural(), reserved)
			}
		}
	}
	for hours, need := range pool.queuesNeedByHour() {
		if need > reserved {
			fault := QueuesAboveSubscription{Hours: hours.String(), NeedCU: need, ReservedCU: reserved}
			at.Breaks(fault).Report("queues", "in %s the queues need %d reserved %s, above subscription.cu %d "+
				"(the maximums of service, development and model queues, plus the minimums of the others)",
				hours, need, pool.Unit.Plural(), reserved)
		}
	}
}
