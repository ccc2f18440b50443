package console

import (
	"net/http"
	"strings"
	"testing"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// weekdaysRig has a policy for working days, a holiday on Wednesday 15 April, and a boost on the day before.
func weekdaysRig(t *testing.T) *rig {
	const text = `currency: USD
timezone: UTC
calendars: [{name: holidays, dates: [2026-04-15]}]
pools:
  - {name: etl, sizing: queues, max_cu: 256, on_demand_price: 0.05, queues: [{name: adhoc, max_cu: 16},
     {name: reports, max_cu: 16,
      policies: [{period: 08-18, max_cu: 64, days: [mon, tue, wed, thu, fri], except: [holidays]}]}]}
`
	r := emptyRig(t, testenv.SQLite, monday)
	r.MustApply(text, "2026-04-01T00:00:00Z")
	testenv.Must(control.Boost(t.Context(), r.Ledger, control.BoostRequest{
		Pool: "etl", Queue: "adhoc", CU: 32, Reason: "Backfill", Author: "ops",
		From: new(ledgertest.At("2026-04-14T16:00:00Z")), Until: ledgertest.At("2026-04-14T20:00:00Z"),
	}))
	return r
}

func TestTheCalendarOfAQueuesPoolShowsPoliciesAndBoosts(t *testing.T) {
	t.Parallel()
	r := weekdaysRig(t)
	for view, workingDays := range map[string]int{"week": 4, "month": 22} {
		page := r.get("/calendar?pool=etl&date=2026-04-14&view="+view).want(http.StatusOK, "32 for adhoc", "holidays")
		shown := strings.Count(page.body, "08:00–18:00: reports up to 64; the pool holds 80")
		testenv.Equal(t, "policies in the "+view, shown, workingDays)
	}
}

func TestTheCalendarOfAQueuesPoolInABrowser(t *testing.T) {
	b := weekdaysRig(t).browse()
	b.open("/calendar?pool=etl&date=2026-04-14")
	b.wantShown("#calendar", "80 CUs", "reports up to 64")
	b.inspectAll("policies", map[string]string{
		"week":  "/calendar?pool=etl&date=2026-04-14",
		"month": "/calendar?pool=etl&date=2026-04-14&view=month",
	})
}
