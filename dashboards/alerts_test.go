package dashboards_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"poolmeter/internal/testenv"
)

const cases = "testdata/alerts_test.yaml"

func read[T any](t *testing.T, path string) (value T) {
	testenv.Check(t, yaml.Unmarshal(testenv.Must(os.ReadFile(path)), &value))
	return value
}

type rule struct {
	Alert       string
	Annotations struct{ Runbook string }
}

func rules(t *testing.T) (all []rule) {
	for _, group := range read[struct{ Groups []struct{ Rules []rule } }](t, "alerts.yaml").Groups {
		all = append(all, group.Rules...)
	}
	return all
}

func TestEachAlertFiresAndStaysQuiet(t *testing.T) {
	type check struct {
		Alertname string
		Alerts    []struct{} `yaml:"exp_alerts"`
	}
	type scenario struct {
		Checks []check `yaml:"alert_rule_test"`
	}
	fires, quiet := map[string]bool{}, map[string]bool{}
	for _, s := range read[struct{ Tests []scenario }](t, cases).Tests {
		for _, c := range s.Checks {
			fires[c.Alertname] = fires[c.Alertname] || len(c.Alerts) > 0
			quiet[c.Alertname] = quiet[c.Alertname] || len(c.Alerts) == 0
		}
	}
	for _, r := range rules(t) {
		testenv.Equal(t, r.Alert+" has a case in which it fires, and a quiet one", fires[r.Alert] && quiet[r.Alert], true)
	}
	promtool := testenv.Program(t, "promtool")
	testenv.Run(t, promtool, "check", "rules", "--lint-fatal", "alerts.yaml")
	testenv.Run(t, promtool, "test", "rules", cases)
}

func TestTheRunbookHasAnEntryForEachAlert(t *testing.T) {
	var alerts, entries []string
	for _, r := range rules(t) {
		alerts = append(alerts, r.Alert)
		testenv.Equal(t, r.Alert+"'s link", r.Annotations.Runbook, "docs/runbook.md#"+strings.ToLower(r.Alert))
	}
	for _, heading := range regexp.MustCompile(`(?m)^### (\w+)\n\n\w`).FindAllSubmatch(testenv.Must(os.ReadFile("../docs/runbook.md")), -1) {
		entries = append(entries, string(heading[1]))
	}
	testenv.Equal(t, "entries", entries, alerts)
}
