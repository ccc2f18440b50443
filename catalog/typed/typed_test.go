package typed

import (
	"strings"
	"testing"

	"poolmeter/catalog"
)

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	euros := catalog.Currency{Code: "EUR", Digits: 2}
	const refused = "two ways"
	for key, cases := range map[string]map[string]string{
		"on_demand_price": {"0,057": "0.057", "0,057 €": "0.057", "2.125": "2.125", "2,125": refused, "$2": "$2"},
		"budget":          {"1,200": "1200", "1.200": refused, "1.200,50 EUR": "1200.50", "5%": "5%"},
		"tax_percent":     {"7,7 %": "7.7", "8.875": "8.875", "8,875": refused},
		"max_cu":          {"1,024": "1024", "1 024": "1024", "1.024": refused, "€16": "€16"},
		"elastic_ratio":   {"1,5": "1.5", "50%": "50%"},
	} {
		for text, want := range cases {
			got, err := KindOf(key).Plain(text, euros)
			if err != nil && (want != refused || !strings.Contains(err.Error(), want)) || err == nil && got != want {
				t.Errorf("%s: %q gives %q and %v, want %s", key, text, got, err, want)
			}
		}
	}
}
