package api

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/httperror"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/meter/usagefile"
)

func FuzzJSONPush(f *testing.F) {
	const now civil.Instant = 1798761600 // 2027-01-01T00:00:00Z
	const catalogText = `{currency: USD, timezone: UTC, accounts: [{name: default, scan_price: 1}],
  pools: [{name: etl, sizing: usage, on_demand_price: 1}]}`
	document := testenv.Must(yamlfile.Read("c.yaml", strings.NewReader(catalogText)))
	history := catalog.NewHistory(catalog.Revision{At: civil.Dawn, Catalog: testenv.Must(document.Check(now, nil))})

	f.Add("", `{"samples": [{"time": "2026-03-02T09:00:00Z", "pool": "etl", "queue": "a", "used_cu": 1.5}]}`)
	f.Add("date_order=dmy", `{"scans": [{"time": 1772442000, "job_id": "a", "bytes": 1e9, "status": "succeeded"}]}`)
	f.Add("pool=etl&from=2026-03-02&to=2026-03-03",
		`{"jobs": [{"job_id": 7, "start": "2026-03-02 10:00", "end": null, "cu": "2", "labels": {"app": "x"}}]}`)
	push := func(query, body string) error {
		settings, err := parsePushSettings(query, true)
		if err != nil {
			return err
		}
		files := usagefile.New(history, now, settings.Options)
		defer files.Close()
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		if err := readJSON(request, files, settings.Options); err != nil {
			return err
		}
		if _, err := files.Describe(); err != nil {
			return err
		}
		return files.Blocks(func(meter.Delivery) error { return nil })
	}
	f.Fuzz(func(t *testing.T, query, body string) {
		err := push(query, body)
		if _, isProblem := errors.AsType[*problem](err); err != nil && !isProblem && !httperror.Refused(err) {
			t.Fatalf("this would be answered as a fault of the server: %v", err)
		}
	})
}
