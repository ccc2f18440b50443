package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/revisions"
)

func (r routes) addCatalog() {
	serveJSON(r, r.getCatalog, operation(auth.View, http.MethodGet, "/catalog",
		"get-catalog", "Read the catalog"))
	serveJSON(r, r.applyCatalog, operation(auth.EditCatalog, http.MethodPut, "/catalog",
		"apply-catalog", "Store a new revision, or try it in a dry run"))
	serveJSON(r, r.listRevisions, operation(auth.View, http.MethodGet, "/catalog/log",
		"list-revisions", "List the revisions"))
}

type catalogQuery struct {
	At time.Time `query:"at" doc:"Read the revision that counted at this time."`
}

type storedCatalog struct {
	report.Revision
	BaseRevision int64 `json:"base_revision" doc:"The number of the last revision made. Send it back with your edit."`
}

func (s *Server) getCatalog(ctx context.Context, in *catalogQuery) (storedCatalog, error) {
	at, err := parseAt(in.At)
	if err != nil {
		return storedCatalog{}, err
	}
	if at == nil {
		at = new(civil.Never) // The newest revision counts for ever.
	}
	log, zone, err := s.revisionLog(ctx)
	if err != nil {
		return storedCatalog{}, err
	}
	entry := log.At(*at)
	if entry == nil {
		return storedCatalog{}, newProblem(http.StatusNotFound, "no revision counts at that time")
	}
	waits, err := revisions.Waits(ctx, s.Ledger)
	if err != nil {
		return storedCatalog{}, err
	}
	revision := report.NewLog(log, zone).WithWaits(waits)[entry.Number-1]
	revision.YAML, err = revisions.YAML(ctx, s.Ledger, entry.Number)
	if err != nil {
		return storedCatalog{}, err
	}
	return storedCatalog{Revision: revision, BaseRevision: int64(len(log))}, nil
}

func (s *Server) listRevisions(ctx context.Context, _ *noInput) (report.Log, error) {
	log, zone, err := s.revisionLog(ctx)
	if err != nil {
		return nil, err
	}
	waits, err := revisions.Waits(ctx, s.Ledger)
	return report.NewLog(log, zone).WithWaits(waits), err
}

// revisionLog returns all revisions, and the zone in which to show their times.
func (s *Server) revisionLog(ctx context.Context) (catalog.Log, *civil.Zone, error) {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return nil, nil, err
	}
	log, err := revisions.Log(ctx, s.Ledger)
	return log, history.Zone(), err
}

type catalogEdit struct {
	Body struct {
		YAML string `json:"yaml" doc:"The whole catalog."`

		BaseRevision int64 `json:"base_revision" doc:"As read, or 0 for the first catalog. A stale one gets a 409."`

		At          time.Time `json:"at,omitzero" doc:"Backdates the revision."`
		DryRun      bool      `json:"dry_run,omitempty"`
		AllowRemove bool      `json:"allow_remove,omitempty"`

		Carry bool `json:"carry,omitempty" doc:"Backdates only what changes in the newest catalog, through later revisions."`
		Whole bool `json:"whole,omitempty" doc:"Backdates the catalog as it is, until the next revision."`

		SamePrices bool `json:"same_prices,omitempty" doc:"Lets a pool's prices stay the same numbers in another currency."`
	}
}

func (s *Server) applyCatalog(ctx context.Context, in *catalogEdit) (report.Applied, error) {
	at, err := parseAt(in.Body.At)
	if err != nil {
		return report.Applied{}, err
	}
	document, err := yamlfile.Read("the catalog", strings.NewReader(in.Body.YAML))
	if err != nil {
		return report.Applied{}, badField("body.yaml", err)
	}
	impact, err := revisions.Apply(ctx, s.Ledger, revisions.ApplyRequest{
		Document:    document,
		At:          at,
		Author:      callerOf(ctx).Author(),
		Via:         catalog.ViaAPI,
		Base:        &in.Body.BaseRevision,
		DryRun:      in.Body.DryRun,
		AllowRemove: in.Body.AllowRemove,
		Carry:       in.Body.Carry,
		Whole:       in.Body.Whole,
		SamePrices:  in.Body.SamePrices,
	})
	if err != nil {
		return report.Applied{}, err
	}
	return report.NewApplied(impact, document.Zone()), nil
}
