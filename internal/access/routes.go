package access

import (
	"fmt"
	"strings"
)

// audience says which limited callers a route is open to. Its action says which role it needs.
type audience int

const (
	// unlimitedOnly is for a route that shows or changes the whole ledger.
	unlimitedOnly audience = iota
	accountsToo
	teamsToo
	anyScope
)

// audiences has every route of the API and the console, by its pattern. One that is missing is closed to all
// limited callers, and fails a test.
var audiences = map[string]audience{
	// The API
	"POST /api/v1/facts":                       anyScope,
	"POST /api/v1/write":                       anyScope,
	"GET /api/v1/costs":                        anyScope,
	"GET /api/v1/jobs":                         anyScope,
	"GET /api/v1/statements/{month}":           anyScope,
	"GET /api/v1/statements/{month}/export":    anyScope,
	"GET /api/v1/budgets":                      teamsToo,
	"GET /api/v1/status":                       accountsToo,
	"GET /api/v1/forecast":                     accountsToo,
	"GET /api/v1/imports":                      accountsToo,
	"GET /api/v1/retractions":                  accountsToo,
	"GET /api/v1/pools/{pool}/preview":         accountsToo,
	"GET /api/v1/pools/{pool}/history":         accountsToo,
	"GET /api/v1/pools/{pool}/resizes":         accountsToo,
	"GET /api/v1/pools/{pool}/boosts":          accountsToo,
	"GET /api/v1/invoices":                     accountsToo,
	"GET /api/v1/invoices/{month}":             accountsToo,
	"GET /api/v1/invoices/{month}/explanation": accountsToo,
	"GET /api/v1/invoices/{month}/export":      accountsToo,
	"POST /api/v1/reconcile":                   accountsToo,
	"GET /api/v1/catalog":                      unlimitedOnly,
	"PUT /api/v1/catalog":                      unlimitedOnly,
	"GET /api/v1/catalog/log":                  unlimitedOnly,
	"POST /api/v1/imports/{number}/retract":    unlimitedOnly,
	"POST /api/v1/pools/{pool}/retract":        unlimitedOnly,
	"PUT /api/v1/calendars/{name}":             unlimitedOnly,
	"POST /api/v1/pools/{pool}/boosts":         unlimitedOnly,
	"POST /api/v1/pools/{pool}/boosts/end":     unlimitedOnly,
	"POST /api/v1/pools/{pool}/stop":           unlimitedOnly,
	"POST /api/v1/pools/{pool}/resume":         unlimitedOnly,
	"POST /api/v1/invoices/{month}/close":      unlimitedOnly,
	"POST /api/v1/invoices/{month}/credit":     unlimitedOnly,
	"POST /api/v1/invoices/{month}/charge":     unlimitedOnly,
	"GET /api/v1/openapi.json":                 anyScope,
	"GET /api/v1/openapi.yaml":                 anyScope,
	"GET /api/v1/openapi-3.0.json":             anyScope,
	"GET /api/v1/openapi-3.0.yaml":             anyScope,

	// The series. Package metrics says who sees which.
	"GET /metrics":                anyScope,
	"/api/v1/query":               anyScope,
	"/api/v1/query_range":         anyScope,
	"/api/v1/format_query":        anyScope,
	"/api/v1/series":              anyScope,
	"/api/v1/labels":              anyScope,
	"/api/v1/label/{name}/values": anyScope,
	"/api/v1/metadata":            anyScope,
	"/api/v1/status/buildinfo":    anyScope,
	"/api/v1/query_exemplars":     anyScope,
	"/api/v1/rules":               anyScope,
	"/api/v1/alerts":              anyScope,

	// The console
	"GET /signin":           anyScope,
	"POST /signin":          anyScope,
	"GET /signon":           anyScope,
	"GET /signon/callback":  anyScope,
	"POST /signout":         anyScope,
	"GET /console.js":       anyScope,
	"/":                     anyScope, // the page that says there is no such page
	"GET /{$}":              anyScope, // A team is sent on to its own page.
	"GET /costs":            anyScope,
	"GET /costs/download":   anyScope,
	"GET /team/statement":   anyScope,
	"GET /teams":            anyScope,
	"GET /team":             teamsToo,
	"GET /pool":             accountsToo,
	"GET /queues":           accountsToo,
	"GET /plans":            accountsToo,
	"GET /calendar":         accountsToo,
	"GET /exceptions":       accountsToo,
	"GET /runs":             accountsToo,
	"GET /invoices":         accountsToo,
	"GET /invoice":          accountsToo,
	"GET /invoice/line":     accountsToo,
	"GET /invoice/download": accountsToo,
	"GET /imports":          accountsToo,
	"GET /advice":           accountsToo,
	"GET /pool/advice":      accountsToo,
	"GET /revisions":        unlimitedOnly,
	"GET /revision":         unlimitedOnly,

	// The console's settings, and their forms
	"GET /settings":         unlimitedOnly,
	"GET /settings/account": unlimitedOnly,
	"GET /pool/settings":    unlimitedOnly,
	"/add/pool":             unlimitedOnly,
	"/backdate/pool":        unlimitedOnly,
	"/rename/pool":          unlimitedOnly,
	"/end/pool":             unlimitedOnly,
	"/edit/pool/settings":   unlimitedOnly,
	"/rename/queue":         unlimitedOnly,
	"/edit/price":           unlimitedOnly,
	"/delete/price":         unlimitedOnly,
	"/edit/account":         unlimitedOnly,
	"/rename/account":       unlimitedOnly,
	"/end/account":          unlimitedOnly,
	"/edit/package":         unlimitedOnly,
	"/delete/package":       unlimitedOnly,
	"/edit/fee":             unlimitedOnly,
	"/delete/fee":           unlimitedOnly,
	"/edit/team":            unlimitedOnly,
	"/delete/team":          unlimitedOnly,
	"/edit/seller":          unlimitedOnly,
	"/edit/defaults":        unlimitedOnly,

	// The console's forms
	"/stop":             unlimitedOnly,
	"/boost":            unlimitedOnly,
	"/boost/end":        unlimitedOnly,
	"/edit/calendar":    unlimitedOnly,
	"/delete/calendar":  unlimitedOnly,
	"/resume":           unlimitedOnly,
	"/invoice/close":    unlimitedOnly,
	"/invoice/credit":   unlimitedOnly,
	"/invoice/charge":   unlimitedOnly,
	"/upload":           unlimitedOnly,
	"/upload/review":    unlimitedOnly,
	"/import/retract":   unlimitedOnly,
	"/edit/pool":        unlimitedOnly,
	"/edit/advice":      unlimitedOnly,
	"/edit/queue":       unlimitedOnly,
	"/delete/queue":     unlimitedOnly,
	"/edit/policy":      unlimitedOnly,
	"/delete/policy":    unlimitedOnly,
	"/edit/plan":        unlimitedOnly,
	"/delete/plan":      unlimitedOnly,
	"/edit/schedule":    unlimitedOnly,
	"/delete/schedule":  unlimitedOnly,
	"/disable/schedule": unlimitedOnly,
	"/enable/schedule":  unlimitedOnly,
}

// audienceOf takes a rule without a method for every method.
func audienceOf(pattern string) (open audience, stated bool) {
	if open, stated := audiences[pattern]; stated {
		return open, true
	}
	_, path, _ := strings.Cut(pattern, " ")
	open, stated = audiences[path]
	return open, stated && path != "/"
}

// HasRule reports whether a route's audience has been stated.
func HasRule(pattern string) bool {
	_, stated := audienceOf(pattern)
	return stated
}

// Reaches reports whether the route with a pattern is open to the scope.
func (s Scope) Reaches(pattern string) bool {
	open, _ := audienceOf(pattern)
	switch {
	case s.IsAll() || open == anyScope:
		return true
	case s.ByTeam():
		return open == teamsToo
	default:
		return open == accountsToo
	}
}

// Admit is Reaches with the reason for a refusal.
func (s Scope) Admit(pattern string) error {
	if s.Reaches(pattern) {
		return nil
	}
	return fmt.Errorf("this shows more than your access allows, which is limited to %s", s)
}
