package console

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
)

// form is one edit of the catalog. One without fields goes straight to its review.
type form struct {
	Heading, Intro string
	// Back is where the edit began, and ends.
	Back string
	// Reasons are shown with the review. The first says most.
	Reasons []string
	// Deletes makes the button red.
	Deletes bool
	// Verb, if set, is what that button says.
	Verb   string
	Fields fields
	Upload *upload // or nil
	// Undated is true for an edit that acts on dates of its own, or for all time.
	Undated bool
	// dating, if set, lets the edit count from an earlier date. Every form about a pool gets one, unless it is Undated.
	dating *dating
	// addsQueue is true for the form that does.
	addsQueue bool
	// neverSetsUp is true for an edit that marks a moment, and so counts from now even in a pool that is being set up.
	neverSetsUp bool
	// firstDate, if set, is the field with a new item's own first date.
	firstDate *field
	// adjust, if set, gives the request the options that the edit needs.
	adjust func(*revisions.ApplyRequest)
	// next, if set, returns where the edit ends instead of Back.
	next func() string
	// done is the notice to go back with at once, if nothing is left to edit.
	done string
	// Gone is set if the edited item, called goneName, is no longer there, so that the form adds it instead.
	Gone, goneName string
	// rewrite returns the catalog's text with the edit made.
	rewrite func(text string) (string, error)
}

// formBuilder makes the form for what a visit's query names.
type formBuilder func(*poolEdit) (*form, error)

// Inputs are the fields, and the date from which they count.
func (f *form) Inputs() fields {
	if f.dating == nil || slices.Contains(f.Fields, f.dating.field) {
		return f.Fields
	}
	return append(slices.Clone(f.Fields), f.dating.field)
}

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

// catalogEdit is a visit to a form, with the catalog as the newest revision has it.
type catalogEdit struct {
	*visit
	log     catalog.Log
	history *catalog.History
	// catalog and document are nil in an empty ledger.
	catalog     *catalog.Catalog
	document    *yamlfile.Document
	catalogText string
	// pool is nil unless the form is about one.
	pool *catalog.Pool
	// zone is the clock of the page.
	zone *civil.Zone
	// currency is that of the edited pool or account, or else the catalog's.
	currency catalog.Currency
}

// startCatalogEdit reads what a form starts from.
func (v *visit) startCatalogEdit() (*catalogEdit, error) {
	// The log comes first: if the catalog moves on after that, the base is stale and Apply refuses.
	log, err := revisions.Log(v.ctx, v.Ledger)
	if err != nil {
		return nil, err
	}
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return nil, err
	}
	e := &catalogEdit{visit: v, log: log, history: history, zone: history.Zone()}
	if len(log) == 0 {
		return e, nil
	}
	e.catalog = history.At(civil.Never).Catalog
	e.currency = e.catalog.Currency
	e.catalogText, err = revisions.YAML(v.ctx, v.Ledger, log.At(civil.Never).Number)
	if err != nil {
		return nil, err
	}
	e.document, err = readCatalog(e.catalogText)
	return e, err
}

// catalogFile is what messages call the edited catalog.
const catalogFile = "the catalog"

func readCatalog(text string) (*yamlfile.Document, error) {
	return yamlfile.Read(catalogFile, strings.NewReader(text))
}

// poolEdit is a visit to a form about a pool.
type poolEdit struct {
	*catalogEdit
}

// startEdit reads what a form about the query's pool starts from.
func (v *visit) startEdit() (*poolEdit, error) {
	e, err := v.startCatalogEdit()
	if err != nil {
		return nil, err
	}
	e.pool = listedPool(e.history, v.nameKey("pool"))
	if e.pool == nil || len(e.log) == 0 {
		return nil, notFound("the catalog has no pool %s", catalog.Quote(v.query.Get("pool")))
	}
	e.zone = e.pool.Zone
	e.currency = e.history.Account(e.pool.Account, v.now).Currency
	return &poolEdit{catalogEdit: e}, nil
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
	return noSuchItem(parameter, "pool %s has no %s %s", catalog.Quote(e.pool.Name.Text), parameter, name)
}

// showInherited gives a field the value that it inherits as its placeholder. If the catalog leaves the key out,
// the field is emptied, so that typing that same value counts as a change and writes it.
func (e *poolEdit) showInherited(f *field, item yamlfile.Location, inherited string) {
	f.Placeholder = inherited
	if f.Was == inherited && !e.document.Has(item.Key(f.Key)) {
		f.Was = ""
	}
}
