// Package demo fills a ledger with generated usage and jobs, through the same paths as a live source and a file.
package demo

import (
	"context"
	_ "embed"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/meter"
)

// Author signs what the demo stores.
const Author = "demo"

//go:embed catalog.yaml
var catalogYAML string

// Catalog returns the demo's catalog for a ledger that begins with a month.
func Catalog(firstMonth civil.Month) string {
	return strings.ReplaceAll(catalogYAML, "FIRST_MONTH", firstMonth.String())
}

// Load gives an empty ledger two whole months of history, and the running one so far.
// The source that it returns goes on from there.
func Load(ctx context.Context, l *ledger.Ledger) (source *meter.Source, lastMonth civil.Month, err error) {
	zone, err := civil.LoadZone("UTC") // As in the catalog.
	if err != nil {
		return nil, 0, err
	}
	lastMonth = zone.Date(l.Now()).Month() - 1
	firstMonth := lastMonth - 1
	history := civil.Span{From: zone.Month(firstMonth).From, To: l.Now()}
	if err := applyCatalog(ctx, l, Catalog(firstMonth), history.From); err != nil {
		return nil, 0, err
	}
	source = &meter.Source{Name: catalog.NameOf("generated"), Poller: generator{ledger: l}}
	if err := fetchHistory(ctx, l, source); err != nil {
		return nil, 0, err
	}
	if err := importJobs(ctx, l, history); err != nil {
		return nil, 0, err
	}
	return source, lastMonth, ratecache.RateAll(ctx, l)
}

func applyCatalog(ctx context.Context, l *ledger.Ledger, text string, at civil.Instant) error {
	document, err := yamlfile.Read("the demo's catalog", strings.NewReader(text))
	if err != nil {
		return err
	}
	_, err = revisions.Apply(ctx, l, revisions.ApplyRequest{Document: document, At: &at, Author: Author})
	return err
}

func fetchHistory(ctx context.Context, l *ledger.Ledger, source *meter.Source) error {
	sources := []*meter.Source{source}
	if err := ingest.SetSources(ctx, l, sources); err != nil {
		return err
	}
	for _, collector := range daemon.Collectors(l, sources) {
		if _, err := collector.CatchUp(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}
