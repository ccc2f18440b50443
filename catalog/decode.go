package catalog

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"poolmeter/catalog/civil"
)

var (
	parseCU       = wholeNumber(0, MaxCU)
	parseSomeCU   = wholeNumber(1, MaxCU)
	parsePrice    = decimalUpTo(maxPrice)
	parsePriority = wholeNumber(1, maxPriority)
	parseCount    = wholeNumber(0, maxListItems)
)

func decodeCatalog(o *object) *Catalog {
	defaults := Account{Name: DefaultAccount, Currency: required(o, "currency", ParseCurrency), Zone: civil.UTC}
	if o.need("timezone") {
		defaults.Zone = optional(o, "timezone", civil.LoadZone, civil.UTC)
	}
	c := &Catalog{Zone: defaults.Zone}
	o.nested("seller", func(o *object) {
		c.Seller = Seller{decodeParty(o), optional(o, "payment", parseLines, nil), maybe(o, "due_days", wholeNumber(0, 365))}
	})
	c.Accounts = objects(o, "accounts", "account", maxPools, func(o *object) Account { return decodeAccount(o, defaults) })
	zones := map[Key]*civil.Zone{}
	for _, account := range c.Accounts {
		zones[account.Name.Key] = account.Zone
	}
	if zones[DefaultAccount.Key] == nil {
		c.Accounts = append(c.Accounts, defaults)
		zones[DefaultAccount.Key] = defaults.Zone
	}
	c.Pools = objects(o, "pools", "pool", maxPools, func(o *object) *Pool {
		pool := decodePool(o)
		account := optional(o, "account", ParseName, DefaultAccount)
		zone := zones[account.Key]
		if zone == nil {
			zone = c.Zone
			o.fail("account", "account %s is not listed under accounts%s", Quote(account.Text), Hint(account.Text, c.accountNames()))
		}
		pool.Account, pool.Zone = account.Key, optional(o, "timezone", civil.LoadZone, zone)
		return pool
	})
	return c
}

func (c *Catalog) accountNames() []string {
	names := make([]string, len(c.Accounts))
	for i, account := range c.Accounts {
		names[i] = account.Name.Text
	}
	return names
}

func decodeAccount(o *object, defaults Account) Account {
	account := Account{
		Name:       required(o, "name", ParseName),
		Currency:   optional(o, "currency", ParseCurrency, defaults.Currency),
		Zone:       optional(o, "timezone", civil.LoadZone, defaults.Zone),
		TaxPercent: optional(o, "tax_percent", decimalUpTo(100), 0),
		Budget:     optional(o, "budget", parseBudget, nil),
		ScanPrice:  maybe(o, "scan_price", parsePrice),
	}
	o.nested("buyer", func(o *object) { account.Buyer = decodeParty(o) })
	return account
}

func decodeParty(o *object) Party {
	return Party{
		Name:    optional(o, "name", parseLabel, Name{}).Text,
		TaxID:   optional(o, "tax_id", parseLabel, Name{}).Text,
		Email:   optional(o, "email", parseLabel, Name{}).Text,
		Address: optional(o, "address", parseLines, nil),
	}
}

// parseLines reads a few lines of printable text.
func parseLines(text string) ([]string, error) {
	var lines []string
	for line := range strings.Lines(text) {
		label, err := parseLabel(strings.TrimSpace(line))
		if err != nil {
			return nil, fmt.Errorf("has a line that %w", err)
		}
		lines = append(lines, label.Text)
	}
	if len(lines) > maxTextLines {
		return nil, fmt.Errorf("is over the limit of %d lines", maxTextLines)
	}
	return lines, nil
}

func decodePool(o *object) *Pool {
	pool := &Pool{
		Name:          required(o, "name", ParseName),
		Sizing:        required(o, "sizing", oneOf(ByQueues, ByPlans)),
		OnDemandPrice: required(o, "on_demand_price", parsePrice),
		Subscription:  Subscription{Until: civil.NoEnd},
		Prices:        objects(o, "prices", "price", maxListItems, decodeDatedPrice),
		HoldSeconds:   optional(o, "hold", parseHold, 5*civil.Minute),
		Idle:          optional(o, "idle", oneOf(IdleKeep, IdleByUsage, IdleByMax), IdleKeep),
		Headroom:      Headroom{Percent: 25, MinCU: 4},
		Driver:        optional(o, "driver", parseLabel, Name{}),
		StepCU:        optional(o, "step_cu", parseSomeCU, 16),
	}
	o.nested("subscription", func(o *object) {
		pool.Subscription = Subscription{
			CU:    required(o, "cu", parseCU),
			Price: required(o, "price", parsePrice),
			Until: optional(o, "until", parseDate, civil.NoEnd),
		}
	})
	o.nested("headroom", func(o *object) {
		pool.Headroom.Percent = optional(o, "percent", wholeNumber[int64](0, 1000), pool.Headroom.Percent)
		pool.Headroom.MinCU = optional(o, "min_cu", parseCU, pool.Headroom.MinCU)
	})
	pool.Queues = objects(o, "queues", "queue", MaxQueuesPerPool, func(o *object) Queue { return decodeQueue(o, pool.Sizing) })

	if pool.Sizing == ByQueues {
		pool.MinCU = optional(o, "min_cu", parseCU, pool.Subscription.CU)
		pool.MaxCU = required(o, "max_cu", parseCU)
	} else {
		refuseKeysOf(ByQueues, o, "min_cu", "max_cu")
	}
	if pool.Sizing == ByPlans {
		decodePlans(o, pool)
	} else {
		refuseKeysOf(ByPlans, o, "limits", "plans", "schedules")
	}
	return pool
}

