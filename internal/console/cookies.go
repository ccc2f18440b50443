package console

import (
	"net/http"
	"net/url"
	"strings"
)

const (
	// cookieName is how the name of a sign-in's cookie starts.
	cookieName = "poolmeter_session"
	// maxSignInCookies bounds the lookups that one request can cause.
	maxSignInCookies = 8
)

// ownCookieName ends in the port that the browser asked for, since browsers share cookies among all ports of a host.
func (v *visit) ownCookieName() string {
	port := (&url.URL{Host: v.request.Host}).Port()
	if port == "" {
		return cookieName
	}
	return cookieName + "_" + port
}

// signInSecrets returns the secret of this address's cookie, and then those from other ports of the host.
// One of those counts if its daemon has the same database.
func (v *visit) signInSecrets() []string {
	var own, others []string
	for _, cookie := range v.request.Cookies() {
		switch {
		case cookie.Name == v.ownCookieName():
			own = append(own, cookie.Value)
		case strings.HasPrefix(cookie.Name, cookieName):
			others = append(others, cookie.Value)
		}
	}
	all := append(own, others...)
	return all[:min(len(all), maxSignInCookies)]
}

func (v *visit) setSignInCookie(secret string, seconds int) {
	v.setCookie(&http.Cookie{Name: v.ownCookieName(), Value: secret, Path: "/", MaxAge: seconds})
}

// setCookie gives every cookie the same protection. It is Lax, so that it comes along when a provider sends the
// browser back.
func (v *visit) setCookie(cookie *http.Cookie) {
	cookie.HttpOnly = true
	cookie.SameSite = http.SameSiteLaxMode
	// A forged header can only make the cookie stricter.
	cookie.Secure = v.request.TLS != nil || v.request.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(v.writer, cookie)
}

// takeCookie returns a cookie's value, and removes the cookie from the browser.
func (v *visit) takeCookie(name, path string) (value string, found bool) {
	cookie, err := v.request.Cookie(name)
	if err != nil {
		return "", false
	}
	v.setCookie(&http.Cookie{Name: name, Path: path, MaxAge: -1})
	return cookie.Value, true
}
