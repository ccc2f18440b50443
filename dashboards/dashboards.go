// Package dashboards embeds the Grafana dashboards, their provisioning files and the Prometheus alert rules.
// The dashboards come from the package generator, which only tests import.
package dashboards

import "embed"

// Files is the folder that "poolmeter dashboards" writes.
//
//go:embed alerts.yaml promql timescaledb provisioning
var Files embed.FS
