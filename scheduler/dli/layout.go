package dli

import (
	"fmt"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/cloud/dliapi"
	"poolmeter/scheduler"
)

// layout is all that can be set on a pool.
type layout struct {
	dliapi.Range
	queues map[catalog.Key]queue
}

type queue struct {
	name catalog.Name
	day  dliapi.Day
}

// layoutInCatalog takes a pool whose policies are the same every day.
func layoutInCatalog(pool *catalog.Pool) layout {
	l := layout{dliapi.Range{MinCU: pool.MinCU, MaxCU: pool.MaxCU}, map[catalog.Key]queue{}}
	for _, q := range pool.Queues {
		var day dliapi.Day
		for hour := range day {
			day[hour].Policy = q.PolicyAt(civil.WallHour(hour))
		}
		l.queues[q.Name.Key] = queue{q.Name, day}
	}
	return l
}

// layoutAtDLI puts a queue that DLI has under a former name in the place of the current one, unless DLI has that too.
func layoutAtDLI(pool dliapi.Pool, queues []dliapi.Queue, aliases catalog.Aliases) layout {
	l := layout{pool.Range, map[catalog.Key]queue{}}
	for _, q := range queues {
		l.queues[q.Name.Key] = queue{q.Name, q.Day}
	}
	for _, q := range queues {
		current := aliases.Current(q.Name).Key
		if _, taken := l.queues[current]; !taken {
			l.queues[current] = l.queues[q.Name.Key]
			delete(l.queues, q.Name.Key)
		}
	}
	return l
}

// settings describes the range and the queues that the catalog lists.
// Each bound and each hour is a setting of its own: a write that stops halfway leaves a mix of old and new ones,
// which must not read as a change by hand.
func (l layout) settings(listed *catalog.Pool) scheduler.Settings {
	all := scheduler.Settings{"min_cu": fmt.Sprintf("%d CUs", l.MinCU), "max_cu": fmt.Sprintf("%d CUs", l.MaxCU)}
	for _, entry := range listed.Queues {
		q, exists := l.queues[entry.Name.Key]
		if !exists {
			continue
		}
		for hour, p := range q.day {
			bounds := fmt.Sprintf("%d-%d CUs", p.MinCU, p.MaxCU)
			if p.InheritsMax {
				bounds = fmt.Sprintf("%d CUs to the pool's maximum", p.MinCU)
			}
			all[hourSetting(entry.Name, hour)] = fmt.Sprintf("%s at priority %d", bounds, p.Priority)
		}
	}
	return all
}

// missingQueues describes the catalog's queues that the pool does not have.
func (l layout) missingQueues(listed *catalog.Pool) []scheduler.Unserved {
	var missing []scheduler.Unserved
	for _, q := range listed.Queues {
		if _, exists := l.queues[q.Name.Key]; exists {
			continue
		}
		why := fmt.Sprintf("the pool has no queue %s, which must be created in DLI", catalog.Quote(q.Name.Text))
		queue := scheduler.Unserved{Why: why}
		for hour := range 24 {
			queue.Settings = append(queue.Settings, hourSetting(q.Name, hour))
		}
		missing = append(missing, queue)
	}
	return missing
}

func hourSetting(queue catalog.Name, hour int) string {
	return fmt.Sprintf("queue %s at %02d:00", queue.Key, hour)
}

// withDay returns the layout with another day for a queue that it has.
func (l layout) withDay(key catalog.Key, day dliapi.Day) layout {
	l.queues = maps.Clone(l.queues)
	l.queues[key] = queue{l.queues[key].name, day}
	return l
}

// check applies DLI's rules that tie the queues to the range.
func (l layout) check() error {
	keys := slices.Sorted(maps.Keys(l.queues))
	for hour := range 24 {
		var minimums catalog.CU
		for _, key := range keys {
			policy := l.queues[key].day[hour]
			if policy.MaxCU > l.MaxCU && !policy.InheritsMax {
				return fmt.Errorf("at %02d:00 queue %s has a maximum of %d, above the pool's max_cu %d",
					hour, catalog.Quote(l.queues[key].name.Text), policy.MaxCU, l.MaxCU)
			}
			minimums += policy.MinCU
		}
		if minimums > l.MinCU {
			return fmt.Errorf("at %02d:00 the queues' minimums add up to %d, above the pool's min_cu %d",
				hour, minimums, l.MinCU)
		}
	}
	return nil
}
