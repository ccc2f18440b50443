package api

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"poolmeter/exporter/report"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
)

const prefix = "/api/v1"

// routes registers operations, and describes them in the OpenAPI document.
type routes struct {
	*Server
	api huma.API
}

// addOperations registers every operation, and returns the document that describes them.
func (s *Server) addOperations(mux *access.Mux) *huma.OpenAPI {
	r := routes{Server: s, api: humago.New(mux, humaConfig(s.Version))}
	describeAs[report.Time, *time.Time](r)
	describeAs[report.CU, *float64](r)
	r.addFacts(mux)
	r.addImports()
	r.addCatalog()
	r.addPools()
	r.addExceptions()
	r.addInvoices()
	r.addManualLines()
	r.addExport()
	r.addStatements()
	r.addCosts()
	r.addReconcile(mux)
	return r.api.OpenAPI()
}

func humaConfig(version string) huma.Config {
	config := huma.DefaultConfig("poolmeter", version)
	config.OpenAPIPath = prefix + "/openapi"
	config.DocsPath = "" // That page would load scripts from elsewhere.
	config.SchemasPath = ""
	config.CreateHooks = nil // The default hook would add a $schema field to every answer.
	config.RejectUnknownQueryParameters = true
	config.Transformers = []huma.Transformer{shortenValidationErrors}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	return config
}

// describeAs tells the OpenAPI document that a type with its own MarshalJSON looks like another in JSON.
func describeAs[Actual, Described any](r routes) {
	r.api.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[Actual](), reflect.TypeFor[Described]())
}

// described is for an operation that is described by hand.
func (r routes) described(t reflect.Type) *huma.MediaType {
	return &huma.MediaType{Schema: r.api.OpenAPI().Components.Schemas.Schema(t, true, "")}
}

// operation describes a route under the prefix, and keeps out the callers who may not take its action.
func operation(action auth.Action, method, path, id, summary string) huma.Operation {
	return huma.Operation{
		OperationID:     id,
		Method:          method,
		Path:            prefix + path,
		Summary:         summary,
		Description:     fmt.Sprintf("It needs the role %s.", action.Role()),
		Security:        []map[string][]string{{"token": {string(action.Role())}}},
		Middlewares:     huma.Middlewares{allowOperation(action)},
		MaxBodyBytes:    maxBodyBytes,
		BodyReadTimeout: ReadTimeout,
	}
}

// noInput is the input of an operation without parameters.
type noInput = struct{}

// serveJSON registers an operation whose result is sent as JSON. The tags of In name its parameters.
func serveJSON[In, Result any](r routes, handle func(context.Context, *In) (Result, error), op huma.Operation) {
	withBody := func(ctx context.Context, in *In) (*jsonResponse[Result], error) {
		result, err := handle(ctx, in)
		return &jsonResponse[Result]{Body: result}, err
	}
	serve(r, withBody, op)
}

type jsonResponse[Result any] struct{ Body Result }

// serve registers an operation whose Out has the response's headers and Body. It answers an error with a problem.
func serve[In, Out any](r routes, handle func(context.Context, *In) (*Out, error), op huma.Operation) {
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, r.problem(err)
		}
		return out, nil
	})
}
