package catalog

import "poolmeter/catalog/civil"

// A renamed account keeps the key of its first name, under which its invoices, scans and manual lines are stored.
// So only text that a user gave needs translating.

// accountNames says which account has or had each name.
type accountNames struct {
	// owners has, by the key of a name, the key of the first account that took it.
	owners map[Key]Key
	// renamed has, by its key, the current name of each account that has had several.
	renamed map[Key]Name
}

// findAccountNames takes all revisions in the order made, and those that stand by time.
// A superseded one counts too, since a token may be limited to a name that only it has.
func findAccountNames(made, standing []Revision) accountNames {
	names := accountNames{owners: map[Key]Key{}, renamed: map[Key]Name{}}
	for _, revision := range made {
		for _, account := range revision.Catalog.Accounts {
			names.claim(account.Name)
		}
	}
	for _, revision := range standing {
		for _, account := range revision.Catalog.Accounts {
			if _, isRenamed := names.renamed[account.Name.Key]; isRenamed {
				names.renamed[account.Name.Key] = account.Name
			}
		}
	}
	return names
}

func (n accountNames) claim(account Name) {
	written := NameOf(account.Text).Key
	for _, name := range []Key{account.Key, written} {
		if n.owners[name] == "" {
			n.owners[name] = account.Key
		}
	}
	if written != account.Key {
		n.renamed[account.Key] = account
	}
}

// current returns the accounts with their current names.
func (n accountNames) current(accounts []Account) []Account {
	if len(n.renamed) == 0 {
		return accounts
	}
	named := make([]Account, len(accounts))
	for i, account := range accounts {
		if name, isRenamed := n.renamed[account.Name.Key]; isRenamed {
			account.Name = name
		}
		named[i] = account
	}
	return named
}

// check reports the accounts of a catalog that take a name of another.
func (n accountNames) check(top Place, c *Catalog) {
	for i, account := range c.Accounts {
		at := top.Item("accounts", i, "account", account.Name)
		written := NameOf(account.Name.Text).Key
		switch owner := n.owners[account.Name.Key]; {
		case owner != account.Name.Key:
			at.Report("name", "%s is a name of the account that was first called %s; "+
				"if this is that account, it needs that first name under formerly",
				Quote(string(account.Name.Key)), Quote(string(owner)))
		case n.owners[written] != account.Name.Key:
			at.Report("name", "another account has or had the name %s", Quote(account.Name.Text))
		}
	}
}

// AccountKey returns the key of the account that has or had a name. An unknown name stays as it is.
func (h *History) AccountKey(name Key) Key {
	if owner, isKnown := h.renames.accounts.owners[name]; isKnown {
		return owner
	}
	return name
}

// AccountName returns what the account with a key is called now. An unknown key stays as it is.
func (h *History) AccountName(key Key) string {
	if !h.HasAccount(key) {
		return string(key)
	}
	return h.Account(key, civil.Never).Name.Text
}
