package catalog

import (
	"fmt"
	"slices"
	"strconv"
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

// Drift describes how the vendor's settings differ from a pool's.
func (d Discovered) Drift(phase *Phase) []string {
	pool := phase.Pool
	var drift []string
	differ := func(what, vendor, ours string) {
		if vendor != ours {
			drift = append(drift, fmt.Sprintf("%s is %s at the vendor, but %s in the catalog", what, vendor, ours))
		}
	}
	differ("sizing", string(d.Sizing), string(pool.Sizing))
	differ("subscription.cu", fmt.Sprint(d.SubscribedCU), fmt.Sprint(phase.SubscribedCU))
	if d.Sizing != ByQueues || pool.Sizing != ByQueues {
		return drift
	}
	differ("the range", fmt.Sprintf("%d to %d CUs", d.MinCU, d.MaxCU), fmt.Sprintf("%d to %d CUs", pool.MinCU, pool.MaxCU))
	for _, pair := range pairs(d.Queues, pool.Queues, func(q Queue) Name { return q.Name }) {
		differ(named("queue", pair.name, 0), pair.was.DayInWords(), pair.now.DayInWords())
	}
	return drift
}

// DayInWords describes a queue's policies hour by hour, so that two ways of writing the same day read the same.
func (q *Queue) DayInWords() string {
	if q == nil {
		return "absent"
	}
	type some struct {
		Policy
		is bool
	}
	var parts []string
	for hours, p := range hoursWhere(func(hour int) some { return some{q.PolicyAt(hour), true} }) {
		parts = append(parts, fmt.Sprintf("%d-%d CUs at priority %d in %s", p.MinCU, p.MaxCU, p.Priority, hours))
	}
	return strings.Join(parts, ", ")
}

// FirstCatalog writes a catalog for discovered pools. It is refused until its prices, which no vendor's API has, are filled in.
func FirstCatalog(pools []Discovered, currency Currency, zone string) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(fmt.Sprintf(format, args...) + "\n") }
	line("# Discovered from the vendor. Replace each PRICE with yours, and check the currency and the time zone.")
	line("currency: %s\ntimezone: %s\npools:", currency, zone)
	for _, pool := range slices.SortedFunc(slices.Values(pools), func(a, b Discovered) int { return a.Name.Compare(b.Name) }) {
		line("  - name: %q\n    sizing: %s\n    on_demand_price: PRICE # per CU-hour", pool.Name.Text, pool.Sizing)
		if pool.SubscribedCU > 0 {
			line("    subscription: {cu: %d, price: PRICE} # per CU-month", pool.SubscribedCU)
		}
		if pool.Sizing == ByPlans {
			line("    # The vendor does not show its scaling plans: add plans and schedules as they are in its console.")
			continue
		}
		line("    min_cu: %d\n    max_cu: %d", pool.MinCU, pool.MaxCU)
		if step := pool.step(); step != 16 {
			line("    step_cu: %d", step)
		}
		line("    queues:")
		for _, queue := range pool.Queues {
			line("      - name: %q", queue.Name.Text)
			for _, f := range []field{{"type", queue.Type}, {"engine", queue.Engine}, {"owner", queue.Owner}} {
				if f.value != "" {
					line("        %s: %s", f.key, strconv.Quote(f.value))
				}
			}
			line("        min_cu: %d\n        max_cu: %d\n        priority: %d", queue.Default.MinCU, queue.Default.MaxCU, queue.Default.Priority)
			if len(queue.Policies) > 0 {
				line("        policies:")
			}
			for _, p := range queue.Policies {
				line("          - {period: %q, min_cu: %d, max_cu: %d, priority: %d}", p.Period, p.MinCU, p.MaxCU, p.Priority)
			}
		}
	}
	return b.String()
}

// step returns the largest power of two up to 16 that fits the pool's sizes.
func (d Discovered) step() CU {
	sizes := d.MinCU | d.MaxCU | d.SubscribedCU | 16
	return sizes & -sizes
}
