package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/rating/impact"
)

// editPage shows a form, or the review of what it would do.
type editPage struct {
	frame
	*form
	Pool *catalog.Pool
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
}

// WithoutPool drops the pool's name from the start of a message, since the page has it.
func (p *editPage) WithoutPool(message string) string {
	pool := "pool " + catalog.Quote(p.Pool.Name.Text)
	message = strings.TrimPrefix(message, pool+", ")
	return strings.TrimPrefix(message, pool+": ")
}

// editWith takes a form through its steps: fill in, review, apply. The button that was pressed posts the next step.
func editWith(build formBuilder) handler {
	return func(v *visit) error {
		e, err := v.startEdit()
		if err != nil {
			return err
		}
		f, err := build(e)
		if err != nil {
			return err
		}
		typed := v.typedValues()
		for _, input := range f.Fields {
			input.Value = input.Was
			if typed != nil {
				input.read(typed)
			}
		}
		p := &editPage{frame: v.frame("overview", f.Heading), form: f, Pool: e.pool, Base: int64(len(e.log))}
		if f.Upload != nil && v.isPost() {
			if err := f.Upload.take(v.request); err != nil {
				return e.showRefusal(p, err)
			}
		}
		return e.takeStep(p, typed)
	}
}

func (e *poolEdit) takeStep(p *editPage, typed url.Values) error {
	if typed != nil && typed.Get("base") != strconv.FormatInt(p.Base, 10) {
		last := e.log[len(e.log)-1]
		p.Stale = fmt.Sprintf("Revision %d, by %s, was stored after this page was opened.", last.Number, last.Author)
	}
	wantsFields := !e.isPost() || e.posted("step") == "edit" || p.Stale != ""
	if wantsFields && len(p.Fields) > 0 {
		p.Fields[0].Focus = p.Stale == ""
		return e.showPage(p)
	}
	stored, err := e.reviewOrStore(p)
	if err != nil {
		return e.showRefusal(p, err)
	}
	if stored == nil {
		return e.showPage(p)
	}
	return e.finish(p.Back, fmt.Sprintf("Stored as revision %d.", stored.Number))
}

// reviewOrStore gives the page its review. If the user has agreed to that very review, it stores the revision.
// Otherwise it returns nil.
func (e *poolEdit) reviewOrStore(p *editPage) (*impact.Impact, error) {
	text, err := p.rewrite(e.catalogText)
	if err != nil {
		return nil, err
	}
	document, err := yamlfile.Read("the catalog", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	request := revisions.ApplyRequest{
		Document: document,
		Author:   e.caller.Author(),
		Via:      catalog.ViaConsole,
		Base:     &p.Base,
		DryRun:   true,
	}
	tried, err := revisions.Apply(e.ctx, e.Ledger, request)
	if err != nil {
		return nil, err
	}
	p.Review = newReview(text, tried, e.pool, p.Shared)

	agreedTo := e.posted("digest")
	if e.posted("step") != "apply" || agreedTo == "" || p.Stale != "" {
		return nil, nil
	}
	if agreedTo != p.Review.Digest {
		p.Outdated = true
		return nil, nil
	}
	request.DryRun = false
	return revisions.Apply(e.ctx, e.Ledger, request)
}

func (e *poolEdit) showPage(p *editPage) error {
	if p.Stale != "" || p.Outdated {
		return e.show(http.StatusConflict, "edit", p)
	}
	return e.show(http.StatusOK, "edit", p)
}

// showRefusal shows the form again, with the reason why the edit cannot be stored.
func (e *poolEdit) showRefusal(p *editPage, err error) error {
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
	} else {
		p.Problems = []string{wording.Message(err)}
	}
	return e.show(http.StatusUnprocessableEntity, "edit", p)
}

// placeProblems puts each broken rule beside its field, or else above the form.
func (p *editPage) placeProblems(broken *catalog.ProblemList) {
	for _, problem := range broken.Problems {
		message := p.WithoutPool(problem.Worded(wording))
		i := slices.IndexFunc(p.Fields, func(f *field) bool { return f.concerns(problem.Path) })
		if i < 0 {
			p.Problems = append(p.Problems, message)
		} else {
			p.Fields[i].Problems = append(p.Fields[i].Problems, message)
		}
	}
	for _, f := range p.Fields {
		if len(f.Problems) > 0 {
			f.Focus = true
			break
		}
	}
}
