package testenv

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Prometheus is a running server.
type Prometheus struct {
	URL string
	*Process
}

// StartPrometheus starts a server with a configuration, preloaded with samples in the OpenMetrics format if there are any.
func StartPrometheus(t testing.TB, config, openMetrics string) *Prometheus {
	t.Helper()
	server, data, address := Program(t, "prometheus"), filepath.Join(t.TempDir(), "data"), FreeAddress()
	if openMetrics != "" {
		Run(t, Program(t, "promtool"), "tsdb", "create-blocks-from", "--max-block-duration=2000h", "openmetrics",
			WriteFile(t, "samples.txt", openMetrics+"# EOF\n"), data)
	}
	p := Start(t, exec.Command(server, "--config.file="+WriteFile(t, "prometheus.yml", config), "--web.listen-address="+address,
		"--storage.tsdb.path="+data, "--storage.tsdb.retention.time=50y"))
	p.Await(t, "Server is ready to receive web requests")
	return &Prometheus{"http://" + address, p}
}
