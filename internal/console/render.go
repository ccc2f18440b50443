package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/http"
	"sync"

	"poolmeter/internal/ledger/auth"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed static/base.css
	baseStyle string
	//go:embed static/charts.css
	chartStyle string
	//go:embed static/costs.css
	costsStyle string
	//go:embed static/imports.css
	importsStyle string
	//go:embed static/console.js
	scriptText string

	// The style is inline, since the sign-in page can load nothing.
	styleText      = baseStyle + chartStyle + costsStyle + importsStyle
	securityPolicy = "default-src 'none'; script-src 'self'; style-src 'sha256-" + digest(styleText) + "'; " +
		"img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func digest(text string) string {
	hash := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(hash[:])
}

// templates are parsed at the first visit, so that commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	all := template.New("").Funcs(formatters).Funcs(template.FuncMap{
		"href":  href,
		"style": func() template.CSS { return template.CSS(styleText) },
	})
	return template.Must(all.ParseFS(templateFiles, "templates/*.html"))
})

// frame is what every page has around it.
type frame struct {
	Title string
	// Section is the entry of the menu that the page belongs to.
	Section string
	// Caller is nil on the way to signing in.
	Caller *auth.Principal
	// Notice confirms the change that led to this page.
	Notice string
	Here   address
}

// page is the data of a template. Each embeds a frame.
type page interface{ title() string }

func (f frame) title() string { return f.Title }

// MayControlPools reports whether to offer stopping a run and resuming a driver.
func (f frame) MayControlPools() bool { return f.Caller.May(auth.ControlPools) }

func (v *visit) frame(section, title string) frame {
	return frame{
		Title:   title,
		Section: section,
		Caller:  v.caller,
		Notice:  v.takeNotice(),
		Here:    v.here(),
	}
}

// show renders a whole page before it sends any, so that a failure is never half a page.
func (v *visit) show(status int, templateName string, p page) error {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, templateName, p); err != nil {
		v.Log.Error("cannot render a page", "title", p.title(), "err", err)
		http.Error(v.writer, "the page cannot be rendered; the daemon's log says why", http.StatusInternalServerError)
		return nil
	}
	return v.answer(status, html.Bytes())
}

func (v *visit) send(status int, html []byte) {
	v.writer.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.writer.WriteHeader(status)
	_, _ = v.writer.Write(html) // The client may have gone.
}

func (v *visit) script() error {
	v.writer.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = io.WriteString(v.writer, scriptText) // The client may have gone.
	return nil
}
