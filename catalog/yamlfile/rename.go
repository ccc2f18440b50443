package yamlfile

import (
	"cmp"
	"slices"
	"strings"

	"poolmeter/catalog"
)

// Rename gives a pool or a queue of a file another name, and lists the one that it had under formerly.
func (e *Editor) Rename(file *Document, item Location, name string) {
	newKey := catalog.NameOf(name).Key
	names := strings.Split(file.Written(item.Key("formerly")), "\n")
	names = append(names, file.Written(item.Key("name")))
	names = slices.DeleteFunc(names, func(former string) bool {
		return former == "" || catalog.NameOf(former).Key == newKey
	})
	formerly := Value{}
	if len(names) > 0 {
		formerly = Texts(names...)
	}
	e.Set(item.Key("formerly"), formerly)
	e.Set(item.Key("name"), Text(name))
}

// RenameAccount gives an account of a file another name, in its pools too, and keeps its first one under formerly.
func (e *Editor) RenameAccount(file *Document, key catalog.Key, name string) {
	account := file.accountWithKey(key)
	if account == nil { // The default account exists without being listed.
		account = Location{}.Item("accounts", catalog.DefaultAccount.Text)
		e.Add(Location{}.Key("accounts"), Fields(Field{Key: "name", Value: Text(catalog.DefaultAccount.Text)}).InBlock())
	}
	formerly := Value{}
	if catalog.NameOf(name).Key != key {
		formerly = Texts(cmp.Or(file.firstNameOf(account), catalog.DefaultAccount.Text))
	}
	e.Set(account.Key("formerly"), formerly)
	e.Set(account.Key("name"), Text(name))

	was := catalog.NameOf(file.Written(account.Key("name"))).Key
	for _, pool := range file.Items(nil, "pools") {
		owner := catalog.NameOf(file.Written(pool.Key("account"))).Key
		if owner != "" && (owner == was || owner == key) {
			e.Set(pool.Key("account"), Text(name))
		}
	}
}

// withAccountNamesOf returns the file with the names that another gives its accounts, so that a pool of the other can
// stand in it.
func (d *Document) withAccountNamesOf(source *Document) (*Document, error) {
	own := map[catalog.Key]string{catalog.DefaultAccount.Key: catalog.DefaultAccount.Text}
	for _, account := range d.Items(nil, "accounts") {
		own[d.keyOf(account)] = d.Written(account.Key("name"))
	}
	editor := Edit(d.Text)
	isChanged := false
	for _, account := range source.Items(nil, "accounts") {
		key := source.keyOf(account)
		name := source.Written(account.Key("name"))
		if was, has := own[key]; has && catalog.NameOf(was).Key != catalog.NameOf(name).Key {
			editor.RenameAccount(d, key, name)
			isChanged = true
		}
	}
	if !isChanged {
		return d, nil
	}
	return d.edited(editor)
}

func (d *Document) firstNameOf(account Location) string {
	return cmp.Or(d.Written(account.Key("formerly")), d.Written(account.Key("name")))
}

func (d *Document) keyOf(account Location) catalog.Key {
	return catalog.NameOf(d.firstNameOf(account)).Key
}

// accountWithKey returns the place of an account, or nil if the file does not list it.
func (d *Document) accountWithKey(key catalog.Key) Location {
	for _, account := range d.Items(nil, "accounts") {
		if d.keyOf(account) == key {
			return account
		}
	}
	return nil
}

// keyOfAccountNamed takes what a pool has under account.
func (d *Document) keyOfAccountNamed(name string) catalog.Key {
	name = cmp.Or(name, catalog.DefaultAccount.Text)
	if account := (Location{}).Item("accounts", name); d.Has(account) {
		return d.keyOf(account)
	}
	return catalog.NameOf(name).Key
}
