package signon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/auth"
)

// claims are what a provider says of a person.
type claims map[string]json.RawMessage

func (c claims) has(key string) bool { return c[key] != nil && string(c[key]) != "null" }

// name returns a claim that is fit to be shown and stored as a name, or "".
func (c claims) name(key string) string {
	var text string
	_ = json.Unmarshal(c[key], &text) // Anything but a string counts as none.
	name, _ := catalog.ParseName(text)
	return name.Text
}

// isTrue also accepts "true" in quotes, as some providers write it.
func (c claims) isTrue(key string) bool { return strings.Trim(string(c[key]), `"`) == "true" }

// pointsElsewhere reports whether a claim was left out for its size, as Entra ID does with many groups.
func (c claims) pointsElsewhere(key string) bool {
	var elsewhere claims
	_ = json.Unmarshal(c["_claim_names"], &elsewhere) // Most tokens have none.
	return elsewhere.has(key) || (key == "groups" && c.isTrue("hasgroups"))
}

// readPerson reads the ID token. If that lacks the groups, it also asks the userinfo endpoint.
func (p *Provider) readPerson(
	ctx context.Context, remote *oidc.Provider, idToken *oidc.IDToken, tokens *oauth2.Token,
) (auth.Person, error) {
	var known claims
	if err := idToken.Claims(&known); err != nil {
		return auth.Person{}, p.refused("the provider's ID token cannot be read", err)
	}
	if !known.has(p.groupsClaim) && !known.pointsElsewhere(p.groupsClaim) && remote.UserInfoEndpoint() != "" {
		more, err := askUserInfo(ctx, remote, idToken.Subject, tokens)
		if err != nil {
			reason := fmt.Sprintf("the ID token has no claim %q, and the provider's userinfo endpoint failed", p.groupsClaim)
			return auth.Person{}, p.refused(reason, err)
		}
		maps.Copy(known, more)
	}
	login := cmp.Or(known.name("preferred_username"), known.name("email"), fmt.Sprintf("%+q", idToken.Subject))
	groups, err := known.groups(p.groupsClaim)
	if err != nil {
		detail := fmt.Errorf("%s has the claims %q", login, slices.Sorted(maps.Keys(known)))
		return auth.Person{}, p.refused(err.Error(), detail)
	}
	return auth.Person{Name: cmp.Or(known.name("name"), login), Login: login, Groups: groups}, nil
}

func askUserInfo(ctx context.Context, remote *oidc.Provider, subject string, tokens *oauth2.Token) (claims, error) {
	info, err := remote.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, err
	}
	if info.Subject != subject {
		return nil, errors.New("it describes another person than the ID token")
	}
	var all claims
	err = info.Claims(&all)
	return all, err
}

// groups reads a claim that is one name or a list of names.
func (c claims) groups(key string) ([]string, error) {
	switch {
	case !c.has(key) && c.pointsElsewhere(key):
		return nil, errors.New("you are in too many groups for the provider to list them; " +
			"its administrator must send only the groups that are assigned to poolmeter, or use app roles")
	case !c.has(key):
		return nil, fmt.Errorf("the provider sent no claim %q, in the ID token or from userinfo: "+
			"either you are in no group, or it is not set up to send them", key)
	case key == "email" && !c.isTrue("email_verified"):
		return nil, errors.New("the provider has not verified your email address")
	}
	var one string
	if json.Unmarshal(c[key], &one) == nil {
		return []string{one}, nil
	}
	var list []string
	if json.Unmarshal(c[key], &list) != nil {
		return nil, fmt.Errorf("the provider's claim %q is neither a name nor a list of names", key)
	}
	return list, nil
}
