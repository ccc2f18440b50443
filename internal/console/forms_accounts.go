package console

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/refusal"
	"poolmeter/scheduler"
)

// errNoCatalog is the answer of the forms that need a currency and a time zone to start from.
var errNoCatalog = notFound("there is no catalog yet; add a pool first")

// accountChoice offers the accounts, starting from the one with a key.
func (e *catalogEdit) accountChoice(chosen catalog.Key) *field {
	choice := &field{Key: "account", Label: "Account", Kind: choiceField}
	for _, account := range e.catalog.Accounts {
		choice.Options = append(choice.Options, account.Name.Text)
		if account.Name.Key == chosen {
			choice.Was = account.Name.Text
		}
	}
	return choice
}

func (e *catalogEdit) zoneField(inherited *civil.Zone) *field {
	return optionalText("timezone", settingLabel("timezone"), inherited.String(), "Such as Europe/Berlin.")
}

// samePricesField lets the user say that a change of currency only mends a mistake.
func samePricesField() *field {
	return &field{
		Key: "same_prices", Label: "If the currency changes", Kind: choiceField, Optional: true, Aside: true,
		Options:      []string{"yes"},
		OptionLabels: map[string]string{"": "Prices must change too", "yes": "Keep the numbers"},
	}
}

func allowSamePrices(choice *field) func(*revisions.ApplyRequest) {
	return func(request *revisions.ApplyRequest) { request.SamePrices = choice.Value != "" }
}

// askedAccount returns the account that the query names, and where it stands, or would, in the catalog's text.
func (e *catalogEdit) askedAccount() (*catalog.Account, yamlfile.Location, error) {
	if e.catalog == nil {
		return nil, nil, errNoCatalog
	}
	key := e.history.AccountKey(e.nameKey("account"))
	i := slices.IndexFunc(e.catalog.Accounts, func(account catalog.Account) bool { return account.Name.Key == key })
	if i < 0 {
		return nil, nil, notFound("the catalog has no account %s", catalog.Quote(e.query.Get("account")))
	}
	account := &e.catalog.Accounts[i]
	e.zone = account.Zone
	e.currency = account.Currency
	return account, yamlfile.Location{}.Item("accounts", account.Name.Text), nil
}

func accountLink(account *catalog.Account, path string) string {
	return href(path, "account", account.Name.Text)
}

// listing makes a form list its account first, since the default account exists without being listed.
func (e *catalogEdit) listing(account *catalog.Account, f *form) *form {
	if e.document.Has(yamlfile.Location{}.Item("accounts", account.Name.Text)) {
		return f
	}
	rewrite := f.rewrite
	f.rewrite = func(text string) (string, error) {
		listed, err := editText(text, func(editor *yamlfile.Editor) {
			name := yamlfile.Field{Key: "name", Value: yamlfile.Text(account.Name.Text)}
			editor.Add(yamlfile.Location{}.Key("accounts"), yamlfile.Fields(name).InBlock())
		})
		if err != nil {
			return "", err
		}
		return rewrite(listed)
	}
	return f
}

func (e *catalogEdit) accountFields() fields {
	budget := optionalNumber("budget", "Budget", "a month, before tax", "")
	return slices.Concat(fields{
		optionalText("currency", "Currency", e.catalog.Currency.Code, "Fixed once an invoice is closed."),
		e.zoneField(e.catalog.Zone),
		optionalNumber("tax_percent", "Tax", "%", "0"),
		budget,
		optionalNumber("scan_price", "Scan price", "per GiB", ""),
	}, partyFields("buyer", "Who its invoices are addressed to"))
}

// partyFields describe the seller or a buyer, under a heading.
func partyFields(section, heading string) fields {
	company := optionalText(section+"/name", "Company", "", "")
	company.Group = heading
	return fields{
		company,
		optionalText(section+"/tax_id", "Tax ID", "", ""),
		optionalText(section+"/email", "Email", "", ""),
		{Key: section + "/address", Label: "Address", Kind: linesField, Optional: true},
	}
}

// accountForm edits the account that the query names, or else adds one.
func accountForm(e *catalogEdit) (*form, error) {
	if e.catalog != nil && !e.query.Has("account") {
		return addAccountForm(e), nil
	}
	account, location, err := e.askedAccount()
	if err != nil {
		return nil, err
	}
	beginning, err := revisions.BeginningOfAccount(e.ctx, e.Ledger, account.Name.Text)
	if err != nil {
		return nil, err
	}
	samePrices := samePricesField()
	f := &form{
		Heading: "Edit account " + account.Name.Text,
		Back:    accountLink(account, "/settings/account"),
		Fields:  slices.Insert(e.accountFields(), 1, samePrices),
		dating:  newChangeDating(),
		adjust:  allowSamePrices(samePrices),
	}
	f.Fields.showFrom(e.document, location)
	f.dating.began = beginning.At
	if beginning.InSetup {
		f.dating.suggestBeginning("account", e.zone)
	}
	return e.listing(account, f.updates(location)), nil
}

