package advisor

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

// poolWithTimetable returns the newest pool with only the plans and schedules of a timetable.
func (s *study) poolWithTimetable(table timetable, holidays catalog.Exceptions) *catalog.Pool {
	pool := *s.newest
	pool.Subscription.CU = table.reserved
	pool.Plans = nil
	pool.Schedules = nil
	names := freeScheduleNames(s.newest, len(table.runs))
	for i, run := range table.runs {
		plan := advisedPlan(s.newest, run.size-table.reserved)
		if pool.Plan(plan.Name.Key) == nil {
			pool.Plans = append(pool.Plans, plan)
		}
		pool.Schedules = append(pool.Schedules, catalog.Schedule{
			Name: names[i], Plan: plan.Name, From: s.firstDate(), Until: civil.NoEnd,
			Days: run.days, Period: run.period, Except: holidays,
		})
	}
	return &pool
}

// advisedPlan names a plan after its size. It avoids a name that the pool has for another size.
func advisedPlan(pool *catalog.Pool, elasticCU catalog.CU) catalog.Plan {
	for text := fmt.Sprintf("advised-%d-cu", elasticCU); ; text += "+" {
		name := catalog.NameOf(text)
		existing := pool.Plan(name.Key)
		if existing == nil || existing.ElasticCU == elasticCU {
			return catalog.Plan{Name: name, ElasticCU: elasticCU}
		}
	}
}

// freeScheduleNames returns numbered names that the pool does not use yet.
func freeScheduleNames(pool *catalog.Pool, count int) []catalog.Name {
	var names []catalog.Name
	for number := 1; len(names) < count; number++ {
		name := catalog.NameOf(fmt.Sprintf("advised-%d", number))
		if pool.Schedule(name.Key) == nil {
			names = append(names, name)
		}
	}
	return names
}

// schedulesEdit returns the edit that puts the proposed schedules in place of the current ones.
func schedulesEdit(at yamlfile.Location, current, proposed *catalog.Pool) func(*yamlfile.Editor) {
	return func(editor *yamlfile.Editor) {
		editor.Set(at.Key("subscription").Key("cu"), yamlfile.Whole(proposed.Subscription.CU))
		for _, schedule := range current.Schedules {
			if !schedule.Disabled {
				disableSchedule(editor, at, schedule)
			}
		}
		// The limit also binds the plans that no longer run.
		mostElastic := proposed.Limits.MostElastic(proposed.Subscription.CU)
		for _, plan := range current.Plans {
			if plan.ElasticCU > mostElastic {
				setElasticCU(editor, at, plan, mostElastic)
			}
		}
		for _, plan := range proposed.Plans {
			if current.Plan(plan.Name.Key) == nil {
				editor.Add(at.Key("plans"), planAsYAML(plan))
			}
		}
		for _, schedule := range proposed.Schedules {
			editor.Add(at.Key("schedules"), scheduleAsYAML(schedule))
		}
	}
}

// disableSchedule stands in for removing it, since a schedule that is live cannot be removed in one revision.
func disableSchedule(editor *yamlfile.Editor, pool yamlfile.Location, schedule catalog.Schedule) {
	editor.Set(pool.Item("schedules", schedule.Name.Text).Key("disabled"), yamlfile.Literal("true"))
}

func setElasticCU(editor *yamlfile.Editor, pool yamlfile.Location, plan catalog.Plan, cu catalog.CU) {
	editor.Set(pool.Item("plans", plan.Name.Text).Key("elastic_cu"), yamlfile.Whole(cu))
}

func planAsYAML(plan catalog.Plan) yamlfile.Value {
	return yamlfile.Fields(
		yamlfile.Field{Key: "name", Value: yamlfile.Text(plan.Name.Text)},
		yamlfile.Field{Key: "elastic_cu", Value: yamlfile.Whole(plan.ElasticCU)},
	)
}

func scheduleAsYAML(schedule catalog.Schedule) yamlfile.Value {
	return yamlfile.Fields(
		yamlfile.Field{Key: "name", Value: yamlfile.Text(schedule.Name.Text)},
		yamlfile.Field{Key: "plan", Value: yamlfile.Text(schedule.Plan.Text)},
		yamlfile.Field{Key: "from", Value: yamlfile.Literal(schedule.From.String())},
		yamlfile.Field{Key: "period", Value: yamlfile.Text(schedule.Period.String())},
		yamlfile.Field{Key: "days", Value: daysAsYAML(schedule.Days)},
		yamlfile.Field{Key: "except", Value: exceptionsAsYAML(schedule.Except)},
	)
}

// daysAsYAML returns the zero Value for every day, which leaves the key out.
func daysAsYAML(days catalog.Weekdays) yamlfile.Value {
	if days == catalog.EveryDay {
		return yamlfile.Value{}
	}
	return yamlfile.Texts(strings.Split(days.String(), ", ")...)
}

func exceptionsAsYAML(exceptions catalog.Exceptions) yamlfile.Value {
	if exceptions.Empty() {
		return yamlfile.Value{}
	}
	return yamlfile.Texts(exceptions.Entries()...)
}
