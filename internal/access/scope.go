// Package access says which part of the ledger a caller may see or write, and which routes that leaves open.
//
// A front end admits a request by its route, and puts the scope in its context. From there it reaches every
// transaction of the ledger, and the exporters.
package access

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
	"poolmeter/rating/costs"
)

// Role says what a caller may do.
type Role string

// The roles.
const (
	Read   Role = "read"
	Ingest Role = "ingest"
	Admin  Role = "admin"
)

// Scope limits a caller to a part of the ledger. The zero Scope is the whole of it.
type Scope struct{ Teams, Accounts, Pools []catalog.Name }

// ParseScope reads the names of a scope, and keeps each once.
func ParseScope(teams, accounts, pools []string) (Scope, error) {
	var scope Scope
	var err error
	if scope.Teams, err = parseNames("team", teams); err != nil {
		return Scope{}, err
	}
	if scope.Accounts, err = parseNames("account", accounts); err != nil {
		return Scope{}, err
	}
	if scope.Pools, err = parseNames("pool", pools); err != nil {
		return Scope{}, err
	}
	return scope, nil
}

func parseNames(kind string, texts []string) ([]catalog.Name, error) {
	var names []catalog.Name
	for _, text := range texts {
		name, err := catalog.ParseName(text)
		if err != nil {
			return nil, refusal.Invalid.Errorf("the %s %s %w", kind, catalog.Quote(text), err)
		}
		if !has(names, name.Key) {
			names = append(names, name)
		}
	}
	return names, nil
}

func has(names []catalog.Name, key catalog.Key) bool {
	return slices.ContainsFunc(names, func(name catalog.Name) bool { return name.Key == key })
}

// IsAll reports whether the scope limits nothing.
func (s Scope) IsAll() bool { return !s.ByTeam() && !s.ByAccount() && len(s.Pools) == 0 }

// ByTeam reports whether the scope names teams.
func (s Scope) ByTeam() bool { return len(s.Teams) > 0 }

// ByAccount reports whether the scope names accounts.
func (s Scope) ByAccount() bool { return len(s.Accounts) > 0 }

// Check refuses an unknown role, and a scope that has no meaning for a role. It needs no catalog.
func (s Scope) Check(role Role) error {
	switch {
	case role != Read && role != Ingest && role != Admin:
		return refusal.Invalid.Errorf("%s is not a role; they are read, ingest and admin", catalog.Quote(string(role)))
	case role == Admin && !s.IsAll():
		return refusal.Invalid.Errorf(
			"the role admin cannot be limited, since it edits the whole catalog; limit the role read or ingest")
	case role == Read && len(s.Pools) > 0:
		return refusal.Invalid.Errorf("the role read is limited by teams or by accounts, not by pools")
	case role == Read && s.ByTeam() && s.ByAccount():
		return refusal.Invalid.Errorf("the role read is limited by teams or by accounts, not by both")
	case role == Ingest && s.ByTeam():
		return refusal.Invalid.Errorf("the role ingest is limited by pools or accounts, not by teams")
	}
	if at := slices.IndexFunc(s.Teams, catalog.Name.IsChargebackRow); at >= 0 {
		return refusal.Invalid.Errorf("%s is a row of the chargeback, not a team", s.Teams[at])
	}
	return nil
}

// SeesTeam reports whether a reader may see all of a team: its costs in every account, its budget and its statements.
func (s Scope) SeesTeam(team catalog.Key) bool { return s.IsAll() || has(s.Teams, team) }

// Narrow returns a query that finds only the rows that a reader may see.
func (s Scope) Narrow(query costs.Query) costs.Query {
	if s.ByTeam() {
		query = query.LimitedTo(costs.Team, s.Teams)
	}
	if s.ByAccount() {
		query = query.LimitedTo(costs.Account, s.Accounts)
	}
	return query
}

// Limit returns a history that finds only the scope's accounts and pools. For teams it finds none.
func (s Scope) Limit(history *catalog.History) *catalog.History {
	if s.IsAll() {
		return history
	}
	return history.Showing(s.Accounts, s.Pools)
}

// Names is a scope as JSON has it.
type Names struct {
	Teams    []string `json:"teams,omitempty"`
	Accounts []string `json:"accounts,omitempty"`
	Pools    []string `json:"pools,omitempty"`
}

// Names returns the scope's names as they were written.
func (s Scope) Names() Names {
	return Names{Teams: texts(s.Teams), Accounts: texts(s.Accounts), Pools: texts(s.Pools)}
}

func texts(names []catalog.Name) []string {
	var all []string
	for _, name := range names {
		all = append(all, name.Text)
	}
	return all
}

// String words the scope like "team bi, team science". It is empty for the whole ledger.
func (s Scope) String() string {
	var parts []string
	add := func(kind string, names []catalog.Name) {
		for _, name := range names {
			parts = append(parts, kind+" "+name.Text)
		}
	}
	add("team", s.Teams)
	add("account", s.Accounts)
	add("pool", s.Pools)
	return strings.Join(parts, ", ")
}
