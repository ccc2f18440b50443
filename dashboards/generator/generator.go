// Package generator defines the dashboards. Its test writes them, which keeps Grafana's SDK out of the binary.
package generator

import (
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// board is a dashboard for one or both backends.
type board struct {
	name, title, about string
	backends           []backend
	from               string // the default range ends now
	money              bool   // whether it has the currency variable
	panels             []panel
}

var both = []backend{promQL, timescale}

// Files returns each dashboard's JSON by its path in the package dashboards.
func Files() (map[string]string, error) {
	files := map[string]string{}
	for _, b := range []board{costBoard(), poolBoard(), chargebackBoard(), invoicesBoard(), healthBoard()} {
		for _, on := range b.backends {
			path := on.folder + "/" + b.name + ".json"
			text, err := b.encode(on)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			files[path] = text
		}
	}
	return files, nil
}

func (b board) encode(on backend) (string, error) {
	tags := []string{"poolmeter", "poolmeter-" + on.folder}
	builder := dashboard.NewDashboardBuilder("poolmeter: " + b.title) //nolint:staticcheck // Only the newest Grafana loads the v2 schema.
	builder.Uid("poolmeter-" + b.name + "-" + on.folder).Description(b.about).Tags(tags).Variables(on.variables(b.money))
	builder.Time(b.from, "now").Refresh("5m").Tooltip(dashboard.DashboardCursorSyncCrosshair)
	builder.Link(dashboard.NewDashboardLinkBuilder("poolmeter").Type(dashboard.DashboardLinkTypeDashboards).Tags(tags[1:]).IncludeVars(true))
	var id uint32
	for _, p := range b.panels {
		if targets := on.targets(p); len(targets) > 0 {
			id++
			builder.WithPanel(placed{p, on, id, targets})
		}
	}
	built, err := builder.Build()
	if err != nil {
		return "", err
	}
	built.Links[0].Placement = nil // The SDK's default hides the links in a menu.
	text, err := json.MarshalIndent(built, "", "  ")
	return string(text) + "\n", err
}
