package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/forms"
)

const maxFormBytes = 1 << 20

// visit is one request, with who made it.
type visit struct {
	*Server
	writer  http.ResponseWriter
	request *http.Request
	ctx     context.Context
	query   url.Values
	now     civil.Instant
	caller  *auth.Principal // nil on the way to signing in

	// typedBefore is what was posted from this page before the browser came back to it.
	typedBefore url.Values
	// redirectsToAnswer is true for a post whose page must have an address of its own.
	redirectsToAnswer bool
	// outcome is set once the visit has made its change.
	outcome *forms.Outcome
}

// handler answers a visit, or returns why it cannot.
type handler func(*visit) error

// serve gives a handler its visit, and shows its error as a page.
func (s *Server) serve(handle handler) http.Handler {
	return s.serveUpTo(maxFormBytes, parseForm, handle)
}

// serveUpTo is serve with another limit on the body, and another way to read it before the caller is known.
func (s *Server) serveUpTo(maxBodyBytes int64, parse func(*http.Request) error, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		ctx, cancel := workContext(r)
		defer cancel()
		v := &visit{Server: s, writer: w, request: r, ctx: ctx, query: r.URL.Query(), now: s.Ledger.Now()}
		if err := parse(r); err != nil {
			v.showFailure(failf(http.StatusBadRequest, "the request cannot be read: %w", err))
			return
		}
		if err := handle(v); err != nil {
			v.showFailure(err)
		}
	})
}

// workContext lets only its deadline end a post. A second click makes the browser drop the first request, whose work
// must still come to its end.
func workContext(r *http.Request) (context.Context, context.CancelFunc) {
	if r.Method != http.MethodPost {
		return context.WithCancel(r.Context())
	}
	lasting := context.WithoutCancel(r.Context())
	if deadline, ok := r.Context().Deadline(); ok {
		return context.WithDeadline(lasting, deadline)
	}
	return context.WithCancel(lasting)
}

// parseForm also reads a form with a file, so that its fields can be kept if the sign-in has ended. A stranger gains
// nothing by that: the body has the limit of any other form, and stays in memory.
func parseForm(r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return err
	}
	if err := r.ParseMultipartForm(maxFormBytes); !errors.Is(err, http.ErrNotMultipart) {
		return err
	}
	return nil
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

func (v *visit) isPost() bool { return v.request.Method == http.MethodPost }

// posted returns a value of the form that was sent.
func (v *visit) posted(key string) string { return v.request.PostForm.Get(key) }

func (v *visit) here() address { return address{Path: v.request.URL.Path, Query: v.query} }

func (v *visit) redirect(to string) error {
	http.Redirect(v.writer, v.request, to, http.StatusSeeOther)
	return nil
}

// nameKey returns the key of the pool, queue, plan or schedule that a parameter of the query names.
func (v *visit) nameKey(parameter string) catalog.Key {
	return catalog.NameOf(v.query.Get(parameter)).Key
}

// date reads a date from the query. Far-off ones are refused, since a plan is worked out up to them.
func (v *visit) date(parameter string, fallback civil.Date) (civil.Date, error) {
	const daysInACentury = 100 * 366
	text := v.query.Get(parameter)
	if text == "" {
		return fallback, nil
	}
	date, err := civil.ParseDate(text, civil.UnknownOrder)
	if err != nil {
		return 0, failf(http.StatusBadRequest, "the date %s %w", catalog.Quote(text), err)
	}
	if date < civil.UTC.Date(civil.Earliest) || date > civil.UTC.Date(v.now)+daysInACentury {
		return 0, failf(http.StatusBadRequest, "the date %s is before 1990, or over a century away", date)
	}
	return date, nil
}
