package catalog

import (
	"slices"
	"strings"
)

// Setting is a key of the file, with its value in words.
type Setting struct {
	// Qualifier tells the settings of one key apart, such as by a price's dates or a policy's period.
	Key, Qualifier, Value string
}

// splitKey parts a setting's key from its qualifier.
func splitKey(qualified string) (key, qualifier string) {
	key, qualifier, _ = strings.Cut(strings.TrimSuffix(qualified, ":"), " ")
	return key, qualifier
}

// addition describes a new item by the settings that it states.
func addition(all []setting) difference {
	added := difference{isAddition: true}
	var words []string
	for _, s := range all {
		if s.value == "" || s.key == "name" {
			continue
		}
		key, qualifier := splitKey(s.key)
		added.settings = append(added.settings, Setting{Key: key, Qualifier: qualifier, Value: s.value})
		words = append(words, s.key+" "+s.value)
	}
	added.text = "added: " + strings.Join(words, ", ")
	return added
}

// addNewPool sums a pool up in one change, which has all else in its Settings and Parts.
func (l *changeList) addNewPool(pool *Pool, history *History, change Change) {
	change.IsNewPool = true
	change.newPool = pool
	added := addition(billedSettings(pool, history))
	added.text = "added: " + poolInWords(pool)
	l.add(change, added)
}

// Parts adds the queues, plans and schedules of a new pool. Any other change has none.
func (c Change) Parts() []Change {
	pool := c.newPool
	if pool == nil {
		return nil
	}
	ofPool := Change{Subject: c.Subject, At: c.At, Zone: c.Zone, Note: c.Note}
	var parts changeList
	for _, queue := range pool.Queues {
		parts.add(ofPool.about("queue", queue.Name), addition(pool.queueSettings(&queue)))
	}
	for _, plan := range pool.Plans {
		parts.add(ofPool.about("plan", plan.Name), addition(planSettings(&plan)))
	}
	for _, schedule := range pool.Schedules {
		parts.add(ofPool.about("schedule", schedule.Name), addition(scheduleSettings(&schedule)))
	}
	return parts
}

// billedSettings are those that say what a pool costs, and whom.
func billedSettings(pool *Pool, history *History) []setting {
	keys := []string{
		"account", "timezone", "sizing", "unit", "on_demand_price", "tiers", "discount_percent",
		"subscription.cu", "subscription.price", "subscription.discount_percent", "subscription.until",
	}
	if pool.Sizing == ByQueues {
		keys = append(keys, "min_cu", "max_cu", "step_cu")
	}
	own := slices.DeleteFunc(poolSettings(pool, history), func(s setting) bool { return !slices.Contains(keys, s.key) })
	return slices.Concat(own, priceSettings(pool), datedDiscountSettings(pool))
}
