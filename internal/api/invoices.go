package api

import (
	"context"
	"net/http"
	"slices"

	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/rating/invoice"
)

func (r routes) addInvoices() {
	serveJSON(r, r.listInvoices, operation(auth.View, http.MethodGet, "/invoices",
		"list-invoices", "List every month's state and total"))
	serveJSON(r, r.getInvoices, operation(auth.View, http.MethodGet, "/invoices/{month}",
		"get-invoices", "Read a month's invoices"))
	serveJSON(r, r.explainInvoices, operation(auth.View, http.MethodGet, "/invoices/{month}/explanation",
		"explain-invoices", "Read why each line has its amount"))
	serveJSON(r, r.closeMonth, operation(auth.CloseInvoices, http.MethodPost, "/invoices/{month}/close",
		"close-month", "Number a month's invoices and freeze them"))
	serveJSON(r, r.getForecast, operation(auth.View, http.MethodGet, "/forecast",
		"get-forecast", "Read the running month to its end"))
	serveJSON(r, r.getBudgets, operation(auth.View, http.MethodGet, "/budgets",
		"get-budgets", "Read each team's running month against its budget"))
}

type accountQuery struct {
	Account string `query:"account" doc:"Only this account."`
}

// InvoiceMonth chooses invoices. It is exported because huma reads only the tags of exported embedded types.
type InvoiceMonth struct {
	Month   string `path:"month" example:"2026-03"`
	Account string `query:"account" doc:"Only this account."`
}

func (s *Server) listInvoices(ctx context.Context, in *accountQuery) (report.InvoiceList, error) {
	invoices, err := billing.ListInvoices(ctx, s.Ledger, in.Account)
	if err != nil {
		return nil, err
	}
	return report.NewInvoiceList(invoices), nil
}

func (s *Server) getInvoices(ctx context.Context, in *InvoiceMonth) (report.Invoices, error) {
	month, err := parseMonth("path.month", in.Month)
	if err != nil {
		return nil, err
	}
	invoices, err := billing.Invoices(ctx, s.Ledger, billing.InvoiceQuery{Month: month, Account: in.Account})
	if err != nil {
		return nil, err
	}
	return report.NewInvoices(invoices), nil
}

func (s *Server) explainInvoices(ctx context.Context, in *InvoiceMonth) (report.Explanations, error) {
	invoices, err := s.detailedInvoices(ctx, *in)
	if err != nil {
		return nil, err
	}
	everyLine := func(report.Line) bool { return true }
	explanations := report.Explanations{}
	for _, inv := range invoices {
		explanations = append(explanations, report.Explain(inv, everyLine)...)
	}
	return explanations, nil
}

func (s *Server) detailedInvoices(ctx context.Context, in InvoiceMonth) ([]*invoice.Invoice, error) {
	month, err := parseMonth("path.month", in.Month)
	if err != nil {
		return nil, err
	}
	return billing.Invoices(ctx, s.Ledger, billing.InvoiceQuery{Month: month, Account: in.Account, Detailed: true})
}

type closeRequest struct {
	InvoiceMonth
	Force bool `query:"force" doc:"Close within 48 hours of the month's end."`
}

// closeMonth also lists the month's invoices that were closed before, so that a repeated request has the same invoices.
func (s *Server) closeMonth(ctx context.Context, in *closeRequest) (report.InvoiceList, error) {
	month, err := parseMonth("path.month", in.Month)
	if err != nil {
		return nil, err
	}
	doubts, err := billing.Doubts(ctx, s.Ledger, month, in.Account)
	if err != nil {
		return nil, err
	}
	issued, closedBefore, err := billing.Close(ctx, s.Ledger, billing.CloseRequest{
		Month:   month,
		Account: in.Account,
		Author:  callerOf(ctx).Author(),
		Force:   in.Force,
	})
	if err != nil {
		return nil, err
	}
	return report.NewInvoiceList(slices.Concat(closedBefore, issued)).WithDoubts(doubts), nil
}

func (s *Server) getForecast(ctx context.Context, in *accountQuery) (report.Forecasts, error) {
	running, err := billing.ForecastsWithTeams(ctx, s.Ledger, in.Account)
	if err != nil {
		return nil, err
	}
	return report.NewForecastsWithTeams(running.Accounts, running.Teams), nil
}

func (s *Server) getBudgets(ctx context.Context, _ *noInput) ([]report.TeamBudget, error) {
	running, err := billing.ForecastsWithTeams(ctx, s.Ledger, "")
	return report.NewTeamBudgets(running.Teams), err
}
