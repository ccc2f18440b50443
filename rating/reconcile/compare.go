package reconcile

import (
	"cmp"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// DefaultTolerancePercent is half a percent.
const DefaultTolerancePercent = catalog.DecimalOne / 2

// Source is where our own costs come from.
type Source struct {
	Charges pricing.Charges
	// Hours is read only for a pool that differs, to see when its size was assumed.
	Hours pricing.Periods
}

// Result is a month of ours beside the vendor's.
type Result struct {
	Month            civil.Month
	TolerancePercent catalog.Decimal
	// Comparisons has the pools by name, and then the packages.
	Comparisons []Comparison
	LeftOut     []LeftOut
	// Notes are about the files.
	Notes []string
}

// Comparison is for a pool, with its part of the packages, or else for a package that no pool drew from.
type Comparison struct {
	Pool, Package catalog.Name
	Zone          *civil.Zone
	Ours, Theirs  money.Amount
	Ranges        []Range
	// BeyondTolerance is true if the difference is more than that percentage of Ours.
	BeyondTolerance bool
}

// Difference is theirs less ours.
func (c Comparison) Difference() money.Amount { return c.Theirs.Minus(c.Ours) }

// CountBeyondTolerance counts the comparisons that fail.
func (r *Result) CountBeyondTolerance() int {
	count := 0
	for _, c := range r.Comparisons {
		if c.BeyondTolerance {
			count++
		}
	}
	return count
}

// Compare sets the bill against our costs. It uses the bill up.
func (b *Bill) Compare(source Source) (*Result, error) {
	notes, err := b.checkFiles()
	if err != nil {
		return nil, err
	}
	if len(b.billed) == 0 {
		notes = append(notes, noRowIsOurs)
	}
	c := &comparer{bill: b, source: source, open: map[billedTo]*tally{}}
	c.Result = Result{Month: b.Month, TolerancePercent: DefaultTolerancePercent, Notes: notes}
	if b.TolerancePercent != nil {
		c.TolerancePercent = *b.TolerancePercent
	}
	for _, account := range b.accountsToCompare() {
		if err := c.addAccount(pricing.NewMonth(b.history, account, b.Month, b.now)); err != nil {
			return nil, err
		}
	}
	if err := c.finishTheRest(); err != nil {
		return nil, err
	}
	if len(c.Comparisons) == 0 {
		return nil, refusal.Invalid.Errorf("no pool has any cost in %s, and %s", b.Month, noRowIsOurs)
	}
	slices.SortFunc(c.Comparisons, func(x, y Comparison) int {
		return cmp.Or(x.Package.Compare(y.Package), x.Pool.Compare(y.Pool),
			cmp.Compare(x.Ours.Currency.Code, y.Ours.Currency.Code))
	})
	c.LeftOut = b.totalsLeftOut()
	return &c.Result, nil
}

const noRowIsOurs = "no row of the bill belongs to a pool: give each pool the bill's ResourceId as its vendor_id"

// accountsToCompare leaves out those in a currency in which the vendor bills no pool, since theirs is another bill.
func (b *Bill) accountsToCompare() []catalog.Key {
	currencies := map[string]bool{}
	for key := range b.billed {
		currencies[key.currencyCode] = true
	}
	return slices.DeleteFunc(b.history.ShownAccounts(), func(account catalog.Key) bool {
		isOtherCurrency := len(currencies) > 0 && !currencies[b.accounts[account].currency.Code]
		return isOtherCurrency || !b.wants(owner{}, account)
	})
}

// comparer goes through the pools in turn, since a large fleet's hours would not fit in memory together.
type comparer struct {
	Result
	bill   *Bill
	source Source
	// open has the tallies that may get more, as that of a pool which changes accounts does.
	open map[billedTo]*tally
}

func (c *comparer) tallyOf(its owner, account *accountTerms) *tally {
	key := billedTo{owner: its, currencyCode: account.currency.Code}
	if c.open[key] == nil {
		c.open[key] = newTally(key, account)
	}
	return c.open[key]
}

func (c *comparer) addAccount(month pricing.Month) error {
	addPool := func(items []*pricing.ItemBill, pool *pricing.PoolBill) error { return c.addPool(month, items, pool) }
	ours, err := month.BillInTurn(c.source.Charges, pricing.Hourly, addPool)
	if err != nil {
		return err
	}
	for _, item := range ours.Items {
		key := keyOfPackage(month, item)
		rows := c.bill.billed[key]
		switch {
		case item.Kind != rating.Package || rows == nil:
		case len(item.Draws) == 0:
			c.tallyOf(key.owner, rows.account).addUndrawn(item)
		default:
			delete(c.bill.billed, key) // Its pools have had their parts.
		}
	}
	return nil
}

func keyOfPackage(month pricing.Month, bought *pricing.ItemBill) billedTo {
	its := owner{account: month.Account.Name.Key, packageKey: bought.Name.Key}
	return billedTo{owner: its, currencyCode: month.Account.Currency.Code}
}

func (c *comparer) addPool(month pricing.Month, items []*pricing.ItemBill, bill *pricing.PoolBill) error {
	its := owner{pool: bill.Pool}
	if !c.bill.wants(its, month.Account.Name.Key) {
		return nil
	}
	t := c.tallyOf(its, c.bill.accounts[month.Account.Name.Key])
	t.addPool(month, bill)
	for _, item := range items {
		t.addDraw(item, c.bill.billed[keyOfPackage(month, item)])
	}
	changesAccounts := len(civil.Within(bill.Pool.Tenures, month.Whole)) > 1
	if changesAccounts {
		return nil
	}
	return c.finish(t)
}

// finishTheRest also takes what only the vendor bills.
func (c *comparer) finishTheRest() error {
	for key, rows := range c.bill.billed {
		c.tallyOf(key.owner, rows.account)
	}
	for key, t := range c.open {
		if key.pool == nil && c.bill.onlyPool != nil {
			continue
		}
		if err := c.finish(t); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparer) finish(t *tally) error {
	rows := c.bill.billed[t.billedTo]
	delete(c.bill.billed, t.billedTo)
	delete(c.open, t.billedTo)
	if rows == nil && t.ours.IsZero() && t.theirs.IsZero() {
		return nil
	}
	t.addRows(rows)
	result := Comparison{Zone: t.zone, Ours: t.ours, Theirs: t.theirs}
	result.Pool, result.Package = t.names(c.bill.history)
	allowed := new(big.Rat).Mul(t.ours.Rat(), c.TolerancePercent.Rat())
	allowed.Quo(allowed, big.NewRat(100, 1))
	result.BeyondTolerance = new(big.Rat).Abs(result.Difference().Rat()).Cmp(allowed) > 0

	result.Ranges = t.rangesBeyondOurRounding(result.BeyondTolerance)
	if len(result.Ranges) > 0 && t.pool != nil {
		if err := t.markAssumed(c.source.Hours, c.bill.now); err != nil {
			return err
		}
		result.Ranges = t.rangesBeyondOurRounding(result.BeyondTolerance)
	}
	c.Comparisons = append(c.Comparisons, result)
	return nil
}
