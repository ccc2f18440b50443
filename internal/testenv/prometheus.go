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

// StartPrometheus starts a server with a configuration.
// Unless openMetrics is empty, the server starts out with those samples.
func StartPrometheus(t testing.TB, config, openMetrics string) *Prometheus {
	t.Helper()
	program := SlowProgram(t, "prometheus")
	dataDir := filepath.Join(t.TempDir(), "data")
	if openMetrics != "" {
		samples := WriteFile(t, "samples.txt", openMetrics+"# EOF\n")
		Run(t, Program(t, "promtool"),
			"tsdb", "create-blocks-from", "--max-block-duration=2000h", "openmetrics", samples, dataDir)
	}
	address := FreeAddress()
	process := Start(t, exec.Command(program,
		"--config.file="+WriteFile(t, "prometheus.yml", config),
		"--web.listen-address="+address,
		"--storage.tsdb.path="+dataDir,
		"--storage.tsdb.retention.time=50y"))
	process.Await(t, "Server is ready to receive web requests")
	return &Prometheus{URL: "http://" + address, Process: process}
}
