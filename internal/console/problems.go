package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog"
)

// complaint is a broken rule in the words of a form.
type complaint struct {
	text string
	// keys are the fields that can mend it, besides the one that the rule names.
	keys []string
}

func complainf(format string, args ...any) complaint {
	return complaint{text: fmt.Sprintf(format, args...)}
}

func (c complaint) at(keys ...string) complaint {
	c.keys = keys
	return c
}

// placeProblems puts each broken rule beside its field, or else above the form.
func (p *editPage) placeProblems(broken *catalog.ProblemList) {
	for _, problem := range broken.Problems {
		c := p.complaintOf(problem)
		if broken.File != catalogFile {
			c.text = "In " + broken.File + ", which the earlier date reaches: " + c.text
		}
		messages := &p.Problems
		if blamed := p.fieldToBlame(problem.Path, c.keys); blamed != nil {
			messages = &blamed.Problems
		}
		if !slices.Contains(*messages, c.text) {
			*messages = append(*messages, c.text)
		}
	}
	for _, f := range p.Fields {
		if len(f.Problems) > 0 {
			f.Focus = true
			break
		}
	}
}

// fieldToBlame prefers a field that the user has changed. It returns nil if the form has none that can mend the rule.
func (p *editPage) fieldToBlame(path catalog.Path, keys []string) *field {
	var candidates fields
	if named := p.Fields.concernedBy(path); named != nil {
		candidates = append(candidates, named)
	}
	for _, key := range keys {
		if f := p.Fields.withKey(key); f != nil {
			candidates = append(candidates, f)
		}
	}
	for _, f := range candidates {
		if f.Value != f.Was {
			return f
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return candidates[0]
}

func (all fields) withKey(key string) *field {
	return all.first(func(f *field) bool { return f.Key == key })
}

func (all fields) concernedBy(path catalog.Path) *field {
	return all.first(func(f *field) bool { return f.concerns(path) })
}

func (all fields) first(matches func(*field) bool) *field {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

// touches reports whether the form is about the item with a name.
func (p *editPage) touches(kind string, name catalog.Name) bool {
	if p.Here.Query.Has(kind) {
		return catalog.NameOf(p.Here.Query.Get(kind)).Key == name.Key
	}
	typed := p.Fields.withKey("name")
	return typed != nil && catalog.NameOf(typed.Value).Key == name.Key
}

// itemInWords names what a rule is about, such as `queue "a"`.
func (p *editPage) itemInWords(item catalog.Item) string {
	switch {
	case item.Kind == "":
		return "the catalog"
	case item.Name.Text == "":
		return "a " + item.Kind
	case p.touches(item.Kind, item.Name):
		return "this " + item.Kind
	}
	return item.Kind + " " + catalog.Quote(item.Name.Text)
}

// ownersInWords names the queue and the pool in a path, for an edit that moves neither.
func (p *editPage) ownersInWords(path catalog.Path) string {
	var poolIndex, queueIndex int
	found, _ := fmt.Sscanf(string(path), "/pools/%d/queues/%d", &poolIndex, &queueIndex) // A path may end sooner.
	if found == 0 || poolIndex >= len(p.before.Pools) {
		return ""
	}
	pool := p.before.Pools[poolIndex]
	words := " in pool " + catalog.Quote(pool.Name.Text)
	if found == 2 && queueIndex < len(pool.Queues) {
		words = " of queue " + catalog.Quote(pool.Queues[queueIndex].Name.Text) + words
	}
	return words
}

// labelAt is what the form calls the value at a path.
func (p *editPage) labelAt(path catalog.Path) string {
	if f := p.Fields.concernedBy(path); f != nil {
		return f.Label
	}
	return "A value"
}

func (p *editPage) complaintOf(problem catalog.Problem) complaint {
	for _, word := range []func(catalog.Problem) complaint{p.aboutValues, p.aboutPrices, p.aboutPlans, p.aboutBounds} {
		if c := word(problem); c.text != "" {
			return c
		}
	}
	// The remaining rules name no key.
	return complaint{text: sentence(p.WithoutPool(problem.Worded(wording)))}
}

func (p *editPage) aboutValues(problem catalog.Problem) complaint {
	switch fault := problem.Fault.(type) {
	case catalog.BadValue:
		if unlisted, ok := errors.AsType[catalog.Unlisted](fault.Cause); ok {
			return p.aboutUnlisted(unlisted, problem)
		}
		return complaint{text: sentence(p.labelAt(problem.Path) + ": " + fault.Cause.Error())}
	case catalog.Unlisted:
		return p.aboutUnlisted(fault, problem)
	case catalog.MissingValue:
		return complainf("%s is needed: fill it in.", p.labelAt(problem.Path))
	case catalog.NoDays:
		return complainf("Tick at least one day.")
	case catalog.DuplicateName:
		return complainf("Another %s has this name; letter case does not count. Choose another.", problem.Item.Kind)
	case catalog.EndBeforeStart:
		return complainf("It would end on %s, before it starts on %s. Change one of the dates.", fault.Until, fault.From).
			at("from")
	}
	return complaint{}
}

// aboutUnlisted blames a deletion for the names that it would leave without an item.
func (p *editPage) aboutUnlisted(fault catalog.Unlisted, problem catalog.Problem) complaint {
	if p.Deletes {
		user := p.itemInWords(problem.Item)
		if fault.Kind == "calendar" {
			user += p.ownersInWords(problem.Path)
		}
		return complainf("This %s is still used by %s. Change or delete that first.", fault.Kind, user)
	}
	advice := cmp.Or(fault.Hint, "; correct the name, or add that first.")
	return complainf("There is no %s %s%s", fault.Kind, catalog.Quote(fault.Name.Text), advice)
}

func (p *editPage) aboutPrices(problem catalog.Problem) complaint {
	switch fault := problem.Fault.(type) {
	case catalog.NoPrice:
		return complainf("Fill in at least one price or discount.").at("on_demand_price")
	case catalog.PricesContradict:
		return complainf("Another price starts on %s too. Edit that one, or choose another date.", fault.From)
	case catalog.TiersOutOfOrder:
		return complainf("Each tier must start above the one before. List them from the lowest.").at("tiers")
	case catalog.NoWeights:
		return complainf("All weights are zero, so no team would bear the fee. Give one a weight.")
	case catalog.VendorIDTaken:
		other := fault.Other
		if p.touches("pool", other) {
			other = problem.Item.Name
		}
		return complainf("Pool %s has this ID already. Give each pool its own.", catalog.Quote(other.Text))
	}
	return complaint{}
}

func (p *editPage) aboutPlans(problem catalog.Problem) complaint {
	switch fault := problem.Fault.(type) {
	case catalog.NothingReserved:
		return complainf("A pool with scaling plans needs a subscription. Enter at least 1.")
	case catalog.PlanTooLarge:
		if p.touches("plan", problem.Item.Name) {
			return complainf("With %s subscribed, a plan may add at most %s. Enter that or less.",
				cus(fault.ReservedCU), cus(fault.LimitCU))
		}
		return complainf("With %s subscribed, a plan may add at most %s, but %s adds %s. Make that plan smaller first.",
			cus(fault.ReservedCU), cus(fault.LimitCU), p.itemInWords(problem.Item), cus(fault.ElasticCU),
		).at("subscription/cu")
	case catalog.TooManySchedules:
		return complainf("This would make %d schedules active, and the pool allows %d. Disable another one first.",
			fault.Count, fault.Limit)
	case catalog.TooManyPlans:
		return complainf("This would put %d plans in use, and the pool allows %d. "+
			"Choose a plan that is in use, or disable the schedules of another.", fault.Count, fault.Limit).at("plan")
	case catalog.SchedulesOverlap:
		mine := fault.Later
		other := fault.Earlier
		if p.touches("schedule", other.Name) {
			mine, other = other, mine
		}
		subject := p.itemInWords(catalog.Item{Kind: "schedule", Name: mine.Name})
		return complainf("On %s, %s overlaps the run %s of schedule %s. Change the period or the days, or disable that one.",
			fault.Date, subject, other.Period, catalog.Quote(other.Name.Text)).at("days", "from", "until", "except")
	case catalog.ActiveScheduleRemoved:
		return complainf("Schedule %s can be deleted only once it is disabled or expired. Disable it first.",
			catalog.Quote(fault.Schedule.Text))
	}
	return complaint{}
}

func (p *editPage) aboutBounds(problem catalog.Problem) complaint {
	switch fault := problem.Fault.(type) {
	case catalog.PoliciesOverlap:
		return complainf("This policy overlaps policy %s in %s. Change the period or the days.",
			p.untouchedPolicy(fault).Label(), fault.Hours).at("days")
	case catalog.MinAboveMax:
		return complainf("The minimum of %s would be above the maximum of %s%s. Change one of them.",
			cus(fault.MinCU), cus(fault.MaxCU), inPolicy(problem.Item)).at("min_cu", "max_cu", "subscription/cu")
	case catalog.MinBelowSubscription:
		return complainf("The minimum of %s would be below the %s subscribed. Raise the minimum, or empty it.",
			cus(fault.MinCU), cus(fault.ReservedCU)).at("subscription/cu")
	case catalog.MinAboveActual:
		return complainf("The pool holds %s, so its minimum cannot be raised to %s. Let the pool grow first.",
			fault.Actual, cus(fault.MinCU))
	case catalog.OffStep:
		return complainf("The pool moves in steps of %s, which %s does not fit. The nearest are %s and %s.",
			cus(fault.StepCU), cus(fault.SizeCU), cus(fault.BelowCU), cus(fault.AboveCU)).at("step_cu")
	case catalog.MinimumsAbovePool:
		return complainf("In %s the queues' minimums add up to %s, above the pool's minimum of %s. "+
			"Lower a queue's minimum, or raise the pool's.", fault.Hours, cus(fault.NeedCU), cus(fault.PoolMinCU),
		).at("subscription/cu")
	case catalog.QueueAbovePool:
		return complainf("In %s the maximum of %s is %s, above the pool's maximum of %s. "+
			"Lower the queue's, or raise the pool's.",
			fault.Hours, p.itemInWords(problem.Item), cus(fault.MaxCU), cus(fault.PoolMaxCU))
	case catalog.QueueUnbounded:
		return complainf("A %s queue must fit in the %s subscribed. Give %s a maximum.",
			fault.Purpose, cus(fault.ReservedCU), p.itemInWords(problem.Item))
	case catalog.QueuesAboveSubscription:
		return complainf("In %s the queues need %s reserved, but %s are subscribed. Subscribe to more, or lower "+
			"a minimum, or the maximum of a service, development or model queue.",
			fault.Hours, cus(fault.NeedCU), cus(fault.ReservedCU)).at("subscription/cu", "min_cu", "max_cu", "purpose")
	}
	return complaint{}
}

func inPolicy(item catalog.Item) string {
	if item.Kind != "policy" || item.Name.Text == "" {
		return ""
	}
	return " in policy " + item.Name.Text
}

// untouchedPolicy returns the one of two that the form is not about.
func (p *editPage) untouchedPolicy(fault catalog.PoliciesOverlap) catalog.TimedPolicy {
	if p.Pool == nil {
		return fault.Earlier
	}
	queue := p.Pool.Queue(catalog.NameOf(p.Here.Query.Get("queue")).Key)
	label := fault.Earlier.Label()
	hasLabel := func(policy catalog.TimedPolicy) bool { return policy.Label() == label }
	if queue != nil && (label == p.Here.Query.Get("policy") || !slices.ContainsFunc(queue.Policies, hasLabel)) {
		return fault.Later
	}
	return fault.Earlier
}
