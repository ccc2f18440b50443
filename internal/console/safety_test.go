package console

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

var linkPattern = regexp.MustCompile(`<a\s[^>]*href="(/[^"]*)`)

// kindOfPage keeps an address's path, its keys and its pool. Other values, such as dates and filters, have no end.
func kindOfPage(link string) string {
	target := testenv.Must(url.Parse(link))
	query := target.Query()
	return fmt.Sprint(target.Path, slices.Sorted(maps.Keys(query)), query["pool"])
}

// crawl follows the links from the overview, to one page of each kind.
func (r *rig) crawl(role auth.Role) (pages []answer) {
	seen := map[string]bool{}
	toVisit := []string{"/"}
	for len(toVisit) > 0 {
		page := r.as(role, toVisit[0], nil)
		toVisit = toVisit[1:]
		pages = append(pages, page)
		for _, link := range linkPattern.FindAllStringSubmatch(page.body, -1) {
			target := testenv.Must(url.Parse(html.UnescapeString(link[1])))
			target.Fragment = ""
			kind := kindOfPage(target.String())
			if !seen[kind] {
				seen[kind] = true
				toVisit = append(toVisit, target.String())
			}
		}
	}
	return pages
}

func TestEveryLinkWorksAndNeedsTheRightToken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	readable := map[string]bool{}
	for _, page := range r.crawl(auth.Read) {
		readable[kindOfPage(page.want(http.StatusOK).path)] = true
		if strings.Count(page.body, `method="post"`) > 1 {
			t.Errorf("a reader gets a control besides signing out on %s", page.path)
		}
	}
	controls := 0
	for _, page := range r.crawl(auth.Admin) {
		// These say why they cannot be done: a schedule names the plan, and the default account always exists.
		if !strings.HasPrefix(page.path, "/delete/plan") && !strings.HasPrefix(page.path, "/end/account") {
			page.want(http.StatusOK)
		}
		r.send(page.path, nil).want(http.StatusUnauthorized, `name="token"`)
		r.as(auth.Ingest, page.path, nil).want(http.StatusForbidden)
		if !readable[kindOfPage(page.path)] {
			controls++
			r.as(auth.Read, page.path, nil).want(http.StatusForbidden)
			r.as(auth.Read, page.path, url.Values{"step": {"apply"}, "base": {"1"}}).want(http.StatusForbidden)
		}
	}
	if len(readable) < 30 || controls < 15 {
		t.Errorf("the crawl found only %d pages and %d controls", len(readable), controls)
	}
	testenv.Equal(t, "revisions after every GET", len(r.log()), 1)
	for _, path := range []string{"/console.js", "/signin", "/nothing"} {
		r.send(path, nil).want(http.StatusUnauthorized)
	}
}

func TestASignInEndsWithItsTokenOrItsTime(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		r := emptyRig(t, flavor, monday)
		revoked := r.signIn(auth.Read)
		left := r.signIn(auth.Admin)
		expired := r.signIn(auth.Admin)
		sameDatabase := ledgertest.Open(t, r.Location, r.Clock, store.Options{})
		replica := &rig{t: t, server: httptest.NewServer(routes(sameDatabase.Ledger))}
		defer replica.server.Close()
		replica.send("/", nil, "Cookie", revoked).want(http.StatusOK, "Welcome")

		testenv.Check(t, auth.RevokeToken(t.Context(), r.Ledger, "viewer"))
		r.send("/signout", url.Values{}, "Cookie", left).want(http.StatusSeeOther)
		replica.send("/", nil, "Cookie", revoked).want(http.StatusUnauthorized)
		replica.send("/", nil, "Cookie", left).want(http.StatusUnauthorized)
		replica.send("/", nil, "Cookie", expired).want(http.StatusOK)

		link := testenv.Must(auth.CreateSignInLink(t.Context(), r.Ledger, r.tokens[auth.Admin]))
		r.send("/", nil, "Cookie", cookieName+"="+link).want(http.StatusUnauthorized)
		cookie := replica.send(SignInPath(link), nil).want(http.StatusSeeOther).cookies[0].Value
		r.send("/", nil, "Cookie", cookieName+"="+cookie).want(http.StatusOK)
		r.send(SignInPath(link), nil).want(http.StatusUnauthorized, "has been used")
		r.send(SignInPath(cookie), nil).want(http.StatusUnauthorized)

		r.Clock.Set(r.Clock.Now() + auth.SignInSeconds)
		replica.send("/", nil, "Cookie", expired).want(http.StatusUnauthorized)
	})
}

