package kubernetes

import (
	"testing"

	"poolmeter/internal/ledger/control"
	"poolmeter/internal/testenv"
)

func followsABoost(t *testing.T, p *controlPlane) {
	w := p.world(t, "07:00", shifts, "a", "b")
	w.pass("07:00")
	w.Clock.Set(on2March("07:10:20"))
	request := control.BoostRequest{Pool: "etl", Queue: "a", CU: 16, Until: on2March("08:30"), Reason: "Backfill"}
	testenv.Must(control.Boost(t.Context(), w.Ledger, request))
	testenv.Equal(t, "writes before the full minute", w.pass("07:10:59"), "")
	w.pass("07:11")
	testenv.Equal(t, "boosted", w.limits("a", "b"), "24/96Gi 24/96Gi")
	w.restart()
	testenv.Equal(t, "writes after a restart", w.pass("08:00"), "")
	// The daemon is down when the boost ends.
	w.restart()
	w.pass("08:40")
	testenv.Equal(t, "afterwards", w.limits("a", "b"), "8/32Gi 24/96Gi")
	testenv.Equal(t, "trouble", w.trouble(), "")
}
