package fleet

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// This file keeps the cost counters that a Prometheus scrapes. It takes any fall for a restart, and it misses
// whatever a series has in its first sample. So a counter never falls, and starts at zero.
// Amounts are in ten-billionths of the account's currency.

// atZeroSeconds is how long a new counter stays at zero at least, so that a scrape sees it there.
const atZeroSeconds = 2 * civil.Minute

// CostCounters have the cost that has come in while one daemon has led.
type CostCounters struct {
	Leader   string                           `json:"leader"`
	Accounts map[catalog.Key]*AccountCounters `json:"accounts"`
}

// AccountCounters are those of one account.
type AccountCounters struct {
	Account  string `json:"account"`
	Currency string `json:"currency"`
	// FirstMonth is the earliest whose changes still count.
	FirstMonth civil.Month    `json:"first_month"`
	Counters   []*CostCounter `json:"counters"`
	// Surplus was counted for payers that no longer have any cost, and has not been set off yet.
	Surplus *big.Int `json:"surplus"`
}

// Payer is a team in a pool. Either may be empty.
type Payer struct {
	Pool string `json:"pool"`
	Team string `json:"team"`
}

// CostCounter is one series.
type CostCounter struct {
	Payer
	BeganAt int64 `json:"began_at"` // in Unix seconds
	// Counted is how much of the payer's cost since FirstMonth is accounted for.
	Counted *big.Int `json:"counted"`
	// Value is what a scrape gets. Waiting joins it once the counter has been at zero for long enough.
	Value   *big.Int `json:"value"`
	Waiting *big.Int `json:"waiting"`
}

// PayerCosts are what each payer of an account bears in some months.
type PayerCosts map[Payer]*big.Int

// Add adds to a payer's cost.
func (p PayerCosts) Add(payer Payer, cost *big.Int) { p[payer] = new(big.Int).Add(p.of(payer), cost) }

func (p PayerCosts) of(payer Payer) *big.Int { return cmp.Or(p[payer], new(big.Int)) }

// MonthReader returns the costs of one of an account's months.
type MonthReader func(civil.Month) (PayerCosts, error)

// KeepOnlyValues frees what a scrape does not need. The counters cannot be advanced afterwards.
func (c *CostCounters) KeepOnlyValues() {
	for _, account := range c.Accounts {
		for _, counter := range account.Counters {
			counter.Counted = nil
			counter.Waiting = nil
		}
	}
}

// HandTo starts the counters again at zero if the leader has changed. A Prometheus keeps each daemon's series apart,
// so a value that went on from the last leader's would be counted twice when that one leads again.
func (c *CostCounters) HandTo(leader string, now civil.Instant) {
	if c.Leader == leader {
		return
	}
	c.Leader = leader
	for _, account := range c.Accounts {
		for _, counter := range account.Counters {
			counter.Value = new(big.Int)
			counter.BeganAt = int64(now)
		}
	}
}

// Advance counts what an account's cost has risen by, in its running month and the one before.
// What an account has cost when it is first seen is the past, and is not counted.
func (c *CostCounters) Advance(account catalog.Account, now civil.Instant, read MonthReader) error {
	running := account.Zone.Date(now).Month()
	counters, known := c.Accounts[account.Name.Key]
	if known && counters.FirstMonth >= running {
		known = false // The clock was ahead.
	}
	if !known {
		counters = &AccountCounters{FirstMonth: running - 1, Surplus: new(big.Int)}
	}
	all := PayerCosts{}
	tooOld := PayerCosts{}
	for month := counters.FirstMonth; month <= running; month++ {
		costs, err := read(month)
		if err != nil {
			return err
		}
		for payer, cost := range costs {
			all.Add(payer, cost)
			if month < running-1 {
				tooOld.Add(payer, cost)
			}
		}
	}
	counters.Account = account.Name.Text
	counters.Currency = account.Currency.Code
	counters.follow(all, now)
	if known {
		counters.count(all)
	}
	for _, counter := range counters.Counters {
		if !known {
			counter.Counted.Set(all.of(counter.Payer))
		}
		counter.Counted.Sub(counter.Counted, tooOld.of(counter.Payer))
		counter.showWaiting(now)
	}
	counters.FirstMonth = max(counters.FirstMonth, running-1)
	if c.Accounts == nil {
		c.Accounts = map[catalog.Key]*AccountCounters{}
	}
	c.Accounts[account.Name.Key] = counters
	return nil
}

// follow leaves one counter for each payer that has costs.
func (a *AccountCounters) follow(costs PayerCosts, now civil.Instant) {
	newPayers := maps.Clone(costs)
	var kept []*CostCounter
	for _, counter := range a.Counters {
		if costs[counter.Payer] == nil {
			a.Surplus.Add(a.Surplus, counter.Counted)
			a.Surplus.Sub(a.Surplus, counter.Waiting) // No scrape has seen that.
			continue
		}
		kept = append(kept, counter)
		delete(newPayers, counter.Payer)
	}
	for payer := range newPayers {
		kept = append(kept, &CostCounter{
			Payer: payer, BeganAt: int64(now), Counted: new(big.Int), Value: new(big.Int), Waiting: new(big.Int),
		})
	}
	slices.SortFunc(kept, func(a, b *CostCounter) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Team, b.Team))
	})
	a.Counters = kept
}

// count raises the counters by no more than the account's whole cost has risen. So a cost that moves to another team
// is not counted twice, and one that is taken back holds the counters still until new cost has made up for it.
func (a *AccountCounters) count(costs PayerCosts) {
	allBehind := new(big.Int)
	allAhead := new(big.Int)
	for _, counter := range a.Counters {
		behind := counter.behind(costs)
		if behind.Sign() > 0 {
			allBehind.Add(allBehind, behind)
		} else {
			allAhead.Sub(allAhead, behind)
		}
	}
	if allBehind.Sign() == 0 {
		return
	}
	setOff := new(big.Int).Set(a.Surplus)
	if setOff.Cmp(allBehind) > 0 {
		setOff.Set(allBehind)
	}
	a.Surplus.Sub(a.Surplus, setOff)
	rise := new(big.Int).Sub(allBehind, setOff)
	rise.Sub(rise, allAhead)
	if rise.Sign() < 0 {
		rise.SetInt64(0)
	}
	for _, counter := range a.Counters {
		behind := counter.behind(costs)
		if behind.Sign() <= 0 {
			continue
		}
		ownRise := proportion(rise, behind, allBehind)
		counter.Waiting.Add(counter.Waiting, ownRise)
		counter.Counted.Add(counter.Counted, ownRise)
		counter.Counted.Add(counter.Counted, proportion(setOff, behind, allBehind))
	}
}

// behind is below zero if more has been counted than the payer now bears.
func (c *CostCounter) behind(costs PayerCosts) *big.Int {
	return new(big.Int).Sub(costs.of(c.Payer), c.Counted)
}

func (c *CostCounter) showWaiting(now civil.Instant) {
	c.BeganAt = min(c.BeganAt, int64(now)) // The clock may have been ahead.
	if int64(now)-c.BeganAt >= atZeroSeconds {
		c.Value.Add(c.Value, c.Waiting)
		c.Waiting.SetInt64(0)
	}
}

func proportion(amount, part, whole *big.Int) *big.Int {
	product := new(big.Int).Mul(amount, part)
	return product.Quo(product, whole)
}
