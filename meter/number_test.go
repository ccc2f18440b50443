package meter

import (
	"math/big"
	"testing"
)

var numberCases = map[string]string{
	"12": "12", "+12.": "12", ".5": "0.5", "007": "7", "-0.0": "0", "1.25e1": "12.5", "5E-4": "0.001", "1e-300": "0",
	"0.0005": "0.001", "0.00049999": "0", "1.0005": "1.001", "2.9995": "3", "1000000.0004": "1000000",
	"1000000.0005": "is above the limit of 1000000 CUs", "1e300": "is above the limit of 1000000 CUs",
	"-1": "is negative", "-0.0001": "is negative",
	"NaN": "is not a number", "+Inf": "is not a number", "": "is not a number", ".": "is not a number",
	"1e": "is not a number", "0x10": "is not a number", "1.2.3": "is not a number",
}

func TestParseCURoundsHalfUp(t *testing.T) {
	for text, want := range numberCases {
		cu, err := ParseCU(text)
		got := cu.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("ParseCU(%q) gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParseCU(f *testing.F) {
	for text := range numberCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cu, err := ParseCU(text)
		if err != nil {
			return
		}
		exact, ok := new(big.Rat).SetString(text)
		if !ok || exact.FloatString(3) != big.NewRat(int64(cu), 1000).FloatString(3) {
			t.Fatalf("%q gives %s, but math/big reads %v", text, cu, exact)
		}
	})
}