func refuseKeysOf(sizing Sizing, o *object, keys ...string) {
	for _, key := range keys {
		if o.value(key) != nil && o.has("sizing") {
			o.fail(key, "%s is only for pools with sizing: %s", key, sizing)
		}
	}
}

func decodePlans(o *object, pool *Pool) {
	o.need("subscription")
	limits := Limits{ElasticCU: 1000, ElasticRatio: 5 * DecimalOne, Plans: 5, Schedules: 20}
	o.nested("limits", func(o *object) {
		limits = Limits{
			ElasticCU:    optional(o, "elastic_cu", parseCU, limits.ElasticCU),
			ElasticRatio: optional(o, "elastic_ratio", decimalUpTo(int64(MaxCU)), limits.ElasticRatio),
			Plans:        optional(o, "plans", parseCount, limits.Plans),
			Schedules:    optional(o, "schedules", parseCount, limits.Schedules),
		}
	})
	pool.Limits = limits
	pool.Plans = objects(o, "plans", "plan", maxListItems, func(o *object) Plan {
		return Plan{Name: required(o, "name", ParseName), ElasticCU: required(o, "elastic_cu", parseSomeCU)}
	})
	pool.Schedules = objects(o, "schedules", "schedule", maxListItems, decodeSchedule)
}

func decodeSchedule(o *object) Schedule {
	schedule := Schedule{
		Name:     required(o, "name", ParseName),
		Plan:     required(o, "plan", ParseName),
		From:     required(o, "from", parseDate),
		Until:    optional(o, "until", parseDate, civil.NoEnd),
		Period:   required(o, "period", parseSchedulePeriod),
		Days:     EveryDay,
		Except:   slices.Sorted(slices.Values(scalars(o, "except", parseDate))),
		Disabled: optional(o, "disabled", parseBool, false),
	}
	if o.value("days") != nil {
		schedule.Days = 0
		for _, day := range scalars(o, "days", parseWeekday) {
			schedule.Days |= day
		}
		if schedule.Days == 0 {
			o.fail("days", "days is empty: leave it out for every day, or set disabled: true for none")
		}
	}
	return schedule
}

func decodeDatedPrice(o *object) DatedPrice {
	return DatedPrice{
		From:         required(o, "from", parseDate),
		Until:        optional(o, "until", parseDate, civil.NoEnd),
		OnDemand:     maybe(o, "on_demand_price", parsePrice),
		Subscription: maybe(o, "subscription_price", parsePrice),
	}
}

func decodeQueue(o *object, sizing Sizing) Queue {
	queue := Queue{
		Name:    required(o, "name", ParseQueueName),
		Team:    optional(o, "team", ParseTeam, Name{}),
		Purpose: optional(o, "purpose", oneOf(Compute, Integration, Service, Development, Model), Compute),
		Default: decodePolicy(o, Policy{MaxCU: Unlimited, Priority: 1}),
		Type:    optional(o, "type", oneOf("sql", "general"), ""),
		Engine:  optional(o, "engine", parseLabel, Name{}).Text,
		Owner:   optional(o, "owner", parseLabel, Name{}).Text,
		Project: optional(o, "project", parseLabel, Name{}).Text,
	}
	if sizing == ByQueues {
		o.need("max_cu")
	}
	queue.Policies = objects(o, "policies", "policy", maxListItems, func(o *object) TimedPolicy {
		return TimedPolicy{required(o, "period", parsePolicyPeriod), decodePolicy(o, queue.Default)}
	})
	return queue
}

func decodePolicy(o *object, defaults Policy) Policy {
	return Policy{
		MinCU:    optional(o, "min_cu", parseCU, defaults.MinCU),
		MaxCU:    optional(o, "max_cu", parseCU, defaults.MaxCU),
		Priority: optional(o, "priority", parsePriority, defaults.Priority),
	}
}

// parseLabel is ParseName for text that may be empty.
func parseLabel(text string) (Name, error) {
	if text == "" {
		return Name{}, nil
	}
	return ParseName(text)
}

func parseDate(text string) (civil.Date, error) { return civil.ParseDate(text, civil.UnknownOrder) }

func parseBudget(text string) (*big.Rat, error) { return parseExact(text, 0, maxBudget) }

func parseHold(text string) (int64, error) {
	hold, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || hold%time.Minute != 0 || hold < time.Minute || hold > MaxHoldSeconds*time.Second {
		return 0, errors.New("must be whole minutes from 1m to 24h, like 5m or 1h30m")
	}
	return int64(hold / time.Second), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("is neither true nor false")
}
