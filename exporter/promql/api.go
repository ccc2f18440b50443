package promql

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/go-faster/jx"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// The limits of a query.
const (
	MaxSamples       = 25_000_000
	maxPoints        = 11_000  // for each series
	maxSubquerySteps = 600_000 // a year of minutes
	maxConcurrent    = 4
	maxWaiting       = 64
	timeout          = 2 * time.Minute
	maxFormBytes     = 1 << 20
)

// API answers the paths in Routes.
type API struct {
	ledger           Ledger
	log              *slog.Logger
	parser           parser.Parser
	engine           *promql.Engine
	running, waiting chan struct{}
}

// New returns the API over a ledger.
func New(l Ledger, log *slog.Logger) *API {
	a := &API{ledger: l, log: log, parser: parser.NewParser(parser.Options{})}
	a.running, a.waiting = make(chan struct{}, maxConcurrent), make(chan struct{}, maxWaiting)
	a.engine = promql.NewEngine(promql.EngineOpts{
		Logger: log, MaxSamples: MaxSamples, Timeout: timeout, LookbackDelta: 5 * time.Minute, Parser: a.parser,
		EnableAtModifier: true, EnableNegativeOffset: true, NoStepSubqueryIntervalFn: func(int64) int64 { return minuteMillis },
	})
	return a
}

// endpoint writes the fields of a successful answer, from "data" on.
type endpoint func(r *http.Request, out *jx.Encoder) error

// Routes returns the handlers by their http.ServeMux patterns.
func (a *API) Routes() map[string]http.Handler {
	routes := map[string]http.Handler{}
	for path, answer := range map[string]endpoint{
		"query": a.query, "query_range": a.queryRange, "format_query": a.format,
		"series": a.series, "labels": a.labelNames, "label/{name}/values": a.labelValues, "metadata": metadata,
		// Grafana asks for these. The version is the engine's.
		"status/buildinfo": fixed(`{"version":"3.16.0","application":"poolmeter"}`),
		"query_exemplars":  fixed(`[]`), "rules": fixed(`{"groups":[]}`), "alerts": fixed(`{"alerts":[]}`),
	} {
		routes["GET /api/v1/"+path], routes["POST /api/v1/"+path] = a.handler(answer), a.handler(answer)
	}
	return routes
}

func fixed(data string) endpoint {
	return func(_ *http.Request, out *jx.Encoder) error {
		out.FieldStart("data")
		out.RawStr(data)
		return nil
	}
}

func (a *API) handler(answer endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var out jx.Encoder
		out.ObjStart()
		out.FieldStart("status")
		out.Str("success")
		status := http.StatusOK
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := a.admit(r, answer, &out); err != nil {
			var kind string
			status, kind, err = a.classify(err)
			out.Reset()
			out.ObjStart()
			for _, field := range [][2]string{{"status", "error"}, {"errorType", kind}, {"error", err.Error()}} {
				out.FieldStart(field[0])
				out.Str(field[1])
			}
		}
		out.ObjEnd()
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(out.Bytes()) // The client may have gone.
	})
}

var errBusy = fmt.Errorf("too many queries at once: %d run, and up to %d wait", maxConcurrent, maxWaiting)

// admit runs an endpoint once it is its turn.
func (a *API) admit(r *http.Request, answer endpoint, out *jx.Encoder) error {
	if err := r.ParseForm(); err != nil {
		return badData{err}
	}
	limit, err := duration(r, "timeout", timeout)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), min(limit, timeout))
	defer cancel()
	select {
	case a.waiting <- struct{}{}:
	default:
		return errBusy
	}
	select {
	case a.running <- struct{}{}:
		<-a.waiting
		defer func() { <-a.running }()
	case <-ctx.Done():
		<-a.waiting
		return ctx.Err()
	}
	if err := answer(r.WithContext(ctx), out); err != nil {
		return errors.Join(err, ctx.Err())
	}
	return nil
}

type badData struct{ error }

func (a *API) classify(err error) (status int, kind string, shown error) {
	_, bad := errors.AsType[badData](err)
	_, broken := errors.AsType[storageError](err)
	switch {
	case bad:
		return http.StatusBadRequest, "bad_data", err
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable, "timeout", fmt.Errorf("the query timed out; the limit is %s, or its timeout parameter", timeout)
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable, "unavailable", err
	case broken:
		a.log.Error("cannot answer a query", "err", err)
		return http.StatusServiceUnavailable, "unavailable", errors.New("the database cannot be read")
	}
	return http.StatusUnprocessableEntity, "execution", err
}

func invalid(name, text, what string) error {
	return badData{fmt.Errorf("invalid parameter %q: %.60q is not %s", name, text, what)}
}

// instant reads Unix seconds or RFC 3339. Without a fallback the parameter is required.
func instant(r *http.Request, name string, fallback time.Time) (time.Time, error) {
	text := r.Form.Get(name)
	if text == "" && !fallback.IsZero() {
		return fallback, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(seconds) < 1e12 {
		return time.UnixMilli(int64(math.Round(seconds * 1000))), nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return t, invalid(name, text, "a time")
	}
	return t, nil
}

func duration(r *http.Request, name string, fallback time.Duration) (time.Duration, error) {
	text := r.Form.Get(name)
	if text == "" {
		return fallback, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < 9e9 {
		return time.Duration(seconds * float64(time.Second)), nil
	}
	d, err := model.ParseDuration(text)
	if err != nil {
		return 0, invalid(name, text, "a duration")
	}
	return time.Duration(d), nil
}

// limited cuts a list to the limit parameter, and then adds Prometheus' warning.
func limited[S ~[]T, T any](r *http.Request, list S, warnings *[]string) (S, error) {
	text := r.Form.Get("limit")
	limit, err := strconv.ParseUint(text, 10, 31)
	switch {
	case text != "" && err != nil:
		return nil, invalid("limit", text, "a count")
	case limit == 0 || len(list) <= int(limit):
		return list, nil
	}
	*warnings = append(*warnings, "results truncated due to limit")
	return list[:limit], nil
}
