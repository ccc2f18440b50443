package auth

import (
	"strings"
	"testing"
)

func TestSomeoneInSeveralGroups(t *testing.T) {
	reader := func(group string, teams, accounts []string) Grant {
		scope, err := ParseScope(teams, accounts, nil)
		if err != nil {
			t.Fatal(err)
		}
		return Grant{Group: group, Role: Read, Scope: scope}
	}
	rules := &GroupRules{Grants: []Grant{
		reader("bi", []string{"bi"}, nil),
		reader("eu", nil, []string{"eu"}),
		reader("us", nil, []string{"us"}),
		reader("data", []string{"BI", "science"}, nil),
		reader("finance", nil, nil),
		{Group: "platform", Role: Admin},
	}}
	for groups, want := range map[string]string{
		"":                    "nothing",
		"staff BI":            "nothing",
		"data bi":             "read team bi, team science",
		"us eu":               "read account eu, account us",
		"eu bi":               "read team bi",
		"data eu":             "read account eu",
		"bi finance":          "read",
		"bi finance platform": "admin",
	} {
		role, scope, found := rules.rightsOf(strings.Fields(groups))
		got := strings.TrimSpace(string(role) + " " + scope.String())
		if !found {
			got = "nothing"
		}
		if got != want {
			t.Errorf("the groups %q give %q, want %q", groups, got, want)
		}
	}
}
