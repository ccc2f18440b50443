package api

import (
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"poolmeter/exporter/report"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/meter/usagefile"
	"poolmeter/rating/reconcile"
)

// addReconcile describes the operation by hand, since its body is read as a stream.
func (r routes) addReconcile(mux *access.Mux) {
	op := operation(auth.View, http.MethodPost, "/reconcile", "reconcile", "Compare a vendor's bill with our costs")
	op.Parameters = describeParameters(billParameters(&billSettings{}))
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		csvType:      {Schema: &huma.Schema{Type: huma.TypeString, Description: "The bill, which may be gzipped."}},
		workbookType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary", Description: "The same, as .xlsx."}},
	}}
	op.Responses = map[string]*huma.Response{
		"200": {
			Description: "The comparison, whether or not the two differ. Nothing is stored.",
			Content:     map[string]*huma.MediaType{jsonType: r.described(reflect.TypeFor[[]report.ReconciledRow]())},
		},
		"default": {
			Description: "The bill cannot be compared.",
			Content: map[string]*huma.MediaType{
				"application/problem+json": r.described(reflect.TypeFor[huma.ErrorModel]()),
			},
		},
	}
	r.api.OpenAPI().AddOperation(&op)
	mux.Handle(op.Method+" "+op.Path, allow(auth.View, http.HandlerFunc(r.postBill)))
}

// billSettings is what the parameters say.
type billSettings struct {
	usagefile.Options
	month, account, tolerance string
}

func billParameters(o *billSettings) []pushParameter {
	return append([]pushParameter{
		{name: "month", text: &o.month, required: true, doc: "The month, like 2026-03."},
		{name: "tolerance", text: &o.tolerance, doc: "The percentage of our cost that a pool may differ by."},
		{name: "account", text: &o.account, doc: "Only this account's pools."},
		{name: "pool", text: &o.Pool, doc: "Only this pool, which gets all rows of a file that names no resource."},
	}, tableParameters(&o.Options, "BilledCost=Amount")...)
}

func (o billSettings) request() (request reconcile.Request, err error) {
	request = reconcile.Request{Account: o.account, Pool: o.Pool}
	request.Month, err = parseMonth("query.month", o.month)
	if err != nil {
		return request, err
	}
	request.TolerancePercent, err = reconcile.ParseTolerance(o.tolerance)
	if err != nil {
		return request, badField("query.tolerance", err)
	}
	return request, nil
}

func (s *Server) postBill(w http.ResponseWriter, r *http.Request) {
	var result *reconcile.Result
	err := s.inTurn(w, r, func(received *http.Request) (err error) {
		result, err = s.compareBill(received)
		return err
	})
	if err != nil {
		writeProblem(w, s.problem(err))
		return
	}
	w.Header().Set("Content-Type", jsonType)
	_ = json.NewEncoder(w).Encode(report.Reconciliation{Result: result}) // The client may have gone.
}

func (s *Server) compareBill(r *http.Request) (*reconcile.Result, error) {
	settings := billSettings{Options: usagefile.Options{MaxBytes: maxDecompressedBytes}}
	if err := setParameters(billParameters(&settings), r.URL.RawQuery, false); err != nil {
		return nil, err
	}
	request, err := settings.request()
	if err != nil {
		return nil, err
	}
	return billing.Reconcile(r.Context(), s.Ledger, request, func(bill *reconcile.Bill) error {
		return usagefile.ReadBill("the bill", r.Body, settings.Options, bill)
	})
}
