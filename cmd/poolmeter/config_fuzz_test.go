package main

import (
	"regexp"
	"strings"
	"testing"

	"poolmeter/internal/testenv"
)

// FuzzConfig leaves out what would have it read a file of this machine, or look for a cloud's credentials.
func FuzzConfig(f *testing.F) {
	f.Add("month_end: {close_after: 5d, tolerance_percent: 2.5, folder: out, formats: [pdf, csv]}")
	f.Add(`notifications:
  - {name: billing, buyers: true, invoices: true, conditions: none,
     email: {server: "localhost:587", from: Billing <billing@example.com>, to: [finance@example.com]}}
  - {name: ops, slack: {}}`)
	f.Add(`sign_on: {issuer: "http://localhost/main", client_id: a, console_url: "http://localhost", http: {},
  groups: [{name: platform, role: admin}, {name: leads, role: read, teams: [bi]}]}`)
	mayNameAFile := regexp.MustCompile(`file|font|[\\!]`)
	f.Fuzz(func(t *testing.T, text string) {
		if mayNameAFile.MatchString(text) {
			return
		}
		file, err := readConfigFile(testenv.WriteFile(t, "poolmeter.yaml", text))
		if err == nil {
			file.Sources = nil
			file.Drivers = nil
			_, err = file.wire(t.TempDir())
		}
		if err == nil {
			return
		}
		for _, jargon := range []string{"cannot unmarshal", "in type main.", "%!"} {
			if strings.Contains(err.Error(), jargon) && !strings.Contains(text, jargon) {
				t.Fatalf("the message is not plain: %v", err)
			}
		}
	})
}
