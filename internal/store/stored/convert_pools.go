package stored

import (
	"poolmeter/catalog"
)

func storePool(p *catalog.Pool) pool {
	return pool{
		Name:            storeName(p.Name),
		Formerly:        convertAll(p.Formerly, storeName),
		AccountKey:      string(p.Account),
		Timezone:        p.Zone.String(),
		Sizing:          string(p.Sizing),
		Unit:            string(p.Unit),
		OnDemandPrice:   storeDecimal(p.OnDemandPrice),
		Subscription:    storeSubscription(p.Subscription),
		Prices:          convertAll(p.Prices, storeDatedPrice),
		Tiers:           convertAll(p.Tiers, storeTier),
		DiscountPercent: storeDecimal(p.DiscountPercent),
		VendorID:        p.VendorID,
		HoldSeconds:     p.HoldSeconds,
		Idle:            string(p.Idle),
		HeadroomPercent: p.Headroom.Percent,
		HeadroomMinCU:   int64(p.Headroom.MinCU),
		Queues:          convertAll(p.Queues, storeQueue),
		Driver:          storeName(p.Driver),
		Unmetered:       p.Unmetered,
		Advised:         storeAdvised(p.Advised),
		MinCU:           int64(p.MinCU),
		MaxCU:           int64(p.MaxCU),
		StepCU:          int64(p.StepCU),
		Limits:          storeLimits(p.Limits),
		Plans:           convertAll(p.Plans, storePlan),
		Schedules:       convertAll(p.Schedules, storeSchedule),
	}
}

func (l *loader) pool(p pool) *catalog.Pool {
	return &catalog.Pool{
		Name:            loadName(p.Name),
		Formerly:        convertAll(p.Formerly, loadName),
		Account:         catalog.Key(p.AccountKey),
		Zone:            l.zone(p.Timezone),
		Sizing:          catalog.Sizing(p.Sizing),
		Unit:            catalog.Unit(p.Unit),
		OnDemandPrice:   loadDecimal(p.OnDemandPrice),
		Subscription:    loadSubscription(p.Subscription),
		Prices:          convertAll(p.Prices, loadDatedPrice),
		Tiers:           convertAll(p.Tiers, loadTier),
		DiscountPercent: loadDecimal(p.DiscountPercent),
		VendorID:        p.VendorID,
		HoldSeconds:     p.HoldSeconds,
		Idle:            catalog.IdleRule(p.Idle),
		Headroom:        catalog.Headroom{Percent: p.HeadroomPercent, MinCU: catalog.CU(p.HeadroomMinCU)},
		Queues:          convertAll(p.Queues, l.queue),
		Driver:          loadName(p.Driver),
		Unmetered:       p.Unmetered,
		Advised:         loadAdvised(p.Advised),
		MinCU:           catalog.CU(p.MinCU),
		MaxCU:           catalog.CU(p.MaxCU),
		StepCU:          catalog.CU(p.StepCU),
		Limits:          loadLimits(p.Limits),
		Plans:           convertAll(p.Plans, loadPlan),
		Schedules:       convertAll(p.Schedules, l.schedule),
	}
}

func storeAdvised(a catalog.Advised) advised {
	return advised{UsageUntil: storeDate(a.UsageUntil), CoverPercent: storeDecimal(a.CoverPercent)}
}

func loadAdvised(a advised) catalog.Advised {
	return catalog.Advised{UsageUntil: loadDate(a.UsageUntil), CoverPercent: loadDecimal(a.CoverPercent)}
}

func storeSubscription(s catalog.Subscription) subscription {
	return subscription{
		CU: int64(s.CU), Price: storeDecimal(s.Price), Until: storeUntil(s.Until),
		DiscountPercent: storeDecimal(s.DiscountPercent),
	}
}

func loadSubscription(s subscription) catalog.Subscription {
	return catalog.Subscription{
		CU: catalog.CU(s.CU), Price: loadDecimal(s.Price), Until: loadUntil(s.Until),
		DiscountPercent: loadDecimal(s.DiscountPercent),
	}
}

func storeDatedPrice(p catalog.DatedPrice) datedPrice {
	return datedPrice{
		From:         storeDate(p.From),
		Until:        storeUntil(p.Until),
		OnDemand:     convertOptional(p.OnDemand, storeDecimal),
		Subscription: convertOptional(p.Subscription, storeDecimal),
		SetsTiers:    p.SetsTiers,
		Tiers:        convertAll(p.Tiers, storeTier),

		DiscountPercent:             convertOptional(p.DiscountPercent, storeDecimal),
		SubscriptionDiscountPercent: convertOptional(p.SubscriptionDiscountPercent, storeDecimal),
	}
}