func addAccountForm(e *catalogEdit) *form {
	name := nameField()
	f := &form{
		Heading: "Add an account",
		Intro:   "An account gets one invoice a month, for the pools that name it.",
		Back:    "/settings",
		Fields:  append(fields{name}, e.accountFields()...),
		dating:  newDating("When", "Counts from", "If empty, from now on, or from the beginning of its first pool."),
		next:    func() string { return href("/settings/account", "account", name.Value) },
	}
	f.dating.zoneIn = func(edited *catalog.Catalog) *civil.Zone {
		isNew := func(account catalog.Account) bool { return account.Name.Key == catalog.NameOf(name.Value).Key }
		return edited.Accounts[slices.IndexFunc(edited.Accounts, isNew)].Zone
	}
	return f.changes(func(editor *yamlfile.Editor) {
		editor.Add(yamlfile.Location{}.Key("accounts"), f.Fields.item().InBlock())
	})
}

func renameAccountForm(e *catalogEdit) (*form, error) {
	account, _, err := e.askedAccount()
	if err != nil {
		return nil, err
	}
	name := nameField()
	name.Was = account.Name.Text
	f := &form{
		Heading: "Rename account " + account.Name.Text,
		Intro:   renameIntro,
		Back:    accountLink(account, "/settings/account"),
		Fields:  fields{name},
		next:    func() string { return href("/settings/account", "account", name.Value) },
	}
	return f.changes(func(editor *yamlfile.Editor) { editor.RenameAccount(e.document, account.Name.Key, name.Value) }), nil
}

// checkCanEnd says what keeps an account from ending.
func (e *catalogEdit) checkCanEnd(account *catalog.Account) error {
	if account.Name.Key == catalog.DefaultAccount.Key {
		return refusal.Invalid.Errorf("this account takes the pools that name none, so it always exists; " +
			"its invoices stop once you have ended or moved its pools, and given its fees a last day")
	}
	var pools []string
	for _, pool := range e.catalog.Pools {
		if pool.Account == account.Name.Key {
			pools = append(pools, pool.Name.Text)
		}
	}
	if len(pools) > 0 {
		return refusal.Conflict.Errorf("account %s still has pools (%s); end them, or move them to another account",
			catalog.Quote(account.Name.Text), scheduler.Brief(pools))
	}
	return nil
}

func endAccountForm(e *catalogEdit) (*form, error) {
	account, location, err := e.askedAccount()
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "End account " + account.Name.Text,
		Intro:   "Its fees end, and its scans are no longer taken. Its invoices stay, and its packages run to their end.",
		Back:    accountLink(account, "/settings/account"),
		Verb:    "End the account",
		next:    func() string { return "/settings" },
	}
	if obstacle := e.checkCanEnd(account); obstacle != nil {
		f.rewrite = func(string) (string, error) { return "", obstacle }
		return f, nil //nolint:nilerr // The form shows the obstacle, in place of its button.
	}
	f.dating = newEndDating()
	f.Fields = fields{f.dating.field}
	return f.removes(location), nil
}

// contractList is the account's list of packages or fees. The newest counts for all time, so it takes no date.
func (e *catalogEdit) contractList(noun, intro string, all fields) (itemList, error) {
	account, location, err := e.askedAccount()
	if err != nil {
		return itemList{}, err
	}
	return itemList{
		Noun: noun, Parameter: noun, Parent: location, Key: noun + "s", IdentityKey: "name", account: account,
		Form: &form{Intro: intro, Back: accountLink(account, "/settings/account"), Fields: all},
	}, nil
}

func (e *catalogEdit) packages() (itemList, error) {
	intro := "Prepaid hours that renew each month. An edit counts for the past too, so keep a package after it has ended."
	return e.contractList("package", intro, fields{
		nameField(),
		{Key: "cu_hours", Label: "CU-hours", Unit: "a month", Kind: numberField},
		{Key: "price", Label: "Price", Unit: "a month", Kind: numberField},
		{Key: "from", Label: settingLabel("from"), Kind: dateField},
		{Key: "months", Label: "Months", Kind: numberField},
		{
			Key: "pools", Label: "Pools", Kind: namesField, Optional: true, Placeholder: "All of the account's",
			Hint: "Those that draw from it, one a line.",
		},
	})
}

func (e *catalogEdit) fees() (itemList, error) {
	intro := "A fixed amount a month. An edit counts for the past too: for a new amount, end it and add another."
	return e.contractList("fee", intro, fields{
		nameField(),
		{Key: "amount", Label: "Amount", Unit: "a month", Kind: numberField},
		{Key: "from", Label: settingLabel("from"), Kind: dateField},
		newLastDateField("until", settingLabel("until"), civil.NoEnd),
		{
			Key: "split", Label: "Split among teams", Kind: linesField, Optional: true, write: splitValue,
			plainPair:   plainWeight,
			Placeholder: string(catalog.SplitByCost),
			Hint:        `Either by-cost or evenly, or a line for each team with its weight, such as "bi: 2".`,
		},
	})
}

func splitValue(typed string) yamlfile.Value {
	if !strings.Contains(typed, ":") {
		return yamlfile.Text(typed)
	}
	var weights []yamlfile.Field
	for _, line := range lines(typed) {
		team, weight := cutPair(line)
		weights = append(weights, yamlfile.Field{Key: team, Value: yamlfile.Literal(weight)})
	}
	return yamlfile.Fields(weights...)
}
