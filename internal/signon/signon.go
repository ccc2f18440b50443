// Package signon asks an OpenID Connect provider who a person is, by the authorization code flow with PKCE.
//
// It keeps nothing between requests. So any daemon can finish what another began, and none needs the provider to start.
package signon

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/secret"
)

// CallbackPath is where the provider sends the browser back to.
const CallbackPath = "/signon/callback"

// timeout is how long a browser waits for the provider, at the start and again at the end of a sign-on.
const timeout = 10 * time.Second

// Provider is one provider, with what its groups may do.
type Provider struct {
	issuer, clientID, clientSecret string
	consoleURL                     string
	scopes                         []string
	groupsClaim                    string
	rules                          *auth.GroupRules
	client                         *http.Client
	secrets                        secret.Set
}

// Rules returns what the provider's groups may do. It returns nil for a nil Provider.
func (p *Provider) Rules() *auth.GroupRules {
	if p == nil {
		return nil
	}
	return p.rules
}

// ConsoleURL is where browsers reach the console. It has no slash at its end.
func (p *Provider) ConsoleURL() string { return p.consoleURL }

// Failure is why a sign-on failed.
type Failure struct {
	// Reason is for the person who tried.
	Reason string
	// Detail is for the log. It has no secret.
	Detail error
	// Outage is true if the provider gave no usable answer.
	Outage bool
}

func (f *Failure) Error() string { return f.Reason }

func (p *Provider) refused(reason string, detail error) *Failure {
	return &Failure{Reason: reason, Detail: p.secrets.HideIn(detail)}
}

func (p *Provider) outage(detail error) *Failure {
	return &Failure{
		Reason: "the sign-on provider cannot be reached; try again later, or sign in with a token",
		Detail: p.secrets.HideIn(detail),
		Outage: true,
	}
}

// Attempt is a random secret that only the browser which began a sign-on holds.
// The state, the nonce and the PKCE verifier all follow from it, and none of them gives it away.
type Attempt string

// State is the value that the provider hands back with its code.
func (a Attempt) State() string { return a.derive("state") }

func (a Attempt) nonce() string { return a.derive("nonce") }

func (a Attempt) verifier() string { return a.derive("verifier") }

func (a Attempt) derive(purpose string) string {
	hash := sha256.Sum256([]byte(purpose + " " + string(a)))
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

// Begin returns the provider's page for signing in. Its error is a *Failure.
func (p *Provider) Begin(ctx context.Context, attempt Attempt) (string, error) {
	ctx, cancel := context.WithTimeout(oidc.ClientContext(ctx, p.client), timeout)
	defer cancel()
	remote, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	challenge := oauth2.S256ChallengeOption(attempt.verifier())
	return p.oauth(remote).AuthCodeURL(attempt.State(), oidc.Nonce(attempt.nonce()), challenge), nil
}

// Finish trades the code that the browser brought back for the person. Its error is a *Failure.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (auth.Person, error) {
	ctx, cancel := context.WithTimeout(oidc.ClientContext(ctx, p.client), timeout)
	defer cancel()
	remote, err := p.discover(ctx)
	if err != nil {
		return auth.Person{}, err
	}
	tokens, err := p.exchange(ctx, remote, attempt, code)
	if err != nil {
		return auth.Person{}, err
	}
	idToken, err := p.verify(ctx, remote, attempt, tokens)
	if err != nil {
		return auth.Person{}, err
	}
	return p.readPerson(ctx, remote, idToken, tokens)
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	remote, err := oidc.NewProvider(ctx, p.issuer)
	if _, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, p.refused("the provider gives another issuer than the config has; the daemon's log shows both", err)
	}
	if err != nil {
		return nil, p.outage(err)
	}
	return remote, nil
}

func (p *Provider) oauth(remote *oidc.Provider) *oauth2.Config {
	endpoint := remote.Endpoint()
	if p.clientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID:     p.clientID,
		ClientSecret: p.clientSecret,
		Endpoint:     endpoint,
		RedirectURL:  p.consoleURL + CallbackPath,
		Scopes:       p.scopes,
	}
}

func (p *Provider) exchange(
	ctx context.Context, remote *oidc.Provider, attempt Attempt, code string,
) (*oauth2.Token, error) {
	tokens, err := p.oauth(remote).Exchange(ctx, code, oauth2.VerifierOption(attempt.verifier()))
	if err == nil {
		return tokens, nil
	}
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered || answer.Response.StatusCode >= http.StatusInternalServerError {
		return nil, p.outage(err)
	}
	if answer.ErrorCode == "invalid_grant" {
		return nil, p.refused("the provider's code has been used or has expired; sign in again", err)
	}
	return nil, p.refused("the provider refused poolmeter, whose client ID or secret may be wrong; "+
		"the daemon's log has its answer", err)
}

func (p *Provider) verify(
	ctx context.Context, remote *oidc.Provider, attempt Attempt, tokens *oauth2.Token,
) (*oidc.IDToken, error) {
	signed, _ := tokens.Extra("id_token").(string) // Verify refuses an empty one.
	idToken, err := remote.Verifier(&oidc.Config{ClientID: p.clientID}).Verify(ctx, signed)
	if _, ok := errors.AsType[*oidc.TokenExpiredError](err); ok {
		return nil, p.refused("the provider's ID token has expired; if that repeats, one of the clocks is wrong", err)
	}
	if err == nil && idToken.Nonce != attempt.nonce() {
		err = fmt.Errorf("the ID token of %q has the nonce of another sign-on", idToken.Subject)
	}
	if err != nil {
		return nil, p.refused("the provider's ID token is not valid; the daemon's log says why", err)
	}
	return idToken, nil
}
