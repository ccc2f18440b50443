package catalog

import (
	"math/bits"
	"sort"

	"poolmeter/catalog/civil"
)

// MostElastic returns the largest plan that a subscription allows.
func (l Limits) MostElastic(reserved CU) CU {
	// The product can pass 64 bits, but the quotient cannot.
	high, low := bits.Mul64(uint64(l.ElasticRatio), uint64(reserved))
	byRatio, _ := bits.Div64(high, low, uint64(DecimalOne))
	return min(l.ElasticCU, CU(byRatio))
}

// LeastReserved returns the smallest subscription with which a plan can reach a size.
func (l Limits) LeastReserved(size CU) CU {
	reaches := func(reserved int) bool { return CU(reserved)+l.MostElastic(CU(reserved)) >= size }
	return CU(sort.Search(int(size), reaches))
}

func checkPlans(atPool Place, pool *Pool) {
	checkUniqueNames(atPool, "plans", "plan", pool.Plans)
	if !atPool.Readable("subscription/cu", "limits/elastic_cu", "limits/elastic_ratio") {
		return
	}
	reserved := pool.Subscription.CU
	if reserved == 0 {
		atPool.Breaks(NothingReserved{}).Report("subscription/cu",
			"subscription.cu is 0, but a pool with sizing: plans needs at least 1")
		return
	}
	limit := pool.Limits.MostElastic(reserved)
	for i, plan := range pool.Plans {
		if plan.ElasticCU > limit {
			fault := PlanTooLarge{ElasticCU: plan.ElasticCU, LimitCU: limit, ReservedCU: reserved}
			atPool.Item("plans", i, "plan", plan.Name).Breaks(fault).Report("elastic_cu",
				"elastic_cu %d is above the limit of %d, the lower of %d and %s x subscription.cu %d",
				plan.ElasticCU, limit, pool.Limits.ElasticCU, pool.Limits.ElasticRatio, reserved)
		}
	}
}

func checkSchedules(atPool Place, pool *Pool, t civil.Instant) {
	checkUniqueNames(atPool, "schedules", "schedule", pool.Schedules)
	activeCount := 0
	plansInUse := map[Key]bool{}
	var earlier []*Schedule // the active ones whose times could be read
	for i := range pool.Schedules {
		if atPool.Full() {
			return
		}
		schedule := &pool.Schedules[i]
		at := atPool.Item("schedules", i, "schedule", schedule.Name)
		checkDates(at, schedule.From, schedule.Until)
		if atPool.Readable("plans") {
			checkPlanIsListed(at, pool, schedule.Plan)
		}
		if !at.Readable("until", "disabled") || !schedule.active(t, pool.Zone) {
			continue
		}
		activeCount++
		if at.Readable("plan") {
			plansInUse[schedule.Plan.Key] = true
		}
		if at.Readable("from", "period", "days", "except") {
			checkNoOverlap(at, schedule, earlier)
			earlier = append(earlier, schedule)
		}
	}
	if activeCount > pool.Limits.Schedules && atPool.Readable("limits/schedules") {
		fault := TooManySchedules{Count: activeCount, Limit: pool.Limits.Schedules}
		atPool.Breaks(fault).Report("schedules", "%d schedules are neither disabled nor expired, above the limit of %d",
			activeCount, pool.Limits.Schedules)
	}
	if len(plansInUse) > pool.Limits.Plans && atPool.Readable("limits/plans") {
		fault := TooManyPlans{Count: len(plansInUse), Limit: pool.Limits.Plans}
		atPool.Breaks(fault).Report("plans", "the schedules in use name %d plans, above the limit of %d",
			len(plansInUse), pool.Limits.Plans)
	}
}

func checkPlanIsListed(at Place, pool *Pool, plan Name) {
	if pool.Plan(plan.Key) == nil && at.Readable("plan") {
		fault := Unlisted{Kind: "plan", Name: plan, Hint: Hint(plan.Text, namesOf(pool.Plans))}
		at.Breaks(fault).Report("plan", "plan %s %v", Quote(plan.Text), fault)
	}
}

func checkNoOverlap(at Place, schedule *Schedule, others []*Schedule) {
	for _, other := range others {
		if date, ok := schedule.firstOverlap(other); ok {
			fault := SchedulesOverlap{Later: schedule, Earlier: other, Date: date}
			at.Breaks(fault).Report("period", "its run %s on %s overlaps the run %s of schedule %s",
				schedule.Period, date, other.Period, Quote(other.Name.Text))
		}
	}
}
