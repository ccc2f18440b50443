package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/rating/impact"
)

// editPage shows a form, or the review of what it would do.
type editPage struct {
	frame
	*form
	// Pool is nil unless the form is about one.
	Pool *catalog.Pool
	Zone *civil.Zone
	// Base is the last revision that the user has seen.
	Base int64
	// Stale says which other revision came in between, if one did.
	Stale string
	// Problems are the broken rules that belong to no field.
	Problems []string
	// Review is set once the edit keeps every rule.
	Review *review
	// Outdated is true if the review differs from the one that the user agreed to.
	Outdated bool
	// before is the catalog without the edit.
	before *catalog.Catalog
}

// WithoutPool drops the pool's name from the start of a message, since the page has it.
func (p *editPage) WithoutPool(message string) string {
	if p.Pool == nil {
		return message
	}
	pool := "pool " + catalog.Quote(p.Pool.Name.Text)
	message = strings.TrimPrefix(message, pool+", ")
	return strings.TrimPrefix(message, pool+": ")
}

// editWith serves a form about the pool that the query names.
func editWith(build formBuilder) handler {
	return func(v *visit) error {
		e, err := v.startEdit()
		if err != nil {
			return err
		}
		f, err := e.formOrSuccessor(func() (*form, error) { return build(e) })
		if err != nil {
			return err
		}
		if f.done != "" {
			return v.finish(f.Back, f.done)
		}
		if err := e.dateEdit(f); err != nil {
			return err
		}
		return e.serveForm(f, "overview")
	}
}

// editCatalogWith serves a form about anything else in the catalog.
func editCatalogWith(build func(*catalogEdit) (*form, error)) handler {
	return func(v *visit) error {
		e, err := v.startCatalogEdit()
		if err != nil {
			return err
		}
		f, err := e.formOrSuccessor(func() (*form, error) { return build(e) })
		if err != nil {
			return err
		}
		return e.serveForm(f, "settings")
	}
}

// serveForm takes a form through its steps: fill in, review, apply. The button that was pressed posts the next step.
func (e *catalogEdit) serveForm(f *form, section string) error {
	f.Back = e.backTo(f.Back)
	typed := e.typedValues()
	if f.Gone != "" {
		typed = f.typedAnew(typed)
	}
	for _, input := range f.Inputs() {
		input.Value = input.Was
		if typed != nil {
			input.read(typed)
		}
	}
	p := &editPage{frame: e.frame(section, f.Heading), form: f, Pool: e.pool, Zone: e.zone, Base: int64(len(e.log))}
	p.before = e.catalog
	if f.Upload != nil && e.isPost() {
		if err := f.Upload.take(e.request); err != nil {
			return e.showRefusal(p, err)
		}
	}
	return e.takeStep(p, typed)
}

func (e *catalogEdit) takeStep(p *editPage, typed url.Values) error {
	if e.isPost() && len(e.log) > 0 && typed.Get("base") != strconv.FormatInt(p.Base, 10) {
		last := e.log[len(e.log)-1]
		p.Stale = fmt.Sprintf("Revision %d, by %s, was stored after this page was opened.", last.Number, last.Author)
	}
	// A form that has only a date shows that on request.
	beginsWithFields := len(p.Fields) > 0 && (!e.isPost() || p.Stale != "")
	if inputs := p.Inputs(); len(inputs) > 0 && (beginsWithFields || e.posted("step") == "edit") {
		inputs[0].Focus = p.Stale == ""
		return e.showPage(p)
	}
	stored, err := e.reviewOrStore(p)
	if err != nil {
		return e.showRefusal(p, err)
	}
	if stored == nil {
		return e.showPage(p)
	}
	next := p.Back
	if p.next != nil {
		next = p.next()
	}
	return e.finish(next, fmt.Sprintf("Stored as revision %d.", stored.Number))
}

// reviewOrStore gives the page its review. If the user has agreed to that very review, it stores the revision.
// Otherwise it returns nil.
func (e *catalogEdit) reviewOrStore(p *editPage) (*impact.Impact, error) {
	if err := e.readNumbers(p.Fields); err != nil {
		return nil, err
	}
	text, err := p.rewrite(e.catalogText)
	if err != nil {
		return nil, err
	}
	document, err := readCatalog(text)
	if err != nil {
		return nil, err
	}
	at, err := e.countsFrom(p.dating, document)
	if err != nil {
		return nil, err
	}
	request := revisions.ApplyRequest{
		Document:   document,
		At:         at,
		Carry:      at != nil,
		Author:     e.caller.Author(),
		Via:        catalog.ViaConsole,
		Base:       &p.Base,
		DryRun:     true,
		WithBilled: at != nil || p.Undated || e.pool == nil,
	}
	if p.adjust != nil {
		p.adjust(&request)
	}
	tried, err := revisions.Apply(e.ctx, e.Ledger, request)
	if err != nil {
		return nil, err
	}
	p.Review = newReview(text, tried, e.zone, e.pool)

	agreedTo := e.posted("digest")
	if e.posted("step") != "apply" || agreedTo == "" || p.Stale != "" {
		return nil, nil
	}
	if agreedTo != p.Review.Digest {
		p.Outdated = true
		return nil, nil
	}
	request.DryRun = false
	request.WithBilled = false
	return revisions.Apply(e.ctx, e.Ledger, request)
}

func (e *catalogEdit) showPage(p *editPage) error {
	if p.Stale != "" || p.Outdated {
		return e.show(http.StatusConflict, "edit", p)
	}
	return e.show(http.StatusOK, "edit", p)
}

// showRefusal shows the form again, with the reason why the edit cannot be stored.
func (e *catalogEdit) showRefusal(p *editPage, err error) error {
	if isServerFault(err) {
		return err
	}
	p.Review = nil
	if errors.Is(err, revisions.ErrStale) {
		p.Stale = "Another revision was stored a moment ago."
		return e.showPage(p)
	}
	if broken, ok := errors.AsType[*catalog.ProblemList](err); ok {
		p.placeProblems(broken)
	} else if !errors.Is(err, errInField) {
		p.Problems = []string{wording.Message(err)}
	}
	return e.show(http.StatusUnprocessableEntity, "edit", p)
}
