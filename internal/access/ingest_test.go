package access_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/prometheus/prometheus/prompb"

	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func (c caller) push(csv string) answer {
	return c.send(http.MethodPost, "/api/v1/facts", "text/csv", csv)
}

func (c caller) remoteWrite(at string, pools ...string) answer {
	request := &prompb.WriteRequest{}
	for _, pool := range pools {
		request.Timeseries = append(request.Timeseries, prompb.TimeSeries{
			Labels:  []prompb.Label{{Name: "__name__", Value: "cores"}, {Name: "pool", Value: pool}},
			Samples: []prompb.Sample{{Timestamp: int64(ledgertest.At(at)) * 1000, Value: 11}},
		})
	}
	body := string(s2.EncodeSnappy(nil, testenv.Must(request.Marshal())))
	return c.send(http.MethodPost, "/api/v1/write", "application/x-protobuf", body)
}

func TestAPushOutsideItsScopeStoresNothing(t *testing.T) {
	r := newRig(t)
	ofAccount := r.caller(access.Ingest, amber)
	ofPool := r.caller(access.Ingest, access.Scope{Pools: names("oldname")})
	const (
		at      = "2026-03-21T05:00:00Z"
		samples = ledgertest.Header + at + ",amberpool,,3,\n"
		jobs    = "job_id,pool,start,end,cu\nj,amberpool," + at + ",2026-03-21T06:00:00Z,2\n"
		scans   = "time,account,job_id,bytes,status\n" + at + ",amber,s,1000000000,succeeded\n"
		refused = http.StatusUnprocessableEntity
	)
	before := r.JSON("2026-03")
	for _, pusher := range []caller{ofAccount, ofPool} {
		for _, other := range []string{"zirconpool", "leaver", "nonesuch"} {
			pusher.push(samples+at+","+other+",,3,\n").want(refused, "access to")
			pusher.push(samples+at+","+other+",,,32\n").want(refused, "access to")
			pusher.push(jobs+"k,"+other+",2026-03-19T23:00:00Z,2026-03-20T01:00:00Z,2\n").want(refused, "access to")
			pusher.remoteWrite(at, "amberpool", other).want(refused, "access to")
			asJSON := `{"samples": [{"time": "` + at + `", "pool": "` + other + `", "used_cu": 3}]}`
			pusher.send(http.MethodPost, "/api/v1/facts", "application/json", asJSON).want(refused, "access to")
		}
		pusher.push(scans+at+",zircon,s,1000000000,succeeded\n").want(refused, "access to")
	}
	ofAccount.push(samples+"2026-03-19T05:00:00Z,joiner,,3,\n").want(refused, "access to")
	ofPool.push(scans).want(refused, "access to")
	testenv.Equal(t, "the invoices", r.JSON("2026-03"), before)

	for _, pusher := range []caller{ofAccount, ofPool} {
		pusher.push(samples).want(http.StatusOK)
		pusher.push(jobs).want(http.StatusOK)
		pusher.remoteWrite("2026-03-21T08:00:00Z", "amberpool", "oldname").want(http.StatusNoContent)
	}
	ofAccount.push(scans).want(http.StatusOK)
	ofAccount.push(samples + "2026-03-19T05:00:00Z,leaver,,3,\n").want(http.StatusOK)
	r.MustRate()
	r.MustVerify()
}

func TestAStepMayNotReachIntoAnotherAccountsTime(t *testing.T) {
	pusher := newRig(t).caller(access.Ingest, amber)
	everyTwoHoursFrom := func(firstHour int) string {
		file := ledgertest.Header
		for hour := firstHour; hour < 24; hour += 2 {
			file += fmt.Sprintf("2026-03-19T%02d:00:00Z,leaver,,3,\n", hour)
		}
		return file
	}
	pusher.push(everyTwoHoursFrom(1)).want(http.StatusUnprocessableEntity, "access to at 2026-03-20T00:00:00")
	pusher.push(everyTwoHoursFrom(0)).want(http.StatusOK)
	pusher.push(ledgertest.Header + "2026-03-19T23:59:00Z,leaver,,3,\n").want(http.StatusOK)
}

func TestAnAccountSeesOnlyRetractionsOfItsOwnFacts(t *testing.T) {
	r := newRig(t)
	hoursFrom := func(start string, hours int64) civil.Span {
		return civil.Span{From: ledgertest.At(start), To: ledgertest.At(start).Add(hours * civil.Hour)}
	}
	for _, request := range []ingest.RetractRequest{
		{Author: "own-import", Import: 1},
		{Author: "own-time", Pool: "leaver", Span: hoursFrom("2026-03-19T10:00:00Z", 1)},
		{Author: "other-import", Import: 3},
		{Author: "other-pool", Pool: "zirconpool", Span: hoursFrom("2026-03-19T01:00:00Z", 1)},
		{Author: "other-time", Pool: "joiner", Span: hoursFrom("2026-03-19T23:00:00Z", 36)},
	} {
		_, _, err := ingest.Retract(t.Context(), r.Ledger, request)
		testenv.Check(t, err)
	}
	const path = "/api/v1/retractions"
	r.caller(access.Read, access.Scope{}).get(path).want(http.StatusOK, "other-import", "other-pool", "other-time")
	reader := r.caller(access.Read, amber)
	reader.get(path).want(http.StatusOK, "own-import", "own-time").lacks("other-", "zircon")
	reader.get("/imports").want(http.StatusOK).lacks("other-import", "other-pool", "other-time", "zircon")
	r.caller(access.Read, kestrel).get(path).want(http.StatusForbidden)
}
