// Package typed reads the numbers that a person types into a form or at a prompt. They may have a decimal comma,
// grouped thousands, and the sign of their currency or of a percentage.
package typed

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
)

// Kind says which sign a number may have, and whether three decimals are usual in it.
type Kind int

// The kinds of numbers.
const (
	Quantity Kind = iota
	Amount
	Price // of one unit
	Percentage
	Ratio
)

// KindOf returns the kind of number that a key of the catalog takes, such as subscription/price.
func KindOf(key string) Kind {
	switch {
	case key == "budget", key == "amount", key == "price": // A package's price is that of the whole.
		return Amount
	case strings.HasSuffix(key, "price"):
		return Price
	case strings.HasSuffix(key, "percent"):
		return Percentage
	case strings.HasSuffix(key, "ratio"):
		return Ratio
	}
	return Quantity
}

var (
	// As in 1,234.50, 1'234.50 and 1,23,456.
	groupedWithPoint = regexp.MustCompile(`^[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}(?:\.\d*)?$`)
	// As in 1.234,50, 1 234,50 and 12,5.
	groupedWithComma = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?$`)
	// As in 1.200, whose mark may be of either kind.
	oneMarkBeforeThree = regexp.MustCompile(`^([1-9]\d{0,2})([.,])(\d{3})$`)
)

// Plain rewrites a number as the catalog's parsers take it, and leaves it to them to refuse what is none.
// Its error reads on from the quoted text.
func (kind Kind) Plain(text string, in catalog.Currency) (string, error) {
	number := kind.withoutSign(norm.NFKC.String(text), in)
	number = strings.ReplaceAll(number, "’", "'")
	if match := oneMarkBeforeThree.FindStringSubmatch(number); match != nil {
		return kind.settleMark(match[1], match[2], match[3], in)
	}
	switch {
	case groupedWithPoint.MatchString(number):
		return strings.NewReplacer(",", "", "'", "", " ", "").Replace(number), nil
	case groupedWithComma.MatchString(number):
		return strings.NewReplacer(".", "", "'", "", " ", "", ",", ".").Replace(number), nil
	}
	return number, nil
}

// settleMark takes one mark before three digits only in the way in which invoices print such a number.
func (kind Kind) settleMark(before, mark, after string, in catalog.Currency) (string, error) {
	const twoWays = "can be read in two ways; for thousands, write %s"
	asThousands := before + after
	asDecimals := before + "." + after
	hasFewDecimals := kind == Quantity || kind == Amount && in.Digits < 3
	switch {
	case hasFewDecimals && mark == ",":
		return asThousands, nil
	case hasFewDecimals:
		return "", refusal.Invalid.Errorf(twoWays, asThousands)
	case mark == ".":
		return asDecimals, nil
	}
	return "", refusal.Invalid.Errorf(twoWays+", and for decimals %s", asThousands, asDecimals)
}

// withoutSign leaves any other sign, such as another currency's, so that the number is refused.
func (kind Kind) withoutSign(text string, in catalog.Currency) string {
	for _, sign := range kind.signs(in) {
		text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), sign), sign)
	}
	return strings.TrimSpace(text)
}

func (kind Kind) signs(in catalog.Currency) []string {
	if kind == Percentage {
		return []string{"%"}
	}
	if kind != Amount && kind != Price {
		return nil
	}
	signs := []string{in.Code, strings.ToLower(in.Code)}
	if unit, err := currency.ParseISO(in.Code); err == nil {
		signs = append(signs, fmt.Sprint(currency.Symbol(unit)), fmt.Sprint(currency.NarrowSymbol(unit)))
	}
	return signs
}
