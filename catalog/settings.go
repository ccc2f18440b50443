package catalog

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
)

// This file puts the parts of a catalog into words, so that Changes can compare them and say what differs.

// setting is a key of the file and its value in words. An empty value means that it is not set.
type setting struct{ key, value string }

// difference is one thing that differs. It has no key if a whole item was added or removed.
type difference struct {
	key, text string
	// before and after are set if one value gave way to another.
	before, after string
	isAddition    bool
	settings      []Setting // of an addition
}

// differences compares settings by key: first those of after, then those that only before has.
func differences(before, after []setting) []difference {
	var found []difference
	for _, s := range slices.Concat(after, before) {
		oldValue := valueOf(before, s.key)
		newValue := valueOf(after, s.key)
		if oldValue == newValue {
			continue
		}
		d := replacement(s.key, oldValue, newValue)
		if !slices.ContainsFunc(found, func(other difference) bool { return other.key == d.key }) {
			found = append(found, d)
		}
	}
	return found
}

func replacement(key, before, after string) difference {
	return difference{key: key, text: fmt.Sprintf("%s %s → %s", key, before, after), before: before, after: after}
}

func valueOf(settings []setting, key string) string {
	i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
	if i < 0 || settings[i].value == "" {
		return "none"
	}
	return settings[i].value
}

// differences says that the item was added or removed, or else what differs in it.
func (p pair[T]) differences(settingsOf func(*T) []setting) []difference {
	switch {
	case p.after == nil:
		return []difference{{text: "removed"}}
	case p.before == nil:
		return []difference{addition(settingsOf(p.after))}
	}
	return differences(settingsOf(p.before), settingsOf(p.after))
}

// printUnless prints a value, or nothing if it is the one that means "not set".
func printUnless[T comparable](unset, value T) string {
	if value == unset {
		return ""
	}
	return fmt.Sprint(value)
}

func rangeInWords(least, most CU, unit Unit) string {
	if most == Unlimited {
		return fmt.Sprintf("%d %s or more", least, unit.Plural())
	}
	return fmt.Sprintf("%d to %d %s", least, most, unit.Plural())
}

func poolInWords(pool *Pool) string {
	if pool.Sizing == ByUsage {
		return fmt.Sprintf("billed by use, %d subscribed", pool.Subscription.CU)
	}
	if pool.Sizing == ByPlans {
		return fmt.Sprintf("%d reserved %s, sized by plans", pool.Subscription.CU, pool.Unit.Plural())
	}
	sizes := rangeInWords(pool.MinCU, pool.MaxCU, pool.Unit)
	return fmt.Sprintf("%s, %d subscribed, sized by queues", sizes, pool.Subscription.CU)
}

// String lists the parts that are there.
func (p Party) String() string {
	parts := slices.Concat([]string{p.Name}, p.Address, []string{p.TaxID, p.Email})
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, ", ")
}

func sellerSettings(s Seller) []setting {
	settings := []setting{{"details", s.String()}, {"payment", strings.Join(s.Payment, ", ")}}
	if s.DueDays != nil {
		settings = append(settings, setting{"due_days", fmt.Sprint(*s.DueDays)})
	}
	return settings
}

func budgetInWords(budget *big.Rat) string {
	if budget == nil {
		return ""
	}
	return trimZeros(budget.FloatString(10))
}

func teamSettings(t *Team) []setting {
	return []setting{
		{"name", t.Name.Text},
		{"budget", budgetInWords(t.Budget)},
		{"currency", t.Currency.Code},
		{"email", t.Email},
	}
}

func accountSettings(a *Account) []setting {
	return []setting{
		{"name", a.Name.Text},
		{"currency", a.Currency.Code},
		{"timezone", a.Zone.String()},
		{"tax_percent", printUnless(0, a.TaxPercent)},
		{"budget", budgetInWords(a.Budget)},
		{"scan_price", printUnless(nil, a.ScanPrice)},
		{"buyer", a.Buyer.String()},
	}
}

