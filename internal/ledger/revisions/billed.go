package revisions

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/impact"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// billedMonths is how many months, up to the running one, are rated afresh to show a revision's effect.
const billedMonths = 12

// billedChanges returns the invoices whose total the revisions change, as the facts give them up to now.
func (p *proposal) billedChanges() ([]impact.CostChange, error) {
	before := ratecache.NewReader(p.Tx).Source()
	after := p.sourceAfter(before)
	accounts := slices.Concat(p.History.Accounts(), p.after.Accounts())
	slices.Sort(accounts)
	var changes []impact.CostChange
	for _, key := range slices.Compact(accounts) {
		more, err := p.billedChangesOf(key, before, after)
		if store.IsDamage(err) {
			continue // Damaged facts must not hold up a revision.
		}
		if err != nil {
			return nil, err
		}
		changes = append(changes, more...)
	}
	return changes, nil
}

func (p *proposal) billedChangesOf(key catalog.Key, before, after pricing.Source) ([]impact.CostChange, error) {
	comparison := impact.Comparison{Before: p.History, After: p.after}
	from := comparison.FirstChange(key)
	if p.changesAccount(key) {
		from = min(from, p.span.From)
	}
	if from >= p.Now {
		return nil, nil
	}
	listing := p.after
	if !listing.HasAccount(key) {
		listing = p.History
	}
	account := listing.Account(key, p.Now)
	running := account.Zone.Date(p.Now).Month()

	var changes []impact.CostChange
	for month := max(account.Zone.Date(from).Month(), running-billedMonths+1); month <= running; month++ {
		change := impact.CostChange{Account: account.Name, Month: month}
		var err error
		change.Before, err = p.total(p.History, account, month, before)
		if err != nil {
			return nil, err
		}
		change.After, err = p.total(p.after, account, month, after)
		if err != nil {
			return nil, err
		}
		if change.Differs() {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// changesAccount reports whether the revisions change what an account itself adds to its invoices.
func (p *proposal) changesAccount(key catalog.Key) bool {
	if !p.History.HasAccount(key) || !p.after.HasAccount(key) {
		return true
	}
	return slices.ContainsFunc(p.drafts, func(d draft) bool {
		sameTax := p.History.Account(key, d.At).TaxPercent == p.after.Account(key, d.At).TaxPercent
		return !sameTax || p.changesScanPrice(key, d.At)
	})
}

func (p *proposal) total(
	history *catalog.History, account catalog.Account, month civil.Month, source pricing.Source,
) (money.Amount, error) {
	if !history.HasAccount(account.Name.Key) {
		return money.Zero(account.Currency), nil
	}
	drafted, err := invoice.Draft(pricing.NewMonth(history, account.Name.Key, month, p.Now), source)
	if err != nil {
		return money.Amount{}, err
	}
	return drafted.Total, nil
}

// sourceAfter rates the pools that the revisions change from their facts, and takes the others as they are.
func (p *proposal) sourceAfter(before pricing.Source) pricing.Source {
	afresh := pricing.SourceFromFacts(p.Inputs, before.Scans, p.Now)
	either := func(unchanged, changed pricing.Periods) pricing.Periods {
		return func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
			was := p.History.Counterpart(pool)
			if catalog.FirstDifference(was, pool) == civil.Never {
				return unchanged(was, span)
			}
			return changed(pool, span)
		}
	}
	after := before
	after.Periods = either(before.Periods, afresh.Periods)
	after.Charges = func(grain pricing.Grain) pricing.Periods {
		return either(before.Charges(grain), afresh.Charges(grain))
	}
	return after
}
