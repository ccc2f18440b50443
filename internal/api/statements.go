package api

import (
	"bytes"
	"context"
	"net/http"

	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/statement"
)

func (r routes) addStatements() {
	serveJSON(r, r.getStatement, operation(auth.View, http.MethodGet, "/statements/{month}",
		"get-statement", "Read a team's month, across accounts"))
	serve(r, r.exportStatement, answeringWithFile(operation(auth.View, http.MethodGet, "/statements/{month}/export",
		"export-statement", "Download a team's statement as a file")))
}

// StatementMonth chooses a statement. It is exported because huma reads only the tags of exported embedded types.
type StatementMonth struct {
	Month string `path:"month" example:"2026-03"`
	Team  string `query:"team" required:"true" example:"bi"`
}

type statementExportQuery struct {
	StatementMonth
	Format string `query:"format" required:"true" example:"pdf" doc:"pdf or xlsx."`
}

func (s *Server) askedStatement(ctx context.Context, in StatementMonth) (*statement.Statement, error) {
	month, err := parseMonth("path.month", in.Month)
	if err != nil {
		return nil, err
	}
	return billing.Statement(ctx, s.Ledger, billing.StatementQuery{Team: in.Team, Month: month})
}

func (s *Server) getStatement(ctx context.Context, in *StatementMonth) (report.Statement, error) {
	asked, err := s.askedStatement(ctx, *in)
	if err != nil {
		return report.Statement{}, err
	}
	return report.NewStatement(asked), nil
}

func (s *Server) exportStatement(ctx context.Context, in *statementExportQuery) (*download, error) {
	format, err := findFormat(invoicefile.ForStatements(s.Exports), in.Format)
	if err != nil {
		return nil, err
	}
	asked, err := s.askedStatement(ctx, in.StatementMonth)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := format.WriteStatement(&file, asked); err != nil {
		return nil, err
	}
	return newDownload(format, invoicefile.StatementFileName(asked, format.Name), file.Bytes()), nil
}
