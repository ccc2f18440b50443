package testenv

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// StartVictoriaMetrics starts a single node with samples in Prometheus' text format, and returns its URL.
// It may take a few seconds to show them.
func StartVictoriaMetrics(t testing.TB, samples string) string {
	t.Helper()
	address := FreeAddress()
	Start(t, exec.Command(SlowProgram(t, "victoria-metrics"),
		"-httpListenAddr="+address, "-storageDataPath="+t.TempDir(), "-retentionPeriod=50y"))
	serverURL := "http://" + address
	Eventually(t, func() error {
		response, err := http.Post(serverURL+"/api/v1/import/prometheus", "text/plain", strings.NewReader(samples))
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	return serverURL
}
