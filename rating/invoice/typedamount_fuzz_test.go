package invoice

import (
	"math/big"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
	"poolmeter/rating/money"
)

func FuzzTypedAmount(f *testing.F) {
	for _, typed := range []string{"120.5", " $1,234.50 ", "1.234,50 USD", "1’234.50", "1,200", "1.200", "１２０"} {
		f.Add(typed, uint8(2))
		f.Add(typed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, typed string, digits uint8) {
		currency := catalog.Currency{Code: "USD", Digits: int(digits % 5)}
		amount, err := Charge.ParseTypedAmount(typed, currency)
		if err != nil {
			if _, isRefusal := refusal.As(err); !isRefusal {
				t.Fatalf("this is no refusal: %v", err)
			}
			return
		}
		credit, err := Credit.ParseTypedAmount(typed, currency)
		if err != nil || amount.Sign() <= 0 || new(big.Rat).Neg(credit).Cmp(amount) != 0 {
			t.Fatalf("the charge is %v, and the credit %v, %v", amount, credit, err)
		}
		rounded := money.Round(amount, currency)
		again, err := Charge.ParseTypedAmount(rounded.String(), currency)
		if rounded.Rat().Sign() > 0 && (err != nil || again.Cmp(rounded.Rat()) != 0) {
			t.Fatalf("it is printed as %s, which reads as %v, %v", rounded, again, err)
		}
	})
}
