package reconcile

import (
	"strings"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
)

// ParseTolerance reads a percentage for a Request. An empty text gives nil, which stands for the default.
func ParseTolerance(text string) (*catalog.Decimal, error) {
	if text == "" {
		return nil, nil
	}
	percent, err := catalog.ParsePrice(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	if err != nil {
		return nil, refusal.Invalid.Errorf("%s %w", catalog.Quote(text), err)
	}
	return &percent, nil
}
