package console

import (
	"fmt"
	"net/http"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

// adviceRig has five weeks of the same use in each of its pools.
func adviceRig(t *testing.T) *rig {
	const text = `currency: USD
timezone: UTC
pools:
  - {name: etl, sizing: queues, hold: 12h, max_cu: 128, on_demand_price: 0.06, subscription: {cu: 32, price: 30},
     queues: [{name: a, max_cu: 96}]}
  - {name: small, sizing: queues, hold: 12h, max_cu: 16, on_demand_price: 0.06, subscription: {cu: 0, price: 30},
     queues: [{name: a, max_cu: 16}]}
  - {name: nightly, sizing: plans, hold: 12h, on_demand_price: 0.06, subscription: {cu: 20, price: 30},
     plans: [{name: day, elastic_cu: 80}], schedules: [{name: day, plan: day, from: 2026-03-01, period: 06-20}]}
  - {name: gpus, sizing: usage, unit: GPU, hold: 12h, on_demand_price: 2, subscription: {cu: 2, price: 900}}
  - {name: settled, sizing: usage, hold: 12h, on_demand_price: 0.06, subscription: {cu: 16, price: 30}}
`
	r := emptyRig(t, usualFlavor(), "2026-04-06T09:00:00Z")
	r.MustApply(text, "2026-03-01T00:00:00Z")
	var rows []string
	for day := ledgertest.At("2026-03-01T00:00:00Z"); day < r.Now()-civil.Day; day += civil.Day {
		for _, pool := range []string{"etl", "small", "nightly", "gpus", "settled"} {
			rows = append(rows, fmt.Sprintf("%s,%s,a,16,", day, pool),
				fmt.Sprintf("%s,%s,a,60,", day+9*civil.Hour, pool), fmt.Sprintf("%s,%s,a,16,", day+15*civil.Hour, pool))
		}
	}
	r.MustImport(rows...)
	return r
}

func TestAdviceIsReviewedWithItsFigureAndAppliedOnce(t *testing.T) {
	t.Parallel()
	r := adviceRig(t)
	const sentence = "Give the queues these maximums, and subscribe to 16 CUs instead of 32: you would save"
	r.get("/advice").want(http.StatusOK, sentence, "Falls short")
	r.get("/pool/advice?pool=etl").want(http.StatusOK, sentence, `<td class="n was">96</td>`, `<td class="n">64</td>`)

	review := r.get("/edit/advice?pool=etl&topic=policies").want(http.StatusOK, sentence, "so its amounts differ")
	r.follow(r.submit(review, "apply")).want(http.StatusOK, "Stored as revision 2", "Advice was applied at")
	r.follow(r.submit(review, "apply")).want(http.StatusOK, "This advice is already applied")
	testenv.Equal(t, "revisions", len(r.log()), 2)
}

func TestReversedDatesForAdviceGetTheirReason(t *testing.T) {
	t.Parallel()
	adviceRig(t).get("/pool/advice?pool=etl&from=2026-04-02&to=2026-03-01").
		want(http.StatusOK, "The first date, 2026-04-02, is after the last, 2026-03-01")
}

func TestEachKindOfAdviceLooksRight(t *testing.T) {
	b := adviceRig(t).browse()
	b.inspectAll("advice", map[string]string{
		"list":    "/advice",
		"queues":  "/pool/advice?pool=etl",
		"plans":   "/pool/advice?pool=nightly",
		"review":  "/edit/advice?pool=nightly&topic=schedules",
		"short":   "/pool/advice?pool=small",
		"usage":   "/pool/advice?pool=gpus",
		"package": "/pool/advice?pool=settled&package_price=0.045",
	})
}
