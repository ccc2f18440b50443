package catalog

import (
	"slices"

	"poolmeter/catalog/civil"
)

// Check reports every rule that the catalog breaks by itself. Schedules are judged expired or not at t.
// Succession has the rules between one revision and the next.
func (c *Catalog) Check(top Place, t civil.Instant) {
	checkUniqueNames(top, "teams", "team", c.Teams)
	checkUniqueNames(top, "calendars", "calendar", c.Calendars)
	checkUniqueNames(top, "accounts", "account", c.Accounts)
	findAccountNames([]Revision{{Catalog: c}}, nil).check(top, c)
	checkUniqueNames(top, "pools", "pool", c.Pools)
	checkFormerNames(top, "pools", "pool", c.Pools)
	checkVendorIDs(top, c.Pools)
	for i := range c.Accounts {
		c.checkContract(top.Item("accounts", i, "account", c.Accounts[i].Name), &c.Accounts[i])
	}
	for i, pool := range c.Pools {
		checkPool(top.Item("pools", i, "pool", pool.Name), pool, t)
	}
}

func checkUniqueNames[T named](at Place, list, kind string, items []T) {
	seen := make(map[Key]Name, len(items))
	for i, item := range items {
		name := item.name()
		earlier, taken := seen[name.Key]
		if !taken {
			seen[name.Key] = name
		} else if name.Key != "" {
			at.Item(list, i, kind, name).Breaks(DuplicateName{}).Report("name",
				"the name is a duplicate of %s; letter case does not count", subjectOf(kind, earlier))
		}
	}
}

func checkPool(at Place, pool *Pool, t civil.Instant) {
	checkDatedPrices(at, pool.Prices)
	checkTiers(at, pool.Tiers)
	checkUniqueNames(at, "queues", "queue", pool.Queues)
	checkFormerNames(at, "queues", "queue", pool.Queues)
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
	case ByUsage:
		if pool.Driver.Key != "" {
			at.Report("driver", "a pool with sizing: usage has no size for a driver to set")
		}
	}
}

func checkDates(at Place, from, until civil.Date) {
	if until < from && at.Readable("from", "until") {
		fault := EndBeforeStart{From: from, Until: until}
		at.Breaks(fault).Report("until", "until %s is before from %s", until, from)
	}
}

func checkDatedPrices(atPool Place, prices []DatedPrice) {
	for i, price := range prices {
		at := atPool.Item("prices", i, "price", Name{})
		checkDates(at, price.From, price.Until)
		checkTiers(at, price.Tiers)
		setsPrice := price.OnDemand != nil || price.Subscription != nil || price.SetsTiers
		setsDiscount := price.DiscountPercent != nil || price.SubscriptionDiscountPercent != nil
		readable := at.Readable("on_demand_price", "subscription_price", "discount_percent", "subscription_discount_percent")
		if !setsPrice && !setsDiscount && readable {
			at.Breaks(NoPrice{}).Report("from",
				"on_demand_price or subscription_price is required, or else tiers or a discount")
		}
		for j, earlier := range prices[:i] {
			if price.contradicts(earlier) && at.Readable("from") {
				fault := PricesContradict{From: price.From}
				at.Breaks(fault).Report("from",
					"price %d also starts on %s with another value, so neither is the later one", j+1, price.From)
			}
		}
	}
}

// contradicts reports whether two entries start on the same date, and give different values for one price.
func (p DatedPrice) contradicts(other DatedPrice) bool {
	differ := func(a, b *Decimal) bool { return a != nil && b != nil && *a != *b }
	pricesDiffer := differ(p.OnDemand, other.OnDemand) || differ(p.Subscription, other.Subscription)
	tiersDiffer := p.SetsTiers && other.SetsTiers && !slices.Equal(p.Tiers, other.Tiers)
	discountsDiffer := differ(p.DiscountPercent, other.DiscountPercent) ||
		differ(p.SubscriptionDiscountPercent, other.SubscriptionDiscountPercent)
	return p.From == other.From && (pricesDiffer || tiersDiffer || discountsDiffer)
}
