package yamlfile

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// decoder knows every key of the file. A value that it cannot read is reported, and gets its default or zero.
type decoder struct {
	defaults Defaults
	// whole is the catalog as far as it has been read.
	whole *catalog.Catalog
}

func (d decoder) catalog(m *mapping) *catalog.Catalog {
	c := &catalog.Catalog{
		Currency: required(m, "currency", d.defaults.Currency),
		Zone:     decodeZone(m),
		Seller:   section(m, "seller", decodeSeller, catalog.Seller{}),
	}
	c.Teams = list(m, "teams", "team", catalog.MaxListItems, func(item *mapping) catalog.Team {
		return d.team(item, c)
	})
	c.Calendars = list(m, "calendars", "calendar", catalog.MaxListItems, decodeCalendar)
	d.whole = c
	c.Accounts = list(m, "accounts", "account", catalog.MaxAccounts, func(item *mapping) catalog.Account {
		return d.account(item, c)
	})
	isDefault := func(account catalog.Account) bool { return account.Name.Key == catalog.DefaultAccount.Key }
	if !slices.ContainsFunc(c.Accounts, isDefault) {
		c.Accounts = append(c.Accounts, catalog.Account{Name: catalog.DefaultAccount, Currency: c.Currency, Zone: c.Zone})
	}

	accounts := make(map[catalog.Key]catalog.Account, len(c.Accounts))
	for _, account := range c.Accounts {
		accounts[account.Name.Key] = account
		accounts[catalog.NameOf(account.Name.Text).Key] = account
	}
	c.Pools = list(m, "pools", "pool", catalog.MaxPools, func(item *mapping) *catalog.Pool {
		pool := d.pool(item)
		name := optional(item, "account", catalog.ParseName, catalog.DefaultAccount)
		account, listed := accounts[name.Key]
		if !listed {
			fault := catalog.Unlisted{Kind: "account", Name: name, Hint: catalog.Hint(name.Text, c.AccountNames())}
			item.rejectFor(fault, "account", "account %s %v", catalog.Quote(name.Text), fault)
			account = catalog.Account{Name: name, Zone: c.Zone}
		}
		pool.Account = account.Name.Key
		pool.Zone = optional(item, "timezone", civil.LoadZone, account.Zone)
		return pool
	})
	return c
}

// decodeZone never returns nil, since the rules need a zone even if the file has none.
func decodeZone(m *mapping) *civil.Zone {
	m.require("timezone")
	return optional(m, "timezone", civil.LoadZone, civil.UTC)
}

func decodeSeller(m *mapping) catalog.Seller {
	return catalog.Seller{
		Party:   decodeParty(m),
		Payment: optional(m, "payment", catalog.ParseLines, nil),
		DueDays: optionalPointer(m, "due_days", parseDueDays),
	}
}

func decodeParty(m *mapping) catalog.Party {
	return catalog.Party{
		Name:    optional(m, "name", parseLine, ""),
		TaxID:   optional(m, "tax_id", parseLine, ""),
		Email:   optional(m, "email", parseLine, ""),
		Address: optional(m, "address", catalog.ParseLines, nil),
	}
}

func (d decoder) team(m *mapping, c *catalog.Catalog) catalog.Team {
	return catalog.Team{
		Name:     required(m, "name", catalog.ParseQueueName),
		Budget:   optional(m, "budget", catalog.ParseBudget, nil),
		Currency: optional(m, "currency", d.defaults.Currency, c.Currency),
		Email:    optional(m, "email", catalog.ParseEmail, ""),
	}
}

// decodeAccountName gives a renamed account the key of its first name.
func decodeAccountName(m *mapping) catalog.Name {
	name := required(m, "name", catalog.ParseName)
	formerly := scalars(m, "formerly", catalog.ParseName)
	if len(formerly) > 1 {
		m.reject("formerly", "formerly takes only the name that the account had first; its later ones stay known")
	}
	if len(formerly) > 0 {
		name.Key = formerly[0].Key
	}
	return name
}

