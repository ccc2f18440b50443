package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"poolmeter/internal/ledger/auth"
)

// SignInPath is where a secret from auth.CreateSignInLink or auth.CreateFirstLink signs in.
func SignInPath(link string) string { return href("/signin", "link", link) }

type signInPage struct {
	frame
	// Next is where to go after signing in.
	Next string
	// SignOn is the link that begins single sign-on, if there is that.
	SignOn string
	// Refusal is about the token, and Alert about anything else.
	Refusal, Alert string
	// FormKept is true if a form will come back after the sign-in.
	FormKept bool
}

func (v *visit) signInPage(next string) signInPage {
	return signInPage{frame: v.frame("", "Sign in"), Next: next, SignOn: v.signOnLink(next)}
}

func (v *visit) showSignIn(page signInPage) error {
	v.writer.Header().Set("WWW-Authenticate", `Bearer realm="poolmeter"`)
	return v.show(http.StatusUnauthorized, "signin", page)
}

// askToSignIn shows the form, with the reason why the last try failed, if there was one.
func (v *visit) askToSignIn(next string, cause error) error {
	if isServerFault(cause) {
		return cause
	}
	page := v.signInPage(next)
	if cause != nil {
		page.Refusal = cause.Error()
	}
	return v.showSignIn(page)
}

// interrupt asks a visitor to sign in, and to go on from here after that.
func (v *visit) interrupt() error {
	if v.request.URL.Path == "/signout" {
		return v.askToSignIn("/", nil)
	}
	if !v.isPost() {
		return v.askToSignIn(v.request.URL.RequestURI(), nil)
	}
	next, kept := v.keepForm()
	if !kept {
		page := v.signInPage(v.request.URL.RequestURI())
		page.Alert = "your sign-in has ended, and the form is too large to be kept; " +
			"so as not to lose it, sign in from another tab and then reload this one"
		return v.showSignIn(page)
	}
	page := v.signInPage(next)
	page.FormKept = true
	return v.showSignIn(page)
}

func (v *visit) signIn() error {
	next := localPath(v.posted("next"))
	token := strings.TrimSpace(v.posted("token"))
	secret, err := auth.SignIn(v.ctx, v.Ledger, token)
	if err != nil {
		return v.askToSignIn(next, err)
	}
	v.setSignInCookie(secret, auth.SignInSeconds)
	return v.redirect(next)
}

// localPath keeps a sign-in from leading to another site.
func localPath(path string) string {
	if _, err := url.ParseRequestURI(path); err != nil {
		return "/"
	}
	// Browsers read a backslash as a slash.
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}

func (v *visit) followSignInLink() error {
	link := v.query.Get("link")
	// A HEAD comes from a link checker, which must not spend the link.
	if link == "" || v.request.Method != http.MethodGet {
		return v.askToSignIn("/", nil)
	}
	secret, err := auth.UseSignInLink(v.ctx, v.Ledger, link, v.provider().Rules())
	if errors.Is(err, auth.ErrSpentLink) && v.isSignedIn() {
		return v.redirect("/")
	}
	if err != nil {
		return v.askToSignIn("/", err)
	}
	v.setSignInCookie(secret, auth.SignInSeconds)
	return v.redirect("/")
}

func (v *visit) isSignedIn() bool {
	caller, err := v.identify()
	return err == nil && caller != nil
}

func (v *visit) signOut() error {
	if err := auth.SignOut(v.ctx, v.Ledger, v.signInSecrets()); err != nil {
		return err
	}
	v.setSignInCookie("", -1)
	return v.redirect("/")
}
