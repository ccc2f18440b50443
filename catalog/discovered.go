package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Discovered is a pool as its vendor has it.
type Discovered struct {
	Name         Name
	Sizing       Sizing
	SubscribedCU CU
	// Only for ByQueues. A queue has a name, policies and perhaps a type, an engine and an owner.
	MinCU, MaxCU CU
	Queues       []Queue
}

// WithCurrentNames returns the pool with its queues named as the catalog now names them.
func (d Discovered) WithCurrentNames(pool *Timeline) Discovered {
	d.Queues = slices.Clone(d.Queues)
	for i := range d.Queues {
		d.Queues[i].Name = pool.QueueAliases.Current(d.Queues[i].Name)
	}
	return d
}

// Drift describes how the vendor's settings differ from a pool's.
func (d Discovered) Drift(phase *Phase) []string {
	var drift []string
	compare := func(what, atVendor, inCatalog string) {
		if atVendor != inCatalog {
			drift = append(drift, fmt.Sprintf("%s is %s at the vendor, but %s in the catalog", what, atVendor, inCatalog))
		}
	}
	pool := phase.Pool
	compare("sizing", string(d.Sizing), string(pool.Sizing))
	compare("subscription.cu", fmt.Sprint(d.SubscribedCU), fmt.Sprint(phase.SubscribedCU))
	if d.Sizing != ByQueues || pool.Sizing != ByQueues {
		return drift
	}
	compare("the range", rangeInWords(d.MinCU, d.MaxCU, pool.Unit), rangeInWords(pool.MinCU, pool.MaxCU, pool.Unit))
	for _, queue := range pairByName(d.Queues, pool.Queues) {
		compare(subjectOf("queue", queue.name), queue.before.DayInWords(), queue.after.DayInWords())
	}
	return drift
}

// DayInWords describes a queue's policies hour by hour, so that two ways of writing the same day read the same.
// They must be the same every day. A nil queue is "absent".
func (q *Queue) DayInWords() string {
	if q == nil {
		return "absent"
	}
	var parts []string
	policyAt := func(hour int) Policy { return q.PolicyAt(plainMonday.Hour(hour)) }
	for hours, policy := range hoursByValue(policyAt) {
		part := fmt.Sprintf("%d-%d CUs at priority %d in %s", policy.MinCU, policy.MaxCU, policy.Priority, hours)
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