func loadDatedPrice(p datedPrice) catalog.DatedPrice {
	return catalog.DatedPrice{
		From:         loadDate(p.From),
		Until:        loadUntil(p.Until),
		OnDemand:     convertOptional(p.OnDemand, loadDecimal),
		Subscription: convertOptional(p.Subscription, loadDecimal),
		SetsTiers:    p.SetsTiers,
		Tiers:        convertAll(p.Tiers, loadTier),

		DiscountPercent:             convertOptional(p.DiscountPercent, loadDecimal),
		SubscriptionDiscountPercent: convertOptional(p.SubscriptionDiscountPercent, loadDecimal),
	}
}

func storeLimits(l catalog.Limits) limits {
	return limits{
		ElasticCU:    int64(l.ElasticCU),
		ElasticRatio: storeDecimal(l.ElasticRatio),
		Plans:        l.Plans,
		Schedules:    l.Schedules,
	}
}

func loadLimits(l limits) catalog.Limits {
	return catalog.Limits{
		ElasticCU:    catalog.CU(l.ElasticCU),
		ElasticRatio: loadDecimal(l.ElasticRatio),
		Plans:        l.Plans,
		Schedules:    l.Schedules,
	}
}

func storePlan(p catalog.Plan) plan {
	return plan{Name: storeName(p.Name), ElasticCU: int64(p.ElasticCU)}
}

func loadPlan(p plan) catalog.Plan {
	return catalog.Plan{Name: loadName(p.Name), ElasticCU: catalog.CU(p.ElasticCU)}
}

func storeSchedule(s catalog.Schedule) schedule {
	return schedule{
		Name:            storeName(s.Name),
		Plan:            storeName(s.Plan),
		From:            storeDate(s.From),
		Until:           storeUntil(s.Until),
		Period:          storePeriod(s.Period),
		Weekdays:        uint8(s.Days),
		Except:          convertAll(s.Except.Dates, storeDate),
		ExceptCalendars: convertAll(s.Except.Calendars, storeCalendarName),
		Disabled:        s.Disabled,
	}
}

func (l *loader) schedule(s schedule) catalog.Schedule {
	return catalog.Schedule{
		Name:     loadName(s.Name),
		Plan:     loadName(s.Plan),
		From:     loadDate(s.From),
		Until:    loadUntil(s.Until),
		Period:   loadPeriod(s.Period),
		Days:     catalog.Weekdays(s.Weekdays),
		Except:   l.exceptions(s.Except, s.ExceptCalendars),
		Disabled: s.Disabled,
	}
}

func storeQueue(q catalog.Queue) queue {
	return queue{
		Name:     storeName(q.Name),
		Formerly: convertAll(q.Formerly, storeName),
		Team:     storeName(q.Team),
		Purpose:  string(q.Purpose),
		Default:  storePolicy(q.Default),
		Policies: convertAll(q.Policies, storeTimedPolicy),
		Type:     q.Type,
		Engine:   q.Engine,
		Owner:    q.Owner,
		Project:  q.Project,
	}
}

func (l *loader) queue(q queue) catalog.Queue {
	return catalog.Queue{
		Name:     loadName(q.Name),
		Formerly: convertAll(q.Formerly, loadName),
		Team:     loadName(q.Team),
		Purpose:  catalog.Purpose(q.Purpose),
		Default:  loadPolicy(q.Default),
		Policies: convertAll(q.Policies, l.timedPolicy),
		Type:     q.Type,
		Engine:   q.Engine,
		Owner:    q.Owner,
		Project:  q.Project,
	}
}

func storePolicy(p catalog.Policy) policy {
	stored := policy{MinCU: int64(p.MinCU), Priority: p.Priority}
	if p.MaxCU != catalog.Unlimited {
		stored.MaxCU = new(int64(p.MaxCU))
	}
	return stored
}

func loadPolicy(p policy) catalog.Policy {
	loaded := catalog.Policy{MinCU: catalog.CU(p.MinCU), MaxCU: catalog.Unlimited, Priority: p.Priority}
	if p.MaxCU != nil {
		loaded.MaxCU = catalog.CU(*p.MaxCU)
	}
	return loaded
}

func storeTimedPolicy(p catalog.TimedPolicy) timedPolicy {
	return timedPolicy{
		Period:          storePeriod(p.Period),
		Policy:          storePolicy(p.Policy),
		WeekdaysOff:     uint8(p.DaysOff),
		Except:          convertAll(p.Except.Dates, storeDate),
		ExceptCalendars: convertAll(p.Except.Calendars, storeCalendarName),
	}
}

func (l *loader) timedPolicy(p timedPolicy) catalog.TimedPolicy {
	return catalog.TimedPolicy{
		Period:  loadPeriod(p.Period),
		Policy:  loadPolicy(p.Policy),
		DaysOff: catalog.Weekdays(p.WeekdaysOff),
		Except:  l.exceptions(p.Except, p.ExceptCalendars),
	}
}
