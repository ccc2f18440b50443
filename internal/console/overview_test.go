package console

import (
	"net/http"
	"strings"
	"testing"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/testenv"
)

// twoZones has a pool that costs 16 USD an hour in each of two accounts.
const (
	westPool = "  - {name: one, account: west, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1}\n"
	twoZones = `currency: USD
timezone: UTC
accounts: [{name: west, budget: 300}, {name: east, budget: 300, timezone: Asia/Shanghai}]
pools:
  - {name: two, account: east, sizing: queues, min_cu: 16, max_cu: 16, on_demand_price: 1}
` + westPool
)

func TestTheOverviewKeepsMonthsApartAndListsEndedPools(t *testing.T) {
	b := browseCatalog(t, twoZones, "2026-12-31T00:00:00Z", "2026-12-31T18:00:00Z")
	b.wantShown(".tiles", "288.00 USD in December 2026", "32.00 USD in January 2027", "11,904.00 USD in January 2027")
	b.wantShown("#accounts", "December 2026: 288.00 so far", "January 2027: 32.00 so far")
	b.get("/api/v1/status").want(http.StatusOK, "84.00 USD over its budget for 2026-12", "over its budget for 2027-01")
	b.get("/api/v1/forecast").want(http.StatusOK, `"west","month":"2026-12"`, `"east","month":"2027-01"`)

	b.MustApply(strings.Replace(twoZones, westPool, "", 1), "2026-12-31T10:00:00Z")
	b.open("/")
	b.wantShown("#pools tbody tr:last-child", "one Ended", "2026-12-31 10:00", "160.00 USD December 2026")
	b.inspect("overview-two-months")

	b.setClock("2027-01-01T01:00:00Z")
	b.open("/")
	b.wantShown(".tiles", "Cost this month", "January 2027 so far")
	testenv.Equal(t, "pools in the next month", b.count("#pools tbody tr"), "1")
	b.open("/?q=one")
	b.wantShown("#pools", "one Ended")
}

func TestTheOverviewSaysHowOldItsCostsAre(t *testing.T) {
	b := browseCatalog(t, twoZones, "2026-04-01T00:00:00Z", "2026-04-01T10:00:00Z")
	b.wantShown("#age", "As of 2026-04-01 10:00 (UTC) · Reload")
	b.MustRate()
	vacant := testenv.Must(control.CurrentLease(t.Context(), b.Ledger))
	testenv.Must(control.TakeLease(t.Context(), b.Ledger, vacant, "a daemon"))
	testenv.Check(t, control.NotePass(t.Context(), b.Ledger))
	b.setClock("2026-04-01T10:07:00Z")
	b.open("/")
	b.wantShown("#age", "As of 2026-04-01 10:07", "Costs are 7 minutes older, up to 10:00")
	b.wantShown("#pools tbody tr:first-child", "one", "160.00 USD")
}

func TestUsageReachesEveryMinuteOfALongDay(t *testing.T) {
	inNewYork := strings.Replace(batch, "timezone: UTC", "timezone: America/New_York", 1)
	b := browseCatalog(t, inNewYork, "2026-10-30T00:00:00Z", "2026-11-03T12:00:00Z")
	b.open("/pool?pool=batch&until=2026-11-01")
	b.wantShown("main", "Usage is missing for 1,500 min") // all of the day's 25 hours
	b.press("6 hours", "00–06")
	b.wantShown("main", "Usage is missing for 420 min")
	b.press("06–12", "Show")
	b.wantShown("#resizes", "2026-11-01 11:00")
	b.inspect("usage-part-of-day")
}