// poolSettings leaves out the driver, the dated prices and the lists, which act at times of their own.
func poolSettings(p *Pool, history *History) []setting {
	return []setting{
		{"name", p.Name.Text},
		{"account", history.AccountName(p.Account)},
		{"timezone", p.Zone.String()},
		{"sizing", string(p.Sizing)},
		{"unit", string(p.Unit)},
		{"min_cu", fmt.Sprint(p.MinCU)},
		{"max_cu", fmt.Sprint(p.MaxCU)},
		{"step_cu", fmt.Sprint(p.StepCU)},
		{"on_demand_price", p.OnDemandPrice.String()},
		{"tiers", tiersInWords(p.Tiers)},
		{"discount_percent", printUnless(0, p.DiscountPercent)},
		{"subscription.cu", printUnless(0, p.Subscription.CU)},
		{"subscription.price", printUnless(0, p.Subscription.Price)},
		{"subscription.discount_percent", printUnless(0, p.Subscription.DiscountPercent)},
		{"subscription.until", printUnless(civil.NoEnd, p.Subscription.Until)},
		{"hold", fmt.Sprintf("%dm", p.HoldSeconds/civil.Minute)},
		{"idle", string(p.Idle)},
		{"headroom.percent", fmt.Sprint(p.Headroom.Percent)},
		{"headroom.min_cu", fmt.Sprint(p.Headroom.MinCU)},
		{"limits.elastic_cu", fmt.Sprint(p.Limits.ElasticCU)},
		{"limits.elastic_ratio", p.Limits.ElasticRatio.String()},
		{"limits.plans", fmt.Sprint(p.Limits.Plans)},
		{"limits.schedules", fmt.Sprint(p.Limits.Schedules)},
	}
}

// immediateSettings are those of which only the newest count.
func immediateSettings(p *Pool) []setting {
	return []setting{
		{"driver", p.Driver.Text}, {"vendor_id", p.VendorID}, {"metered", fmt.Sprint(!p.Unmetered)},
		{"advised", p.Advised.String()},
	}
}

func priceSettings(p *Pool) []setting {
	var settings []setting
	for _, price := range p.Prices {
		if price.OnDemand != nil {
			settings = append(settings, price.setting("on_demand_price", price.OnDemand.String()))
		}
		if price.Subscription != nil {
			settings = append(settings, price.setting("subscription_price", price.Subscription.String()))
		}
		if price.SetsTiers {
			settings = append(settings, price.setting("tiers", cmp.Or(tiersInWords(price.Tiers), noTiers)))
		}
	}
	return settings
}

const noTiers = "[]"

// setting names a key of the entry together with its dates.
func (p DatedPrice) setting(key, value string) setting {
	dates := "from " + p.From.String()
	if p.Until != civil.NoEnd {
		dates += " until " + p.Until.String()
	}
	return setting{key: key + " " + dates + ":", value: value}
}

func (p *Pool) queueSettings(q *Queue) []setting {
	settings := []setting{
		{"name", q.Name.Text},
		{"min_cu", fmt.Sprint(q.Default.MinCU)},
		{"max_cu", printUnless(Unlimited, q.Default.MaxCU)},
		{"priority", fmt.Sprint(q.Default.Priority)},
		{"team", q.Team.Text},
		{"purpose", printUnless(Compute, q.Purpose)},
		{"type", q.Type},
		{"engine", q.Engine},
		{"owner", q.Owner},
		{"project", q.Project},
	}
	for _, timed := range q.Policies {
		value := fmt.Sprintf("(%s, priority %d)", rangeInWords(timed.MinCU, timed.MaxCU, p.Unit), timed.Priority)
		if !timed.Except.Empty() {
			value += " except " + strings.Join(timed.Except.Entries(), " ")
		}
		settings = append(settings, setting{"policy " + timed.Label(), value})
	}
	return settings
}

func planSettings(p *Plan) []setting {
	return []setting{{"name", p.Name.Text}, {"elastic_cu", fmt.Sprint(p.ElasticCU)}}
}

func scheduleSettings(s *Schedule) []setting {
	return []setting{
		{"name", s.Name.Text},
		{"plan", s.Plan.Text},
		{"period", s.Period.String()},
		{"from", s.From.String()},
		{"until", printUnless(civil.NoEnd, s.Until)},
		{"days", s.Days.String()},
		{"except", strings.Join(s.Except.Entries(), " ")},
		{"disabled", fmt.Sprint(s.Disabled)},
	}
}
