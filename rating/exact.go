package rating

import (
	"math/big"

	"poolmeter/catalog/civil"
)

// Exact returns what the quantity costs in a month, before any rounding.
func (q Quantity) Exact(month civil.Span) *big.Rat {
	quantity := big.NewRat(int64(q.Billed), int64(q.Kind.pricedUnits(month)))
	return quantity.Mul(quantity, q.Price.Rat())
}
