package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"poolmeter/dashboards"
	"poolmeter/internal/testenv"
)

func contentsOf(t *testing.T, folder fs.FS) map[string]string {
	files := map[string]string{}
	testenv.Check(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(testenv.Must(fs.ReadFile(folder, path)))
		}
		return err
	}))
	return files
}

func TestDashboardsWritesEveryFileAndKeepsEditsUnlessForced(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "grafana")
	// A database would show up among the files.
	sh, shipped := newShell(t, filepath.Join(folder, "unused.db")), contentsOf(t, dashboards.Files)
	for range 2 {
		sh.run("dashboards", folder)
		testenv.Equal(t, "files", contentsOf(t, os.DirFS(folder)), shipped)
	}

	edited := filepath.Join(folder, "timescaledb", "pool.json")
	testenv.Check(t, os.WriteFile(edited, []byte("{}"), 0o644))
	testenv.Check(t, os.Remove(filepath.Join(folder, "alerts.yaml")))
	before := contentsOf(t, os.DirFS(folder))
	for argument, words := range map[string]string{folder: edited + " differs", edited: "not a directory", "": "is empty"} {
		if out, err := sh.command("dashboards", argument).CombinedOutput(); err == nil || !strings.Contains(string(out), words) {
			t.Errorf("dashboards %q: %v, %s", argument, err, out)
		}
	}
	testenv.Equal(t, "files after a refusal", contentsOf(t, os.DirFS(folder)), before)
	sh.run("dashboards", "--force", folder)
	testenv.Equal(t, "files after --force", contentsOf(t, os.DirFS(folder)), shipped)
}

func TestAnAlertReachesAWebhookThroughPrometheusAndAlertmanager(t *testing.T) {
	alertmanager := testenv.Program(t, "prometheus-alertmanager", "alertmanager")
	var summaries sync.Map // by the alert's name
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct {
			Alerts []struct{ Labels, Annotations map[string]string }
		}
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			t.Errorf("the webhook's message: %v", err)
		}
		for _, alert := range message.Alerts {
			summaries.Store(alert.Labels["alertname"], alert.Annotations["summary"])
		}
	}))
	t.Cleanup(webhook.Close)
	address := testenv.FreeAddress()
	testenv.Start(t, exec.Command(alertmanager, "--web.listen-address="+address, "--cluster.listen-address=", "--storage.path="+t.TempDir(),
		"--config.file="+testenv.WriteFile(t, "alertmanager.yml", fmt.Sprintf(`
route: {receiver: test, group_by: [alertname], group_wait: 0s}
receivers: [{name: test, webhook_configs: [{url: %q}]}]
`, webhook.URL)))).Await(t, "Listening on")

	sh, folder := newShell(t, testenv.NewDatabase(t, testenv.SQLite)), t.TempDir()
	sh.run("apply", "-f", testenv.WriteFile(t, "catalog.yaml", fmt.Sprintf(`
currency: USD
timezone: UTC
pools: [{name: etl, sizing: plans, on_demand_price: 0.1, subscription: {cu: 10, price: 31, until: %s}}]
`, time.Now().AddDate(0, 0, 7).Format(time.DateOnly))), "--at", time.Now().AddDate(0, 0, -2).Format(time.DateOnly))
	sh.run("dashboards", folder)
	token, daemon := testenv.WriteFile(t, "token", sh.token("read")+"\n"), sh.serve()
	testenv.StartPrometheus(t, fmt.Sprintf(`
global: {scrape_interval: 2s, evaluation_interval: 1s}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs:
  - job_name: poolmeter
    authorization: {credentials_file: %q}
    static_configs: [{targets: [%q]}]
`, filepath.Join(folder, "alerts.yaml"), address, token, strings.TrimPrefix(daemon.url, "http://")), "")

	awaitEqual(t, "the alert", "The subscription of the pool etl ends within 14 days.", func() string {
		summary, _ := summaries.Load("PoolmeterSubscriptionExpiring")
		return fmt.Sprint(summary)
	})
}
