package console

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/signon"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

// signOnRig is two daemons on one database behind one address. One begins each sign-on, and the other ends it.
type signOnRig struct {
	*browser
	provider *identityProvider
	config   signon.Config
	inForce  atomic.Pointer[signon.Provider]
	logPath  string
}

func newSignOnRig(t *testing.T) *signOnRig {
	r := newRig(t)
	s := &signOnRig{provider: startIdentityProvider(t), logPath: filepath.Join(t.TempDir(), "log")}
	logFile := testenv.Must(os.Create(s.logPath))
	t.Cleanup(func() { _ = logFile.Close() })
	log := slog.New(slog.NewTextHandler(logFile, nil))
	first := routesWith(r.Ledger, s.inForce.Load, log)
	second := routesWith(ledgertest.Open(t, r.Location, r.Clock, store.Options{}).Ledger, s.inForce.Load, log)
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == signon.CallbackPath {
			second.ServeHTTP(w, request)
		} else {
			first.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(r.server.Close)
	s.browser = r.browseAsStranger()
	s.config = signon.Config{
		Issuer:           s.provider.issuer,
		ClientID:         "poolmeter",
		ClientSecretFile: testenv.WriteFile(t, "secret", clientSecret+"\n"),
		ConsoleURL:       r.server.URL,
		Groups:           []signon.GroupConfig{{Name: "finance", Role: auth.Read}, {Name: "platform", Role: auth.Admin}},
	}
	s.reload()
	s.provider.says(claims{"groups": []string{"staff", "finance", "platform"}}, nil, nil)
	return s
}

func (s *signOnRig) reload() { s.inForce.Store(testenv.Must(signon.New(s.config, "."))) }

func (s *signOnRig) signOn() {
	s.t.Helper()
	s.press("Use single sign-on", "Continue")
}

func (s *signOnRig) wantRefusal(reason string) {
	s.t.Helper()
	s.want("[role=alert]", reason)
	s.open("/")
	s.want("h1", "Sign in")
}

func (b *browser) fillInAQueue() {
	b.open("/edit/queue?pool=etl")
	b.do(chromedp.Focus(chromedp.ID("field-name")), chromedp.KeyEvent("ad hoc & co"+kb.Tab+kb.Tab+"48"))
}

func TestSignOnSignsChangesAndFollowsTheConfig(t *testing.T) {
	s := newSignOnRig(t)
	s.open("/queues?pool=etl")
	s.signOn()
	s.want("#queues", "reports")
	s.want(".who", "Test Person", "admin")
	s.fillInAQueue()
	s.press("Review the change", "Apply")
	testenv.Equal(t, "the author", s.log().At(civil.Never).Author, "Test Person (tester)")

	s.config.Groups = s.config.Groups[:1]
	s.reload()
	s.open("/edit/queue?pool=etl")
	s.want("main", "your groups give you read")

	s.config.ClientID = "another"
	s.reload()
	s.open("/")
	s.want("h1", "Sign in")

	s.provider.says(nil, claims{"groups": "finance"}, nil)
	s.open("/signon?next=//a.invalid")
	s.press("Continue")
	testenv.Equal(t, "where it leads", s.eval("location.href"), s.server.URL+"/")
	s.want(".who", "read")

	s.config.Groups[0].Name = "auditors"
	s.reload()
	s.open("/")
	s.want("h1", "Sign in")

	s.provider.says(claims{"groups": "auditors"}, nil, nil)
	s.signOn()
	s.press("Sign out")
	s.want("h1", "Sign in")
}

func TestSignOnRefusals(t *testing.T) {
	s := newSignOnRig(t)
	s.open("/")
	s.signOn()
	used := s.provider.callback()
	s.press("Sign out")
	s.open(used.RequestURI())
	s.wantRefusal("was used already")

	set := func(key, value string) func(url.Values) { return func(query url.Values) { query.Set(key, value) } }
	overage := claims{
		"_claim_names":   claims{"groups": "src1"},
		"_claim_sources": claims{"src1": claims{"endpoint": s.provider.issuer + "/groups"}},
	}
	for _, c := range []struct {
		idToken, userInfo claims
		tamper            func(url.Values)
		reason            string
	}{
		{tamper: set("state", "wrong"), reason: "not begun in this browser"},
		{tamper: set("code", used.Query().Get("code")), reason: "code has been used"},
		{tamper: set("error", "access_denied"), reason: "did not sign you in"},
		{idToken: claims{"groups": "platform", "exp": time.Now().Add(-time.Hour).Unix()}, reason: "token has expired"},
		{idToken: claims{"groups": "platform", "nonce": "wrong"}, reason: "not valid"},
		{idToken: claims{"groups": "platform", "aud": "another"}, reason: "not valid"},
		{idToken: claims{"groups": []string{"staff", "Platform"}}, reason: "no group that has access"},
		{idToken: claims{"groups": 7}, reason: "neither a name nor a list"},
		{idToken: overage, reason: "too many groups"},
		{userInfo: claims{"sub": "18", "groups": "platform"}, reason: "userinfo endpoint failed"},
		{reason: `sent no claim "groups"`},
	} {
		s.provider.says(c.idToken, c.userInfo, c.tamper)
		s.signOn()
		s.wantRefusal(c.reason)
	}

	const wrongSecret = "this-one-was-mistyped"
	s.config.ClientSecretFile = testenv.WriteFile(t, "secret", wrongSecret)
	s.reload()
	s.signOn()
	s.wantRefusal("ID or secret may be wrong")
	log := testenv.ReadFile(t, s.logPath)
	testenv.Contains(t, log, "invalid_client")
	hasSecret := strings.Contains(log, wrongSecret) || strings.Contains(log, clientSecret)
	testenv.Equal(t, "a secret is logged", hasSecret, false)

	s.provider.server.Close()
	s.reload()
	s.focus("Use single sign-on")
	response := testenv.Must(chromedp.RunResponse(s.ctx, chromedp.KeyEvent(kb.Enter)))
	testenv.Equal(t, "the status while the provider is down", int(response.Status), http.StatusServiceUnavailable)
	s.want("[role=alert]", "cannot be reached")
	s.typeToken(s.tokens[auth.Admin])
	s.want(".who", "ops")
	s.get("/api/v1/status").want(http.StatusOK)
}

func TestAFormOutlastsItsSignIn(t *testing.T) {
	s := newSignOnRig(t)
	expire := func() { s.Clock.Set(s.Clock.Now() + auth.SignInSeconds) }
	wantTheFormBack := func() {
		t.Helper()
		s.want("[role=status]", "Nothing was stored")
		typed := s.eval(`[...document.querySelectorAll("#field-name, #field-max_cu")].map(e => e.value)`)
		testenv.Equal(t, "what was typed", typed, "ad hoc & co,48")
		testenv.Equal(t, "revisions", len(s.log()), 1)
	}
	s.open("/")
	s.signOn()
	s.fillInAQueue()
	expire()
	s.press("Review the change")
	s.want("[role=status]", "What you typed comes back")
	s.typeToken("pm_wrong")
	s.typeToken(s.tokens[auth.Admin])
	wantTheFormBack()
	s.load(chromedp.Reload())
	wantTheFormBack()
	s.press("Review the change")
	s.goBack()
	wantTheFormBack()

	s.press("Review the change")
	expire()
	s.press("Apply")
	s.signOn()
	wantTheFormBack()
	s.press("Review the change", "Apply")
	s.want("#queues", "ad hoc & co")

	// A form without fields comes back as its review.
	s.press("Delete ad hoc & co")
	expire()
	s.press("Delete")
	s.signOn()
	testenv.Equal(t, "revisions before the second click", len(s.log()), 2)
	s.press("Delete")
	testenv.Equal(t, "revisions after it", len(s.log()), 3)
}

func TestAFormThatIsTooLargeToKeepSaysSo(t *testing.T) {
	t.Parallel()
	form := url.Values{}
	for range 300 {
		form.Add("name", rand.Text())
	}
	refused := newRig(t).send("/edit/queue?pool=etl", form).want(http.StatusUnauthorized, "too large to be kept")
	testenv.Equal(t, "cookies", len(refused.cookies), 0)
}

func TestTwoDaemonsOnOneHostKeepTheirSignIns(t *testing.T) {
	b := newRig(t).browse()
	unused := ledgertest.New(t, testenv.SQLite, monday)
	other := httptest.NewServer(routes(unused.Ledger))
	defer other.Close()
	replica := httptest.NewServer(routes(b.Ledger))
	defer replica.Close()

	link := testenv.Must(auth.CreateFirstLink(t.Context(), unused.Ledger, "founder"))
	b.load(chromedp.Navigate(other.URL + SignInPath(link)))
	b.want("main", "Welcome")
	for address, name := range map[string]string{b.server.URL: "ops", replica.URL: "ops", other.URL: "founder"} {
		b.load(chromedp.Navigate(address))
		b.want(".who", name, "admin")
	}
	b.load(chromedp.Navigate(other.URL))
	b.press("Sign out")
	b.want("h1", "Sign in")
	b.open("/")
	b.want(".who", "ops")
}

func TestTheFirstLinkEndsWithAnAdminTokenOrSignOn(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		ctx := t.Context()
		l := ledgertest.New(t, flavor, monday).Ledger
		link := testenv.Must(auth.CreateFirstLink(ctx, l, "founder"))
		testenv.Equal(t, "the link is a cookie", testenv.Must(auth.SignedIn(ctx, l, link, nil)) != nil, false)
		cookie := testenv.Must(auth.UseSignInLink(ctx, l, link, nil))
		_, err := auth.UseSignInLink(ctx, l, link, nil)
		testenv.Equal(t, "a second use is refused", err != nil, true)

		works := func(rules *auth.GroupRules) bool { return testenv.Must(auth.SignedIn(ctx, l, cookie, rules)) != nil }
		testenv.Must(auth.CreateToken(ctx, l, catalog.NameOf("grafana"), auth.Read, "test"))
		testenv.Equal(t, "beside a read token", works(nil), true)
		scope := auth.Scope{Teams: []catalog.Name{catalog.NameOf("bi")}}
		grant := auth.Grant{Group: "finance", Role: auth.Read, Scope: scope}
		rules := &auth.GroupRules{Provider: "some", Grants: []auth.Grant{grant}}
		testenv.Equal(t, "beside single sign-on", works(rules), false)

		person := auth.Person{Name: "Test Person", Login: "tester", Groups: []string{"finance"}}
		signedOn := testenv.Must(auth.SignInPerson(ctx, l, person, rules))
		testenv.Equal(t, "the scope", testenv.Must(auth.SignedIn(ctx, l, signedOn, rules)).Scope.String(), "team bi")
		testenv.Equal(t, "once sign-on is gone", testenv.Must(auth.SignedIn(ctx, l, signedOn, nil)) != nil, false)
		testenv.Check(t, auth.SignOut(ctx, l, []string{signedOn}))
		testenv.Equal(t, "after signing out", testenv.Must(auth.SignedIn(ctx, l, signedOn, rules)) != nil, false)

		testenv.Must(auth.CreateToken(ctx, l, catalog.NameOf("ops"), auth.Admin, "test"))
		testenv.Equal(t, "beside an admin token", works(nil), false)
	})
}
