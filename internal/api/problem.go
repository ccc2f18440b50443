package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/meter"
)

// problem is an error as RFC 9457 describes it.
type problem struct{ huma.ErrorModel }

func newProblem(status int, detail string) *problem {
	return &problem{huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}}
}

// GetHeaders implements huma.HeadersError.
func (p *problem) GetHeaders() http.Header {
	if p.Status == http.StatusServiceUnavailable {
		return http.Header{"Retry-After": {"10"}}
	}
	return nil
}

// badField is a refusal of one part of a request, such as "query.month".
func badField(location string, cause error) *problem {
	p := newProblem(http.StatusUnprocessableEntity, location+": "+cause.Error())
	p.Errors = []*huma.ErrorDetail{{Location: location, Message: cause.Error()}}
	return p
}

// maxBadFields is how many are listed.
const maxBadFields = 20

// briefly gives a request that fails validation its first cause as the detail.
// It leaves out the values, which would repeat the whole body for each unknown key.
func briefly(_ huma.Context, _ string, answer any) (any, error) {
	if refusal, ok := answer.(*huma.ErrorModel); ok && len(refusal.Errors) > 0 {
		refusal.Errors = refusal.Errors[:min(len(refusal.Errors), maxBadFields)]
		for _, field := range refusal.Errors {
			field.Value = nil
		}
		refusal.Detail = strings.TrimPrefix(refusal.Errors[0].Location+": "+refusal.Errors[0].Message, ": ")
	}
	return answer, nil
}

// problem tells an outage, which is worth trying again, from a refusal.
func (s *Server) problem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	refusal, isRefusal := errors.AsType[*catalog.Refusal](err)
	switch {
	case ledger.Unavailable(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		// The cause is kept from a caller who may have no token.
		if !errors.Is(err, context.Canceled) {
			s.Log.Error("cannot use the database", "err", err)
		}
		return newProblem(http.StatusServiceUnavailable, "the database is down or busy; send the same request again")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return newProblem(http.StatusRequestTimeout, fmt.Sprintf("the body took longer than the limit of %s", ReadTimeout))
	case isTooLarge:
		return newProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MiB", tooLarge.Limit>>20))
	case errors.Is(err, meter.ErrOverLimit):
		return newProblem(http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, ledger.ErrStale):
		return newProblem(http.StatusConflict, err.Error())
	case isRefusal:
		p := newProblem(http.StatusUnprocessableEntity, "the catalog breaks rules")
		for _, broken := range refusal.Problems {
			p.Errors = append(p.Errors, &huma.ErrorDetail{Location: "body.yaml" + string(broken.Path), Message: fmt.Sprintf("line %d: %s", broken.Line, flagsAsFields.Replace(broken.Message))})
		}
		return p
	}
	return newProblem(http.StatusUnprocessableEntity, flagsAsFields.Replace(err.Error()))
}

// flagsAsFields turns a refusal's advice for the command line into the API's.
var flagsAsFields = strings.NewReplacer(
	"pass --allow-remove", "set allow_remove", "pass --force", "set force=true", "using --at", "with at set to",
	", or pass --date-order dmy or mdy", "", "Say which the file uses with --decimal point or --decimal comma", "Write it with a decimal point and no grouping",
)

// asProblems answers in the API's form where no route does.
func asProblems(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			w = &problemWriter{w}
		}
		mux.ServeHTTP(w, r)
	})
}

// problemWriter keeps the status and headers of the router's own answer, and replaces its text.
type problemWriter struct{ http.ResponseWriter }

func (w *problemWriter) WriteHeader(status int) {
	writeProblem(w.ResponseWriter, newProblem(status, "there is no such request; "+prefix+"/openapi.json lists them"))
}

func (*problemWriter) Write(text []byte) (int, error) { return len(text), nil }

func writeProblem(w http.ResponseWriter, p *problem) {
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The client may have gone.
}