func TestTheCookie(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.send("/signin", url.Values{"token": {"pm_wrong"}}).want(http.StatusUnauthorized, "not valid")
	r.send("/signin", url.Values{"token": {r.tokens[auth.Ingest]}}).want(http.StatusUnauthorized, "cannot sign in")
	for _, path := range []string{"/metrics", "/api/v1/status"} {
		r.send(path, nil, "Cookie", r.signIn(auth.Admin)).want(http.StatusUnauthorized, "Bearer")
		r.get(path).want(http.StatusOK)
	}
	form := url.Values{"token": {r.tokens[auth.Read]}}
	for next, want := range map[string]string{
		"/pool?pool=etl":    "/pool?pool=etl",
		"//a.invalid":       "/",
		`/\a.invalid`:       "/",
		"/\t/a.invalid":     "/",
		"https://a.invalid": "/",
	} {
		form.Set("next", next)
		testenv.Equal(t, "where "+next+" leads", r.send("/signin", form).header.Get("Location"), want)
	}
	plain := r.send("/signin", form).cookies[0]
	r.server = httptest.NewTLSServer(routes(r.Ledger))
	defer r.server.Close()
	testenv.Equal(t, "HttpOnly", plain.HttpOnly, true)
	testenv.Equal(t, "SameSite", plain.SameSite, http.SameSiteLaxMode)
	testenv.Equal(t, "Secure without TLS", plain.Secure, false)
	testenv.Equal(t, "Secure under TLS", r.send("/signin", form).cookies[0].Secure, true)
}

func TestCrossSiteRequestsAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const path = "/invoice/close?month=2026-03"
	cookie := r.signIn(auth.Admin)
	march := billing.InvoiceQuery{Month: ledgertest.Month("2026-03")}
	drafts := testenv.Must(billing.Invoices(t.Context(), r.Ledger, march))
	form := url.Values{"shown": {drafts[0].Fingerprint()}}
	for _, header := range [][2]string{
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		{"Origin", "https://a.invalid"},
	} {
		r.send(path, form, "Cookie", cookie, header[0], header[1]).want(http.StatusForbidden, "another site")
		r.send("/signin", url.Values{"token": {r.tokens[auth.Read]}}, header[0], header[1]).want(http.StatusForbidden)
	}
	testenv.Equal(t, "after the refusals", r.Show("2026-03")[0].Status, "draft")
	r.send(path, form, "Cookie", cookie, "Sec-Fetch-Site", "same-origin").want(http.StatusSeeOther)
	testenv.Equal(t, "closed by", r.Show("2026-03")[0].ClosedBy, "token ops")
}

func TestThePolicyAllowsOnlyOurStyleAndScript(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, page := range []answer{r.send("/", nil), r.get("/"), r.get("/nothing")} {
		style := regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page.body)[1]
		testenv.Equal(t, "the policy", page.header.Get("Content-Security-Policy"),
			"default-src 'none'; script-src 'self'; style-src 'sha256-"+digest(style)+"'; "+
				"img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		ours := strings.Count(page.body, `<script src="/console.js" defer></script>`)
		testenv.Equal(t, "scripts", strings.Count(page.body, "<script"), ours)
	}
}

func TestBadAddresses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for path, status := range map[string]int{
		"/pool":                                               404,
		"/pool?pool=nope":                                     404,
		"/plans?pool=etl":                                     404,
		"/pool?pool=etl&until=soon":                           400,
		"/pool?pool=etl&until=9999-12-31":                     400,
		"/pool?pool=etl&until=1999-01-01":                     200,
		"/pool?pool=etl&until=2030-01-01":                     200,
		"/?pools=-1":                                          200,
		"/?pools=999999999999999999":                          200,
		"/?q=%zz":                                             400,
		"/invoice?month=13":                                   400,
		"/invoice?month=2026-03&account=nope":                 404,
		"/invoice?month=2031-01":                              200,
		"/invoice/line?month=2026-03&line=99":                 404,
		"/invoice/download?month=2026-03&format=doc":          404,
		"/revision?number=0":                                  404,
		"/edit/queue?pool=etl&queue=nope":                     404,
		"/edit/pool?pool=nope":                                404,
		"/delete/policy?pool=etl&queue=reports&policy=1":      404,
		"/resume?pool=etl":                                    409,
		"/pool/advice?pool=etl&from=2026-04-02&to=2026-03-01": 200,
	} {
		r.get(path).want(status)
	}
}
