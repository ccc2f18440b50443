package signon

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/prometheus/common/config"
	"go.yaml.in/yaml/v3"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/secret"
)

// Config is the section sign_on of the daemon's config.
type Config struct {
	Issuer           string                   `yaml:"issuer"`
	ClientID         string                   `yaml:"client_id"`
	ClientSecretFile string                   `yaml:"client_secret_file"`
	ConsoleURL       string                   `yaml:"console_url"`
	ExtraScopes      []string                 `yaml:"extra_scopes"`
	GroupsClaim      string                   `yaml:"groups_claim"`
	Groups           []GroupConfig            `yaml:"groups"`
	HTTP             *config.HTTPClientConfig `yaml:"http"`
}

// GroupConfig gives a role to a group.
type GroupConfig struct {
	Name string    `yaml:"name"`
	Role auth.Role `yaml:"role"`
	// These are nodes, so that a key with no value differs from no key.
	Teams    yaml.Node `yaml:"teams"`
	Accounts yaml.Node `yaml:"accounts"`
}

// New checks a config and reads its secret, without asking the provider. Relative paths start at dir.
func New(c Config, dir string) (*Provider, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	grants, err := c.grants()
	if err != nil {
		return nil, fmt.Errorf("groups: %w", err)
	}
	p := &Provider{
		issuer:      c.Issuer,
		clientID:    c.ClientID,
		consoleURL:  strings.TrimSuffix(c.ConsoleURL, "/"),
		scopes:      slices.Concat([]string{oidc.ScopeOpenID, "profile", "email"}, c.ExtraScopes),
		groupsClaim: cmp.Or(c.GroupsClaim, "groups"),
	}
	p.rules = &auth.GroupRules{Provider: fmt.Sprintf("%q %q %q", p.issuer, p.clientID, p.groupsClaim), Grants: grants}
	p.clientSecret, err = secret.ReadFile("client_secret_file", c.ClientSecretFile, dir)
	if err != nil {
		return nil, err
	}
	p.secrets.Add(p.clientSecret)
	p.client, err = p.secrets.HTTPClient(c.HTTP, dir)
	if err != nil {
		return nil, err
	}
	p.client.Timeout = timeout
	return p, nil
}

func (c Config) check() error {
	issuer, isURL := parsePlainURL(c.Issuer)
	if !isURL {
		return errors.New("issuer must be the provider's address, such as https://login.example.com/realms/main")
	}
	isLoopback := issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback()
	if issuer.Scheme != "https" && !isLoopback {
		return errors.New("issuer must start with https, since its keys decide who gets in")
	}
	if strings.Contains(issuer.Path, "/.well-known/") {
		return errors.New("issuer must end before /.well-known")
	}
	if c.ClientID == "" {
		return errors.New("client_id is missing")
	}
	console, isURL := parsePlainURL(c.ConsoleURL)
	if !isURL || strings.TrimSuffix(console.Path, "/") != "" {
		return errors.New("console_url must be where browsers reach the console, with no path, " +
			"such as https://poolmeter.example.com")
	}
	return nil
}

// parsePlainURL reads an HTTP address that has no login, query or fragment.
func parsePlainURL(text string) (address *url.URL, ok bool) {
	address, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	isHTTP := address.Scheme == "https" || address.Scheme == "http"
	return address, isHTTP && address.Host != "" && address.User == nil && !strings.ContainsAny(text, "?#")
}

func (c Config) grants() ([]auth.Grant, error) {
	if len(c.Groups) == 0 {
		return nil, errors.New("it lists no group, so nobody could sign in")
	}
	var grants []auth.Grant
	for i, group := range c.Groups {
		if group.Name == "" {
			return nil, fmt.Errorf("group %d has no name", i+1)
		}
		grant, err := group.grant()
		if err != nil {
			return nil, fmt.Errorf("%q: %w", group.Name, err)
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

func (g GroupConfig) grant() (auth.Grant, error) {
	if g.Role != auth.Read && g.Role != auth.Admin {
		return auth.Grant{}, errors.New("role must be read or admin")
	}
	teams, teamsErr := listedNames("teams", g.Teams)
	accounts, accountsErr := listedNames("accounts", g.Accounts)
	scope, scopeErr := auth.ParseScope(teams, accounts, nil)
	if err := cmp.Or(teamsErr, accountsErr, scopeErr, scope.Check(g.Role)); err != nil {
		return auth.Grant{}, err
	}
	return auth.Grant{Group: g.Name, Role: g.Role, Scope: scope}, nil
}

// listedNames refuses an empty list, which would otherwise lift the limit that it was meant to set.
func listedNames(key string, node yaml.Node) ([]string, error) {
	if node.IsZero() {
		return nil, nil
	}
	var names []string
	if err := node.Decode(&names); err != nil || len(names) == 0 {
		return nil, fmt.Errorf("%s must list at least one name, like [a, b]; without the key, the group sees all", key)
	}
	return names, nil
}
