package console

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/signon"
)

const (
	// attemptCookie is followed by the attempt's state, so that several tabs can sign on at once.
	attemptCookie = "poolmeter_signon_"
	// attemptSeconds is how long a person may take at the provider.
	attemptSeconds = 15 * civil.Minute
	// maxNextBytes keeps the attempt's cookie within what browsers store.
	maxNextBytes = 2000
)

var errNoSignOn = notFound("single sign-on is not set up")

// provider returns nil if there is no single sign-on.
func (s *Server) provider() *signon.Provider {
	if s.SignOn == nil {
		return nil
	}
	return s.SignOn()
}

// signOnLink is "" without single sign-on. It is a link and not a form, since the content security policy lets no form
// lead to another site. It has the configured host, so that the cookie is set where the provider returns to.
func (v *visit) signOnLink(next string) string {
	provider := v.provider()
	if provider == nil {
		return ""
	}
	return provider.ConsoleURL() + href("/signon", "next", next)
}

func (v *visit) beginSignOn() error {
	provider := v.provider()
	if provider == nil {
		return errNoSignOn
	}
	next := localPath(v.query.Get("next"))
	if len(url.QueryEscape(next)) > maxNextBytes {
		next = "/"
	}
	attempt := signon.Attempt(rand.Text())
	providersPage, err := provider.Begin(v.ctx, attempt)
	if err != nil {
		return v.refuseSignOn(next, err)
	}
	v.setCookie(&http.Cookie{
		Name:   attemptCookie + attempt.State(),
		Value:  url.Values{"attempt": {string(attempt)}, "next": {next}}.Encode(),
		Path:   signon.CallbackPath,
		MaxAge: attemptSeconds,
	})
	return v.redirect(providersPage)
}

// takeAttempt returns the sign-on that this browser began with the query's state. It can be taken once.
func (v *visit) takeAttempt() (attempt signon.Attempt, next string, found bool) {
	state := v.query.Get("state")
	value, found := v.takeCookie(attemptCookie+state, signon.CallbackPath)
	parts, err := url.ParseQuery(value)
	attempt = signon.Attempt(parts.Get("attempt"))
	return attempt, localPath(parts.Get("next")), found && err == nil && attempt.State() == state
}

func (v *visit) finishSignOn() error {
	provider := v.provider()
	if provider == nil {
		return errNoSignOn
	}
	attempt, next, found := v.takeAttempt()
	if !found {
		const reason = "this sign-on was not begun in this browser, was used already, or took too long; sign in again"
		return v.refuseSignOn("/", &signon.Failure{Reason: reason})
	}
	if v.query.Has("error") {
		return v.refuseSignOn(next, &signon.Failure{
			Reason: "the provider did not sign you in; the daemon's log has its reason",
			Detail: errors.New(v.query.Get("error") + ": " + v.query.Get("error_description")),
		})
	}
	person, err := provider.Finish(v.ctx, attempt, v.query.Get("code"))
	if err != nil {
		return v.refuseSignOn(next, err)
	}
	secret, err := auth.SignInPerson(v.ctx, v.Ledger, person, provider.Rules())
	if errors.Is(err, auth.ErrNoGroup) {
		v.Log.Warn("someone in no mapped group was refused", "login", person.Login, "groups", person.Groups)
		return v.refuseSignOn(next, &signon.Failure{Reason: err.Error()})
	}
	if err != nil {
		return err
	}
	v.Log.Info("signed on", "login", person.Login)
	v.setSignInCookie(secret, auth.SignInSeconds)
	return v.redirect(next)
}

// refuseSignOn shows why above the sign-in form, where a token still works.
func (v *visit) refuseSignOn(next string, err error) error {
	failed, ok := errors.AsType[*signon.Failure](err)
	if !ok {
		return err
	}
	if failed.Detail != nil {
		v.Log.Warn("a sign-on failed", "reason", failed.Reason, "err", failed.Detail)
	}
	page := v.signInPage(next)
	page.Alert = failed.Reason
	if failed.Outage {
		return v.show(http.StatusServiceUnavailable, "signin", page)
	}
	return v.show(http.StatusForbidden, "signin", page)
}
