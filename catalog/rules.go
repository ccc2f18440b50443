package catalog

import "poolmeter/catalog/civil"

func checkCatalog(at place, c *Catalog, t civil.Instant) {
	checkUnique(at, "accounts", "account", c.Accounts, func(a Account) Name { return a.Name })
	checkUnique(at, "pools", "pool", c.Pools, func(p *Pool) Name { return p.Name })
	for i, pool := range c.Pools {
		checkPool(at.enter("pools", i, named("pool", pool.Name, i)), pool, t)
	}
}

func checkUnique[T any](at place, key, kind string, items []T, nameOf func(T) Name) {
	first := make(map[Key]Name, len(items))
	for i, item := range items {
		name := nameOf(item)
		if earlier, taken := first[name.Key]; taken && name.Key != "" {
			at.enter(key, i, named(kind, name, i)).report("name", "the name is a duplicate of %s %s; letter case does not count", kind, Quote(earlier.Text))
		} else {
			first[name.Key] = name
		}
	}
}

func checkPool(at place, pool *Pool, t civil.Instant) {
	checkPrices(at, pool.Prices)
	checkUnique(at, "queues", "queue", pool.Queues, func(q Queue) Name { return q.Name })
	for i := range pool.Queues {
		checkPolicies(at.queue(pool, i), &pool.Queues[i])
	}
	switch pool.Sizing {
	case ByQueues:
		checkRange(at, pool)
		checkQueuesFitRange(at, pool)
	case ByPlans:
		checkPlans(at, pool)
		checkSchedules(at, pool, t)
		checkQueuesFitSubscription(at, pool)
	}
}

func checkDates(at place, from, until civil.Date) {
	if at.has("from", "until") && until < from {
		at.report("until", "until %s is before from %s", until, from)
	}
}

func checkPrices(poolAt place, prices []DatedPrice) {
	differ := func(a, b *Decimal) bool { return a != nil && b != nil && *a != *b }
	for i, price := range prices {
		at := poolAt.enter("prices", i, named("price", Name{}, i))
		checkDates(at, price.From, price.Until)
		if price.OnDemand == nil && price.Subscription == nil && at.has("on_demand_price", "subscription_price") {
			at.report("from", "on_demand_price or subscription_price is required")
		}
		for j, earlier := range prices[:i] {
			clash := differ(earlier.OnDemand, price.OnDemand) || differ(earlier.Subscription, price.Subscription)
			if clash && earlier.From == price.From && at.has("from") {
				at.report("from", "price %d also starts on %s with another value, so neither is the later one", j+1, price.From)
			}
		}
	}
}
