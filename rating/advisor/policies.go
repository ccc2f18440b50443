package advisor

import (
	"errors"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/meter"
)

// sizeByHour has a size for each hour of the day.
type sizeByHour [24]catalog.CU

// advisePolicies proposes a maximum for each queue and hour of a queues pool.
func (s *study) advisePolicies() (*Reshaping, error) {
	advice, err := s.newReshaping(OnPolicies)
	if err != nil || s.queuesTooLarge != nil {
		return nil, errors.Join(err, s.queuesTooLarge)
	}
	fitted := advice.Fitted.Span
	maximums, unmetered := s.neededMaximums(fitted)
	if len(unmetered) == len(s.newest.Queues) {
		return nil, errors.New("too little data: no queue of the catalog has usage in half of the minutes, " +
			"and in every hour of the day")
	}
	advice.Unmetered = unmetered
	unlisted, _ := s.neededByHour(s.unlistedUse(), fitted)
	for hour := range unlisted {
		undoUselessCuts(s.newest, maximums, hour, unlisted[hour])
	}

	advice.Proposed = poolWithMaximums(*s.newest, maximums)
	current := s.present
	s.judge(advice, current, s.withPool(*advice.Proposed, s.subscribedNow()))
	advice.Idlest, advice.IdleUse = current.idlestQueue(s.span)
	if !advice.Keep {
		advice.edit = policiesEdit(s.poolLocation(), s.newest.Queues, advice.Proposed.Queues)
	}
	return advice, nil
}

// neededMaximums returns what each queue needs in a span. One with too little usage keeps its maximums, and is named.
func (s *study) neededMaximums(span civil.Span) (maximums []sizeByHour, unmetered []catalog.Name) {
	maximums = make([]sizeByHour, len(s.newest.Queues))
	for i, queue := range s.newest.Queues {
		needed, enoughData := s.neededByHour(s.queueUse(queue.Name), span)
		if !enoughData {
			unmetered = append(unmetered, queue.Name)
		}
		for hour := range needed {
			policy := queue.PolicyAt(civil.WallHour(hour))
			if enoughData {
				maximums[i][hour] = min(max(needed[hour], policy.MinCU), s.newest.MaxCU)
			} else {
				maximums[i][hour] = policy.MaxCU
			}
		}
	}
	return maximums, unmetered
}

// neededByHour returns the sizes that cover the chosen share of a series.
// There is enough data if half of the minutes are metered, and some in every hour of the day.
func (s *study) neededByHour(series []catalog.MilliCU, span civil.Span) (needed sizeByHour, enoughData bool) {
	if series == nil {
		return needed, false
	}
	var usedByHour [24][]catalog.CU
	for hour, part := range s.newest.Zone.HoursOfDay(span) {
		for i := range s.minutesIn(part) {
			if series[i] != meter.Missing {
				usedByHour[hour] = append(usedByHour[hour], wholeCUs(series[i]))
			}
		}
	}
	metered, all := s.countMinutes(series, span)
	enoughData = 2*metered >= all
	for hour, used := range usedByHour {
		needed[hour] = s.coveringSize(used)
		if len(used) == 0 {
			enoughData = false
		}
	}
	return needed, enoughData
}

// unlistedUse is the use outside the newest catalog's queues, which needs room although it has no maximum.
func (s *study) unlistedUse() []catalog.MilliCU {
	rest := slices.Clone(s.measured.Used)
	for _, queue := range s.newest.Queues {
		for i, used := range s.queueUse(queue.Name) {
			if used > 0 && rest[i] > 0 {
				rest[i] = max(0, rest[i]-used)
			}
		}
	}
	return rest
}

// undoUselessCuts raises the maximums of an hour back towards the present ones, as far as that costs nothing.
// There is room for that because the pool grows in whole steps, and only between its own minimum and maximum.
func undoUselessCuts(pool *catalog.Pool, maximums []sizeByHour, hour int, unlisted catalog.CU) {
	var total catalog.CU
	for i := range maximums {
		total += maximums[i][hour]
	}
	size := roundUpToStep(max(total+unlisted, pool.MinCU), pool.StepCU)
	room := size - total
	if size >= pool.MaxCU {
		room = catalog.Unlimited
	}
	for {
		roomBefore := room
		evenShare := max(1, room/catalog.CU(len(maximums)))
		for i := range maximums {
			cut := pool.Queues[i].PolicyAt(civil.WallHour(hour)).MaxCU - maximums[i][hour]
			raise := max(0, min(evenShare, room, cut))
			maximums[i][hour] += raise
			room -= raise
		}
		if room == roomBefore {
			return
		}
	}
}

func poolWithMaximums(pool catalog.Pool, maximums []sizeByHour) *catalog.Pool {
	pool.Queues = slices.Clone(pool.Queues)
	for i := range pool.Queues {
		pool.Queues[i].Policies = policiesWithMaximums(&pool.Queues[i], maximums[i])
	}
	return &pool
}

// policiesWithMaximums keeps the queue's minimums and priorities. If no maximum changes, it keeps its very policies.
func policiesWithMaximums(queue *catalog.Queue, maximums sizeByHour) []catalog.TimedPolicy {
	var policies []catalog.TimedPolicy
	changed := false
	for hour, maximum := range maximums {
		policy := queue.PolicyAt(civil.WallHour(hour))
		if policy.MaxCU != maximum {
			policy.MaxCU = maximum
			changed = true
		}
		if policy != queue.Default {
			policies = appendHour(policies, hour, policy)
		}
	}
	if !changed {
		return queue.Policies
	}
	return policies
}

// appendHour adds a policy for one hour, or lengthens the last one if it only continues that.
func appendHour(policies []catalog.TimedPolicy, hour int, policy catalog.Policy) []catalog.TimedPolicy {
	period := catalog.Period{StartMinute: hour * 60, EndMinute: (hour + 1) * 60}
	if len(policies) > 0 {
		last := &policies[len(policies)-1]
		if last.Policy == policy && last.Period.EndMinute == period.StartMinute {
			last.Period.EndMinute = period.EndMinute
			return policies
		}
	}
	return append(policies, catalog.TimedPolicy{Period: period, Policy: policy})
}

// policiesEdit returns the edit that rewrites the policies of each queue in which they differ.
func policiesEdit(pool yamlfile.Location, current, proposed []catalog.Queue) func(*yamlfile.Editor) {
	return func(editor *yamlfile.Editor) {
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
}

func policyAsYAML(policy catalog.TimedPolicy, defaults catalog.Policy) yamlfile.Value {
	fields := []yamlfile.Field{{Key: "period", Value: yamlfile.Text(policy.Period.String())}}
	if policy.MinCU != defaults.MinCU {
		fields = append(fields, yamlfile.Field{Key: "min_cu", Value: yamlfile.Whole(policy.MinCU)})
	}
	fields = append(fields, yamlfile.Field{Key: "max_cu", Value: yamlfile.Whole(policy.MaxCU)})
	if policy.Priority != defaults.Priority {
		fields = append(fields, yamlfile.Field{Key: "priority", Value: yamlfile.Whole(policy.Priority)})
	}
	return yamlfile.Fields(fields...)
}
