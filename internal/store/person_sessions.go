package store

import (
	"crypto/sha256"
	"encoding/json"

	"poolmeter/catalog/civil"
)

// Person is someone who signed in without a token.
type Person struct {
	// Provider says who vouched for the person. It is empty for the holder of a ledger's first link.
	Provider string
	// Name is for people to read. Login tells two people of one name apart.
	Name, Login string
	Groups      []string
}

func scanPerson(scan scanner, person *Person) error {
	var groups string
	if err := scan(&person.Provider, &person.Name, &person.Login, &groups); err != nil {
		return err
	}
	return json.Unmarshal([]byte(groups), &person.Groups)
}

// AddPersonSession stores a session of a person, and drops those that have expired.
func (t *Tx) AddPersonSession(hash [sha256.Size]byte, p Person, kind SessionKind, now, expires civil.Instant) error {
	groups, err := json.Marshal(p.Groups)
	if err != nil {
		return err
	}
	if err := t.exec("DeleteExpiredPersonSessions", now); err != nil {
		return err
	}
	return t.exec("AddPersonSession", hash[:], kind, p.Provider, p.Name, p.Login, string(groups), expires)
}

// FindPersonSession returns the person of a session, or nil if it has ended.
func (t *Tx) FindPersonSession(hash [sha256.Size]byte, kind SessionKind, now civil.Instant) (*Person, error) {
	person, found, err := first(t, "FindPersonSession", scanPerson, hash[:], kind, now)
	if !found {
		return nil, err
	}
	return &person, nil
}
