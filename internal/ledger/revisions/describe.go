package revisions

import (
	"fmt"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/rating/impact"
	"poolmeter/scheduler"
)

func (p *proposal) describe() (*impact.Impact, error) {
	at := p.span.From
	result := &impact.Impact{LogEntry: p.logEntry(p.drafts[0]), Until: p.span.To, Changes: p.changes()}
	if standing := p.Log.At(at); standing != nil && standing.At == at {
		result.Replaces = standing.Number
	}
	for _, d := range p.drafts[1:] {
		result.Carried = append(result.Carried, impact.Carried{At: d.At, Replaces: p.Log.At(d.At).Number})
	}
	if p.carries() && len(result.Changes) == 0 {
		result.Warnings = append(result.Warnings, "the file changes nothing in the newest catalog, so nothing is backdated")
	}
	p.describePools(result)
	if p.request.BeginPool != "" && p.request.Document == nil {
		p.describeEarlierBeginning(result)
	}
	comparison := impact.Comparison{
		Before: p.History, After: p.after, Plans: p.Plan, Days: ratecache.ReadableDays(p.Tx), At: at, Now: p.Now,
	}
	costs, err := comparison.Costs()
	if err != nil {
		return nil, err
	}
	result.Costs = costs
	if p.request.WithBilled {
		result.Billed, err = p.billedChanges()
		if err != nil {
			return nil, err
		}
	}
	result.Warnings = append(result.Warnings, p.closedMonthWarnings(costs)...)
	return result, nil
}

// changes lists a carried change once, at the first revision in which it is made.
func (p *proposal) changes() []catalog.Change {
	// Only the last draft has a rename, but that acts at once.
	renaming := catalog.Revision{At: p.span.From, Catalog: p.drafts[len(p.drafts)-1].Catalog}
	changes := catalog.NameChanges(p.History, p.after, renaming)
	type wording struct{ subject, what string }
	listed := map[wording]bool{}
	for _, d := range p.drafts {
		for _, change := range catalog.Changes(p.History, p.after, d.Revision) {
			words := wording{subject: change.Subject, what: change.What}
			if !listed[words] {
				changes = append(changes, change)
			}
			listed[words] = true
		}
	}
	return changes
}

// describePools adds what there is to say of each changed pool.
func (p *proposal) describePools(result *impact.Impact) {
	at := p.span.From
	resized := map[catalog.Key]bool{}
	for _, d := range p.drafts {
		maps.Copy(resized, catalog.CapacityChanges(p.History, p.after, d.Revision))
	}
	for _, pool := range p.drafts[len(p.drafts)-1].Catalog.Pools {
		now := p.after.Pool(pool.Name.Key)
		was := p.History.Counterpart(now)
		if catalog.FirstDifference(was, now) == civil.Never {
			continue
		}
		if now.Driver.Key == "" && resized[now.Name.Key] && !now.BilledByUse() {
			result.Undriven = append(result.Undriven, now.Name)
		}
		result.Warnings = append(result.Warnings, scheduler.Warnings(p.Plan(was), p.Plan(now), at)...)
		if pool.Subscription.Until < pool.Zone.Date(at) {
			result.Warnings = append(result.Warnings, lapsedSubscription(pool))
		}
	}
}

func lapsedSubscription(pool *catalog.Pool) string {
	effect := "everything is billed on demand"
	if pool.Sizing == catalog.ByPlans {
		effect = "the pool has ended"
	}
	return fmt.Sprintf("pool %s: its subscription ran out on %s, so %s",
		catalog.Quote(pool.Name.Text), pool.Subscription.Until, effect)
}

func (p *proposal) closedMonthWarnings(costs []impact.CostChange) []string {
	var warnings []string
	for _, closed := range p.closed {
		account := closed.Account.Name
		warn := func(effect string) {
			text := fmt.Sprintf("%s is closed for account %s, so %s", closed.Month, catalog.Quote(account.Text), effect)
			warnings = append(warnings, text)
		}
		changesCost := func(c impact.CostChange) bool {
			return c.Account.Key == account.Key && c.Month == closed.Month && c.Differs()
		}
		if slices.ContainsFunc(costs, changesCost) {
			warn("the difference will be an adjustment on its next open month")
		} else if p.changesPoolsOf(account.Key, closed.Account.Zone.Month(closed.Month)) {
			warn("any change to its cost or to who bears it will be an adjustment on its next open month")
		}
		lastSecond := closed.Account.Zone.Month(closed.Month).To - 1
		if p.History.Account(account.Key, lastSecond).TaxPercent != p.after.Account(account.Key, lastSecond).TaxPercent {
			warn("its invoice keeps its tax; invoice charge or credit can make up for that")
		}
	}
	return warnings
}

// changesPoolsOf reports whether the revision changes any of an account's pools before a month is over.
func (p *proposal) changesPoolsOf(account catalog.Key, month civil.Span) bool {
	changes := func(was *catalog.Timeline) bool {
		return catalog.FirstDifference(was, p.after.Counterpart(was)) < month.To
	}
	return p.span.Overlaps(month) && slices.ContainsFunc(p.History.PoolsOf(account), changes)
}
