package auth

import (
	"slices"

	"poolmeter/catalog"
)

// Grant is what the members of one group may do. Its role is Read or Admin, and its scope has passed Scope.Check.
type Grant struct {
	Group string
	Role  Role
	Scope Scope
}

// GroupRules gives rights to the people who come from one provider of single sign-on.
type GroupRules struct {
	// Provider changes whenever a group's name may mean something else, which ends the sign-ins from before.
	Provider string
	Grants   []Grant
}

// rightsOf returns the role and scope of someone in some groups. They never exceed what the groups give together.
// A scope cannot hold both teams and accounts, so the first grant that applies decides between the two.
func (r *GroupRules) rightsOf(groups []string) (role Role, scope Scope, found bool) {
	var held []Grant
	for _, grant := range r.Grants {
		if slices.Contains(groups, grant.Group) {
			held = append(held, grant)
		}
	}
	switch {
	case len(held) == 0:
		return "", Scope{}, false
	case slices.ContainsFunc(held, func(grant Grant) bool { return grant.Role == Admin }):
		return Admin, Scope{}, true
	case slices.ContainsFunc(held, func(grant Grant) bool { return grant.Scope.IsAll() }):
		return Read, Scope{}, true
	}
	for _, grant := range held {
		if held[0].Scope.ByTeam() {
			scope.Teams = withNames(scope.Teams, grant.Scope.Teams)
		} else {
			scope.Accounts = withNames(scope.Accounts, grant.Scope.Accounts)
		}
	}
	return Read, scope, !scope.IsAll()
}

func withNames(names, more []catalog.Name) []catalog.Name {
	for _, name := range more {
		if !slices.ContainsFunc(names, func(known catalog.Name) bool { return known.Key == name.Key }) {
			names = append(names, name)
		}
	}
	return names
}
