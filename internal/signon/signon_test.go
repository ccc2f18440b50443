package signon

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAConfigIsChecked(t *testing.T) {
	const valid = `{issuer: "https://a.invalid", client_id: pm, console_url: "https://b.invalid/",
		groups: [{name: leads, role: read, teams: [bi]}]}`
	for _, c := range []struct{ old, new, want string }{
		{want: "team bi"},
		{old: "[bi]", new: "[]", want: "teams must list at least one name"},
		{old: "[bi]", new: "", want: "teams must list at least one name"},
		{old: "[bi]", new: "[bi], accounts: [eu]", want: "not by both"},
		{old: "read", new: "admin", want: "cannot be limited"},
		{old: "read", new: "ingest", want: "must be read or admin"},
		{old: "https://a", new: "http://a", want: "must start with https"},
		{old: "b.invalid/", new: "b.invalid/console", want: "with no path"},
		{old: "pm", new: "pm, client_secret_file: pasted-by-mistake", want: "client_secret_file cannot be read: no such"},
	} {
		var config Config
		if err := yaml.Unmarshal([]byte(strings.Replace(valid, c.old, c.new, 1)), &config); err != nil {
			t.Fatal(err)
		}
		provider, err := New(config, t.TempDir())
		got := fmt.Sprint(err)
		if err == nil {
			got = provider.Rules().Grants[0].Scope.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("with %q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

func TestOnlyAVerifiedAddressIsAGroup(t *testing.T) {
	for verified, want := range map[string]bool{`true`: true, `"true"`: true, `false`: false, `null`: false} {
		known := claims{"email": json.RawMessage(`"lead@example.com"`), "email_verified": json.RawMessage(verified)}
		if _, err := known.groups("email"); (err == nil) != want {
			t.Errorf("with email_verified %s: %v", verified, err)
		}
	}
}
