package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"poolmeter/exporter/report"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
)

const (
	jsonType     = "application/json"
	csvType      = "text/csv"
	workbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// addFacts describes the operation by hand, since its body is read as a stream.
func (r routes) addFacts(mux *access.Mux) {
	described := r.described
	op := operation(auth.PushFacts, http.MethodPost, "/facts", "push-facts", "Push samples, readings, scans and jobs")
	op.Parameters = describeParameters(pushParameters(&pushSettings{}))
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		jsonType:     described(reflect.TypeFor[facts]()),
		csvType:      {Schema: &huma.Schema{Type: huma.TypeString, Description: "A file of usage, jobs or scans."}},
		workbookType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary", Description: "The same, as .xlsx."}},
	}}
	op.Responses = map[string]*huma.Response{
		"200": {
			Description: "All of it is stored durably.",
			Content:     map[string]*huma.MediaType{jsonType: described(reflect.TypeFor[report.Imported]())},
		},
		"default": {
			Description: "None of it is stored.",
			Content:     map[string]*huma.MediaType{"application/problem+json": described(reflect.TypeFor[huma.ErrorModel]())},
		},
	}
	r.api.OpenAPI().AddOperation(&op)
	mux.Handle(op.Method+" "+op.Path, allow(auth.PushFacts, http.HandlerFunc(r.pushFacts)))
}

func (s *Server) pushFacts(w http.ResponseWriter, r *http.Request) {
	var imported report.Imported
	err := s.inTurn(w, r, func(received *http.Request) (err error) {
		imported, err = s.push(received)
		return err
	})
	if err != nil {
		writeProblem(w, s.problem(err))
		return
	}
	w.Header().Set("Content-Type", jsonType)
	_ = json.NewEncoder(w).Encode(imported) // The client may have gone.
}

func (s *Server) push(r *http.Request) (view report.Imported, err error) {
	history, err := s.Ledger.Catalog(r.Context())
	if err != nil {
		return view, err
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != jsonType && mediaType != csvType && mediaType != workbookType {
		const detail = "Content-Type must be application/json or text/csv, or for a workbook " + workbookType
		return view, newProblem(http.StatusUnsupportedMediaType, detail)
	}
	settings, err := parsePushSettings(r.URL.RawQuery, mediaType == jsonType)
	if err != nil {
		return view, err
	}
	files := usagefile.New(history, s.Ledger.Now(), settings.Options)
	defer files.Close()
	if mediaType == jsonType {
		err = readJSON(r, files, settings.Options)
	} else {
		err = files.Read("the push", r.Body)
	}
	if err != nil {
		return view, err
	}
	described, err := files.Describe()
	if err != nil {
		return view, err
	}
	request := ingest.ImportRequest{Files: files, Author: callerOf(r.Context()).Author(), DryRun: settings.dryRun}
	imported, preview, err := ingest.Import(r.Context(), s.Ledger, request)
	if err != nil {
		return view, err
	}
	if preview != nil && !callerOf(r.Context()).May(auth.View) {
		preview.Invoices = nil
	}
	return report.NewImported(imported, report.NewFiles(described), preview, history.Zone()), nil
}

// remoteWrite answers as Prometheus expects: it sends again after a 5xx, and never after a 4xx.
func (s *Server) remoteWrite(w http.ResponseWriter, r *http.Request) {
	if err := s.inTurn(w, r, s.receive); err != nil {
		writeProblem(w, s.problem(err))
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) receive(r *http.Request) error {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if proto := parameters["proto"]; proto != "" && proto != "prometheus.WriteRequest" {
		const detail = "only remote write 1.0 is spoken here; set protobuf_message to prometheus.WriteRequest"
		return newProblem(http.StatusUnsupportedMediaType, detail)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	sources := s.Sources()
	sent, err := s.decodeForEach(r.Context(), sources, body)
	if err != nil {
		return err
	}
	if len(sent) == 0 {
		return newProblem(http.StatusNotFound, "the daemon's config has no remote_write source")
	}
	for _, source := range sources {
		if len(sent[source]) == 0 {
			continue
		}
		if err := ingest.Receive(r.Context(), s.Ledger, source, sent[source], sources); err != nil {
			return err
		}
	}
	return nil
}

// decodeForEach returns the series of each source that receives. It checks all before any is stored.
func (s *Server) decodeForEach(
	ctx context.Context, sources []*meter.Source, body []byte,
) (map[*meter.Source][]meter.Streamed, error) {
	sent := map[*meter.Source][]meter.Streamed{}
	for _, source := range sources {
		if source.Receiver == nil {
			continue
		}
		series, err := source.Receiver.Decode(body)
		if errors.Is(err, meter.ErrOverLimit) {
			return nil, err
		} else if err != nil {
			return nil, newProblem(http.StatusBadRequest, err.Error())
		}
		if err := ingest.CheckSent(ctx, s.Ledger, source, series); err != nil {
			return nil, err
		}
		sent[source] = series
	}
	return sent, nil
}
