package console

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"

	"poolmeter/internal/ledger/forms"
)

// Each page of a form has a random ticket in its address, and posts to that address. What was typed there is kept under
// it, and a post is answered with a redirect to a page with a new ticket. So the browser's history holds only GETs,
// which never act, and Back finds each page as it was left. An equal post with the same ticket is a second click.

const ticketParameter = "ticket"

// withTickets serves a route that shows a form on a GET, and acts on a POST.
func withTickets(change handler) handler {
	return func(v *visit) error {
		hasTicket := v.query.Has(ticketParameter)
		isBrowser := strings.Contains(v.request.Header.Get("Accept"), "text/html")
		switch {
		case !hasTicket && !isBrowser:
			return change(v)
		case v.isPost():
			return v.takePost(change)
		case hasTicket:
			return v.showAsLeft(change)
		}
		v.query.Set(ticketParameter, rand.Text())
		v.noteOrigin()
		return v.redirect(v.request.URL.Path + "?" + v.query.Encode())
	}
}

// pageKey includes the author, so that an address which is passed on shows nothing of theirs.
func (v *visit) pageKey() forms.Key { return forms.KeyOf(v.caller.Author(), v.here().With()) }

func (v *visit) showAsLeft(change handler) error {
	if kept, found := v.takeKeptForm(); found {
		if err := forms.SaveTyped(v.ctx, v.Ledger, v.pageKey(), kept.Encode()); err != nil {
			return err
		}
	}
	left, err := forms.FindPage(v.ctx, v.Ledger, v.pageKey())
	if err != nil {
		return err
	}
	typed, err := url.ParseQuery(left.Typed)
	if err != nil {
		return err
	}
	// Only a page with fields leads on to a review, and what was typed into those is newer than the page.
	hasNewerFields := typed.Get("step") == "review"
	if left.Status != 0 && !hasNewerFields && !v.query.Has(keptParameter) {
		v.send(left.Status, left.HTML)
		return nil
	}
	if len(typed) > 0 {
		v.typedBefore = typed
	}
	return change(v)
}

// typedValues returns what was typed into this page's form, just now or on an earlier visit. It may be nil.
func (v *visit) typedValues() url.Values {
	if v.isPost() {
		return v.request.PostForm
	}
	return v.typedBefore
}

func (v *visit) takePost(change handler) error {
	values := v.request.PostForm.Encode()
	post := forms.KeyOf(v.caller.Author(), v.here().With(), values)
	canRepeat := v.query.Has(ticketParameter)
	if err := forms.SaveTyped(v.ctx, v.Ledger, v.pageKey(), values); err != nil {
		return err
	}
	v.query.Set(ticketParameter, rand.Text())
	v.redirectsToAnswer = true
	if !canRepeat {
		return change(v)
	}
	earlier, err := forms.Claim(v.ctx, v.Ledger, post)
	if err != nil {
		return err
	}
	if earlier != nil {
		return v.finish(earlier.NextPage, earlier.Notice)
	}
	defer func() {
		if err := forms.Settle(v.ctx, v.Ledger, post, v.outcome); err != nil {
			v.Log.Warn("cannot note the outcome of a form", "err", err)
		}
	}()
	return change(v)
}

// answer sends a page, or keeps it and redirects there.
func (v *visit) answer(status int, html []byte) error {
	// After a fault of the server, reloading should try again.
	if v.redirectsToAnswer && status < http.StatusInternalServerError {
		err := forms.SaveAnswer(v.ctx, v.Ledger, v.pageKey(), status, html)
		if err == nil {
			return v.redirect(v.here().With())
		}
		v.Log.Warn("cannot keep the page of a form", "err", err)
	}
	v.send(status, html)
	return nil
}
