package console

import (
	"bytes"
	"compress/flate"
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"

	"poolmeter/internal/ledger/auth"
)

// A form that is posted after its sign-in has ended waits in a cookie. So it outlasts a visit to the provider, and
// strangers store nothing on the server. After the sign-in it is put under its page's ticket, like all that is typed.

const (
	// keptParameter names the cookie in the address that the sign-in returns to.
	keptParameter = "kept"
	keptCookie    = "poolmeter_form_"
	// maxKeptBytes leaves room for the other headers in the 4 KiB that proxies commonly allow a response.
	maxKeptBytes = 3000
)

// keepForm puts the posted form in a cookie, and returns the address that brings it back.
func (v *visit) keepForm() (next string, kept bool) {
	packed := packForm(v.request.PostForm)
	if len(packed) > maxKeptBytes {
		return "", false
	}
	id := rand.Text()
	v.setCookie(&http.Cookie{
		Name:   keptCookie + id,
		Value:  packed,
		Path:   v.request.URL.EscapedPath(),
		MaxAge: auth.SignInSeconds,
	})
	return v.here().With(keptParameter, id), true
}

// takeKeptForm returns the form that the address brings back, the first time that it is asked for.
func (v *visit) takeKeptForm() (form url.Values, found bool) {
	packed, found := v.takeCookie(keptCookie+v.query.Get(keptParameter), v.request.URL.EscapedPath())
	if !found {
		return nil, false
	}
	return unpackForm(packed), true
}

// WasInterrupted reports whether the page is a form that came back after a sign-in.
func (f frame) WasInterrupted() bool { return f.Caller != nil && f.Here.Query.Has(keptParameter) }

func packForm(form url.Values) string {
	// None of this can fail, with a valid level and a buffer.
	var packed bytes.Buffer
	writer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = io.WriteString(writer, form.Encode())
	_ = writer.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// unpackForm returns nil for a cookie that packForm did not make.
func unpackForm(packed string) url.Values {
	reader := flate.NewReader(base64.NewDecoder(base64.RawURLEncoding, bytes.NewBufferString(packed)))
	text, err := io.ReadAll(io.LimitReader(reader, maxFormBytes))
	if err != nil {
		return nil
	}
	form, err := url.ParseQuery(string(text))
	if err != nil {
		return nil
	}
	return form
}
