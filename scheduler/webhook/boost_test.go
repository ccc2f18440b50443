package webhook_test

import (
	"strings"
	"testing"

	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestABoostComesOnTopOfARunAndEndsByItself(t *testing.T) {
	r := newRig(t, testenv.SQLite, nightly, true)
	r.until("11:01")
	request := control.BoostRequest{Pool: "p", CU: 15, Until: At("2026-03-02T11:04:00Z"), Reason: "Backfill"}
	testenv.Must(control.Boost(t.Context(), r.Ledger, request))
	r.until("11:02")
	r.restart()
	r.until("11:06")
	testenv.Equal(t, "writes", r.writes, []string{"10 map[]", "30 map[]", "45 map[]", "30 map[]"})
	testenv.Equal(t, "the reason is sent", strings.Contains(r.requests[2], "Backfill"), true)
}
