package console

import (
	"net/http"
	"strings"
	"testing"
)

func TestANegativeInvoiceIsShownAsACreditNote(t *testing.T) {
	const yaml = `currency: USD
timezone: UTC
pools: [{name: etl, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1, hold: 24h}]`
	r := emptyRig(t, usualFlavor(), "2026-04-05T10:00:00Z")
	r.MustApply(yaml, "2026-02-01T00:00:00Z")
	r.MustApply(strings.Replace(yaml, "price: 1,", "price: 0.001,", 1), "2026-03-01T00:00:00Z")
	r.MustClose("2026-02")
	r.MustImport("2026-02-10T00:00:00Z,etl,,,8")

	r.get("/invoices").want(http.StatusOK, "credit note")
	r.get("/invoice?account=default&month=2026-03").want(http.StatusOK,
		"Credit note 2026-03", "Credit note, March 2026", "Corrects invoice 1 for 2026-02.", "Close the credit note")
}
