package invoice

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
)

var (
	// As in 1,234.50, 1'234.50 and 1,23,456.
	groupedWithPoint = regexp.MustCompile(`^[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}(?:\.\d*)?$`)
	// As in 1.234,50, 1 234,50 and 12,5.
	groupedWithComma = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?$`)
	// As in 1.200, whose mark may be of either kind.
	oneMarkBeforeThree = regexp.MustCompile(`^[1-9]\d{0,2}([.,])\d{3}$`)
)

// ParseTypedAmount is ParseAmount for what a person types into a form: it may have a decimal comma, grouped
// thousands, and the currency's code or symbol.
func (kind ManualKind) ParseTypedAmount(text string, in catalog.Currency) (*big.Rat, error) {
	number := withoutCurrency(norm.NFKC.String(text), in)
	number = strings.ReplaceAll(number, "’", "'")
	if match := oneMarkBeforeThree.FindStringSubmatch(number); match != nil {
		// Only the way in which invoices print an amount is beyond doubt.
		usualMark := ","
		if in.Digits >= 3 {
			usualMark = "."
		}
		if match[1] != usualMark {
			return nil, refusal.Invalid.Errorf("the amount %s can be read in two ways; for thousands, write %s",
				catalog.Quote(text), strings.ReplaceAll(number, match[1], ""))
		}
		return kind.ParseAmount(strings.ReplaceAll(number, ",", ""))
	}
	switch {
	case groupedWithPoint.MatchString(number):
		number = strings.NewReplacer(",", "", "'", "", " ", "").Replace(number)
	case groupedWithComma.MatchString(number):
		number = strings.NewReplacer(".", "", "'", "", " ", "", ",", ".").Replace(number)
	}
	return kind.ParseAmount(number)
}

// withoutCurrency leaves the sign of any other currency, so that the amount is refused.
func withoutCurrency(text string, in catalog.Currency) string {
	signs := []string{in.Code, strings.ToLower(in.Code)}
	if unit, err := currency.ParseISO(in.Code); err == nil {
		signs = append(signs, fmt.Sprint(currency.Symbol(unit)), fmt.Sprint(currency.NarrowSymbol(unit)))
	}
	for _, sign := range signs {
		text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), sign), sign)
	}
	return strings.TrimSpace(text)
}
