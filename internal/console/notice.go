package console

import (
	"net/http"
	"net/url"

	"poolmeter/internal/ledger/forms"
)

// A notice travels to the next page in a cookie, so that no address can claim what never happened.

const (
	noticeCookie  = "poolmeter_notice"
	noticeSeconds = 5 * 60
)

// finish ends a change that was made. It leads to a page, which shows the notice once.
func (v *visit) finish(next, notice string) error {
	v.outcome = &forms.Outcome{NextPage: next, Notice: notice}
	v.setCookie(&http.Cookie{Name: noticeCookie, Value: url.QueryEscape(notice), Path: "/", MaxAge: noticeSeconds})
	return v.redirect(v.backTo(next))
}

// takeNotice returns the notice of the change that led to this page, if one did.
func (v *visit) takeNotice() string {
	if v.isPost() || v.caller == nil {
		return ""
	}
	escaped, _ := v.takeCookie(noticeCookie, "/")
	notice, _ := url.QueryUnescape(escaped) // A damaged cookie gives no notice.
	return notice
}
