package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"poolmeter/catalog"
	"poolmeter/internal/access"
	"poolmeter/internal/httperror"
)

// problem is an error as RFC 9457 describes it.
type problem struct{ huma.ErrorModel }

func newProblem(status int, detail string) *problem {
	model := huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}
	return &problem{ErrorModel: model}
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

// problem returns the answer to an error.
func (s *Server) problem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	status, detail := httperror.Answer(err, wording, s.Log)
	broken, breaksRules := errors.AsType[*catalog.ProblemList](err)
	if breaksRules && httperror.Refused(err) {
		return brokenCatalog(status, broken)
	}
	return newProblem(status, detail)
}

// brokenCatalog lists each rule that a catalog breaks, with its place in the YAML.
func brokenCatalog(status int, broken *catalog.ProblemList) *problem {
	p := newProblem(status, "the catalog breaks rules")
	for _, rule := range broken.Problems {
		p.Errors = append(p.Errors, &huma.ErrorDetail{
			Location: "body.yaml" + string(rule.Path),
			Message:  fmt.Sprintf("line %d: %s", rule.Line, rule.Worded(wording)),
		})
	}
	return p
}

// maxListedFields is how many bad fields an answer lists.
const maxListedFields = 20

// shortenValidationErrors is a huma.Transformer. It gives a request that fails validation its first cause as
// the detail, and leaves out the values, which would repeat the whole body for each unknown key.
func shortenValidationErrors(_ huma.Context, _ string, answer any) (any, error) {
	invalid, isError := answer.(*huma.ErrorModel)
	if !isError || len(invalid.Errors) == 0 {
		return answer, nil
	}
	listed := min(len(invalid.Errors), maxListedFields)
	invalid.Errors = invalid.Errors[:listed]
	for _, field := range invalid.Errors {
		field.Value = nil
	}
	first := invalid.Errors[0]
	invalid.Detail = first.Message
	if first.Location != "" {
		invalid.Detail = first.Location + ": " + first.Message
	}
	return invalid, nil
}

// explainUnknownRoutes makes a problem of the router's own plain-text 404 or 405.
func explainUnknownRoutes(mux *access.Mux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, pattern := mux.Handler(r)
		if pattern == "" {
			w = unknownRouteWriter{ResponseWriter: w}
		}
		mux.ServeHTTP(w, r)
	})
}

// unknownRouteWriter keeps the status and headers of the router's answer, and replaces its text.
type unknownRouteWriter struct{ http.ResponseWriter }

func (w unknownRouteWriter) WriteHeader(status int) {
	const detail = "there is no such request; " + prefix + "/openapi.json lists them"
	writeProblem(w.ResponseWriter, newProblem(status, detail))
}

func (unknownRouteWriter) Write(text []byte) (int, error) { return len(text), nil }

func writeProblem(w http.ResponseWriter, p *problem) {
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The client may have gone.
}
