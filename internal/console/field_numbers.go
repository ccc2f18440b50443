package console

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/typed"
	"poolmeter/catalog/yamlfile"
)

// readNumbers rewrites the numbers that were typed as the catalog's file has them.
func (e *catalogEdit) readNumbers(all fields) error {
	currency := e.currencyOf(all)
	var refused error
	for _, f := range all {
		if f.Value == f.Was {
			continue
		}
		plain, err := f.withPlainNumbers(currency)
		if err != nil {
			refused = f.refuse("%s: %v", f.Label, err)
			continue
		}
		f.Value = plain
	}
	return refused
}

// currencyOf returns the currency that a form chooses, by itself or by an account, or else that of what it edits.
func (e *catalogEdit) currencyOf(all fields) catalog.Currency {
	for _, f := range all {
		switch {
		case f.Key == "currency" && f.Value == "" && e.catalog != nil:
			return e.catalog.Currency
		case f.Key == "currency":
			chosen, _ := yamlfile.CurrentDefaults(e.history.Currencies()).Currency(f.Value) // The catalog refuses a bad one.
			return chosen
		case f.Key == "account":
			if key, err := e.history.FindAccount(f.Value); err == nil {
				return e.history.Account(key, e.now).Currency
			}
		}
	}
	return e.currency
}

func (f *field) withPlainNumbers(in catalog.Currency) (string, error) {
	if f.Kind == numberField {
		return plainNumber(typed.KindOf(f.Key), f.Value, in)
	}
	if f.plainPair == nil {
		return f.Value, nil
	}
	all := lines(f.Value)
	for i, line := range all {
		if !strings.Contains(line, ":") {
			continue
		}
		key, value := cutPair(line)
		key, value, err := f.plainPair(key, value, in)
		if err != nil {
			return "", err
		}
		all[i] = key + ": " + value
	}
	return strings.Join(all, "\n"), nil
}

func plainNumber(kind typed.Kind, text string, in catalog.Currency) (string, error) {
	plain, err := kind.Plain(text, in)
	if err != nil {
		return "", fmt.Errorf("%s %w", catalog.Quote(text), err)
	}
	return plain, nil
}

func plainTier(above, price string, in catalog.Currency) (string, string, error) {
	above, err := plainNumber(typed.Quantity, above, in)
	if err != nil {
		return "", "", err
	}
	price, err = plainNumber(typed.Price, price, in)
	return above, price, err
}

func plainWeight(team, weight string, in catalog.Currency) (string, string, error) {
	weight, err := plainNumber(typed.Ratio, weight, in)
	return team, weight, err
}

// parseTypedPrice reads a price that is no key of the catalog. Its error reads on from the price's name.
func parseTypedPrice(text string) (catalog.Decimal, error) {
	plain, err := typed.Price.Plain(text, catalog.Currency{})
	if err != nil {
		return 0, err
	}
	return catalog.ParsePrice(plain)
}

// parseTypedCUs is parseTypedPrice for one CU or more.
func parseTypedCUs(text string) (catalog.CU, error) {
	plain, err := typed.Quantity.Plain(text, catalog.Currency{})
	if err != nil {
		return 0, err
	}
	return catalog.ParseWhole(plain, 1, catalog.MaxCU)
}
