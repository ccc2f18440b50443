package report_test

import (
	"math/big"
	"strings"
	"testing"

	"poolmeter/exporter/report"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// detailedMarch has one line of each sort. The first is 3 CU-hours at 0.333, which is 0.999 before rounding.
func detailedMarch() *invoice.Invoice {
	inv := draftOfMarch(
		billedLine("etl", rating.OnDemand, big.NewRat(3, 1), "0.333", "1"),
		billedLine("etl", rating.Subscription, big.NewRat(16, 1), "2", "32"),
		billedLine("", rating.Scan, big.NewRat(3, 1), "2", "6"),
		adjustmentLine(),
		manualLine(),
	)
	inv.Detail = &invoice.Detail{Lines: []invoice.LineDetail{
		{Reasons: []invoice.Reason{
			{Span: span("03-02 10:00", "03-02 10:30"), Units: rating.Units(cuHours(2)), Revision: 1},
			{Span: span("03-02 23:00", "03-03 00:00"), Units: rating.Units(cuHours(1)), Revision: 2, Assumed: true},
		}},
		{Reasons: []invoice.Reason{{Span: inv.Period, Units: rating.Units(cuHours(16 * 744)), Revision: 1}}},
		{Reasons: []invoice.Reason{{Span: span("03-05 10:00", "03-05 11:00"), Units: 3 << 30, Jobs: 2, Revision: 1}}},
		{},
		{},
	}}
	return inv
}

func explainLine(number int) report.Explanations {
	return report.Explain(detailedMarch(), func(line report.Line) bool { return line.Line == number })
}

func TestTheRowsAndTheRoundingAddUpToTheLine(t *testing.T) {
	wantJSON(t, explainLine(1), `[{
		"account": "data", "month": "2026-03", "currency": "USD",
		"line": 1, "pool": "etl", "kind": "on-demand", "quantity": "3.000000", "unit": "CU-hours",
		"unit_price": "0.333", "amount": "1.00", "tax_percent": "10",
		"rows": [
			{"from": "2026-03-02T10:00:00Z", "to": "2026-03-02T10:30:00Z", "cu": 4, "basis": "measured",
			 "quantity": "2.000000", "unit_price": "0.333", "revision": 1, "amount": "0.66600000"},
			{"from": "2026-03-02T23:00:00Z", "to": "2026-03-03T00:00:00Z", "cu": 1, "basis": "assumed",
			 "quantity": "1.000000", "unit_price": "0.333", "revision": 2, "amount": "0.33300000"}],
		"rounding": "0.00100000"}]`)
	wantText(t, explainLine(1), `
		data, 2026-03, line 1: etl on-demand, USD 1.00
		3.000000 CU-hours at 0.333.

		From (UTC) | To | Billed | Basis | CU-hours | Price | Revision | USD
		--
		2026-03-02 10:00 | 10:30 | 4 CUs | measured | 2.000000 | 0.333 | 1 | 0.66600000
		2026-03-02 23:00 | 2026-03-03 00:00 | 1 CUs | assumed | 1.000000 | 0.333 | 2 | 0.33300000
		Rounding | 0.00100000
		--
		Line | 3.000000 | 1.00`)
}

func TestASubscriptionIsExplainedByItsCUsAndScansByTheirJobs(t *testing.T) {
	wantJSON(t, explainLine(2)[0].Rows, `[{
		"from": "2026-03-01T00:00:00Z", "to": "2026-04-01T00:00:00Z", "cu": 16, "basis": "subscribed",
		"quantity": "16.000000", "unit_price": "2", "revision": 1, "amount": "32.00000000"}]`)
	scans := explainLine(3)[0].Rows
	wantJSON(t, scans, `[{
		"from": "2026-03-05T10:00:00Z", "to": "2026-03-05T11:00:00Z", "jobs": 2, "basis": "measured",
		"quantity": "3.000000", "unit_price": "2", "revision": 1, "amount": "6.00000000"}]`)
	testenv.Equal(t, "size", scans[0].Size(), "2 jobs")
}

func TestAnAdjustmentAndAManualLineAreExplainedWithoutRows(t *testing.T) {
	view := report.Explain(detailedMarch(), func(line report.Line) bool { return line.Line >= 4 })
	wantJSON(t, view[0], `{
		"account": "data", "month": "2026-03", "currency": "USD",
		"line": 4, "pool": "etl", "kind": "adjustment", "amount": "10.00", "tax_percent": "10", "for_month": "2026-02",
		"effects": [{"pool": "etl", "queue": "loads", "team": "bi", "amount": "10.00"}],
		"rows": [], "rerated": "1010.00", "billed_before": "1000.00"}`)
	wantText(t, view, `
		data, 2026-03, line 4: etl adjustment for 2026-02, USD 10.00
		Rated again, 2026-02 costs 1,010.00, and 1,000.00 was billed for it before.

		Adjustment for 2026-02 | Queue | Team | USD
		--
		etl | loads | bi | +10.00

		data, 2026-03, line 5: manual: outage, USD -16.00
		ops added it by hand on 1970-01-01 00:00. Team bi bears it.`)
	wantJSON(t, explainLine(6), `[]`)
}

func TestAnExplanationGivesAnAdjustmentsReasonOnce(t *testing.T) {
	view := explainLine(4)
	view[0].Reason = "Corrects invoice 1."
	if text := view.Text(); strings.Count(text, view[0].Reason) != 1 {
		t.Errorf("want the reason once in:\n%s", text)
	}
}
