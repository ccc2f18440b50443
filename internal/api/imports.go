package api

import (
	"context"
	"net/http"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ingest"
)

func (r routes) addImports() {
	serveJSON(r, r.listImports, operation(auth.View, http.MethodGet, "/imports",
		"list-imports", "List the newest files and pushes"))
	serveJSON(r, r.retractImport, operation(auth.RetractFacts, http.MethodPost, "/imports/{number}/retract",
		"retract-import", "Take back a file or push"))
	serveJSON(r, r.retractTime, operation(auth.RetractFacts, http.MethodPost, "/pools/{pool}/retract",
		"retract-time", "Take back a pool's values in a range of time"))
	serveJSON(r, r.listRetractions, operation(auth.View, http.MethodGet, "/retractions",
		"list-retractions", "List what has been taken back"))
}

type importsQuery struct {
	Pool   string `query:"pool" doc:"Only those with values of this pool."`
	Limit  int    `query:"limit" default:"100"`
	Before int64  `query:"before" doc:"Only those before the import with this number."`
}

func (s *Server) listImports(ctx context.Context, in *importsQuery) (report.Imports, error) {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	imports, err := ingest.Imports(ctx, s.Ledger, ingest.ImportsQuery{Pool: in.Pool, Limit: in.Limit, Before: in.Before})
	return report.NewImports(imports, history), err
}

func (s *Server) listRetractions(ctx context.Context, _ *noInput) (report.Retractions, error) {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	retractions, err := ingest.Retractions(ctx, s.Ledger)
	return report.NewRetractions(retractions, history.Zone()), err
}

type retractImportRequest struct {
	Number int64 `path:"number"`
	DryRun bool  `query:"dry_run" doc:"Says what it would do to each invoice, and stores nothing."`
}

func (s *Server) retractImport(ctx context.Context, in *retractImportRequest) (report.Retracted, error) {
	return s.retract(ctx, ingest.RetractRequest{Import: in.Number, DryRun: in.DryRun})
}

type retractTimeRequest struct {
	Pool   string    `path:"pool"`
	From   time.Time `query:"from" required:"true"`
	To     time.Time `query:"to" required:"true" doc:"It is not included."`
	Queue  string    `query:"queue" doc:"Only this queue's values."`
	Source string    `query:"source" doc:"Only the values from this live source."`
	DryRun bool      `query:"dry_run" doc:"Says what it would do to each invoice, and stores nothing."`
}

func (s *Server) retractTime(ctx context.Context, in *retractTimeRequest) (report.Retracted, error) {
	return s.retract(ctx, ingest.RetractRequest{
		Pool:   in.Pool,
		Span:   civil.Span{From: civil.FromTime(in.From), To: civil.FromTime(in.To)},
		Queue:  in.Queue,
		Source: in.Source,
		DryRun: in.DryRun,
	})
}

func (s *Server) retract(ctx context.Context, request ingest.RetractRequest) (report.Retracted, error) {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return report.Retracted{}, err
	}
	request.Author = callerOf(ctx).Author()
	retracted, preview, err := ingest.Retract(ctx, s.Ledger, request)
	if err != nil {
		return report.Retracted{}, err
	}
	return report.NewRetracted(retracted, preview, history.Zone()), nil
}
