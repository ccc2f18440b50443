package console

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
)

// form is one edit of a pool. One without fields goes straight to its review.
type form struct {
	Heading, Intro string
	// Back is where the edit began, and ends.
	Back string
	// Deletes makes the button red.
	Deletes bool
	// Shared is true if the edit can reach other pools too.
	Shared bool
	Fields fields
	Upload *upload // or nil
	// rewrite returns the catalog's text with the edit made.
	rewrite func(text string) (string, error)
}

// formBuilder makes the form for what a visit's query names.
type formBuilder func(*poolEdit) (*form, error)

// editText returns a catalog's text after a change.
func editText(text string, change func(*yamlfile.Editor)) (string, error) {
	editor := yamlfile.Edit(text)
	change(editor)
	return editor.Text()
}

// changes gives the form its effect on the catalog, and returns it.
func (f *form) changes(change func(*yamlfile.Editor)) *form {
	f.rewrite = func(text string) (string, error) { return editText(text, change) }
	return f
}

// addsTo makes the form append its fields to a list.
func (f *form) addsTo(list yamlfile.Location) *form {
	return f.changes(func(editor *yamlfile.Editor) { f.Fields.addTo(editor, list) })
}

// updates makes the form set its fields in an item.
func (f *form) updates(item yamlfile.Location) *form {
	return f.changes(func(editor *yamlfile.Editor) { f.Fields.setIn(editor, item) })
}

// removes makes the form delete an item.
func (f *form) removes(item yamlfile.Location) *form {
	f.Deletes = true
	return f.changes(func(editor *yamlfile.Editor) { editor.Remove(item) })
}

// poolEdit is a visit to a form, with the pool and the catalog as the newest revision has them.
type poolEdit struct {
	*visit
	log         catalog.Log
	catalog     *catalog.Catalog
	pool        *catalog.Pool
	currency    catalog.Currency
	catalogText string
}

// startEdit reads what a form about the query's pool starts from.
func (v *visit) startEdit() (*poolEdit, error) {
	// The log comes first: if the catalog moves on after that, the base is stale and Apply refuses.
	log, err := revisions.Log(v.ctx, v.Ledger)
	if err != nil {
		return nil, err
	}
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return nil, err
	}
	pool := listedPool(history, v.nameKey("pool"))
	if pool == nil || len(log) == 0 {
		return nil, notFound("the catalog has no pool %s", catalog.Quote(v.query.Get("pool")))
	}
	text, err := revisions.YAML(v.ctx, v.Ledger, log.At(civil.Never).Number)
	if err != nil {
		return nil, err
	}
	currency := history.Account(pool.Account, v.now).Currency
	newest := history.At(civil.Never).Catalog
	return &poolEdit{visit: v, log: log, catalog: newest, pool: pool, currency: currency, catalogText: text}, nil
}

// poolLocation is where the pool stands in the catalog's text.
func (e *poolEdit) poolLocation() yamlfile.Location { return yamlfile.InPool(e.pool.Name.Text) }

// link leads to a page about the pool.
func (e *poolEdit) link(path string, pairs ...string) string {
	return href(path, append(pairs, "pool", e.pool.Name.Text)...)
}

// lacks is the error for a parameter that names no queue, policy, plan or schedule of the pool.
func (e *poolEdit) lacks(parameter string) error {
	name := catalog.Quote(e.query.Get(parameter))
	return notFound("pool %s has no %s %s", catalog.Quote(e.pool.Name.Text), parameter, name)
}

// showInherited gives a field the value that it inherits as its placeholder. If the catalog leaves the key out,
// the field is emptied, so that typing that same value counts as a change and writes it.
func (e *poolEdit) showInherited(f *field, item yamlfile.Location, inherited string) {
	f.Placeholder = inherited
	if f.Was == inherited && e.leavesOut(item.Key(f.Key)) {
		f.Was = ""
	}
}

// leavesOut reports whether the catalog's text lacks a key: then removing it changes nothing.
func (e *poolEdit) leavesOut(key yamlfile.Location) bool {
	untouched, err := editText(e.catalogText, func(*yamlfile.Editor) {})
	if err != nil {
		return false
	}
	removed, err := editText(e.catalogText, func(editor *yamlfile.Editor) { editor.Remove(key) })
	return err == nil && removed == untouched
}
