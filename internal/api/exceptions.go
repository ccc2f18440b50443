package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/icsfile"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/revisions"
)

func (r routes) addExceptions() {
	serveJSON(r, r.listBoosts, operation(auth.View, http.MethodGet, "/pools/{pool}/boosts",
		"list-boosts", "List a pool's boosts"))
	serveJSON(r, r.addBoost, operation(auth.ControlPools, http.MethodPost, "/pools/{pool}/boosts",
		"add-boost", "Give a queue or a pool more CUs for a time"))
	serveJSON(r, r.endBoosts, operation(auth.ControlPools, http.MethodPost, "/pools/{pool}/boosts/end",
		"end-boosts", "End boosts early, or take one back"))
	serveJSON(r, r.importCalendar, operation(auth.EditCatalog, http.MethodPut, "/calendars/{name}",
		"import-calendar", "Give a shared calendar the dates of an iCalendar file"))
}

type boostsQuery struct {
	Pool string `path:"pool"`
}

func (s *Server) listBoosts(ctx context.Context, in *boostsQuery) (report.Boosts, error) {
	plan, err := s.Ledger.Plan(ctx, in.Pool)
	if err != nil {
		return nil, err
	}
	return report.BoostsIn(plan, civil.Always, s.Ledger.Now()), nil
}

type boostRequest struct {
	Pool string `path:"pool"`
	Body struct {
		Queue  string    `json:"queue,omitempty" doc:"Only in a pool that is sized by its queues."`
		CU     int64     `json:"cu" minimum:"1"`
		From   time.Time `json:"from,omitzero" doc:"Past or future. The default is now."`
		Until  time.Time `json:"until"`
		Reason string    `json:"reason"`
		DryRun bool      `json:"dry_run,omitempty"`
	}
}

func (s *Server) addBoost(ctx context.Context, in *boostRequest) (report.Boosted, error) {
	from, err := parseTime("body.from", in.Body.From)
	if err != nil {
		return report.Boosted{}, err
	}
	result, err := control.Boost(ctx, s.Ledger, control.BoostRequest{
		Pool: in.Pool, Queue: in.Body.Queue, CU: catalog.CU(in.Body.CU), From: from, Until: civil.FromTime(in.Body.Until),
		Reason: in.Body.Reason, Author: callerOf(ctx).Author(), DryRun: in.Body.DryRun,
	})
	if err != nil {
		return report.Boosted{}, err
	}
	return report.NewBoosted(result), nil
}

type endBoostsRequest struct {
	Pool     string    `path:"pool"`
	Queue    string    `query:"queue"`
	Number   int64     `query:"number" doc:"Without it, the boosts in effect end or, if there are none, those to come."`
	At       time.Time `query:"at" doc:"Backdates the end."`
	TakeBack bool      `query:"take_back" doc:"Makes the boost with the number count for nothing, in the past too."`
	DryRun   bool      `query:"dry_run"`
}

func (s *Server) endBoosts(ctx context.Context, in *endBoostsRequest) (report.Boosted, error) {
	at, err := parseAt(in.At)
	if err != nil {
		return report.Boosted{}, err
	}
	result, err := control.EndBoosts(ctx, s.Ledger, control.EndBoostRequest{
		Pool: in.Pool, Queue: in.Queue, Number: in.Number, At: at, TakeBack: in.TakeBack,
		Author: callerOf(ctx).Author(), DryRun: in.DryRun,
	})
	if err != nil {
		return report.Boosted{}, err
	}
	return report.NewBoosted(result), nil
}

type calendarImport struct {
	Name string `path:"name"`
	Body struct {
		ICS    string `json:"ics" doc:"The file's text."`
		From   string `json:"from,omitempty" doc:"The first date to take. The default is 1 January, five years ago."`
		Until  string `json:"until,omitempty" doc:"The last date to take. The default is 31 December, ten years on."`
		DryRun bool   `json:"dry_run,omitempty"`
	}
}

func (s *Server) importCalendar(ctx context.Context, in *calendarImport) (report.Applied, error) {
	history, err := s.Ledger.Catalog(ctx)
	if err != nil {
		return report.Applied{}, err
	}
	file, err := in.read(icsfile.DefaultOptions(s.Ledger.Now(), history.Zone()))
	if err != nil {
		return report.Applied{}, err
	}
	request := revisions.ApplyRequest{Author: callerOf(ctx).Author(), Via: catalog.ViaAPI, DryRun: in.Body.DryRun}
	result, err := revisions.SetCalendar(ctx, s.Ledger, in.Name, file.Dates, request)
	if err != nil {
		return report.Applied{}, err
	}
	result.Warnings = append(result.Warnings, file.Notes...)
	return report.NewApplied(result, history.Zone()), nil
}

func (in *calendarImport) read(options icsfile.Options) (result icsfile.Result, err error) {
	options.From, err = parseDate("body.from", cmp.Or(in.Body.From, options.From.String()))
	if err != nil {
		return result, err
	}
	options.Until, err = parseDate("body.until", cmp.Or(in.Body.Until, options.Until.String()))
	if err != nil {
		return result, err
	}
	return icsfile.Read("the calendar", strings.NewReader(in.Body.ICS), options)
}
