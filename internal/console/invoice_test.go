package console

import (
	"fmt"
	"math/big"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
	"poolmeter/rating/invoice"
)

const (
	// The pool costs 1 an hour for each CU that its queue uses.
	teamCatalog = `currency: USD
timezone: UTC
accounts: [{name: default, tax_percent: 10}]
pools: [{name: etl, sizing: usage, on_demand_price: 1, hold: 1h, queues: [{name: reports, team: bi}]}]`
	marchInvoice = "/invoice?account=default&month=2026-03"
	marchClosing = "/invoice/close?account=default&month=2026-03"
)

// invoiceRig has 100 in February, and in March 30 for bi and then, at another tax rate, 20 for science.
func invoiceRig(t *testing.T) *rig {
	r := emptyRig(t, usualFlavor(), "2026-04-05T10:00:00Z")
	r.MustApply(teamCatalog, "2026-02-01T00:00:00Z")
	changed := strings.NewReplacer("team: bi", "team: science", "percent: 10", "percent: 20").Replace(teamCatalog)
	r.MustApply(changed, "2026-03-15T00:00:00Z")
	r.MustImport("2026-02-10T00:00:00Z,etl,reports,100,",
		"2026-03-10T00:00:00Z,etl,reports,30,", "2026-03-20T00:00:00Z,etl,reports,20,")
	return r
}

func (r *rig) creditInMarch(amount int64, team string) {
	note := invoice.ManualNote{Reason: "outage", Author: "ops", Team: catalog.NameOf(team)}
	testenv.Must(billing.AddManual(r.t.Context(), r.Ledger, billing.ManualRequest{
		Month: ledgertest.Month("2026-03"),
		Entry: invoice.ManualEntry{Amount: big.NewRat(-amount, 1), ManualNote: note},
	}))
}

func TestAnInvoiceWithACreditAndAnAdjustmentAddsUpEverywhere(t *testing.T) {
	b := invoiceRig(t).browse()
	b.MustClose("2026-02")
	b.creditInMarch(5, "bi")
	b.open(marchInvoice)
	b.press("manual: outage")
	creditPage := b.eval("location.pathname + location.search")

	b.MustImport("2026-02-11T00:00:00Z,etl,reports,7,")
	b.open(creditPage)
	b.want("main", "ops added it by hand on 2026-04-05 10:00", "Team bi bears it.")

	b.open(marchInvoice)
	amounts := b.eval(`[...document.querySelectorAll("#chargeback :is(tbody, tfoot) tr > :last-child")]
		.map(cell => cell.textContent)`)
	testenv.Equal(t, "queues, adjustment, credit and total", amounts, "50.00,7.00,-5.00,52.00")
	b.want("#chargeback", "bi 30.00", "science 20.00")
	b.want("#teams tfoot", "52.00")
	b.want(".sums", "Tax 10% on 7.00", "Tax 20% on 45.00")
	b.inspect("invoice-adjusted")

	b.press("etl · adjustment for 2026-02")
	b.want("#adjustment", "Invoice 1 for February 2026", "100.00", "7.00", "107.00")
	b.inspect("invoice-adjustment")
	b.press("Invoice 1 for February 2026")
	b.want("h1", "February 2026")
	testenv.Equal(t, "links to earlier months", b.eval(`document.querySelectorAll("[rel=prev]").length`), "0")
	b.press("March 2026 ›", "April 2026 ›")
	testenv.Equal(t, "links to later months", b.eval(`document.querySelectorAll("[rel=next]").length`), "0")
}

func TestAnAdjustmentListsOnlyWhatWasBilledBeforeIt(t *testing.T) {
	r := invoiceRig(t)
	r.MustClose("2026-02")
	r.MustImport("2026-02-11T00:00:00Z,etl,reports,7,")
	r.MustClose("2026-03")
	r.MustImport("2026-02-12T00:00:00Z,etl,reports,2,")

	const adjustment = "/invoice/line?account=default&pool=etl&line=adjustment+2026-02&month="
	r.get(adjustment+"2026-04").want(http.StatusOK, "Invoice 1 for February", "Invoice 2 for March", "107.00", "109.00")
	first := r.get(adjustment+"2026-03").want(http.StatusOK, "Invoice 1 for February", "100.00", "107.00")
	testenv.Equal(t, "lists itself as billed before", strings.Contains(first.body, "Invoice 2 for"), false)
}

