package console

import (
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
)

// itemList is a list of the catalog whose items are added, edited and deleted by the same three forms.
type itemList struct {
	// Noun is what one item is called, and Parameter is the part of a query that names one.
	Noun, Parameter string
	// Parent and Key say where the list stands, and IdentityKey which key tells its items apart.
	Parent           yamlfile.Location
	Key, IdentityKey string
	// Form has what the three forms share, with all of an item's fields.
	Form *form
	// account is the list's owner, if that is one.
	account *catalog.Account
}

// itemLabels returns what tells each item of a list from the others. Unlike its place, that outlasts other edits.
func itemLabels(identities []string) []string {
	labels := make([]string, len(identities))
	seen := map[string]int{}
	for i, identity := range identities {
		seen[identity]++
		labels[i] = identity
		if seen[identity] > 1 {
			labels[i] = fmt.Sprintf("%s (%d)", identity, seen[identity])
		}
	}
	return labels
}

// itemsOf returns the labels and the places of a list's items.
func (e *catalogEdit) itemsOf(list itemList) (labels []string, items []yamlfile.Location) {
	items = e.document.Items(list.Parent, list.Key)
	identities := make([]string, len(items))
	for i, item := range items {
		identities[i] = e.document.Written(item.Key(list.IdentityKey))
	}
	return itemLabels(identities), items
}

// askedItem returns the label and the place of the item that the query names.
func (e *catalogEdit) askedItem(list itemList) (string, yamlfile.Location, error) {
	labels, items := e.itemsOf(list)
	asked := e.nameKey(list.Parameter)
	i := slices.IndexFunc(labels, func(label string) bool { return catalog.NameOf(label).Key == asked })
	if i < 0 {
		name := catalog.Quote(e.query.Get(list.Parameter))
		return "", nil, noSuchItem(list.Parameter, "the catalog has no %s %s", list.Noun, name)
	}
	return labels[i], items[i], nil
}

// itemForm edits the item that the query names, or else adds one.
func (e *catalogEdit) itemForm(list itemList) (*form, error) {
	f := list.Form
	if !e.query.Has(list.Parameter) {
		f.Heading = "Add a " + list.Noun
		f.addsTo(list.Parent.Key(list.Key))
		if list.account != nil {
			return e.listing(list.account, f), nil
		}
		return f, nil
	}
	label, item, err := e.askedItem(list)
	if err != nil {
		return nil, err
	}
	f.Heading = "Edit " + list.Noun + " " + label
	f.Fields.showFrom(e.document, item)
	return f.updates(item), nil
}

func (e *catalogEdit) deleteItemForm(list itemList) (*form, error) {
	label, item, err := e.askedItem(list)
	if err != nil {
		return nil, err
	}
	f := list.Form
	f.Heading = "Delete " + list.Noun + " " + label
	f.Intro = ""
	f.Fields = nil
	return f.removes(item), nil
}

// itemEdit is a visit to a form about the catalog, or about a pool.
type itemEdit interface {
	itemForm(itemList) (*form, error)
	deleteItemForm(itemList) (*form, error)
}

// editItemOf makes the form that adds and edits the items of a list.
func editItemOf[E itemEdit](find func(E) (itemList, error)) func(E) (*form, error) {
	return func(e E) (*form, error) {
		list, err := find(e)
		if err != nil {
			return nil, err
		}
		return e.itemForm(list)
	}
}

// deleteItemOf makes the form that deletes them.
func deleteItemOf[E itemEdit](find func(E) (itemList, error)) func(E) (*form, error) {
	return func(e E) (*form, error) {
		list, err := find(e)
		if err != nil {
			return nil, err
		}
		return e.deleteItemForm(list)
	}
}
