// Package console serves the web pages. They show what the ledger's use cases return, and hold no rules of their own.
//
// A page sorts, compares and draws typed results. From exporter/report it takes only text to show.
package console

import (
	"log/slog"
	"net/http"

	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/signon"
	"poolmeter/rating/invoice"
)

// Server is the console.
type Server struct {
	Ledger  *ledger.Ledger
	Monitor *status.Monitor
	Exports []invoicefile.Export
	Log     *slog.Logger
	// SignOn returns the provider of single sign-on that is in force, or nil. It may be nil itself.
	SignOn func() *signon.Provider
}

// routes has names go in the query, since no escaping keeps "." or ".." in a path.
func (s *Server) routes() *access.Mux {
	mux := &access.Mux{}
	mux.Handle("GET /signin", s.serve((*visit).followSignInLink))
	mux.Handle("POST /signin", s.serve((*visit).signIn))
	mux.Handle("GET /signon", s.serve((*visit).beginSignOn))
	mux.Handle("GET "+signon.CallbackPath, s.serve((*visit).finishSignOn))
	s.addPages(mux)
	s.addChanges(mux)
	s.addUpload(mux)
	return mux
}

// Patterns lists the routes.
func (s *Server) Patterns() []string { return s.routes().Patterns }

// Handler serves the routes.
func (s *Server) Handler() http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(s.serve(func(*visit) error {
		return failf(http.StatusForbidden, "this request came from another site, and was refused")
	}))
	return sameOrigin.Handler(s.routes())
}

// addPages adds the routes that a reader may use.
func (s *Server) addPages(mux *access.Mux) {
	add := func(pattern string, page handler) { mux.Handle(pattern, s.serve(needs(auth.View, page))) }
	add("GET /{$}", (*visit).overview)
	add("GET /costs", (*visit).costs)
	add("GET /costs/download", (*visit).downloadCosts)
	add("GET /teams", (*visit).teams)
	add("GET /team", (*visit).team)
	add("GET /revisions", (*visit).revisions)
	add("GET /revision", (*visit).revision)
	add("GET /settings", (*visit).settings)
	add("GET /settings/account", (*visit).accountSettings)
	add("GET /pool/settings", (*visit).poolSettings)
	add("GET /pool", (*visit).usage)
	add("GET /queues", (*visit).queues)
	add("GET /plans", (*visit).plans)
	add("GET /calendar", (*visit).calendar)
	add("GET /exceptions", (*visit).exceptions)
	add("GET /runs", (*visit).runs)
	add("GET /invoices", (*visit).invoices)
	add("GET /invoice", (*visit).invoice)
	add("GET /invoice/line", (*visit).line)
	add("GET /invoice/download", (*visit).download)
	add("GET /team/statement", (*visit).downloadStatement)
	add("GET /imports", (*visit).imports)
	add("GET /advice", (*visit).adviceList)
	add("GET /pool/advice", (*visit).advice)
	add("GET /console.js", (*visit).script)
	add("POST /signout", (*visit).signOut)
	add("/", func(*visit) error { return notFound("there is no such page") })
}

// addChanges adds the routes that show a form on a GET, and act on a POST.
func (s *Server) addChanges(mux *access.Mux) {
	add := func(path string, action auth.Action, change handler) {
		guarded := s.serve(needs(action, withTickets(change)))
		mux.Handle("GET "+path, guarded)
		mux.Handle("POST "+path, guarded)
	}
	add("/stop", auth.ControlPools, (*visit).stop)
	add("/boost", auth.ControlPools, (*visit).boost)
	add("/boost/end", auth.ControlPools, (*visit).endBoost)
	add("/resume", auth.ControlPools, (*visit).resume)
	add("/invoice/close", auth.CloseInvoices, (*visit).closeMonth)
	add("/invoice/credit", auth.AddManualLines, addManualLine(invoice.Credit))
	add("/invoice/charge", auth.AddManualLines, addManualLine(invoice.Charge))
	add("/upload/review", auth.UploadFiles, (*visit).reviewUpload)
	add("/import/retract", auth.RetractFacts, (*visit).retractImport)

	for path, serveForm := range settingsForms() {
		add(path, auth.EditCatalog, serveForm)
	}
	addForm := func(path string, build formBuilder) { add(path, auth.EditCatalog, editWith(build)) }
	addForm("/edit/pool", poolForm)
	addForm("/edit/advice", adviceForm)
	addForm("/edit/queue", queueForm)
	addForm("/delete/queue", deleteQueueForm)
	addForm("/edit/policy", policyForm)
	addForm("/delete/policy", deletePolicyForm)
	addForm("/edit/calendar", calendarForm)
	addForm("/delete/calendar", deleteCalendarForm)
	addForm("/edit/plan", planForm)
	addForm("/delete/plan", deletePlanForm)
	addForm("/edit/schedule", scheduleForm)
	addForm("/delete/schedule", deleteScheduleForm)
	addForm("/disable/schedule", disableScheduleForm)
	addForm("/enable/schedule", enableScheduleForm)
}
