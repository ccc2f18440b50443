package console

import (
	"cmp"
	"net/http"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/questions"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
)

// This file has the forms that begin, rename and end a pool.

// sizingPage asks how a new pool is sized.
type sizingPage struct {
	frame
	Question questions.Question
	// Pool and From are what the link to this page suggests for the form.
	Pool, From string
}

func (v *visit) sizingPage(section, title string) sizingPage {
	return sizingPage{
		frame:    v.frame(section, title),
		Question: questions.Sizing,
		Pool:     v.query.Get("name"),
		From:     v.query.Get("from"),
	}
}

// addPool asks for the sizing on a page of its own, since the form depends on it.
func (v *visit) addPool() error {
	isAsked := func(choice questions.Choice) bool { return choice.Value == v.query.Get("sizing") }
	if !slices.ContainsFunc(questions.Sizing.Choices, isAsked) {
		return v.show(http.StatusOK, "sizing", v.sizingPage("settings", "Add a pool"))
	}
	return editCatalogWith(addPoolForm)(v)
}

// pageAfterAdding has the page on which a new pool of each sizing gets what it still lacks.
var pageAfterAdding = map[catalog.Sizing]string{
	catalog.ByQueues: "/queues",
	catalog.ByPlans:  "/plans",
	catalog.ByUsage:  "/queues",
}

func addPoolForm(e *catalogEdit) (*form, error) {
	sizing := catalog.Sizing(e.query.Get("sizing"))
	pool := fieldsOf(questions.Pool(sizing))
	name := pool[0]
	name.Was = e.query.Get("name")
	f := &form{Heading: "Add a pool", Back: "/settings"}
	var top fields
	if e.catalog == nil {
		f.Back = "/"
		top = fieldsOf(questions.Catalog)
		top[0].Group = "For all your pools"
		name.Group = "The pool"
	} else if len(e.catalog.Accounts) > 1 {
		account := e.accountChoice(likeliestAccount(e.catalog))
		account.Hint = "The prices are in its currency."
		pool = slices.Insert(pool, 1, account)
	}
	f.Fields = slices.Concat(top, pool)
	f.dating = newDating("When", questions.Begins.Label, questions.Begins.Hint)
	f.dating.Was = e.query.Get("from")
	f.dating.zoneIn = func(edited *catalog.Catalog) *civil.Zone { return edited.Pools[len(edited.Pools)-1].Zone }
	f.adjust = func(request *revisions.ApplyRequest) {
		if request.At != nil {
			request.BeginPool = name.Value
		}
	}
	f.next = func() string { return href(pageAfterAdding[sizing], "pool", name.Value) }
	f.rewrite = func(text string) (string, error) {
		return editText(cmp.Or(text, "currency:\ntimezone:\n"), func(editor *yamlfile.Editor) {
			for _, key := range top {
				editor.Set(yamlfile.Location{}.Key(key.Key), yamlfile.Text(key.Value))
			}
			sized := slices.Insert(slices.Clone(pool), 1, &field{Key: "sizing", Value: string(sizing)})
			editor.Add(yamlfile.Location{}.Key("pools"), sized.item().InBlock())
		})
	}
	return f, nil
}

// likeliestAccount is the one that a new pool is offered: that of the last pool, or else the first.
func likeliestAccount(c *catalog.Catalog) catalog.Key {
	if len(c.Pools) == 0 {
		return c.Accounts[0].Name.Key
	}
	return c.Pools[len(c.Pools)-1].Account
}

func fieldsOf(asked []questions.Question) fields {
	all := make(fields, len(asked))
	for i, q := range asked {
		all[i] = &field{
			Key: q.Key, Label: q.Label, Unit: q.Unit, Hint: q.Hint, Group: q.Group,
			Kind: textField, Optional: q.Optional, Was: q.Suggested, Placeholder: q.Default,
		}
		if q.Number {
			all[i].Kind = numberField
		}
	}
	return all
}

// backdatePoolForm makes a pool begin earlier: from the query's date, or else from its first usage.
func backdatePoolForm(e *poolEdit) (*form, error) {
	beginning, err := revisions.BeginningOf(e.ctx, e.Ledger, e.pool.Name.Text)
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "Backdate the pool",
		Intro:   "It will begin earlier, with the queues that it was set up with. Later changes keep their dates.",
		Back:    e.link("/pool"),
		dating:  newDating("", "Begins on", "It now begins at "+e.zone.Format(beginning.At)+"."),
		rewrite: func(text string) (string, error) { return text, nil },
		adjust: func(request *revisions.ApplyRequest) {
			request.Document = nil
			request.BeginPool = e.pool.Name.Text
		},
	}
	f.dating.Optional = false
	f.dating.Was = e.query.Get("from")
	if f.dating.Was == "" && beginning.HasEarlierUsage() {
		f.dating.Was = e.zone.Date(beginning.FirstFact).String()
	}
	if f.dating.Was == "" {
		f.Fields = fields{f.dating.field}
	}
	return f, nil
}

func endPoolForm(e *poolEdit) (*form, error) {
	beginning, err := revisions.BeginningOf(e.ctx, e.Ledger, e.pool.Name.Text)
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "End the pool",
		Intro:   "Its billing ends. Its past stays on the invoices, and its usage stays on record.",
		Back:    e.link("/pool/settings"),
		Verb:    "End the pool",
		dating:  newEndDating(),
		adjust:  func(request *revisions.ApplyRequest) { request.AllowRemove = true },
		next:    func() string { return "/settings" },
	}
	f.dating.began = beginning.At
	f.dating.beforeBeginning = "the pool began only on %s"
	f.Fields = fields{f.dating.field}
	return f.removes(e.poolLocation()), nil
}

func newEndDating() *dating {
	return newDating("", "No longer billed from", "If empty, from now on.")
}

const renameIntro = "The new name counts for the past too. " +
	"Closed invoices keep the old one, and files may still use it."

func renamePoolForm(e *poolEdit) (*form, error) {
	f := e.renameForm("the pool", e.poolLocation(), e.link("/pool/settings"))
	f.next = func() string { return href("/pool/settings", "pool", f.Fields[0].Value) }
	return f, nil
}

func renameQueueForm(e *poolEdit) (*form, error) {
	queue, location, err := e.askedQueue()
	if err != nil {
		return nil, err
	}
	return e.renameForm("queue "+queue.Name.Text, location, e.link("/queues")), nil
}

func (e *poolEdit) renameForm(subject string, item yamlfile.Location, back string) *form {
	f := &form{Heading: "Rename " + subject, Intro: renameIntro, Back: back, Undated: true, Fields: fields{nameField()}}
	f.Fields.showFrom(e.document, item)
	return f.changes(func(editor *yamlfile.Editor) { editor.Rename(e.document, item, f.Fields[0].Value) })
}
