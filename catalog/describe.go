package catalog

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
)

// field is a setting in words. An empty value means that it is not set.
type field struct{ key, value string }

// unless prints value, or nothing if it is the one that means "not set".
func unless[T comparable](unset, value T) string {
	if value == unset {
		return ""
	}
	return fmt.Sprint(value)
}

func summary(pool *Pool) string {
	if pool.Sizing == ByPlans {
		return fmt.Sprintf("%d reserved CUs, sized by plans", pool.Subscription.CU)
	}
	return fmt.Sprintf("%d to %d CUs, %d subscribed, sized by queues", pool.MinCU, pool.MaxCU, pool.Subscription.CU)
}

func accountFields(a *Account) []field {
	budget := ""
	if a.Budget != nil {
		budget = trimZeros(a.Budget.FloatString(10))
	}
	return []field{
		{"name", a.Name.Text},
		{"currency", string(a.Currency)},
		{"timezone", a.Zone.String()},
		{"tax_percent", unless(0, a.TaxPercent)},
		{"budget", budget},
		{"scan_price", unless(nil, a.ScanPrice)},
		{"buyer", a.Buyer.String()},
	}
}

// String lists the parts that are there.
func (p Party) String() string {
	parts := slices.Concat([]string{p.Name}, p.Address, []string{p.TaxID, p.Email})
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func sellerFields(s Seller) []field {
	fields := []field{{"details", s.String()}, {"payment", strings.Join(s.Payment, ", ")}}
	if s.DueDays != nil {
		fields = append(fields, field{"due_days", fmt.Sprint(*s.DueDays)})
	}
	return fields
}

func poolFields(p *Pool) []field {
	return []field{
		{"name", p.Name.Text},
		{"account", string(p.Account)},
		{"timezone", p.Zone.String()},
		{"sizing", string(p.Sizing)},
		{"min_cu", fmt.Sprint(p.MinCU)},
		{"max_cu", fmt.Sprint(p.MaxCU)},
		{"step_cu", fmt.Sprint(p.StepCU)},
		{"on_demand_price", p.OnDemandPrice.String()},
		{"subscription.cu", unless(0, p.Subscription.CU)},
		{"subscription.price", unless(0, p.Subscription.Price)},
		{"subscription.until", unless(civil.NoEnd, p.Subscription.Until)},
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

func priceFields(p *Pool) []field {
	var fields []field
	for _, price := range p.Prices {
		dates := "from " + price.From.String()
		if price.Until != civil.NoEnd {
			dates += " until " + price.Until.String()
		}
		if price.OnDemand != nil {
			fields = append(fields, field{"on_demand_price " + dates + ":", price.OnDemand.String()})
		}
		if price.Subscription != nil {
			fields = append(fields, field{"subscription_price " + dates + ":", price.Subscription.String()})
		}
	}
	return fields
}

func queueFields(q *Queue) []field {
	fields := []field{
		{"name", q.Name.Text},
		{"min_cu", fmt.Sprint(q.Default.MinCU)},
		{"max_cu", unless(Unlimited, q.Default.MaxCU)},
		{"priority", fmt.Sprint(q.Default.Priority)},
		{"team", q.Team.Text},
		{"purpose", unless(Compute, q.Purpose)},
		{"type", q.Type},
		{"engine", q.Engine},
		{"owner", q.Owner},
		{"project", q.Project},
	}
	for _, timed := range q.Policies {
		bounds := fmt.Sprintf("%d to %d CUs", timed.MinCU, timed.MaxCU)
		if timed.MaxCU == Unlimited {
			bounds = fmt.Sprintf("%d CUs or more", timed.MinCU)
		}
		fields = append(fields, field{"policy " + timed.Period.String(), fmt.Sprintf("(%s, priority %d)", bounds, timed.Priority)})
	}
	return fields
}

func planFields(p *Plan) []field {
	return []field{{"name", p.Name.Text}, {"elastic_cu", fmt.Sprint(p.ElasticCU)}}
}

func scheduleFields(s *Schedule) []field {
	except := make([]string, len(s.Except))
	for i, date := range s.Except {
		except[i] = date.String()
	}
	return []field{
		{"name", s.Name.Text},
		{"plan", s.Plan.Text},
		{"period", s.Period.String()},
		{"from", s.From.String()},
		{"until", unless(civil.NoEnd, s.Until)},
		{"days", s.Days.String()},
		{"except", strings.Join(except, " ")},
		{"disabled", fmt.Sprint(s.Disabled)},
	}
}
