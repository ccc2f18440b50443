package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/status"
	"poolmeter/scheduler"
)

func (r routes) addPools() {
	serveJSON(r, r.getStatus, operation(auth.View, http.MethodGet, "/status",
		"get-status", "Read every pool, source and driver"))
	serveJSON(r, r.previewPool, operation(auth.View, http.MethodGet, "/pools/{pool}/preview",
		"preview-pool", "Read a pool's planned CUs and allocation"))
	serveJSON(r, r.listRuns, operation(auth.View, http.MethodGet, "/pools/{pool}/history",
		"list-runs", "List a pool's runs in a month"))
	serveJSON(r, r.listResizes, operation(auth.View, http.MethodGet, "/pools/{pool}/resizes",
		"list-resizes", "List a pool's resizes in a month"))
	serveJSON(r, r.stopRun, operation(auth.ControlPools, http.MethodPost, "/pools/{pool}/stop",
		"stop-run", "End a pool's run early"))
	serveJSON(r, r.resumeDriver, operation(auth.ControlPools, http.MethodPost, "/pools/{pool}/resume",
		"resume-driver", "Let a paused driver write again"))
}

func (s *Server) getStatus(ctx context.Context, _ *noInput) (report.Status, error) {
	current, err := status.WithNextChanges(ctx, s.Ledger)
	if err != nil {
		return report.Status{}, err
	}
	return report.NewStatus(current), nil
}

type previewQuery struct {
	Pool string `path:"pool"`
	Date string `query:"date" example:"2026-03-02" doc:"The first day, on the pool's clock. The default is today."`
	Days int32  `query:"days" default:"1" minimum:"1" maximum:"31"`
}

func (s *Server) previewPool(ctx context.Context, in *previewQuery) (report.Preview, error) {
	plan, err := s.Ledger.Plan(ctx, in.Pool)
	if err != nil {
		return nil, err
	}
	first, err := parseDate("query.date", cmp.Or(in.Date, s.today(plan).String()))
	if err != nil {
		return nil, err
	}
	last := first + civil.Date(in.Days-1)
	zone := plan.ZoneOn(first)
	ranges := plan.Preview(zone.Dates(first, last))
	return report.NewPreview(ranges, zone).Of(plan.Timeline), nil
}

// today returns the date on a pool's clock.
func (s *Server) today(plan scheduler.Plan) civil.Date {
	now := s.Ledger.Now()
	return plan.Near(now).Zone.Date(now)
}

type poolMonthQuery struct {
	Pool  string `path:"pool"`
	Month string `query:"month" example:"2026-03" doc:"The default is the running month."`
}

func (s *Server) listRuns(ctx context.Context, in *poolMonthQuery) (report.History, error) {
	month, err := s.monthOfPool(ctx, in)
	if err != nil {
		return nil, err
	}
	runs, err := billing.Runs(ctx, s.Ledger, in.Pool, month.span)
	if err != nil {
		return nil, err
	}
	return report.NewBilledHistory(runs, month.zone).In(month.unit), nil
}

func (s *Server) listResizes(ctx context.Context, in *poolMonthQuery) (report.Resizes, error) {
	month, err := s.monthOfPool(ctx, in)
	if err != nil {
		return nil, err
	}
	resizes, err := control.Resizes(ctx, s.Ledger, in.Pool, month.span)
	if err != nil {
		return nil, err
	}
	return report.NewResizes(resizes, month.zone).In(month.unit), nil
}

// poolMonth is a month of a pool's account, with the zone and the unit in which to show it.
type poolMonth struct {
	span civil.Span
	zone *civil.Zone
	unit catalog.Unit
}

// monthOfPool returns the month that was asked for.
func (s *Server) monthOfPool(ctx context.Context, in *poolMonthQuery) (poolMonth, error) {
	plan, err := s.Ledger.Plan(ctx, in.Pool)
	if err != nil {
		return poolMonth{}, err
	}
	running := plan.RunningMonth(s.Ledger.Now())
	month, err := parseMonth("query.month", cmp.Or(in.Month, running.String()))
	if err != nil {
		return poolMonth{}, err
	}
	return poolMonth{span: plan.Month(month), zone: plan.ZoneOn(month.Last()), unit: plan.Unit()}, nil
}

type stopRequest struct {
	Pool string    `path:"pool"`
	At   time.Time `query:"at" doc:"Backdates the stop."`
}

func (s *Server) stopRun(ctx context.Context, in *stopRequest) (report.Stopped, error) {
	plan, err := s.Ledger.Plan(ctx, in.Pool)
	if err != nil {
		return report.Stopped{}, err
	}
	at, err := parseAt(in.At)
	if err != nil {
		return report.Stopped{}, err
	}
	run, err := control.Stop(ctx, s.Ledger, in.Pool, at, callerOf(ctx).Author())
	if err != nil {
		return report.Stopped{}, err
	}
	return report.NewStopped(plan.Timeline, run), nil
}

type resumeRequest struct {
	Pool string `path:"pool"`
}

type resumed struct {
	Cause string `json:"cause" doc:"The outside change that the plan will now be written over."`
}

func (s *Server) resumeDriver(ctx context.Context, in *resumeRequest) (resumed, error) {
	cause, err := control.ResumeDriver(ctx, s.Ledger, in.Pool)
	return resumed{Cause: cause}, err
}
