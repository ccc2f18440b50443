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

// askedItem returns the label and the place of the item that the query names.
func (e *catalogEdit) askedItem(list itemList) (string, yamlfile.Location, error) {
	items := e.document.Items(list.Parent, list.Key)
	identities := make([]string, len(items))
	for i, item := range items {
		identities[i] = e.document.Written(item.Key(list.IdentityKey))
	}
	labels := itemLabels(identities)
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
		return f.addsTo(list.Parent.Key(list.Key)), nil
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
