package invoice

import (
	"strings"
	"testing"

	"poolmeter/catalog"
)

func TestAmountsAsPeopleTypeThem(t *testing.T) {
	dollars := catalog.Currency{Code: "USD", Digits: 2}
	for typed, want := range map[string]string{
		"120.5": "120.50", " $1,234.50 ": "1234.50", "1.234,50 USD": "1234.50", "1\u00a0234,5": "1234.50",
		"1’234.50": "1234.50", "12,5": "12.50", "1,200": "1200.00", "1.200.000": "1200000.00", "１２０": "120.00",
		"1,23,456": "123456.00", "0,50": "0.50",
		"1.200": "two ways", "€120": "not a number", "1,2,3": "not a number", "-5": "above zero", "": "not a number",
	} {
		amount, err := Charge.ParseTypedAmount(typed, dollars)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && amount.FloatString(2) != want {
			t.Errorf("%q gives %v and %v, want %s", typed, amount, err, want)
		}
	}
}
