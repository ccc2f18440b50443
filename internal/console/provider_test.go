package console

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"poolmeter/internal/testenv"
)

const clientSecret = "a-secret-that-no-log-may-show"

type claims map[string]any

// identityProvider is an OpenID Connect provider with a page of its own. It checks the client, PKCE, and that a code
// is used once.
type identityProvider struct {
	server *httptest.Server
	// issuer is at localhost, which to a browser is another site than the console's 127.0.0.1.
	issuer string
	key    *ecdsa.PrivateKey

	mu                sync.Mutex
	idToken, userInfo claims
	requestOfCode     map[string]url.Values
	lastCallback      *url.URL
	// tamper may change the query that the browser is sent back with.
	tamper func(url.Values)
}

func startIdentityProvider(t *testing.T) *identityProvider {
	p := &identityProvider{
		key:           testenv.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
		requestOfCode: map[string]url.Values{},
	}
	publicKey := oidctest.PublicKey{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.ES256}
	mux := http.NewServeMux()
	mux.Handle("GET /keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{publicKey}})
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><form method="post"><button>Continue</button></form>`)
	})
	mux.HandleFunc("POST /authorize", p.sendBack)
	mux.HandleFunc("POST /token", p.tradeCode)
	mux.HandleFunc("GET /userinfo", func(w http.ResponseWriter, _ *http.Request) {
		answerJSON(w, http.StatusOK, p.userInfo)
	})
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.server.Close)
	p.issuer = strings.Replace(p.server.URL, "127.0.0.1", "localhost", 1)
	return p
}

// says sets what the provider says from now on, beside the claims that every token has.
func (p *identityProvider) says(idToken, userInfo claims, tamper func(url.Values)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idToken = idToken
	p.userInfo = claims{"sub": "17"}
	maps.Copy(p.userInfo, userInfo)
	p.tamper = tamper
}

func (p *identityProvider) callback() *url.URL {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastCallback
}

func answerJSON(w http.ResponseWriter, status int, body claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (p *identityProvider) describe(w http.ResponseWriter, _ *http.Request) {
	answerJSON(w, http.StatusOK, claims{
		"issuer":                                p.issuer,
		"authorization_endpoint":                p.issuer + "/authorize",
		"token_endpoint":                        p.issuer + "/token",
		"userinfo_endpoint":                     p.issuer + "/userinfo",
		"jwks_uri":                              p.issuer + "/keys",
		"id_token_signing_alg_values_supported": []string{oidc.ES256},
	})
}

func (p *identityProvider) sendBack(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	code := rand.Text()
	p.requestOfCode[code] = request
	answer := url.Values{"code": {code}, "state": {request.Get("state")}}
	if p.tamper != nil {
		p.tamper(answer)
	}
	p.lastCallback = testenv.Must(url.Parse(request.Get("redirect_uri") + "?" + answer.Encode()))
	http.Redirect(w, r, p.lastCallback.String(), http.StatusFound)
}

func (p *identityProvider) tradeCode(w http.ResponseWriter, r *http.Request) {
	_, secret, _ := r.BasicAuth()
	secret += r.PostFormValue("client_secret")
	if secret != clientSecret {
		answerJSON(w, http.StatusUnauthorized, claims{"error": "invalid_client", "error_description": "not " + secret})
		return
	}
	code := r.PostFormValue("code")
	request, found := p.requestOfCode[code]
	delete(p.requestOfCode, code)
	challenge := oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	if !found || challenge != request.Get("code_challenge") {
		answerJSON(w, http.StatusBadRequest, claims{"error": "invalid_grant"})
		return
	}
	all := claims{
		"iss": p.issuer, "aud": request.Get("client_id"), "nonce": request.Get("nonce"),
		"exp": time.Now().Add(time.Hour).Unix(), "sub": "17", "name": "Test Person", "preferred_username": "tester",
	}
	maps.Copy(all, p.idToken)
	signed := oidctest.SignIDToken(p.key, "key", oidc.ES256, string(testenv.Must(json.Marshal(all))))
	answerJSON(w, http.StatusOK, claims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": signed})
}
