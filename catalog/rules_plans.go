package catalog

import (
	"math/big"

	"poolmeter/catalog/civil"
)

func checkPlans(poolAt place, pool *Pool) {
	checkUnique(poolAt, "plans", "plan", pool.Plans, func(p Plan) Name { return p.Name })
	if !poolAt.has("subscription/cu", "limits/elastic_cu", "limits/elastic_ratio") {
		return
	}
	if pool.Subscription.CU == 0 {
		poolAt.report("subscription/cu", "subscription.cu is 0, but a pool with sizing: plans needs at least 1")
		return
	}
	byRatio := big.NewInt(int64(pool.Limits.ElasticRatio))
	byRatio.Mul(byRatio, big.NewInt(int64(pool.Subscription.CU))).Quo(byRatio, big.NewInt(int64(DecimalOne)))
	limit := min(pool.Limits.ElasticCU, CU(byRatio.Int64()))
	for i, plan := range pool.Plans {
		if plan.ElasticCU > limit {
			poolAt.enter("plans", i, named("plan", plan.Name, i)).report("elastic_cu",
				"elastic_cu %d is above the limit of %d, the lower of %d and %s x subscription.cu %d",
				plan.ElasticCU, limit, pool.Limits.ElasticCU, pool.Limits.ElasticRatio, pool.Subscription.CU)
		}
	}
}

func checkSchedules(poolAt place, pool *Pool, t civil.Instant) {
	checkUnique(poolAt, "schedules", "schedule", pool.Schedules, func(s Schedule) Name { return s.Name })
	planNames := make([]string, len(pool.Plans))
	for i, plan := range pool.Plans {
		planNames[i] = plan.Name.Text
	}
	var timed []*Schedule
	liveCount, livePlans := 0, map[Key]bool{}
	for i := range pool.Schedules {
		schedule := &pool.Schedules[i]
		at := poolAt.enter("schedules", i, named("schedule", schedule.Name, i))
		if at.full() {
			return
		}
		checkDates(at, schedule.From, schedule.Until)
		if pool.Plan(schedule.Plan.Key) == nil && at.has("plan") && poolAt.has("plans") {
			at.report("plan", "plan %s is not listed under plans%s", Quote(schedule.Plan.Text), Hint(schedule.Plan.Text, planNames))
		}
		if !at.has("until", "disabled") || !schedule.live(t, pool.Zone) {
			continue
		}
		liveCount++
		if at.has("plan") {
			livePlans[schedule.Plan.Key] = true
		}
		if !at.has("from", "period", "days", "except") {
			continue
		}
		for _, earlier := range timed {
			if date, found := schedule.firstOverlap(earlier); found {
				at.report("period", "its run %s on %s overlaps the run %s of schedule %s", schedule.Period, date, earlier.Period, Quote(earlier.Name.Text))
			}
		}
		timed = append(timed, schedule)
	}
	if liveCount > pool.Limits.Schedules && poolAt.has("limits/schedules") {
		poolAt.report("schedules", "%d schedules are neither disabled nor expired, above the limit of %d", liveCount, pool.Limits.Schedules)
	}
	if len(livePlans) > pool.Limits.Plans && poolAt.has("limits/plans") {
		poolAt.report("plans", "the schedules in use name %d plans, above the limit of %d", len(livePlans), pool.Limits.Plans)
	}
}
