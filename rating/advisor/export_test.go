package advisor

import (
	"flag"

	"poolmeter/catalog/civil"
	"poolmeter/rating/money"
)

// Seeds is shared with the package's external tests.
var Seeds = flag.Uint64("seeds", 6, "how many random inputs each property is tried on")

// CostWithForesight is the least that covering 99% of a span can cost the first pool.
func CostWithForesight(records *Records, span civil.Span) (money.Amount, error) {
	pool := records.History.Pools()[0]
	use, err := record(records, pool, civil.NewSet(span), accountCurrency(records.History, pool.Near(span.From).Account))
	if err != nil {
		return money.Amount{}, err
	}
	then := newContract(newWorld(records, records.History), pool, span)
	return newStudy(use, then, Request{CoverPercent: DefaultCoverPercent}).costWithForesight(span), nil
}