func TestClosingRefusesADraftWhoseTeamsHaveChanged(t *testing.T) {
	b := invoiceRig(t).browse()
	b.open(marchClosing)
	b.want("main", "Earlier months are still open", "February 2026", "lacks usage for")

	// The total stays 50.
	b.MustImport("2026-03-10T00:00:00Z,etl,reports,40,", "2026-03-20T00:00:00Z,etl,reports,10,")
	b.press("Close the invoice")
	b.want("main", "The invoice has changed since it was shown", "was 30.00", "was 20.00")
	b.inspect("invoice-close-changed")
	testenv.Equal(t, "status", b.Show("2026-03")[0].Status, "draft")

	b.press("Close the invoice")
	b.want("main", "The invoice is closed.")
}

func TestSearchFindsAMonthByNameAndATeam(t *testing.T) {
	r := invoiceRig(t)
	found := r.get("/invoices?q=march").want(http.StatusOK, "March 2026")
	testenv.Equal(t, "lists February", strings.Contains(found.body, "February 2026"), false)

	_, teams, _ := strings.Cut(r.get(marchInvoice+"&q=SCIENCE").want(http.StatusOK).body, `id="teams"`)
	testenv.Equal(t, "lists science", strings.Contains(teams, `class="name">science`), true)
	testenv.Equal(t, "lists bi", strings.Contains(teams, `class="name">bi`), false)
}

func TestALongExplanationHasSumsByDay(t *testing.T) {
	r := invoiceRig(t)
	var rows []string
	for hour := range 40 {
		rows = append(rows, fmt.Sprintf("2026-03-%02dT%02d:00:00Z,etl,reports,%d,", 2+hour/24, hour%24, 1+hour%2))
	}
	r.MustImport(rows...)
	b := r.browse()
	b.open(marchInvoice)
	b.press("etl · usage")
	days := b.eval(`[...document.querySelectorAll("#days tbody tr > :last-child")].map(cell => cell.textContent)`)
	testenv.Equal(t, "sums", days, "36.00000000,24.00000000,30.00000000,20.00000000")
	b.inspect("invoice-days")
	b.press("2026-03-03")
	testenv.Equal(t, "rows of the day", b.eval(`document.querySelectorAll("#reasons tbody tr").length`), "16")
}

func TestAPhoneShowsCurrencyAndTeam(t *testing.T) {
	r := emptyRig(t, usualFlavor(), "2026-04-05T10:00:00Z")
	r.MustApply(`currency: CNY
timezone: UTC
accounts: [{name: infrastructure-and-platform}]
pools: [{name: warehouse-production, account: infrastructure-and-platform, sizing: usage, on_demand_price: 9000,
  queues: [{name: nightly-reports, team: business-intelligence}]}]`, "2026-03-01T00:00:00Z")
	r.MustImport("2026-03-10T00:00:00Z,warehouse-production,nightly-reports,90000,")
	b := r.browse()
	for _, path := range []string{"/invoices", "/invoice?account=infrastructure-and-platform&month=2026-03"} {
		b.open(path)
		b.do(chromedp.EmulateViewport(390, 800))
		const cutOff = `[...document.querySelectorAll("#invoices .scroll, #chargeback .scroll, #lines .scroll")]
			.filter(table => table.scrollWidth > table.clientWidth).length`
		testenv.Equal(t, "tables that are cut off in "+path, b.eval(cutOff), "0")
	}
	visible := b.eval(`document.querySelector("#chargeback").innerText`)
	testenv.Equal(t, "shows the team", strings.Contains(visible, "business-intelligence"), true)
}
