package api

import (
	"strings"
	"testing"

	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

func TestTheOpenAPIDocumentIsCurrent(t *testing.T) {
	server := &Server{Version: "1"}
	document := server.addOperations(&access.Mux{})
	testenv.Current(t, "../../docs/openapi.yaml", string(testenv.Must(document.YAML())))
}

func TestEveryOperationNeedsItsRole(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	server := &Server{}
	withValues := strings.NewReplacer(prefix, "", "{pool}", "a%2Fb", "{month}", "2026-03", "{number}", "1")
	// The body would be refused, which shows that the role is checked first.
	const body = "not even JSON"
	for path, item := range server.addOperations(&access.Mux{}).Paths {
		path = withValues.Replace(path)
		if item.Get != nil {
			r.send("", "GET "+path, "").want(401, "Bearer")
			r.send(auth.Ingest, "GET "+path, "").want(403, "role read")
		}
		if item.Put != nil {
			r.send(auth.Read, "PUT "+path, body).want(403, "role admin")
			r.send(auth.Ingest, "PUT "+path, body).want(403, "role admin")
		}
		if item.Post != nil && path != "/facts" && path != "/reconcile" {
			r.send(auth.Read, "POST "+path, body).want(403, "role admin")
			r.send(auth.Ingest, "POST "+path, body).want(403, "role admin")
		}
	}
	r.send(auth.Read, "POST /facts", body).want(403, "role ingest")
	r.send(auth.Ingest, "POST /reconcile", body).want(403, "role read")
	r.send(auth.Read, "POST /write", body).want(403, "role ingest")
	r.send(auth.Ingest, "GET /openapi.json", "").want(200, `"push-facts"`)
	r.send("", "GET /openapi.json", "").want(401, "Bearer")
}

// marchFacts has a run that starts three minutes late, and a scan of 1 GiB.
const marchFacts = `{
	"samples": [
		{"time": "2026-03-02T11:03:00Z", "pool": "a/b", "used_cu": 1.0005, "actual_cu": "30"},
		{"time": 1772449200, "pool": "A/B", "queue": null, "actual_cu": 10}],
	"scans": [{"time": "2026-03-02", "job_id": "j", "bytes": 1073741824, "status": "succeeded"}]}`

func TestPushingFacts(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	push := func(body string) answer { return r.send(auth.Ingest, "POST /facts", body) }
	push(marchFacts).want(200, `"new":4`)
	sameSample := gzipped("time;pool;used_cu\n2026-03-02 11:03;a/b;1,0010")
	r.send(auth.Ingest, "POST /facts text/csv", sameSample).want(200, `"repeated":1`)

	const negative = `{"samples": [
		{"time": "2026-03-02", "pool": "a/b", "used_cu": 1},
		{"time": "2026-03-03", "pool": "a/b", "used_cu": -1}]}`
	push(negative).want(422, `pushed samples, row 2: used_cu \"-1\" is negative`)
	push(`{"samples": [{"tim": 1}]}`).
		want(422, `row 1 must be an object with the columns of a file: unknown field \"tim\"`)
	push(`{"samples": {}}`).want(422, "must be lists")
	push(`{} {}`).want(422, "nothing after it")
	push(`{"scans": [`+strings.Repeat("{},", maxRows)+"{}]}").want(413, "250000 rows")
	push(strings.Repeat(" ", maxBodyBytes+1)).want(413, "limit of 32 MiB")
	r.send(auth.Ingest, "POST /facts text/plain", "").want(415, "application/json or text/csv")
}

func TestReadingAndEditingTheCatalog(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	r.get("/catalog").want(200, `"base_revision":1`, "name: a/b")
	r.get("/catalog?at=2026-02-01T00:00:00Z").want(404, "no revision")
	r.get("/catalog?at=1980-01-01T00:00:00Z").want(422, "limit of 1990")
	r.send(auth.Admin, "DELETE /catalog", "").want(405, `"status":405`)

	put := func(text, fields string) answer { return r.send(auth.Admin, "PUT /catalog", edit(text, fields)) }
	const base = `"base_revision": 1`
	put("{currency: USD, timezone: UTC}", base).want(422, "set allow_remove")
	put(yaml, `"dry_run": true`).want(422, "base_revision")
	put(yaml, base+`, "dryrun": true`).want(422,
		`"detail":"body.dryrun: unexpected property"`,
		`"errors":[{"message":"unexpected property","location":"body.dryrun"}]`)
	tooLargePlan := strings.Replace(yaml, "cu: 20", "cu: 99", 1)
	put(tooLargePlan, base).want(422, `"location":"body.yaml/pools/0/plans/0/elastic_cu"`)
	put(yaml+"    url: [", base).want(422, "not valid YAML")

	put(yaml, base+`, "dry_run": true`).want(200, `"dry_run":true`)
	put(yaml, base).want(200, `"revision":2`)
	put(yaml, base).want(409, "its last revision is 2, not 1")
	r.get("/catalog/log").want(200, `"author":"token admin","via":"api"`)
}

func TestReadingAndControllingAPool(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	r.send(auth.Ingest, "POST /facts", marchFacts).want(200)
	const pool = "/pools/a%2Fb"
	r.get("/status").want(200, `"used_cu":null`)
	r.get(pool+"/preview?date=2026-03-01&days=2").
		want(200, `"from":"2026-03-02T11:00:00Z","to":"2026-03-02T12:00:00Z","planned_cu":30`)
	r.get(pool+"/preview?date=1/2/2026").want(422, "query.date")
	r.get(pool+"/preview").want(200, `"from":"2026-04-10T00:00:00Z"`)
	r.get(pool+"/history").want(200, "[]")

	r.post(pool+"/stop?at=2026-03-02T11:30:00Z").want(200, `"ledger_only":true`)
	r.post(pool+"/stop").want(422, "nothing to stop")
	r.get(pool+"/history?month=2026-03").want(200, `"actual_start":"2026-03-02T11:03:00Z"`)
	r.get(pool+"/resizes?month=2026-03").want(200, `"at":"2026-03-02T11:30:00Z","from_cu":30,"to_cu":10`)
	r.post(pool+"/resume").want(422, "no paused driver")
}

func TestAnUnknownPoolIsNotFound(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	for _, view := range []string{"preview", "history", "resizes"} {
		r.get("/pools/x/"+view).want(404, "not in the catalog")
	}
	for _, action := range []string{"stop", "resume"} {
		r.post("/pools/x/"+action).want(404, "not in the catalog")
	}
}

func TestReadingAndClosingInvoices(t *testing.T) {
	r := newRig(t, testenv.SQLite)
	r.send(auth.Ingest, "POST /facts", marchFacts).want(200)
	r.post("/pools/a%2Fb/stop?at=2026-03-02T11:30:00Z").want(200)

	r.get("/invoices/2026-03").want(200, `"total":"320.00"`)
	r.get("/invoices/march").want(422, "path.month")
	r.get("/invoices/2026-03?acount=x").want(422, "acount")
	r.get("/invoices/2026-03/explanation").want(200, `"basis":"measured"`)
	r.get("/invoices/2026-03/export?format=csv").want(200, "total 320.00")
	r.get("/invoices/2026-03/export?format=doc").want(422, "not one of csv")
	r.get("/invoices/2026-01/export?format=csv").want(404, "anything to bill")
	r.get("/forecast").want(200, `"forecast":"310.00"`)

	r.post("/invoices/2026-03/close").want(200, `"number":1`, `"doubts":[{"kind":"`, "lacks usage")
	r.post("/invoices/2026-03/close").want(200, `"number":1`)
	r.get("/invoices").want(200, `"closed_by":"token admin"`)
}
