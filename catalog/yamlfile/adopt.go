package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
)

// Blank returns the file with nothing but its currency and its time zone.
func (d *Document) Blank() (*Document, error) {
	editor := Edit(d.Text)
	for _, e := range entriesOf(d.root) {
		if key := e.key.Value; key != "currency" && key != "timezone" {
			editor.Remove(Location{}.Key(key))
		}
	}
	return d.edited(editor)
}

// Adopt returns the file with a pool as another file has it, in the place of the pool that has any of some names.
// The pool's account and the calendars come along, unless the file has them. It checks no rule.
func (d *Document) Adopt(source *Document, names []catalog.Name) (*Document, error) {
	editor := Edit(d.Text)
	from := source.poolNamed(names)
	pool := Value{source.find(from)}
	d.adoptAccount(editor, source, source.Written(from.Key("account")))
	for _, calendar := range source.Items(nil, "calendars") {
		if !d.Has(Location{}.Item("calendars", source.Written(calendar.Key("name")))) {
			editor.Add(Location{}.Key("calendars"), Value{source.find(calendar)})
		}
	}
	if place := d.poolNamed(names); place != nil {
		editor.Set(place, pool)
	} else {
		editor.Add(Location{}.Key("pools"), pool)
	}
	adopted, err := d.edited(editor)
	if err != nil {
		return nil, err
	}
	return adopted.withAccountNamesOf(source)
}

// poolNamed returns the place of the pool that has any of some names, or nil.
func (d *Document) poolNamed(names []catalog.Name) Location {
	i := slices.IndexFunc(names, func(name catalog.Name) bool { return d.Has(InPool(name.Text)) })
	if i < 0 {
		return nil
	}
	return InPool(names[i].Text)
}

// adoptAccount leaves out packages and fees: only the newest count, and they may name other pools.
func (d *Document) adoptAccount(editor *Editor, source *Document, name string) {
	key := source.keyOfAccountNamed(name)
	inSource := source.accountWithKey(key)
	// The default account exists unlisted, and other pools may be billed to it as it is.
	inUse := key == catalog.DefaultAccount.Key && len(d.Items(nil, "pools")) > 0
	if inUse || d.accountWithKey(key) != nil || inSource == nil {
		return
	}
	editor.Add(Location{}.Key("accounts"), Value{withMergedKeys(source.find(inSource))})
	account := Location{}.Item("accounts", source.Written(inSource.Key("name")))
	editor.Remove(account.Key("packages"))
	editor.Remove(account.Key("fees"))
}

// withMergedKeys returns a mapping in which the keys that came through "<<" are its own.
func withMergedKeys(node *yaml.Node) *yaml.Node {
	flat := &yaml.Node{Kind: yaml.MappingNode, Style: node.Style}
	for _, e := range entriesOf(node) {
		if _, has := lookUp(flat, e.key.Value); !has {
			flat.Content = append(flat.Content, e.key, e.value)
		}
	}
	return flat
}

// edited reads what an editor has made of the file.
func (d *Document) edited(editor *Editor) (*Document, error) {
	text, err := editor.Text()
	if err != nil {
		return nil, err
	}
	return Read(d.file, strings.NewReader(text))
}
