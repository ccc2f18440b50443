package costs

import (
	"math/big"
	"testing"

	"poolmeter/catalog"
	"poolmeter/rating/money"
)

func TestCausesThatCancelOutLeaveNoCentInATotal(t *testing.T) {
	usd := catalog.Currency{Code: "USD", Digits: 2}
	result := Result{Query: Query{before: &Range{}}}
	for _, exact := range []exactCauses{
		{TeamChange: big.NewRat(1006, 1000), Use: big.NewRat(5, 1)},
		{TeamChange: big.NewRat(1006, 1000), Use: big.NewRat(5, 1)},
		{TeamChange: big.NewRat(-2012, 1000), Use: big.NewRat(5, 1)},
	} {
		change := money.Round(new(big.Rat).Add(exact[TeamChange], exact[Use]), usd)
		result.Rows = append(result.Rows, Row{Amount: change, Comparison: newComparison(money.Zero(usd), change, exact)})
	}
	causes := result.Totals()[0].Causes
	if len(causes) != 1 || causes[0].Cause != Use || causes[0].Amount.String() != "15.01" {
		t.Errorf("the total's causes are %v, want only a use of 15.01", causes)
	}
}

func TestASumOfCausesStaysSmall(t *testing.T) {
	sum := exactCauses{}
	for queue := range int64(1000) {
		sum.add(Use, big.NewRat(1, 1_000_003+queue))
	}
	if bits := sum[Use].Denom().BitLen(); bits > 64 {
		t.Errorf("the denominator has %d bits", bits)
	}
}
