package auth

import (
	"context"
	"crypto/rand"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
)

// Person is someone who signs in without a token.
type Person = store.Person

// firstLinkSeconds is how long a ledger's first link can be used. It is short, since the link may end up in a log.
const firstLinkSeconds = civil.Hour

// ErrNoGroup refuses a person to whom the config gives nothing.
var ErrNoGroup = refusal.Invalid.Errorf("you are in no group that has access to poolmeter; ask its administrator")

// SignInPerson returns the secret of a cookie for a person whom the rules' provider has vouched for.
func SignInPerson(ctx context.Context, l *ledger.Ledger, person Person, rules *GroupRules) (string, error) {
	if _, _, found := rules.rightsOf(person.Groups); !found {
		return "", ErrNoGroup
	}
	person.Provider = rules.Provider
	return addPersonSession(ctx, l, person, store.CookieSession, SignInSeconds)
}

// CreateFirstLink returns a secret that UseSignInLink accepts once, from the person who has started a ledger with no
// token. The link and its sign-in end as soon as there is an admin token or single sign-on.
func CreateFirstLink(ctx context.Context, l *ledger.Ledger, name string) (string, error) {
	return addPersonSession(ctx, l, Person{Name: name, Login: "first link"}, store.LinkSession, firstLinkSeconds)
}

func addPersonSession(
	ctx context.Context, l *ledger.Ledger, person Person, kind store.SessionKind, seconds civil.Instant,
) (string, error) {
	secret := rand.Text()
	now := l.Now()
	err := l.Store().Write(ctx, func(tx *store.Tx) error {
		return tx.AddPersonSession(hashOf(secret), person, kind, now, now+seconds)
	})
	return secret, err
}

// principalOfPerson returns what a person may do under the rules that are now in force, or nil if that is nothing.
func principalOfPerson(tx *store.Tx, person *Person, rules *GroupRules) (*Principal, error) {
	if rules == nil {
		return principalOfFirstLink(tx, person)
	}
	role, scope, found := rules.rightsOf(person.Groups)
	if !found || person.Provider != rules.Provider {
		return nil, nil
	}
	return &Principal{Name: person.Name, Login: person.Login, Role: role, Scope: scope}, nil
}

func principalOfFirstLink(tx *store.Tx, person *Person) (*Principal, error) {
	if person.Provider != "" {
		return nil, nil
	}
	tokens, err := tx.Tokens()
	if err != nil || slices.ContainsFunc(tokens, func(token store.Token) bool { return token.Role == Admin }) {
		return nil, err
	}
	return &Principal{Name: person.Name, Login: person.Login, Role: Admin}, nil
}