func (d decoder) account(m *mapping, c *catalog.Catalog) catalog.Account {
	return catalog.Account{
		Name:       decodeAccountName(m),
		Currency:   optional(m, "currency", d.defaults.Currency, c.Currency),
		Zone:       optional(m, "timezone", civil.LoadZone, c.Zone),
		TaxPercent: optional(m, "tax_percent", parseTaxPercent, 0),
		Budget:     optional(m, "budget", catalog.ParseBudget, nil),
		ScanPrice:  optionalPointer(m, "scan_price", catalog.ParsePrice),
		Buyer:      section(m, "buyer", decodeParty, catalog.Party{}),
		Packages:   list(m, "packages", "package", catalog.MaxListItems, decodePackage),
		Fees:       list(m, "fees", "fee", catalog.MaxListItems, decodeFee),
	}
}

// pool reads all of a pool but its account and its zone.
func (d decoder) pool(m *mapping) *catalog.Pool {
	pool := &catalog.Pool{
		Name:          required(m, "name", catalog.ParseName),
		Formerly:      scalars(m, "formerly", catalog.ParseName),
		Sizing:        required(m, "sizing", parseSizing),
		Unit:          optional(m, "unit", catalog.ParseUnit, ""),
		OnDemandPrice: required(m, "on_demand_price", catalog.ParsePrice),
		Prices:        list(m, "prices", "price", catalog.MaxListItems, decodeDatedPrice),
		HoldSeconds:   optional(m, "hold", catalog.ParseHold, d.defaults.HoldSeconds),
		Idle:          optional(m, "idle", parseIdleRule, d.defaults.Idle),
		Driver:        optional(m, "driver", catalog.ParseLabel, catalog.Name{}),
		Unmetered:     !optional(m, "metered", parseBool, true),
		StepCU:        optional(m, "step_cu", parsePositiveCU, d.defaults.StepCU),
		Subscription:  section(m, "subscription", decodeSubscription, catalog.Subscription{Until: civil.NoEnd}),
		Headroom:      section(m, "headroom", d.headroom, d.defaults.Headroom),
	}
	pool.Tiers = decodeTiers(m)
	pool.DiscountPercent = optional(m, "discount_percent", parseDiscountPercent, 0)
	pool.VendorID = optional(m, "vendor_id", parseLine, "")
	pool.Advised = section(m, "advised", decodeAdvised, catalog.Advised{})
	pool.Queues = list(m, "queues", "queue", catalog.MaxQueuesPerPool, func(item *mapping) catalog.Queue {
		return d.queue(item, pool.Sizing)
	})
	switch pool.Sizing {
	case catalog.ByQueues:
		pool.MinCU = optional(m, "min_cu", parseCU, pool.Subscription.CU)
		pool.MaxCU = required(m, "max_cu", parseCU)
	case catalog.ByUsage:
		pool.MaxCU = optional(m, "max_cu", parsePositiveCU, 0)
		rejectKeysOf(catalog.ByQueues, m, "min_cu")
	default:
		rejectKeysOf(catalog.ByQueues, m, "min_cu", "max_cu")
	}
	if pool.Sizing == catalog.ByPlans {
		m.require("subscription")
		pool.Limits = section(m, "limits", d.limits, d.defaults.Limits)
		pool.Plans = list(m, "plans", "plan", catalog.MaxListItems, decodePlan)
		pool.Schedules = list(m, "schedules", "schedule", catalog.MaxListItems, d.schedule)
	} else {
		rejectKeysOf(catalog.ByPlans, m, "limits", "plans", "schedules")
	}
	return pool
}

// rejectKeysOf reports the keys that belong to another sizing.
func rejectKeysOf(sizing catalog.Sizing, m *mapping, keys ...string) {
	for _, key := range keys {
		if m.value(key) != nil && m.place.Readable("sizing") {
			m.reject(key, "%s is only for pools with sizing: %s", key, sizing)
		}
	}
}

func decodeSubscription(m *mapping) catalog.Subscription {
	return catalog.Subscription{
		CU:    required(m, "cu", parseCU),
		Price: required(m, "price", catalog.ParsePrice),
		Until: optional(m, "until", parseDate, civil.NoEnd),

		DiscountPercent: optional(m, "discount_percent", parseDiscountPercent, 0),
	}
}

func decodeAdvised(m *mapping) catalog.Advised {
	return catalog.Advised{
		UsageUntil:   required(m, "usage_until", parseDate),
		CoverPercent: optional(m, "cover", decimalUpTo(100), 0),
	}
}

