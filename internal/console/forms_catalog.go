package console

import (
	"poolmeter/catalog/questions"
	"poolmeter/catalog/yamlfile"
)

// This file has the forms for what belongs to no account or pool.

func (e *catalogEdit) teamList() (itemList, error) {
	if e.catalog == nil {
		return itemList{}, errNoCatalog
	}
	name := nameField()
	name.Hint = "As queues, fees and scans name it."
	return itemList{
		Noun: "team", Parameter: "team", Key: "teams", IdentityKey: "name",
		Form: &form{
			Intro: "List a team to give it a budget, or an address for its statements. Its costs do not depend on that.",
			Back:  "/settings",
			Fields: fields{
				name,
				optionalNumber("budget", "Budget", "a month, before tax", ""),
				optionalText("currency", "Currency", e.catalog.Currency.Code, "Of the budget."),
				optionalText("email", "Email", "", "Several may have commas between."),
			},
		},
	}, nil
}

func sellerFields() fields {
	return append(partyFields("seller", ""),
		&field{Key: "seller/payment", Label: "How to pay", Kind: linesField, Optional: true},
		optionalNumber("seller/due_days", "Due", "days after closing", ""))
}

func sellerForm(e *catalogEdit) (*form, error) {
	return e.topForm(&form{
		Heading: "Edit the seller",
		Intro:   "This stands on every invoice that is not closed yet.",
		Fields:  sellerFields(),
	})
}

func defaultsForm(e *catalogEdit) (*form, error) {
	samePrices := samePricesField()
	return e.topForm(&form{
		Heading: "Edit the currency and time zone",
		Intro:   "They count for each account that has none of its own, in all its open months.",
		Fields:  append(fieldsOf(questions.Catalog), samePrices),
		adjust:  allowSamePrices(samePrices),
	})
}

// topForm makes a form edit keys at the top of the catalog.
func (e *catalogEdit) topForm(f *form) (*form, error) {
	if e.catalog == nil {
		return nil, errNoCatalog
	}
	f.Back = "/settings"
	f.Fields.showFrom(e.document, yamlfile.Location{})
	return f.updates(yamlfile.Location{}), nil
}
