// Package generator defines the dashboards. Its test writes them, which keeps Grafana's SDK out of the binary.
package generator

import (
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// board defines a dashboard, for one backend or both.
type board struct {
	name, title, description string
	backends                 []backend
	defaultFrom              string // the default time range ends now
	hasCurrency              bool   // whether the viewer chooses a currency
	hasMonth                 bool   // whether its queries use the variables of month.go
	hasUnit                  bool   // whether the viewer chooses what the pools count
	panels                   []panel
}

// Files returns each dashboard's JSON by its path in the package dashboards.
func Files() (map[string]string, error) {
	files := map[string]string{}
	boards := []board{costBoard(), poolBoard(), chargebackBoard(), budgetsBoard(), invoicesBoard(), healthBoard()}
	for _, b := range boards {
		for _, backend := range b.backends {
			path := backend.folder + "/" + b.name + ".json"
			text, err := b.encode(backend)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			files[path] = text
		}
	}
	return files, nil
}

func (b board) encode(backend backend) (string, error) {
	built, err := b.builder(backend).Build()
	if err != nil {
		return "", err
	}
	built.Links[0].Placement = nil // The SDK's default hides the links in a menu.
	text, err := json.MarshalIndent(built, "", "  ")
	return string(text) + "\n", err
}

//nolint:staticcheck // The SDK deprecates this schema, but only the newest Grafana loads its successor.
func (b board) builder(backend backend) *dashboard.DashboardBuilder {
	backendTag := "poolmeter-" + backend.folder
	linksToSiblings := dashboard.NewDashboardLinkBuilder("poolmeter").
		Type(dashboard.DashboardLinkTypeDashboards).
		Tags([]string{backendTag}).
		IncludeVars(true)
	builder := dashboard.NewDashboardBuilder("poolmeter: "+b.title).
		Uid("poolmeter-"+b.name+"-"+backend.folder).
		Description(b.description).
		Tags([]string{"poolmeter", backendTag}).
		Variables(backend.variables(b)).
		Time(b.defaultFrom, "now").
		Refresh("5m").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(linksToSiblings)
	var id uint32
	for _, p := range b.panels {
		targets := backend.targets(p)
		if len(targets) == 0 {
			continue
		}
		id++
		builder.WithPanel(panelBuilder{panel: p, backend: backend, id: id, targets: targets})
	}
	return builder
}
