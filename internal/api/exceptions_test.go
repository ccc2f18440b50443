package api

import (
	"testing"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

func TestBoostsAndCalendars(t *testing.T) {
	r := emptyRig(t, testenv.SQLite)
	r.MustApply(`{currency: USD, timezone: UTC, pools: [
	  {name: p, sizing: queues, max_cu: 64, on_demand_price: 1, queues: [{name: q, max_cu: 16}]}]}`,
		"2026-03-01T00:00:00Z")
	const boost = `{"cu": 16, "from": "2026-03-02T09:00:00Z", "until": "2026-03-02T11:00:00Z", "reason": "Backfill"}`
	r.send(auth.Read, "POST /pools/p/boosts", boost).want(403)
	r.send(auth.Admin, "POST /pools/p/boosts", boost).want(200, `"boost":1`, `"change":"32.00"`)
	r.get("/pools/p/preview?date=2026-03-02").want(200, `"boosts":[1]`)
	r.post("/pools/p/boosts/end?at=2026-03-02T10:00:00Z").want(200, `"change":"-16.00"`)
	r.get("/pools/p/boosts").want(200, `"status":"ended-early"`)
	r.post("/pools/p/boosts/end?take_back=true&number=2").want(404)
	r.post("/pools/p/boosts/end?take_back=true&number=1").want(200, `"status":"cancelled"`)

	const file = `{"ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20261225\nEND:VEVENT\nEND:VCALENDAR"}`
	r.send(auth.Read, "PUT /calendars/holidays", file).want(403)
	r.send(auth.Admin, "PUT /calendars/holidays", file).want(200, "added: 2026-12-25")
	r.get("/catalog").want(200, "dates: [2026-12-25]")
}
