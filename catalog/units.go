package catalog

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
)

// CU counts whole compute units.
type CU int64

// MilliCU counts thousandths of a compute unit.
type MilliCU int64

// Milli converts to thousandths.
func (c CU) Milli() MilliCU { return MilliCU(c) * 1000 }

// Floor drops the fraction of a CU.
func (m MilliCU) Floor() CU { return CU(m / 1000) }

// String prints CUs with no trailing zeros.
func (m MilliCU) String() string { return trimZeros(fmt.Sprintf("%d.%03d", m/1000, m%1000)) }

// MarshalJSON writes CUs as an exact number.
func (m MilliCU) MarshalJSON() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalJSON is the reverse of MarshalJSON.
func (m *MilliCU) UnmarshalJSON(number []byte) error {
	cu, err := decimalUpTo(int64(MaxCU))(string(number))
	*m = MilliCU(cu / (DecimalOne / 1000))
	return err
}

// Decimal is a price, percentage or ratio, in ten-billionths.
type Decimal int64

// DecimalOne is 1 as a Decimal.
const DecimalOne Decimal = 10_000_000_000

// String prints the number with no trailing zeros.
func (d Decimal) String() string {
	return trimZeros(fmt.Sprintf("%d.%010d", d/DecimalOne, d%DecimalOne))
}

// Rat returns the exact value.
func (d Decimal) Rat() *big.Rat { return big.NewRat(int64(d), int64(DecimalOne)) }

func trimZeros(withPoint string) string {
	return strings.TrimSuffix(strings.TrimRight(withPoint, "0"), ".")
}

// Currency is an ISO 4217 code.
type Currency string

// Digits returns the number of decimals of the currency's minor unit.
func (c Currency) Digits() int {
	digits, _ := currency.GetDigits(string(c))
	return int(digits)
}

// ParseCurrency reads a code. Errors read on from the quoted text.
func ParseCurrency(text string) (Currency, error) {
	code := strings.ToUpper(text)
	if code == "" || !currency.IsValid(code) {
		return "", errors.New("is not an ISO 4217 currency code, such as USD or CNY")
	}
	return Currency(code), nil
}

// The short exponent keeps a number such as 1e999999999 from filling memory.
var plainNumber = regexp.MustCompile(`^[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][-+]?\d{1,2})?$`)

// ParseAmount reads an amount of money that a user typed, which may be negative.
func ParseAmount(text string) (*big.Rat, error) { return parseExact(text, -maxBudget, maxBudget) }

// parseExact reads a number from least to most.
func parseExact(text string, least, most int64) (*big.Rat, error) {
	if !plainNumber.MatchString(text) {
		return nil, errors.New("is not a number: write it like 1234.5, with no unit or thousands separator")
	}
	value, _ := new(big.Rat).SetString(text)
	if value.Cmp(big.NewRat(least, 1)) < 0 || value.Cmp(big.NewRat(most, 1)) > 0 {
		return nil, fmt.Errorf("is outside the range of %d to %d", least, most)
	}
	return value, nil
}

func wholeNumber[T ~int | ~int64](least, most T) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parseExact(text, int64(least), int64(most))
		if err != nil {
			return 0, err
		}
		if !value.IsInt() {
			return 0, errors.New("is not a whole number")
		}
		return T(value.Num().Int64()), nil
	}
}

func decimalUpTo(most int64) func(string) (Decimal, error) {
	return func(text string) (Decimal, error) {
		value, err := parseExact(text, 0, most)
		if err != nil {
			return 0, err
		}
		if !value.Mul(value, big.NewRat(int64(DecimalOne), 1)).IsInt() {
			return 0, errors.New("has more than 10 decimal places")
		}
		return Decimal(value.Num().Int64()), nil
	}
}
