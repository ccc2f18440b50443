package console

import (
	"fmt"
	"html"
	"math/big"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/testenv"
	"poolmeter/meter"
	"poolmeter/rating/invoice"
	"poolmeter/scheduler"
)

var lineLinkPattern = regexp.MustCompile(`<a href="(/invoice/line[^"]*)">([^<]*)</a>`)

func TestALinkKeepsToItsLineWhileADraftChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	links := lineLinkPattern.FindAllStringSubmatch(r.get("/invoice?month=2026-04").body, -1)
	testenv.Equal(t, "lines", len(links), 4)
	const sortsFirst = "\n  - {name: '!', sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1}"
	r.MustApply(strings.Replace(yaml, "pools:", "pools:"+sortsFirst, 1), "2026-04-02T00:00:00Z")
	for _, link := range links {
		r.get(html.UnescapeString(link[1])).want(http.StatusOK, "<h1>"+html.UnescapeString(link[2])+"</h1>", "Revision ")
	}

	entry := invoice.ManualEntry{Amount: big.NewRat(-5, 1)}
	entry.Reason = "an outage"
	request := billing.ManualRequest{Month: testenv.Must(civil.ParseMonth("2026-04")), Entry: entry, NewTeam: true}
	testenv.Must(billing.AddManual(t.Context(), r.Ledger, request))
	links = lineLinkPattern.FindAllStringSubmatch(r.get("/invoice?month=2026-04").body, -1)
	r.get(html.UnescapeString(links[len(links)-1][1])).want(http.StatusOK, "an outage", "-5.00")
}

func TestManyQueuesWithoutAMaximum(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	text := yaml + "    queues:\n"
	for i := range 9 {
		text += fmt.Sprintf("      - {name: q%d}\n", i)
	}
	r.MustApply(text, "2026-03-02T00:00:00Z")
	r.get(href("/queues", "pool", planned)).want(http.StatusOK, `"3 other queues","0 or more"`)
}

func TestThePolicyChartHasTheHourThatTomorrowSkips(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), "2026-03-07T17:00:00Z")
	inNewYork := strings.NewReplacer("Asia/Shanghai", "America/New_York", "00-06, max_cu: 32", "02-03, max_cu: 128")
	r.MustApply(inNewYork.Replace(yaml), "2026-03-01T05:00:00Z")
	r.get("/queues?pool=etl").want(http.StatusOK, `"Planned size","128"`)
}

func TestUsageThatIsNotDueIsNotCalledMissing(t *testing.T) {
	t.Parallel()
	series := usageSeries{slotSeconds: 5 * civil.Minute}
	for minute := range civil.Instant(5) {
		series.addMinute(minute*civil.Minute, scheduler.Capacity{}, meter.Missing, minute < 2)
	}
	missingRow := [3]string{"gap", "Usage missing", "2 min"}
	testenv.Equal(t, "the tip agrees with the hatching", slices.Contains(series.slots[0].tipRows(), missingRow), true)
}

func TestTheOverviewAddsUpAccountsButNotCurrencies(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), "2026-04-02T00:00:00Z")
	r.MustApply(`currency: USD
timezone: UTC
accounts: [{name: a, budget: 20000}, {name: b, budget: 20000}, {name: c, currency: EUR}]
pools:
  - {name: one, account: a, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1}
  - {name: two, account: b, sizing: queues, min_cu: 32, max_cu: 32, on_demand_price: 1,
     subscription: {cu: 16, price: 750}}
  - {name: three, account: c, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 2}
`, "2026-04-01T00:00:00Z")
	r.MustImport("2026-04-01T23:58:00Z,one,q,5,")
	// One day of 30 has passed. It cost 384 USD in pool one, 400 + 384 USD in two, and 768 EUR in three.
	page := r.get("/").want(http.StatusOK,
		"1,168.00 <small>USD", "768.00 <small>EUR", "35,040.00 <small>USD", "23,040.00 <small>EUR",
		`784.00 <small class="currency">USD`,
		"64 <small>CUs", "assumed for 3", "<dd>5 <small>CUs", "Missing for 2 pools",
		"8,480.00 under", "3,520.00 over",
		`Account "b" is forecast to end the month 3520.00 USD over its budget for 2026-04;`)
	overComesFirst := strings.Index(page.body, "3,520.00 over") < strings.Index(page.body, "8,480.00 under")
	testenv.Equal(t, "the account over its budget comes first", overComesFirst, true)
}
