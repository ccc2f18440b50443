package rating

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Invoice is one account's bill for one month.
type Invoice struct {
	Account catalog.Account // as it stood at the month's end
	Month   civil.Month
	// Period is the month, up to the last whole minute if it is still running.
	Period civil.Span
	Lines  []Line

	Subtotal, Tax, Total Amount

	Chargeback []QueueCharge
	Teams      []TeamCharge
	Coverage   []PoolCoverage
}

// Line is what one pool is billed of one kind at one price.
type Line struct {
	Pool      catalog.Name
	Kind      Kind
	Quantity  *big.Rat // in the kind's unit
	UnitPrice catalog.Decimal
	Amount    Amount
}

// PoolCoverage says how well a pool was measured.
type PoolCoverage struct {
	Pool catalog.Name
	Coverage
	Unbilled MilliCUSeconds
}

// CUHours converts exactly.
func (q MilliCUSeconds) CUHours() *big.Rat { return big.NewRat(int64(q), 1000*civil.Hour) }

// Tallies returns a pool's rated hours or days in a span that lies in one of its tenures, in order.
type Tallies func(pool *catalog.Timeline, span civil.Span) ([]Tally, error)

// Draft makes an account's invoice for a month from what was rated up to now.
func Draft(history *catalog.History, account catalog.Key, month civil.Month, now civil.Instant, rated Tallies) (*Invoice, error) {
	whole := history.Account(account, now).Zone.Month(month)
	inv := &Invoice{Month: month, Period: civil.Span{From: whole.From, To: max(whole.From, min(whole.To, now.Floor(civil.Minute)))}}
	inv.Account = history.Account(account, min(whole.To-1, now))
	inv.Subtotal = Zero(inv.Account.Currency)
	for _, pool := range history.PoolsOf(account) {
		var tallies []Tally
		for _, tenure := range civil.Within(pool.Tenures, inv.Period) {
			if tenure.Account != account {
				continue
			}
			part, err := rated(pool, tenure.Clip(inv.Period))
			if err != nil {
				return nil, err
			}
			tallies = append(tallies, part...)
		}
		if len(tallies) > 0 {
			inv.addPool(pool, Sum(tallies), whole)
		}
	}
	inv.Teams = totalByTeam(inv.Chargeback)
	tax := new(big.Rat).Mul(inv.Subtotal.Rat(), inv.Account.TaxPercent.Rat())
	inv.Tax = Round(tax.Quo(tax, big.NewRat(100, 1)), inv.Account.Currency)
	inv.Total = inv.Subtotal.Plus(inv.Tax)
	return inv, nil
}

func (inv *Invoice) addPool(pool *catalog.Timeline, tally Tally, month civil.Span) {
	sum := Zero(inv.Account.Currency)
	for _, q := range tally.Quantities {
		quantity := big.NewRat(int64(q.Billed), 1000*q.Kind.unitSeconds(month))
		amount := Round(new(big.Rat).Mul(quantity, q.Price.Rat()), inv.Account.Currency)
		inv.Lines, sum = append(inv.Lines, Line{pool.Name, q.Kind, quantity, q.Price, amount}), sum.Plus(amount)
	}
	inv.Subtotal = inv.Subtotal.Plus(sum)
	inv.Chargeback = append(inv.Chargeback, chargeBack(pool, tally, sum)...)
	inv.Coverage = append(inv.Coverage, PoolCoverage{pool.Name, tally.Coverage, tally.Unbilled})
}

// Empty reports whether the invoice has nothing to bill or to report.
func (inv *Invoice) Empty() bool { return len(inv.Lines) == 0 && len(inv.Coverage) == 0 }