func decodeDatedPrice(m *mapping) catalog.DatedPrice {
	return catalog.DatedPrice{
		From:         required(m, "from", parseDate),
		Until:        optional(m, "until", parseDate, civil.NoEnd),
		OnDemand:     optionalPointer(m, "on_demand_price", catalog.ParsePrice),
		Subscription: optionalPointer(m, "subscription_price", catalog.ParsePrice),
		SetsTiers:    m.value("tiers") != nil,
		Tiers:        decodeTiers(m),

		DiscountPercent:             optionalPointer(m, "discount_percent", parseDiscountPercent),
		SubscriptionDiscountPercent: optionalPointer(m, "subscription_discount_percent", parseDiscountPercent),
	}
}

func (d decoder) headroom(m *mapping) catalog.Headroom {
	return catalog.Headroom{
		Percent: optional(m, "percent", parseHeadroomPercent, d.defaults.Headroom.Percent),
		MinCU:   optional(m, "min_cu", parseCU, d.defaults.Headroom.MinCU),
	}
}

func (d decoder) limits(m *mapping) catalog.Limits {
	return catalog.Limits{
		ElasticCU:    optional(m, "elastic_cu", parseCU, d.defaults.Limits.ElasticCU),
		ElasticRatio: optional(m, "elastic_ratio", parseElasticRatio, d.defaults.Limits.ElasticRatio),
		Plans:        optional(m, "plans", parseCount, d.defaults.Limits.Plans),
		Schedules:    optional(m, "schedules", parseCount, d.defaults.Limits.Schedules),
	}
}

func decodePlan(m *mapping) catalog.Plan {
	return catalog.Plan{
		Name:      required(m, "name", catalog.ParseName),
		ElasticCU: required(m, "elastic_cu", parsePositiveCU),
	}
}

func (d decoder) schedule(m *mapping) catalog.Schedule {
	return catalog.Schedule{
		Name:     required(m, "name", catalog.ParseName),
		Plan:     required(m, "plan", catalog.ParseName),
		From:     required(m, "from", parseDate),
		Until:    optional(m, "until", parseDate, civil.NoEnd),
		Period:   required(m, "period", catalog.ParseSchedulePeriod),
		Except:   d.exceptions(m),
		Disabled: optional(m, "disabled", parseBool, false),
		Days:     decodeDays(m, "set disabled: true"),
	}
}

// decodeDays takes the way to have no day at all, for its message.
func decodeDays(m *mapping, forNone string) catalog.Weekdays {
	if m.value("days") == nil {
		return noted(m, "days", catalog.EveryDay, catalog.EveryDay, reading{})
	}
	var days catalog.Weekdays
	for _, day := range scalars(m, "days", catalog.ParseWeekday) {
		days |= day
	}
	if days == 0 {
		m.rejectFor(catalog.NoDays{}, "days", "days is empty: leave it out for every day, or %s for none", forNone)
	}
	return noted(m, "days", days, catalog.EveryDay, reading{})
}

func (d decoder) queue(m *mapping, sizing catalog.Sizing) catalog.Queue {
	queue := catalog.Queue{
		Name:     required(m, "name", catalog.ParseQueueName),
		Formerly: scalars(m, "formerly", catalog.ParseQueueName),
		Team:     optional(m, "team", catalog.ParseTeam, catalog.Name{}),
		Purpose:  optional(m, "purpose", parsePurpose, d.defaults.Purpose),
		Default:  decodePolicy(m, catalog.Policy{MaxCU: catalog.Unlimited, Priority: d.defaults.Priority}),
		Type:     optional(m, "type", parseQueueType, ""),
		Engine:   optional(m, "engine", parseLine, ""),
		Owner:    optional(m, "owner", parseLine, ""),
		Project:  optional(m, "project", parseLine, ""),
	}
	if sizing == catalog.ByQueues {
		m.require("max_cu")
	}
	queue.Policies = list(m, "policies", "policy", catalog.MaxListItems, func(item *mapping) catalog.TimedPolicy {
		return catalog.TimedPolicy{
			Period:  required(item, "period", catalog.ParsePolicyPeriod),
			Policy:  decodePolicy(item, queue.Default),
			DaysOff: catalog.EveryDay &^ decodeDays(item, "remove the policy"),
			Except:  d.exceptions(item),
		}
	})
	return queue
}

func decodePolicy(m *mapping, inherited catalog.Policy) catalog.Policy {
	return catalog.Policy{
		MinCU:    optional(m, "min_cu", parseCU, inherited.MinCU),
		MaxCU:    optional(m, "max_cu", parseCU, inherited.MaxCU),
		Priority: optional(m, "priority", parsePriority, inherited.Priority),
	}
}
