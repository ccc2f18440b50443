package invoice

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/typed"
	"poolmeter/internal/refusal"
)

// ParseTypedAmount is ParseAmount for what a person types into a form.
func (kind ManualKind) ParseTypedAmount(text string, in catalog.Currency) (*big.Rat, error) {
	number, err := typed.Amount.Plain(text, in)
	if err != nil {
		return nil, refusal.Invalid.Errorf("the amount %s %w", catalog.Quote(text), err)
	}
	return kind.ParseAmount(number)
}
