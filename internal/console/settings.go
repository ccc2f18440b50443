package console

import (
	"cmp"
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/questions"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
)

// The settings pages show the catalog by the same fields that edit it.

// settingsCard shows the fields of one form.
type settingsCard struct {
	ID, Heading string
	// Edit is empty for a reader.
	Edit   string
	Values []setting
}

// setting is a field as it stands. A value that the catalog leaves out is Inherited.
type setting struct {
	Label, Unit, Value string
	Inherited          bool
}

func settingOf(f *field) setting {
	s := setting{Label: f.Label, Unit: f.Unit, Value: cmp.Or(f.Was, f.Placeholder), Inherited: f.Was == ""}
	if f.Kind == choiceField {
		s.Value = f.OptionLabel(f.Was)
	}
	return s
}

// MayEditCatalog reports whether to offer the catalog's forms.
func (f frame) MayEditCatalog() bool { return f.Caller.May(auth.EditCatalog) }

// offered returns a link to a form, unless the caller may not use it.
func (v *visit) offered(link string) string {
	if !v.caller.May(auth.EditCatalog) {
		return ""
	}
	return link
}

func (v *visit) settingsCard(id, heading, editLink string, all fields) settingsCard {
	card := settingsCard{ID: id, Heading: heading, Edit: v.offered(editLink)}
	for _, f := range all {
		card.Values = append(card.Values, settingOf(f))
	}
	return card
}

// itemTable shows an itemList, with a column for each field.
type itemTable struct {
	ID, Heading, Noun, Intro string
	// Add is empty for a reader, and so are the links of the rows.
	Add     string
	Columns []setting
	Items   paged[itemRow]
}

type itemRow struct {
	Label, Edit, Delete string
	Values              []setting
}

// itemTable takes the pairs of the query that name the list's owner.
func (e *catalogEdit) itemTable(list itemList, owner ...string) itemTable {
	link := func(verb, label string) string {
		return e.offered(href("/"+verb+"/"+list.Parameter, append(slices.Clone(owner), list.Parameter, label)...))
	}
	table := itemTable{
		ID: list.Key, Heading: capital(list.Noun) + "s", Noun: list.Noun, Intro: list.Form.Intro, Add: link("edit", ""),
	}
	labels, items := e.itemsOf(list)
	rows := make([]itemRow, len(items))
	for i, label := range labels {
		list.Form.Fields.showFrom(e.document, items[i])
		values := e.settingsCard("", "", "", list.Form.Fields).Values
		rows[i] = itemRow{Label: label, Edit: link("edit", label), Delete: link("delete", label), Values: values}
		table.Columns = values
	}
	table.Items = pageOf(e.visit, list.Key, rowsPerSideList, rows)
	return table
}

type settingsPage struct {
	frame
	Pools            paged[poolSummary]
	Accounts         paged[accountSummary]
	Teams            itemTable
	Seller, Defaults settingsCard
}

type poolSummary struct {
	*catalog.Pool
	Owner catalog.Account
}

type accountSummary struct {
	catalog.Account
	BudgetText string
	PoolCount  int
}

func (v *visit) settings() error {
	e, err := v.startCatalogEdit()
	if err != nil {
		return err
	}
	if e.catalog == nil {
		return v.show(http.StatusOK, "welcome", v.sizingPage("settings", "Welcome"))
	}
	teams, err := e.teamList()
	if err != nil {
		return err
	}
	seller := sellerFields()
	defaults := fieldsOf(questions.Catalog)
	slices.Concat(seller, defaults).showFrom(e.document, nil)
	pools, accounts := e.summaries()
	return v.show(http.StatusOK, "settings", settingsPage{
		frame:    v.frame("settings", "Settings"),
		Pools:    pageOf(v, "pools", rowsPerSideList, pools),
		Accounts: pageOf(v, "accounts", rowsPerSideList, accounts),
		Teams:    e.itemTable(teams),
		Seller:   v.settingsCard("seller", "Seller", "/edit/seller", seller),
		Defaults: v.settingsCard("defaults", "Currency and time zone", "/edit/defaults", defaults),
	})
}

func (e *catalogEdit) summaries() ([]poolSummary, []accountSummary) {
	var pools []poolSummary
	poolCounts := map[catalog.Key]int{}
	for _, pool := range e.catalog.Pools {
		pools = append(pools, poolSummary{Pool: pool, Owner: e.history.Account(pool.Account, e.now)})
		poolCounts[pool.Account]++
	}
	var accounts []accountSummary
	for _, account := range e.catalog.Accounts {
		summary := accountSummary{Account: account, PoolCount: poolCounts[account.Name.Key]}
		if account.Budget != nil {
			summary.BudgetText = shortQuantity(account.Budget)
		}
		accounts = append(accounts, summary)
	}
	return pools, accounts
}

type accountSettingsPage struct {
	frame
	Name string
	// Rename and End are empty for a reader.
	Rename, End    string
	Details        settingsCard
	Packages, Fees itemTable
}

func (v *visit) accountSettings() error {
	e, err := v.startCatalogEdit()
	if err != nil {
		return err
	}
	account, location, err := e.askedAccount()
	if err != nil {
		return err
	}
	packages, err := e.packages()
	if err != nil {
		return err
	}
	fees, err := e.fees()
	if err != nil {
		return err
	}
	details := e.accountFields()
	details.showFrom(e.document, location)
	name := account.Name.Text
	p := accountSettingsPage{
		frame:    v.frame("settings", "Account "+name),
		Name:     name,
		Rename:   v.offered(accountLink(account, "/rename/account")),
		End:      v.offered(accountLink(account, "/end/account")),
		Details:  v.settingsCard("details", "Details", accountLink(account, "/edit/account"), details),
		Packages: e.itemTable(packages, "account", name),
		Fees:     e.itemTable(fees, "account", name),
	}
	return v.show(http.StatusOK, "account-settings", p)
}

type poolSettingsPage struct {
	poolFrame
	// Cards and DatedPrices are empty for a pool that has left the catalog.
	Cards       []settingsCard
	DatedPrices *itemTable
}

// Began is when the pool's life began, or nil if it has had none.
func (p poolFrame) Began() *report.Time {
	if len(p.plan.Life) == 0 {
		return nil
	}
	return new(p.Time(p.plan.Life[0].From))
}

func (v *visit) poolSettings() error {
	pool, err := v.poolFrame("Settings")
	if err != nil {
		return err
	}
	p := poolSettingsPage{poolFrame: pool}
	v.query.Set("pool", pool.Name) // The address may have a former name.
	if pool.isListed {
		if err := p.addSettings(v); err != nil {
			return err
		}
	}
	return v.show(http.StatusOK, "pool-settings", p)
}

func (p *poolSettingsPage) addSettings(v *visit) error {
	e, err := v.startEdit()
	if err != nil {
		return err
	}
	datedPrices, err := e.datedPrices()
	if err != nil {
		return err
	}
	subscription := e.subscriptionFields()
	onDemand := e.onDemandFields()
	e.showBilledPrices(slices.Concat(subscription, onDemand))
	p.Cards = []settingsCard{
		v.settingsCard("on-demand", "On demand, today", e.link("/edit/pool"), onDemand),
		v.settingsCard("subscription", "Subscription, today", e.link("/edit/pool"), subscription),
		v.settingsCard("details", "Details", e.link("/edit/pool/settings"), e.settingsFields()),
	}
	p.DatedPrices = new(e.itemTable(datedPrices, "pool", p.Name))
	return nil
}
