package yamlfile

import (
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

// WithAccountRenamed returns the file with another name for an account, in its pools too.
func (d *Document) WithAccountRenamed(from catalog.Name, to string) (*Document, error) {
	account := Location{}.Item("accounts", from.Text)
	if !d.Has(account) {
		return d, nil
	}
	editor := Edit(d.Text)
	editor.Set(account.Key("name"), Text(to))
	for _, pool := range d.Items(nil, "pools") {
		if catalog.NameOf(d.Written(pool.Key("account"))).Key == from.Key {
			editor.Set(pool.Key("account"), Text(to))
		}
	}
	return d.edited(editor)
}
