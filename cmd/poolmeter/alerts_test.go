package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"poolmeter/internal/testenv"
)

func TestAnAlertReachesAWebhookThroughPrometheusAndAlertmanager(t *testing.T) {
	webhook := startAlertWebhook(t)
	alertmanagerAddress := startAlertmanager(t, webhook.url)

	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite))
	inAWeek := time.Now().AddDate(0, 0, 7).Format(time.DateOnly)
	twoDaysAgo := time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	sh.apply(fmt.Sprintf(`
currency: USD
timezone: UTC
pools: [{name: etl, sizing: plans, on_demand_price: 0.1, subscription: {cu: 10, price: 31, until: %s}}]
`, inAWeek), "--at", twoDaysAgo)
	folder := t.TempDir()
	sh.run("dashboards", folder)
	tokenFile := testenv.WriteFile(t, "token", sh.token("read")+"\n")
	daemonAddress := strings.TrimPrefix(sh.serve().url, "http://")

	testenv.StartPrometheus(t, fmt.Sprintf(`
global: {scrape_interval: 2s, evaluation_interval: 1s}
rule_files: [%q]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs:
  - job_name: poolmeter
    authorization: {credentials_file: %q}
    static_configs: [{targets: [%q]}]
`, filepath.Join(folder, "alerts.yaml"), alertmanagerAddress, tokenFile, daemonAddress), "")

	awaitEqual(t, "the alert", "A subscription ends within 14 days. Account: default. Pool: etl.", func() string {
		return webhook.summary("PoolmeterSubscriptionExpiring")
	})
}

// alertWebhook receives Alertmanager's notifications.
type alertWebhook struct {
	url string

	mu        sync.Mutex
	summaries map[string]string // by the alert's name
}

func startAlertWebhook(t *testing.T) *alertWebhook {
	webhook := &alertWebhook{summaries: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := webhook.receive(r.Body); err != nil {
			t.Errorf("the webhook's message: %v", err)
		}
	}))
	t.Cleanup(server.Close)
	webhook.url = server.URL
	return webhook
}

func (w *alertWebhook) receive(body io.Reader) error {
	var notification struct {
		Alerts []struct{ Labels, Annotations map[string]string }
	}
	if err := json.NewDecoder(body).Decode(&notification); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, alert := range notification.Alerts {
		w.summaries[alert.Labels["alertname"]] = alert.Annotations["summary"]
	}
	return nil
}

func (w *alertWebhook) summary(alertName string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.summaries[alertName]
}

// startAlertmanager starts one that passes every alert on to a webhook at once.
func startAlertmanager(t *testing.T, webhookURL string) (address string) {
	program := testenv.SlowProgram(t, "prometheus-alertmanager", "alertmanager")
	configFile := testenv.WriteFile(t, "alertmanager.yml", fmt.Sprintf(`
route: {receiver: test, group_by: [alertname], group_wait: 0s}
receivers: [{name: test, webhook_configs: [{url: %q}]}]
`, webhookURL))
	address = testenv.FreeAddress()
	process := testenv.Start(t, exec.Command(program,
		"--web.listen-address="+address,
		"--cluster.listen-address=",
		"--storage.path="+t.TempDir(),
		"--config.file="+configFile))
	process.Await(t, "Listening on")
	return address
}
